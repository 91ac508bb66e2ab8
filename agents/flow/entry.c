/* Runs a file: its top level, then each of its functions as if called from outside. */
#include <fnmatch.h>

#include "agents/code/definers.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/module.h"
#include "agents/flow/sink.h"
#include "agents/flow/template.h"
#include "agents/job/words.h"
#include "base/text.h"

#define FUEL_FOR_FUNCTION 400000
#define MAX_EXPORT_DEPTH 3
#define MAX_ARENA_FOR_PARAMETERS (24 * MIB)

void queue_entry(struct engine *e, struct closure *closure)
{
	/* A loop's second round meets the same function again. */
	struct map_entry *seen =
		map_insert(&e->queued, (const void *)&closure->form, sizeof(void *));
	if (!seen->value)
		vec_push(&e->entries, closure);
	seen->value = closure;
}

const struct value *handler_operand(struct engine *e, const struct rule *handler, size_t position,
				    const struct form *at)
{
	size_t count = yaml_item_count(handler->parameters);
	const char *type = !count             ? "data"
			   : position < count ? yaml_item(handler->parameters, position)->text
					      : "none";
	if (count && position >= count &&
	    text_equal(yaml_item(handler->parameters, count - 1)->text, "data"))
		type = "data";
	if (text_equal(type, "data"))
		return value_with_taints(e->arena, &value_unknown,
					 source_taints(e, handler, FROM_REQUEST,
						       path_unowned(name_of(arena_format(
							       e->arena, "input%zu", position))),
						       at));
	if (text_equal(type, "none"))
		return &value_unknown;
	struct value *typed = value_copy(e->arena, value_of_path(e, path_parse(type), NULL));
	typed->flags |= VALUE_TYPED;
	return typed;
}

static const struct rule *rule_for(struct engine *e, enum rule_event event, const struct call *call)
{
	for (const struct rule *const *rule = rules_matching(e->rules, call->path); *rule; rule++)
		if ((*rule)->kind == RULE_HANDLER && (*rule)->event == event &&
		    rule_applies(e, *rule, call))
			return *rule;
	return NULL;
}

struct call describe_call(struct engine *e, struct scope *scope, const struct form *decorator)
{
	struct call call = {.at = decorator};
	const struct form *name = decorator->kind == FORM_CALL ? decorator->kids[0] : decorator;
	const struct path *owner =
		name->kind == FORM_FIELD ? eval_in(e, scope, name->kids[0])->path : NULL;
	if (name->kind == FORM_FIELD)
		call.path = owner ? path_child(owner, name->name) : path_unowned(name->name);
	else if (name->kind == FORM_NAME)
		call.path = eval_in(e, scope, name)->path;
	/* An annotation's arguments are never run, so they stand aside. */
	const struct form *list = decorator->aside ? decorator->aside : decorator;
	for (uint32_t i = list == decorator; decorator->kind == FORM_CALL && i < list->count; i++) {
		const struct form *operand = list->kids[i];
		bool pair = operand->kind == FORM_PAIR && (operand->kids[0]->kind == FORM_TEXT ||
							   operand->kids[0]->kind == FORM_NAME);
		call_add(&call, eval_in(e, scope, pair ? operand->kids[1] : operand), NULL,
			 pair ? operand->kids[0]->name : NULL);
	}
	return call;
}

/* Tells `routed`, unless it is NULL, its route. */
static const struct rule *decorated_by(struct engine *e, struct scope *scope,
				       const struct form *decorators, enum rule_event event,
				       struct closure *routed)
{
	const struct rule *first = NULL;
	for (uint32_t i = 0; i < decorators->count; i++) {
		struct call call = describe_call(e, scope, decorators->kids[i]);
		const struct rule *rule = rule_for(e, event, &call);
		if (!rule)
			continue;
		if (!routed)
			return rule;
		/* Of several routes, the longest has the most variables. */
		const char *route = call.count ? call.operands[0].value->text : NULL;
		if (!first || (route && routed->route && strlen(route) > strlen(routed->route)))
			routed->route = route;
		routed->first_decorator = first ? routed->first_decorator : i + 1;
		first = first ?: rule;
	}
	return first;
}

/* A view is called by the framework alone; a helper that takes a request is called here. */
static bool called_in_file(struct engine *e, const char *name)
{
	const char *call = arena_format(e->arena, "%s(", name), *code = e->file->code;
	unsigned count = 0;
	e->fuel -= e->file->file->size / 256;
	for (const char *at = code; count < 2 && (at = strstr(at, call)); at++)
		count += at == code || (!is_word_byte(at[-1]) && at[-1] != '.');
	return name[0] == '_' || count > 1;
}

