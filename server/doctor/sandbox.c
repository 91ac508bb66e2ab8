/* Starts a real VM, and has an agent find a planted flaw in it; then again with the model. */
#include <string.h>

#include "base/pack/changeset.h"
#include "base/text.h"
#include "schema/catalogue.h"
#include "server/doctor/doctor.h"
#include "server/forge/vault_secrets.h"
#include "server/review/run/intake.h"
#include "server/review/run/model_grant.h"
#include "server/review/run/sandbox_settings.h"

#define KVM_FIX                                                                                  \
	"turn on virtualisation in the firmware (on a VM, nested virtualisation), and add this " \
	"user "                                                                                  \
	"to the group kvm"
#define IMAGE_FIX                                                                               \
	"install qemu-system-x86 or Firecracker, and reinstall Bulkhead if its guest image is " \
	"missing"
#define LAYER_FIX "see \"What a host needs\" in docs/sandbox.md"
#define TOOLS_FIX "choose a model that supports tool calls, and turn them on in its server"
#define MODEL_FIX "check url, protocol, name, key, allow_addresses and day_tokens under `model`"
#define MCP_FIX "check its url, key, tools and allow_addresses under `mcp`"

#define AGENT (catalogue_security_agent()->name)
#define TRIAL_TURNS 3
/* Of the context, at three bytes a token: about what a review's first request holds. */
#define TRIAL_BYTES_PER_CONTEXT_TOKEN 2
#define TRIAL_QUESTION "Call the search tool with the text `ping`, and say what it gave."
#define TRIAL_OVERHEAD_BYTES (4 * KIB) /* the instructions and the tools */
#define MCP_SECONDS 60

static const struct sample_file planted = {
	.path = "app.py",
	.head = "import os\nfrom flask import request\n\n\ndef ping():\n    os.system('ping ' + "
		"request.args['host'])\n",
};

static void describe_host(struct doctor *doctor, const struct sandbox_host_info *info)
{
	bool refused = doctor->config && !doctor->settings->sandbox.allow_emulation;
	if (info->emulated)
		doctor_say(doctor, refused ? VERDICT_FAILED : VERDICT_WARNING, "kvm", KVM_FIX,
			   "VMs are emulated, which is no hardware boundary%s",
			   refused ? "; the service refuses that without sandbox.allow_emulation"
				   : "");
	else
		doctor_say(doctor, VERDICT_OK, "kvm", NULL, "a trial guest booted on KVM");
	doctor_say(doctor, VERDICT_OK, "vmm", NULL, "using %s%s%s",
		   sandbox_backend_name(info->backend), info->version ? " " : "",
		   info->version ? info->version : "");
	vec_each (reason, &info->passed_over)
		doctor_say(doctor, VERDICT_OK, "vmm", NULL, "%s", *reason);
	vec_each (layer, &info->missing_layers)
		doctor_say(doctor, VERDICT_WARNING, "isolation", LAYER_FIX, "%s", *layer);
	if (!info->missing_layers.len)
		doctor_say(doctor, VERDICT_OK, "isolation", NULL,
			   "this host has every layer that confines a VMM");
}

/* One run of the security agent on the planted flaw. */
struct trial {
	struct policy policy;
	json_t *input;
	struct intake intake;
	int64_t start_ms, model_tokens;
	char *model_error;
};

static void trial_release(struct trial *trial)
{
	intake_release(&trial->intake);
	json_decref(trial->input);
	free(trial->model_error);
	policy_release(&trial->policy);
}
#define auto_trial __attribute__((cleanup(trial_release)))

/* As long as a review's, so that a server which would cut one is found out. */
static json_t *full_size_question(const struct settings *settings)
{
	size_t bytes = (size_t)settings->model.context_tokens * TRIAL_BYTES_PER_CONTEXT_TOKEN;
	auto_buf struct buf text = BUF_INIT(bytes + KIB);
	buf_add_text(&text, "These lines only fill the context.\n");
	for (size_t line = 1; text.len + TRIAL_OVERHEAD_BYTES < bytes; line++)
		buf_printf(&text, "+%zu total = total + price(items, discount)\n", line);
	buf_add_text(&text, TRIAL_QUESTION);
	return json_string(buf_text(&text));
}

