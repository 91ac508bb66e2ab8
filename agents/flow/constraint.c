/* Checks that are made before a handler's own code runs: by its route, its annotations, its
 * middleware and its decorators. */
#include "agents/flow/engine.h"
#include "base/text.h"

#define MAX_ANNOTATION_DEPTH 4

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

flaw_set declared_constraints(struct engine *e, struct scope *scope, const struct form *declaration)
{
	const struct form *value = declaration->kind == FORM_ASSIGN ? form_value(declaration)
								    : form_default(declaration);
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

/* For `{name:PATTERN}`, `:name(PATTERN)` and `<any(a, b):name>`. */
static flaw_set route_ensures(struct engine *e, const char *route, const struct path *id)
{
	if (!route || !id ||
	    (id->parent && name_has_word(id->parent->name, "query body args form headers cookies")))
		return 0;
	const char *braced = strstr(route, arena_format(e->arena, "{%s:", id->name)),
		   *bare = strstr(route, arena_format(e->arena, ":%s(", id->name));
	if (wildcard_matches(arena_format(e->arena, "*<any(*):%s>*", id->name), route))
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

/* Input that middleware has replaced with something safe. */
static const struct fact *facts_of_replaced(struct engine *e, const struct fact *facts,
					    const struct value *value, const struct path *path)
{
	for (size_t i = 0; value->kind != VALUE_LIST && i < value->count; i++) {
		const struct value *member = value->members[i].value;
		const struct path *id = path_child(path, value->members[i].key);
		flaw_set safe = member->taints && !member->count ? e->rules->data_flaws : 0;
		taints_each (taint, member->taints)
			safe &= taint->safe;
		facts = facts_of_replaced(e, facts_add(e->arena, facts, id, safe), member, id);
	}
	return facts;
}

/* What holds when the middleware calls its last operand. */
static const struct fact *run_middleware(struct engine *e, const struct value *middleware,
					 const struct call *entry)
{
	want_files(e, middleware->unread, NULL, entry->at);
	for (size_t i = 0; middleware->kind == VALUE_LIST && i < middleware->count; i++)
		current(e)->facts = run_middleware(e, middleware->members[i].value, entry);
	const struct fact *facts = current(e)->facts;
	if (middleware->kind != VALUE_FUNCTION || !middleware->closure->form || !entry->count)
		return facts;
	const struct value *next = continuation_new(e), *request = entry->operands[0].value;
	struct call call = {.at = entry->at, .callee = middleware};
	call_add(&call, request, NULL, NULL);
	if (form_parameters(middleware->closure->form)->count > 2)
		call_add(&call, entry->count > 1 ? entry->operands[1].value : &value_unknown, NULL,
			 NULL);
	call_add(&call, next, NULL, NULL);
	next->closure->ignores_errors = true;
	struct outcome outcome =
		run_function(e, middleware->closure, middleware->self, &call, false);
	facts = facts_union(e->arena, facts, next->closure->facts);
	return outcome.operands[0] && request->path
		       ? facts_of_replaced(e, facts, outcome.operands[0], request->path)
		       : facts;
}

/* What holds when the decorator's wrapper calls the function. */
static const struct fact *run_decorator(struct engine *e, const struct form *decorator,
					const struct closure *closure, const struct call *entry)
{
	const struct value *value = eval(e, decorator), *wrapped = continuation_new(e);
	want_files(e, value->unread, NULL, decorator);
	const struct value *wrapper = value->kind == VALUE_FUNCTION
					      ? call_back(e, value, wrapped, NULL, decorator)
					      : value;
	if (wrapper->kind != VALUE_FUNCTION || !wrapper->closure->form)
		return NULL;
	struct call call = *entry;
	size_t position = 0;
	const struct form *form = form_parameters(closure->form);
	form_each_item (parameter, form)
		if (!(parameter->flags & FORM_SELF) && position < call.count)
			call.operands[position++].keyword =
				form_target(parameter)->kind == FORM_NAME
					? form_target(parameter)->name
					: NULL;
	run_function(e, wrapper->closure, NULL, &call, false);
	return wrapped->closure->facts;
}

static bool is_open(const struct hit *hit)
{
	return hit->taint.trace && hit->taint.origin == FROM_REQUEST &&
	       !(hit->taint.safe & hit->flaw->bit);
}

void apply_earlier_checks(struct engine *e, const struct closure *closure, const struct call *entry,
			  size_t first_hit)
{
	hits *found = e->hits;
	while (first_hit < found->len && !is_open(&found->items[first_hit]))
		first_hit++;
	if (first_hit == found->len)
		return;
	auto_vec hits ignored = {0};
	e->hits = &ignored;
	const struct fact *facts =
		closure->middleware ? run_middleware(e, closure->middleware, entry) : NULL;
	/* A decorator above the one that registers the route never runs. */
	const struct form *decorators = form_decorators(closure->form);
	for (uint32_t i = closure->first_decorator; i < decorators->count; i++) {
		current(e)->live = true;
		facts = facts_union(e->arena, facts,
				    run_decorator(e, decorators->kids[i], closure, entry));
	}
	e->hits = found;
	for (struct hit *hit = found->items + first_hit; hit < found->items + found->len; hit++) {
		if (!is_open(hit))
			continue;
		hit->taint.safe |= facts_about(facts, hit->taint.id) |
				   route_ensures(e, closure->route, hit->taint.id);
		hit->taint.safe |=
			is_harmless(e->rules, &hit->taint, hit->flaw) ? hit->flaw->bit : 0;
	}
}
