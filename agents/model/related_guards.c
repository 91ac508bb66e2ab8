/* What runs before a changed handler, which its own lines do not show. */
#include "agents/model/related_search.h"
#include "agents/web/routes.h"

#define GUARD_LINES 30

void add_guards(struct search *search)
{
	auto_routes struct routes routes = routes_read(search->source);
	vec_each (route, &routes.all) {
		const struct form *whole = route->function ? route->function : route->at;
		if (!route_is_served(route) ||
		    !(search_touches(search, whole->line, whole->end_line) ||
		      search_touches(search, route->at->line, route->at->line)))
			continue;
		excerpts_add(search->found, search->source->path, route->at->line, route->at->line,
			     RELATION_USED_HEAD);
		vec_each (guard, &route->guards) {
			if (guard->is_shared)
				excerpts_add(search->found, search->source->path, guard->at->line,
					     guard->at->end_line, RELATION_USED_HEAD);
			struct definition defined =
				!guard->is_inline && guard_limits_access(guard)
					? find_definition_named(search->source, guard->name)
					: (struct definition){0};
			if (defined.form)
				add_definition(search->found, defined.source, defined.form,
					       GUARD_LINES, RELATION_USED_BODY);
		}
	}
}
