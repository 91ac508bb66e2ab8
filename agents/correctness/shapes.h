/* Questions about the shape of code that several checks ask. A missing answer is a FORM_NONE. */
#pragma once
#include "agents/correctness/uses.h"
#include "agents/lang/pitfalls.h"

/* A check follows at most this many things through one function, so that its work stays linear. */
#define MAX_FOLLOWED 100

/* Code exchanges things with these names on purpose, and so do functions with those. */
#define SYMMETRIC_WORDS "left right first second lhs rhs other old new prev next"
#define EXCHANGING_WORDS                                                                       \
	"swap swapped reverse reversed flip flipped invert inverse inverted rotate transpose " \
	"mirror undo revert backward backwards"

static inline bool exists(const struct form *form)
{
	return form->kind != FORM_NONE;
}

const struct pitfalls *pitfalls_of(const struct inspection *in);
/* For the same questions about another file, which must have scopes. */
struct inspection inspection_of(const struct inspection *in, struct source *source);
const struct form *parent_of(const struct inspection *in, const struct form *form);
bool is_within(const struct form *form, const struct form *outer);
bool is_literal(const struct form *form);
bool is_operation(const struct form *form, const char *operators);
/* A name, or a field or an element of a place under a literal or a place. */
bool is_location(const struct form *form);
const struct form *place_root(const struct form *form);
/* The last item of a list, or else the form itself. */
const struct form *last_of(const struct form *form);
const struct form *first_of(const struct form *form);
/* A body's statements, however it is wrapped. */
uint32_t statement_count(const struct form *body);
const struct form *last_statement(const struct form *body);
const struct form *first_statement(const struct form *body);

bool same_code(const struct inspection *in, const struct form *a, const struct form *b);
/* The first form in `outer` that `fits`. */
typedef bool form_test(struct inspection *in, const struct form *form, const void *context);
const struct form *find_form(struct inspection *in, const struct form *outer, form_test *fits,
			     const void *context);
const struct form *find_code(struct inspection *in, const struct form *outer,
			     const struct form *code);
/* The class of that name in a file, or else unknown. */
struct symbol class_named(struct inspection *in, struct source *source, const char *name);
/* Whether evaluating it twice may give two results. */
bool may_vary(struct inspection *in, const struct form *form);
bool has_comment(const struct inspection *in, uint32_t start, uint32_t end);

/* Whether one of the patterns fits the name, with its case. */
bool name_fits(const char *patterns, const char *name);
/* Likewise for a call. A pattern may end with a colon and the count of arguments. */
bool call_fits(const char *patterns, const struct form *call);
bool is_error_name(const struct form *form);
/* Of a name in camel case or snake case. */
unsigned count_name_words(const char *name);
/* Whether two names differ only in case, sigils, underscores and an accessor's verb. */
bool names_one_thing(const char *a, const char *b);

/* Whether nothing uses the form's value. */
bool is_statement(const struct inspection *in, const struct form *form);
/* The statement that runs when this one ends, up to the end of a loop, a case or a function. */
const struct form *statement_after(const struct inspection *in, const struct form *form);
/* The variable that a name means, if only its own function can change it. */
const struct variable *local_variable(struct inspection *in, const struct form *name);
/* What `x == null` or its like asks about. */
const struct form *null_tested(const struct inspection *in, const struct form *test);
/* Likewise for `x != null`. */
const struct form *presence_tested(const struct inspection *in, const struct form *test);
/* Whether a loop goes over it, and would fail on null. */
bool is_iterated(const struct inspection *in, const struct form *form);
/* Whether a function's last result reports its failure. */
bool returns_error(const struct inspection *in, const struct form *function);
/* Whether the form gives the place, or something that holds it, a new value. */
bool overwrites(struct inspection *in, const struct form *form, const struct form *place);
/* Whether any form in `outer` does. */
bool changes(struct inspection *in, const struct form *outer, const struct form *place);
