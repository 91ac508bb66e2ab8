#pragma once
#include "agents/flow/call.h"

/* A propagator at work: `subject` is its first selected operand. */
struct work {
	struct engine *e;
	const struct rule *rule;
	struct call *call;
	struct operand found[MAX_OPERANDS + 1];
	size_t count;
	const struct value *subject;
};

/* NULL when there is no callback to run. */
const struct value *operate_iterate(const struct work *w);
const struct value *operate_promise(const struct work *w);
const struct value *operate_fold(const struct work *w);
const struct value *operate_quantify(const struct work *w);
const struct value *operate_find(const struct work *w);
const struct value *operate_call(const struct work *w);

/* sequence.c: NULL when the operands are not known well enough. */
const struct value *operate_insert(const struct work *w);
const struct value *operate_reorder(const struct work *w);
const struct value *operate_length(const struct work *w);
const struct value *operate_split(const struct work *w);
/* Records that the map no longer holds what it did under the key. */
void forget_member(struct engine *e, const struct operand *map, const struct value *key);

/* operation_tuples.c: NULL when nothing is gained by telling the parts apart. */
const struct value *operate_entries(const struct work *w);
const struct value *operate_enumerate(const struct work *w);
const struct value *operate_zip(const struct work *w);

/* operation_schemas.c */
const struct value *operate_constrain(const struct work *w);
const struct value *operate_validate(const struct work *w);
