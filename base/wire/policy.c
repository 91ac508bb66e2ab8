#include "base/wire/policy.h"

#include <stddef.h>

#include "base/text.h"
#include "base/wire/egress.h"

#define USUAL_MAX_COMMANDS 64

#define LIMIT(name, least, usual, most)                                         \
	{                                                                       \
#name, offsetof(struct policy_limits, name), least, usual, most \
	}

static const struct limit {
	const char *name;
	size_t offset;
	uint32_t least, usual, most;
} limits[] = {
	LIMIT(memory_mib, 256, 1024, 65536),
	LIMIT(cpus, 1, 1, 32),
	LIMIT(timeout_ms, 1, 300 * 1000, 86400 * 1000),
	LIMIT(report_kib, 1, 32 * 1024, 1024 * 1024),
	LIMIT(log_kib, 1, 256, 64 * 1024),
	LIMIT(scratch_mib, 0, 0, 65536),
	LIMIT(processes, 1, 512, 32768),
};

static uint32_t get_limit(const struct policy *policy, const struct limit *limit)
{
	return *(const uint32_t *)((const char *)&policy->limits + limit->offset);
}

static void set_limit(struct policy *policy, const struct limit *limit, uint32_t value)
{
	*(uint32_t *)((char *)&policy->limits + limit->offset) = value;
}

static int check_limit(const struct limit *limit, int64_t value, struct error *err)
{
	if (value < limit->least || value > limit->most)
		return error_set(err, ERR_INPUT, "the sandbox's %s must be from %u to %u",
				 limit->name, limit->least, limit->most);
	return 0;
}

void policy_init(struct policy *policy, const char *agent)
{
	*policy = (struct policy){.agent = xstrdup(agent)};
	for (size_t i = 0; i < COUNT_OF(limits); i++)
		set_limit(policy, &limits[i], limits[i].usual);
}

void policy_allow_commands(struct policy *policy, const json_t *settings)
{
	json_decref(policy->commands);
	policy->commands = json_pack("{si s[sssssss] s[sss]}", "max", USUAL_MAX_COMMANDS,
				     "read_only", "/bin", "/etc", "/lib", "/lib64", "/opt", "/sbin",
				     "/usr", "writable", "/dev/shm", "/tmp", "/var/tmp");
	auto_json json_t *given = json_deep_copy(settings);
	json_object_update_existing(policy->commands, given);
	json_array_append_new(json_at(policy->commands, "writable"), json_string(POLICY_WORK_DIR));
	json_array_append_new(json_at(policy->commands, "writable"), json_string(POLICY_HOME_DIR));
}

static bool is_within(const char *path, const char *folder)
{
	return text_starts_with(path, folder) &&
	       (!path[strlen(folder)] || path[strlen(folder)] == '/');
}

static bool is_plain_path(const char *path)
{
	auto_free char *closed = xformat("%s/", path);
	return *path == '/' && !strstr(closed, "//") && !strstr(closed, "/./") &&
	       !strstr(closed, "/../") && !is_within(path, "/proc") &&
	       (!is_within(path, "/dev") || text_equal(path, "/dev/shm"));
}

static int check_paths(const json_t *commands, const char *list, struct error *err)
{
	json_each (entry, json_at(commands, list)) {
		const char *path = json_is_string(entry) ? json_string_value(entry) : "";
		if (!is_plain_path(path))
			return error_set(
				err, ERR_INPUT,
				"%s: \"%s\" must be a plain absolute path, outside /proc and /dev",
				list, path);
		/* Root mounts these, and must never follow a link that a command has made. */
		json_each (other, json_at(commands, "writable"))
			if (other != entry && json_is_string(other) &&
			    is_within(path, json_string_value(other)))
				return error_set(err, ERR_INPUT,
						 "%s: %s is within the writable folder %s", list,
						 path, json_string_value(other));
	}
	return 0;
}

int policy_check(const struct policy *policy, struct error *err)
{
	if (!policy->agent || !text_is_name(policy->agent))
		return error_set(err, ERR_INPUT, "the policy has no valid agent name");
	for (size_t i = 0; i < COUNT_OF(limits); i++)
		if (check_limit(&limits[i], get_limit(policy, &limits[i]), err) < 0)
			return -1;
	if (check_paths(policy->commands, "read_only", err) < 0)
		return -1;
	return check_paths(policy->commands, "writable", err);
}

json_t *policy_to_json(const struct policy *policy)
{
	json_t *object = json_object();
	json_set_text(object, "agent", policy->agent);
	for (size_t i = 0; i < COUNT_OF(limits); i++)
		json_set_int(object, limits[i].name, get_limit(policy, &limits[i]));
	if (policy->egress)
		json_object_set_new(object, "egress", json_deep_copy(policy->egress));
	if (policy->commands)
		json_object_set_new(object, "commands", json_deep_copy(policy->commands));
	return object;
}

json_t *policy_for_guest(const struct policy *policy)
{
	json_t *object = policy_to_json(policy);
	if (policy->egress)
		json_object_set_new(object, "egress", egress_for_guest(policy->egress));
	return object;
}

int policy_from_json(struct policy *out, const json_t *object, struct error *err)
{
	auto_policy struct policy policy = {.agent = xstrdup(json_text(object, "agent")),
					    .egress = json_deep_copy(json_at(object, "egress")),
					    .commands =
						    json_deep_copy(json_at(object, "commands"))};
	for (size_t i = 0; i < COUNT_OF(limits); i++) {
		int64_t value = json_int(object, limits[i].name);
		if (check_limit(&limits[i], value, err) < 0)
			return -1;
		set_limit(&policy, &limits[i], (uint32_t)value);
	}
	if (policy_check(&policy, err) < 0)
		return -1;
	*out = policy;
	policy = (struct policy){0};
	return 0;
}

void policy_release(struct policy *policy)
{
	free(policy->agent);
	json_decref(policy->egress);
	json_decref(policy->commands);
	*policy = (struct policy){0};
}
