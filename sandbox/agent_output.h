/* What a running agent writes, taken in within the policy's limits. */
#pragma once
#include "sandbox/sandbox.h"

/* Owns its descriptors, which are non-blocking, and -1 once they have ended. */
struct agent_output {
	const struct sandbox_job *job;
	const struct policy_limits *limits;
	int report_fd, log_fd;
	size_t report_bytes, log_bytes;
	struct buf line;     /* the part of one that has arrived */
	struct buf log_tail; /* to explain a failure */
	char *chunk;
};

struct agent_output agent_output_start(const struct sandbox_job *job,
				       const struct policy_limits *limits);
/* Each reads once. */
MUST_CHECK int agent_output_read_report(struct agent_output *output, struct error *err);
void agent_output_read_log(struct agent_output *output);
/* ": " and the log's last line, made printable, or "". The caller frees it. */
char *agent_output_last_words(const struct agent_output *output);
void agent_output_release(struct agent_output *output);
