/* What declarations say of a value whose making was not seen: a collection's items, the result of
 * a method with no body, and what a container gives for a class. */
#include <ctype.h>

#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/job/words.h"
#include "base/text.h"

#define COLLECTIONS                                                                                \
	"Array Collection Dict Dictionary HashMap IEnumerable IList Iterable List Map Mapping "    \
	"ArrayList ConcurrentHashMap ConcurrentMap EnumMap ICollection IDictionary IReadOnlyList " \
	"Record Sequence Set Vec dict list map set"
#define CONTAINER_GETTERS "resolve inject"

static bool is_in_name(char c)
{
	return is_word_byte(c) || c == '.';
}

static bool names_collection(const char *type)
{
	const char *open = strpbrk(type, "<["), *name = open;
	while (name && name > type && is_word_byte(name[-1]))
		name--;
	return text_starts_with(type, "[]") || text_ends_with(type, "[]") ||
	       (open && words_contain_n(COLLECTIONS, name, (size_t)(open - name)));
}

/* The last name in the text, with its qualifier. */
static const struct form *item_type(struct engine *e, const struct form *annotation)
{
	const char *end = annotation->name + strlen(annotation->name);
	/* The item's own arguments say nothing, as in `List<Handler<String>>`. */
	bool has_arguments =
		text_ends_with(annotation->name, ">>") || text_ends_with(annotation->name, "]]");
	if (has_arguments)
		end = strrchr(annotation->name, end[-1] == '>' ? '<' : '[') ?: end;
	while (end > annotation->name && !is_word_byte(end[-1]))
		end--;
	const char *at = end;
	while (at > annotation->name && is_in_name(at[-1]))
		at--;
	struct form *type = NULL;
	for (size_t len; at < end; at += len + 1) {
		len = MIN_OF(strcspn(at, "."), (size_t)(end - at));
		struct form *part = arena_alloc(e->arena, sizeof(*part));
		*part = *annotation;
		part->kind = type ? FORM_FIELD : FORM_NAME;
		part->flags = FORM_IMPLIED;
		part->name = name_of_bytes(at, len);
		part->count = type != NULL;
		part->kids = arena_alloc(e->arena, sizeof(void *));
		part->kids[0] = type;
		type = part;
	}
	return type && isupper((unsigned char)*type->name) ? type : form_none();
}

/* The type in `map[string]Store{}` or `make(map[string]Store)`, which the form leaves out. */
static const struct form *type_of_literal(struct engine *e, const struct form *form)
{
	const char *text = current_file(e)->code + form_target(form)->end;
	text += strspn(text, " =");
	text += text_starts_with(text, "make(") ? strlen("make(") : 0;
	if (!text_starts_with(text, "map["))
		return form_none();
	struct form *type = arena_alloc(e->arena, sizeof(*type));
	*type = *form;
	type->kind = FORM_TYPE;
	type->count = 0;
	type->name = name_of_bytes(text, strcspn(text, "{(),\n"));
	return type;
}

const struct value *with_declared_items(struct engine *e, const struct value *value,
					const struct form *declaration)
{
	const struct form *annotation = form_annotation(declaration);
	if (annotation->count && e->does->has_default_exports && !(value->flags & VALUE_TAINTED))
		return with_properties(e, value, annotation);
	if (value->count || value->flags & VALUE_TAINTED)
		return value;
	if (annotation->kind == FORM_NONE && e->does->has_struct_literals &&
	    e->frame->scope->kind == SCOPE_MODULE)
		annotation = type_of_literal(e, declaration);
	else if (value->flags & VALUE_EXACT)
		return value;
	if (annotation->kind != FORM_TYPE || !names_collection(annotation->name))
		return value;
	const struct value *item = value_as_type(e, &value_unknown, item_type(e, annotation));
	/* An interface that is gone once compiled is only a name. */
	bool is_named = e->does->has_default_exports && item->path && item->path->parent &&
			!(item->flags & VALUE_CARRIER);
	return item->class || item->unread || is_named
		       ? value_with_member(e->arena, value, DECLARED_ITEM, item)
		       : value;
}

static const struct form *declaration_of(struct engine *e, const struct call *call,
					 struct scope **scope)
{
	const struct closure *closure = call->callee->closure;
	if (closure && closure->form) {
		*scope = closure->scope;
		return closure->form;
	}
	const struct class *class = call->receiver.value ? call->receiver.value->class : NULL;
	*scope = class ? class->scope : NULL;
	return class && call->path ? class_declaration(class, call->path->name) : NULL;
}

const struct value *with_declared_result(struct engine *e, const struct call *call,
					 const struct value *result)
{
	if (result->kind != VALUE_UNKNOWN || result->flags & (VALUE_TAINTED | VALUE_CARRIER))
		return result;
	const struct form *class = call->count == 1 ? call->operands[0].form : NULL;
	if (class && class->kind == FORM_NAME && isupper((unsigned char)*class->name) &&
	    call->path && words_contain(CONTAINER_GETTERS, call->path->name))
		return value_as_type(e, result, class);
	struct scope *scope = NULL;
	const struct form *function = declaration_of(e, call, &scope);
	const struct form *results = function ? form_results(function) : form_none();
	if (results->count != 1)
		return result;
	struct frame *caller = e->frame, frame = {.scope = scope, .calls = caller->calls};
	e->frame = &frame;
	const struct value *typed = value_as_type(e, result, form_type(results->kids[0]));
	e->frame = caller;
	return typed;
}
