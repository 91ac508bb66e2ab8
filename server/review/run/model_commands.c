#include "server/review/run/model_commands.h"

#include "base/text.h"
#include "sandbox/toolchain/toolchain.h"
#include "server/review/run/agent_policy.h"

/* A reproduction needs only the language, so a project with no build file still gets an image. */
static const char *image_by_language(struct changeset *set)
{
	size_t count = 0;
	const struct change *changes = changeset_changes(set, &count);
	const char *image = NULL;
	for (size_t i = 0; i < count && !image; i++)
		image = toolchain_kind_for(changes[i].path);
	return image;
}

static int open_image(json_t *job, const struct settings *settings, struct changeset *set,
		      struct error *err)
{
	const json_t *own = json_at(job, "settings");
	const char *image = json_text(own, "behavior.image");
	if (!image && !(image = image_by_language(set)))
		return error_set(err, ERR_NOT_FOUND,
				 "no toolchain image fits; set behavior.image in .bulkhead.yml");
	json_set_text(json_at(job, "briefing"), "image", image);
	return toolchain_open(settings->cache_dir, image, err);
}

int model_commands_open(struct policy *policy, json_t *job, const struct settings *settings,
			struct changeset *set)
{
	json_t *briefing = json_at(job, "briefing");
	int64_t most = settings->model.commands;
	auto_error struct error err = {0};
	int fd = most ? open_image(job, settings, set, &err)
		      : error_set(&err, ERR_DENIED, "the operator allows none");
	if (fd < 0) {
		json_set_text(briefing, "no_commands", err.message);
		return -1;
	}
	agent_policy_allow_commands(policy, settings);
	json_set_int(policy->commands, "max", most);
	json_set_int(briefing, "commands", most);
	return fd;
}

void model_commands_fit_tests(struct policy *policy, json_t *job, const struct settings *settings)
{
	int64_t limit_ms = settings->model.timeout_seconds * 1000;
	policy->limits.timeout_ms += (uint32_t)limit_ms;
	json_set_int(job, "time_limit_ms", limit_ms);
	if (policy->commands)
		json_set_int(policy->commands, "max",
			     2 * (int64_t)json_array_size(json_at(job, "briefing.tests")));
}
