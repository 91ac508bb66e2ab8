/* The steps from the fetch to the report. */
#include "base/clock.h"
#include "base/text.h"
#include "schema/catalogue.h"
#include "server/forge/intent.h"
#include "server/review/plan/fetch.h"
#include "server/review/result.h"
#include "server/review/run/consult.h"
#include "server/store/model_memory.h"
#include "server/store/registry_paths.h"
#include "server/store/reviews.h"
#include "server/workflow/actions.h"
#include "server/workflow/admission.h"
#include "server/workflow/gates.h"
#include "server/workflow/metrics.h"
#include "server/workflow/model_days.h"
#include "server/workflow/snapshots.h"
#include "server/workflow/trust.h"
#include "server/workflow/workspace.h"

static int read_result(json_t **out, struct db *db, const struct task *task, const char *step,
		       struct error *err)
{
	auto_json json_t *rows = NULL;
	if (steps_results(&rows, db, task->step.review, task->step.generation, step, err) < 0)
		return -1;
	*out = json_incref(json_at(json_array_get(rows, 0), "result"));
	return *out ? 0
		    : error_set(err, ERR_INPUT,
				"the result of the step %s is missing from the database", step);
}

int scan_result(json_t **out, const struct task *task, const char *step, struct error *err)
{
	return STORE_READ(task->service->store, err, read_result(out, db, task, step, err));
}

/* Steps that read the fetched files prefer the node that has them. */
static struct step_draft draft_of(const struct task *task, const char *name, const char *subject,
				  enum step_pool pool, const char *node)
{
	return (struct step_draft){
		.review = task->step.review,
		.generation = task->step.generation,
		.name = name,
		.subject = subject,
		.pool = pool,
		.priority = task->step.priority,
		.continues = pool != POOL_VM,
		.preferred_node = node,
		.preference_ms = task->service->settings->workflow.prefer_seconds * MS_A_SECOND,
	};
}

static int queue(struct db *db, const struct task *task, const char *name, const char *subject,
		 enum step_pool pool, const char *node, struct error *err)
{
	const struct step_draft draft = draft_of(task, name, subject, pool, node);
	return step_add(db, &draft, err);
}

static int queue_agents(struct db *db, const struct task *task, struct error *err)
{
	auto_json json_t *plan = NULL;
	if (read_result(&plan, db, task, STEP_PLAN, err) < 0)
		return -1;
	const struct plan planned = plan_view(plan);
	const json_t *agents = planned.agents;
	const char *node = planned.node;
	for (int quick = 1; quick >= 0; quick--) {
		json_each (agent, agents) {
			const char *name = json_string_value(agent);
			struct step_draft draft = draft_of(task, STEP_AGENT, name, POOL_VM, node);
			draft.is_short =
				quick && planned.small_change && draft.priority == PRIORITY_LIVE;
			draft.shares_turn = true;
			if (admission_is_quick(name) == quick && step_add(db, &draft, err) < 0)
				return -1;
		}
	}
	return json_array_size(agents)
		       ? 0
		       : queue(db, task, STEP_CONSOLIDATE, NULL, POOL_GIT, node, err);
}

enum pace {
	PACE_QUICK,
	PACE_SLOW,
	PACE_MODEL,
	PACE_COUNT
};

static enum pace pace_of(const char *step, const char *agent)
{
	return text_equal(step, STEP_MODEL) ? PACE_MODEL
	       : admission_is_quick(agent)  ? PACE_QUICK
					    : PACE_SLOW;
}

/* The review is first posted when the quick agents are done, and again when all of another pace
 * are. */
static int queue_after_agent(struct db *db, const struct task *task, const json_t *result,
			     struct error *err)
{
	const struct step *step = &task->step;
	auto_json json_t *unfinished = NULL;
	if ((text_equal(step->name, STEP_AGENT) && consult_is_due(result) &&
	     queue(db, task, STEP_MODEL, step->subject, POOL_VM, task->service->node, err) < 0) ||
	    db_rows(&unfinished, db,
		    "SELECT name, subject FROM steps WHERE review_id = $1 AND generation = $2 AND "
		    "name IN ('agent', 'model') AND state <> 'done'",
		    ARGS(step->review, step->generation), err) < 0)
		return -1;
	bool awaited[PACE_COUNT] = {0};
	json_each (other, unfinished)
		awaited[pace_of(json_text(other, "name"), json_text(other, "subject"))] = true;
	if (awaited[PACE_QUICK] || awaited[pace_of(step->name, step->subject)])
		return 0;
	return queue(db, task, STEP_CONSOLIDATE, json_array_size(unfinished) ? INTERIM : NULL,
		     POOL_GIT, task->service->node, err);
}

