#include "agents/web/routes.h"

#include <ctype.h>

#include "agents/job/words.h"

#define READING_METHODS "GET HEAD OPTIONS"
#define METHODS READING_METHODS " POST PUT PATCH DELETE"
#define MAX_SHARED_GUARDS 200

/* A guard that applies to the routes that follow it. */
struct shared {
	struct guard guard;
	const char *router, *prefix;      /* or NULL for any */
	const struct form *only, *except; /* lists of actions, or NULL */
	bool skips;
};

struct reader {
	struct source *source;
	struct routes *routes;
	VEC(struct shared) shared;
	struct map functions, called; /* by name */
	const struct form *class;
	const char *prefix; /* of the paths in the groups that are open, or NULL */
	bool in_controller;
};

static const char *name_or_empty(const char *name)
{
	return name ? name : NAME("");
}

/* An annotation's arguments stand aside. */
#define each_argument(argument, call)                                                          \
	form_each_from(argument, (call)->aside && (call)->count == 1 ? (call)->aside : (call), \
		       !((call)->aside && (call)->count == 1), 0)

static const struct form *option(const struct form *call, const char *keys)
{
	each_argument(argument, call)
	{
		const struct form *found =
			argument->kind == FORM_MAP ? option(argument, keys) : NULL;
		if (argument->kind == FORM_PAIR && final_name(form_key(argument)) &&
		    words_contain(keys, final_name(form_key(argument))))
			found = form_value(argument);
		if (found)
			return found;
	}
	return NULL;
}

static const char *path_of(const struct form *call)
{
	const struct form *named = option(call, "path value rule");
	if (named && named->kind == FORM_TEXT)
		return named->name;
	each_argument(argument, call) return argument->kind == FORM_TEXT ? argument->name : NULL;
	return NULL;
}

static const char *method_in(const char *name)
{
	const char *cursor = METHODS, *word = NULL;
	for (size_t len; name && (len = words_next(&cursor, &word));)
		if (strncasecmp(name, word, len) == 0 && !islower((unsigned char)name[len]))
			return name_of_bytes(word, len);
	return NULL;
}

/* Of several, one that changes state. */
static const char *method_of(const struct form *form)
{
	const char *method = method_in(final_name(form));
	const struct form *list = form->kind == FORM_CALL ? option(form, "methods method") : NULL;
	if (list && method_in(final_name(list)))
		return method_in(final_name(list));
	for (uint32_t i = 0; list && i < list->count; i++)
		if (!method || words_contain(READING_METHODS, method))
			method = method_in(final_name(list->kids[i]));
	return method;
}

/* `admin` for `admin.route("/").get`. */
static const char *router_of(const struct form *call)
{
	const struct form *object = form_object(form_callee(call));
	while (object->kind == FORM_CALL && form_callee(object)->kind == FORM_FIELD)
		object = form_object(form_callee(object));
	return name_or_empty(final_name(object));
}

static bool lists(const struct form *list, const char *name)
{
	form_each (item, list)
		if (lists(item, name))
			return true;
	return list->kind == FORM_TEXT && words_contain(list->name, name);
}

static bool applies(const struct shared *shared, const struct route *route, const char *router)
{
	return (route->kind != ROUTE_MOUNT || !*route->path || shared->prefix == route->path) &&
	       (!shared->router || shared->router == router) &&
	       (!shared->prefix || text_starts_with(route->path, shared->prefix)) &&
	       (!shared->only || lists(shared->only, route->name)) &&
	       (!shared->except || !lists(shared->except, route->name));
}

static void share(struct reader *reader, const struct form *form, struct shared model)
{
	auto_vec guards found = {0};
	guards_add_declared(&found, reader->source, form, true);
	vec_each (guard, &found) {
		model.guard = *guard;
		if (model.skips)
			model.guard.kind = guard->kind == GUARD_CSRF    ? GUARD_CSRF_EXEMPT
					   : guard_limits_access(guard) ? GUARD_OPEN
									: GUARD_NONE;
		if (reader->shared.len < MAX_SHARED_GUARDS)
			vec_push(&reader->shared, model);
	}
}

