#pragma once
#include "agents/job/job.h"

/* Reports the secrets that the change adds, in its head or in any of its commits. */
MUST_CHECK int secrets_review(struct job *job, struct error *err);
