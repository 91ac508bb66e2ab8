#include "server/review/plan/linters.h"

#include "base/text.h"
#include "server/review/run/egress_settings.h"
#include "server/settings/settings.h"

const json_t *linter_named(const struct settings *settings, const char *agent)
{
	json_each (linter, settings->linters)
		if (text_equal(json_text(linter, "name"), agent))
			return linter;
	return NULL;
}

json_t *agent_names(const struct settings *settings)
{
	auto_json json_t *schema = repository_schema();
	json_t *names = json_deep_copy(json_at(schema, "properties.agents.items.enum"));
	json_each (linter, settings->linters)
		json_array_append_new(names, json_string(json_text(linter, "name")));
	return names;
}

int linters_check(const struct settings *settings, struct error *err)
{
	auto_json json_t *taken = agent_names(&(struct settings){0});
	json_each (linter, settings->linters) {
		const char *name = json_text(linter, "name");
		if (json_contains_text(taken, name))
			return error_set(err, ERR_INPUT,
					 "linters: there is already an agent named %s", name);
		json_array_append_new(taken, json_string(name));
	}
	return 0;
}

static bool has_work(const json_t *linter, const struct plan *plan, const struct changeset *set)
{
	size_t count = 0;
	const struct change *changes = changeset_changes(set, &count);
	for (size_t i = 0; i < count; i++)
		if (changes[i].new_file &&
		    json_matches_path(json_at(linter, "files"), changes[i].path) &&
		    !json_matches_path(plan->settings.ignore, changes[i].path))
			return true;
	return false;
}

void linters_add_to_plan(const struct plan *plan, const struct settings *settings,
			 const struct changeset *set)
{
	json_each (linter, settings->linters)
		if (covers_repository(linter, plan->forge, plan->repository) &&
		    has_work(linter, plan, set))
			json_array_append_new(plan->agents, json_string(json_text(linter, "name")));
}
