/* Tests that come with a fix, and all pass without it. Where one of them does fail, the others are
 * taken to guard what already worked. */
#include "agents/behavior/checks.h"
#include "agents/behavior/declared.h"
#include "agents/behavior/experiment.h"
#include "agents/job/pattern.h"

#define SAYS_FIX "(?i)\\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|regression)\\b"
#define SAYS_SAME_BEHAVIOR                                                                  \
	"(?i)\\b(?:refactor|clean "                                                         \
	"?up|simplif|renam|moved?\\b|extract|perf|speed|faster|optimi[sz]|"                 \
	"style|format|lint|typo|typing|docs?\\b|chore|moderni[sz]|alloc|coverage)|^(?:add " \
	"(?:more )?)?tests?\\b"

static bool claims_new_behavior(const struct comparison *sides)
{
	size_t count = 0;
	const struct commit *commits = changeset_commits(sides->job->set, &count);
	bool says_same = false;
	for (size_t i = 0; i < count; i++) {
		auto_free char *subject =
			xmemdup(commits[i].message, strcspn(commits[i].message, "\n"));
		bool same = pattern_is_in(SAYS_SAME_BEHAVIOR, subject);
		if (!same && pattern_is_in(SAYS_FIX, subject))
			return true;
		says_same |= same;
	}
	return !says_same;
}

int check_vacuous_tests(const struct comparison *sides, struct error *err)
{
	const struct logic *logic = sides->logic;
	auto_vec declared_tests before = {0}, after = {0}, added = {0};
	declared_list(&before, sides, TREE_BASE);
	declared_list(&after, sides, TREE_HEAD);
	vec_each (test, &after)
		if (change_adds(test->change, test->line, test->line) &&
		    !declared_has(&before, test->name))
			vec_push(&added, *test);
	/* A test that only has a new name adds none to the count. */
	if (after.len <= before.len || !added.len || !logic->statements.len ||
	    logic->has_other_source || !claims_new_behavior(sides) ||
	    !experiment_is_affordable(sides))
		return 0;
	auto_trial struct trial outcome = {0};
	int ran = experiment_run(&outcome, sides, &(struct experiment){.from_base = &logic->code},
				 err);
	if (ran <= 0 || outcome.failed || !trial_is_whole(&outcome) ||
	    outcome.tally.ran < sides->head->tally.ran)
		return MIN_OF(ran, 0);
	const struct declared_test *first = added.items;
	auto_finding struct finding finding = comparison_draft(
		sides, "vacuous-test", SEVERITY_LOW, first->name,
		xformat("`%s` also passes without the change to the code%s, so it would not notice "
			"if that were undone.",
			first->name, added.len > 1 ? ", as the other new tests do" : ""));
	finding.path = xstrdup(first->change->path);
	finding.line = finding.end_line = first->line;
	finding.fix = xstrdup("Give it an input on which the old code goes wrong.");
	finding_add_evidence(&finding, logic->statements.items->change->path,
			     logic->statements.items->line, "the change that was taken out");
	job_report(sides->job, &finding);
	return 0;
}