/* Takes the route's guards. */
static void add_route(struct reader *reader, struct route route, const char *router)
{
	route.source = reader->source;
	route.method = name_or_empty(route.method);
	route.path = name_or_empty(route.path);
	route.name = name_or_empty(route.name);
	route.owner = name_or_empty(reader->class ? reader->class->name : router);
	route.changes_state = (*route.method && !words_contain(READING_METHODS, route.method)) ||
			      ((terms_of_words(route.source, route.name) |
				terms_of_words(route.source, route.path)) &
			       TERM_CHANGING_ROUTES);
	for (size_t i = 0; route.kind != ROUTE_HELPER && i < reader->shared.len; i++) {
		const struct shared *shared = &reader->shared.items[i];
		if (applies(shared, &route, router))
			vec_push(&route.guards, shared->guard);
		else if (shared->except && guard_limits_access(&shared->guard) &&
			 route_is_served(&route))
			vec_push(&route.guards, shared->guard)->kind = GUARD_OPEN;
	}
	if (route.function)
		guards_add_inline(&route.guards, route.source, form_body(route.function));
	vec_push(&reader->routes->all, route);
}

static bool takes_request(struct reader *reader, const struct form *function, const char *name)
{
	form_each_item (parameter, form_parameters(function)) {
		if (parameter->flags & FORM_SELF)
			continue;
		return (terms_of_form(reader->source, form_target(parameter)) |
			terms_of_form(reader->source, form_type(parameter))) &
			       TERM_REQUEST_PARAMETERS &&
		       !map_get(&reader->called, name);
	}
	return false;
}

/* FastAPI's `user = Depends(signed_in)`. */
static bool add_dependency(const struct form *form, void *context)
{
	struct route *route = context;
	bool is_list =
		form->kind == FORM_CALL && terms_of_form(route->source, form) & TERM_GUARD_LISTS;
	if (is_list)
		guards_add_declared(&route->guards, route->source, form, false);
	return !is_list;
}

static void add_parameter_guards(struct route *route)
{
	form_each_item (parameter, form_parameters(route->function)) {
		form_walk(parameter, add_dependency, route);
		if (terms_of_form(route->source, form_type(parameter)) & TERM_CURRENT_USER)
			guards_add_declared(&route->guards, route->source, form_type(parameter),
					    false);
	}
}

static void read_function(struct reader *reader, const struct form *function, const char *name,
			  bool is_private)
{
	struct source *source = reader->source;
	struct route route = {.kind = ROUTE_HELPER,
			      .source = source,
			      .at = function,
			      .function = function,
			      .name = name};
	const char *router = NULL;
	form_each_item (decorator, form_decorators(function)) {
		unsigned terms = terms_of_form(source, decorator);
		if (!(terms & TERM_ROUTE_DECORATORS)) {
			guards_add_declared(&route.guards, source, decorator, false);
			continue;
		}
		for (size_t i = 0; terms & TERM_WRAPPING_DECORATORS && route.kind == ROUTE_HELPER &&
				   i < route.guards.len;
		     i++)
			route.guards.items[i].is_idle = guard_limits_access(&route.guards.items[i]);
		route.at = route.kind == ROUTE_HELPER ? decorator : route.at;
		route.kind = ROUTE_DECLARED;
		route.path = route.path ? route.path : path_of(decorator);
		route.method = method_of(decorator) ? method_of(decorator) : route.method;
		router = router_of(decorator);
		form_walk(decorator, add_dependency, &route);
	}
	bool may_be_served = !is_private && *name != '_' && *name != '#' &&
			     !(terms_of(source, name) & TERM_NOT_ACTIONS);
	if (route.kind == ROUTE_HELPER && may_be_served &&
	    (reader->in_controller ? !map_get(&reader->called, name)
				   : takes_request(reader, function, name))) {
		route.kind = ROUTE_HANDLER;
		route.method =
			reader->class && strlen(name) <= strlen("delete") ? method_in(name) : NULL;
	}
	if (route_is_served(&route))
		add_parameter_guards(&route);
	add_route(reader, route, router);
}

/* Unwraps `guard(handler)` and `handler.bind(this)`. */
static void read_handler(struct reader *reader, struct route *route, const struct form *handler)
{
	while (handler->kind == FORM_CALL) {
		const char *name = final_name(handler);
		if (name && words_contain("bind as_view", name)) {
			handler = form_object(form_callee(handler));
		} else if (handler->count > 1) {
			guards_add_declared(&route->guards, reader->source, handler, false);
			handler = handler->kids[handler->count - 1];
		} else {
			handler = form_callee(handler);
		}
	}
	if (handler->kind == FORM_LIST && handler->count)
		handler = handler->kids[handler->count - 1];
	route->name = final_name(handler);
	route->function = handler->kind == FORM_FUNCTION ? handler
			  : handler->kind == FORM_NAME ? map_get(&reader->functions, handler->name)
						       : NULL;
}

