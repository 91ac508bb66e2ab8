/* Pairs each changed file's routes with the base's, and runs the checks. */
#include "agents/security/access/access.h"

#include <ctype.h>

#include "agents/code/edits.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/code/trim.h"
#include "agents/job/words.h"
#include "agents/security/access/checks.h"
#include "agents/security/access/demands.h"
#include "schema/catalogue.h"

#define MAX_KEPT_BYTES (512 * KIB)

/* A file with none of these has nothing to check, and is not parsed. */
#define STEMS                                                                                   \
	"auth login user admin permi role csrf forgery access 401 403 forbid req.body request " \
	"post route mapping controller redirect viewset"

struct finding access_finding(const char *rule, const struct route *route, const char *subject)
{
	auto_free char *anchor = xformat("%s %s", *route->path ? route_title(route) : "", subject);
	const struct rule_entry *entry = catalogue_rule(rule);
	struct finding finding = remark(rule, entry->severity, route->source, route->at->line,
					route->at->line, anchor);
	free(finding.symbol);
	finding.symbol = xformat("%s.%s", route->owner, route->name);
	finding.cwe = entry->cwe;
	finding.fix = xstrdup(entry->fix);
	return finding;
}

void access_send(struct comparison *file, const struct route *route, struct finding *finding)
{
	if (text_equal(finding->rule, RULE_AUTHORIZATION))
		file->reported[position_of(file, route)] = true;
	if (source_role(route->source) == FILE_ROLE_PRODUCTION)
		remark_send(file->index, finding);
	else
		finding_release(finding);
}

const char *guard_title(const struct guard *guard)
{
	auto_free char *title = guard->name ? xformat("`%s`", guard->name)
					    : xstrdup("the test that turns others away");
	return name_of(title);
}

const struct guard *same_guard(const struct route *route, const struct guard *guard)
{
	for (size_t i = 0; route && i < route->guards.len; i++) {
		const struct guard *other = &route->guards.items[i];
		bool same_effect = other->kind == guard->kind || other->kind <= GUARD_NONE ||
				   guard->kind <= GUARD_NONE;
		if (other->identity == guard->identity && !other->is_idle && same_effect)
			return other;
	}
	return NULL;
}

bool route_limits_access(const struct route *route)
{
	return route_guard(route, GUARD_SIGN_IN) || route_guard(route, GUARD_ROLE);
}

bool route_holds_private_data(const struct route *route)
{
	return (terms_of_words(route->source, route->path) |
		terms_of_words(route->source, route->name)) &
	       TERM_PRIVATE_ROUTES;
}

struct definition find_model(struct source *from, const char *model)
{
	auto_free char *class = xstrdup(model + strspn(model, "$@"));
	class[0] = (char)toupper((unsigned char)class[0]);
	return find_definition_named(from, name_of(class));
}

static void comparison_release(struct comparison *file)
{
	routes_release(&file->head);
	routes_release(&file->base);
	free((void *)file->before);
	free(file->reported);
}
#define auto_comparison __attribute__((cleanup(comparison_release)))

/* By all that names it, then by its path alone, then by its handler alone. */
static struct map_entry *slot_for(struct map *slots, const struct route *route, int round)
{
	const void *key[] = {round < 2 ? route->path : NULL, round < 2 ? route->method : NULL,
			     round != 1 ? route->name : NULL, round == 0 ? route->owner : NULL,
			     route->kind == ROUTE_MOUNT ? slots : NULL};
	bool is_named = round == 0 || *(round == 1 ? route->path : route->name);
	return is_named ? map_insert(slots, (const void *)key, sizeof(key)) : NULL;
}

/* Routes that are named alike, as in two groups, pair off in order if they are as many. */
static void pair_routes(struct comparison *file, int round, bool *taken)
{
	typedef VEC(struct route *) route_list;
	struct alike {
		route_list head, base;
	};
	auto_map struct map slots = {0};
	for (int side = 0; side < 2; side++)
		vec_each (route, side ? &file->base.all : &file->head.all) {
			bool is_paired = side ? taken[route - file->base.all.items]
					      : file->before[position_of(file, route)] != NULL;
			struct map_entry *slot = is_paired ? NULL : slot_for(&slots, route, round);
			if (!slot)
				continue;
			struct alike *alike = slot->value =
				slot->value ?: xcalloc(1, sizeof(*alike));
			vec_push(side ? &alike->base : &alike->head, route);
		}
	map_each (slot, &slots) {
		auto_free struct alike *alike = slot->value;
		for (size_t i = 0; alike->head.len == alike->base.len && i < alike->head.len; i++) {
			file->before[position_of(file, alike->head.items[i])] =
				alike->base.items[i];
			taken[alike->base.items[i] - file->base.all.items] = true;
		}
		vec_release(&alike->head);
		vec_release(&alike->base);
	}
}