int scan_advance(struct db *db, const struct task *task, const json_t *result, struct error *err)
{
	const char *name = task->step.name, *node = task->service->node;
	if (step_complete(db, &task->step, result, err) < 0)
		return -1;
	if (text_equal(name, STEP_FETCH))
		return queue(db, task, STEP_PLAN, NULL, POOL_GIT, node, err);
	if (text_equal(name, STEP_PLAN))
		return queue(db, task, STEP_BEGIN, NULL, POOL_FORGE, NULL, err);
	if (text_equal(name, STEP_BEGIN))
		return queue_agents(db, task, err);
	if (text_equal(name, STEP_CONSOLIDATE))
		return queue(db, task, STEP_PUBLISH, task->step.subject, POOL_FORGE, NULL, err);
	return queue_after_agent(db, task, result, err);
}

int scan_fetch(json_t **out, const struct task *task, const json_t *earlier, struct error *err)
{
	auto_forge_git_access struct forge_git_access access = {0};
	if (forge_git_access(&task->target, &access, err) < 0)
		return -1;
	struct git_origin origin = {
		.url = access.url,
		.user = access.user,
		.token = access.token,
		.target_branch = task->pull.target_branch,
		.layer_below = task->pull.layer_below,
		.base_id = task->pull.layer_below ? json_text(earlier, "base_id") : NULL,
		.head_ref = access.pull_ref,
		.head_id = task->pull.head,
		.target_id = json_text(earlier, "target_id"),
		.proxy = access.proxy,
		.ca_file = access.ca_file,
	};
	return review_fetch(out, &task->service->host,
			    (struct git_request){.remote = &origin, .cancel = task->cancel}, err);
}

/* Gives the scan's files on this node, fetching them after a restart or a change of node. */
static int open_files(struct workspace_use *use, const struct task *task, struct error *err)
{
	if (workspace_enter(use, task->service->workspaces, task->step.review,
			    task->step.generation))
		return 0;
	auto_json json_t *earlier = NULL;
	json_t *fetched = NULL;
	if ((!text_equal(task->step.name, STEP_FETCH) &&
	     scan_result(&earlier, task, STEP_FETCH, err) < 0) ||
	    scan_fetch(&fetched, task, earlier, err) < 0)
		return -1;
	workspace_fill(use, fetched);
	return 0;
}

int action_fetch(struct task *task, struct error *err)
{
	auto_workspace_use struct workspace_use files = {0};
	if (open_files(&files, task, err) == 0)
		return TASK_WRITE(task, err, scan_advance(db, task, files.fetched, err));
	/* A ref that stays different may have moved on, with the webhook lost. */
	auto_error struct error ignored = {0};
	if (task->step.attempts % 2 == 0 &&
	    TASK_WRITE(task, &ignored,
		       review_resync(db, task->step.review, task->step.priority, &ignored)) >= 0)
		service_wake(task->service);
	return -1;
}

static int store_plan(struct db *db, const struct task *task, json_t *plan, struct error *err)
{
	const struct plan planned = plan_view(plan);
	const json_t *own = planned.settings_unread ? NULL : planned.repository_settings;
	if (branch_settings_save(db, task, task->pull.target_branch, own, err) < 0)
		return -1;
	json_set_text(plan, "node", task->service->node);
	return scan_advance(db, task, plan, err);
}

int scan_plan(json_t **plan, const struct task *task, const json_t *fetched, struct error *err)
{
	auto_json json_t *last_valid = NULL;
	if (STORE_READ(task->service->store, err,
		       repository_settings_load(&last_valid, db,
						json_int(task->review, "repository_id"),
						task->pull.target_branch, err)) < 0)
		return -1;
	struct review_subject subject = {
		.forge = forge_name(task->target.forge),
		.repository = task->target.repo.name,
		.last_valid_settings = last_valid,
	};
	if (trust_head(&subject.trusted, task, err) < 0)
		return -1;
	return review_plan(plan, &task->service->host, &subject, fetched, err);
}

