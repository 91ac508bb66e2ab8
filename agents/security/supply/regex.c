#include "agents/security/supply/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define GROUPS 3

DEFINE_CLEANUP(pcre2_match_data *, pcre2_match_data_free)

/* Patterns are static, so each is compiled once and kept. */
static const pcre2_code *compile(const char *pattern)
{
	static struct map compiled;
	struct map_entry *entry = map_insert(&compiled, &pattern, sizeof(pattern));
	int code = 0;
	size_t offset = 0;
	if (!entry->value)
		entry->value = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
					     PCRE2_MULTILINE, &code, &offset, NULL);
	return entry->value;
}

void each_match(struct side *side, const char *pattern, match_visitor *visit, const void *context)
{
	const pcre2_code *code = compile(pattern);
	CLEANUP(pcre2_match_data_free)
	pcre2_match_data *match = pcre2_match_data_create(GROUPS, NULL);
	const size_t *bounds = pcre2_get_ovector_pointer(match);
	for (size_t from = 0; from < side->len && !side_is_full(side);
	     from = MAX_OF(bounds[1], from + 1)) {
		int count =
			pcre2_match(code, (PCRE2_SPTR)side->text, side->len, from, 0, match, NULL);
		if (count <= 0) {
			if (count != PCRE2_ERROR_NOMATCH)
				side_skip(side, true,
					  "too intricate for the supply-chain patterns");
			return;
		}
		const char *groups[GROUPS] = {0}, *place = NULL;
		for (size_t i = 0; i < (size_t)count; i++) {
			if (bounds[2 * i] == PCRE2_UNSET)
				continue;
			place = side->text + bounds[2 * i];
			groups[i] =
				arena_copy(&side->arena, place, bounds[2 * i + 1] - bounds[2 * i]);
		}
		visit(side, side_line_at(side, place), groups, context);
	}
}

bool text_matches(const char *text, const char *pattern)
{
	CLEANUP(pcre2_match_data_free) pcre2_match_data *match = pcre2_match_data_create(1, NULL);
	return pcre2_match(compile(pattern), (PCRE2_SPTR)text, strlen(text), 0, 0, match, NULL) >=
	       0;
}
