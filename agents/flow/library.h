/* Calls of code that is not the repository's: what the rules say, and what is assumed without one.
 */
#pragma once
#include "agents/flow/call.h"

/* library.c: what the rules say. */
/* The first operand as an interned key, or NULL. */
const char *constant_operand(const struct call *call);
const struct value *library_call(struct engine *e, struct call *call);
/* Applies sanitisers, sources, types and guards to a result. `own` keeps to the repository's rules.
 */
const struct value *library_result(struct engine *e, const struct call *call,
				   const struct value *result, bool own);
const struct value *library_read(struct engine *e, const struct value *value,
				 const struct value *owner, const struct form *at);
void library_assign(struct engine *e, const struct path *path, const struct operand *value,
		    const struct form *at);
const struct taints *source_taints(struct engine *e, const struct rule *rule, enum origin origin,
				   const struct path *id, const struct form *at);

/* condition.c */
bool rule_applies(struct engine *e, const struct rule *rule, const struct call *call);

/* folding.c: NULL unless its operands are constants, and it is known what it makes of them. */
const struct value *folded_call(struct engine *e, const struct call *call);

/* undescribed.c */
/* A getter's result, or NULL. */
const struct value *call_accessor(struct engine *e, const struct call *call);
bool is_namespace(const struct operand *receiver);
/* What a library's function that no rule describes is assumed to give back: the input that it was
 * given as text, or as a list of texts. */
const struct taints *assumed_taints(struct engine *e, const struct call *call);
/* `described` says that some rule knows the callee, so that nothing need be assumed. */
const struct value *default_result(struct engine *e, const struct call *call, bool is_sink,
				   bool described);

/* operation.c: NULL when the rule does not suit the operands. */
const struct value *operate(struct engine *e, const struct rule *rule, struct call *call);

/* operation_tuples.c: NULL unless it is a map whose keys are written in the code. */
const struct value *any_key(struct engine *e, const struct value *map);

/* written.c */
/* As rules_matching, but the repository's own rules also match the names in `written`, which may be
 * NULL. */
const struct rule *const *rules_for(struct engine *e, const struct path *path,
				    const struct form *written);
/* The model that a call such as `Post.objects.get(1)` names, or NULL. */
const char *written_model(struct engine *e, const struct form *call);
/* One spelling for `Post`, `posts` and `postRepository`; NULL if nothing is left. */
const char *model_name(const char *name, size_t len);

/* record.c */
/* Whether it is all of a user's record, or a row that has the password; or a list of such. */
bool record_is_whole_account(const struct path *id);
const struct value *read_record(struct engine *e, const struct rule *rule, const struct call *call,
				const struct value *result);
/* A comparison of input with a record's password shows how that is stored. */
void compare_with_record(struct engine *e, const struct value *input, const struct value *field,
			 const struct form *at);
/* What an object holds that is built from these operands: one with no constructor in
 * sight may be a record, whose id and times hold no input. */
const struct taints *as_attributes(struct engine *e, const struct taints *given);
void write_record(struct engine *e, const struct rule *rule, const struct call *call);
void write_field(struct engine *e, const struct value *owner, const char *name,
		 const struct value *value, const struct form *at);
/* Notes what an SQL statement writes, and marks its result with what it reads. */
const struct value *run_statement(struct engine *e, const struct call *call,
				  const struct value *result);
