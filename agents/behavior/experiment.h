/* Runs the tests on an altered head, and then puts its files back. */
#pragma once
#include "agents/behavior/comparison.h"

/* Borrows everything. It either takes whole files from the base, or replaces lines in one. */
struct experiment {
	const change_list *from_base;
	const struct change *change;
	uint32_t line, count; /* of the head */
	const char *lines;    /* with their line ends */
};

/* Whether the job has the time and the commands for one more. */
bool experiment_is_affordable(const struct comparison *sides);
/* Gives 1 with the outcome, or 0 when the alteration cannot be made. Release *out either way. */
MUST_CHECK int experiment_run(struct trial *out, const struct comparison *sides,
			      const struct experiment *experiment, struct error *err);
/* For a series of them: `behavior.mutation_seconds` from now. */
int64_t experiment_deadline_ms(const struct job *job);
