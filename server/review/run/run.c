/* Runs one agent in a sandbox of its own. */
#include <fcntl.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/secret/mask.h"
#include "base/text.h"
#include "sandbox/toolchain/toolchain.h"
#include "schema/catalogue.h"
#include "server/review/plan/linters.h"
#include "server/review/review.h"
#include "server/review/run/advisories.h"
#include "server/review/run/agent_policy.h"
#include "server/review/run/indexing.h"
#include "server/review/run/install_cache.h"
#include "server/review/run/intake.h"
#include "server/review/run/model_commands.h"
#include "server/review/run/model_grant.h"
#include "server/review/run/sandbox_settings.h"
#include "server/review/run/toolchains.h"

#define LOG_KEPT_BYTES (8 * KIB)

struct attempt {
	const struct review_host *host;
	const struct review_run *run;
	const struct plan *plan;
	const json_t *fetched;
	int pack_fd, delta_fd;
	struct intake intake;
	json_t *result;
	struct model_grant model;
	struct model_usage model_usage;
};

static json_t *describe_sandbox(const struct sandbox_info *info)
{
	json_t *object = json_object();
	json_set_text(object, "backend", info->backend);
	json_set_text(object, "accel", info->accel);
	json_set_int(object, "start_ms", info->start_ms);
	json_set_text(object, "nonce", info->nonce);
	json_set_flag(object, "resumed", info->resumed);
	json_set_text(object, "fresh_reason", info->fresh_reason);
	return object;
}

static int run_job(struct attempt *attempt, struct sandbox *sandbox, const json_t *input,
		   struct error *err)
{
	auto_buf struct buf log = BUF_INIT(LOG_KEPT_BYTES);
	attempt->intake.transcribe = attempt->run->transcribe;
	attempt->intake.context = attempt->run->job_context;
	const struct sandbox_job job = {
		.input = input, .on_line = intake_line, .context = &attempt->intake, .log = &log};
	int result = sandbox_run(sandbox, &job, attempt->run->cancel, err);
	auto_free char *said = mask_secrets(buf_text(&log));
	if (*said)
		log_debug("%s said: %s", attempt->run->agent, said);
	attempt->model_usage = sandbox_info(sandbox)->model_usage;
	if (sandbox_info(sandbox)->model_error)
		log_warning("%s: the model's server answered %s", attempt->run->agent,
			    sandbox_info(sandbox)->model_error);
	if (result == 0 && !attempt->intake.done)
		return error_set(err, ERR_INPUT, "the report stops before its end");
	return result;
}

/* A VM that cannot be saved costs the next push some time, and nothing else. */
static void pause_sandbox(const struct attempt *attempt, struct sandbox *sandbox,
			  const struct sandbox_snapshot *snapshot)
{
	auto_error struct error err = {0};
	bool paused = sandbox_pause(sandbox, snapshot, attempt->run->cancel, &err) == 0;
	json_set_flag(attempt->result, "paused", paused);
	if (!paused && err.kind != ERR_CANCELLED)
		log_warning("%s: %s", attempt->run->agent, err.message);
}

/* Adds to the job what its commands need to know, and opens a linter's image. */
static int plan_commands(json_t *input, int *toolchain_fd, const struct policy *policy,
			 const struct attempt *attempt, struct error *err)
{
	const struct settings *settings = attempt->host->settings;
	const struct linter linter = linter_named(settings, attempt->run->agent);
	json_set_int(input, "time_limit_ms", policy->limits.timeout_ms);
	json_set_int(input, "max_commands", json_int(policy->commands, "max"));
	json_set_flag(input, "emulated", sandbox_host_info(attempt->host->sandboxes)->emulated);
	auto_json json_t *registries = json_object();
	json_each (one, json_at(policy->egress, "destinations"))
		if (json_text(one, "registry"))
			json_object_set_new(registries, json_text(one, "registry"),
					    json_sprintf("http://%s%s", json_text(one, "name"),
							 json_text(one, "index")));
	if (json_object_size(registries))
		json_object_set(input, "registries", registries);
	if (!linter.name)
		return 0;
	json_object_set_new(input, "linter", json_deep_copy(linter.json));
	*toolchain_fd = toolchains_open_linter(attempt->host, &linter, attempt->run->cancel, err);
	return *toolchain_fd < 0 ? -1 : 0;
}