static const struct rule *handler_of(struct engine *e, struct closure *closure)
{
	const struct form *function = closure->form, *parameters = form_parameters(function);
	const struct rule *rule =
		decorated_by(e, closure->scope, form_decorators(function), ON_DECORATOR, closure);
	bool may_be_action =
		!e->does->members_start_private ||
		((function->flags & (FORM_PUBLIC | FORM_STATIC | FORM_ACCESSOR)) == FORM_PUBLIC &&
		 function->name != constructor_name(e->does));
	const struct value *bases =
		closure->scope->kind == SCOPE_CLASS && function->name && may_be_action
			? class_bases(e, closure->scope->class)
			: &value_unknown;
	for (size_t i = 0; !rule && i < bases->count; i++) {
		const struct value *base = bases->members[i].value;
		const struct path *paths[] = {
			base->path,
			base->kind == VALUE_CLASS ? class_outer_base(e, base->class)->path : NULL};
		for (size_t j = 0; !rule && j < COUNT_OF(paths); j++)
			if (paths[j])
				rule = rule_for(e, ON_METHOD,
						&(struct call){.path = path_child(paths[j],
										  function->name)});
	}
	if (!rule && closure->scope->kind == SCOPE_MODULE && closure->exported && closure->symbol)
		rule = rule_for(
			e, ON_METHOD,
			&(struct call){.path = path_child(path_child(NULL, NAME("<exports>")),
							  closure->symbol)});
	const struct form *first = parameters->count ? parameters->kids[0]->kids[0] : function;
	if (!rule && function->name && first->kind == FORM_NAME) {
		rule = rule_for(e, ON_FIRST_PARAMETER,
				&(struct call){.path = path_child(NULL, first->name)});
		rule = rule && called_in_file(e, function->name) ? NULL : rule;
	}
	return rule;
}

/* Case counts, so that `I[A-Z]*` can stand for interfaces. */
static bool fits_any(const char *patterns, const char *name)
{
	const char *word = NULL;
	for (size_t len; (len = words_next(&patterns, &word));) {
		auto_free char *pattern = xmemdup(word, len);
		if (fnmatch(pattern, name, 0) == 0)
			return true;
	}
	return false;
}

/* Of the project's own types only, so that registering `string` exempts nothing. */
static bool is_service(struct engine *e, const char *type)
{
	const struct layout *layout = ecosystem_of(e->family)->layout;
	return layout && layout->is_service && layout->is_service(e->project->view, type) &&
	       view_definers(e->project->view, e->family, type);
}

static bool is_excepted(struct engine *e, struct scope *scope, const struct rule *handler,
			const struct form *parameter, const char *route)
{
	const struct form *notes[] = {form_default(parameter),
				      form_decorators(parameter)->count
					      ? form_decorators(parameter)->kids[0]
					      : form_decorators(parameter),
				      form_type(parameter)};
	for (size_t i = 0; handler->except && i < COUNT_OF(notes); i++) {
		struct call note = describe_call(e, scope, notes[i]);
		if (note.path && fits_any(handler->except, note.path->name))
			return true;
		if (note.path && notes[i] == form_type(parameter) &&
		    words_contain(handler->except, "<service>") && is_service(e, note.path->name))
			return true;
		for (size_t j = 0; j < note.count; j++)
			if (note.operands[j].keyword &&
			    words_contain(handler->except, note.operands[j].keyword))
				return true;
	}
	/* A route such as /users/<int:id> converts the value, and gives no other parameter. */
	const char *name =
		form_target(parameter)->kind == FORM_NAME ? form_target(parameter)->name : "";
	return route && (strstr(route, arena_format(e->arena, "<%s:int>", name)) ||
			 route_ensures(e, route, path_child(NULL, name)) == e->rules->data_flaws ||
			 (!handler->except && !text_has_word(route, name)));
}

/* Those of an unchanged caller can newly endanger only a shell. */
static bool parameters_matter(struct engine *e)
{
	const struct project *head = e->project->head ?: e->project;
	return !e->is_probe && (!e->only || source_change(e->file) || head->change_names_a_shell ||
				names_a_shell(e, e->file));
}

