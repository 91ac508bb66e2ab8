/* Runs each project that the change touches on the base, then on the head, and reports what
 * differs. With "plan_only", it only says which toolchain that needs. */
#include "agents/behavior/base.h"
#include "agents/behavior/checks.h"
#include "agents/behavior/coverage.h"
#include "agents/behavior/installed.h"
#include "agents/behavior/plan.h"
#include "agents/ecosystem/projects.h"
#include "agents/job/pattern.h"
#include "agents/job/words.h"
#include "base/text.h"

#define REGISTRY_REFUSAL "max_asked_kib|\\bE403\\b|(?<![\\w./-])403(?![\\w./-])"

/* Takes the reason. */
static void pass_over(struct job *job, const json_t *project, bool blocking, char *reason)
{
	const char *prefix = json_text(project, "path");
	job_skip(job, *prefix ? prefix : ".", blocking, reason);
	free(reason);
}

static char *describe_broken_base(const struct comparison *sides)
{
	const char *way_out = sides->head->in_setup
				      ? "mend the set-up, or set behavior.setup,"
				      : "mend the tests, or list them in behavior.known_failures,";
	return xformat(FINDING_NOT_COMPARED "%s, and the change fails too. A maintainer can %s on "
					    "the target branch. It printed: %s",
		       json_text(sides->base, "reason"), way_out,
		       json_text_or(sides->base, "excerpt", sides->head->excerpt));
}

/* With the same tests, a runner that counts so few has been ended from within. */
static char *describe_shortfall(const struct comparison *sides)
{
	int64_t before = json_int(sides->base, "ran"), now = sides->head->tally.ran;
	if (sides->head->failed || sides->logic->tests.len || 2 * now >= before)
		return NULL;
	return xformat("`%s` ran only %lld tests, against %lld on the base", sides->head->title,
		       (long long)now, (long long)before);
}

/* A change that needs a new package is not broken just because the registries are closed. */
static char *describe_closed_registries(const struct comparison *sides)
{
	const struct trial *head = sides->head;
	auto_free char *refusal = trial_describe_refusal(head, sides->job);
	if (!head->in_setup || !*refusal || json_at(sides->job->request, "registries") ||
	    !json_flag(sides->base, "tested"))
		return NULL;
	auto_free char *failure = trial_describe_failure(head);
	return xformat("with the change, %s%s", failure, refusal);
}

/* Nor because it needs more of them than it may ask for. Few clients show the broker's reason. */
static char *describe_spent_allowance(const struct comparison *sides)
{
	const struct trial *head = sides->head;
	if (!head->in_setup || !json_at(sides->job->request, "registries") ||
	    !json_flag(sides->base, "tested") ||
	    !pattern_count(REGISTRY_REFUSAL, buf_text(&head->log), head->log.len))
		return NULL;
	return xstrdup("a registry refused the change's set-up, which may have used up the "
		       "operator's `registries.max_asked_kib`; a maintainer's `/bulkhead review` "
		       "renews that");
}

static bool changes_manifest(const struct comparison *sides)
{
	const struct job *job = sides->job;
	for (size_t i = 0; i < job->change_count; i++)
		if (text_starts_with(job->changes[i].path, sides->prefix) &&
		    words_match_path(json_text(sides->project, "manifests"), job->changes[i].path))
			return true;
	return false;
}

/* Nor because it needs packages of a kind that no set-up gets. */
static char *describe_absent_packages(const struct comparison *sides)
{
	const char *packages = json_text(sides->project, "never_installed");
	if (!packages || !json_flag(sides->project, "is_detected") || !sides->head->failed ||
	    (json_flag(sides->base, "tested") && !changes_manifest(sides)))
		return NULL;
	auto_free char *failure = trial_describe_failure(sides->head);
	return xformat(
		"%s. Bulkhead does not install %s; if the tests need any, set behavior.image "
		"to an image that has them. It printed",
		failure, packages);
}

/* Says why the tests count as not run, or as less than they seem. True if they did not run. */
static bool note_gaps(const struct comparison *sides)
{
	const struct trial *head = sides->head;
	const char *broken = json_text(sides->base, "reason");
	auto_free char *gap =
		trial_describe_gap(head, sides->project, json_int(sides->base, "ran"));
	if (gap || (gap = describe_shortfall(sides)) || (gap = describe_closed_registries(sides)) ||
	    (gap = describe_spent_allowance(sides)) || (gap = describe_absent_packages(sides)))
		pass_over(sides->job, sides->project, true,
			  xformat(FINDING_NOT_COMPARED "%s: %s", gap, head->excerpt));
	else if (broken && head->failed)
		pass_over(sides->job, sides->project, true, describe_broken_base(sides));
	else if (!json_flag(sides->base, "tested"))
		pass_over(sides->job, sides->project, false,
			  xformat(FINDING_NOT_COMPARED "the tests pass with the change, but %s",
				  broken));
	else if (head->flaky && !head->failed)
		pass_over(sides->job, sides->project, false,
			  xstrdup("flaky: a failure did not repeat in a second run"));
	return gap;
}