/* The calls before this one in `a.with(guard).get(...)`; gives the path of a `route` among them. */
static const char *read_chain(struct reader *reader, const struct form *call, guards *out)
{
	const char *path = NULL;
	for (call = form_object(form_callee(call)); call->kind == FORM_CALL;
	     call = form_object(form_callee(call))) {
		unsigned terms = terms_of_form(reader->source, call);
		if (terms & TERM_GUARD_LISTS)
			guards_add_declared(out, reader->source, call, false);
		else if (terms & TERM_ROUTE_CALLS && call->count == 2 && path_of(call))
			path = path_of(call);
	}
	return path;
}

static const char *with_prefix(const struct reader *reader, const char *path)
{
	auto_free char *whole = xformat("%s%s", name_or_empty(reader->prefix), name_or_empty(path));
	return name_of(whole);
}

static void read_forms(struct reader *reader, const struct form *form);

static bool read_registration(struct reader *reader, const struct form *call)
{
	struct route route = {.kind = ROUTE_DECLARED, .at = call, .method = method_of(call)};
	const char *chained = read_chain(reader, call, &route.guards);
	uint32_t first = path_of(call) ? 2 : 1, last = call->count - 1;
	route.path = path_of(call) ? path_of(call) : chained;
	while (last >= first && call->kids[last]->kind == FORM_PAIR)
		last--;
	const struct form *handler = call->kids[last];
	bool has_router = form_callee(call)->kind == FORM_FIELD;
	if (!route.path || last < first || handler->kind == FORM_MAP ||
	    (handler->kind <= FORM_NULL && !isupper((unsigned char)*router_of(call))) ||
	    (has_router && *route.path && !strchr(route.path, '/') &&
	     !isupper((unsigned char)*router_of(call)))) {
		vec_release(&route.guards);
		return false;
	}
	for (uint32_t i = first; i < last; i++) {
		const struct form *argument = call->kids[i];
		/* Fastify's options. */
		if (argument->kind == FORM_MAP)
			argument =
				option(call, "preHandler onRequest preValidation") ?: form_none();
		guards_add_declared(&route.guards, reader->source, argument, false);
	}
	read_handler(reader, &route, handler);
	route.path = with_prefix(reader, route.path);
	add_route(reader, route, router_of(call));
	return true;
}

/* `app.use("/admin", guard, router)`. */
static void read_middleware(struct reader *reader, const struct form *call)
{
	struct route mount = {.kind = ROUTE_MOUNT, .at = call, .path = path_of(call)};
	for (uint32_t i = mount.path ? 2 : 1; i < call->count; i++)
		share(reader, call->kids[i],
		      (struct shared){.router = router_of(call), .prefix = mount.path});
	mount.name = final_name(call->kids[call->count - 1]);
	if (mount.path)
		add_route(reader, mount, router_of(call));
}

static bool registers_routes(struct source *source, const struct form *block)
{
	form_each_item (statement, block) {
		if (statement->kind == FORM_BLOCK && registers_routes(source, statement))
			return true;
		for (; statement->kind == FORM_CALL;
		     statement = form_object(form_callee(statement))) {
			if (terms_of_form(source, statement) & TERM_ROUTE_CALLS &&
			    (statement->count > 2
				     ? path_of(statement) != NULL
				     : form_object(form_callee(statement))->kind == FORM_CALL &&
					       path_of(form_object(form_callee(statement)))))
				return true;
			form_each_item (argument, statement)
				if (argument->kind == FORM_FUNCTION &&
				    wildcard_matches("group", final_name(statement) ?: "") &&
				    registers_routes(source, form_body(argument)))
					return true;
		}
	}
	return false;
}

/* `group("/admin", function, guard)`: what stands beside the function guards the routes in it. */
static bool read_group(struct reader *reader, const struct form *call)
{
	const struct form *body = NULL;
	form_each_item (argument, call)
		if (argument->kind == FORM_FUNCTION &&
		    registers_routes(reader->source, form_body(argument)))
			body = argument;
	if (!body)
		return false;
	size_t outer = reader->shared.len;
	for (const struct form *link = call; link->kind == FORM_CALL;
	     link = form_object(form_callee(link)))
		form_each_item (argument, link)
			if (link == call ? argument != body && argument->kind != FORM_TEXT
					 : terms_of_form(reader->source, link) & TERM_GUARD_LISTS)
				share(reader, argument, (struct shared){0});
	const char *outer_prefix = reader->prefix;
	reader->prefix = with_prefix(reader, path_of(call));
	read_forms(reader, form_body(body));
	reader->prefix = outer_prefix;
	reader->shared.len = outer;
	return true;
}

