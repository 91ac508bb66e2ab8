/* A call and its operands: how they are gathered, selected and handed to a callee. */
#pragma once
#include "agents/flow/engine.h"

#define MAX_OPERANDS 30

struct operand {
	const struct value *value;
	const struct form *form; /* or NULL */
	const char *keyword;
};

struct call {
	const struct form *at;
	const struct path *path;
	const struct value *callee;
	const struct form *written; /* the callee, or NULL */
	struct operand receiver;    /* with a NULL value when there is none */
	struct operand operands[MAX_OPERANDS];
	size_t count;
	bool keeps_receiver; /* the callee runs on a stand-in, so what it stores there is not kept
			      */
};

const struct value *eval_call(struct engine *e, const struct form *form);
const struct value *call_value(struct engine *e, struct call *call);
/* The function, with operands that each call of it gets first. */
const struct value *with_bound_operands(struct engine *e, const struct value *function,
					const struct operand *operands, size_t count);
/* Whether the operands would lead somewhere if the callee were read, and why. */
bool worth_following(struct engine *e, const struct call *call, const struct taints **reason);
/* For a callee that is a class, or a function with a body. */
const struct value *call_defined(struct engine *e, struct call *call);
/* Among the methods of the callee's name, the one that takes the call's operands. */
const struct value *choose_overload(struct engine *e, const struct value *callee,
				    const struct call *call);
const struct value *call_back(struct engine *e, const struct value *function,
			      const struct value *first, const struct value *second,
			      const struct form *at);
void call_add(struct call *call, const struct value *value, const struct form *form,
	      const char *keyword);
/* Points `found`, which has room for MAX_OPERANDS + 1, at the selected operands. */
size_t call_select(const struct call *call, const struct selector *selector, struct operand *found);
/* The first selected operand; its value is NULL when there is none. */
struct operand call_operand(const struct call *call, const struct selector *selector);
/* The request data among the arguments that can still do harm. A whole request is none. */
const struct taints *call_input(struct engine *e, const struct call *call);
const struct taints *call_taints(struct engine *e, const struct call *call,
				 const struct selector *selector);
