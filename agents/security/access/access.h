/* Who may do what: guards that a change leaves out or takes away. */
#pragma once
#include "agents/job/job.h"

MUST_CHECK int access_review(struct job *job, struct error *err);
