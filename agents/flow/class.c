/* Classes, and the declarations that a block makes before it runs. */
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/job/words.h"

const struct path *class_path(const struct class *class)
{
	return path_child(class->scope->module->path, class->name ?: NAME("class"));
}

static const struct value *class_value(struct engine *e, struct class *class)
{
	struct value *value = value_of_kind(e->arena, VALUE_CLASS);
	value->class = class;
	value->path = class_path(class);
	return value;
}

static struct class *class_start(struct engine *e, const char *name, struct scope *scope)
{
	struct class *class = arena_alloc(e->arena, sizeof(*class));
	class->name = name;
	class->scope = scope_new(e, SCOPE_CLASS, scope);
	class->scope->class = class;
	class->scope->symbol = name;
	scope_keep(e, class->scope);
	scope_keep(e, scope);
	vec_push(&scope->module->classes, class);
	return class;
}

/* As in `class_methods do ... end`. */
static void hoist_member_blocks(struct engine *e, struct class *class)
{
	form_each_item (member, form_body(class->form)) {
		bool is_block = member->kind == FORM_CALL && member->count == 2 &&
				member->kids[1]->kind == FORM_FUNCTION;
		const char *name = is_block                     ? form_callee(member)->name
				   : member->kind == FORM_CLASS ? member->name
								: NULL;
		if (name && words_contain(e->does->member_blocks, name))
			hoist(e, class->scope, form_body(is_block ? member->kids[1] : member));
		/* As in `scope :old, lambda { ... }`. */
		bool is_macro =
			member->kind == FORM_CALL && member->count == 3 &&
			member->kids[1]->kind == FORM_TEXT &&
			words_contain(e->does->method_macros, form_callee(member)->name ?: "");
		const struct form *maker = is_macro ? member->kids[2] : form_none();
		if (maker->kind == FORM_CALL && maker->count == 2 &&
		    maker->kids[1]->kind == FORM_FUNCTION)
			scope_set(e, class->scope, member->kids[1]->name,
				  closure_new(e, maker->kids[1], class->scope));
	}
}

const struct value *class_new(struct engine *e, const struct form *form, struct scope *scope)
{
	struct class *class = class_start(e, form->name, scope);
	class->form = form;
	hoist(e, class->scope, form->kids[1]);
	if (e->does->member_blocks)
		hoist_member_blocks(e, class);
	return class_value(e, class);
}

/* As in `type Name string`, which has no form of a class. */
static bool declares_type(const struct form *form, const char *name)
{
	if (form->kind == FORM_NONE)
		return form->aside && form_target(form->aside)->name == name;
	for (uint32_t i = 0;
	     (form->kind == FORM_BLOCK || form->kind == FORM_MIX) && i < form->count; i++)
		if (declares_type(form->kids[i], name))
			return true;
	return false;
}

/* Go, Rust and C++ write a method outside its class, even in another file. */
static struct scope *scope_of_owner(struct engine *e, struct scope *scope, const char *name)
{
	vec_each (class, &scope->module->classes)
		if ((*class)->name == name)
			return (*class)->scope;
	struct class *class = class_start(e, name, scope);
	if (e->does->has_struct_literals && declares_type(scope->module->file->form, name))
		scope_set(e, scope, name, class_value(e, class));
	return class->scope;
}

static void declare(struct engine *e, struct scope *scope, const struct form *form)
{
	if (form->kind == FORM_CLASS) {
		const struct value *class = class_new(e, form, scope);
		scope_set(e, scope, form->name, class);
		/* An inner class is also found by its bare name. */
		if (scope->kind == SCOPE_CLASS && !scope_find(e, scope->module->scope, form->name))
			scope_set(e, scope->module->scope, form->name, class);
		return;
	}
	if (form->kids[3]->kind != FORM_NONE)
		scope = scope_of_owner(e, scope, form->kids[3]->name);
	const struct value *function = closure_new(e, form, scope);
	/* Overloads stand side by side. */
	vec_push(&scope->state.slots, (struct slot){.name = form->name, .value = function});
	if (e->does->has_static_extensions && scope->class && form_parameters(form)->count &&
	    form_parameters(form)->kids[0]->flags & FORM_EXTENDS) {
		struct value *extension = value_copy(e->arena, function);
		extension->self = class_value(e, scope->class);
		scope_set(e, scope->module->scope,
			  name_of(arena_format(e->arena, "+%s", form->name)), extension);
	}
}

