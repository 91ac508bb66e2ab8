/* What tests, schemas and earlier checks show of data, and whether that makes it harmless. */
#pragma once
#include "agents/flow/call.h"

/* guard.c */
/* What a rule says of data that a schema or an annotation lets through. */
flaw_set rule_ensures(struct engine *e, const struct rule *rule, const struct call *call);
const struct value *apply_guard(struct engine *e, const struct rule *rule, const struct call *call,
				const struct value *result);
const struct value *test_values(struct engine *e, enum guard_test test, const struct value *subject,
				const struct value *other);
const struct value *test_order(struct engine *e, const char *sign, const struct value *left,
			       const struct value *right);
const struct fact *facts_for(struct engine *e, const struct value *subject, flaw_set safe);
/* Whether it is the input itself, and not what a function made of it. */
bool is_input_as_given(const struct taint *taint);
/* Adds what follows if every item of the list is `safe`. */
const struct fact *facts_add_for_items(struct engine *e, const struct fact *facts,
				       const struct path *list, flaw_set safe);
/* Its text, which is a slash for a library's path separator; or NULL. */
const char *value_text(const struct value *value);
/* The pattern, which may be NULL, with a flag that the call gives it written into it. */
const struct value *with_pattern_flags(struct engine *e, const struct call *call,
				       const struct value *pattern);
/* What a pattern picks out of the subject, or NULL if either is not known. */
const struct value *value_captured(struct engine *e, const struct value *subject,
				   const struct value *pattern);
/* NULL when it is not known. Adds to *mode what the language and the pattern's flags say. */
const char *pattern_text(struct engine *e, const struct value *pattern, unsigned *mode);
unsigned pattern_mode(enum guard_test test);
/* The hidden variable that holds that for the last test of a pattern. */
#define LAST_MATCH NAME("last match")
/* What is known of text that holds no match of `pattern`. */
flaw_set lacking_matches(struct engine *e, const struct value *pattern, bool regex);

/* harmless.c: each `lacking` gives the fragments that data lacks, and the flaws that need them. */
typedef bool fragment_test(const struct fragment *fragment, const void *context);
flaw_set lacking(const struct rules *rules, fragment_test *lacks, const void *context);
/* For data that does not hold the text; that does not start with it; and that does. */
flaw_set lacking_text(const struct rules *rules, const char *text);
flaw_set lacking_start(const struct rules *rules, const char *text);
flaw_set lacking_other_starts(const struct rules *rules, const char *text);

/* Whether text that starts so has settled which host a URL names. */
bool settles_host(const char *text);
struct placing {
	const struct rules *rules;
	unsigned place;
	bool starts_attribute, in_shell_quotes;
};
struct placing placing_after(const struct rules *rules, const char *text);
/* A taint_edit whose context is a struct placing. */
void place_taint(struct taint *taint, void *placing);

/* regex.c */
enum regex_mode {
	REGEX_MATCHES = 1 << 0, /* or else it does not */
	REGEX_FROM_START = 1 << 1,
	REGEX_TO_END = 1 << 2,
	REGEX_LINES = 1 << 3,    /* ^ and $ match at every line */
	REGEX_CAPTURES = 1 << 4, /* of what the groups capture, not of the whole text */
};
/* What is known of text once the pattern has been tried on it. */
flaw_set regex_shows(struct rules *rules, const char *pattern, unsigned mode);

/* Reports a pattern that is slow, or the data that it is slow on. */
void check_pattern(struct engine *e, struct hit hit, const struct call *call);

/* constraint.c */
/* What the annotations of a parameter or a field ensure. */
flaw_set declared_constraints(struct engine *e, struct scope *scope,
			      const struct form *declaration);
/* What a route's path ensures of the input; the route may be NULL. */
flaw_set route_ensures(struct engine *e, const char *route, const struct path *id);
/* The one path that a table of routes beside the view gives it, as Django's urls.py does; or NULL.
 */
const char *route_of_view(struct engine *e, const struct closure *view);

/* operation_schemas.c */
/* Adds what the schema ensures of the input `id` and of its parts. */
const struct fact *facts_of_schema(struct engine *e, const struct fact *facts,
				   const struct value *schema, const struct path *id);
/* What a route's options say of its request in JSON Schema, as Fastify's do; else the options. */
const struct value *schema_of_route(struct engine *e, const struct value *options);
/* The data, with the fields that the schema's class declares. NULL if it has no class. */
const struct value *validated_by_class(struct engine *e, const struct value *schema,
				       const struct value *data);

/* earlier_checks.c */
/* In `get("/path", a, b)`, each function runs after those before it, and after what `use` added. */
void note_route(struct engine *e, const struct call *call);
/* Marks the hits from `first_hit` on that a check before the handler makes safe. */
void apply_earlier_checks(struct engine *e, const struct closure *closure, const struct call *entry,
			  size_t first_hit);