int action_plan(struct task *task, struct error *err)
{
	auto_workspace_use struct workspace_use files = {0};
	auto_json json_t *plan = NULL;
	auto_changeset struct changeset *set = NULL;
	if (open_files(&files, task, err) < 0 || scan_plan(&plan, task, files.fetched, err) < 0 ||
	    fetched_open(&set, files.fetched, err) < 0)
		return -1;
	json_set_flag(plan, "small_change", admission_is_small(set));
	return TASK_WRITE(task, err, store_plan(db, task, plan, err));
}

static void transcribe(void *task, const json_t *entry)
{
	transcriber_add(task, entry);
}

struct review_run scan_run(struct task *task)
{
	return (struct review_run){.agent = task->step.subject,
				   .cancel = task->cancel,
				   .job_context = task,
				   .in_background = !task->step.is_short,
				   .ledger = model_days_ledger(task->service),
				   .model_tokens = &task->model_tokens,
				   .transcribe = transcribe};
}

/* A push does not renew what a change may ask of the registries; only a maintainer does. */
static int recall_charges(json_t **out, struct db *db, const struct task *task, struct error *err)
{
	if (json_int(task->scan, "vouched") && task->step.attempts == 1 &&
	    registry_paths_forget(db, task->step.review, err) < 0)
		return -1;
	json_decref(STEAL(*out));
	return registry_paths_load(out, db, task->step.review, err);
}

static int run_agent(json_t **result, struct task *task, const json_t *fetched, const json_t *plan,
		     struct error *err)
{
	auto_json json_t *charges = NULL;
	if (catalogue_agent(task->step.subject)->runs_tests &&
	    TASK_WRITE(task, err, recall_charges(&charges, db, task, err)) < 0)
		return -1;
	auto_snapshot_slot struct snapshot_slot slot = {0};
	int paused = snapshot_slot_open(&slot, task, err);
	if (paused < 0)
		return -1;
	struct review_run run = scan_run(task);
	run.registry_charges = charges;
	run.snapshot = paused ? &slot.snapshot : NULL;
	const struct plan planned = plan_view(plan);
	int status = review_run_agent(result, &task->service->host, fetched, &planned, &run, err);
	if (paused)
		snapshots_sweep(task->service);
	return status;
}

int scan_end_run(struct task *task, int status, const json_t *result, struct error *err)
{
	if (task->model_tokens)
		metrics_add(task->service->metrics, METRIC_MODEL_TOKENS, task->step.subject,
			    task->model_tokens);
	if (status < 0)
		return -1;
	/* A VM that never started, or was ended with the service, says nothing of the code. */
	const struct agent_result ended = agent_result_view(result);
	if (ended.status == AGENT_FAILED &&
	    (!ended.sandbox || cancel_requested(task->service->stopping)))
		return error_set(err, ERR_SYSTEM, "%s",
				 ended.error ? ended.error : "the VM did not start");
	return 0;
}

int action_agent(struct task *task, struct error *err)
{
	auto_workspace_use struct workspace_use files = {0};
	auto_json json_t *plan = NULL;
	auto_json json_t *result = NULL;
	if (open_files(&files, task, err) < 0 || scan_result(&plan, task, STEP_PLAN, err) < 0)
		return -1;
	int status = run_agent(&result, task, files.fetched, plan, err);
	if (scan_end_run(task, status, result, err) < 0)
		return -1;
	return TASK_WRITE(task, err, scan_advance(db, task, result, err));
}

int scan_results(json_t **rows, const struct task *task, const char *step, struct error *err)
{
	return STORE_READ(
		task->service->store, err,
		steps_results(rows, db, task->step.review, task->step.generation, step, err));
}

static json_t *result_of(const json_t *rows, const char *agent)
{
	json_each (row, rows)
		if (text_equal(json_text(row, "subject"), agent))
			return json_at(row, "result");
	return NULL;
}

static int recall(json_t **earlier, json_t **dismissals, struct db *db, const struct task *task,
		  struct error *err)
{
	if (model_result_load(earlier, db, task->step.review, task->step.subject, err) < 0)
		return -1;
	return dismissals_recall(dismissals, db, json_int(task->review, "repository_id"), err);
}

