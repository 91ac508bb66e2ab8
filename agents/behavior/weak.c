/* A small mutation of a changed line that the tests run, and do not notice. */
#include "agents/behavior/checks.h"
#include "agents/behavior/experiment.h"
#include "base/clock.h"
#include "base/text.h"

#define MAX_REPORTED 3
#define MAX_TRIED 12

/* Of the mutants in one function. */
struct group {
	const struct statement *first;
	size_t tried;
	bool reported;
};

typedef VEC(struct group) groups;

static struct group *group_of(groups *all, const struct statement *statement)
{
	vec_each (group, all)
		if (group->first->change == statement->change &&
		    group->first->function_line == statement->function_line)
			return group;
	return vec_push(all, (struct group){.first = statement});
}

/* From the function that has had the fewest, so that the budget reaches each. */
static struct mutant *next_mutant(const struct logic *logic, groups *all)
{
	struct mutant *best = NULL;
	size_t fewest = SIZE_MAX;
	vec_each (mutant, &logic->mutants) {
		const struct statement *statement = &logic->statements.items[mutant->statement];
		const struct group *group =
			mutant->text && statement->hits > 0 ? group_of(all, statement) : NULL;
		if (group && !group->reported && group->tried < fewest) {
			best = mutant;
			fewest = group->tried;
		}
	}
	return best;
}

static void report_survivor(const struct comparison *sides, const struct statement *statement,
			    const struct mutant *mutant)
{
	auto_free char *subject = xformat("%s %s", statement->symbol, mutant->from);
	const char *shown = mutant->text + strspn(mutant->text, " \t");
	auto_finding struct finding finding = comparison_draft(
		sides, "weak-test", SEVERITY_LOW, subject,
		xformat("The tests run this line, and still pass with `%s` in place of `%s`: "
			"`%.*s`",
			mutant->to, mutant->from, (int)strcspn(shown, "\r"), shown));
	finding.path = xstrdup(statement->change->path);
	finding.line = finding.end_line = mutant->line;
	finding.fix = xstrdup("Add an assertion that tells the two apart.");
	job_report(sides->job, &finding);
}

int check_weak_tests(const struct comparison *sides, struct error *err)
{
	auto_vec groups all = {0};
	int64_t deadline_ms = experiment_deadline_ms(sides->job), tried = 0, survived = 0;
	for (struct mutant *mutant;
	     (mutant = next_mutant(sides->logic, &all)) && tried < MAX_TRIED &&
	     survived < MAX_REPORTED && clock_now_ms() + sides->head->ms < deadline_ms &&
	     experiment_is_affordable(sides);
	     mutant->text = NULL) {
		const struct statement *statement =
			&sides->logic->statements.items[mutant->statement];
		auto_free char *line = xformat("%s\n", mutant->text);
		auto_trial struct trial outcome = {0};
		int ran = experiment_run(
			&outcome, sides,
			&(struct experiment){NULL, statement->change, mutant->line, 1, line}, err);
		if (ran < 0)
			return -1;
		struct group *group = group_of(&all, statement);
		group->tried++;
		group->reported = ran && !outcome.failed && trial_is_whole(&outcome);
		tried += ran;
		survived += group->reported;
		if (group->reported)
			report_survivor(sides, statement, mutant);
	}
	if (!tried)
		return 0;
	job_count(sides->job, "mutations", tried);
	project_note(sides->job, sides->project, "They noticed %lld of %lld small mutations.",
		     (long long)(tried - survived), (long long)tried);
	return 0;
}
