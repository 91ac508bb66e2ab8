/* What a class has from its bases and mixins, whose files are read only when input goes there. */
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/module.h"
#include "agents/job/words.h"
#include "agents/syntax/scoping.h"

static void add_mixin(struct engine *e, struct class *class, const struct form *named)
{
	const struct value *mixin = eval_in(e, class->scope, named);
	bool has_code = mixin->kind == VALUE_CLASS && mixin->class->form &&
			mixin->class->form->flags & FORM_MIXIN;
	if (has_code || mixin->unread)
		class->mixins = value_append(e->arena, class->mixins, mixin);
}

void class_add_mixins(struct engine *e, struct class *class)
{
	const struct form *body = form_body(class->form);
	/* Those before the body are interfaces. */
	form_each_item (mixin, form_mixins(class->form))
		if (mixin->start > body->start)
			add_mixin(e, class, mixin);
	const struct scoping *rules = source_code_language(class->scope->module->file)->scoping;
	const char *macros = rules ? rules->mixin_macros : NULL;
	/* The last to be included is asked first. */
	for (uint32_t i = body->count; macros && i-- > 0;) {
		const struct form *call = body->kids[i];
		if (call->kind == FORM_CALL && form_callee(call)->kind == FORM_NAME &&
		    words_contain(macros, form_callee(call)->name))
			form_each_item (mixin, call)
				add_mixin(e, class, mixin);
	}
}

const struct value *class_parent(struct engine *e, struct class *class, size_t position)
{
	const struct value *bases = class_bases(e, class), *mixins = class->mixins;
	if (position < mixins->count)
		return mixins->members[position].value;
	position -= mixins->count;
	return position < bases->count ? bases->members[position].value : NULL;
}

uint64_t class_search_number(void)
{
	static uint64_t searches;
	return ++searches;
}

bool class_first_visit(struct class *class, uint64_t search)
{
	bool is_first = class->searched != search;
	class->searched = search;
	return is_first;
}

struct class *class_above(struct engine *e, struct class *class)
{
	const struct value *first = class_parent(e, class, 0);
	if (!class_parent(e, class, 1))
		return first && first->kind == VALUE_CLASS ? first->class : NULL;
	if (!class->above) {
		class->above = arena_alloc(e->arena, sizeof(*class->above));
		*class->above = (struct class){.scope = scope_new(e, SCOPE_CLASS, class->scope),
					       .bases = class->bases,
					       .mixins = class->mixins};
		scope_keep(e, class->above->scope);
	}
	return class->above;
}

const struct value *class_outer_base(struct engine *e, struct class *class)
{
	for (unsigned depth = 0; class && depth < MAX_ANCESTOR_DEPTH; depth++) {
		const struct value *bases = class_bases(e, class);
		if (bases->count && bases->members[0].value->kind != VALUE_CLASS)
			return bases->members[0].value;
		class = bases->count ? bases->members[0].value->class : NULL;
	}
	return &value_unknown;
}

struct ancestor_search {
	const char *name;
	const struct taints *reason;
	const struct form *at;
	uint64_t number;
};

static void want_parents(struct engine *e, struct class *class,
			 const struct ancestor_search *search, unsigned depth)
{
	if (!class_first_visit(class, search->number))
		return;
	const struct value *parent = NULL;
	for (size_t i = 0; depth && --e->fuel > 0 && (parent = class_parent(e, class, i)); i++) {
		if (parent->kind == VALUE_CLASS)
			want_parents(e, parent->class, search, depth - 1);
		else if (i >= class->mixins->count)
			want_files(e, parent->unread, search->reason, search->at);
		/* A class may have many mixins, and each is small and seldom has another. */
		else
			want_files_with(e, parent->unread, search->name, search->reason,
					search->at);
	}
}

void want_ancestors(struct engine *e, struct class *class, const char *name,
		    const struct taints *reason, const struct form *at)
{
	if (class)
		want_parents(e, class,
			     &(struct ancestor_search){name, reason, at, class_search_number()},
			     MAX_ANCESTOR_DEPTH);
}
