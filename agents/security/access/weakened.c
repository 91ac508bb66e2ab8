/* A function that demands less of its caller than it did, although it loses no whole guard. */
#include "agents/code/edits.h"
#include "agents/code/mentions.h"
#include "agents/job/words.h"
#include "agents/lang/template/template.h"
#include "agents/security/access/checks.h"
#include "agents/security/access/demands.h"

#define MAX_CALLS_READ 8
#define MAX_DEMANDS 200
#define BROWSER_WORDS                                                                   \
	"useEffect defineComponent jQuery localStorage addEventListener querySelector " \
	"getElementById"

/* What a role or a permission is called, from the lowest. */
static const char *const ranks[] = {
	"read view viewer reader list show guest all any everyone",
	"write edit editor writer update modify delete remove destroy create",
	"admin administrator owner manage full superuser superadmin",
};

static bool is_edited(const struct route *route)
{
	return route->function && edits_touch(source_change(route->source), route->function->line,
					      route->function->end_line + 1);
}

static size_t count_alike(const demands *all, const struct demand *demand)
{
	size_t count = 0;
	vec_each (other, all)
		count += other->kind == demand->kind && other->identity == demand->identity;
	return count;
}

static bool has_new_demand(const struct route *route, const demands *now, const demands *then)
{
	size_t read = 0;
	vec_each (demand, now)
		if (change_adds(source_change(route->source), demand->at->line,
				demand->at->end_line) &&
		    count_alike(now, demand) > count_alike(then, demand) &&
		    (demand->kind == DEMAND_MENTION || ++read > MAX_CALLS_READ ||
		     demand_is_real(route, demand)))
			return true;
	return false;
}

void note_gained_demands(struct comparison *file, struct elsewhere *elsewhere)
{
	vec_each (route, &file->head.all) {
		const struct route *before = file->before[position_of(file, route)];
		auto_vec demands now = {0}, then = {0};
		/* A new route's demands are its own. */
		if (elsewhere->gains_demand || !is_edited(route) ||
		    (!before && route_is_served(route)))
			continue;
		route_demands(route, &now);
		if (before && now.len)
			route_demands(before, &then);
		elsewhere->gains_demand = now.len > MAX_DEMANDS || then.len > MAX_DEMANDS ||
					  has_new_demand(route, &now, &then);
	}
}

static bool gains_guard(const struct route *route, const struct route *before)
{
	vec_each (guard, &route->guards)
		if (!same_guard(before, guard) && !guard->is_inline)
			return true;
	return hands_user_to_new_call(route, before) ||
	       calls_new_check(route, before, &(struct guard){.kind = GUARD_ROLE});
}

/* A test may still be made for a variable, and a query may go as a whole. */
static bool is_lost(const struct route *route, const struct demand *demand, const demands *now,
		    const demands *then)
{
	struct demand mention = {.kind = DEMAND_MENTION, .identity = demand->identity},
		      unscoped = {.kind = DEMAND_NO_SCOPE, .identity = demand->identity};
	if (demand->kind == DEMAND_MENTION || demand->kind == DEMAND_NO_SCOPE ||
	    !change_removes(source_change(route->source), demand->at->line, demand->at->end_line) ||
	    count_alike(now, demand) >= count_alike(then, demand))
		return false;
	if (demand->kind == DEMAND_TEST)
		return !count_alike(now, &mention);
	if (demand->kind == DEMAND_SCOPE)
		return count_alike(now, &unscoped) > count_alike(then, &unscoped);
	return !count_alike(now, demand);
}

static void report_lost(struct comparison *file, const struct route *route,
			const struct demand *lost)
{
	struct finding finding = access_finding(RULE_AUTHORIZATION, route, lost->name ?: "owner");
	auto_free char *what = lost->kind == DEMAND_SCOPE ? xstrdup("a query's limit to one owner")
			       : lost->name               ? xformat("`%s`", lost->name)
					    : xstrdup("the test of whose the record is");
	finding.severity = SEVERITY_MEDIUM;
	if (!lost->name || lost->kind == DEMAND_SCOPE)
		finding.cwe = CWE_USER_CONTROLLED_KEY;
	finding.message =
		xformat("This change takes %s (line %u before it) from `%s`, and nothing takes its "
			"place. Those whom it turned away now get through.",
			what, lost->at->line, route_title(route));
	access_send(file, route, &finding);
}

