#include "agents/flow/shadow.h"

void shadows_open(struct engine *e, struct shadows *shadows)
{
	shadows->outer = e->frame->shadows;
	shadows->count = 0;
	e->frame->shadows = shadows;
}

void shadows_note(struct engine *e, const struct form *target)
{
	struct shadows *shadows = e->frame->shadows;
	if (!shadows)
		return;
	for (uint32_t i = 0; target->kind == FORM_LIST && i < target->count; i++)
		shadows_note(e, target->kids[i]);
	const struct slot *slot = target->kind == FORM_NAME && shadows->count < MAX_HIDDEN
					  ? scope_find(e, e->frame->scope, target->name)
					  : NULL;
	if (slot)
		shadows->hidden[shadows->count++] = *slot;
}

static void uncover(struct engine *e, const struct shadows *shadows)
{
	/* Backwards, so that a name that was declared twice gets its oldest value. */
	for (size_t i = shadows->count; i-- > 0 && current(e)->live;) {
		struct slot *slot = scope_find(e, e->frame->scope, shadows->hidden[i].name);
		if (slot)
			*slot = shadows->hidden[i];
	}
}

void shadows_close(struct engine *e, const struct shadows *shadows)
{
	e->frame->shadows = shadows->outer;
	uncover(e, shadows);
}

void shadows_leave(struct engine *e, const struct shadows *around)
{
	for (const struct shadows *left = e->frame->shadows; left && left != around;
	     left = left->outer)
		uncover(e, left);
}
