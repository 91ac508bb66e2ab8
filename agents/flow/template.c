/* Runs the template that a handler renders, on the handler's values, and checks what it prints. */
#include "agents/flow/template.h"

#include "agents/code/templates.h"
#include "agents/ecosystem/ecosystem.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/module.h"
#include "agents/flow/sink.h"
#include "agents/job/words.h"

#define MAX_RENDERING_DEPTH 16
/* Hidden variables: what the function has set for its page, and the page that it has named. */
#define PAGE_DATA NAME("page data")
#define PAGE_NAME NAME("page name")

static const struct value *hidden(struct engine *e, const char *name)
{
	const struct slot *slot = scope_find(e, e->frame->scope, name);
	return slot ? slot->value : NULL;
}

static const struct value *page_data(struct engine *e)
{
	return hidden(e, PAGE_DATA) ?: value_of_kind(e->arena, VALUE_OBJECT);
}

static const struct value *visible(struct engine *e, const char *name)
{
	for (const struct scope *scope = e->frame->scope; scope; scope = scope->parent)
		if (scope_find(e, scope, name))
			return scope_find(e, scope, name)->value;
	return NULL;
}

static void bind_data(struct engine *e, struct scope *scope, const struct value *data,
		      bool has_sigils)
{
	scope_set(e, scope, NAME(TEMPLATE_DATA), data);
	scope_set(e, scope, NAME("locals"), data);
	for (size_t i = 0; i < data->count; i++) {
		const char *key = data->members[i].key;
		if (key && has_sigils)
			scope_set(e, scope, name_of(arena_format(e->arena, "$%s", key)),
				  data->members[i].value);
		if (key)
			scope_set(e, scope, key, data->members[i].value);
	}
}

struct rendering {
	const struct value *data, *self; /* `self` may be NULL */
	struct scope *outer;             /* whose variables it sees, or NULL */
	const char *statement;           /* the only one of a mapper to run, or NULL */
};

static const struct value *macros_of(struct engine *e, const struct scope *scope)
{
	const struct value *macros = value_of_kind(e->arena, VALUE_OBJECT);
	vec_each (slot, &scope->state.slots)
		if (slot->value->closure)
			macros = value_with_member(e->arena, macros, slot->name, slot->value);
	return macros;
}

static void run_program(struct engine *e, struct source *file, const struct rendering *how)
{
	const char *key = arena_format(e->arena, "rendered %p", (void *)file);
	struct module *module = map_get(&e->modules, key);
	if (!module) {
		module = arena_alloc(e->arena, sizeof(*module));
		module->file = file;
		module->scope = scope_new(e, SCOPE_MODULE, NULL);
		module->scope->module = module;
		scope_keep(e, module->scope);
		map_put(&e->modules, key, module);
	}
	struct scope *scope = scope_new(e, SCOPE_FUNCTION, how->outer ? how->outer : module->scope);
	scope->module = module;
	scope->symbol = NAME("");
	scope->state.facts = current(e)->facts;
	bind_data(e, scope, how->data, strchr(source_text(file), '$'));
	if (how->self)
		scope_set(e, scope, NAME("this"), how->self);
	struct frame *caller = e->frame, frame = {.scope = scope, .calls = caller->calls + 1};
	e->frame = &frame;
	if (!how->statement)
		eval(e, file->form);
	for (uint32_t i = 0; how->statement && i < file->form->count; i++)
		if (file->form->kids[i]->name == how->statement)
			eval(e, file->form->kids[i]);
	e->frame = caller;
	if (how->outer)
		scope_set(e, caller->scope, NAME(TEMPLATE_MACROS), macros_of(e, scope));
	vec_release(&frame.exit.slots);
	if (!scope->captured)
		vec_release(&scope->state.slots);
}

static bool holds_input(const struct rendering *how)
{
	for (const struct scope *scope = how->outer; scope; scope = scope->parent)
		vec_each (slot, &scope->state.slots)
			if (slot->value->flags & VALUE_TAINTED)
				return true;
	return how->data->flags & VALUE_TAINTED || (how->self && how->self->flags & VALUE_TAINTED);
}

