/* Routes that calls register: `app.get(path, guard, handler)`, groups and middleware. */
#include <ctype.h>

#include "agents/web/reader.h"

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
	guards_add_declared(&route->guards, reader->source, form_decorators(handler), false);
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
		if (terms & (TERM_GUARD_LISTS | TERM_ATTACHED_GUARDS))
			guards_add_declared(out, reader->source, call, false);
		else if (terms & TERM_ROUTE_CALLS && call->count == 2 && call_path(call))
			path = call_path(call);
	}
	return path;
}

static const char *with_prefix(const struct reader *reader, const char *path)
{
	auto_free char *whole = xformat("%s%s", name_or_empty(reader->prefix), name_or_empty(path));
	return name_of(whole);
}

static bool read_registration(struct reader *reader, const struct form *call)
{
	struct route route = {.kind = ROUTE_DECLARED, .at = call, .method = call_method(call)};
	const char *chained = read_chain(reader, call, &route.guards);
	/* `MapPost` is a route whatever its path looks like. */
	bool is_mapped = text_starts_with(final_name(call), "Map");
	route.method = is_mapped ? method_named_by(final_name(call) + strlen("Map")) : route.method;
	uint32_t first = call_path(call) ? 2 : 1, last = call->count - 1;
	route.path = call_path(call) ? call_path(call) : chained;
	while (last >= first && call->kids[last]->kind == FORM_PAIR)
		last--;
	const struct form *handler = call->kids[last];
	bool has_router = form_callee(call)->kind == FORM_FIELD;
	if (!route.path || last < first || handler->kind == FORM_MAP ||
	    (handler->kind <= FORM_NULL && !isupper((unsigned char)*call_router(call))) ||
	    (has_router && !is_mapped && *route.path && !strchr(route.path, '/') &&
	     !isupper((unsigned char)*call_router(call)))) {
		vec_release(&route.guards);
		return false;
	}
	for (uint32_t i = first; i < last; i++) {
		const struct form *argument = call->kids[i];
		/* Fastify's options. */
		if (argument->kind == FORM_MAP)
			argument = call_option(call, "preHandler onRequest preValidation")
					   ?: form_none();
		guards_add_declared(&route.guards, reader->source, argument, false);
	}
	read_handler(reader, &route, handler);
	route.path = with_prefix(reader, route.path);
	reader_add_route(reader, route, call_router(call));
	return true;
}

/* `app.use("/admin", guard, router)`. */
static void read_middleware(struct reader *reader, const struct form *call)
{
	struct route mount = {.kind = ROUTE_MOUNT, .at = call, .path = call_path(call)};
	for (uint32_t i = mount.path ? 2 : 1; i < call->count; i++)
		reader_share(reader, call->kids[i],
			     (struct shared){.router = call_router(call), .prefix = mount.path});
	mount.name = final_name(call->kids[call->count - 1]);
	if (mount.path)
		reader_add_route(reader, mount, call_router(call));
}

/* FastAPI's `app.include_router(orders.router, prefix="/orders", dependencies=[...])`. */
static void read_inclusion(struct reader *reader, const struct form *call)
{
	const struct form *router = call->kids[1], *prefix = call_option(call, "prefix"),
			  *needs = call_option(call, "dependencies");
	struct route mount = {.kind = ROUTE_MOUNT,
			      .at = call,
			      .name = final_name(form_object(router)) ?: final_name(router)};
	mount.path = prefix && prefix->kind == FORM_TEXT ? prefix->name : mount.name;
	if (needs)
		guards_add_declared(&mount.guards, reader->source, needs, true);
	reader_add_route(reader, mount, call_router(call));
}

/* Not a statement, as in `db.get("SELECT ...", values)`. Accepts NULL. */
static bool is_path(const char *text)
{
	return text && (!strchr(text, ' ') || strchr(text, ' ')[1] == '/');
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
				     ? is_path(call_path(statement))
				     : form_object(form_callee(statement))->kind == FORM_CALL &&
					       call_path(form_object(form_callee(statement)))))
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
				reader_share(reader, argument, (struct shared){0});
	const char *outer_prefix = reader->prefix;
	reader->prefix = with_prefix(reader, call_path(call));
	reader_read(reader, form_body(body));
	reader->prefix = outer_prefix;
	reader->shared.len = outer;
	return true;
}

