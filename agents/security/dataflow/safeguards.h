/* A safeguard that a change takes away, where no flow of data shows the harm. */
#pragma once
#include "agents/security/dataflow/flows.h"

/* Leaves out the flaws that `found` has a new flow for. */
void safeguards_report(struct index *index, const struct rules *rules, const strings *changed,
		       const struct flows *found);
