#include "server/http/admin/standing.h"

#include "base/text.h"
#include "server/review/publish/ledger.h"
#include "server/workflow/gates.h"

#define MAX_GAPS 20

static int add_dismissed(json_t *review, struct db *db, struct error *err)
{
	auto_json json_t *row = NULL;
	if (db_row(&row, db, "SELECT publish_json FROM reviews WHERE id = $1",
		   ARGS(json_int(review, "id")), err) < 0)
		return -1;
	json_t *stored = json_at(row, "publish"), *dismissed = json_array();
	auto_ledger struct ledger ledger = {0};
	ledger_from_json(&ledger, json_is_object(stored) ? json_incref(stored) : NULL);
	vec_each (finding, &ledger.findings)
		if (finding->dismissal.by && !finding->gone_in)
			json_array_append_new(
				dismissed,
				json_pack("{so so sI so so}", "rule",
					  json_clean_string(finding->rule), "path",
					  json_clean_string(finding->path), "line",
					  (json_int_t)finding->line, "by",
					  json_clean_string(finding->dismissal.by), "reason",
					  json_clean_string(finding->dismissal.reason)));
	return json_object_set_new(review, "dismissed", dismissed);
}

static void add_gap(json_t *gaps, const char *subject, const char *reason)
{
	if (json_array_size(gaps) < MAX_GAPS)
		json_array_append_new(gaps,
				      json_pack("{ssss}", "subject", subject, "reason", reason));
}

static int add_gaps(json_t *review, struct db *db, struct error *err)
{
	auto_json json_t *report = NULL;
	if (text_equal(json_text(review, "status"), "incomplete") &&
	    scan_load_report(&report, db, json_int(review, "id"), json_int(review, "generation"),
			     err) < 0)
		return -1;
	json_t *gaps = json_array();
	json_each (agent, json_at(report, "agents"))
		if (json_text(agent, "error"))
			add_gap(gaps, json_text(agent, "name"), json_text(agent, "error"));
	json_each (file, json_at(report, "skipped"))
		if (json_flag(file, "blocking"))
			add_gap(gaps, json_text_or(file, "path", ""), json_text(file, "reason"));
	/* What a model missed counts only where its findings gate, and then it may be the one
	 * cause. */
	json_each (agent, json_at(report, "agents"))
		if (!json_array_size(gaps) && json_text(agent, "model.missed"))
			add_gap(gaps, json_text(agent, "name"), json_text(agent, "model.missed"));
	return json_object_set_new(review, "gaps", gaps);
}

int standing_add(json_t *review, struct db *db, const struct service *service, struct error *err)
{
	json_t *gate = NULL;
	if (gate_load(&gate, db, service, json_int(review, "id"), err) < 0)
		return -1;
	json_object_set_new(review, "gate", gate);
	return add_dismissed(review, db, err) < 0 ? -1 : add_gaps(review, db, err);
}

int standing_list(json_t **out, struct db *db, const struct service *service,
		  struct review_filter filter, const char *gate, struct error *err)
{
	auto_json json_t *chosen = json_array();
	size_t limit = (size_t)filter.limit;
	filter.only_open |= gate != NULL;
	/* A gate follows the settings of the moment, so no column holds its state. */
	for (bool more = true; more && json_array_size(chosen) < limit;) {
		auto_json json_t *page = NULL;
		if (reviews_list(&page, db, &filter, err) < 0)
			return -1;
		json_each (review, page) {
			filter.before_id = json_int(review, "id");
			if (standing_add((json_t *)review, db, service, err) < 0)
				return -1;
			if (json_array_size(chosen) < limit &&
			    (!gate || text_equal(json_text(review, "gate.state"), gate)))
				json_array_append(chosen, (json_t *)review);
		}
		more = json_array_size(page) == limit;
	}
	*out = STEAL(chosen);
	return 0;
}
