/* One agent's run: what it was asked to review, and the report that it streams back. */
#pragma once

#include "base/map.h"
#include "base/pack/changeset.h"
#include "base/wire/finding.h"

/* Lent each record of the report (base/wire/finding.h) in turn. */
typedef void job_sink(const json_t *record, void *context);

struct job {
	const json_t *request;  /* all that the host sent */
	const json_t *settings; /* the repository's, validated; may be NULL */
	struct changeset *set;
	const struct change *changes; /* ignored files included */
	size_t change_count;
	int64_t started_ms; /* on the monotonic clock */

	job_sink *sink;
	void *sink_context;
	json_t *stats;
	struct map skipped;
};

/* Each agents/NAME/agent.c defines `const struct agent agent_NAME`. */
struct agent {
	const char *name;
	/* A failure makes the review incomplete; what was reported before it stands. */
	int (*review)(struct job *job, struct error *err);
	/* Optional: appends to the index of base/pack/agent_index.h, for a job with no change. */
	int (*index)(struct job *job, struct buf *out, struct error *err);
	/* Optional: runs for `agent NAME ARGUMENTS...`, with no job and no packs. Gets the
	 * arguments after NAME, and returns the exit status. */
	int (*tool)(int argc, char **argv);
};

/* Borrows its arguments. */
struct job job_start(const json_t *request, struct changeset *set, job_sink *sink, void *context);
/* Ends the report. */
void job_finish(struct job *job);
void job_release(struct job *job);
#define auto_job __attribute__((cleanup(job_release)))

/* Whether the repository's `ignore` setting covers the path. The host lists such files. */
bool job_ignores(const struct job *job, const char *path);

/* Drops a finding in an ignored file. */
void job_report(struct job *job, const struct finding *finding);
/* Names a file that was not fully read, once. Blocking means that it is changed source. */
void job_skip(struct job *job, const char *path, bool blocking, const char *reason);
/* `change` is "added", "removed" or "kept". */
void job_report_dependency(struct job *job, const char *from, const char *to, const char *change);
/* See "package" in base/wire/finding.h. A version is NULL on the side that lacks it. */
void job_report_package(struct job *job, const char *path, const char *name, const char *change,
			const char *from, const char *to);
/* Adds to a figure of the final stats record. The parser's own totals are always there. */
void job_count(struct job *job, const char *name, int64_t amount);
