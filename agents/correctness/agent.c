/* Logic errors. There is no analyser for them: the model does all of this agent's work. */
#include "agents/job/job.h"

static int review(struct job *job, struct error *err)
{
	if (!json_flag(job->request, "has_model"))
		job_skip(job, "", false, "the correctness agent has no model to ask");
	return 0;
}

const struct agent agent_correctness = {.name = "correctness", .review = review};
