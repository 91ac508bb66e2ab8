/* What the agent says before anything runs. */
#pragma once
#include "agents/job/job.h"

/* Notes how a project will be tested, and why. */
void plan_explain(struct job *job, const json_t *project);
/* Asks the host for one toolchain that suits all the projects that have tests, if any has. */
MUST_CHECK int plan_toolchain(struct job *job, const json_t *projects, struct error *err);
