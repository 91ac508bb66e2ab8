#include "agents/code/run.h"

#include "agents/code/coverage.h"
#include "agents/syntax/syntax.h"

int job_run(struct job *job, const struct agent *agent, struct error *err)
{
	struct syntax_totals before = syntax_totals();
	if (agent->review(job, err) < 0 || coverage_report(job, err) < 0)
		return -1;
	job_count(job, "files_parsed", (int64_t)(syntax_totals().files - before.files));
	job_count(job, "bytes_parsed", (int64_t)(syntax_totals().bytes - before.bytes));
	job_finish(job);
	return 0;
}