static int trial_prepare(struct trial *trial, const struct settings *settings, bool for_model,
			 struct error *err)
{
	trial->input = json_pack("{ss}", "agent", AGENT);
	trial->intake = for_model ? intake_begin_model(AGENT) : intake_begin(AGENT);
	if (for_model)
		json_object_set_new(trial->input, "briefing",
				    json_pack("{soss}", "question", full_size_question(settings),
					      "no_commands", "this is a trial"));
	return sandbox_settings_policy(&trial->policy, settings, AGENT, err);
}

static int trial_run(struct trial *trial, struct sandbox_host *host, struct error *err)
{
	auto_close int pack_fd = -1;
	auto_close int delta_fd = -1;
	if (changeset_write_samples(&pack_fd, &delta_fd, &planted, 1, err) < 0)
		return -1;
	const struct sandbox_spec spec = {
		.policy = &trial->policy, .pack_fd = pack_fd, .delta_fd = delta_fd};
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = NULL;
	if (sandbox_create(&sandbox, host, &spec, NULL, err) < 0)
		return -1;
	const struct sandbox_job job = {
		.input = trial->input, .on_line = intake_line, .context = &trial->intake};
	int result = sandbox_run(sandbox, &job, NULL, err);
	trial->start_ms = sandbox_info(sandbox)->start_ms;
	trial->model_tokens = sandbox_info(sandbox)->model_usage.total;
	trial->model_error = xstrdup(sandbox_info(sandbox)->model_error);
	return result;
}

static int try_review(struct doctor *doctor, struct sandbox_host *host, struct error *err)
{
	auto_trial struct trial trial = {0};
	if (trial_prepare(&trial, doctor->settings, false, err) < 0 ||
	    trial_run(&trial, host, err) < 0)
		return -1;
	if (!trial.intake.done || !json_array_size(json_at(trial.intake.kept, "findings")))
		return error_set(err, ERR_SYSTEM, "the security agent missed a planted flaw");
	doctor_say(doctor, VERDICT_OK, "guest", NULL,
		   "a VM started in %lld ms, and its agent found a planted flaw",
		   (long long)trial.start_ms);
	return 0;
}

/* From a VM and through the broker, so that the address rules, the proxy and the key are tried. */
static int try_model(struct doctor *doctor, struct sandbox_host *host, struct error *err)
{
	auto_settings struct settings *settings = settings_copy(doctor->settings);
	auto_json json_t *agents = json_pack("[s]", AGENT);
	const struct plan plan = {.agents = agents};
	json_object_set(settings->model.json, "agents", agents);
	json_set_int(settings->model.json, "review_tokens",
		     TRIAL_TURNS *
			     (settings->model.output_tokens + settings->model.context_tokens));
	json_object_del(settings->json, "mcp");
	settings_fill(settings, settings->json);

	auto_trial struct trial trial = {0};
	struct model_grant grant = {0};
	bool ran =
		model_settings_check(doctor->settings, err) == 0 &&
		trial_prepare(&trial, settings, true, err) == 0 &&
		model_grant_open(&grant, &trial.policy, trial.input, settings, &plan, err) == 0 &&
		trial_run(&trial, host, err) == 0;
	model_grant_close(&grant, trial.model_tokens);
	if (!ran)
		return -1;
	const char *missed = json_text(trial.intake.kept, "model.missed");
	if (missed && trial.model_error)
		return error_set(err, ERR_UNAVAILABLE, "%s The server said: %s", missed,
				 trial.model_error);
	if (missed || !trial.model_tokens)
		return error_set(err, ERR_UNAVAILABLE, "%s", missed ? missed : "it was not asked");
	/* A server drops the tools without a word when the model's chat template has none. */
	bool called = json_int(trial.intake.kept, "model.tool_calls") > 0;
	doctor_say(doctor, called ? VERDICT_OK : VERDICT_WARNING, "model",
		   called ? NULL : TOOLS_FIX, "%s answered with %lld tokens, %s",
		   settings->model.name, (long long)trial.model_tokens,
		   called ? "and called a tool and took its result"
			  : "but called no tool when told to; without one it can report nothing");
	return 0;
}

