#include "server/review/publish/conduct.h"

#include <ctype.h>

#include "base/text.h"
#include "server/review/publish/publish.h"

#define DEFAULT_MAX_INLINE 10

static bool on_by_default(const json_t *settings, const char *path)
{
	return !json_is_false(json_at(settings, path));
}

struct conduct conduct_read(const json_t *operator_settings, const json_t *effective)
{
	const json_t *max_inline = json_at(effective, "comments.max_inline");
	struct conduct conduct = {
		.shadow = json_flag(operator_settings, "shadow") || json_flag(effective, "shadow"),
		.drafts = json_flag(effective, "drafts"),
		.max_inline =
			max_inline ? (size_t)json_integer_value(max_inline) : DEFAULT_MAX_INLINE,
		.suggestions = on_by_default(effective, "comments.suggestions"),
		.diagram = on_by_default(effective, "comments.diagram"),
		.gating = json_flag(effective, "gate.enabled"),
		.author_may_dismiss = on_by_default(operator_settings, "gate.author_may_dismiss") &&
				      on_by_default(effective, "gate.author_may_dismiss"),
		.model_findings_gate = json_flag(operator_settings, "gate.model_findings") &&
				       json_flag(effective, "gate.model_findings"),
	};
	if (!severity_parse(json_text_or(effective, "gate.severity", ""), &conduct.gate_severity))
		conduct.gate_severity = SEVERITY_HIGH;
	return conduct;
}

static char *folded(const char *text, bool ignore_case)
{
	char *copy = xstrdup(text ? text : "");
	for (char *at = copy; ignore_case && *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return copy;
}

static bool any_matches(const json_t *patterns, const char *name, bool ignore_case)
{
	auto_free char *subject = folded(name, ignore_case);
	size_t i;
	json_t *item;
	json_array_foreach (patterns, i, item) {
		auto_free char *pattern = folded(json_string_value(item), ignore_case);
		/* As a pattern, "renovate[bot]" would not match itself. */
		if (text_equal(pattern, subject) || glob_matches(pattern, subject))
			return true;
	}
	return false;
}

static bool filter_admits(const json_t *filter, const char *name, bool ignore_case)
{
	const json_t *only = json_at(filter, "only");
	return (json_array_size(only) == 0 || any_matches(only, name, ignore_case)) &&
	       !any_matches(json_at(filter, "except"), name, ignore_case);
}

const char *publish_excludes(const json_t *watch, const char *repository)
{
	if (filter_admits(watch, repository, true))
		return NULL;
	return "the `watch` setting leaves this repository out";
}

const char *conduct_filter(const json_t *effective, const struct forge_pull *pull)
{
	if (pull->author.bot && !on_by_default(effective, "authors.bots"))
		return "the `authors` setting leaves bots out";
	if (!filter_admits(json_at(effective, "authors"), pull->author.login, true))
		return "the `authors` setting leaves this author out";
	if (!filter_admits(json_at(effective, "branches"), pull->target_branch, false))
		return "the `branches` setting leaves this target branch out";
	return NULL;
}

bool conduct_is_severe(const struct conduct *conduct, const struct tracked_finding *finding)
{
	return finding->severity >= (int64_t)conduct->gate_severity &&
	       (!finding->from_model || conduct->model_findings_gate);
}

bool conduct_gates(const struct conduct *conduct, const struct tracked_finding *finding)
{
	return conduct->gating && conduct_is_severe(conduct, finding);
}

bool conduct_is_open(const struct conduct *conduct, const struct tracked_finding *finding)
{
	return !finding->gone_in && !finding->dismissal.by &&
	       (!finding->suppressed || conduct_gates(conduct, finding));
}
