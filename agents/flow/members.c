/* Things with members that are not written as a class or a map. */
#include "agents/flow/class.h"
#include "agents/flow/eval.h"

static const struct value *with_declarations(struct engine *e, const struct value *owner,
					     const char *path, const struct scope *inner)
{
	owner = owner && owner->kind >= VALUE_OBJECT ? owner
						     : value_of_kind(e->arena, VALUE_OBJECT);
	if (*path) {
		const char *name = name_of_bytes(path + 1, strcspn(path + 1, "."));
		return value_with_member(e->arena, owner, name,
					 with_declarations(e, value_member(owner, name),
							   path + 1 + strlen(name), inner));
	}
	vec_each (slot, &inner->state.slots)
		owner = value_with_member(e->arena, owner, slot->name, slot->value);
	return owner;
}

const struct value *eval_namespace(struct engine *e, const struct form *form)
{
	struct scope *outer = e->frame->scope, *inner = scope_new(e, SCOPE_MODULE, outer);
	scope_keep(e, outer);
	scope_keep(e, inner);
	eval_in(e, inner, form->kids[1]);
	const char *name = name_of_bytes(form->name, strcspn(form->name, "."));
	const struct slot *earlier = scope_find(e, outer, name);
	scope_set(e, outer, name,
		  with_declarations(e, earlier ? earlier->value : NULL, form->name + strlen(name),
				    inner));
	return &value_unknown;
}

const struct value *eval_anonymous_object(struct engine *e, const struct form *form)
{
	const struct value *methods = &value_unknown, *object = &value_unknown;
	form_each_item (member, form) {
		object = eval(e, member);
		if (member->kind == FORM_FUNCTION && member->name)
			methods = value_with_member(e->arena, methods, member->name, object);
	}
	struct scope *scope = e->frame->scope;
	bool is_constant = form->name && scope->kind == SCOPE_CLASS;
	if (is_constant)
		object = value_copy(e->arena, &(struct value){.kind = VALUE_OBJECT,
							      .class = scope->class,
							      .path = class_path(scope->class)});
	for (size_t i = 0; i < methods->count && (object->kind == VALUE_UNKNOWN || object->class);
	     i++)
		object = value_with_member(e->arena, object, methods->members[i].key,
					   methods->members[i].value);
	if (is_constant)
		scope_set(e, scope, form->name, object);
	return object;
}

const struct value *with_properties(struct engine *e, const struct value *value,
				    const struct form *annotation)
{
	form_each_item (pair, annotation) {
		if (pair->kind != FORM_PAIR || value_member(value, form_key(pair)->name))
			continue;
		const struct value *typed = value_as_type(e, &value_unknown, form_value(pair));
		if ((typed->class || typed->unread || typed->count) &&
		    !(typed->flags & VALUE_CARRIER))
			value = value_with_member(e->arena, value, form_key(pair)->name, typed);
	}
	return value;
}

void declare_shape(struct engine *e, const struct form *declaration)
{
	const char *name = form_target(declaration)->name;
	if (!name || !form_annotation(declaration)->count || scope_find(e, e->frame->scope, name))
		return;
	const struct value *shape = with_properties(
		e, value_of_path(e, path_child(NULL, name), NULL), form_annotation(declaration));
	if (shape->count)
		scope_set(e, e->frame->scope, name, shape);
}
