/* Reviews, their findings, and what an operator can do to one. */
#include <microhttpd.h>

#include "base/text.h"
#include "server/http/admin/call.h"
#include "server/http/admin/standing.h"
#include "server/store/transcripts.h"
#include "server/workflow/gates.h"
#include "server/workflow/lifecycle.h"
#include "server/workflow/requests.h"

#define MAX_REASON_BYTES 500

int admin_list_reviews(const struct admin_call *call, struct error *err)
{
	static const char *const states[] = {"idle",     "reviewing", "waiting", "failed",
					     "approved", "expired",   "merged",  "closed"};
	struct review_filter filter;
	auto_json json_t *rows = NULL;
	if (admin_read_filter(&filter, call, err) < 0)
		return -1;
	if (filter.state && text_index(filter.state, states, COUNT_OF(states)) < 0)
		return error_set(err, ERR_INPUT,
				 "state must be idle, reviewing, waiting, failed, approved, "
				 "expired, merged or closed");
	static const char *const gates[] = {"off",    "pending",    "draft",  "blocked",
					    "passed", "overridden", "skipped"};
	const char *gate = http_query(call->request, "gate");
	if (gate && text_index(gate, gates, COUNT_OF(gates)) < 0)
		return error_set(
			err, ERR_INPUT,
			"gate must be off, pending, draft, blocked, passed, overridden or skipped");
	if (STORE_READ(call->service->store, err,
		       standing_list(&rows, db, call->service, filter, gate, err)) < 0)
		return -1;
	return admin_reply_list(call, "reviews", STEAL(rows), &filter);
}

static int describe(json_t **review, struct db *db, const struct admin_call *call,
		    struct error *err)
{
	return review_describe(review, db, call->id, err) < 0
		       ? -1
		       : standing_add(*review, db, call->service, err);
}

int admin_show_review(const struct admin_call *call, struct error *err)
{
	auto_json json_t *review = NULL;
	if (STORE_READ(call->service->store, err, describe(&review, db, call, err)) < 0)
		return -1;
	struct forge_target target = {
		.forge = forge_find(call->service->forges, json_text(review, "forge")),
		.repo.name = json_text(review, "repository"),
		.number = json_int(review, "number")};
	auto_free char *url = target.forge ? forge_pull_url(&target) : NULL;
	json_set_text(review, "url", url);
	return admin_reply(call, MHD_HTTP_OK, STEAL(review));
}

static bool is_wanted(const json_t *finding, const struct http_request *request)
{
	static const char *const keys[] = {"agent", "rule", "severity", "path"};
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const char *wanted = http_query(request, keys[i]);
		if (wanted && !text_equal(wanted, json_text(finding, keys[i])))
			return false;
	}
	return true;
}

int admin_list_findings(const struct admin_call *call, struct error *err)
{
	struct review_filter filter;
	int64_t offset = 0, total = 0;
	auto_json json_t *review = NULL;
	if (admin_read_filter(&filter, call, err) < 0 ||
	    admin_read_number(&offset, "offset", http_query(call->request, "offset"), err) < 0 ||
	    STORE_READ(call->service->store, err, review_describe(&review, db, call->id, err)) < 0)
		return -1;
	json_t *page = json_array();
	json_each (finding, json_at(review, "report.findings"))
		if (is_wanted(finding, call->request) && total++ >= offset &&
		    (int64_t)json_array_size(page) < filter.limit)
			json_array_append(page, finding);
	return admin_reply(call, MHD_HTTP_OK,
			   json_pack("{sosI}", "findings", page, "total", (json_int_t)total));
}

int admin_show_transcript(const struct admin_call *call, struct error *err)
{
	auto_json json_t *rows = NULL;
	if (STORE_READ(call->service->store, err, transcript_entries(&rows, db, call->id, err)) < 0)
		return -1;
	return admin_reply_list(call, "entries", STEAL(rows), NULL);
}

/* Runs with the review locked. */
typedef int review_action(struct db *db, const struct admin_call *call, const json_t *review,
			  struct error *err);

static int act_locked(struct db *db, const struct admin_call *call, const char *type,
		      review_action *action, struct error *err)
{
	auto_json json_t *review = NULL;
	if (review_lock(db, call->id, err) < 0 || review_load(&review, db, call->id, err) < 0 ||
	    admin_audit(db, call, type, NULL, err) < 0)
		return -1;
	return action(db, call, review, err);
}

static int act(const struct admin_call *call, const char *type, review_action *action,
	       struct error *err)
{
	if (STORE_WRITE(call->service->store, err, act_locked(db, call, type, action, err)) < 0)
		return -1;
	service_wake(call->service);
	return admin_reply(call, MHD_HTTP_ACCEPTED,
			   json_pack("{sI}", "review", (json_int_t)call->id));
}

static int require_open(const json_t *review, struct error *err)
{
	const char *state = json_text(review, "state");
	return text_equal(state, "closed") || text_equal(state, "merged")
		       ? error_set(err, ERR_CONFLICT, "the pull request is %s", state)
		       : 0;
}

static int retry(struct db *db, const struct admin_call *call, const json_t *review,
		 struct error *err)
{
	int count = review_retry(db, call->id, false, err);
	return count ? count : error_set(err, ERR_CONFLICT, "the review has no failed step");
}

static int rerun(struct db *db, const struct admin_call *call, const json_t *review,
		 struct error *err)
{
	return require_open(review, err) < 0 ? -1 : request_rerun(db, review, err);
}

static int cancel(struct db *db, const struct admin_call *call, const json_t *review,
		  struct error *err)
{
	if (!text_equal(json_text(review, "state"), "reviewing"))
		return error_set(err, ERR_CONFLICT, "no scan is running");
	return scan_cancel(db, review, "stopped by the operator", true, err);
}

static int override(struct db *db, const struct admin_call *call, const json_t *review,
		    struct error *err)
{
	const char *reason = NULL;
	auto_free char *who = xformat("the operator (%s)", call->actor);
	if (admin_read_text(&reason, call, "reason", MAX_REASON_BYTES, err) < 0 ||
	    require_open(review, err) < 0)
		return -1;
	if (!reason[strspn(reason, " \t\r\n")])
		return error_set(err, ERR_INPUT, "the reason is blank");
	const char *meant = json_text(call->body, "commit");
	if (meant && !text_equal(meant, json_text(review, "head")))
		return error_set(err, ERR_CONFLICT,
				 "the pull request has a newer commit; look at that one first");
	auto_json json_t *gate = NULL;
	if (gate_load(&gate, db, call->service, call->id, err) < 0)
		return -1;
	if (json_text(gate, "override.by"))
		return error_set(err, ERR_CONFLICT, "%s has already overridden this commit",
				 json_text(gate, "override.by"));
	return request_override(db, review, who, reason, err);
}

int admin_retry_review(const struct admin_call *call, struct error *err)
{
	return act(call, "admin.retry", retry, err);
}

int admin_rerun_review(const struct admin_call *call, struct error *err)
{
	return act(call, "admin.rerun", rerun, err);
}

int admin_cancel_review(const struct admin_call *call, struct error *err)
{
	return act(call, "admin.cancel", cancel, err);
}

int admin_override_review(const struct admin_call *call, struct error *err)
{
	return act(call, "admin.override", override, err);
}