/* `MapGet(...).RequireAuthorization()`, or the same on a group for the routes that follow. */
static void read_attached(struct reader *reader, const struct form *call)
{
	const struct form *inner = form_object(form_callee(call));
	size_t first = reader->routes->all.len;
	reader_read(reader, inner);
	for (size_t i = first; i < reader->routes->all.len; i++)
		guards_add_declared(&reader->routes->all.items[i].guards, reader->source, call,
				    false);
	if (first == reader->routes->all.len)
		reader_share(reader, call,
			     (struct shared){.router = name_or_empty(final_name(inner))});
}

bool reader_read_call(struct reader *reader, const struct form *call)
{
	unsigned terms = terms_of_form(reader->source, call);
	const struct form *inner = form_object(form_callee(call));
	if (read_group(reader, call))
		return true;
	if (final_name(call) == NAME("include_router") && call->count > 1) {
		read_inclusion(reader, call);
		return true;
	}
	if (terms & TERM_ATTACHED_GUARDS && inner->kind != FORM_NONE) {
		read_attached(reader, call);
		return true;
	}
	if (terms & TERM_MIDDLEWARE_CALLS && call->count > 1) {
		reader_read(reader, inner);
		read_middleware(reader, call);
		return true;
	}
	/* `Route::get(...)->middleware("auth")` and `HandleFunc(...).Methods("POST")`. */
	if (inner->kind == FORM_CALL && !(terms & TERM_ROUTE_CALLS) && call->count > 1) {
		size_t first = reader->routes->all.len;
		reader_read(reader, inner);
		for (size_t i = first; i < reader->routes->all.len; i++) {
			struct route *route = &reader->routes->all.items[i];
			if (terms & TERM_GUARD_LISTS)
				guards_add_declared(&route->guards, reader->source, call, false);
			const char *method = final_name(call->kids[1]);
			if (final_name(call) == NAME("Methods") && method) {
				route->method = name_or_empty(method_named_by(
					method + (text_starts_with(method, "Method") ? 6 : 0)));
				route->changes_state |=
					!words_contain(READING_METHODS, route->method);
			}
		}
		form_each_item (argument, call)
			reader_read(reader, argument);
		return true;
	}
	if (!(terms & TERM_ROUTE_CALLS) || !read_registration(reader, call))
		return false;
	reader_read(reader, inner);
	return true;
}

/* `admin = APIRouter(dependencies=[...])` and `admin := router.Group("/admin", guard)`. */
void reader_read_router(struct reader *reader, const struct form *assignment)
{
	const struct form *value = form_value(assignment);
	const char *router = final_name(form_target(assignment)), *made_by = final_name(value);
	if (value->kind != FORM_CALL || !router || !made_by)
		return;
	if (call_option(value, "dependencies"))
		reader_share(reader, call_option(value, "dependencies"),
			     (struct shared){.router = router});
	for (const struct form *link = value; link->kind == FORM_CALL;
	     link = form_object(form_callee(link))) {
		if (terms_of_form(reader->source, link) & TERM_ATTACHED_GUARDS)
			reader_share(reader, link, (struct shared){.router = router});
		if (final_name(link) == NAME("MapGroup"))
			value = link;
	}
	if (!words_contain("Group Subrouter With MapGroup", final_name(value)))
		return;
	for (size_t i = 0, count = reader->shared.len; i < count; i++) {
		struct shared inherited = reader->shared.items[i];
		if (inherited.router != call_router(value) ||
		    reader->shared.len >= MAX_SHARED_GUARDS)
			continue;
		inherited.router = router;
		vec_push(&reader->shared, inherited);
	}
	form_each_item (argument, value)
		if (argument->kind != FORM_TEXT)
			reader_share(reader, argument, (struct shared){.router = router});
}
