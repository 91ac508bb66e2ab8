/* Branches, loops, and the ways out of a block. */
#pragma once
#include "agents/flow/engine.h"

/* exception.c */
void may_stop_here(struct engine *e);
/* Hands the input in `error` to the handlers. It does not end the path. */
void throw_value(struct engine *e, const struct value *error);
/* The same for what was thrown before: an object with the input of each type, or NULL. */
void throw_again(struct engine *e, const struct value *errors);
void eval_throw(struct engine *e, const struct form *form);
const struct value *eval_try(struct engine *e, const struct form *form);
/* NULL unless the block's resource swallows exceptions. */
const struct value *eval_suppressing(struct engine *e, const struct form *with);
void eval_defer(struct engine *e, const struct form *form);
void run_deferred(struct engine *e);

/* goto.c */
void eval_goto(struct engine *e, const struct form *form);
/* Takes in the jumps to a block's next statement. */
void arrive_at(struct engine *e, const struct form *statement);
void landings_release(struct frame *frame);

/* control.c */
/* One way through a construct, kept until it meets the others. */
struct branch {
	struct state state;
	const struct value *value;
};
void merge_branch(struct engine *e, struct branch *merged, const struct value *value);
/* Releases `merged`. */
const struct value *continue_from(struct engine *e, struct branch *merged);
const struct value *eval_control(struct engine *e, const struct form *form);
/* Reports what a handler gives back, if that is its response. */
void check_response(struct engine *e, const struct value *value, const struct form *written,
		    const struct form *at);
/* The hidden variable that holds the block which a method was given. */
#define GIVEN_BLOCK NAME("&")
/* What a bare `return` gives: the results that have names, if any do. */
const struct value *named_results(struct engine *e);
/* The value, as true if what is written plainly makes an error. */
const struct value *known_if_error(struct engine *e, const struct form *written,
				   const struct value *value);
void leave_function(struct engine *e, const struct value *result);
/* As eval, for a condition: input that is false is empty, and so harmless. */
const struct value *eval_tested(struct engine *e, const struct form *test);
