#include "agents/correctness/uses.h"

struct read_search {
	const struct scopes *scopes;
	const struct variable *variable;
	form_list *out;
};

static bool find_read(const struct form *form, void *context)
{
	struct read_search *search = context;
	if (form->kind == FORM_NAME && form->name == search->variable->name &&
	    !scopes_is_written(search->scopes, form) &&
	    scopes_variable(search->scopes, form) == search->variable)
		vec_push(search->out, form);
	return true;
}

bool variable_reads(const struct inspection *in, const struct variable *variable, form_list *out)
{
	const struct form *scope = variable->region->form;
	if (scope->end - scope->start > MAX_SEARCHED_BYTES)
		return false;
	form_walk(scope, find_read, &(struct read_search){in->scopes, variable, out});
	return true;
}

struct span remarks_on(const struct inspection *in, const struct form *form)
{
	const char *code = in->source->code;
	struct span span = {form->start, form->end + (uint32_t)strcspn(code + form->end, "\n")};
	for (unsigned lines = 0; span.start && (lines += code[span.start - 1] == '\n') < 2;)
		span.start--;
	return span;
}

/* It speaks of its own line alone, and may list the faults that it means. */
static bool is_ignored_by_checker(const struct inspection *in, const struct form *form,
				  struct span span)
{
	const char *rest = in->source->code + form->start, *end = in->source->code + span.end;
	const char *at = memmem(rest, (size_t)(end - rest), "type: ignore", strlen("type: ignore"));
	at = at ? at + strlen("type: ignore") : NULL;
	return at &&
	       (*at != '[' || memmem(at, (size_t)(end - at), "-defined", strlen("-defined")) ||
		memmem(at, (size_t)(end - at), "-attr", strlen("-attr")));
}

bool is_vouched_for(const struct inspection *in, const struct form *form)
{
	static const char *const remarks[] = {"type:ignore",
					      "ts-expect-error",
					      "ts-ignore",
					      "no-undef",
					      "F821",
					      "no-member",
					      "phpstan-ignore",
					      "undefined-variable",
					      "pyright: ignore",
					      "psalm-suppress",
					      "# noqa\n",
					      "# NOQA\n",
					      "eslint-disable-line\n"};
	struct span span = remarks_on(in, form);
	for (size_t i = 0; i < COUNT_OF(remarks); i++)
		if (memmem(in->source->code + span.start, span.end - span.start + 1, remarks[i],
			   strlen(remarks[i])))
			return true;
	return is_ignored_by_checker(in, form, span);
}

bool form_holds(const struct form *outer, const struct form *inner)
{
	return outer->kind != FORM_NONE && outer->start <= inner->start && inner->end <= outer->end;
}

bool form_mentions(const struct inspection *in, const struct form *form, const char *name)
{
	name += strspn(name, "$@#");
	return *name && find_word(in->source->code + form->start, form->end - form->start, name);
}

const char *callee_title(const struct inspection *in, const struct form *call)
{
	const struct form *callee = form_callee(call);
	const char *object = form_last_name(form_object(callee));
	if (callee->kind == FORM_FIELD)
		return arena_format(in->arena, "%s.%s", object ? object : "", callee->name);
	return callee->kind == FORM_NAME ? callee->name : "";
}

static bool mentions_any(const struct inspection *in, const struct form *form, const char *words)
{
	const char *cursor = words ? words : "", *word = NULL;
	for (size_t len; (len = words_next(&cursor, &word));)
		if (form_mentions(in, form, name_of_bytes(word, len)))
			return true;
	return false;
}

static bool asks_for_failure(const struct form *call)
{
	const char *name = form_last_name(call);
	return name && name_has_word(name, "raise raises throws rejects expect");
}

/* Whether a call in the test asks what the object is or has. */
static bool probes_object(const struct inspection *in, const struct form *test,
			  const struct form *object)
{
	if (test->kind == FORM_CALL && form_last_name(test) &&
	    words_contain(in->runtime->member_probes, form_last_name(test))) {
		const struct form *asked = form_object(form_callee(test));
		asked = asked->kind == FORM_NONE && test->count > 1 ? test->kids[1] : asked;
		if (form_last_name(asked) == form_last_name(object))
			return true;
	}
	form_each (part, test)
		if (probes_object(in, part, object))
			return true;
	return false;
}

static bool probes(const struct inspection *in, const struct form *test, const struct form *object,
		   const char *name)
{
	const struct runtime *runtime = in->runtime;
	if (runtime->missing_field_is_empty && form_mentions(in, test, name))
		return true;
	return mentions_any(in, test, runtime->member_probes) &&
	       (object->kind == FORM_NONE || form_mentions(in, test, name) ||
		probes_object(in, test, object));
}

