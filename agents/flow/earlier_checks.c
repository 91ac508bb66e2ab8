/* Checks that run before a handler's own code: its middleware, decorators, filters and hooks. */
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/module.h"
#include "agents/flow/probe.h"
#include "agents/job/words.h"
#include "base/text.h"

#define FILTERS "before_action prepend_before_action before_filter"
#define HOOKS "before_request before_app_request"

/* A hidden variable holds what `use` has given a router: each path, then its middleware. */
static const char *uses_name(struct engine *e, const struct form *router)
{
	return name_of(arena_format(e->arena, "used by %s", router->name));
}

static const struct value *uses_of(struct engine *e, const struct form *router)
{
	for (const struct scope *scope = e->frame->scope; scope; scope = scope->parent) {
		const struct slot *slot = scope_find(e, scope, uses_name(e, router));
		if (slot)
			return slot->value;
	}
	return value_of_kind(e->arena, VALUE_LIST);
}

static void note_use(struct engine *e, const struct call *call)
{
	const struct value *uses = value_append(e->arena, uses_of(e, call->receiver.form),
						value_of_text(e->arena, ""));
	for (size_t i = 0; i < call->count; i++)
		uses = value_append(e->arena, uses, call->operands[i].value);
	scope_set(e, e->frame->scope, uses_name(e, call->receiver.form), uses);
}

static const struct value *middleware_for(struct engine *e, const struct form *router,
					  const char *route)
{
	const struct value *uses = uses_of(e, router), *found = value_of_kind(e->arena, VALUE_LIST);
	const char *prefix = "";
	for (size_t i = 0; i < uses->count; i++) {
		const struct value *item = uses->members[i].value;
		if (item->kind == VALUE_TEXT)
			prefix = item->text;
		else if (prefix && text_starts_with(route, prefix))
			found = value_append(e->arena, found, item);
	}
	return found;
}

/* Accepts NULL. */
static void note_handler(const struct value *handler, const char *route,
			 const struct value *earlier)
{
	if (!handler || handler->kind != VALUE_FUNCTION)
		return;
	/* One that serves several routes is only as safe as the laxest. */
	bool shared = handler->closure->route && !text_equal(handler->closure->route, route);
	handler->closure->route = shared ? "" : route;
	handler->closure->middleware = shared ? NULL : earlier;
}

