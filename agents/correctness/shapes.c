#include "agents/correctness/shapes.h"

#include <ctype.h>
#include <fnmatch.h>

#include "agents/correctness/spelling.h"
#include "base/text.h"

#define MAX_NAME_BYTES 200

const struct pitfalls *pitfalls_of(const struct inspection *in)
{
	return in->scopes->language->pitfalls;
}

struct inspection inspection_of(const struct inspection *in, struct source *source)
{
	return (struct inspection){.source = source,
				   .scopes = source_scopes(source),
				   .does = source_language(source)->does,
				   .runtime = source_language(source)->runtime,
				   .arena = in->arena};
}

const struct form *parent_of(const struct inspection *in, const struct form *form)
{
	return exists(form) ? scopes_parent(in->scopes, form) : form;
}

bool is_within(const struct form *form, const struct form *outer)
{
	return exists(outer) && form_holds(outer, form);
}

bool is_literal(const struct form *form)
{
	return form->kind >= FORM_TEXT && form->kind <= FORM_NULL;
}

bool is_operation(const struct form *form, const char *operators)
{
	return form->kind == FORM_BINARY && words_contain(operators, form->name);
}

bool is_location(const struct form *form)
{
	if (form->kind == FORM_INDEX && !is_literal(form_key(form)) && !is_location(form_key(form)))
		return false;
	return form->kind == FORM_NAME ||
	       (exists(form_object(form)) && is_location(form_object(form)));
}

const struct form *place_root(const struct form *form)
{
	while (exists(form_object(form)) || form->kind == FORM_CALL)
		form = form->kind == FORM_CALL ? form_callee(form) : form_object(form);
	return form;
}

const struct form *last_of(const struct form *form)
{
	return form->kind == FORM_LIST && form->count ? form->kids[form->count - 1] : form;
}

const struct form *first_of(const struct form *form)
{
	return form->kind == FORM_LIST && form->count ? form->kids[0] : form;
}

uint32_t statement_count(const struct form *body)
{
	if (body->kind != FORM_BLOCK)
		return exists(body);
	uint32_t count = 0;
	form_each_item (statement, body)
		count += statement_count(statement);
	return count;
}

const struct form *last_statement(const struct form *body)
{
	while (body->kind == FORM_BLOCK)
		body = body->count ? body->kids[body->count - 1] : form_none();
	return body;
}

const struct form *first_statement(const struct form *body)
{
	while (body->kind == FORM_BLOCK)
		body = body->count ? body->kids[0] : form_none();
	return body;
}

/* The form leaves out some operators and types, so the text decides. */
static bool same_text(const char *code, const struct form *a, const struct form *b)
{
	uint32_t i = a->start, j = b->start;
	for (;; i++, j++) {
		while (i < a->end && isspace((unsigned char)code[i]))
			i++;
		while (j < b->end && isspace((unsigned char)code[j]))
			j++;
		if (i == a->end || j == b->end || code[i] != code[j])
			return i == a->end && j == b->end;
	}
}

bool same_code(const struct inspection *in, const struct form *a, const struct form *b)
{
	if (a->kind != b->kind || a->count != b->count || a->name != b->name ||
	    (a->flags ^ b->flags) & FORM_AWAITED)
		return false;
	/* `self` and `static` have one form. */
	if (a->kind == FORM_NAME || !exists(a))
		return !(a->flags & b->flags & FORM_STATIC) || same_text(in->source->code, a, b);
	for (uint32_t i = form_first_distinct(a); i < a->count; i++)
		if (!same_code(in, a->kids[i], b->kids[i]))
			return false;
	return a->kind == FORM_FIELD || same_text(in->source->code, a, b);
}

const struct form *find_form(struct inspection *in, const struct form *outer, form_test *fits,
			     const void *context)
{
	if (exists(outer) && fits(in, outer, context))
		return outer;
	form_each (child, outer) {
		const struct form *found = find_form(in, child, fits, context);
		if (exists(found))
			return found;
	}
	return form_none();
}

static bool is_same(struct inspection *in, const struct form *form, const void *code)
{
	return same_code(in, form, code);
}

const struct form *find_code(struct inspection *in, const struct form *outer,
			     const struct form *code)
{
	return find_form(in, outer, is_same, code);
}

static bool is_class_named(struct inspection *in, const struct form *form, const void *name)
{
	return form->kind == FORM_CLASS && form->name == name;
}