void hoist(struct engine *e, struct scope *scope, const struct form *block)
{
	for (int kind = FORM_CLASS; block->kind == FORM_BLOCK && kind;
	     kind = kind == FORM_CLASS ? FORM_FUNCTION : 0)
		for (uint32_t i = 0; i < block->count && e->fuel > 0; i++)
			if (block->kids[i]->kind == kind && !(block->kids[i]->flags & FORM_LAMBDA))
				declare(e, scope, block->kids[i]);
	state_index(e, &scope->state);
}

/* Evaluates the bases and the fields when the class is first used. */
const struct value *class_bases(struct engine *e, struct class *class)
{
	if (class->bases)
		return class->bases;
	class->bases = class->mixins = value_of_kind(e->arena, VALUE_LIST);
	if (!class->form)
		return class->bases;
	const struct form *bases = class->form->kids[0], *body = class->form->kids[1];
	for (uint32_t i = 0; i < bases->count; i++) {
		const struct form *named = bases->kids[i];
		const struct value *base = eval_in(
			e, class->scope, named->kind == FORM_INDEX ? form_object(named) : named);
		class->bases = value_append(e->arena, class->bases, base);
	}
	class_add_mixins(e, class);
	for (uint32_t i = 0; body->kind == FORM_BLOCK && i < body->count; i++)
		if (body->kids[i]->kind != FORM_FUNCTION && body->kids[i]->kind != FORM_CLASS)
			eval_in(e, class->scope, body->kids[i]);
	/* A record's components stand aside, and matter only if they have annotations. */
	for (uint32_t i = 0; body->aside && i < body->aside->count; i++)
		if (body->aside->kids[i]->kind == FORM_ASSIGN && body->aside->kids[i]->aside)
			eval_in(e, class->scope, body->aside->kids[i]);
	return class->bases;
}

static bool inherits(struct engine *e, struct class *class, const struct class *ancestor,
		     unsigned depth, uint64_t search)
{
	if (!class_first_visit(class, search))
		return false;
	const struct value *base = NULL;
	for (size_t i = 0; depth && (base = class_parent(e, class, i)) && --e->fuel > 0; i++)
		if (base->kind == VALUE_CLASS &&
		    (base->class == ancestor ||
		     inherits(e, base->class, ancestor, depth - 1, search)))
			return true;
	return false;
}

/* In a diamond, a later base's method replaces that of the ancestor which the bases share. */
static bool overrides(struct engine *e, const struct value *method, const struct value *other)
{
	struct class *owner = method->kind == VALUE_FUNCTION && method->closure->form
				      ? method->closure->scope->class
				      : NULL;
	return owner && inherits(e, owner, other->closure->scope->class, MAX_ANCESTOR_DEPTH,
				 class_search_number());
}

static const struct value *find_member(struct engine *e, struct class *class, const char *name,
				       int operands, unsigned depth, uint64_t search)
{
	if (!class_first_visit(class, search))
		return NULL;
	class_bases(e, class);
	const struct slot *found = NULL;
	for (const struct slot *slot = NULL;
	     (slot = state_next(e, &class->scope->state, name, slot));) {
		const struct form *function =
			slot->value->kind == VALUE_FUNCTION ? slot->value->closure->form : NULL;
		if (!found || (function && (int)form_parameters(function)->count == operands) ||
		    (!function && operands < 0 && !e->does->keeps_methods_apart))
			found = slot;
	}
	if (found)
		return slot_seen_from_outside(e, found);
	const struct value *base = NULL, *inherited = NULL;
	for (size_t i = 0;
	     depth < MAX_ANCESTOR_DEPTH && (base = class_parent(e, class, i)) && --e->fuel > 0;
	     i++) {
		const struct value *member =
			base->kind == VALUE_CLASS
				? find_member(e, base->class, name, operands, depth + 1, search)
				: NULL;
		if (member && (!inherited || overrides(e, member, inherited)))
			inherited = member;
		if (inherited && (inherited->kind != VALUE_FUNCTION || !inherited->closure->form))
			break;
	}
	return inherited;
}

