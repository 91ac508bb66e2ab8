/* What became of the findings, by rule and by day. */
#include <microhttpd.h>

#include "base/clock.h"
#include "schema/catalogue.h"
#include "server/http/admin/call.h"
#include "server/review/publish/ledger.h"
#include "server/store/overview.h"

#define REVIEWS_COUNTED 2000
#define DAYS_SHOWN 14
#define MS_A_DAY ((int64_t)24 * 60 * 60 * 1000)

static int read_ledger(struct ledger *ledger, const json_t *row, struct error *err)
{
	const char *text = json_text_or(row, "publish_json", "{}");
	json_t *stored = NULL;
	if (json_parse(&stored, text, strlen(text), err) < 0)
		return -1;
	ledger_from_json(ledger, stored);
	return 0;
}

static void count_fate(json_t *counts, const struct tracked_finding *finding)
{
	const char *fate = finding->dismissal.by ? "dismissed"
			   : finding->gone_in    ? "fixed"
						 : "open";
	json_set_int(counts, fate, json_int(counts, fate) + 1);
}

static json_t *no_fates(void)
{
	return json_pack("{sisisi}", "open", 0, "fixed", 0, "dismissed", 0);
}

static int count_by_rule(json_t *row, void *by_rule, struct error *err)
{
	auto_ledger struct ledger ledger = {0};
	if (read_ledger(&ledger, row, err) < 0)
		return -1;
	vec_each (finding, &ledger.findings) {
		if (!json_object_get(by_rule, finding->rule))
			json_object_set_new(by_rule, finding->rule, no_fates());
		count_fate(json_object_get(by_rule, finding->rule), finding);
	}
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
		       reviews_each_posted(db, &filter, 0, count_by_rule, by_rule, err)) < 0)
		return -1;
	json_t *rows = json_array(), *counts;
	const char *name;
	json_object_foreach (by_rule, name, counts) {
		const struct rule_entry *rule = catalogue_rule(name);
		json_set_text(counts, "rule", name);
		json_set_text(counts, "finds", rule ? rule->finds : NULL);
		json_array_append(rows, counts);
	}
	return admin_reply_list(call, "rules", rows, NULL);
}

struct calendar {
	int64_t start_ms;
	json_t *days;
};

static int count_by_day(json_t *row, void *context, struct error *err)
{
	const struct calendar *calendar = context;
	json_t *day = json_array_get(
		calendar->days,
		(size_t)((json_int(row, "created_at") - calendar->start_ms) / MS_A_DAY));
	auto_ledger struct ledger ledger = {0};
	if (read_ledger(&ledger, row, err) < 0)
		return -1;
	vec_each (finding, &ledger.findings)
		count_fate(day, finding);
	return 0;
}

static int fill_calendar(struct calendar *calendar, struct db *db, struct error *err)
{
	auto_json json_t *scans = NULL;
	if (scans_by_period(&scans, db, calendar->start_ms, MS_A_DAY, err) < 0)
		return -1;
	json_array_clear(calendar->days);
	for (int64_t i = 0; i < DAYS_SHOWN; i++) {
		json_int_t start_ms = calendar->start_ms + i * MS_A_DAY;
		json_t *day = no_fates();
		json_object_update_new(day, json_pack("{sI si si sn}", "started_at", start_ms,
						      "reviews", 0, "incomplete", 0, "delay_ms"));
		json_array_append_new(calendar->days, day);
	}
	json_each (row, scans) {
		json_t *day = json_array_get(calendar->days, (size_t)json_int(row, "period"));
		json_object_update_existing(day, (json_t *)row);
	}
	return reviews_each_posted(db, &(struct review_filter){.limit = REVIEWS_COUNTED},
				   calendar->start_ms, count_by_day, calendar, err);
}

int admin_list_days(const struct admin_call *call, struct error *err)
{
	auto_json json_t *days = json_array();
	struct calendar calendar = {(clock_wall_ms() / MS_A_DAY - (DAYS_SHOWN - 1)) * MS_A_DAY,
				    days};
	if (STORE_READ(call->service->store, err, fill_calendar(&calendar, db, err)) < 0)
		return -1;
	return admin_reply_list(call, "days", STEAL(days), NULL);
}
