/* Figures for Prometheus: this process's counters, and the state of the shared queue. */
#pragma once
#include "server/store/db.h"

enum metric {
	METRIC_WEBHOOKS,
	METRIC_STEP_ERRORS,
	METRIC_SANDBOX_EVENTS,
	METRIC_EGRESS_DENIALS,
	METRIC_MODEL_TOKENS,
	METRIC_STEP_SECONDS
};

struct metrics;

struct metrics *metrics_create(void);
void metrics_free(struct metrics *metrics);

/* These are safe from any thread. A `label` is one of a few names of our own. */
void metrics_count(struct metrics *metrics, enum metric metric, const char *label);
void metrics_add(struct metrics *metrics, enum metric metric, const char *label, int64_t amount);
void metrics_observe(struct metrics *metrics, enum metric metric, const char *label,
		     double seconds);

/* Both append in the text format. */
void metrics_render_process(struct metrics *metrics, struct buf *out);
MUST_CHECK int metrics_render_store(struct db *db, struct buf *out, struct error *err);
