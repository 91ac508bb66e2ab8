/* Evaluating expressions, and reading what they name. */
#pragma once
#include "agents/flow/call.h"

/* eval.c: never NULL. */
const struct value *eval(struct engine *e, const struct form *form);
/* For what is evaluated a second time: reports nothing. */
const struct value *eval_quietly(struct engine *e, const struct form *form);
/* Evaluates a form as if it stood in another scope. */
const struct value *eval_in(struct engine *e, struct scope *scope, const struct form *form);
/* As `{...map, ...other}`. */
const struct value *spread_into(struct engine *e, const struct value *map,
				const struct value *other);
const struct value *value_of_path(struct engine *e, const struct path *path, struct link *unread);
const struct value *value_as_type(struct engine *e, const struct value *value,
				  const struct form *type);

/* access.c */
/* NULL when no scope around has it. */
const struct value *find_variable(struct engine *e, const char *name, bool called);
const struct value *read_name(struct engine *e, const struct form *form, bool called);
const struct value *read_member(struct engine *e, const struct value *owner, const char *name,
				const struct form *at, bool called);
const struct value *read_index(struct engine *e, const struct value *owner, const struct value *key,
			       const struct form *at);

/* sequence.c */
/* Of a list or a text; NULL if the bounds or the items' places are not known. */
const struct value *read_slice(struct engine *e, const struct value *list,
			       const struct form *bounds);
void delete_item(struct engine *e, const struct form *target);

/* implied.c */
/* A bare name as a member of the implied receiver that it belongs to; any other form as it is. */
const struct form *with_implied_receiver(struct engine *e, const struct form *form);
/* What a file of the package, or of one that is imported whole, declares outside any class; or
 * NULL.
 */
const struct value *find_top_level(struct engine *e, const char *name);
/* Turns `a.f(b)` into `f(a, b)` if `f` is an extension. */
void choose_extension(struct engine *e, struct call *call);
/* The result of the getter that a read of a field or a name stands for, or NULL. */
const struct value *call_getter(struct engine *e, const struct value *owner, const struct form *at);
void call_setter(struct engine *e, const struct value *owner, const struct form *target,
		 const struct operand *value);

/* operator.c */
const struct value *eval_binary(struct engine *e, const struct form *form);
const struct value *value_not(struct engine *e, const struct value *value);
const struct value *value_concat(struct engine *e, const struct value *const *parts, size_t count,
				 const struct form *at);
/* A later part of a path, for a join that starts again at an absolute one. */
const struct value *value_as_segment(struct engine *e, const struct value *value);
/* Fills a printf or brace template with the call's operands from `first` on. */
const struct value *value_format(struct engine *e, const struct value *template,
				 const struct call *call, size_t first);
