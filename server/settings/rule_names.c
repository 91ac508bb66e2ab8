#include "server/settings/rule_names.h"

#include "base/text.h"
#include "schema/catalogue.h"

#define MAX_NAME_BYTES 200
#define MODEL_RULE "model"

void rule_names_add_own(strings *own, const char *text, size_t len)
{
	auto_arena struct arena arena = {0};
	auto_error struct error broken = {0};
	const struct yaml_value *file = NULL;
	if (yaml_tree_parse(&file, &arena, "rules", text, len, &broken) < 0)
		return;
	const struct yaml_value *flaws = yaml_get(file, "flaws");
	/* One flaw needs no list around it. */
	bool is_list = flaws && flaws->kind == YAML_KIND_LIST;
	for (size_t i = 0; i < (is_list ? flaws->count : 1); i++) {
		const char *name = yaml_text(is_list ? &flaws->items[i] : flaws, "name");
		if (name)
			vec_push(own, xformat("%s/%s", catalogue_security_agent()->name, name));
	}
}

static bool matches_a_rule(const char *pattern, const strings *own)
{
	for (const char *const *rule = catalogue_rule_names(); *rule; rule++)
		if (glob_matches(pattern, *rule))
			return true;
	for (const struct agent_entry *agent = catalogue_agents(); agent->name; agent++) {
		auto_free char *models = xformat("%s/" MODEL_RULE, agent->name);
		if (glob_matches(pattern, models))
			return true;
	}
	for (size_t i = 0; own && i < own->len; i++)
		if (glob_matches(pattern, own->items[i]))
			return true;
	return text_equal(pattern, "*");
}

static bool is_slip_of(const char *written, const char *meant)
{
	return text_distance(written, meant) <= MAX_OF(strlen(meant) / 4, 1);
}

/* A linter's rules, and the own rules of a repository that is not at hand, cannot be listed. */
static bool may_be_unlisted(const char *pattern, const char *nearest, const strings *own)
{
	const struct agent_entry *agent = catalogue_agent_of(pattern);
	if (agent->name)
		return agent->own_rules && !own &&
		       !(nearest && is_slip_of(path_name(pattern), path_name(nearest)));
	auto_free char *prefix = path_parent(pattern);
	for (agent = catalogue_agents(); agent->name; agent++)
		if (is_slip_of(prefix, agent->name))
			return false;
	return *prefix || strstr(pattern, "**");
}

static void check_rules(strings *messages, const json_t *rules, const strings *own)
{
	const char *pattern;
	json_t *word;
	json_object_foreach ((json_t *)rules, pattern, word) {
		if (matches_a_rule(pattern, own))
			continue;
		auto_free char *name =
			xmemdup(pattern, utf8_prefix(pattern, strlen(pattern), MAX_NAME_BYTES));
		const char *nearest = catalogue_nearest_rule(name);
		if (may_be_unlisted(name, nearest, own))
			continue;
		vec_push(
			messages,
			nearest ? xformat("there is no rule `%s`; did you mean `%s`?", name,
					  nearest)
				: xformat("there is no rule `%s`; `bulkhead rules list` names them",
					  name));
	}
}

void rule_names_check(strings *messages, const json_t *layer, const strings *own)
{
	check_rules(messages, json_at(layer, "rules"), own);
	json_each (entry, json_at(layer, "paths"))
		check_rules(messages, json_at(entry, "rules"), own);
}