static bool read_call(struct reader *reader, const struct form *call)
{
	unsigned terms = terms_of_form(reader->source, call);
	const struct form *inner = form_object(form_callee(call));
	if (read_group(reader, call))
		return true;
	if (terms & TERM_MIDDLEWARE_CALLS && call->count > 1) {
		read_forms(reader, inner);
		read_middleware(reader, call);
		return true;
	}
	/* `Route::get(...)->middleware("auth")` and `HandleFunc(...).Methods("POST")`. */
	if (inner->kind == FORM_CALL && !(terms & TERM_ROUTE_CALLS) && call->count > 1) {
		size_t first = reader->routes->all.len;
		read_forms(reader, inner);
		for (size_t i = first; i < reader->routes->all.len; i++) {
			struct route *route = &reader->routes->all.items[i];
			if (terms & TERM_GUARD_LISTS)
				guards_add_declared(&route->guards, reader->source, call, false);
			const char *method = final_name(call->kids[1]);
			if (final_name(call) == NAME("Methods") && method) {
				route->method = name_or_empty(method_in(
					method + (text_starts_with(method, "Method") ? 6 : 0)));
				route->changes_state |=
					!words_contain(READING_METHODS, route->method);
			}
		}
		form_each_item (argument, call)
			read_forms(reader, argument);
		return true;
	}
	if (!(terms & TERM_ROUTE_CALLS) || !read_registration(reader, call))
		return false;
	read_forms(reader, inner);
	return true;
}

/* `before_action :guard, only: [...]`, also as `$this->middleware("guard")->only(...)`. */
static void read_filter(struct reader *reader, const struct form *call)
{
	struct shared model = {0};
	if (call->kind == FORM_CALL && final_name(call) &&
	    words_contain("only except", final_name(call))) {
		*(final_name(call) == NAME("only") ? &model.only : &model.except) = call;
		call = form_object(form_callee(call));
	}
	unsigned terms = terms_of_form(reader->source, call);
	if (call->kind == FORM_CALL) {
		model.only = model.only ? model.only : option(call, "only");
		model.except = model.except ? model.except : option(call, "except");
	}
	model.skips = terms & TERM_FILTER_SKIPS;
	if (terms & (TERM_FILTERS | TERM_FILTER_SKIPS)) {
		form_each_item (argument, call)
			if (argument->kind != FORM_PAIR)
				share(reader, argument, model);
	} else if (call->kind != FORM_TEXT &&
		   terms & (TERM_CHECKS | TERM_CSRF_GUARDS | TERM_CSRF_EXEMPTIONS)) {
		share(reader, call, model);
	}
}

static void read_class_guards(struct reader *reader, const struct form *class)
{
	share(reader, form_decorators(class), (struct shared){0});
	share(reader, form_bases(class), (struct shared){0});
	form_each_item (member, form_body(class)) {
		read_filter(reader, member);
		if (member->kind == FORM_ASSIGN &&
		    terms_of_form(reader->source, form_target(member)) & TERM_GUARD_LISTS)
			share(reader, form_value(member), (struct shared){0});
		if (member->kind != FORM_FUNCTION ||
		    !(terms_of(reader->source, member->name) & TERM_HOOKS))
			continue;
		share(reader, form_decorators(member), (struct shared){0});
		share(reader, member, (struct shared){0});
		form_each_item (statement, form_body(member))
			if (statement->kind == FORM_CALL &&
			    !(terms_of_form(reader->source, statement) & TERM_CHECKS))
				read_filter(reader, statement);
	}
}

static void read_class(struct reader *reader, const struct form *class)
{
	const struct form *outer_class = reader->class;
	bool outer_controller = reader->in_controller, is_private = false;
	size_t outer = reader->shared.len, first = reader->routes->all.len;
	reader->class = class;
	reader->in_controller = terms_of(reader->source, class->name) & TERM_CONTROLLERS ||
				find_term(reader->source, form_bases(class), TERM_CONTROLLERS);
	read_class_guards(reader, class);
	form_each_item (member, form_body(class)) {
		is_private |= member->kind == FORM_NAME &&
			      words_contain("private protected", member->name);
		if (member->kind == FORM_FUNCTION && member->name) {
			const char *written = reader->source->code + member->start;
			read_function(reader, member, member->name,
				      is_private || text_starts_with(written, "private ") ||
					      text_starts_with(written, "protected "));
		} else {
			read_forms(reader, member);
		}
	}
	bool serves = reader->in_controller;
	for (size_t i = first; i < reader->routes->all.len; i++)
		serves |= route_is_served(&reader->routes->all.items[i]);
	if (serves)
		add_route(reader,
			  (struct route){.kind = ROUTE_MOUNT, .at = class, .name = class->name},
			  NULL);
	reader->shared.len = outer;
	reader->class = outer_class;
	reader->in_controller = outer_controller;
}

