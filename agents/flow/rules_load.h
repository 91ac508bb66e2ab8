/* What the readers of rules share. Private to this folder. */
#pragma once
#include "agents/flow/rules.h"

/* The first error sticks, so the readers below need no checks between them. */
struct loader {
	struct rules *rules;
	const char *name;
	bool own;
	struct error *err;
	bool failed;
};

#define fail(loader, at, format, ...)                                                            \
	do {                                                                                     \
		if (!(loader)->failed)                                                           \
			error_record((loader)->err, ERR_INPUT, "%s:%u: " format, (loader)->name, \
				     (at)->line, __VA_ARGS__);                                   \
		(loader)->failed = true;                                                         \
	} while (0)

/* Each is in the order of its enum. */
#define SEVERITY_NAMES "low medium high critical"
#define ORIGIN_NAMES "request archive local random parameter"

/* rules_load.c: each reads one value, which may be NULL. */
void check_rule_keys(struct loader *loader, const struct yaml_value *map, const char *keys,
		     const char *more);
const char *read_scalar(struct loader *loader, const struct yaml_value *value);
const char *read_words(struct loader *loader, const struct yaml_value *list);
int read_choice_of(struct loader *loader, const struct yaml_value *value, const char *choices,
		   int fallback);
flaw_set flaws_named(struct loader *loader, const struct yaml_value *list, flaw_set fallback);

/* rules_load_flaws.c */
void load_flaw(struct loader *loader, const struct yaml_value *entry);
void load_harmless(struct loader *loader, const struct yaml_value *entry);
/* What a rule shows about data: the flaws that it cannot cause, or the text that it lacks. */
flaw_set read_protection(struct loader *loader, enum rule_kind kind,
			 const struct yaml_value *entry);
