/* Calls of a value that may be any of several functions, or an object of several classes. */
#include <ctype.h>

#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/narrowing.h"
#include "agents/flow/sink.h"

const struct value *call_each(struct engine *e, struct call *calls, size_t count,
			      const struct value *(*make)(struct engine *e, struct call *call))
{
	const struct value *result = NULL;
	auto_state struct state before = state_copy(e, current(e));
	auto_state struct state after = {0};
	for (size_t i = 0; i < count; i++) {
		auto_state struct state branch = state_copy(e, &before);
		state_swap(current(e), &branch);
		result = value_join(e->arena, result, make(e, &calls[i]));
		state_join(e, &after, current(e));
	}
	state_swap(current(e), &after);
	return result;
}

/* A rival is as it was at the join. Later checks, stores and calls changed only the joined object,
 * so that says what has become of the rival's input. */
static const struct value *brought_up_to_date(struct engine *e, const struct value *rival,
					      const struct value *joined)
{
	if (!(rival->flags & VALUE_TAINTED))
		return rival;
	const struct value *now =
		value_with_taints(e->arena, rival, rival->taints ? joined->taints : NULL);
	for (size_t i = 0; i < rival->count; i++) {
		const struct member *member = &rival->members[i];
		const struct value *later = member->key && member->value->flags & VALUE_TAINTED
						    ? value_member(joined, member->key)
						    : NULL;
		if (later)
			now = value_with_member(e->arena, now, member->key, later);
	}
	return now;
}

/* NULL for code that was not read. */
static bool *dispatch_mark(const struct value *callee)
{
	if (callee->kind == VALUE_CLASS)
		return &callee->class->dispatched;
	return callee->kind == VALUE_FUNCTION ? &callee->closure->dispatched : NULL;
}

/* Input may later go to what it makes. */
static bool may_construct(const struct value *callee)
{
	return callee->rivals &&
	       (callee->kind == VALUE_CLASS ||
		(callee->unread && callee->path && isupper((unsigned char)*callee->path->name)));
}

const struct value *call_with_rivals(struct engine *e, struct call *call)
{
	const struct value *receiver = call->receiver.value;
	const struct rival *rival = call->callee->rivals
					    ?: receiver && call->written->kind == FORM_FIELD
					       ? receiver->rivals
					       : NULL;
	const struct taints *reason = NULL;
	if ((value_lost_code(call->callee) || (receiver && value_lost_code(receiver))) &&
	    (rival || call->callee->kind == VALUE_UNKNOWN) && worth_following(e, call, &reason))
		note_unfollowed(e, call);
	if (!rival || !(may_construct(call->callee) || worth_following(e, call, &reason) ||
			(receiver && receiver->class && receiver->flags & VALUE_TAINTED)))
		return call_value(e, call);
	auto_vec VEC(struct call) calls = {0};
	auto_vec VEC(bool *) marks = {0};
	if (!is_ruled_out(e, call, call->callee->rivals ? call->callee : receiver))
		vec_push(&calls, *call);
	for (; rival; rival = rival->next) {
		if (is_ruled_out(e, call, rival->value))
			continue;
		struct call other = *call;
		other.callee = rival->value;
		if (!call->callee->rivals) {
			/* What it stores in itself is not kept, since the variable holds the first.
			 */
			other.receiver = (struct operand){
				.value = brought_up_to_date(e, rival->value, receiver)};
			other.callee = read_member(e, other.receiver.value, call->written->name,
						   call->at, true);
		}
		other.path = other.callee->path;
		/* Handlers that dispatch through their own table would be run in every order. The
		 * outermost call runs each. */
		bool *mark = dispatch_mark(other.callee);
		if (!mark || !*mark)
			vec_push(&calls, other);
		if (mark && !*mark)
			vec_push(&marks, mark);
	}
	if (!calls.len)
		return &value_unknown;
	vec_each (mark, &marks)
		**mark = true;
	const struct value *result = call_each(e, calls.items, calls.len, call_value);
	vec_each (mark, &marks)
		**mark = false;
	return result;
}
