#include "agents/web/reader.h"

#include <ctype.h>

#define METHODS READING_METHODS " POST PUT PATCH DELETE"

/* An annotation's arguments stand aside. */
#define each_argument(argument, call)                                                          \
	form_each_from(argument, (call)->aside && (call)->count == 1 ? (call)->aside : (call), \
		       !((call)->aside && (call)->count == 1), 0)

const struct form *call_option(const struct form *call, const char *keys)
{
	each_argument(argument, call)
	{
		const struct form *found =
			argument->kind == FORM_MAP ? call_option(argument, keys) : NULL;
		if (argument->kind == FORM_PAIR && final_name(form_key(argument)) &&
		    words_contain(keys, final_name(form_key(argument))))
			found = form_value(argument);
		if (found)
			return found;
	}
	return NULL;
}

const char *call_path(const struct form *call)
{
	const struct form *named = call_option(call, "path value rule");
	if (named && named->kind == FORM_TEXT)
		return named->name;
	each_argument(argument, call) return argument->kind == FORM_TEXT ? argument->name : NULL;
	return NULL;
}

const char *method_named_by(const char *name)
{
	const char *cursor = METHODS, *word = NULL;
	for (size_t len; name && (len = words_next(&cursor, &word));)
		if (strncasecmp(name, word, len) == 0 && !islower((unsigned char)name[len]))
			return name_of_bytes(word, len);
	return NULL;
}

const char *call_method(const struct form *form)
{
	const char *method = method_named_by(final_name(form));
	const struct form *list =
		form->kind == FORM_CALL ? call_option(form, "methods method") : NULL;
	if (list && method_named_by(final_name(list)))
		return method_named_by(final_name(list));
	for (uint32_t i = 0; list && i < list->count; i++)
		if (!method || words_contain(READING_METHODS, method))
			method = method_named_by(final_name(list->kids[i]));
	return method;
}

const char *call_router(const struct form *call)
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
	/* A base class has no actions of its own to show what an exception lets through. */
	if (route->kind == ROUTE_MOUNT && shared->except &&
	    name_has_word(route->name, "base application") &&
	    find_term(route->source, shared->except, TERM_CHANGING_ROUTES))
		return false;
	/* What is used before a mount runs before it, but the router of another mount is no guard.
	 */
	return (route->kind != ROUTE_MOUNT || !*route->path || shared->prefix == route->path ||
		guard_limits_access(&shared->guard)) &&
	       (!shared->router || shared->router == router) &&
	       (!shared->prefix || text_starts_with(route->path, shared->prefix)) &&
	       (!shared->only || lists(shared->only, route->name)) &&
	       (!shared->except || !lists(shared->except, route->name));
}

void reader_share(struct reader *reader, const struct form *form, struct shared model)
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

void reader_add_route(struct reader *reader, struct route route, const char *router)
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

void reader_read_scope(struct reader *reader, const struct form *form, const char *name)
{
	size_t outer = reader->shared.len;
	reader_read(reader, form->kind == FORM_FUNCTION ? form_body(form) : form);
	struct route mount = {.kind = ROUTE_MOUNT, .at = form, .name = name};
	for (size_t i = outer; i < reader->shared.len; i++)
		if (!reader->shared.items[i].prefix)
			vec_push(&mount.guards, reader->shared.items[i].guard);
	reader->shared.len = outer;
	if (form->kind != FORM_FUNCTION)
		guards_add_inline(&mount.guards, reader->source, form);
	if (mount.guards.len || form->kind != FORM_FUNCTION)
		reader_add_route(reader, mount, NULL);
}

void reader_read(struct reader *reader, const struct form *form)
{
	const struct form *function = form->kind == FORM_FUNCTION ? form : form_value(form);
	const char *name =
		form == function
			? form->name
			: final_name(form->kind == FORM_PAIR ? form_key(form) : form_target(form));
	if (function->kind == FORM_FUNCTION && name) {
		reader_read_function(reader, function, name, false);
		reader_read_scope(reader, function, name);
		return;
	}
	if (form->kind == FORM_CLASS) {
		reader_read_class(reader, form);
		return;
	}
	if (form->kind == FORM_CALL &&
	    (reader_read_block(reader, form) || reader_read_call(reader, form)))
		return;
	if (form->kind == FORM_ASSIGN)
		reader_read_router(reader, form);
	if (form->kind == FORM_BLOCK)
		reader_read_hooks(reader, form);
	form_each (child, form)
		reader_read(reader, child);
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
	reader_read_scope(&reader, source->form, NULL);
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