/* Connects as a review would, and lists the tools. None is called, and the model is not asked. */
static int try_mcp(struct doctor *doctor, struct sandbox_host *host, const json_t *server,
		   struct error *err)
{
	auto_settings struct settings *settings = settings_copy(doctor->settings);
	auto_json json_t *agents = json_pack("[s]", AGENT);
	const struct plan plan = {.agents = agents};
	json_t *alone = json_deep_copy(server);
	json_object_del(alone, "agents");
	json_object_set_new(settings->json, "mcp", json_pack("[o]", alone));
	json_object_set(settings->model.json, "agents", agents);
	json_set_int(settings->model.json, "review_tokens", 0);
	json_set_int(settings->model.json, "timeout_seconds", MCP_SECONDS);
	settings_fill(settings, settings->json);

	auto_trial struct trial trial = {0};
	struct model_grant empty = {0};
	if (trial_prepare(&trial, settings, true, err) < 0 ||
	    model_grant_open(&empty, &trial.policy, trial.input, settings, &plan, err) < 0)
		return -1;
	json_set_flag(json_at(trial.input, "model"), "mcp_only", true);
	if (trial_run(&trial, host, err) < 0)
		return -1;
	const char *missed = json_text(trial.intake.kept, "model.missed");
	return missed ? error_set(err, ERR_UNAVAILABLE, "%s", missed) : 0;
}

static void examine_mcp(struct doctor *doctor, struct sandbox_host *host)
{
	json_each (server, doctor->settings->mcp) {
		auto_error struct error err = {0};
		const char *name = json_text(server, "name");
		if (!doctor->settings->model.json)
			doctor_say(doctor, VERDICT_WARNING, "mcp", "set `model`, or remove `mcp`",
				   "%s is unused, since there is no model", name);
		else if (try_mcp(doctor, host, server, &err) < 0)
			doctor_say(doctor, VERDICT_FAILED, "mcp", MCP_FIX, "%s: %s", name,
				   err.message);
		else
			doctor_say(doctor, VERDICT_OK, "mcp", NULL,
				   "%s offers every tool that is allowed", name);
	}
}

void examine_sandbox(struct doctor *doctor)
{
	auto_error struct error err = {0};
	auto_sandbox_settings struct sandbox_settings loaded = {0};
	sandbox_settings_load(&loaded, doctor->settings, doctor->settings->cache_dir);
	loaded.options.launcher = doctor->launcher;
	loaded.options.allow_emulation = true;
	loaded.options.callbacks = (struct sandbox_callbacks){
		doctor->vault, NULL, forge_secrets_from_vault(doctor->vault).read};
	auto_policy struct policy policy = {0};
	CLEANUP(sandbox_host_close) struct sandbox_host *host = NULL;
	if (sandbox_settings_policy(&policy, doctor->settings, AGENT, &err) < 0 ||
	    sandbox_host_open(&host, &loaded.options, &policy, &err) < 0) {
		doctor_say(doctor, VERDICT_FAILED, "vmm", IMAGE_FIX, "%s", err.message);
		return;
	}
	describe_host(doctor, sandbox_host_info(host));
	if (try_review(doctor, host, &err) < 0) {
		doctor_say(doctor, VERDICT_FAILED, "guest", IMAGE_FIX, "%s", err.message);
		return;
	}
	if (doctor->settings->model.json && try_model(doctor, host, &err) < 0)
		doctor_say(doctor, VERDICT_FAILED, "model", MODEL_FIX, "%s", err.message);
	examine_mcp(doctor, host);
}