static void render(struct engine *e, struct source *file, struct rendering how,
		   const struct form *at)
{
	const struct template_file *template =
		file && e->frame->calls < MAX_RENDERING_DEPTH && holds_input(&how)
			? source_template(file)
			: NULL;
	if (!template)
		return;
	const struct value *data = how.data;
	for (size_t i = 0; i < data->count; i++)
		if (data->members[i].key && data->members[i].value->flags & VALUE_TAINTED)
			how.data = value_with_member(e->arena, how.data, data->members[i].key,
						     with_step(e, data->members[i].value, STEP_CALL,
							       at, name_of(path_name(file->path))));
	if (template->page)
		run_program(e, template->page, &how);
	if (template->reading.in_code.len && source_code_language(file)->family == e->family &&
	    source_form(file))
		run_program(e, file, &how);
}

static const struct value *merge(struct engine *e, const struct value *data,
				 const struct value *more)
{
	for (size_t i = 0; more && more->kind != VALUE_LIST && i < more->count; i++)
		data = more->members[i].key == NAME("locals") ||
				       more->members[i].key == NAME("context")
			       ? merge(e, data, more->members[i].value)
			       : value_with_member(e->arena, data, more->members[i].key,
						   more->members[i].value);
	return more && more->taints ? value_with_taints(e->arena, data, more->taints) : data;
}

/* An object of a class has only the fields that it declares, however much of it is input. */
static const struct value *merge_operand(struct engine *e, const struct value *data,
					 const struct operand *operand, const struct form *at)
{
	const struct value *more = operand->value;
	if (!more->taints || !e->does->has_struct_literals || (!more->class && !more->unread))
		return merge(e, data, more);
	want_files(e, more->class ? NULL : more->unread, more->taints, at);
	data = merge(e, data, value_with_taints(e->arena, more, NULL));
	const char *field = NULL;
	for (size_t i = 0; more->class && (field = class_field_at(more->class, i)); i++)
		data = value_with_member(e->arena, data, field,
					 read_member(e, more, field, at, true));
	return data;
}

/* PHP's `compact("a", "b")`. */
static const struct value *merge_compacted(struct engine *e, const struct value *data,
					   const struct form *call)
{
	form_each_item (name, call) {
		const struct value *value =
			name->kind == FORM_TEXT
				? visible(e, name_of(arena_format(e->arena, "$%s", name->name)))
				: NULL;
		data = value ? value_with_member(e->arena, data, name->name, value) : data;
	}
	return data;
}

/* Python's `locals()`. */
static const struct value *merge_locals(struct engine *e, const struct value *data)
{
	vec_each (slot, &current(e)->slots)
		if (slot->value->flags & VALUE_TAINTED)
			data = value_with_member(e->arena, data, slot->name, slot->value);
	return data;
}

static const struct value *data_of(struct engine *e, const struct call *call)
{
	const struct value *data = page_data(e), *receiver = call->receiver.value;
	const struct value *set = receiver ? value_member(receiver, NAME("Data")) : NULL;
	/* What was set under names that are not known may be none of those that the page prints. */
	if (set)
		data = merge(e, data, value_with_taints(e->arena, set, NULL));
	if (receiver)
		data = merge(e, data, value_member(receiver, NAME("locals")));
	for (size_t i = 0; i < call->count; i++) {
		const struct operand *operand = &call->operands[i];
		const struct form *form = operand->form ? operand->form : form_none();
		if (form_callee(form)->kind == FORM_NAME &&
		    form_callee(form)->name == NAME("compact"))
			data = merge_compacted(e, data, form);
		else if (form_callee(form->kind == FORM_SPREAD ? form_value(form) : form)->name ==
			 NAME("locals"))
			data = merge_locals(e, data);
		else if (operand->keyword && !words_contain("locals context", operand->keyword))
			data = value_with_member(e->arena, data, operand->keyword, operand->value);
		else if (i || operand->keyword)
			data = merge_operand(e, data, operand, call->at);
	}
	return data;
}

static const struct layout *layout_of(const struct engine *e)
{
	return ecosystem_of(e->family)->layout;
}

static void render_view(struct engine *e, const char *name, const struct value *model,
			const struct form *at)
{
	const struct value *data = value_of_kind(e->arena, VALUE_OBJECT);
	const char *cursor = layout_of(e)->views.shared, *word = NULL;
	for (size_t len; (len = words_next(&cursor, &word));)
		if (visible(e, name_of_bytes(word, len)))
			data = value_with_member(e->arena, data, name_of_bytes(word, len),
						 visible(e, name_of_bytes(word, len)));
	if (model)
		data = value_with_member(e->arena, data, name_of(layout_of(e)->views.model), model);
	if (data->flags & VALUE_TAINTED)
		render(e, layout_of(e)->views.find(current_file(e), name),
		       (struct rendering){.data = data}, at);
}