static int plan_analysis(json_t *input, int *toolchain_fd, const struct policy *policy,
			 const struct attempt *attempt, struct error *err)
{
	if (advisories_add_to_job(input, attempt->host->settings, attempt->pack_fd,
				  attempt->delta_fd, err) < 0)
		return -1;
	return policy->commands ? plan_commands(input, toolchain_fd, policy, attempt, err) : 0;
}

static int plan_model(json_t *input, int *toolchain_fd, struct policy *policy,
		      struct attempt *attempt, struct error *err)
{
	const struct settings *settings = attempt->host->settings;
	auto_changeset struct changeset *set = NULL;
	if (changeset_open(&set, attempt->pack_fd, attempt->delta_fd, err) < 0)
		return -1;
	json_object_set_new(input, "briefing", json_deep_copy(attempt->run->briefing));
	*toolchain_fd = model_commands_open(policy, input, settings, set);
	if (json_at(input, "briefing.tests")) {
		model_commands_fit_tests(policy, input, settings);
		return 0;
	}
	return model_grant_open(&attempt->model, policy, input, settings, attempt->plan, err);
}

static int start_sandbox(struct sandbox **out, const struct attempt *attempt,
			 const struct sandbox_spec *spec, struct error *err)
{
	if (sandbox_create(out, attempt->host->sandboxes, spec, attempt->run->cancel, err) < 0)
		return -1;
	return json_object_set_new(attempt->result, "sandbox",
				   describe_sandbox(sandbox_info(*out)));
}

/* Resuming uses a file up, so it gets a second name. */
static int resume_copy(struct sandbox **out, const struct attempt *attempt,
		       struct sandbox_spec spec, struct error *err)
{
	if (!spec.resume)
		return start_sandbox(out, attempt, &spec, err);
	struct sandbox_snapshot copy = *spec.resume;
	auto_free char *suffix = random_hex(8), *path = xformat("%s.%s", copy.path, suffix);
	copy.path = path;
	spec.resume = link(spec.resume->path, path) == 0 ? &copy : NULL;
	int result = start_sandbox(out, attempt, &spec, err);
	unlink(path);
	return result;
}

/* Its report replaces attempt->intake. */
static int run_step(struct attempt *attempt, struct sandbox *sandbox, const json_t *input,
		    const char *own_record, struct error *err)
{
	intake_release(&attempt->intake);
	attempt->intake = intake_begin(attempt->run->agent);
	attempt->intake.own_record = own_record;
	return run_job(attempt, sandbox, input, err);
}

/* Runs the part of the job that `flag` names. Gives the caller its record of `type`, or NULL. */
static int run_part(json_t **record, struct attempt *attempt, struct sandbox *sandbox,
		    const json_t *input, const char *flag, const char *type, struct error *err)
{
	auto_json json_t *part = json_deep_copy(input);
	json_set_flag(part, flag, true);
	int result = run_step(attempt, sandbox, part, type, err);
	*record = json_incref(json_at(attempt->intake.kept, type));
	json_object_del(attempt->intake.kept, type);
	return result;
}

/* An image is fixed before its VM starts, and only an agent reads build files. So one VM, with no
 * commands and no network, says what the next needs. *fd stays -1 when there is nothing to run. */
