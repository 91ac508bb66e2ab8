/* Lists. */
#include "server/store/overview.h"

#include <microhttpd.h>

#include "server/http/admin/call.h"
#include "server/review/publish/ledger.h"
#include "server/store/model_memory.h"
#include "server/store/nodes.h"
#include "server/store/transcripts.h"

#define REVIEWS_COUNTED 2000

typedef int page_reader(json_t **out, struct db *db, const struct review_filter *filter,
			struct error *err);

static int list(const struct admin_call *call, const char *key, page_reader *read_page,
		struct error *err)
{
	struct review_filter filter;
	auto_json json_t *rows = NULL;
	if (admin_read_filter(&filter, call, err) < 0 ||
	    STORE_READ(call->service->store, err, read_page(&rows, db, &filter, err)) < 0)
		return -1;
	return admin_reply_list(call, key, STEAL(rows), &filter);
}

int admin_list_deliveries(const struct admin_call *call, struct error *err)
{
	return list(call, "deliveries", deliveries_list, err);
}

int admin_list_repositories(const struct admin_call *call, struct error *err)
{
	return list(call, "repositories", repositories_list, err);
}

int admin_list_dismissals(const struct admin_call *call, struct error *err)
{
	return list(call, "dismissals", dismissals_list, err);
}

static int delete_dismissal(struct db *db, const struct admin_call *call, struct error *err)
{
	/* A call's id is taken for a review's, whose chain the event would join. */
	struct admin_call of_service = *call;
	of_service.id = 0;
	if (dismissal_delete(db, call->id, err) < 0)
		return -1;
	return admin_audit(db, &of_service, "admin.dismissal_deleted",
			   json_pack("{sI}", "id", (json_int_t)call->id), err);
}

int admin_delete_dismissal(const struct admin_call *call, struct error *err)
{
	if (STORE_WRITE(call->service->store, err, delete_dismissal(db, call, err)) < 0)
		return -1;
	return admin_reply(call, MHD_HTTP_OK, json_pack("{sI}", "id", (json_int_t)call->id));
}

static int read_events(json_t **out, struct db *db, const struct review_filter *filter,
		       struct error *err)
{
	auto_json json_t *review = NULL;
	return review_load(&review, db, filter->id, err) < 0
		       ? -1
		       : review_events_list(out, db, filter, err);
}

int admin_list_review_events(const struct admin_call *call, struct error *err)
{
	return list(call, "events", read_events, err);
}

int admin_list_transcripts(const struct admin_call *call, struct error *err)
{
	return list(call, "transcripts", transcripts_list, err);
}

int admin_list_sandboxes(const struct admin_call *call, struct error *err)
{
	struct review_filter filter;
	auto_json json_t *rows = NULL;
	if (admin_read_filter(&filter, call, err) < 0 ||
	    STORE_READ(call->service->store, err, sandboxes_list(&rows, db, filter.limit, err)) < 0)
		return -1;
	return admin_reply_list(call, "sandboxes", STEAL(rows), NULL);
}

int admin_list_nodes(const struct admin_call *call, struct error *err)
{
	auto_json json_t *rows = NULL;
	if (STORE_READ(call->service->store, err, nodes_list(&rows, db, err)) < 0)
		return -1;
	return admin_reply_list(call, "nodes", STEAL(rows), NULL);
}

static void count_fate(json_t *by_rule, const struct tracked_finding *finding)
{
	if (!json_object_get(by_rule, finding->rule))
		json_object_set_new(by_rule, finding->rule,
				    json_pack("{sssisisi}", "rule", finding->rule, "open", 0,
					      "fixed", 0, "dismissed", 0));
	json_t *counts = json_object_get(by_rule, finding->rule);
	const char *fate = finding->dismissal.by ? "dismissed"
			   : finding->gone_in    ? "fixed"
						 : "open";
	json_set_int(counts, fate, json_int(counts, fate) + 1);
}

static int count_review(json_t *row, void *by_rule, struct error *err)
{
	const char *text = json_text_or(row, "publish_json", "{}");
	json_t *stored = NULL;
	if (json_parse(&stored, text, strlen(text), err) < 0)
		return -1;
	auto_ledger struct ledger ledger = {0};
	ledger_from_json(&ledger, stored);
	vec_each (finding, &ledger.findings)
		count_fate(by_rule, finding);
	return 0;
}

int admin_list_rules(const struct admin_call *call, struct error *err)
{
	struct review_filter filter;
	auto_json json_t *by_rule = json_object();
	if (admin_read_filter(&filter, call, err) < 0)
		return -1;
	filter.limit = REVIEWS_COUNTED;
	if (STORE_READ(call->service->store, err,
		       reviews_each_posted(db, &filter, count_review, by_rule, err)) < 0)
		return -1;
	json_t *rows = json_array(), *counts;
	const char *rule;
	json_object_foreach (by_rule, rule, counts)
		json_array_append(rows, counts);
	return admin_reply_list(call, "rules", rows, NULL);
}
