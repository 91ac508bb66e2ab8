/* Merge gates as the store has them, and the settings that they follow. The functions that take a
 * `db` run inside the caller's transaction. */
#pragma once
#include "server/workflow/task.h"

/* What publish_gate says of a review, or JSON's null before its pull request has been read. The
 * caller owns *out. */
MUST_CHECK int gate_load(json_t **out, struct db *db, const struct service *service, int64_t review,
			 struct error *err);
/* Appends those of the other open pull requests at `commit`, as publish_store.load_sharing does. */
MUST_CHECK int gates_load_sharing(json_t *gates, struct db *db, const struct task *task,
				  const char *commit, struct error *err);

/* Saves what a target branch's .bulkhead.yml sets, or with NULL that it is unreadable. If that
 * changes its gate, the checks of the open pull requests to it are set anew. */
MUST_CHECK int branch_settings_save(struct db *db, const struct task *task, const char *branch,
				    const json_t *own, struct error *err);
/* Reads that file through the forge's API, for when git has not, and saves it. Gives 0 when it is
 * broken or cannot be had, and -1 only when that is worth another try. */
MUST_CHECK int branch_settings_read(const struct task *task, const char *branch, struct error *err);

/* Has every open pull request's check set anew, if the operator's gates are not as they were. */
MUST_CHECK int gates_follow_operator(struct db *db, const struct service *service,
				     struct error *err);
