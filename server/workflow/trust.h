/* Whose code may have credentialed grants, MCP tools and the full budgets. Where the forge will not
 * say, the answer is no: these fail only when asking again may help. */
#pragma once
#include "server/workflow/task.h"

MUST_CHECK int trust_user(bool *trusted, const struct task *task, const struct forge_user *user,
			  struct error *err);
/* For the head of task->pull. */
MUST_CHECK int trust_head(bool *trusted, const struct task *task, struct error *err);
