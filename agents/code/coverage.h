/* Which changed files no analyser reads, or reads as their language would. */
#pragma once
#include "agents/job/job.h"

/* Whether it is source in a language that we read, or a build file that we check. A review that
 * leaves one unread is incomplete. */
bool file_must_be_read(const struct tree_file *file);

/* Reports each such file as skipped. The host lists the others that are not text. */
MUST_CHECK int coverage_report(struct job *job, struct error *err);
