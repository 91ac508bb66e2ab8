#include "server/review/consolidate/overlap.h"

#include <string.h>

#include "base/map.h"
#include "schema/catalogue.h"

static const char *overlapped_rule(const struct finding *finding)
{
	const struct rule_entry *rule = catalogue_rule(finding->rule);
	return rule ? yaml_text(rule->yaml, "overlaps") : NULL;
}

static struct map_entry *place(struct map *places, const char *rule, const char *path,
			       uint32_t line)
{
	auto_free char *key = xformat("%s %u %s", rule, line, path);
	return map_insert(places, key, strlen(key));
}

static void drop_if(struct report *report, bool (*is_repeat)(const struct finding *, struct map *),
		    struct map *places)
{
	size_t kept = 0;
	vec_each (reported, &report->findings) {
		if (is_repeat(&reported->finding, places))
			reported_finding_release(reported);
		else
			report->findings.items[kept++] = *reported;
	}
	report->findings.len = kept;
}

static bool has_only_these_uses(const struct finding *finding, struct map *uses)
{
	vec_each (use, &finding->evidence)
		if (!place(uses, finding->rule, use->path, use->line)->value)
			return false;
	return finding->evidence.len > 0;
}

static bool is_listed(const struct finding *finding, struct map *listed)
{
	const char *rule = overlapped_rule(finding);
	return rule && place(listed, rule, finding->path, finding->line)->value;
}

static struct map_entry *graded_place(struct map *places, const char *rule,
				      const struct finding *finding, enum severity severity)
{
	auto_free char *graded = xformat("%s %d", rule, severity);
	return place(places, graded, finding->path, finding->line);
}

static bool is_outranked(const struct finding *finding, struct map *taken)
{
	const char *rule = overlapped_rule(finding);
	for (enum severity above = finding->severity; rule && above <= SEVERITY_CRITICAL; above++)
		if (graded_place(taken, rule, finding, above)->value)
			return true;
	return false;
}

/* A finding that lists no uses stands for those on its own line, unless they are graver. */
static void drop_outranked(struct report *report)
{
	auto_map struct map taken = {0};
	vec_each (reported, &report->findings) {
		const struct finding *finding = &reported->finding;
		if (!finding->evidence.len && finding->side == SIDE_HEAD && !reported->suppressed &&
		    !reported->summary_only)
			graded_place(&taken, finding->rule, finding, finding->severity)->value =
				report;
	}
	drop_if(report, is_outranked, &taken);
}

void overlap_drop(struct report *report, const struct changeset *set)
{
	auto_map struct map added = {0}, listed = {0};
	vec_each (reported, &report->findings) {
		const struct finding *use = &reported->finding;
		const struct change *change = changeset_change(set, use->path);
		if (overlapped_rule(use) && change && change_adds(change, use->line, use->line))
			place(&added, overlapped_rule(use), use->path, use->line)->value = report;
	}
	drop_if(report, has_only_these_uses, &added);
	vec_each (reported, &report->findings)
		vec_each (use, &reported->finding.evidence)
			place(&listed, reported->finding.rule, use->path, use->line)->value =
				report;
	drop_if(report, is_listed, &listed);
	drop_outranked(report);
}