const struct value *class_member(struct engine *e, struct class *class, const char *name,
				 int operands)
{
	return find_member(e, class, name, operands, 0, class_search_number());
}

const char *constructor_name(const struct semantics *does)
{
	return name_of(does->constructor ? does->constructor : "constructor");
}

static const struct value *constructor_of(struct engine *e, struct class *class, int operands)
{
	const struct value *found = class_member(e, class, constructor_name(e->does), operands);
	return found && found->kind == VALUE_FUNCTION && found->closure->form ? found : NULL;
}

static struct value *blank_instance(struct engine *e, struct class *class)
{
	struct value *instance = value_copy(e->arena, class_value(e, class));
	instance->kind = VALUE_OBJECT;
	return instance;
}

const struct value *class_instance(struct engine *e, struct class *class)
{
	if (class->instance)
		return class->instance;
	class->instance = blank_instance(e, class);
	const struct value *constructor = constructor_of(e, class, -1);
	if (!constructor || constructor->closure->running || e->fuel < e->low_fuel)
		return class->instance;
	auto_vec hits ignored = {0};
	hits *kept = e->hits;
	e->hits = &ignored;
	struct outcome outcome =
		run_function(e, constructor->closure, class->instance,
			     &(struct call){.at = constructor->closure->form}, false);
	e->hits = kept;
	/* What it hardened, such as an XML parser, stays so for the methods. */
	class->scope->state.facts = facts_add(e->arena, class->scope->state.facts, NULL,
					      facts_about(outcome.facts, NULL));
	if (outcome.self && outcome.self->class)
		class->instance = outcome.self;
	return class->instance;
}

const char *class_field_at(const struct class *class, size_t position)
{
	form_each_item (field, form_body(class->form ?: form_none()))
		if (field->kind == FORM_ASSIGN && form_target(field)->kind == FORM_NAME &&
		    form_annotation(field)->kind != FORM_NONE && !position--)
			return form_target(field)->name;
	return NULL;
}

const struct value *class_construct(struct engine *e, struct class *class, const struct call *call)
{
	if (!class->form && call->count == 1) {
		struct value *converted = value_copy(e->arena, call->operands[0].value);
		converted->class = converted->kind < VALUE_FUNCTION ? class : converted->class;
		return converted;
	}
	struct value *blank = blank_instance(e, class);
	blank->has_exact_class = true;
	const struct value *self = blank, *constructor = constructor_of(e, class, (int)call->count);
	if (constructor) {
		invoke(e, constructor, call, &self);
		/* super(...) may have left it a base's instance. */
		struct value *made = value_copy(e->arena, self);
		made->class = class;
		return made;
	}
	const struct taints *reason = NULL;
	if (worth_following(e, call, &reason))
		want_ancestors(e, class, constructor_name(e->does), reason, call->at);
	for (size_t i = 0; i < call->count; i++) {
		const struct operand *operand = &call->operands[i];
		const char *field = operand->keyword;
		/* A data class takes its fields in order, unless a base has some first. */
		if (!field && !class_bases(e, class)->count && operand->form &&
		    operand->form->kind != FORM_SPREAD)
			field = class_field_at(class, i);
		self = field ? value_with_member(e->arena, self, field, operand->value)
			     : value_absorb(
				       e->arena, self,
				       value_with_taints(e->arena, operand->value,
							 as_attributes(e, operand->value->taints)));
	}
	return self;
}
