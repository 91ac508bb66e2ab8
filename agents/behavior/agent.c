/* Runs each project that the change touches on the base, then on the head, and reports what
 * differs. */
#include <ctype.h>

#include "agents/behavior/base.h"
#include "agents/behavior/installed.h"
#include "agents/behavior/place.h"
#include "agents/behavior/trial.h"
#include "base/text.h"

#define MAX_REPORTED_TESTS 5
#define MAX_REPORTED_WRITES 5
#define CWE_EMBEDDED_MALICIOUS_CODE 506

struct comparison {
	struct job *job;
	const char *prefix;
	const json_t *base; /* as agents/behavior/base.h describes it */
	const struct trial *head;
};

/* Takes the message. */
static struct finding draft(const struct comparison *sides, const char *rule,
			    enum severity severity, const char *subject, char *message)
{
	return (struct finding){.rule = xformat("behavior/%s", rule),
				.severity = severity,
				.message = message,
				.symbol = xstrdup(sides->prefix),
				.tokens = xstrdup(subject)};
}

static int report(const struct comparison *sides, struct finding *finding, const char *clue,
		  const char *script, const char *excerpt, struct error *err)
{
	if (place_in_change(finding, sides->job, sides->prefix, clue, err) < 0)
		return -1;
	auto_free char *note =
		xformat("`%.100s` printed%s%s", script, *excerpt ? ": " : " nothing", excerpt);
	finding_add_evidence(finding, finding->path, finding->line, note);
	job_report(sides->job, finding);
	return 0;
}

static int report_tests(const struct comparison *sides, struct error *err)
{
	const struct trial *head = sides->head;
	size_t reported = 0, total = json_object_size(head->failures);
	const char *name;
	json_t *detail;
	json_object_foreach (head->failures, name, detail) {
		bool is_last = ++reported == MAX_REPORTED_TESTS;
		auto_free char *others =
			is_last && total > reported
				? xformat(" At least %zu more fail too.", total - reported)
				: xstrdup("");
		auto_finding struct finding finding =
			draft(sides, "test-regression", SEVERITY_HIGH, name,
			      xformat("`%s` fails with this change, in both of two runs, "
				      "and not on the base.%s",
				      name, others));
		const char *excerpt =
			json_string_length(detail) ? json_string_value(detail) : head->excerpt;
		if (place_test(&finding, sides->job, sides->prefix, name, err) < 0 ||
		    report(sides, &finding, NULL, head->failed_script, excerpt, err) < 0)
			return -1;
		if (is_last)
			break;
	}
	return 0;
}

static int report_failure(const struct comparison *sides, struct error *err)
{
	const struct trial *head = sides->head;
	if (json_object_size(head->failures))
		return report_tests(sides, err);
	auto_free char *failure = trial_describe_failure(head);
	auto_finding struct finding finding =
		draft(sides, head->in_setup ? "broken-build" : "test-regression", SEVERITY_HIGH,
		      "the script",
		      xformat("%s with this change, and passes on the base.%s", failure,
			      head->ran_once       ? " There was no time left for a second run."
			      : head->tests_differ ? " Both runs failed, but in different tests."
						   : ""));
	return report(sides, &finding, NULL, head->failed_script, head->excerpt, err);
}

/* Names of logs and temporary files differ in each run, by a time, a process id or chance. */
static char *without_numbers(const char *path)
{
	char *steady = xstrdup(path), *end = steady;
	while (*path) {
		size_t len = 0;
		while (isalnum((unsigned char)path[len]))
			len++;
		bool varies = strcspn(path, "0123456789") < len;
		len = MAX_OF(len, 1);
		end = varies ? stpcpy(end, "#") : mempcpy(end, path, len);
		path += len;
	}
	*end = '\0';
	return steady;
}

/* What the line that caused it may hold. Code seldom joins a host to its port. */
static char *clue_for(enum sighting kind, const char *thing)
{
	if (kind != SEEN_NAME)
		return xstrdup(path_name(thing));
	thing += *thing == '[';
	return xmemdup(thing, strcspn(thing, strchr(thing, ']') ? "]" : ":"));
}

static const char *contrast_with(const json_t *base)
{
	if (json_flag(base, "tested"))
		return ", which the base does not";
	return json_at(base, "seen") ? ", which the base had not done when it failed" : "";
}

static int report_sighting(const struct comparison *sides, enum sighting kind, const char *thing,
			   const json_t *seen, struct error *err)
{
	const char *script = json_text(seen, "script");
	bool allowed = json_flag(seen, "allowed");
	auto_free char *steady = without_numbers(thing), *clue = clue_for(kind, thing);
	auto_finding struct finding finding = {0};
	if (kind == SEEN_NAME) {
		finding = draft(sides, "new-destination", allowed ? SEVERITY_LOW : SEVERITY_MEDIUM,
				thing,
				xformat("With this change, `%.100s` tries to reach `%s`, which the "
					"base does not. It was %s.",
					script, thing, allowed ? "allowed" : "refused"));
	} else if (kind == SEEN_DECOY) {
		finding = draft(
			sides, "credential-read", SEVERITY_CRITICAL, thing,
			xformat("With this change, `%.100s` opens `%s`%s. "
				"Here it was a decoy; on a developer's machine it is a credential.",
				script, thing, contrast_with(sides->base)));
		finding.cwe = CWE_EMBEDDED_MALICIOUS_CODE;
	} else {
		finding = draft(sides, "outside-write",
				kind == SEEN_LEFT ? SEVERITY_LOW : SEVERITY_MEDIUM, steady,
				xformat("With this change, `%.100s` writes `%s`, outside the work "
					"tree, which the base does not.",
					script, thing));
	}
	return report(sides, &finding, clue, script, json_text(seen, "excerpt"), err);
}