/* `admin = APIRouter(dependencies=[...])` and `admin := router.Group("/admin", guard)`. */
static void read_router(struct reader *reader, const struct form *assignment)
{
	const struct form *value = form_value(assignment);
	const char *router = final_name(form_target(assignment)), *made_by = final_name(value);
	if (value->kind != FORM_CALL || !router || !made_by)
		return;
	if (option(value, "dependencies"))
		share(reader, option(value, "dependencies"), (struct shared){.router = router});
	if (!words_contain("Group Subrouter With", made_by))
		return;
	for (size_t i = 0, count = reader->shared.len; i < count; i++) {
		struct shared inherited = reader->shared.items[i];
		if (inherited.router != router_of(value) || reader->shared.len >= MAX_SHARED_GUARDS)
			continue;
		inherited.router = router;
		vec_push(&reader->shared, inherited);
	}
	form_each_item (argument, value)
		if (argument->kind != FORM_TEXT)
			share(reader, argument, (struct shared){.router = router});
}

/* Flask's `@admin.before_request` counts wherever it stands. */
static void read_hooks(struct reader *reader, const struct form *block)
{
	form_each_item (function, block)
		form_each_item (decorator, form_decorators(function)) {
			if (!(terms_of_form(reader->source, decorator) & TERM_HOOKS))
				continue;
			struct shared model = {.router = final_name(form_object(decorator))};
			share(reader, function, model);
			share(reader, form_decorators(function), model);
		}
}

/* What a function shares with its routes ends with it, so it is recorded as a mount. */
static void read_scope(struct reader *reader, const struct form *form, const char *name)
{
	size_t outer = reader->shared.len;
	read_forms(reader, form->kind == FORM_FUNCTION ? form_body(form) : form);
	struct route mount = {.kind = ROUTE_MOUNT, .at = form, .name = name};
	for (size_t i = outer; i < reader->shared.len; i++)
		if (!reader->shared.items[i].prefix)
			vec_push(&mount.guards, reader->shared.items[i].guard);
	reader->shared.len = outer;
	if (form->kind != FORM_FUNCTION)
		guards_add_inline(&mount.guards, reader->source, form);
	if (mount.guards.len || form->kind != FORM_FUNCTION)
		add_route(reader, mount, NULL);
}

static void read_forms(struct reader *reader, const struct form *form)
{
	const struct form *function = form->kind == FORM_FUNCTION ? form : form_value(form);
	const char *name =
		form == function
			? form->name
			: final_name(form->kind == FORM_PAIR ? form_key(form) : form_target(form));
	if (function->kind == FORM_FUNCTION && name) {
		read_function(reader, function, name, false);
		read_scope(reader, function, name);
		return;
	}
	if (form->kind == FORM_CLASS) {
		read_class(reader, form);
		return;
	}
	if (form->kind == FORM_CALL && read_call(reader, form))
		return;
	if (form->kind == FORM_ASSIGN)
		read_router(reader, form);
	if (form->kind == FORM_BLOCK)
		read_hooks(reader, form);
	form_each (child, form)
		read_forms(reader, child);
}

static bool note_name(const struct form *form, void *context)
{
	struct reader *reader = context;
	if (form->kind == FORM_FUNCTION && form->name)
		map_put(&reader->functions, form->name, (void *)form);
	if (form->kind != FORM_CALL || !final_name(form))
		return true;
	const char *receiver = final_name(form_object(form_callee(form)));
	if (form_callee(form)->kind == FORM_NAME ||
	    (receiver && words_contain("this self h", receiver)))
		map_put(&reader->called, final_name(form), reader);
	return true;
}

/* A function that a route of this file names is told as that route. */
static void demote_registered(struct routes *routes)
{
	auto_map struct map registered = {0};
	vec_each (route, &routes->all)
		if (route->kind == ROUTE_DECLARED && route->function)
			map_put(&registered, route->name, route);
	vec_each (route, &routes->all)
		if (route->kind == ROUTE_HANDLER && map_get(&registered, route->name))
			route->kind = ROUTE_HELPER;
}

struct routes routes_read(struct source *source)
{
	struct routes routes = {0};
	if (!source || !source_form(source))
		return routes;
	struct reader reader = {.source = source, .routes = &routes};
	form_walk(source->form, note_name, &reader);
	read_scope(&reader, source->form, NULL);
	demote_registered(&routes);
	vec_release(&reader.shared);
	map_release(&reader.functions);
	map_release(&reader.called);
	return routes;
}

void routes_release(struct routes *routes)
{
	vec_each (route, &routes->all)
		vec_release(&route->guards);
	vec_release(&routes->all);
}