struct symbol class_named(struct inspection *in, struct source *source, const char *name)
{
	return source_scopes(source)
		       ? symbol_of(source, find_form(in, source_form(source), is_class_named, name))
		       : UNKNOWN_SYMBOL;
}

static bool is_effect(struct inspection *in, const struct form *form, const void *context)
{
	if (form->kind == FORM_CALL)
		return !(form->flags & FORM_IMPLIED) &&
		       !call_fits(pitfalls_of(in)->size_calls, form) &&
		       !call_fits(pitfalls_of(in)->boolean_calls, form) &&
		       !call_fits(pitfalls_of(in)->pure_calls, form);
	return form->kind == FORM_ASSIGN || form->kind == FORM_UNKNOWN ||
	       form->kind == FORM_RETURN || form->flags & FORM_AWAITED;
}

bool may_vary(struct inspection *in, const struct form *form)
{
	/* The form does not show these on a field or a channel. */
	static const char *const signs[] = {"++", "--", "<-"};
	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (memmem(in->source->code + form->start, form->end - form->start, signs[i], 2))
			return true;
	return exists(find_form(in, form, is_effect, NULL));
}

bool has_comment(const struct inspection *in, uint32_t start, uint32_t end)
{
	const char *code = in->source->code;
	for (uint32_t at = start; at + 1 < end; at++)
		if (code[at] == '#' || (code[at] == '/' && strchr("/*", code[at + 1])))
			return true;
	return false;
}

static bool fits(const char *patterns, const char *name, long arguments)
{
	const char *word = NULL;
	for (size_t len; patterns && name && (len = words_next(&patterns, &word));) {
		const char *colon = memchr(word, ':', len);
		char pattern[MAX_NAME_BYTES];
		if (!strchr("*?[", *word) && *word != *name)
			continue;
		snprintf(pattern, sizeof(pattern), "%.*s",
			 (int)(colon ? (size_t)(colon - word) : len), word);
		if (fnmatch(pattern, name, 0) == 0 &&
		    (!colon || strtol(colon + 1, NULL, 10) == arguments))
			return true;
	}
	return false;
}

bool name_fits(const char *patterns, const char *name)
{
	return fits(patterns, name, -1);
}

static void add_dotted(struct buf *text, const struct form *form)
{
	if (form->kind == FORM_FIELD) {
		add_dotted(text, form_object(form));
		buf_add_char(text, '.');
	}
	buf_add_text(text, (form->kind == FORM_FIELD || form->kind == FORM_NAME) && form->name
				   ? form->name
				   : "_");
}

bool call_fits(const char *patterns, const struct form *call)
{
	if (call->kind != FORM_CALL || !patterns)
		return false;
	auto_buf struct buf name = BUF_INIT(MAX_NAME_BYTES);
	add_dotted(&name, form_callee(call));
	return fits(patterns, buf_text(&name), (long)call->count - 1);
}

bool is_error_name(const struct form *form)
{
	return form->kind == FORM_NAME && islower((unsigned char)*form->name) &&
	       name_fits("err err[0-9] error *Err *Error ?err ??err err[A-Z]*", form->name);
}

unsigned count_name_words(const char *name)
{
	unsigned count = 1;
	for (; *name && name[1]; name++)
		count += islower((unsigned char)*name) &&
			 (name[1] == '_' || isupper((unsigned char)name[1]));
	return count;
}

static const char *noun_of(const char *name)
{
	name += strspn(name, "$@#_");
	name += name_fits("[gs]et[A-Z_]*", name) ? strlen("get") : 0;
	return name + strspn(name, "_");
}

bool names_one_thing(const char *a, const char *b)
{
	return spelt_alike(noun_of(a), noun_of(b));
}

bool is_statement(const struct inspection *in, const struct form *form)
{
	const struct form *parent = parent_of(in, form);
	switch (parent->kind) {
	case FORM_NONE:
		return true;
	case FORM_BLOCK: {
		const struct form *holder = parent_of(in, parent);
		bool runs = holder == form_none() || holder->kind == FORM_BLOCK ||
			    parent == form_body(holder) || parent == form_then(holder) ||
			    parent == form_else(holder) || parent == form_finally(holder);
		return runs &&
		       (form != parent->kids[parent->count - 1] || is_statement(in, parent));
	}
	case FORM_FUNCTION:
		return form == form_body(parent) && !(parent->flags & FORM_YIELDS);

	case FORM_IF:
		return form != form_condition(parent) && is_statement(in, parent);
	case FORM_SWITCH:
	case FORM_TRY:
		return form != form_subject(parent) && is_statement(in, parent);
	case FORM_LOOP:
	case FORM_EACH:
	case FORM_CASE:
	case FORM_HANDLER:
	case FORM_WITH:
	case FORM_LABEL:
		return form == form_body(parent) && is_statement(in, parent);
	default:
		return false;
	}
}