static int choose_toolchain(int *fd, char **about, struct attempt *attempt, const json_t *input,
			    struct error *err)
{
	const struct review_host *host = attempt->host;
	const char *named = json_text(input, "settings.behavior.image");
	if (named && !host->trust_code)
		return *fd = toolchain_open(host->settings->cache_dir, named, err);
	auto_policy struct policy reading = {0};
	const struct sandbox_spec spec = {&reading, attempt->pack_fd, attempt->delta_fd,
					  .trust_code = host->trust_code,
					  .job_context = attempt->run->job_context};
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = NULL;
	auto_json json_t *wish = NULL;
	if (sandbox_settings_policy(&reading, host->settings, attempt->run->agent, err) < 0 ||
	    start_sandbox(&sandbox, attempt, &spec, err) < 0 ||
	    run_part(&wish, attempt, sandbox, input, "plan_only", "toolchain", err) < 0)
		return -1;
	sandbox_destroy(STEAL(sandbox));
	if (wish && host->trust_code)
		return error_set(err, ERR_DENIED,
				 "tests run only in a VM, and `--sandbox local` has none");
	return wish ? *fd = toolchains_open(about, host, wish, attempt->run->cancel, err) : 0;
}

/* A VM that has run the change's code could rig the next verdict. So it is saved once the base has
 * run, and the head then runs in a resumed copy, which replaces *sandbox. If the base only
 * gave results, those are kept instead. */
static int save_after_base(struct sandbox **sandbox, struct attempt *attempt,
			   const struct sandbox_spec *spec, const struct install_cache *cache,
			   const json_t *input, struct error *err)
{
	const char *results_path = sandbox_info(*sandbox)->resumed ? cache->results_path : NULL;
	auto_json json_t *job = json_deep_copy(input), *offered = NULL;
	if (results_path)
		json_object_set_new(job, "base_results", json_load_file(results_path, 0, NULL));
	if (run_part(&offered, attempt, *sandbox, job, "base_only", "base_results", err) < 0)
		return -1;
	if (!json_int(attempt->intake.kept, "stats.commands") ||
	    (results_path && offered && install_cache_keep(cache, json_at(offered, "results"))))
		return 0;
	auto_json json_t *first = json_incref(json_at(attempt->result, "sandbox"));
	pause_sandbox(attempt, *sandbox, spec->resume);
	sandbox_destroy(STEAL(*sandbox));
	if (resume_copy(sandbox, attempt, *spec, err) < 0)
		return -1;
	return json_object_set(attempt->result, "sandbox", first);
}

static int run_tests(struct attempt *attempt, struct sandbox_spec spec, const json_t *input,
		     struct error *err)
{
	auto_close int toolchain_fd = -1;
	auto_free char *about = NULL;
	if (choose_toolchain(&toolchain_fd, &about, attempt, input, err) < 0)
		return -1;
	if (toolchain_fd < 0)
		return 0;
	spec.toolchain_fd = &toolchain_fd;
	auto_install_cache struct install_cache cache = {0};
	spec.distrusts_base = !json_flag(attempt->fetched, "base_on_mainline");
	spec.resume = spec.distrusts_base ? NULL : spec.resume;
	/* Scripts from the change's own settings are the change's code, also on the base. */
	if (json_at(input, "registries") && !attempt->plan->tries_settings &&
	    !spec.distrusts_base) {
		if (install_cache_open(&cache, attempt->host->settings, attempt->plan,
				       attempt->fetched, &spec, err) < 0)
			return -1;
		spec.resume = &cache.snapshot;
	}
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = NULL;
	if (resume_copy(&sandbox, attempt, spec, err) < 0 ||
	    (spec.resume && save_after_base(&sandbox, attempt, &spec, &cache, input, err) < 0))
		return -1;
	int result = run_step(attempt, sandbox, input, NULL, err);
	auto_free char *note = about ? xformat("The toolchain was %s.", about) : NULL;
	if (note)
		intake_add_note(&attempt->intake, note);
	return result;
}

