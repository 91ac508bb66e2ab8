/* Changed logic that no test runs. */
#include "agents/behavior/checks.h"
#include "base/text.h"

#define MAX_REPORTED 20
#define MAX_EVIDENCE 4

static bool share_function(const struct statement *a, const struct statement *b)
{
	return a->change == b->change && text_equal(a->symbol, b->symbol) &&
	       (*a->symbol || a->function_line == b->function_line);
}

static void report_function(const struct comparison *sides, const struct statement *first)
{
	const struct logic *logic = sides->logic;
	auto_finding struct finding finding =
		comparison_draft(sides, "untested-change", SEVERITY_LOW, first->symbol, NULL);
	finding.path = xstrdup(first->change->path);
	finding.line = finding.end_line = first->line;
	size_t unrun = 0;
	for (const struct statement *one = first;
	     one < logic->statements.items + logic->statements.len; one++)
		if (!one->hits && share_function(one, first) && unrun++ &&
		    finding.evidence.len < MAX_EVIDENCE)
			finding_add_evidence(&finding, finding.path, one->line, "nor this");
	auto_free char *where =
		*first->symbol ? xformat("`%s`", first->symbol) : xstrdup("its function");
	finding.message = unrun == 1 ? xformat("No test runs this changed line of %s.", where)
				     : xformat("No test runs this line, or %zu more that the "
					       "change makes in %s.",
					       unrun - 1, where);
	finding.fix = xstrdup("Add a test that reaches it.");
	job_report(sides->job, &finding);
}

int check_untested(const struct comparison *sides, struct error *err)
{
	auto_vec VEC(const struct statement *) reported = {0};
	int64_t measured = 0, run = 0;
	vec_each (statement, &sides->logic->statements) {
		measured += statement->hits != HITS_UNKNOWN;
		run += statement->hits > 0;
		bool is_new = !statement->hits && reported.len < MAX_REPORTED;
		vec_each (earlier, &reported)
			is_new &= !share_function(*earlier, statement);
		if (is_new)
			report_function(sides, *vec_push(&reported, statement));
	}
	if (measured) {
		job_count(sides->job, "changed_lines", measured);
		job_count(sides->job, "changed_lines_run", run);
		project_note(sides->job, sides->project,
			     "The tests ran %lld of %lld changed lines of logic (%lld%%).",
			     (long long)run, (long long)measured,
			     (long long)(100 * run / measured));
	} else if (sides->logic->statements.len) {
		project_note(sides->job, sides->project,
			     "Coverage could not be measured, so untested lines and weak tests "
			     "were not sought.");
	}
	return 0;
}
