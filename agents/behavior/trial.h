/* One project's scripts, run on one side of the change. */
#pragma once
#include "agents/behavior/tally.h"
#include "agents/job/job.h"

/* What the supervisor saw. Each is an object from the thing to {"script", "excerpt", "allowed"}. */
enum sighting {
	SEEN_NAME,
	SEEN_DECOY,
	SEEN_WRITE,
	SEEN_LEFT, /* in a shared temporary folder */
	SEEN_COUNT
};

struct trial {
	const char *failed_script; /* borrowed; NULL when all passed */
	bool in_setup, timed_out;
	int64_t status;
	char *excerpt;    /* the end of the failed script's log */
	json_t *failures; /* tests that failed both times, as agents/behavior/failures.h gives them
			   */
	struct tally tally;
	bool lacks_report; /* the JUnit file that the settings name is absent or broken */
	bool flaky;        /* a failure did not repeat */
	bool ran_once;     /* it ran out of time, with too little left to try again */
	bool tests_differ; /* both runs named failed tests, and none in common */
	json_t *seen[SEEN_COUNT];
};

/* From a fresh checkout of `side`, "base" or "head". `first` is a script of our own to run before
 * the set-up, or NULL; if the set-up then fails, all starts again without it. A script that fails
 * is run once more, after a time-out only if the job has time for it. An error means that something
 * could not be run at all. Release *trial either way. */
MUST_CHECK int trial_run(struct trial *trial, struct job *job, const json_t *project,
			 const char *side, const char *first, struct error *err);
/* Runs a script of our own in the files that the last trial left, and says whether it passed. */
MUST_CHECK int trial_follow_up(bool *passed, struct job *job, const json_t *project,
			       const char *script, struct error *err);
/* Of a trial with a failed script. The caller frees it. */
char *trial_describe_failure(const struct trial *trial);
/* Why a trial in which nothing failed is still no pass, for the caller to free; else NULL. */
char *trial_describe_gap(const struct trial *trial, const json_t *project, int64_t ran_on_base);
void trial_release(struct trial *trial);
#define auto_trial __attribute__((cleanup(trial_release)))
