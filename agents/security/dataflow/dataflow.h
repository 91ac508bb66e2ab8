#pragma once
#include "agents/job/job.h"
#include "agents/security/dataflow/rulebook.h"

/* Reports the flaws in the flow of data that the change introduces. */
MUST_CHECK int dataflow_review(struct job *job, struct error *err);
MUST_CHECK int dataflow_review_with(struct job *job, struct rulebook *book, struct error *err);
/* `bulkhead rules`: list, explain and test. Returns the exit status. */
int dataflow_tool(int argc, char **argv);
