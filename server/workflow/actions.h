/* What each kind of step does. An action commits its own result, with the steps that follow. */
#pragma once
#include "server/review/publish/publish.h"
#include "server/workflow/task.h"

/* action_event.c */
MUST_CHECK int action_event(struct task *task, struct error *err);

/* action_recover.c */
MUST_CHECK int action_recover(struct task *task, struct error *err);

/* action_scan.c */
MUST_CHECK int action_fetch(struct task *task, struct error *err);
MUST_CHECK int action_plan(struct task *task, struct error *err);
MUST_CHECK int action_agent(struct task *task, struct error *err);
MUST_CHECK int action_model(struct task *task, struct error *err);
MUST_CHECK int action_consolidate(struct task *task, struct error *err);
/* The result of one of the scan's earlier steps. The caller owns *out. */
MUST_CHECK int scan_result(json_t **out, const struct task *task, const char *step,
			   struct error *err);
/* Those of all its finished steps of one name, as steps_results gives them. */
MUST_CHECK int scan_results(json_t **rows, const struct task *task, const char *step,
			    struct error *err);
/* For the agent that is the step's subject. */
struct review_run scan_run(struct task *task);
/* Counts the tokens of a run that returned `status`, and fails if it is to be tried again. */
MUST_CHECK int scan_end_run(struct task *task, int status, const json_t *result, struct error *err);
/* Completes a step of the scan and queues what comes after it. */
MUST_CHECK int scan_advance(struct db *db, const struct task *task, const json_t *result,
			    struct error *err);

/* Fetches the head of task->pull; with an `earlier` result, those same commits again. */
MUST_CHECK int scan_fetch(json_t **out, const struct task *task, const json_t *earlier,
			  struct error *err);
/* Plans for that head, with the trust that trust_head gives it. */
MUST_CHECK int scan_plan(json_t **plan, const struct task *task, const json_t *fetched,
			 struct error *err);

/* action_ask.c */
MUST_CHECK int action_ask(struct task *task, struct error *err);
MUST_CHECK int action_answer(struct task *task, struct error *err);
/* Queues the question in the comment of an event step. `label` is of the nodes that may read it. */
MUST_CHECK int ask_start(struct db *db, const struct task *task, const struct forge_pull *pull,
			 const char *question, const char *label, struct error *err);
/* Completes the ask step, and queues the posting of `model`. */
MUST_CHECK int ask_advance(struct db *db, const struct task *task, json_t *model,
			   struct error *err);

/* action_post.c */
MUST_CHECK int action_hold(struct task *task, struct error *err);
MUST_CHECK int action_begin(struct task *task, struct error *err);
MUST_CHECK int action_publish(struct task *task, struct error *err);
MUST_CHECK int action_abandon(struct task *task, struct error *err);
MUST_CHECK int action_reconcile(struct task *task, struct error *err);

/* A publisher that keeps its state behind the task's fence. */
struct task_publisher {
	struct publisher publisher;
	json_t *operator_settings, *settings;
	char *audit_head;
};
/* The caller releases *out, even after an error. */
MUST_CHECK int publisher_open(struct task_publisher *out, struct task *task,
			      const struct forge_pull *pull, struct error *err);
void publisher_release(struct task_publisher *posting);
#define auto_publisher __attribute__((cleanup(publisher_release)))