static int run_in_sandbox(struct attempt *attempt, struct error *err)
{
	const struct review_run *run = attempt->run;
	auto_policy struct policy policy = {0};
	auto_json json_t *input = json_pack("{ssso}", "agent", run->agent, "settings",
					    json_deep_copy(attempt->plan->settings.json));
	auto_close int toolchain_fd = -1;
	if (agent_policy(&policy, attempt->host->settings, attempt->plan, run->agent, err) < 0 ||
	    (run->briefing ? plan_model(input, &toolchain_fd, &policy, attempt, err)
			   : plan_analysis(input, &toolchain_fd, &policy, attempt, err)) < 0)
		return -1;
	const struct sandbox_spec spec = {
		.policy = &policy,
		.pack_fd = attempt->pack_fd,
		.delta_fd = attempt->delta_fd,
		.toolchain_fd = toolchain_fd < 0 ? NULL : &toolchain_fd,
		.trust_code = attempt->host->trust_code,
		.resume = run->snapshot,
		.in_background = run->in_background,
		.job_context = run->job_context,
		.registry_charges = run->registry_charges,
	};
	if (!run->briefing && catalogue_agent(run->agent)->runs_tests)
		return run_tests(attempt, spec, input, err);
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = NULL;
	if (start_sandbox(&sandbox, attempt, &spec, err) < 0)
		return -1;
	bool will_pause = run->snapshot && !policy.commands;
	if (run_job(attempt, sandbox, input, err) < 0)
		return -1;
	if (will_pause)
		pause_sandbox(attempt, sandbox, run->snapshot);
	return 0;
}

static void set_failure(json_t *result, enum agent_status status, const char *reason)
{
	auto_free char *masked = mask_secrets(reason);
	json_set_text(result, "status", agent_status_name(status));
	json_set_text(result, "error", masked);
}

json_t *review_failed_agent(const char *agent, const char *reason)
{
	json_t *result = json_pack("{sssi}", "name", agent, "ms", 0);
	set_failure(result, AGENT_FAILED, reason);
	return result;
}

static void settle_model(const struct attempt *attempt)
{
	model_grant_close(&attempt->model, attempt->model_usage.total);
	if (attempt->run->model_tokens)
		*attempt->run->model_tokens = attempt->model_usage.total;
	if (attempt->model.settings)
		model_describe_usage(json_at(attempt->result, "model"), &attempt->model_usage,
				     attempt->model.settings);
}

int review_run_agent(json_t **out, const struct review_host *host, const json_t *fetched,
		     const struct plan *plan, const struct review_run *run, struct error *err)
{
	auto_git_snapshot struct git_snapshot snapshot = {0};
	if (git_snapshot_from_json(&snapshot, fetched, err) < 0)
		return -1;
	indexing_prepare(host, &snapshot, run);
	auto_close int pack_fd = open(snapshot.pack_path, O_RDONLY | O_CLOEXEC);
	auto_close int delta_fd =
		pack_fd < 0 ? -1 : open(snapshot.delta_path, O_RDONLY | O_CLOEXEC);
	if (delta_fd < 0)
		return error_errno(err, "opening the fetched change");

	auto_json json_t *result = json_pack("{sssssb}", "name", run->agent, "status",
					     agent_status_name(AGENT_OK), "paused", false);
	json_set_flag(result, "has_model",
		      !host->trust_code && model_is_granted(host->settings, plan, run->agent));
	struct attempt attempt = {host,
				  run,
				  plan,
				  fetched,
				  pack_fd,
				  delta_fd,
				  .result = result,
				  .model.ledger = run->ledger};
	attempt.intake = run->briefing ? intake_begin_model(run->agent) : intake_begin(run->agent);
	auto_error struct error failure = {0};
	int64_t started = clock_now_ms();
	if (run_in_sandbox(&attempt, &failure) < 0)
		set_failure(result, failure.kind == ERR_TIMEOUT ? AGENT_TIMEOUT : AGENT_FAILED,
			    failure.message);
	json_set_int(result, "ms", clock_now_ms() - started);
	json_object_update(result, attempt.intake.kept);
	intake_release(&attempt.intake);
	settle_model(&attempt);
	if (failure.kind == ERR_CANCELLED)
		return error_set(err, ERR_CANCELLED, "cancelled");
	*out = STEAL(result);
	return 0;
}