const struct value *entry_operand(struct engine *e, struct closure *closure, size_t position,
				  const struct form *parameter, const char *route)
{
	const struct rule *handler = closure->handler;
	const struct value *value = parameter_value(e, parameter, NULL);
	const struct value *injected =
		handler ? injected_value(e, closure, parameter, value) : NULL;
	if (injected)
		return injected;
	const struct rule *input =
		decorated_by(e, closure->scope, form_decorators(parameter), ON_PARAMETER, NULL);
	if (!input && form_type(parameter)->kind != FORM_NONE)
		input = rule_for(e, ON_PARAMETER, &(struct call){.path = value->path});
	if (!input && handler && handler->parameters) {
		const struct value *given = handler_operand(e, handler, position, parameter);
		if (given->path)
			return given;
		input = given->taints ? handler : NULL;
	} else if (!input && handler && !(value->flags & VALUE_CARRIER) &&
		   !is_excepted(e, closure->scope, handler, parameter, route)) {
		input = handler;
	}
	/* In a bundle or the like, following every parameter would leave no room to follow input.
	 */
	bool short_of_memory = e->arena->total > MAX_ARENA_FOR_PARAMETERS;
	e->outcome.skipped_calls |= short_of_memory;
	if (!input && (value->flags & (VALUE_CARRIER | VALUE_PLAIN) || handler || short_of_memory ||
		       !parameters_matter(e)))
		return value;

	const char *name = form_target(parameter)->kind == FORM_NAME ? form_target(parameter)->name
								     : NAME("options");
	struct taint taint = source_taints(e, input, input ? FROM_REQUEST : FROM_PARAMETER,
					   path_child(NULL, name), parameter)
				     ->items[0];
	taint.flags |= !input && closure->exported ? TAINT_EXPORTED : 0;
	/* Its class says which fields are numbers or are checked, and a sink is too late to ask. */
	if (input && e->does->has_struct_literals)
		want_files(e, value->unread, taints_of(e->arena, taint), parameter);
	taint.safe |= value->flags & VALUE_PLAIN ? e->rules->data_flaws : 0;
	taint.safe |= input ? declared_constraints(e, closure->scope, parameter) : 0;
	return value_with_taints(e->arena, value, taints_of(e->arena, taint));
}

/* Learning runs the class's methods again. A parameter is worth that only near a shell. */
static bool is_worth_learning(struct engine *e, const struct value *value)
{
	taints_each (taint, value->taints)
		if (taint->origin == FROM_REQUEST ||
		    (taint->flags & TAINT_EXPORTED && names_a_shell(e, e->file)))
			return true;
	return false;
}

/* Input that one method stores in its object may be read by another. */
static void learn_fields(struct engine *e, struct class *class, const struct value *self)
{
	for (size_t i = 0; self->kind == VALUE_OBJECT && i < self->count; i++) {
		const struct member *member = &self->members[i];
		const struct value *known = value_member(class->instance, member->key);
		if ((known && known->taints) || !is_worth_learning(e, member->value))
			continue;
		class->instance =
			value_with_member(e->arena, class->instance, member->key, member->value);
		class->learnt = true;
	}
}

/* The framework fills the fields that are marked as a handler's parameters are. */
static const struct value *with_bound_fields(struct engine *e, struct class *class,
					     const struct value *self)
{
	if (!class->form || class->binds_no_field)
		return self;
	class->binds_no_field = true;
	form_each_item (field, form_body(class->form)) {
		const struct rule *input =
			field->kind == FORM_ASSIGN && field->aside &&
					form_target(field)->kind == FORM_NAME
				? decorated_by(e, class->scope, field->aside, ON_PARAMETER, NULL)
				: NULL;
		if (!input)
			continue;
		class->binds_no_field = false;
		const char *name = form_target(field)->name;
		const struct taints *taints = taints_mark(
			e->arena,
			source_taints(e, input, FROM_REQUEST, path_child(NULL, name), field),
			declared_constraints(e, class->scope, field), 0, 0);
		self = value_with_member(
			e->arena, self, name,
			value_as_type(e, value_with_taints(e->arena, &value_unknown, taints),
				      form_type(field)));
	}
	return self;
}

