/* A jump forwards to a label of a block around it. Any other is taken to go on where it stands. */
#include "agents/flow/control.h"

static bool holds(const struct form *outer, const struct form *inner)
{
	return outer->start <= inner->start && inner->end <= outer->end;
}

static const struct form *label_after(struct engine *e, const struct form *form,
				      const struct form *jump)
{
	const struct form *found = NULL;
	for (uint32_t i = 0; !found && i < form->count && --e->fuel > 0; i++) {
		const struct form *kid = form->kids[i];
		if (holds(kid, jump))
			found = label_after(e, kid, jump);
		else if (form->kind == FORM_BLOCK && kid->kind == FORM_LABEL &&
			 kid->name == jump->name && kid->start > jump->start)
			found = kid;
	}
	return found;
}

void eval_goto(struct engine *e, const struct form *form)
{
	const struct form *label =
		e->frame->function ? label_after(e, e->frame->function, form) : NULL;
	if (!label)
		return;
	struct landing *landing = NULL;
	vec_each (known, &e->frame->landings)
		landing = known->label == label ? known : landing;
	landing = landing ?: vec_push(&e->frame->landings, (struct landing){.label = label});
	state_join(e, &landing->state, current(e));
	current(e)->live = false;
}

void arrive_at(struct engine *e, const struct form *statement)
{
	vec_each (landing, &e->frame->landings)
		if (landing->label == statement) {
			state_join(e, current(e), &landing->state);
			landing->state.live = false;
		}
}

void landings_release(struct frame *frame)
{
	vec_each (landing, &frame->landings)
		vec_release(&landing->state.slots);
	vec_release(&frame->landings);
}
