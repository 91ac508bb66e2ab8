#pragma once
#include "agents/job/job.h"

/* Runs the agent, lists the changed files that none can read, and ends the report. */
MUST_CHECK int job_run(struct job *job, const struct agent *agent, struct error *err);