/* `View("name", model)`, where either may be left out. */
static void render_by_convention(struct engine *e, const struct call *call)
{
	const struct value *first = call->count ? call->operands[0].value : &value_unknown;
	bool is_named = first->text && !first->taints;
	const struct form *action = e->frame->scope->form;
	const struct value *model =
		call->count > is_named ? call->operands[call->count - 1].value : NULL;
	render_view(e,
		    is_named                 ? first->text
		    : action && action->name ? action->name
					     : "",
		    model ?: visible(e, NAME("this")), call->at);
}

static void render_call(struct engine *e, const struct call *call)
{
	if (layout_of(e)->views.find) {
		render_by_convention(e, call);
		return;
	}
	bool includes = call->path->name == NAME(TEMPLATE_INCLUDE);
	struct rendering how = {data_of(e, call), visible(e, NAME("this")),
				includes ? e->frame->scope : NULL, NULL};
	for (size_t i = 0; i < call->count; i++) {
		const struct value *name = call->operands[i].value;
		/* PHP's `__DIR__ . "/view.php"`. */
		const char *text = name->text && !name->taints
					   ? name->text + (*name->text == TEXT_HOLE)
					   : NULL;
		if (!text)
			continue;
		if (!includes)
			scope_set(e, e->frame->scope, PAGE_NAME, name);
		if (holds_input(&how))
			render(e, template_by_name(current_file(e), text), how, call->at);
		return;
	}
}

void render_named(struct engine *e, const struct value *name, const struct form *at)
{
	if (name && name->text && page_data(e)->flags & VALUE_TAINTED)
		render(e, template_by_name(current_file(e), name->text),
		       (struct rendering){.data = page_data(e)}, at);
}

void render_returned(struct engine *e, const struct value *data, const struct form *at)
{
	if (!data->count || data->kind == VALUE_LIST || !e->frame->function)
		return;
	const struct value *page =
		e->frame->function->name == NAME("get_context_data") && e->frame->scope->class
			? class_member(e, e->frame->scope->class, NAME("template_name"), -1)
			: NULL;
	if (page && page->text)
		render(e, template_by_name(current_file(e), page->text),
		       (struct rendering){.data = data}, at);
	form_each_item (decorator, form_decorators(e->frame->function))
		if (decorator->kind == FORM_CALL && decorator->count > 1 &&
		    decorator->kids[1]->kind == FORM_TEXT &&
		    words_contain("template view", form_callee(decorator)->name ?: ""))
			render(e, template_by_name(current_file(e), decorator->kids[1]->name),
			       (struct rendering){.data = data}, at);
}

static void expose(struct engine *e, const struct call *call)
{
	const char *key = call->count == 2 ? value_key(call->operands[0].value) : NULL;
	const struct value *value =
		call->count ? call->operands[call->count - 1].value : &value_unknown;
	if (!(value->flags & VALUE_TAINTED) || (!key && value->kind != VALUE_OBJECT))
		return;
	scope_set(e, e->frame->scope, PAGE_DATA,
		  key ? value_with_member(e->arena, page_data(e), key, value)
		      : merge(e, page_data(e), value));
	render_named(e, hidden(e, PAGE_NAME), call->at);
}

/* The name that MyBatis knows a parameter by. */
static const char *mapped_name(const struct form *parameter)
{
	form_each_item (annotation, form_decorators(parameter)) {
		const struct form *arguments = annotation->aside ? annotation->aside : annotation;
		form_each (argument, arguments)
			if (argument->kind == FORM_TEXT)
				return argument->name;
	}
	return form_target(parameter)->kind == FORM_NAME ? form_target(parameter)->name : NAME("");
}

