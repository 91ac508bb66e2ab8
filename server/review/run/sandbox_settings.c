#include "server/review/run/sandbox_settings.h"

#include "base/log.h"
#include "schema/catalogue.h"
#include "server/review/run/agent_policy.h"
#include "server/review/run/model_grant.h"

void sandbox_settings_load(struct sandbox_settings *out, const json_t *settings,
			   const char *state_dir)
{
	const json_t *sandbox = json_at(settings, "sandbox");
	const char *shared = json_text_or(sandbox, "template_dir", getenv("BULKHEAD_TEMPLATE_DIR"));
	*out = (struct sandbox_settings){
		.template_dir =
			shared && *shared ? xstrdup(shared) : xformat("%s/templates", state_dir),
		.run_dir = xformat("%s/sandboxes", state_dir),
	};
	out->options = (struct sandbox_options){
		.allow_emulation = json_flag(sandbox, "allow_emulation"),
		.image_dir = json_text(sandbox, "image_dir"),
		.template_dir = out->template_dir,
		.run_dir = out->run_dir,
		.qemu = json_text(sandbox, "qemu"),
		.firecracker = json_text(sandbox, "firecracker"),
		.jail_helper = json_text(sandbox, "jail_helper"),
		.cgroup = json_text(sandbox, "cgroup"),
	};
	sandbox_backend_parse(json_text_or(sandbox, "backend", "auto"), &out->options.backend);
}

void sandbox_settings_release(struct sandbox_settings *loaded)
{
	free(loaded->template_dir);
	free(loaded->run_dir);
	*loaded = (struct sandbox_settings){0};
}

int sandbox_settings_check(const json_t *settings, struct error *err)
{
	/* Making each agent's policy finds the mistakes in `egress` and `commands`. */
	for (const struct agent_entry *agent = catalogue_agents(); agent->name; agent++) {
		auto_policy struct policy tried = {0};
		if (agent_policy(&tried, settings, NULL, agent->name, err) < 0)
			return -1;
	}
	return model_settings_check(settings, err);
}

int sandbox_settings_open(struct sandbox_host **out, const struct sandbox_settings *loaded,
			  const json_t *settings, struct error *err)
{
	auto_policy struct policy usual = {0};
	if (sandbox_settings_check(settings, err) < 0 ||
	    sandbox_settings_policy(&usual, settings, catalogue_agents()->name, err) < 0 ||
	    sandbox_host_open(out, &loaded->options, &usual, err) < 0)
		return -1;
	const struct sandbox_host_info *info = sandbox_host_info(*out);
	vec_each (reason, &info->passed_over)
		log_debug("%s", *reason);
	vec_each (layer, &info->missing_layers)
		log_warning("%s", *layer);
	if (info->emulated)
		log_warning("the VMs run under emulation, which is no hardware boundary");
	return 0;
}

static void override(uint32_t *limit, const json_t *settings, const char *path, uint32_t scale)
{
	if (json_at(settings, path))
		*limit = (uint32_t)json_int(settings, path) * scale;
}

int sandbox_settings_policy(struct policy *out, const json_t *settings, const char *agent,
			    struct error *err)
{
	policy_init(out, agent);
	override(&out->limits.memory_mib, settings, "sandbox.memory_mib", 1);
	override(&out->limits.cpus, settings, "sandbox.cpus", 1);
	override(&out->limits.timeout_ms, settings, "sandbox.timeout_seconds", 1000);
	override(&out->limits.report_kib, settings, "sandbox.report_mib", 1024);
	return policy_check(out, err);
}
