/* How names and calls are used, for several checks. */
#pragma once
#include "agents/code/lookup.h"
#include "agents/correctness/check.h"

#define MAX_SEARCHED_BYTES (64 * KIB)

typedef VEC(const struct form *) form_list;

/* Appends the names that read a variable, in order; false when its scope is too large to search. */
bool variable_reads(const struct inspection *in, const struct variable *variable, form_list *out);
/* The bytes where a comment on a form would be: its lines, and the one before. */
struct span {
	uint32_t start, end;
};
struct span remarks_on(const struct inspection *in, const struct form *form);
/* Whether a comment there tells a linter or a type checker that the code is as meant. */
bool is_vouched_for(const struct inspection *in, const struct form *form);
/* Whether `inner` lies within the text of `outer`. */
bool form_holds(const struct form *outer, const struct form *inner);
/* Whether the name, as a word, is in the text of a form. */
bool form_mentions(const struct inspection *in, const struct form *form, const char *name);
/* "object.name" for a method, by the object's last name; else the name, or "". */
const char *callee_title(const struct inspection *in, const struct form *call);
/* Whether the code around expects it to fail: a handler names such an error, a test asks for one,
 * or a condition has asked whether `name` exists. Also for a field that is vouched for. */
bool failure_is_expected(const struct inspection *in, const struct form *form, const char *name);
/* Whether it is the object of a field or an index, or is called, with no `?.`. */
bool is_dereferenced(const struct scopes *scopes, const struct form *form);
/* Whether it is a condition, or a part of one. */
bool is_condition(const struct scopes *scopes, const struct form *form);
/* ... or is compared with null, or decides an `and` or an `or`. */
bool is_tested(const struct scopes *scopes, const struct form *form);
/* Whether it prints or logs, and so neither changes anything nor ends the program. */
bool only_logs(const struct form *call);
/* Whether a call makes what is thrown there, or throws by its name. */
bool is_thrown(const struct scopes *scopes, const struct form *call);
/* Whether the language or its usual libraries have a member of that name. */
bool is_library_member(const struct inspection *in, const char *name);
/* Whether a field's object is written as `::A`, which is not the `A` that is nearest. */
bool is_from_top(const struct inspection *in, const struct form *field);
/* The module or class in which a member of `object` is looked for, if that is known. */
struct symbol owner_of(struct inspection *in, const struct form *object);
/* Whether the parser lost nothing of another file. It may parse that again, so ask last. */
bool parses_whole(struct source *source);