static void check_demands(struct comparison *file, const struct route *route,
			  const struct route *before)
{
	auto_vec demands now = {0}, then = {0};
	size_t read = 0;
	route_demands(before, &then);
	if (then.len)
		route_demands(route, &now);
	vec_each (demand, &then) {
		if (!is_lost(route, demand, &now, &then) || ++read > MAX_CALLS_READ ||
		    !demand_is_real(before, demand))
			continue;
		bool is_still_made =
			demand->kind == DEMAND_CALL && calls_as_often(route, before, demand->name);
		if (!is_still_made && !gains_guard(route, before))
			report_lost(file, route, demand);
		return;
	}
}

/* From 1, or 0 if it names none. */
static size_t rank_of_name(const char *name)
{
	size_t rank = 0;
	for (size_t i = 0; i < COUNT_OF(ranks); i++)
		rank = name_has_word(name, ranks[i]) ? i + 1 : rank;
	return rank;
}

/* The highest that its arguments name. */
static size_t rank_of(const struct form *form, bool is_argument)
{
	bool is_named = form->kind == FORM_TEXT || form->kind == FORM_FIELD ||
			(form->kind == FORM_NAME && !strpbrk(form->name, "aeiou"));
	size_t rank = is_argument && is_named ? rank_of_name(form->name) : 0;
	form_each (child, form) {
		size_t inner =
			rank || child->kind == FORM_FUNCTION
				? 0
				: rank_of(child, is_argument || (form->kind == FORM_CALL &&
								 child != form_callee(form)));
		rank = MAX_OF(rank, inner);
	}
	return rank;
}

static size_t highest_rank(const struct route *route, const char *name)
{
	size_t rank = 0;
	vec_each (guard, &route->guards)
		if (guard->name == name || guard->kind == GUARD_ROLE)
			rank = MAX_OF(
				rank,
				MAX_OF(rank_of(guard->at, false),
				       guard->kind == GUARD_ROLE ? rank_of_name(guard->name) : 0));
	return rank;
}

static bool names_rank(const struct form *form, size_t rank)
{
	form_each (child, form)
		if (names_rank(child, rank))
			return true;
	return (form->kind == FORM_TEXT || form->kind == FORM_FIELD) &&
	       rank_of_name(form->name) == rank;
}

/* Any one of a list of roles will do, so one that was on it lets nobody new through. */
static bool had_role(const struct route *before, const char *name, size_t rank)
{
	vec_each (guard, &before->guards)
		if (guard->name == name && name_has_word(name, "role roles") &&
		    names_rank(guard->at, rank))
			return true;
	return false;
}

/* Letting those who may only read do the reading is no flaw. */
static void check_ranks(struct comparison *file, const struct route *route,
			const struct route *before, struct map *told)
{
	vec_each (guard, &route->guards) {
		size_t rank = guard->name && (guard->kind == GUARD_ROLE ||
					      name_has_word(guard->name, "role roles"))
				      ? highest_rank(route, guard->name)
				      : 0;
		if (!rank ||
		    !change_adds(source_change(route->source), guard->at->line,
				 guard->at->end_line) ||
		    rank >= highest_rank(before, guard->name) || !route->changes_state ||
		    had_role(before, guard->name, rank) ||
		    map_find(told, (const void *)&guard->at, sizeof(void *)))
			continue;
		map_insert(told, (const void *)&guard->at, sizeof(void *));
		struct finding finding = access_finding(RULE_AUTHORIZATION, route, guard->name);
		finding.severity = SEVERITY_MEDIUM;
		finding.message = xformat("%s now asks for a lesser role or permission on `%s`, "
					  "which changes something. "
					  "Some whom it turned away now get through.",
					  guard_title(guard), route_title(route));
		finding_add_evidence(&finding, guard->source->path, guard->at->line, "It is here");
		access_send(file, route, &finding);
		return;
	}
}

void check_weakened_guards(struct comparison *file, const struct elsewhere *elsewhere)
{
	auto_map struct map told = {0};
	bool is_told = false;
	for (size_t i = 0; i < file->head.all.len; i++)
		is_told |= file->reported[i];
	struct source *source = file->head.all.len ? file->head.all.items[0].source : NULL;
	/* What a browser checks guards nothing. */
	if (!source || is_told || !file->base.all.len || template_is_known(source->path) ||
	    text_has_word(source_text(source), BROWSER_WORDS))
		return;
	vec_each (route, &file->head.all) {
		const struct route *before = file->before[position_of(file, route)];
		if (before && route_is_served(route))
			check_ranks(file, route, before, &told);
		if (before && before->function && is_edited(route) && !elsewhere->gains_demand &&
		    !(elsewhere->gained >> GUARD_ROLE & 1) &&
		    !file->reported[position_of(file, route)])
			check_demands(file, route, before);
	}
}
