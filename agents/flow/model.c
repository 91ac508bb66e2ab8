/* A library's finder, query or container that is given a class of the repository mostly gives back
 * its objects, or a query that has its methods: `Post.where(...).first`, `session.get(Post, 1)`. So
 * the result keeps that class as its `model`, where a method that no rule knows is sought. */
#include <ctype.h>

#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/module.h"
#include "agents/job/words.h"

/* Where every service asks a container for the next, following all of them reads everything. */
#define MAX_CALLS_BEFORE_MODEL 2

/* The name in `Post`, `Post::class` or `Post.class`; else NULL. */
static const struct form *class_named(const struct form *form)
{
	if (form->kind == FORM_NONE && form->aside)
		form = form->aside;
	else if (form->kind == FORM_FIELD && form->name == NAME("class"))
		form = form_object(form);
	bool is_name = (form->kind == FORM_NAME || form->kind == FORM_FIELD) &&
		       isupper((unsigned char)*form->name);
	return is_name && is_place(form) ? form : NULL;
}

const struct value *class_named_by(struct engine *e, const struct operand *operand)
{
	if (operand->value->kind == VALUE_CLASS)
		return operand->value;
	const struct form *name = operand->form ? class_named(operand->form) : NULL;
	if (!name || operand->value->flags & VALUE_TAINTED)
		return NULL;
	const struct value *class = name == operand->form ? operand->value : eval_quietly(e, name);
	return class->kind == VALUE_CLASS || (!class->class && class->unread) ? class : NULL;
}

/* The `Post` of `services.GetService<Post>()`, or NULL. */
static const struct value *type_argument(struct engine *e, const struct call *call)
{
	const struct form *callee = call->written;
	if (!callee || callee->kind != FORM_FIELD || !e->does->capitalises_members ||
	    callee->end <= callee->start || current_file(e)->code[callee->end - 1] != '>')
		return NULL;
	const char *end = current_file(e)->code + callee->end - 1, *name = end;
	while (name > current_file(e)->code && is_word_byte(name[-1]))
		name--;
	struct form *type = arena_alloc(e->arena, sizeof(*type));
	*type = *callee;
	type->kind = FORM_NAME;
	type->count = 0;
	type->flags = FORM_IMPLIED;
	type->name = name_of_bytes(name, (size_t)(end - name));
	return name < end ? read_name(e, type, true) : NULL;
}

/* A method in another file than its type is not read for a call with no input. It stands for the
 * model of its result, which may get some. */
static struct link *method_apart(struct engine *e, const struct call *call)
{
	const struct class *class = call->receiver.value ? call->receiver.value->class : NULL;
	if (!e->does->implements_implicitly || !class || !class->name || !call->path ||
	    (class->form && class->form->flags & FORM_INEXACT) ||
	    call->callee->kind != VALUE_UNKNOWN)
		return NULL;
	return project_link(e->project, LINK_METHOD, class->scope->module->file, class->name,
			    call->path->name);
}

const struct value *call_for_result(struct engine *e, const struct call *call)
{
	const struct link *link = method_apart(e, call);
	return link && link->wanted == e->project->analyses
		       ? call_elsewhere(e, call, call->receiver.value, NULL)
		       : NULL;
}

const struct value *with_model(struct engine *e, const struct call *call,
			       const struct value *result)
{
	if (result->class || result->model || result->kind >= VALUE_FUNCTION ||
	    (result->kind != VALUE_UNKNOWN && result->kind < VALUE_LIST))
		return result;
	const struct value *model =
		call->count ? class_named_by(e, call->operands) : type_argument(e, call);
	/* As in `session.scalars(select(Post))`. */
	if (!model && !(model = call->callee->model) && call->count == 1 &&
	    call->operands[0].form && call->operands[0].form->kind == FORM_CALL)
		model = call->operands[0].value->model;
	struct link *apart = model ? NULL : method_apart(e, call);
	if (apart)
		model = value_of_path(e, call->path, apart);
	/* As in `stores.stream().findFirst()`. */
	if (!model && call->receiver.value)
		model = value_member(call->receiver.value, DECLARED_ITEM);
	if (!model || !(model->class || model->unread))
		return result;
	struct value *made = value_copy(e->arena, result);
	made->model = model;
	return made;
}

static bool is_method(const struct value *member)
{
	return member && member->kind == VALUE_FUNCTION && member->closure->form;
}

/* As `Post::titled($text)` calls `scopeTitled($query, $text)`. */
static const struct value *call_scope(struct engine *e, const struct call *call,
				      struct class *class)
{
	const char *name = call->path->name;
	name = name_of(arena_format(e->arena, "%s%c%s", e->does->query_scope_prefix,
				    toupper((unsigned char)*name), name + (*name != '\0')));
	if (!is_method(class_member(e, class, name, -1)))
		return NULL;
	struct call scoped = {
		.at = call->at,
		.callee = read_member(e, class_instance(e, class), name, call->at, true)};
	scoped.path = scoped.callee->path;
	call_add(&scoped, &value_unknown, NULL, NULL);
	for (size_t i = 0; i < call->count; i++)
		call_add(&scoped, call->operands[i].value, call->operands[i].form,
			 call->operands[i].keyword);
	return call_value(e, &scoped);
}

/* A rule for the methods of any text or collection says nothing of a model's. */
static bool is_the_library_s(struct engine *e, const struct path *path)
{
	for (const struct rule *const *rule = rules_matching(e->rules, path); *rule; rule++)
		if (!(*rule)->guessed && (*rule)->kind != RULE_PROPAGATOR)
			return true;
	return false;
}

/* The same on both sides, so that an old flow is not taken for a new one. */
static bool concerns_change(const struct engine *e, const char *method)
{
	const struct project *head = e->project->head ?: e->project;
	return changeset_info(head->job->set)->empty_base || source_change(e->file) ||
	       map_get(&head->sought, method);
}

const struct value *call_on_model(struct engine *e, const struct call *call)
{
	const struct value *model = call->callee->model;
	if (!model || !call->path || !call->receiver.value || is_the_library_s(e, call->path))
		return NULL;
	const char *name = call->path->name;
	/* A request that is only handed on is not worth a guess. */
	const struct taints *reason = call_input(e, call);
	if (!reason || e->in_model || e->frame->calls > MAX_CALLS_BEFORE_MODEL)
		return NULL;
	if (!model->class && model->unread && model->unread->kind == LINK_METHOD) {
		/* The next pass makes the call that gave the receiver. */
		bool was_wanted = model->unread->wanted == e->project->analyses;
		if (concerns_change(e, name))
			want_files(e, model->unread, reason, call->at);
		e->again |= !was_wanted && model->unread->wanted == e->project->analyses;
		return NULL;
	}
	if (!model->class) {
		if (concerns_change(e, name))
			want_files_with(e, model->unread, name, reason, call->at);
		return NULL;
	}
	if (!is_method(class_member(e, model->class, name, -1))) {
		want_ancestors(e, model->class, name, reason, call->at);
		return e->does->query_scope_prefix ? call_scope(e, call, model->class) : NULL;
	}
	struct call own = *call;
	own.receiver = (struct operand){.value = class_instance(e, model->class)};
	own.keeps_receiver = true;
	own.callee = read_member(e, own.receiver.value, name, call->at, true);
	own.path = own.callee->path;
	e->in_model = true;
	const struct value *result =
		own.callee->kind == VALUE_FUNCTION ? call_value(e, &own) : NULL;
	e->in_model = false;
	return result;
}