static int store_model_result(struct db *db, const struct task *task, json_t *result,
			      struct error *err)
{
	if (model_result_save(db, task->step.review, task->step.subject, result, err) < 0)
		return -1;
	auto_json json_t *brief = json_copy(result);
	json_object_del(brief, "read");
	return scan_advance(db, task, brief, err);
}

int action_model(struct task *task, struct error *err)
{
	auto_workspace_use struct workspace_use files = {0};
	auto_json json_t *plan = NULL;
	auto_json json_t *analysed = NULL;
	auto_json json_t *result = NULL;
	auto_json json_t *earlier = NULL;
	auto_json json_t *dismissals = NULL;
	const struct review_run run = scan_run(task);
	if (!task->service->settings->model.json)
		return error_set(err, ERR_INPUT, "this node's settings have no model");
	if (open_files(&files, task, err) < 0 || scan_result(&plan, task, STEP_PLAN, err) < 0 ||
	    scan_results(&analysed, task, STEP_AGENT, err) < 0 ||
	    STORE_READ(task->service->store, err, recall(&earlier, &dismissals, db, task, err)) < 0)
		return -1;
	const struct plan planned = plan_view(plan);
	auto_json json_t *intent = forge_read_intent(&task->target, &task->pull, planned.trusted);
	const struct consult_background background = {intent, dismissals, earlier,
						      json_int(task->scan, "requested")};
	int status = consult_review(&result, &task->service->host, files.fetched, &planned,
				    result_of(analysed, run.agent), &background, &run, err);
	if (scan_end_run(task, status, result, err) < 0)
		return -1;
	return TASK_WRITE(task, err, store_model_result(db, task, result, err));
}

static int store_report(struct db *db, const struct task *task, const struct report *report,
			struct error *err)
{
	auto_json json_t *stored = report_to_json(report);
	if (scan_save_report(db, task->step.review, task->step.generation, stored,
			     (int64_t)report->findings.len, err) < 0)
		return -1;
	return scan_advance(db, task, NULL, err);
}

/* Each finished agent's result, with its model's merged in if that has finished too. */
static int read_results(json_t *results, const struct task *task, struct error *err)
{
	auto_json json_t *analysed = NULL;
	auto_json json_t *consulted = NULL;
	if (scan_results(&analysed, task, STEP_AGENT, err) < 0 ||
	    scan_results(&consulted, task, STEP_MODEL, err) < 0)
		return -1;
	json_each (row, analysed) {
		const json_t *model = result_of(consulted, json_text(row, "subject"));
		if (model)
			consult_merge(json_at(row, "result"), model);
		json_array_append(results, json_at(row, "result"));
	}
	return 0;
}

/* Narrows the plan to the agents that have results, and gives the caller what is awaited. */
static json_t *set_aside_unfinished(json_t *plan, const json_t *results)
{
	json_t *finished = json_array(), *awaited = json_array();
	const json_t *agents = plan_view(plan).agents;
	json_each (agent, agents) {
		const char *name = json_string_value(agent);
		const json_t *found = agent_result_find(results, name);
		json_array_append(found ? finished : awaited, agent);
		if (consult_is_due(found) && !agent_result_view(found).model)
			json_array_append_new(awaited, json_sprintf("%s" AWAITED_MODEL, name));
	}
	json_object_set_new(plan, "agents", finished);
	return awaited;
}

int action_consolidate(struct task *task, struct error *err)
{
	auto_workspace_use struct workspace_use files = {0};
	auto_json json_t *plan = NULL;
	auto_json json_t *results = json_array();
	if (open_files(&files, task, err) < 0 || scan_result(&plan, task, STEP_PLAN, err) < 0 ||
	    read_results(results, task, err) < 0)
		return -1;
	auto_json json_t *awaited =
		task_is_interim(task) ? set_aside_unfinished(plan, results) : NULL;
	auto_report struct report *report = NULL;
	const struct plan planned = plan_view(plan);
	if (review_consolidate(&report, &task->service->host, files.fetched, &planned, results,
			       err) < 0)
		return -1;
	if (!awaited)
		return TASK_WRITE(task, err, store_report(db, task, report, err));
	auto_json json_t *interim =
		json_pack("{so sO}", "report", report_to_json(report), "awaited", awaited);
	return TASK_WRITE(task, err, scan_advance(db, task, interim, err));
}
