/* Pinned versions that an advisory covers. The job's "advisories" are those of the operator's OSV
 * export that may matter: see server/review/run/advisories.h. */
#include "agents/security/supply/check.h"
#include "base/wire/advisory.h"

static const struct supply_rule vulnerable = {"security/vulnerable-dependency", 1395,
					      "Use a version that the advisory does not cover."};

/* Events need not be sorted: the last one at or below the version decides. */
static bool range_covers(const json_t *events, const char *version, const struct registry *registry,
			 const char **fixed)
{
	const char *nearest = NULL;
	bool covered = false;
	*fixed = NULL;
	json_each (event, events) {
		const char *start = json_text(event, "introduced"),
			   *fix = json_text(event, "fixed");
		const char *last = json_text(event, "last_affected");
		const char *bound = start ? start : fix ? fix : last;
		if (!bound)
			continue;
		int order =
			text_equal(start, "0") ? -1 : registry->compare_versions(bound, version);
		if (order > 0 && fix && (!*fixed || registry->compare_versions(fix, *fixed) < 0))
			*fixed = fix;
		if (order > 0 || (order == 0 && last))
			continue;
		if (!nearest || text_equal(nearest, "0") ||
		    (!text_equal(start, "0") && registry->compare_versions(bound, nearest) >= 0)) {
			nearest = bound;
			covered = start;
		}
	}
	return covered;
}

static bool advisory_covers(const json_t *advisory, const char *version,
			    const struct registry *registry, const char **fixed)
{
	json_each (events, json_at(advisory, "ranges"))
		if (range_covers(events, version, registry, fixed))
			return true;
	*fixed = NULL;
	json_each (listed, json_at(advisory, "versions"))
		if (json_is_string(listed) &&
		    registry->compare_versions(json_string_value(listed), version) == 0)
			return true;
	return false;
}

static void note_advisory(struct side *side, const struct pin *pin, const json_t *advisory,
			  const char *fixed)
{
	enum severity severity = SEVERITY_MEDIUM;
	severity_parse(json_text_or(advisory, "severity", "medium"), &severity);
	const char *id = json_text_or(advisory, "id", ""),
		   *summary = json_text(advisory, "summary");
	auto_free char *tokens = xformat("%s %s", pin->name, id);
	struct finding *finding =
		side_note(side, &vulnerable, side_is_sample(side) ? SEVERITY_LOW : severity,
			  pin->line, tokens, "`%s` %s has a known vulnerability, %s%s%s", pin->name,
			  pin->version, id, summary ? ": " : ".", summary ? summary : "");
	if (fixed) {
		free(finding->fix);
		finding->fix = xformat("Upgrade to %s or later.", fixed);
	}
}

static void check_pin(struct side *side, struct lockfile *lock, const struct pin *pin,
		      const json_t *advisories)
{
	auto_strings strings told = {0};
	json_each (advisory, advisories) {
		const char *id = json_text_or(advisory, "id", ""), *fixed = NULL;
		if (strings_contain(&told, id) ||
		    !advisory_covers(advisory, pin->version, lock->registry, &fixed))
			continue;
		if (side_is_full(side) ||
		    lockfile_source_of(lock, pin, side->job->set,
				       side->is_head ? TREE_HEAD : TREE_BASE) != PIN_REGISTRY)
			return;
		/* Several databases describe one flaw. */
		strings_add(&told, id);
		json_each (alias, json_at(advisory, "aliases"))
			if (json_is_string(alias))
				strings_add(&told, json_string_value(alias));
		note_advisory(side, pin, advisory, fixed);
	}
}

/* A new object, from each package's name to its advisories. */
static json_t *group_by_package(const json_t *advisories, const struct registry *registry)
{
	json_t *groups = json_object();
	json_each (advisory, advisories) {
		if (!text_equal(json_text(advisory, "ecosystem"), registry->name))
			continue;
		auto_free char *name = xstrdup(json_text_or(advisory, "package", ""));
		if (registry->normalise_name)
			registry->normalise_name(name);
		if (!json_object_get(groups, name))
			json_object_set_new(groups, name, json_array());
		json_array_append(json_object_get(groups, name), advisory);
	}
	return groups;
}

/* The host chose the advisories by the file's words, and so none for a name that is disguised. */
static void check_names_are_plain(struct side *side, const struct lockfile *lock)
{
	const struct advisory_ecosystem *ecosystem = advisory_ecosystem_named(lock->registry->name);
	auto_map struct map words = {0};
	advisory_words_add(&words, ecosystem, side->text);
	vec_each (pin, &lock->pins)
		if (!advisory_words_name(&words, ecosystem, pin->name)) {
			auto_free char *reason = xformat(
				"line %u does not spell out its package's name, so it was not "
				"checked for advisories",
				pin->line);
			side_skip(side, true, reason);
			return;
		}
}

void check_advisories(struct side *side)
{
	const json_t *advisories = json_at(side->job->request, "advisories");
	struct lockfile *lock = advisories ? side_lockfile(side) : NULL;
	if (!lock || !lock->pins.len)
		return;
	if (side->is_head)
		check_names_are_plain(side, lock);
	auto_json json_t *groups = group_by_package(advisories, lock->registry);
	vec_each (pin, &lock->pins)
		check_pin(side, lock, pin, json_object_get(groups, pin->name));
}