void note_route(struct engine *e, const struct call *call)
{
	const struct form *router = call->receiver.form;
	bool is_named = router && router->kind == FORM_NAME;
	if (is_named && call->path && call->path->name == NAME("use")) {
		note_use(e, call);
		return;
	}
	/* Fastify also takes the path and the handler among the options. */
	const struct value *first = call->count ? call->operands[0].value : &value_unknown,
			   *url = value_member(first, NAME("url"));
	const char *route = url ? url->text : call->count > 1 ? first->text : NULL;
	if (!route || *route != '/')
		return;
	const struct value *earlier =
		is_named ? middleware_for(e, router, route) : value_of_kind(e->arena, VALUE_LIST);
	for (size_t i = !url; i < call->count; i++) {
		const struct value *operand = call->operands[i].value;
		note_handler(operand, route, earlier);
		earlier = value_append(e->arena, earlier, schema_of_route(e, operand));
		note_handler(value_member(operand, NAME("handler")), route, earlier);
	}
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
	probe_value(e, middleware, entry->at);
	want_files(e, middleware->unread, NULL, entry->at);
	for (size_t i = 0; middleware->kind == VALUE_LIST && i < middleware->count; i++)
		current(e)->facts = run_middleware(e, middleware->members[i].value, entry);
	const struct fact *facts = current(e)->facts;
	if (middleware->is_schema && entry->count && entry->operands[0].value->path)
		return facts_of_schema(e, facts, middleware, entry->operands[0].value->path);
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
	probe_value(e, value, decorator);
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

/* What holds when a filter or a hook lets the request go on. */
static const struct fact *run_filter(struct engine *e, const struct value *filter,
				     const struct value *self)
{
	if (!filter || filter->kind != VALUE_FUNCTION || !filter->closure->form)
		return NULL;
	current(e)->live = e->in_filter = true;
	struct outcome outcome = run_function(e, filter->closure, self,
					      &(struct call){.at = filter->closure->form}, false);
	e->in_filter = false;
	return outcome.facts;
}

static bool names_action(const struct form *form, const char *action)
{
	form_each (item, form)
		if (names_action(item, action))
			return true;
	return form->kind == FORM_TEXT && words_contain(form->name, action);
}

static bool is_filter(const struct form *call)
{
	return form_callee(call)->kind == FORM_NAME &&
	       words_contain(FILTERS, form_callee(call)->name);
}

static bool filter_applies(const struct form *call, const char *action)
{
	form_each_item (option, call) {
		const char *key =
			form_key(option)->kind == FORM_TEXT ? form_key(option)->name : NULL;
		bool is_named = names_action(form_value(option), action);
		if (key && (key == NAME("only") ? !is_named : key != NAME("except") || is_named))
			return false;
	}
	return true;
}

/* Rails's `before_action :check, only: [...]`. */
static const struct fact *run_filters(struct engine *e, const struct closure *action)
{
	struct class *class = action->scope->kind == SCOPE_CLASS ? action->scope->class : NULL;
	const struct fact *facts = NULL;
	if (!class || !class->form || !action->form->name || class->has_no_filter)
		return NULL;
	class->has_no_filter = true;
	form_each (member, form_body(class->form)) {
		if (!is_filter(member))
			continue;
		class->has_no_filter = false;
		for (uint32_t i = 1;
		     i < member->count && filter_applies(member, action->form->name); i++)
			if (member->kids[i]->kind == FORM_TEXT)
				facts = facts_union(
					e->arena, facts,
					run_filter(
						e,
						class_member(e, class, member->kids[i]->name, -1),
						class_instance(e, class)));
	}
	return facts;
}

/* The name of what the function's decorator of these names belongs to, or NULL. */
static const char *decorating_router(const struct form *function, const char *names)
{
	form_each_item (decorator, form_decorators(function)) {
		const struct form *name =
			decorator->kind == FORM_CALL ? form_callee(decorator) : decorator;
		if (form_object(name)->kind == FORM_NAME && words_contain(names, name->name))
			return form_object(name)->name;
	}
	return NULL;
}

struct hook_link {
	size_t position;
	const struct hook_link *next;
};

static const char *router_hooked(const struct value *value)
{
	return value->closure && value->closure->form
		       ? decorating_router(value->closure->form, HOOKS)
		       : NULL;
}

static const struct hook_link *hooks_of(struct engine *e, struct scope *scope)
{
	if (scope->slots_searched == scope->state.slots.len)
		return scope->hooks;
	scope->slots_searched = scope->state.slots.len;
	scope->hooks = NULL;
	for (size_t i = scope->slots_searched; i-- > 0;) {
		if (!router_hooked(scope->state.slots.items[i].value))
			continue;
		struct hook_link *link = arena_alloc(e->arena, sizeof(*link));
		*link = (struct hook_link){i, scope->hooks};
		scope->hooks = link;
	}
	return scope->hooks;
}

/* Flask's `@app.before_request`. */
static const struct fact *run_hooks(struct engine *e, const struct closure *view)
{
	const char *router = decorating_router(view->form, "route get post put patch delete");
	const struct fact *facts = NULL;
	for (const struct hook_link *link = router ? hooks_of(e, view->scope) : NULL;
	     link && link->position < view->scope->state.slots.len; link = link->next) {
		const struct value *hook = view->scope->state.slots.items[link->position].value;
		if (router_hooked(hook) == router)
			facts = facts_union(e->arena, facts, run_filter(e, hook, NULL));
	}
	return facts;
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
	facts = facts_union(e->arena, facts,
			    facts_union(e->arena, run_filters(e, closure), run_hooks(e, closure)));
	const char *route = closure->route ? closure->route : route_of_view(e, closure);
	e->hits = found;
	for (struct hit *hit = found->items + first_hit; hit < found->items + found->len; hit++) {
		if (!is_open(hit))
			continue;
		hit->taint.safe |=
			facts_about(facts, hit->taint.id) | route_ensures(e, route, hit->taint.id);
		hit->taint.safe |=
			is_harmless(e->rules, &hit->taint, hit->flaw) ? hit->flaw->bit : 0;
	}
}