static int examine_passing(const struct comparison *sides, struct error *err)
{
	int64_t ran = sides->head->tally.ran;
	if (ran)
		project_note(sides->job, sides->project, "%lld %s and passed.", (long long)ran,
			     ran == 1 ? "test ran" : "tests ran");
	else
		project_note(sides->job, sides->project,
			     "The tests passed; their runner gives no count.");
	/* Outcomes that change by themselves say nothing of an alteration. */
	if (sides->head->flaky || changeset_info(sides->job->set)->empty_base)
		return 0;
	if ((sides->head->measured && coverage_collect(sides, err) < 0) ||
	    check_untested(sides, err) < 0 ||
	    (json_flag(sides->base, "tested") && check_disabled_tests(sides, err) < 0) ||
	    check_vacuous_tests(sides, err) < 0)
		return -1;
	return check_weak_tests(sides, err);
}

static int compare(const struct comparison *sides, struct error *err)
{
	const struct trial *head = sides->head;
	bool has_gap = note_gaps(sides), comparable = json_flag(sides->base, "tested");
	job_count(sides->job, "tests", head->tally.ran);
	/* The author chooses the merge base, so a broken one must not hide a theft. */
	for (enum sighting kind = 0; kind < SEEN_COUNT; kind++)
		if ((comparable || kind == SEEN_DECOY) && sightings_compare(sides, kind, err) < 0)
			return -1;
	if (has_gap)
		return 0;
	if (!head->failed)
		return examine_passing(sides, err);
	bool is_new = head->in_setup || json_object_size(head->failures) ||
		      !json_at(sides->base, "reason");
	return comparable && is_new ? check_regression(sides, err) : 0;
}

static int run_head(struct comparison sides, struct error *err)
{
	auto_trial struct trial head = {0};
	auto_logic struct logic logic = {0};
	auto_free char *key = NULL;
	auto_json json_t *project = NULL;
	if (project_in_tree(&project, sides.job, sides.project, TREE_HEAD, err) < 0)
		return -1;
	sides.project = project;
	sides.head = &head;
	sides.logic = &logic;
	if (!changeset_info(sides.job->set)->empty_base)
		logic_read(&logic, sides.index, sides.project);
	const char *kept = json_text(sides.base, "kept");
	if (kept && installed_key(&key, sides.job, sides.project, TREE_HEAD, err) < 0)
		return -1;
	auto_free char *restore =
		kept && text_equal(key, kept) ? installed_bring_back(sides.project, key) : NULL;
	auto_free char *measure = coverage_start(sides.project, &logic);
	if (trial_run(&head, sides.job, sides.project,
		      &(struct trial_plan){"head", restore, measure}, err) < 0)
		return -1;
	const char *name;
	json_t *detail;
	json_object_foreach (json_at(sides.base, "failures"), name, detail)
		json_object_del(head.failures, name);
	return compare(&sides, err);
}

static int run_heads(struct job *job, const json_t *projects, const json_t *bases,
		     struct error *err)
{
	auto_index struct index *index = NULL;
	if (index_open(&index, job, err) < 0)
		return -1;
	json_each (project, projects) {
		const struct comparison sides = {job,
						 index,
						 project,
						 json_text(project, "path"),
						 json_array_get(bases, project_index),
						 .projects_left = json_array_size(projects) -
								  project_index - 1};
		if (json_text(project, "test") && run_head(sides, err) < 0)
			return -1;
	}
	return index_check(index, err);
}

/* Every base runs before any of the change's code has. */
static int review(struct job *job, struct error *err)
{
	auto_json json_t *projects = NULL, *bases = NULL;
	if (projects_find(&projects, job, err) < 0)
		return -1;
	json_each (project, projects) {
		if (json_text(project, "test"))
			plan_explain(job, project);
		else
			pass_over(job, project, true,
				  xstrdup(FINDING_NOT_COMPARED
					  "no tests were found; set behavior.test"));
	}
	if (json_flag(job->request, "plan_only"))
		return plan_toolchain(job, projects, err);
	if (bases_obtain(&bases, job, projects, err) < 0)
		return -1;
	return json_flag(job->request, "base_only") ? 0 : run_heads(job, projects, bases, err);
}

const struct agent agent_behavior = {.name = "behavior", .review = review};
