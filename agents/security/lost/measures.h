/* The tests and calls of a file, any of which may be there to protect it. */
#pragma once
#include "agents/code/edits.h"

#define PROTECTING_WORDS "safe secure sanitize sanitise sanitized allowed trusted escape restricted"
#define CHECKING_WORDS                                                             \
	PROTECTING_WORDS                                                           \
	" check valid validate validated verify ensure assert clean guard unsafe " \
	"basename base within inside"

/* It points into its file's form: see index_trim. */
struct measure {
	struct source *source;
	const struct form *at; /* a call or a comparison */
	const struct form
		*function; /* the one around it that has a name or is given one, or the file */
	const char *function_name;    /* "" for the file */
	const struct form *statement; /* the innermost around it */
	const struct form *taker;     /* the call that it is an argument of, or NULL */
	/* The `if` or the statement that is there only for it; NULL if it gives a value. */
	const struct form *check;
	const char *name; /* of what is called, or the operator */
	bool is_tested;   /* it stands in a condition */
	bool is_demanded; /* ... which leaves the function unless it holds */
	bool is_paired;
};
typedef VEC(struct measure) measures;

/* False for tests, bundles and other people's code, as far as that shows without a parse. */
bool is_written_to_ship(struct source *source);
/* Shows `glance` the edited lines of both sides. If that sets *found, and the file is production
 * code, both have forms. The file must have a base. */
bool is_worth_comparing(struct source *head, edited_line_visitor *glance, void *context,
			const bool *found);

/* Appends all of one function's. */
void measures_of_function(struct source *source, const struct form *function, measures *out);
/* Appends those that only one side of a changed file has. Either side may be NULL. */
void measures_compare(struct source *base, struct source *head, measures *lost, measures *gained);

/* The first of its own texts, patterns and named constants that `fits`, or NULL. */
const struct form *measure_find_text(const struct measure *measure,
				     bool (*fits)(const struct form *text, const void *context),
				     const void *context);
/* The name that an assignment or an entry gives to a function with none of its own, or NULL. */
const char *name_given(const struct form *form);
/* The first variable among its arguments, or else in its receiver; or NULL. */
const char *measure_subject(const struct form *form);
/* NULL unless it is a name or a field. */
const char *name_at(const struct form *form);
