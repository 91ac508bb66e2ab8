/* Runs one agent in a sandbox of its own. */
#include <fcntl.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/secret/mask.h"
#include "base/text.h"
#include "sandbox/toolchain/toolchain.h"
#include "server/review/plan/behavior_plan.h"
#include "server/review/plan/linters.h"
#include "server/review/review.h"
#include "server/review/run/advisories.h"
#include "server/review/run/agent_policy.h"
#include "server/review/run/intake.h"
#include "server/review/run/model_commands.h"
#include "server/review/run/model_grant.h"

#define LOG_KEPT_BYTES (8 * KIB)

struct attempt {
	const struct review_host *host;
	const struct review_run *run;
	const json_t *plan;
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
static void pause_sandbox(const struct attempt *attempt, struct sandbox *sandbox)
{
	auto_error struct error err = {0};
	bool paused =
		sandbox_pause(sandbox, attempt->run->snapshot, attempt->run->cancel, &err) == 0;
	json_set_flag(attempt->result, "paused", paused);
	if (!paused && err.kind != ERR_CANCELLED)
		log_warning("%s: %s", attempt->run->agent, err.message);
}

/* Adds to the job what is to be run, and opens its image if there is anything. */
static int plan_commands(json_t *input, int *toolchain_fd, const struct attempt *attempt,
			 struct error *err)
{
	const json_t *settings = attempt->host->settings;
	auto_changeset struct changeset *set = NULL;
	auto_json json_t *plan = json_deep_copy(linter_named(settings, attempt->run->agent));
	if (plan)
		json_object_set(input, "linter", plan);
	else if (changeset_open(&set, attempt->pack_fd, attempt->delta_fd, err) < 0 ||
		 behavior_plan(&plan, json_at(input, "settings"), set, err) < 0)
		return -1;
	else
		json_object_set(input, "projects", json_at(plan, "projects"));
	if (!json_text(plan, "image"))
		return 0;
	*toolchain_fd =
		toolchain_open(json_text(settings, "cache_dir"), json_text(plan, "image"), err);
	return *toolchain_fd < 0 ? -1 : 0;
}

static int plan_analysis(json_t *input, int *toolchain_fd, const struct policy *policy,
			 const struct attempt *attempt, struct error *err)
{
	if (advisories_add_to_job(input, attempt->host->settings, attempt->pack_fd,
				  attempt->delta_fd, err) < 0)
		return -1;
	if (!policy->commands)
		return 0;
	json_set_int(input, "time_limit_ms", policy->limits.timeout_ms);
	return plan_commands(input, toolchain_fd, attempt, err);
}

static int plan_model(json_t *input, int *toolchain_fd, struct policy *policy,
		      struct attempt *attempt, struct error *err)
{
	const json_t *settings = attempt->host->settings;
	auto_changeset struct changeset *set = NULL;
	if (changeset_open(&set, attempt->pack_fd, attempt->delta_fd, err) < 0)
		return -1;
	json_object_set_new(input, "briefing", json_deep_copy(attempt->run->briefing));
	*toolchain_fd = model_commands_open(policy, input, settings, set);
	return model_grant_open(&attempt->model, policy, input, settings, attempt->plan, err);
}

/* A VM that has run the change's code could rig the next verdict. So it is saved once the base has
 * run, and the head then runs in a resumed copy, which replaces *sandbox. */
static int save_after_base(struct sandbox **sandbox, const struct attempt *attempt,
			   struct sandbox_spec spec, const json_t *input, struct error *err)
{
	auto_json json_t *base_only = json_deep_copy(input);
	json_set_flag(base_only, "base_only", true);
	struct attempt first = *attempt;
	first.intake = intake_begin(attempt->run->agent);
	int result = run_job(&first, *sandbox, base_only, err);
	intake_release(&first.intake);
	if (result < 0)
		return -1;
	pause_sandbox(attempt, *sandbox);
	sandbox_destroy(STEAL(*sandbox));

	/* Resuming uses a file up, so it gets a second name. */
	struct sandbox_snapshot copy = *spec.resume;
	auto_free char *path = xformat("%s.head", copy.path);
	unlink(path);
	copy.path = path;
	spec.resume = link(spec.resume->path, path) == 0 ? &copy : NULL;
	return sandbox_create(sandbox, attempt->host->sandboxes, &spec, attempt->run->cancel, err);
}

static int run_in_sandbox(struct attempt *attempt, struct error *err)
{
	const struct review_run *run = attempt->run;
	auto_policy struct policy policy = {0};
	auto_json json_t *input = json_pack("{ssso}", "agent", run->agent, "settings",
					    json_deep_copy(json_at(attempt->plan, "settings")));
	json_object_set(input, "has_model", json_at(attempt->result, "has_model"));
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
		.job_context = run->job_context,
	};
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = NULL;
	if (sandbox_create(&sandbox, attempt->host->sandboxes, &spec, run->cancel, err) < 0)
		return -1;
	json_object_set_new(attempt->result, "sandbox", describe_sandbox(sandbox_info(sandbox)));
	if (run->snapshot && toolchain_fd >= 0 && json_at(input, "projects") &&
	    save_after_base(&sandbox, attempt, spec, input, err) < 0)
		return -1;
	bool will_pause = run->snapshot && !policy.commands;
	json_set_flag(input, "keep_cache",
		      will_pause && !text_equal(sandbox_info(sandbox)->backend, "local"));
	if (run_job(attempt, sandbox, input, err) < 0)
		return -1;
	if (will_pause)
		pause_sandbox(attempt, sandbox);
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
		     const json_t *plan, const struct review_run *run, struct error *err)
{
	auto_git_snapshot struct git_snapshot snapshot = {0};
	if (git_snapshot_from_json(&snapshot, fetched, err) < 0)
		return -1;
	auto_close int pack_fd = open(snapshot.pack_path, O_RDONLY | O_CLOEXEC);
	auto_close int delta_fd =
		pack_fd < 0 ? -1 : open(snapshot.delta_path, O_RDONLY | O_CLOEXEC);
	if (delta_fd < 0)
		return error_errno(err, "opening the fetched change");

	auto_json json_t *result = json_pack("{sssssb}", "name", run->agent, "status",
					     agent_status_name(AGENT_OK), "paused", false);
	json_set_flag(result, "has_model",
		      !host->trust_code && model_is_granted(host->settings, plan, run->agent));
	struct attempt attempt = {
		host, run, plan, pack_fd, delta_fd, .result = result, .model.ledger = run->ledger};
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
