/* Questions about one route. */
#include "agents/web/routes.h"

/* None if the route's own file has it. */
static struct definition handler_elsewhere(const struct route *route)
{
	return route->function || route->kind != ROUTE_DECLARED || !*route->name
		       ? (struct definition){0}
		       : find_definition_named(route->source, route->name);
}

struct route route_handler(const struct route *route)
{
	struct route handler = *route;
	struct definition found = handler_elsewhere(route);
	if (found.form && found.form->kind == FORM_FUNCTION) {
		handler.source = found.source;
		handler.function = found.form;
	}
	return handler;
}

void route_complete(struct route *route)
{
	vec_each (guard, &route->guards)
		guard_learn(guard);
	struct definition handler =
		route->is_complete ? (struct definition){0} : handler_elsewhere(route);
	route->is_complete = true;
	if (!handler.form)
		return;
	guards_add_declared(&route->guards, handler.source, form_decorators(handler.form), false);
	guards_add_declared(&route->guards, handler.source, form_bases(handler.form), false);
	guards_add_inline(&route->guards, handler.source, form_body(handler.form));
}

const struct guard *route_guard(const struct route *route, enum guard_kind kind)
{
	vec_each (guard, &route->guards)
		if (guard->kind == kind && !guard->is_idle)
			return guard;
	return NULL;
}

bool route_is_public(const struct route *route)
{
	struct source *source = route->source;
	unsigned terms = terms_of_words(source, route->path) | terms_of_words(source, route->name);
	/* Managing webhooks or sign-in settings is not public. */
	if (terms & TERM_PRIVATE_ROUTES && text_starts_with(route->path, "/admin"))
		return false;
	if (route->kind == ROUTE_HANDLER)
		terms |= terms_of_words(source, route->owner) |
			 terms_of_words(source, source_stem(source));
	return terms & TERM_PUBLIC_ROUTES;
}

bool route_may_be_public(const struct route *route)
{
	unsigned terms = terms_of_words(route->source, route->path) |
			 terms_of_words(route->source, route->name);
	return route_is_public(route) ||
	       (terms & TERM_OPEN_PAGES && !(terms & TERM_PRIVATE_ROUTES) && !route->changes_state);
}

const char *route_title(const struct route *route)
{
	auto_free char *title =
		*route->path
			? xformat("%s%s%s", route->method, *route->method ? " " : "", route->path)
			: xstrdup(*route->name ? route->name : path_name(route->source->path));
	return name_of(title);
}