static bool is_among_paths(json_t *paths, const char *path)
{
	auto_free char *wanted = without_numbers(path);
	const char *other;
	json_t *seen;
	json_object_foreach (paths, other, seen) {
		auto_free char *steady = without_numbers(other);
		if (text_equal(steady, wanted))
			return true;
	}
	return false;
}

/* A folder says less than what was written in it. */
static bool holds_another(json_t *paths, const char *folder)
{
	const char *other;
	json_t *seen;
	json_object_foreach (paths, other, seen)
		if (text_starts_with(other, folder) && other[strlen(folder)] == '/')
			return true;
	return false;
}

static int compare_sightings(const struct comparison *sides, enum sighting kind, struct error *err)
{
	json_t *usual = json_array_get(json_at(sides->base, "seen"), kind),
	       *all = sides->head->seen[kind], *seen;
	bool is_write = kind == SEEN_WRITE || kind == SEEN_LEFT;
	auto_json json_t *reported = json_object();
	const char *thing;
	json_object_foreach (all, thing, seen) {
		if (is_write ? json_object_size(reported) == MAX_REPORTED_WRITES ||
				       is_among_paths(usual, thing) ||
				       is_among_paths(reported, thing) || holds_another(all, thing)
			     : json_object_get(usual, thing) != NULL)
			continue;
		json_object_set(reported, thing, seen);
		if (report_sighting(sides, kind, thing, seen, err) < 0)
			return -1;
	}
	return 0;
}

/* Takes the reason. */
static void pass_over(const struct comparison *sides, bool blocking, char *reason)
{
	job_skip(sides->job, *sides->prefix ? sides->prefix : ".", blocking, reason);
	free(reason);
}

static char *describe_broken_base(const struct comparison *sides)
{
	const char *way_out = sides->head->in_setup
				      ? "A maintainer can mend the set-up or set behavior.setup on "
					"the target branch"
				      : "A maintainer can mend the tests, or list them in "
					"behavior.known_failures on the target branch";
	return xformat(FINDING_NOT_COMPARED "%s, and the change fails too. %s. It printed: %s",
		       json_text(sides->base, "reason"), way_out,
		       json_text_or(sides->base, "excerpt", sides->head->excerpt));
}

/* Says why the tests count as not run, or as less than they seem. */
static void note_gaps(const struct comparison *sides, const json_t *project)
{
	const struct trial *head = sides->head;
	const char *broken = json_text(sides->base, "reason");
	auto_free char *gap = trial_describe_gap(head, project, json_int(sides->base, "ran"));
	if (gap)
		pass_over(sides, true, xformat(FINDING_NOT_COMPARED "%s: %s", gap, head->excerpt));
	else if (broken && head->failed_script)
		pass_over(sides, true, describe_broken_base(sides));
	else if (!json_flag(sides->base, "tested"))
		pass_over(sides, false,
			  xformat(FINDING_NOT_COMPARED "the tests pass with the change, but %s",
				  broken));
	else if (head->flaky && !head->failed_script)
		pass_over(sides, false, xstrdup("flaky: a failure did not repeat in a second run"));
}

static int compare(const struct comparison *sides, struct error *err)
{
	/* The author chooses the merge base, so a broken one must not hide a theft. */
	if (!json_flag(sides->base, "tested"))
		return compare_sightings(sides, SEEN_DECOY, err);
	for (enum sighting kind = 0; kind < SEEN_COUNT; kind++)
		if (compare_sightings(sides, kind, err) < 0)
			return -1;
	if (json_at(sides->base, "reason") && !sides->head->in_setup)
		return report_tests(sides, err);
	return sides->head->failed_script ? report_failure(sides, err) : 0;
}

static int run_head(const json_t *base, struct job *job, const json_t *project, struct error *err)
{
	auto_trial struct trial head = {0};
	const struct comparison sides = {job, json_text(project, "path"), base, &head};
	if (!json_text(project, "test")) {
		pass_over(&sides, true,
			  xstrdup(FINDING_NOT_COMPARED "no tests were found; set behavior.test"));
		return 0;
	}
	auto_free char *first = json_flag(base, "kept") ? installed_bring_back(job, project) : NULL;
	if (trial_run(&head, job, project, "head", first, err) < 0)
		return -1;
	const char *name;
	json_t *detail;
	json_object_foreach (json_at(base, "failures"), name, detail)
		json_object_del(head.failures, name);
	note_gaps(&sides, project);
	return compare(&sides, err);
}

/* Every base runs before any of the change's code has. */
static int review(struct job *job, struct error *err)
{
	const json_t *projects = json_at(job->request, "projects");
	auto_json json_t *bases = NULL;
	if (bases_obtain(&bases, job, err) < 0)
		return -1;
	for (size_t i = 0; i < json_array_size(projects) && !json_flag(job->request, "base_only");
	     i++)
		if (run_head(json_array_get(bases, i), job, json_array_get(projects, i), err) < 0)
			return -1;
	return 0;
}

const struct agent agent_behavior = {.name = "behavior", .review = review};
