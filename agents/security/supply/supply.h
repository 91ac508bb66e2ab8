#pragma once
#include "agents/job/job.h"

/* Reports what the change adds to the risks of building the project and of its dependencies. */
MUST_CHECK int supply_review(struct job *job, struct error *err);
