/* One project's set-up and tests, run on one side of the change. */
#pragma once
#include "agents/behavior/script.h"
#include "agents/behavior/tally.h"

/* What the supervisor saw. Each is an object from the thing to {"script", "excerpt", "allowed"}. */
enum sighting {
	SEEN_NAME,
	SEEN_DECOY,
	SEEN_WRITE,
	SEEN_LEFT, /* in a shared temporary folder */
	SEEN_COUNT
};

struct trial {
	char *title; /* of the last script */
	bool failed, in_setup, timed_out;
	int64_t status, ms;
	struct buf log;
	char *excerpt;    /* its end */
	json_t *failures; /* as agents/behavior/failures.h gives them; both times, if it ran twice
			   */
	struct tally tally;
	bool lacks_report; /* the JUnit file that the settings name is absent or broken */
	bool flaky;        /* a failure did not repeat */
	bool ran_once;     /* it ran out of time, with too little left to try again */
	bool tests_differ; /* both runs named failed tests, and none in common */
	bool installed;    /* the whole set-up ran */
	bool measured;     /* the run that counts was the one with `measure` */
	json_t *seen[SEEN_COUNT];
};

struct trial_plan {
	const char *side;    /* "base" or "head" */
	const char *restore; /* brings back what a set-up installed, or NULL */
	const char *measure; /* goes before the first run of the tests, or NULL */
};

/* From a fresh checkout. A script that fails is run once more, after a time-out only if the job has
 * time for it. An error means that something could not be run at all. Release *trial either way. */
MUST_CHECK int trial_run(struct trial *trial, struct job *job, const json_t *project,
			 const struct trial_plan *plan, struct error *err);
/* Runs the tests once, in the files that are there. All but the text comes from `script`. */
MUST_CHECK int trial_repeat(struct trial *trial, struct job *job, const json_t *project,
			    struct script script, struct error *err);

/* Of a trial that failed. The caller frees it. */
char *trial_describe_failure(const struct trial *trial);
/* A remark on a name that it could not reach, the usual reason to fail; else "". The caller frees
 * it. */
char *trial_describe_refusal(const struct trial *trial, const struct job *job);
/* Why a trial in which nothing failed is still no pass, for the caller to free; else NULL. */
char *trial_describe_gap(const struct trial *trial, const json_t *project, int64_t ran_on_base);
/* Whether its tests ran to their end, so that one which is not named as failed did not fail. */
bool trial_is_whole(const struct trial *trial);
void trial_release(struct trial *trial);
#define auto_trial __attribute__((cleanup(trial_release)))