static void run_entry(struct engine *e, struct closure *closure)
{
	const struct form *parameters = closure->form->kids[0];
	struct scope *outside = scope_new(e, SCOPE_LAMBDA, closure->scope);
	struct frame frame = {.scope = outside};
	outside->symbol = closure->symbol;
	e->frame = &frame;
	e->low_fuel = MAX_OF(e->fuel - (int64_t)FUEL_FOR_FUNCTION * e->effort, e->reserve);
	closure->entered = true;

	check_decorators(e, closure->scope, closure->form);
	if (!closure->handler)
		closure->handler = handler_of(e, closure);
	const char *route = closure->first_decorator ? closure->route : NULL;
	struct class *class = closure->scope->kind == SCOPE_CLASS ? closure->scope->class : NULL;
	const struct value *self = class ? class_instance(e, class) : NULL;
	if (class && closure->handler)
		self = with_bound_fields(e, class, self);
	struct call call = {.at = closure->form};
	for (uint32_t i = 0; i < parameters->count; i++)
		if (!(parameters->kids[i]->flags & FORM_SELF))
			call_add(&call,
				 entry_operand(e, closure, call.count, parameters->kids[i], route),
				 NULL,
				 closure->handler && parameters->kids[i]->flags & FORM_KEYWORDS
					 ? form_target(parameters->kids[i])->name
					 : NULL);
	size_t first_hit = e->hits->len;
	struct outcome outcome = run_function(e, closure, self, &call, true);
	render_action(e, closure, outcome.self ?: closure->handler ? self : NULL);
	apply_earlier_checks(e, closure, &call, first_hit);
	if (class && outcome.self)
		learn_fields(e, class, outcome.self);
	e->outcome.returns_input |=
		!closure->handler &&
		taints_from(e->arena, value_all_taints(e->arena, outcome.result), FROM_REQUEST);
	vec_release(&outside->state.slots);
	e->frame = NULL;
}

static void mark_exported(const struct value *value, unsigned depth)
{
	if (value->closure)
		value->closure->exported = true;
	if (value->class)
		vec_each (slot, &value->class->scope->state.slots)
			if (slot->value->closure && slot->value->closure->form &&
			    slot->value->closure->form->flags & FORM_PUBLIC)
				slot->value->closure->exported = true;
	for (size_t i = 0; depth < MAX_EXPORT_DEPTH && i < value->count; i++)
		if (value->members[i].key && value->members[i].key[0] != '_')
			mark_exported(value->members[i].value, depth + 1);
}

static void mark_script_exports(struct engine *e, const struct module *module)
{
	const struct value *exports = module_exports(e, module);
	if (exports)
		mark_exported(exports, 0);
	const struct form *root = module->file->form;
	for (uint32_t i = 0; i < root->count; i++) {
		const struct form *statement = root->kids[i];
		for (uint32_t j = 0; j < (statement->kind == FORM_BLOCK ? statement->count : 1);
		     j++) {
			const struct form *item =
				statement->kind == FORM_BLOCK ? statement->kids[j] : statement;
			bool names = item->kind == FORM_ASSIGN && item->flags & FORM_PUBLIC &&
				     item->kids[0]->kind == FORM_NAME;
			const struct slot *slot =
				names ? scope_find(e, module->scope, item->kids[0]->name) : NULL;
			if (slot)
				mark_exported(slot->value, 0);
		}
	}
}

static bool is_chosen(const struct engine *e, const struct closure *closure)
{
	return !e->only || closure->scope->module->file != e->file ||
	       dependents_function_at(e->only, closure->form->start);
}

void run_pass(struct engine *e)
{
	struct module *module = module_load(e, e->file);
	if (e->does->has_default_exports)
		mark_script_exports(e, module);
	struct frame frame = {.scope = module->scope};
	for (size_t i = 0, prepared = 0;
	     e->fuel > 0 && (i < e->entries.len || prepared < module->classes.len);) {
		e->frame = &frame;
		if (prepared < module->classes.len) {
			struct class *class = module->classes.items[prepared++];
			class_bases(e, class);
			check_decorators(e, class->scope, class->form ?: form_none());
			continue;
		}
		const struct form *form = e->entries.items[i++]->form;
		struct closure *latest =
			map_find(&e->queued, (const void *)&form, sizeof(void *))->value;
		if (!latest->entered && is_chosen(e, latest))
			run_entry(e, latest);
	}
	for (size_t i = 0, count = e->entries.len; i < count && e->fuel > 0; i++) {
		struct closure *closure = e->entries.items[i];
		bool learnt = module->learnt || (closure->scope->kind == SCOPE_CLASS &&
						 closure->scope->class->learnt);
		if (learnt && is_chosen(e, closure))
			run_entry(e, closure);
	}
	e->outcome.exhausted |= e->fuel <= 0;
}