static struct comparison compare(struct index *index, const struct change *change)
{
	struct comparison file = {
		.index = index,
		.head = routes_read(change->new_file ? view_find(&index->head, change->path)
						     : NULL),
		.base = routes_read(change->old_file ? view_find(&index->base, change->old_path)
						     : NULL)};
	file.before = (struct route **)xcalloc(file.head.all.len + 1, sizeof(void *));
	file.reported = xcalloc(file.head.all.len + 1, sizeof(bool));
	auto_free bool *taken = xcalloc(file.base.all.len + 1, sizeof(bool));
	for (int round = 0; round < 3; round++)
		pair_routes(&file, round, taken);
	return file;
}

static void note_owner(const char *text, size_t len, uint32_t line, void *found)
{
	auto_free char *copy = xmemdup(text, len);
	*(bool *)found = *(bool *)found || name_has_word(copy, OWNER_IDS);
}

static bool may_matter(struct source *source)
{
	if (!source || !source_language(source) || source_is_in_test_suite(source) ||
	    !source_is_own_code(source, source->language->family) || source_is_plainly_test(source))
		return false;
	/* What a browser checks guards nothing. */
	if (strstr(source_text(source), "@angular/core") ||
	    strstr(source_text(source), "useState("))
		return false;
	const char *cursor = STEMS, *word = NULL;
	for (size_t len; (len = words_next(&cursor, &word));)
		if (strcasestr(source_text(source), name_of_bytes(word, len)))
			return true;
	bool edits_owner = false;
	edits_each_line(source, note_owner, &edits_owner);
	return edits_owner;
}

int access_review(struct index *index, struct error *err)
{
	struct job *job = index->job;
	auto_vec VEC(const struct change *) changes = {0};
	for (const struct change *change = job->changes; change < job->changes + job->change_count;
	     change++)
		if (!job_ignores(job, change->path) &&
		    ((change->new_file && may_matter(view_find(&index->head, change->path))) ||
		     (change->old_file && may_matter(view_find(&index->base, change->old_path)))))
			vec_push(&changes, change);

	size_t bytes = 0;
	vec_each (change, &changes)
		bytes += ((*change)->new_file ?: (*change)->old_file)->size;
	struct elsewhere elsewhere = {0};
	/* A small change's routes are read once. A large one's forms may not all fit in memory. */
	bool is_small = bytes < MAX_KEPT_BYTES;
	auto_vec VEC(struct comparison) kept = {0};
	for (size_t i = 0; i < changes.len && !changeset_info(job->set)->empty_base; i++) {
		if (!is_small)
			index_trim_for(index, view_find(&index->head, changes.items[i]->path));
		auto_comparison struct comparison file = compare(index, changes.items[i]);
		note_gained_guards(&file, &elsewhere);
		note_gained_demands(&file, &elsewhere);
		if (is_small) {
			vec_push(&kept, file);
			file = (struct comparison){0};
		}
	}
	for (size_t i = 0; i < changes.len; i++) {
		if (!kept.len)
			index_trim_for(index, view_find(&index->head, changes.items[i]->path));
		auto_comparison struct comparison file =
			kept.len ? kept.items[i] : compare(index, changes.items[i]);
		check_removed_guards(&file, &elsewhere);
		check_neighbours(&file, &elsewhere);
		check_mounts(&file);
		check_changes_on_get(&file);
		check_local_urls(&file);
		check_owners(&file);
		check_claimed_users(&file);
		check_generic_views(&file);
		check_claimed_rights(&file);
		check_privileged_routes(&file, &elsewhere);
		check_unprotected_forms(&file);
		check_sign_in(&file);
		check_mass_assignment(&file);
		check_weakened_guards(&file, &elsewhere);
	}
	map_release(&elsewhere.unguarded);
	return index_check(index, err);
}
