/* What a declaration says of an input: its annotations, or its place in a route's path. */
#include "agents/ecosystem/layout.h"
#include "agents/flow/class.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MAX_ANNOTATION_DEPTH 4
#define NARROW_TAGS "alpha alphanum numeric number hexadecimal uuid uuid4 ulid oneof boolean"

static flaw_set declared_in(struct engine *e, struct scope *scope, const struct form *form,
			    unsigned depth)
{
	flaw_set safe = 0;
	if (form->kind == FORM_CALL) {
		struct call call = describe_call(e, scope, form);
		for (const struct rule *const *rule = rules_matching(e->rules, call.path); *rule;
		     rule++)
			if ((*rule)->kind == RULE_GUARD && (*rule)->event == ON_DECORATOR &&
			    rule_applies(e, *rule, &call))
				safe |= rule_ensures(e, *rule, &call);
		return safe;
	}
	bool holds_others = form->kind == FORM_TYPE || form->kind == FORM_BLOCK ||
			    form->kind == FORM_LIST || form->kind == FORM_INDEX ||
			    form->kind == FORM_MIX || form->kind == FORM_UNKNOWN;
	if (holds_others && depth < MAX_ANNOTATION_DEPTH)
		form_each (part, form)
			safe |= declared_in(e, scope, part, depth + 1);
	return safe;
}

/* A struct's tag, as in `binding:"required,alphanum"`. */
static flaw_set tagged_constraints(struct engine *e, struct scope *scope, const struct form *field)
{
	const char *line = scope->module->file->code + field->start;
	const char *text = arena_copy(e->arena, line, strcspn(line, "\n"));
	const char *tag = strstr(text, "binding:\"") ?: strstr(text, "validate:\"");
	if (!tag)
		return 0;
	tag = strchr(tag, '"') + 1;
	const char *tests = name_of_bytes(tag, strcspn(tag, "\""));
	return name_has_word(tests, NARROW_TAGS) ? e->rules->data_flaws : 0;
}

flaw_set declared_constraints(struct engine *e, struct scope *scope, const struct form *declaration)
{
	const struct form *value = declaration->kind == FORM_ASSIGN ? form_value(declaration)
								    : form_default(declaration);
	if (e->does->has_struct_literals && declaration->kind == FORM_ASSIGN)
		return tagged_constraints(e, scope, declaration);
	return declared_in(e, scope, value, 0) |
	       declared_in(e, scope, form_decorators(declaration), 0) |
	       declared_in(e, scope, form_annotation(declaration), 0) |
	       (declaration->aside ? declared_in(e, scope, declaration->aside, 0) : 0);
}

/* From `start` to the bracket that closes the one before it. */
static const char *bracketed(struct engine *e, const char *start, char open, char close)
{
	const char *end = start;
	for (int depth = 1; *end && (depth += (*end == open) - (*end == close));)
		end++;
	return arena_copy(e->arena, start, (size_t)(end - start));
}

/* For `<int:name>`, `<any(a, b):name>`, and a project's converter that is named as these are. */
static bool is_converted(struct engine *e, const char *route, const char *name)
{
	const char *end = strstr(route, arena_format(e->arena, ":%s>", name)), *start = end;
	while (start && start > route && start[-1] != '<')
		start--;
	return end &&
	       name_has_word(name_of_bytes(start, strcspn(start, "(:")), "int float uuid slug any");
}

/* For a converter, `{name:PATTERN}`, `:name(PATTERN)` and `(?P<name>PATTERN)`. */
flaw_set route_ensures(struct engine *e, const char *route, const struct path *id)
{
	/* A request that a route with no variable part serves has that very path. */
	for (const struct path *at = id; route && at && at->parent; at = at->parent)
		if (at->name == NAME("path") && at->parent->name == NAME("request") &&
		    *route == '/' && !strpbrk(route, "<{:*(\1") && route[1])
			return e->rules->data_flaws;
	if (!route || !id ||
	    (id->parent && name_has_word(id->parent->name, "query body args form headers cookies")))
		return 0;
	const char *braced = strstr(route, arena_format(e->arena, "{%s:", id->name)),
		   *bare = strstr(route, arena_format(e->arena, ":%s(", id->name));
	const char *group = strstr(route, arena_format(e->arena, "(?P<%s>", id->name));
	if (group)
		return regex_shows(e->rules, bracketed(e, strchr(group, '>') + 1, '(', ')'),
				   REGEX_MATCHES | REGEX_FROM_START | REGEX_TO_END);
	if (is_converted(e, route, id->name))
		return e->rules->data_flaws;
	if (!braced && !bare)
		return 0;
	const char *pattern = bracketed(e, (braced ? braced : bare) + strlen(id->name) + 2,
					braced ? '{' : '(', braced ? '}' : ')');
	/* Starlette names a converter there. */
	if (text_equal(pattern, "path") || text_equal(pattern, "str"))
		return 0;
	return regex_shows(e->rules, pattern, REGEX_MATCHES | REGEX_FROM_START | REGEX_TO_END);
}

struct view_search {
	const char *name, *route;
	unsigned count;
};

static bool find_view(const struct form *form, void *context)
{
	struct view_search *search = context;
	if (form->kind != FORM_CALL || form->count < 3 || form->kids[1]->kind != FORM_TEXT)
		return true;
	const struct form *view = form->kids[2];
	view = view->kind == FORM_CALL ? form_object(form_callee(view)) : view;
	if ((view->kind == FORM_NAME || view->kind == FORM_FIELD) && view->name == search->name) {
		search->route = form->kids[1]->name;
		search->count++;
	}
	return true;
}

const char *route_of_view(struct engine *e, const struct closure *view)
{
	struct view_search search = {.name = view->scope->kind == SCOPE_CLASS
						     ? view->scope->class->name
						     : view->form->name};
	const char *path = e->file->path, *views = strstr(path, "views/") ?: path_name(path);
	const char *name = source_layout(e->file)->route_table;
	struct source *table =
		name ? view_findf(e->file->view, "%.*s%s", (int)(views - path), path, name) : NULL;
	if (table && source_form(table))
		form_walk(table->form, find_view, &search);
	return search.count == 1 ? search.route : NULL;
}
