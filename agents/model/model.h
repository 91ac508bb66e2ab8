/* A job for the model, which has a VM to itself once the agent's analyser has reported. */
#pragma once
#include "agents/job/job.h"

/* Reviews the change, or answers the briefing's question. Whatever goes wrong with the model fails
 * nothing: the "model" record says what was missed. */
MUST_CHECK int model_consult(struct job *job, struct error *err);