const struct form *statement_after(const struct inspection *in, const struct form *form)
{
	const struct form *parent = parent_of(in, form);
	if (parent->kind == FORM_BLOCK) {
		uint32_t at = parent->count;
		while (at && parent->kids[at - 1] != form)
			at--;
		for (; at < parent->count; at++)
			if (exists(first_statement(parent->kids[at])))
				return first_statement(parent->kids[at]);
	}
	bool goes_on = parent->kind == FORM_BLOCK || parent->kind == FORM_IF ||
		       parent->kind == FORM_TRY || parent->kind == FORM_HANDLER;
	return goes_on ? statement_after(in, parent) : form_none();
}

const struct variable *local_variable(struct inspection *in, const struct form *name)
{
	const struct variable *variable =
		name->kind == FORM_NAME ? scopes_variable(in->scopes, name) : NULL;
	const struct region *home =
		variable ? region_enclosing(variable->region, REGION_FUNCTION) : NULL;
	if (!home || home->is_open || variable->redirect || variable->site_count > MAX_FOLLOWED ||
	    home->form != function_around(in, name))
		return NULL;
	for (const struct binding_site *site = variable->sites; site; site = site->next)
		if (site->form->kind != FORM_PARAMETER &&
		    function_around(in, site->form) != home->form)
			return NULL;
	return variable;
}

const struct form *null_tested(const struct inspection *in, const struct form *test)
{
	if (is_operation(test, "==") && form_right(test)->kind == FORM_NULL)
		return form_left(test);
	if (is_operation(test, "==") && form_left(test)->kind == FORM_NULL)
		return form_right(test);
	if (is_operation(test, "==") && form_right(test)->name == NAME("undefined") &&
	    form_right(test)->kind == FORM_TEXT && call_fits("typeof:1", form_left(test)))
		return form_left(test)->kids[1];
	if (test->kind != FORM_CALL || !form_last_name(test) ||
	    !words_contain(pitfalls_of(in)->null_tests, form_last_name(test)))
		return form_none();
	return test->count > 1 ? test->kids[1] : form_object(form_callee(test));
}

const struct form *presence_tested(const struct inspection *in, const struct form *test)
{
	return test->kind == FORM_NOT ? null_tested(in, form_value(test)) : form_none();
}

bool is_iterated(const struct inspection *in, const struct form *form)
{
	const struct form *loop = parent_of(in, form);
	/* JavaScript's `for (key in null)` does nothing. */
	return !pitfalls_of(in)->null_is_empty && exists(form) && form_collection(loop) == form &&
	       !(pitfalls_of(in)->type_names &&
		 find_word(in->source->code + loop->start, form->start - loop->start, "in"));
}

bool returns_error(const struct inspection *in, const struct form *function)
{
	const struct form *type = form_annotation(last_statement(form_results(function)));
	return exists(type) && pitfalls_of(in)->error_type &&
	       text_equal(type->name, pitfalls_of(in)->error_type);
}

static bool is_target(struct inspection *in, const struct form *target, const struct form *place)
{
	if (!is_location(target)) {
		form_each_item (part, target)
			if (is_target(in, part, place))
				return true;
		return exists(form_value(target)) && is_target(in, form_value(target), place);
	}
	return exists(find_code(in, place, target));
}

bool overwrites(struct inspection *in, const struct form *form, const struct form *place)
{
	return (exists(form_target(form)) && is_target(in, form_target(form), place)) ||
	       (form->flags & FORM_BY_REFERENCE && is_target(in, form, place));
}

static bool is_overwriting(struct inspection *in, const struct form *form, const void *place)
{
	return overwrites(in, form, place);
}

bool changes(struct inspection *in, const struct form *outer, const struct form *place)
{
	return exists(find_form(in, outer, is_overwriting, place));
}
