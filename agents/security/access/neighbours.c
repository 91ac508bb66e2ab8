/* A new route that lacks the guard which the routes beside it have. */
#include "agents/job/words.h"
#include "agents/security/access/checks.h"

/* More than these serve several purposes, and say little about each other. */
#define MAX_UNLIKE_NEIGHBOURS 15

typedef VEC(const struct route *) route_list;

/* The first part of a path that says what it is about. Interned. */
static const char *area_of(const struct route *route)
{
	const char *at = route->path;
	for (size_t len; *(at += strspn(at, "/^")); at += len) {
		len = strcspn(at, "/");
		if (!words_contain_n("api v1 v2 v3", at, len))
			return name_of_bytes(at, len - (len > 1 && at[len - 1] == 's'));
	}
	return NAME("");
}

static bool is_comparable(const struct route *route)
{
	bool is_front_page = route->path == NAME("/") && !route->changes_state;
	return route_is_served(route) && !route_may_be_public(route) && !is_front_page &&
	       !route_guard(route, GUARD_OPEN);
}

static bool is_of_kinds(const struct guard *guard, unsigned kinds)
{
	return guard->name && !guard->is_idle && kinds >> guard->kind & 1;
}

static const struct guard *guard_named(const struct route *route, const char *name, unsigned kinds)
{
	vec_each (guard, &route->guards)
		if (is_of_kinds(guard, kinds) && guard->source == route->source &&
		    (!name || guard->name == name))
			return guard;
	return NULL;
}

static size_t count_with(const route_list *routes, const char *name, unsigned kinds)
{
	size_t count = 0;
	vec_each (route, routes)
		count += guard_named(*route, name, kinds) != NULL;
	return count;
}

/* The commonest guard, if `least` routes have it and `percent` of all have one of its kinds. */
static const struct guard *usual_guard(const route_list *routes, unsigned kinds, size_t least,
				       size_t percent)
{
	const struct guard *usual = NULL;
	size_t most = least - 1;
	auto_map struct map seen = {0};
	if (100 * count_with(routes, NULL, kinds) < percent * routes->len)
		return NULL;
	vec_each (route, routes)
		vec_each (guard, &(*route)->guards) {
			if (!is_of_kinds(guard, kinds) || map_get(&seen, guard->name))
				continue;
			map_put(&seen, guard->name, guard);
			size_t count = count_with(routes, guard->name, kinds);
			usual = count > most ? guard : usual;
			most = MAX_OF(most, count);
		}
	/* A check in the body may be one of several ways to make it. */
	return usual && usual->is_inline && (most < 3 || most < routes->len) ? NULL : usual;
}

static void report(struct comparison *file, const struct route *route, const route_list *neighbours,
		   const struct guard *usual)
{
	unsigned kinds = 1U << usual->kind;
	bool is_csrf = usual->kind == GUARD_CSRF;
	size_t count = count_with(neighbours, usual->name, kinds);
	struct finding finding =
		access_finding(is_csrf ? RULE_CSRF : RULE_AUTHORIZATION, route, usual->name);
	finding.severity = SEVERITY_MEDIUM;
	finding.message =
		xformat("`%s` lacks %s, which %zu of the %zu routes like it have. %s",
			route_title(route), guard_title(usual), count, neighbours->len,
			is_csrf ? "Another site can make a user's browser send the request."
			: usual->kind == GUARD_ROLE ? "Those whom that turns away can call it."
						    : "Anyone who can reach it can call it.");
	vec_each (other, neighbours) {
		const struct guard *guard = guard_named(*other, usual->name, kinds);
		if (!guard || finding.evidence.len == MAX_NEIGHBOURS_SHOWN)
			continue;
		auto_free char *note =
			xformat("`%s` has %s", route_title(*other), guard_title(guard));
		finding_add_evidence(&finding, guard->source->path, guard->at->line, note);
	}
	access_send(file, route, &finding);
}

struct neighbours {
	route_list all; /* but the plain pages that have no guard */
	route_list in_area;
	route_list alike; /* those that read, or change state, as the route does */
};

static void neighbours_release(struct neighbours *neighbours)
{
	vec_release(&neighbours->all);
	vec_release(&neighbours->in_area);
	vec_release(&neighbours->alike);
}

/* Whether most of the routes like it with the same start of a path have no guard either. */
static bool is_in_open_area(const struct route *route, const struct neighbours *near)
{
	long balance = 0;
	vec_each (other, &near->in_area)
		if ((*other)->changes_state == route->changes_state)
			balance += route_limits_access(*other) ? -1 : 1;
	return balance > 0;
}

/* In a new file, the guards of others say little of such a page. */
static bool reads_no_record(const struct route *route)
{
	auto_vec lookups found = {0};
	route_lookups(route, &found);
	return route->function && !found.len && !name_has_word(route->name, "id") &&
	       !name_has_word(route->path, "id") &&
	       !find_term(route->source, form_body(route->function), TERM_CURRENT_USER);
}

