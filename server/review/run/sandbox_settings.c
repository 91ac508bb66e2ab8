#include "server/review/run/sandbox_settings.h"

#include "base/log.h"
#include "schema/catalogue.h"
#include "server/review/run/agent_policy.h"
#include "server/review/run/model_grant.h"

void sandbox_settings_load(struct sandbox_settings *out, const struct settings *settings,
			   const char *state_dir)
{
	const char *shared = settings->sandbox.template_dir ? settings->sandbox.template_dir
							    : getenv("BULKHEAD_TEMPLATE_DIR");
	*out = (struct sandbox_settings){
		.template_dir =
			shared && *shared ? xstrdup(shared) : xformat("%s/templates", state_dir),
		.run_dir = xformat("%s/sandboxes", state_dir),
	};
	out->options = (struct sandbox_options){
		.allow_emulation = settings->sandbox.allow_emulation,
		.image_dir = settings->sandbox.image_dir,
		.template_dir = out->template_dir,
		.run_dir = out->run_dir,
		.qemu = settings->sandbox.qemu,
		.firecracker = settings->sandbox.firecracker,
		.jail_helper = settings->sandbox.jail_helper,
		.cgroup = settings->sandbox.cgroup,
	};
	sandbox_backend_parse(settings->sandbox.backend, &out->options.backend);
}

void sandbox_settings_release(struct sandbox_settings *loaded)
{
	free(loaded->template_dir);
	free(loaded->run_dir);
	*loaded = (struct sandbox_settings){0};
}

int sandbox_settings_check(const struct settings *settings, struct error *err)
{
	/* Making each agent's policy finds the mistakes in `egress` and `commands`. */
	for (const struct agent_entry *agent = catalogue_agents(); agent->name; agent++) {
		auto_policy struct policy tried = {0};
		if (agent_policy(&tried, settings, &(struct plan){0}, agent->name, err) < 0)
			return -1;
	}
	return agent_policy_check_names(settings, err) < 0 ? -1
							   : model_settings_check(settings, err);
}

int sandbox_settings_open(struct sandbox_host **out, const struct sandbox_settings *loaded,
			  const struct settings *settings, struct error *err)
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

int sandbox_settings_policy(struct policy *out, const struct settings *settings, const char *agent,
			    struct error *err)
{
	policy_init(out, agent);
	out->limits.memory_mib = (uint32_t)settings->sandbox.memory_mib;
	out->limits.cpus = (uint32_t)settings->sandbox.cpus;
	out->limits.timeout_ms = (uint32_t)settings->sandbox.timeout_seconds * 1000;
	out->limits.report_kib = (uint32_t)settings->sandbox.report_mib * 1024;
	return policy_check(out, err);
}