bool failure_is_expected(const struct inspection *in, const struct form *form, const char *name)
{
	const struct form *object = form_object(form->kind == FORM_CALL ? form_callee(form) : form);
	/* `(a as any).b` says that the type is not the whole truth. */
	if (form->kind == FORM_FIELD &&
	    (is_vouched_for(in, form) || text_starts_with(in->source->code + object->end, " as ")))
		return true;
	for (const struct form *parent; (parent = scopes_parent(in->scopes, form)) != form_none();
	     form = parent) {
		if (parent->kind == FORM_TRY && form_body(parent) == form)
			form_each_item (handler, parent)
				if (mentions_any(in, form_type(handler),
						 in->runtime->missing_member_errors))
					return true;
		form_each_item (resource, form_resources(parent))
			if (asks_for_failure(resource->kind == FORM_ASSIGN ? form_value(resource)
									   : resource))
				return true;
		if (parent->kind == FORM_CALL &&
		    ((form->kind == FORM_FUNCTION && asks_for_failure(parent)) ||
		     (name && form_last_name(parent) && form != form_callee(parent) &&
		      words_contain(in->runtime->member_probes, form_last_name(parent)))))
			return true;
		const struct form *test =
			parent->kind == FORM_AND ? form_left(parent) : form_condition(parent);
		if (name && test != form && probes(in, test, object, name))
			return true;
	}
	return false;
}

bool is_dereferenced(const struct scopes *scopes, const struct form *form)
{
	const struct form *parent = scopes_parent(scopes, form);
	return (form_object(parent) == form || form_callee(parent) == form) &&
	       !(parent->flags & FORM_OPTIONAL);
}

bool is_condition(const struct scopes *scopes, const struct form *form)
{
	const struct form *parent = scopes_parent(scopes, form);
	if (parent->kind == FORM_AND || parent->kind == FORM_OR)
		return is_condition(scopes, parent);
	return parent->kind == FORM_NOT || form_condition(parent) == form;
}

bool is_tested(const struct scopes *scopes, const struct form *form)
{
	const struct form *parent = scopes_parent(scopes, form);
	if (parent->kind == FORM_AND || parent->kind == FORM_OR)
		return form_left(parent) == form || is_tested(scopes, parent);
	if (parent->kind == FORM_BINARY)
		return form_left(parent)->kind == FORM_NULL ||
		       form_right(parent)->kind == FORM_NULL;
	return is_condition(scopes, form);
}

bool only_logs(const struct form *call)
{
	const struct form *callee = form_callee(call);
	const char *name = form_last_name(callee), *owner = form_last_name(form_object(callee));
	if (!name || name_has_word(name, "fatal fatalf fatalln panic panicf panicln exit die"))
		return false;
	return name_has_word(name, "warn warnf warnln warning debug debugf debugln info infof "
				   "infoln print printf println puts") ||
	       (owner && name_has_word(owner, "log logger logging slog console logrus klog"));
}

bool is_thrown(const struct scopes *scopes, const struct form *call)
{
	const char *name = form_last_name(call);
	return scopes_parent(scopes, call)->kind == FORM_THROW ||
	       (name && words_contain(scopes->rules->raising_calls, name));
}

bool is_library_member(const struct inspection *in, const char *name)
{
	const struct runtime *runtime = in->runtime;
	for (const struct core_type *type = runtime->core_types; type->name; type++)
		if (words_contain(type->members, name))
			return true;
	for (const struct library_base *base = in->scopes->rules->library_bases;
	     in->does->has_dynamic_this && base && base->names; base++)
		if (patterns_match(base->members, name))
			return true;
	return words_contain(runtime->common_members, name) ||
	       words_contain(in->scopes->rules->object_members, name) ||
	       words_contain(in->scopes->rules->builtins, name);
}

bool is_from_top(const struct inspection *in, const struct form *field)
{
	const char *start = in->source->code + form_object(field)->start;
	return in->scopes->rules->reopens_classes &&
	       (*start == ':' ||
		(form_object(field)->start > 1 && text_starts_with(start - 2, "::")));
}

struct symbol owner_of(struct inspection *in, const struct form *object)
{
	struct symbol owner = symbol_of(in->source, object);
	struct symbol whole = module_as_value(owner);
	if (owner.kind == SYMBOL_MODULE && whole.kind == SYMBOL_VARIABLE)
		whole = class_of(whole.source, form_value(whole.form));
	if (whole.kind == SYMBOL_CLASS)
		return whole;
	return owner.kind == SYMBOL_MODULE || owner.kind == SYMBOL_CLASS
		       ? owner
		       : class_of(in->source, object);
}

bool parses_whole(struct source *source)
{
	const struct syntax *syntax = source_syntax(source);
	return syntax && !ts_node_has_error(syntax->root);
}