static void check_access(struct comparison *file, const struct route *route,
			 const struct neighbours *near)
{
	const unsigned role = 1U << GUARD_ROLE, any = role | 1U << GUARD_SIGN_IN;
	const route_list *among = &near->in_area;
	const struct guard *usual = NULL;
	if (route_guard(route, GUARD_ROLE))
		return;
	if (route_limits_access(route)) {
		usual = usual_guard(among, role, area_of(route) == NAME("admin") ? 2 : 3, 100);
		usual = usual && !usual->is_inline ? usual : NULL;
	} else {
		/* Where only changes are guarded, as on a blog, a page may well be for everyone. */
		bool may_be_open = !route->changes_state && !route_holds_private_data(route);
		if (may_be_open && !file->base.all.len && reads_no_record(route))
			return;
		if (!may_be_open)
			usual = usual_guard(among, any, 2, 100);
		if (!usual && is_in_open_area(route, near))
			return;
		if (!usual)
			usual = usual_guard(among = &near->alike, any, 2, may_be_open ? 90 : 75);
		if (!usual && !may_be_open && near->all.len <= MAX_UNLIKE_NEIGHBOURS)
			usual = usual_guard(among = &near->all, any, 2,
					    route->kind == ROUTE_DECLARED ? 60 : 75);
	}
	bool signs_up = usual && usual->kind == GUARD_SIGN_IN && route->method == NAME("POST") &&
			terms_of(route->source, path_name(route->path)) & TERM_ACCOUNT_MODELS &&
			text_ends_with(route->path, "s");
	/* Among routes that need a permission, one about the user's own data needs none. */
	bool serves_self =
		usual && usual->kind == GUARD_ROLE && route->function &&
		find_term(route->source, form_body(route->function), TERM_CURRENT_USER) &&
		!route_holds_private_data(route);
	if (usual && !signs_up && !serves_self && !calls_new_check(route, NULL, usual))
		report(file, route, among, usual);
}

/* A route that others are compared with, and what each of them would ask of it. */
struct example {
	const struct route *route;
	const char *area;
	bool is_plain_page;
};

typedef VEC(struct example) example_list;

static void list_examples(struct comparison *file, bool has_old_routes, example_list *out)
{
	vec_each (route, &file->head.all) {
		/* Several new routes that lack the guard do not excuse each other. */
		bool is_doubtful = has_old_routes && !file->before[position_of(file, route)] &&
				   !route_limits_access(route);
		if (is_doubtful || !is_comparable(route))
			continue;
		bool is_plain_page = !route->changes_state && !route_limits_access(route) &&
				     !route_holds_private_data(route);
		vec_push(out, (struct example){route, area_of(route), is_plain_page});
	}
}

static void check_route(struct comparison *file, const struct route *route,
			const example_list *examples)
{
	__attribute__((cleanup(neighbours_release))) struct neighbours near = {0};
	const char *area = area_of(route);
	vec_each (example, examples) {
		const struct route *other = example->route;
		if (other == route || other->kind != route->kind || other->owner != route->owner)
			continue;
		if (!example->is_plain_page)
			vec_push(&near.all, other);
		if (other->changes_state == route->changes_state)
			vec_push(&near.alike, other);
		if (*area && example->area == area)
			vec_push(&near.in_area, other);
	}
	if (!file->reported[position_of(file, route)])
		check_access(file, route, &near);
	bool only_shows = name_has_word(route->name, "create new edit confirm") && !*route->method;
	const struct guard *csrf =
		route->changes_state && !only_shows && !route_guard(route, GUARD_CSRF)
			? usual_guard(&near.alike, 1U << GUARD_CSRF, 2, 75)
			: NULL;
	if (csrf && !calls_new_check(route, NULL, csrf))
		report(file, route, &near.alike, csrf);
}

void check_neighbours(struct comparison *file, const struct elsewhere *elsewhere)
{
	auto_vec route_list fresh = {0};
	size_t old = 0;
	vec_each (route, &file->head.all) {
		const struct route *before = file->before[position_of(file, route)];
		old += before && route_is_served(route);
		if (!before && is_comparable(route) &&
		    !map_get(&elsewhere->unguarded, route_title(route)))
			vec_push(&fresh, route);
	}
	if (fresh.len > MAX_NEW_ROUTES)
		job_skip(file->index->job, fresh.items[0]->source->path, true,
			 "too many new routes to compare their guards");
	if (!fresh.len || fresh.len > MAX_NEW_ROUTES)
		return;
	vec_each (route, &file->head.all)
		if (route_is_served(route))
			route_complete(route);
	auto_vec example_list examples = {0};
	list_examples(file, old >= 2, &examples);
	vec_each (route, &fresh)
		if (is_comparable(*route))
			check_route(file, *route, &examples);
}
