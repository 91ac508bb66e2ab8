/* Has the supervisor run one script for a project. */
#pragma once
#include "agents/job/job.h"

#define SCRIPT_MAX_LOG_BYTES (8 * MIB)
/* For what is put into a script of our own, such as an edit. */
#define SCRIPT_MAX_DATA_BYTES (16 * KIB)

/* Borrows everything; only `text` and `side` are needed. */
struct script {
	const char *text;
	const char *side;     /* for the transcript */
	const char *checkout; /* "base" or "head", to start from that tree */
	const json_t *only;   /* with `checkout`: just these paths, over what is there */
	const char *before;   /* our own preparation, whose failure is passed over */
	bool is_setup;        /* it may read the package registries */
	int64_t timeout_ms;   /* instead of the settings' */
};

/* `result` is as base/wire/command_link.h has it, for the caller to release. */
MUST_CHECK int script_run(json_t **result, struct buf *log, struct job *job, const json_t *project,
			  const struct script *script, struct error *err);
/* The same, where only success matters. */
MUST_CHECK int script_try(bool *passed, struct job *job, const json_t *project,
			  const struct script *script, struct error *err);

/* A setting of `behavior` in seconds, or else `usual`, which is longer under emulation. */
int64_t script_budget_ms(const struct job *job, const char *setting, int64_t usual);
int64_t script_timeout_ms(const struct job *job);
int64_t script_time_left_ms(const struct job *job);
/* A log's last lines as one, and a script by its last line. The caller frees them. */
char *script_excerpt(const struct buf *log);
char *script_title(const char *text);
