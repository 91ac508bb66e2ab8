#include "server/workflow/metrics.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/map.h"

static const double bounds[] = {0.01, 0.05, 0.25, 1, 5, 30, 120, 600};

static const struct family {
	const char *name, *label, *help;
	bool is_histogram;
} families[] = {
	[METRIC_WEBHOOKS] = {"webhooks_total", "status", "Webhooks answered by this node.", false},
	[METRIC_STEP_ERRORS] = {"step_errors_total", "step",
				"Attempts at a step that failed on this node.", false},
	[METRIC_SANDBOX_EVENTS] = {"sandbox_events_total", "event",
				   "VM and egress events on this node.", false},
	[METRIC_EGRESS_DENIALS] =
		{"egress_denials_total", "kind",
		 "Connections and look-ups that guests on this node were refused.", false},
	[METRIC_MODEL_TOKENS] = {"model_tokens_total", "agent",
				 "Tokens that agents on this node spent on the model.", false},
	[METRIC_STEP_SECONDS] = {"step_duration_seconds", "step",
				 "How long attempts at a step took on this node.", true},
};

/* Each query takes the time, and gives rows of `label` and `value`. */
static const struct gauge {
	const char *name, *label, *help, *sql;
} gauges[] = {
	{"reviews", "state", "Pull requests by state.",
	 "SELECT state AS label, COUNT(*) AS value FROM reviews WHERE $1 > 0 GROUP BY state"},
	{"steps", "state", "Steps that are not finished.",
	 "SELECT column1 AS label, (SELECT COUNT(*) FROM steps WHERE state = column1) AS value"
	 " FROM (VALUES ('ready'), ('running'), ('failed')) states WHERE $1 > 0"},
	{"queue_age_seconds", "pool", "How long the oldest step that is due has waited.",
	 "SELECT column1 AS label, COALESCE(($1 - (SELECT MIN(due_at) FROM steps WHERE state = "
	 "'ready'"
	 " AND pool = column1 AND due_at <= $1)) / 1000, 0) AS value FROM (VALUES ('forge'), "
	 "('git'), ('vm')) pools"},
	{"node_up", "node", "Whether a node's heartbeat is current.",
	 "SELECT name AS label, alive_until > $1 AS value FROM nodes"},
};

struct series {
	long long count, buckets[COUNT_OF(bounds)];
	double sum;
};

struct metrics {
	pthread_mutex_t lock;
	struct arena arena;
	struct map series[COUNT_OF(families)];
};

struct metrics *metrics_create(void)
{
	struct metrics *metrics = xcalloc(1, sizeof(*metrics));
	pthread_mutex_init(&metrics->lock, NULL);
	return metrics;
}

void metrics_free(struct metrics *metrics)
{
	for (size_t i = 0; i < COUNT_OF(families); i++)
		map_release(&metrics->series[i]);
	arena_release(&metrics->arena);
	free(metrics);
}

void metrics_observe(struct metrics *metrics, enum metric metric, const char *label, double seconds)
{
	pthread_mutex_lock(&metrics->lock);
	struct map_entry *entry = map_insert(&metrics->series[metric], label, strlen(label));
	if (!entry->value)
		entry->value = arena_alloc(&metrics->arena, sizeof(struct series));
	struct series *series = entry->value;
	series->count++;
	series->sum += seconds;
	for (size_t i = 0; i < COUNT_OF(bounds); i++)
		series->buckets[i] += seconds <= bounds[i];
	pthread_mutex_unlock(&metrics->lock);
}

void metrics_count(struct metrics *metrics, enum metric metric, const char *label)
{
	metrics_add(metrics, metric, label, 1);
}

void metrics_add(struct metrics *metrics, enum metric metric, const char *label, int64_t amount)
{
	metrics_observe(metrics, metric, label, (double)amount);
}

static void add_heading(struct buf *out, const char *name, const char *type, const char *help)
{
	buf_printf(out, "# HELP bulkhead_%s %s\n# TYPE bulkhead_%s %s\n", name, help, name, type);
}

static void add_series(struct buf *out, const struct family *family, const char *value,
		       const struct series *series)
{
	const char *name = family->name;
	auto_free char *label = xformat("%s=\"%s\"", family->label, value);
	if (!family->is_histogram) {
		buf_printf(out, "bulkhead_%s{%s} %.0f\n", name, label, series->sum);
		return;
	}
	for (size_t i = 0; i < COUNT_OF(bounds); i++)
		buf_printf(out, "bulkhead_%s_bucket{%s,le=\"%g\"} %lld\n", name, label, bounds[i],
			   series->buckets[i]);
	buf_printf(out, "bulkhead_%s_bucket{%s,le=\"+Inf\"} %lld\n", name, label, series->count);
	buf_printf(out, "bulkhead_%s_sum{%s} %.3f\n", name, label, series->sum);
	buf_printf(out, "bulkhead_%s_count{%s} %lld\n", name, label, series->count);
}

void metrics_render_process(struct metrics *metrics, struct buf *out)
{
	pthread_mutex_lock(&metrics->lock);
	for (size_t i = 0; i < COUNT_OF(families); i++) {
		add_heading(out, families[i].name,
			    families[i].is_histogram ? "histogram" : "counter", families[i].help);
		map_each (entry, &metrics->series[i])
			add_series(out, &families[i], entry->key, entry->value);
	}
	pthread_mutex_unlock(&metrics->lock);
}

int metrics_render_store(struct db *db, struct buf *out, struct error *err)
{
	for (const struct gauge *gauge = gauges; gauge < gauges + COUNT_OF(gauges); gauge++) {
		auto_json json_t *rows = NULL;
		if (db_rows(&rows, db, gauge->sql, ARGS(clock_wall_ms()), err) < 0)
			return -1;
		add_heading(out, gauge->name, "gauge", gauge->help);
		for (size_t i = 0; i < json_array_size(rows); i++) {
			const json_t *row = json_array_get(rows, i);
			buf_printf(out, "bulkhead_%s{%s=\"%s\"} %lld\n", gauge->name, gauge->label,
				   json_text(row, "label"), (long long)json_int(row, "value"));
		}
	}
	return 0;
}
