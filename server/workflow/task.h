/* One attempt at a claimed step, on a thread of its own. */
#pragma once
#include "server/workflow/lifecycle.h"
#include "server/workflow/service.h"
#include "server/workflow/transcriber.h"

struct task {
	const struct service *service;
	struct step step;
	struct cancel *cancel;
	/* As they were when the attempt began. A step that outlives a change to them is fenced off.
	 */
	json_t *review;
	json_t *scan;           /* the latest, or NULL */
	struct forge_pull pull; /* as that scan saw it */
	struct forge_target target;
	char *newer_name; /* the repository's, from an event, which `target` then borrows */
	struct transcriber transcriber;
	int64_t model_tokens; /* spent by this attempt */
};

/* A transaction that commits only while the step is still ours. */
#define TASK_WRITE(task, err, work)              \
	STORE_WRITE((task)->service->store, err, \
		    step_hold(db, &(task)->step, err) < 0 ? -1 : (work))

bool task_is_interim(const struct task *task);

/* Runs the step and stores its outcome: a result, another attempt later, or a failure. */
void task_run(struct task *task);
void task_release(struct task *task);
