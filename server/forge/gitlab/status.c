/* A commit status is a job, and GitLab works a pipeline's result out from its jobs alone. So ours
 * only ever joins a pipeline that runs something else: it must not make one pass. */
#include "base/text.h"
#include "server/forge/gitlab/gitlab.h"
#include "server/forge/payload.h"

#define MAX_STATUS_BYTES 255

struct jobs {
	bool runs_others;    /* the head pipeline does */
	const char *ours;    /* the state of our job in it, or NULL */
	json_t *left_behind; /* our unfinished jobs in the merge request's other pipelines */
	struct arena strings;
};

static void jobs_release(struct jobs *jobs)
{
	json_decref(jobs->left_behind);
	arena_release(&jobs->strings);
}

static bool is_unfinished(const char *state)
{
	return text_equal(state, "pending") || text_equal(state, "running");
}

static int read_jobs(target_ref target, const json_t *request, const char *commit, int64_t pipeline,
		     struct jobs *out, struct error *err)
{
	auto_free char *path = api_repo_path(target, "/repository/commits/%s/statuses", commit);
	auto_free char *own_ref = xformat("refs/merge-requests/%" PRId64 "/head", target->number);
	auto_api_pages struct api_pages pages = {.target = target, .path = path};
	const json_t *job = NULL;
	int more;
	while ((more = api_next(&pages, &job, err)) > 0) {
		const char *state = json_text(job, "status"), *ref = json_text(job, "ref");
		bool ours = text_equal(json_text(job, "name"), target->forge->check_name);
		bool in_head = pipeline && json_int(job, "pipeline_id") == pipeline;
		if (in_head && ours)
			out->ours = payload_copy(&out->strings, state);
		else if (in_head)
			out->runs_others |=
				!text_equal(state, "skipped") && !text_equal(state, "manual");
		else if (ours && is_unfinished(state) &&
			 (text_equal(ref, own_ref) ||
			  text_equal(ref, json_text(request, "source_branch"))))
			json_array_append(out->left_behind, (json_t *)job);
	}
	return more;
}

static int send_status(target_ref target, const struct forge_check *check, int64_t pipeline,
		       const char *state, const char *title, struct error *err)
{
	auto_free char *path = api_repo_path(target, "/statuses/%s", check->commit);
	json_t *status =
		json_pack("{ss ss sI so ss*}", "state", state, "name", target->forge->check_name,
			  "pipeline_id", (json_int_t)pipeline, "description",
			  payload_title(title, MAX_STATUS_BYTES), "target_url", check->url);
	if (api_write(target, "POST", path, status, NULL, err) == 0)
		return 0;
	if (err->kind == ERR_CONFLICT)
		err->kind = ERR_UNAVAILABLE; /* another update holds the commit's lock */
	return -1;
}

/* NULL when there is nothing to send. */
static const char *state_to_send(const struct forge_check *check,
				 const struct forge_verdict *verdict, const struct jobs *jobs)
{
	bool joins = jobs->runs_others && verdict->gating && !check->presumed;
	if (!joins && !jobs->ours)
		return NULL;
	if (forge_verdict_passes(verdict))
		return jobs->runs_others ? "success" : "canceled";
	if (verdict->state > FORGE_CHECK_RUNNING)
		return "failed";
	return is_unfinished(jobs->ours) ? NULL : "running";
}

static int set_status(target_ref target, const json_t *request, const struct forge_check *check,
		      struct error *err)
{
	const json_t *head = json_at(request, "head_pipeline");
	bool is_on_commit = text_equal(json_text(request, "sha"), check->commit) &&
			    text_equal(json_text(head, "sha"), check->commit) &&
			    json_int(head, "project_id") == target->repo.id;
	int64_t pipeline = is_on_commit ? json_int(head, "id") : 0;
	__attribute__((cleanup(jobs_release))) struct jobs jobs = {.left_behind = json_array()};
	if (read_jobs(target, request, check->commit, pipeline, &jobs, err) < 0)
		return -1;
	/* A branch's pipeline serves every merge request from that branch. */
	const struct forge_verdict *verdict =
		text_starts_with(json_text_or(head, "ref", ""), "refs/merge-requests/")
			? &check->for_branch
			: &check->for_commit;
	const char *state = state_to_send(check, verdict, &jobs);
	if (state && send_status(target, check, pipeline, state, verdict->title, err) < 0)
		return -1;
	json_each (job, jobs.left_behind)
		if (send_status(target, check, json_int(job, "pipeline_id"), "canceled",
				"A newer push or pipeline took over", err) < 0)
			return -1;
	return 0;
}

int gitlab_set_check(target_ref target, const struct forge_check *check, struct error *err)
{
	auto_free char *path = api_pull_path(target, "");
	auto_json json_t *request = NULL;
	if (api_get(target, path, &request, err) < 0)
		return -1;
	/* What we post here is not kept apart by branch, so a late verdict must not arrive. */
	bool is_head = text_equal(json_text(request, "sha"), check->commit);
	if (is_head && !text_equal(json_text(request, "target_branch"), check->branch))
		return 0;
	bool waived = false;
	int by_approval = is_head ? gitlab_set_approval(target, request, check, &waived, err) : 0;
	if (by_approval < 0)
		return -1;
	if ((check->for_commit.gating || check->was_gating) &&
	    set_status(target, request, check, err) < 0) {
		/* A protected source branch refuses the status, which the approval makes needless.
		 */
		if (!by_approval || err->kind != ERR_DENIED)
			return -1;
		error_clear(err);
	}
	if (waived && !by_approval && check->for_branch.gating)
		return error_set(
			err, ERR_DENIED,
			"GitLab waives the approval rule, as Bulkhead's account cannot meet it");
	return 0;
}
