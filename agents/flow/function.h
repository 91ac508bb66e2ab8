/* The repository's functions: closures, and running one from a call or as an entry. */
#pragma once
#include "agents/flow/call.h"

struct closure {
	const struct form *form; /* NULL for a continuation */
	struct scope *scope;
	const char *symbol;
	struct summary *summaries;
	const struct rule *handler;
	const struct value *resolved;   /* what a continuation was called with */
	const struct fact *facts;       /* ... and what held at every such call */
	bool ignores_errors;            /* ... but for those with an operand, which is an error */
	const char *route;              /* a handler's, or NULL */
	const struct value *middleware; /* a list of what runs before it, or NULL */
	uint32_t first_decorator;       /* that wraps it when its route runs */
	unsigned running;
	bool exported, entered, ran;
	bool dispatched; /* see call_with_rivals */
};

/* What one run of a function gave. */
struct outcome {
	const struct value *result, *thrown;
	const struct value *self, *operands[MAX_OPERANDS]; /* NULL unless changed */
	const struct fact *facts;
	bool returns;
};

/* function.c */
/* A function that only notes how it is called, as a promise's `resolve` or middleware's `next`. */
const struct value *continuation_new(struct engine *e);
const struct value *closure_new(struct engine *e, const struct form *form, struct scope *scope);
const struct value *parameter_value(struct engine *e, const struct form *parameter,
				    const struct value *given);
/* A NULL operand value is unknown. */
struct outcome run_function(struct engine *e, struct closure *closure, const struct value *self,
			    const struct call *call, bool entry);

/* summary.c */
const struct value *invoke(struct engine *e, const struct value *function, const struct call *call,
			   const struct value **self);

/* entry.c */
void run_pass(struct engine *e);
/* A decorator or an annotation as a call, which is not made. */
struct call describe_call(struct engine *e, struct scope *scope, const struct form *decorator);
void queue_entry(struct engine *e, struct closure *closure);
const struct value *handler_operand(struct engine *e, const struct rule *handler, size_t position,
				    const struct form *at);
/* What a function that is called from outside gets for a parameter. `route` may be NULL. */
const struct value *entry_operand(struct engine *e, struct closure *closure, size_t position,
				  const struct form *parameter, const char *route);

/* injection.c */
/* For `Annotated[type, notes...]`. */
const struct value *eval_annotated(struct engine *e, const struct form *form);
/* NULL unless the framework injects the parameter, which is otherwise known as `declared`. */
const struct value *injected_value(struct engine *e, const struct closure *handler,
				   const struct form *parameter, const struct value *declared);