/* `@Select("... ${name}")`. */
static void check_annotation(struct engine *e, const struct closure *method,
			     const struct form *annotation, const struct value *data)
{
	struct call call = describe_call(e, method->scope, annotation);
	if (!call.path || !call.count ||
	    !words_contain("Select Insert Update Delete", call.path->name))
		return;
	struct hit hit = {.flaw = rules_flaw(e->rules, "sql-injection"),
			  .file = method->scope->module->file,
			  .at = annotation,
			  .symbol = method->symbol,
			  .sink = NAME(TEMPLATE_SQL)};
	const char *code = hit.file->code, *end = code + annotation->end;
	for (const char *at = code + annotation->start;
	     (at = memmem(at, (size_t)(end - at), "${", 2));) {
		const struct value *value = data;
		for (at++; *at == '{' || *at == '.'; at += 1 + strcspn(at + 1, ".}\""))
			value = read_member(e, value,
					    name_of_bytes(at + 1, strcspn(at + 1, ".}\"")),
					    annotation, true);
		add_hits(e, hit, value_all_taints(e->arena, value), 0, 0);
		at = MIN_OF(at, end);
	}
}

static void run_mapped_statement(struct engine *e, const struct call *call)
{
	const struct closure *method = call->callee->closure;
	const struct form *parameters = form_parameters(method->form);
	const struct value *data = value_of_kind(e->arena, VALUE_OBJECT);
	for (uint32_t i = 0; i < parameters->count && i < call->count; i++)
		data = value_with_member(e->arena, data, mapped_name(parameters->kids[i]),
					 call->operands[i].value);
	data = call->count == 1 ? merge(e, data, call->operands[0].value) : data;
	if (!(data->flags & VALUE_TAINTED))
		return;
	form_each_item (annotation, form_decorators(method->form))
		check_annotation(e, method, annotation, data);
	render(e, template_of_mapper(method->scope->module->file),
	       (struct rendering){.data = data, .statement = method->form->name}, call->at);
}

void follow_into_template(struct engine *e, const struct call *call)
{
	const struct closure *callee = call->callee->closure;
	if (callee && callee->form && callee->form->name &&
	    form_body(callee->form)->kind == FORM_NONE)
		run_mapped_statement(e, call);
	for (const struct rule *const *rule = rules_matching(e->rules, call->path); *rule; rule++) {
		if ((*rule)->kind != RULE_PROPAGATOR || (*rule)->operation < DO_RENDER ||
		    (*rule)->operation > DO_EXPOSE)
			continue;
		((*rule)->operation == DO_RENDER ? render_call : expose)(e, call);
		return;
	}
}

void render_action(struct engine *e, const struct closure *action, const struct value *self)
{
	if (layout_of(e)->views.find && action->handler && self)
		render_view(e, "", self, action->form);
	else if (self && self->flags & VALUE_TAINTED && action->form->name)
		render(e, template_of_action(e->file, action->form->name),
		       (struct rendering){.data = value_of_kind(e->arena, VALUE_OBJECT),
					  .self = self},
		       action->form);
}

const struct value *place_in_page(struct engine *e, const struct value *value,
				  const struct form *at)
{
	const struct template_output *output =
		value->flags & VALUE_TAINTED ? source_output_at(current_file(e), at) : NULL;
	if (!output)
		return value;
	struct placing placing = placing_after(e->rules, output->markup);
	return value_edit_taints(e->arena, value, place_taint, &placing);
}

bool is_output(const struct form *assignment)
{
	const struct form *target = form_target(assignment);
	return target->kind == FORM_NAME &&
	       (target->name == NAME(TEMPLATE_RAW) || target->name == NAME(TEMPLATE_ESCAPED) ||
		target->name == NAME(TEMPLATE_SQL));
}

const struct value *eval_output(struct engine *e, const struct form *assignment)
{
	const struct value *value = eval(e, form_value(assignment));
	const char *name = form_target(assignment)->name;
	const struct taints *taints = value_all_taints(e->arena, value);
	/* An escaped field of a record is seldom an address or code that a user chose freely. */
	if (name == NAME(TEMPLATE_ESCAPED))
		taints = taints_mark(e->arena, taints_from(e->arena, taints, FROM_REQUEST),
				     flaws_needing(e->rules, "<"), 0, 0);
	struct call call = {.at = assignment, .path = path_child(NULL, name)};
	call_add(&call, value_with_taints(e->arena, &value_unknown, taints), form_value(assignment),
		 NULL);
	for (const struct rule *const *rule = rules_matching(e->rules, call.path); taints && *rule;
	     rule++)
		if ((*rule)->kind == RULE_SINK)
			check_sink(e, *rule, &call);
	return &value_unknown;
}
