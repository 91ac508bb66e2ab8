#include "agents/ecosystem/ecosystem.h"

/* The build writes ECOSYSTEM(NAME) for each agents/ecosystem/NAME/NAME.c. */
#define ECOSYSTEM(name) extern const struct ecosystem ecosystem_##name;
#include "ecosystems.inc"
#undef ECOSYSTEM
#define ECOSYSTEM(name) &ecosystem_##name,
static const struct ecosystem *const ecosystems[] = {
#include "ecosystems.inc"
};
_Static_assert(COUNT_OF(ecosystems) == FAMILY_COUNT, "each family has one ecosystem");

const struct ecosystem *ecosystem_of(enum family family)
{
	for (size_t i = 0; i < COUNT_OF(ecosystems); i++)
		if (ecosystems[i]->family == family)
			return ecosystems[i];
	abort();
}
