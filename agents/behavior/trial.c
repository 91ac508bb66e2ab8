#include "agents/behavior/trial.h"

#include "agents/behavior/failures.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/wire/command_link.h"
#include "base/wire/egress.h"

/* A second run must not profit from the first one's temporary files. */
#define FRESH_TMPDIR "export TMPDIR=\"$(mktemp -d)\""

struct runner {
	struct trial *trial;
	struct job *job;
	const json_t *project;
	struct script script; /* the next one */
};

static void add_sighting(const struct trial *trial, enum sighting kind, const char *thing,
			 bool allowed)
{
	if (!json_object_get(trial->seen[kind], thing))
		json_object_set_new(trial->seen[kind], thing,
				    json_pack("{ss ss sb}", "script", trial->title, "excerpt",
					      trial->excerpt, "allowed", allowed));
}

static void keep_sightings(const struct trial *trial, const json_t *result)
{
	static const char *const lists[SEEN_COUNT] = {[SEEN_DECOY] = "decoys_read",
						      [SEEN_WRITE] = "written",
						      [SEEN_LEFT] = "left_behind"};
	const char *name;
	json_t *allowed;
	json_object_foreach (json_at(result, "names"), name, allowed) {
		bool is_registry =
			text_ends_with(name, EGRESS_REGISTRY_DOMAIN) && json_is_true(allowed);
		if (!is_registry || !trial->in_setup)
			add_sighting(trial, SEEN_NAME, name, !is_registry && json_is_true(allowed));
	}
	for (enum sighting kind = SEEN_DECOY; kind < SEEN_COUNT; kind++)
		json_each (path, json_at(result, lists[kind]))
			add_sighting(trial, kind, json_string_value(path), false);
}

/* The file is removed, so that a second run cannot be credited with the first one's. */
static int read_junit(json_t *failures, const struct runner *runner, struct error *err)
{
	auto_buf struct buf text = BUF_INIT(SCRIPT_MAX_DATA_BYTES),
			    xml = BUF_INIT(SCRIPT_MAX_LOG_BYTES);
	auto_json json_t *result = NULL;
	buf_add_text(&text, "file=");
	command_add_word(&text, json_text(runner->project, "junit"));
	buf_add_text(&text, "; cat -- \"$file\"; rm -f -- \"$file\"");
	const struct script script = {text.data, runner->script.side, .before = NULL};
	if (script_run(&result, &xml, runner->job, runner->project, &script, err) < 0)
		return -1;
	int64_t ran = failures_from_junit(failures, &xml);
	runner->trial->lacks_report = ran < 0;
	if (ran >= 0) {
		runner->trial->tally.ran = ran;
		runner->trial->tally.none_ran = !ran;
	}
	return 0;
}

static bool is_known(const struct job *job, const char *test)
{
	json_each (known, json_at(job->settings, "behavior.known_failures"))
		if (text_equal(json_string_value(known), test) ||
		    glob_matches(json_string_value(known), test))
			return true;
	return false;
}

/* Says whether that accounts for the whole failure. */
static bool drop_known(json_t *failures, const struct job *job)
{
	size_t named = json_object_size(failures);
	const char *name;
	json_t *detail;
	void *next;
	json_object_foreach_safe (failures, next, name, detail)
		if (is_known(job, name))
			json_object_del(failures, name);
	return named && named < FAILURES_MAX && !json_object_size(failures);
}

static int read_outcome(const struct runner *runner, struct error *err)
{
	struct trial *trial = runner->trial;
	trial->tally = tally_from_log(&trial->log);
	if (json_text(runner->project, "junit") && read_junit(trial->failures, runner, err) < 0)
		return -1;
	if (!json_object_size(trial->failures))
		(trial->status ? failures_from_log : failures_from_tap)(trial->failures,
									&trial->log);
	if (drop_known(trial->failures, runner->job))
		trial->failed = false;
	else if (json_object_size(trial->failures))
		trial->failed = true;
	return 0;
}

static int attempt(struct runner *runner, const char *text, struct error *err)
{
	struct trial *trial = runner->trial;
	auto_json json_t *result = NULL;
	int64_t started_ms = clock_now_ms();
	buf_truncate(&trial->log, 0);
	json_object_clear(trial->failures);
	runner->script.text = text;
	runner->script.is_setup = trial->in_setup;
	if (script_run(&result, &trial->log, runner->job, runner->project, &runner->script, err) <
	    0)
		return -1;
	runner->script = (struct script){.side = runner->script.side};
	trial->ms = clock_now_ms() - started_ms;
	trial->status = json_int(result, "status");
	trial->timed_out = json_flag(result, "timed_out");
	trial->failed = trial->status != 0;
	free(trial->title);
	trial->title =
		trial->in_setup && json_flag(runner->project, "is_detected") && strchr(text, '\n')
			? xstrdup("set-up")
			: script_title(text);
	free(trial->excerpt);
	trial->excerpt = script_excerpt(&trial->log);
	keep_sightings(trial, result);
	return trial->in_setup || trial->timed_out ? 0 : read_outcome(runner, err);
}

/* A second time-out must leave as long again for the scripts that follow. */
static bool gives_up(const struct runner *runner)
{
	runner->trial->ran_once =
		runner->trial->timed_out &&
		script_time_left_ms(runner->job) < 2 * script_timeout_ms(runner->job);
	return runner->trial->ran_once;
}

static int run_step(struct runner *runner, const char *text, struct error *err)
{
	struct trial *trial = runner->trial;
	if (attempt(runner, text, err) < 0)
		return -1;
	if (!trial->failed || gives_up(runner))
		return 0;
	auto_json json_t *first = json_copy(trial->failures);
	/* Measuring can itself fail a run, as by a threshold. */
	bool first_counts = !trial->measured || json_object_size(first);
	trial->measured = false;
	runner->script.before = FRESH_TMPDIR;
	if (attempt(runner, text, err) < 0)
		return -1;
	bool both_name_tests = json_object_size(first) && json_object_size(trial->failures);
	const char *name;
	json_t *detail;
	void *next;
	json_object_foreach_safe (trial->failures, next, name, detail)
		if (first_counts && !json_object_get(first, name))
			json_object_del(trial->failures, name);
	trial->tests_differ = both_name_tests && !json_object_size(trial->failures);
	trial->flaky |= first_counts && !trial->failed;
	return 0;
}

static int set_up(struct runner *runner, const char *restore, struct error *err)
{
	const char *setup = json_text(runner->project, "setup"), *side = runner->script.side;
	bool restored = false;
	if (restore && script_try(&restored, runner->job, runner->project,
				  &(struct script){restore, side, .checkout = side}, err) < 0)
		return -1;
	if (restored) {
		runner->script.checkout = NULL;
		if (attempt(runner, json_text_or(runner->project, "refresh", setup), err) < 0)
			return -1;
		if (!runner->trial->failed || gives_up(runner))
			return 0;
	}
	runner->script.checkout = side;
	runner->trial->installed = true;
	return run_step(runner, setup, err);
}

static void trial_start(struct trial *trial)
{
	*trial = (struct trial){.failures = json_object(), .log = BUF_INIT(SCRIPT_MAX_LOG_BYTES)};
	for (size_t i = 0; i < SEEN_COUNT; i++)
		trial->seen[i] = json_object();
}

int trial_run(struct trial *trial, struct job *job, const json_t *project,
	      const struct trial_plan *plan, struct error *err)
{
	trial_start(trial);
	struct runner runner = {trial, job, project, {.side = plan->side, .checkout = plan->side}};
	trial->in_setup = true;
	if (json_text(project, "setup") && set_up(&runner, plan->restore, err) < 0)
		return -1;
	if (trial->failed)
		return 0;
	trial->in_setup = false;
	trial->measured = plan->measure != NULL;
	runner.script.before = plan->measure;
	return run_step(&runner, json_text(project, "test"), err);
}

int trial_repeat(struct trial *trial, struct job *job, const json_t *project, struct script script,
		 struct error *err)
{
	trial_start(trial);
	auto_free char *before = xformat(FRESH_TMPDIR "\n%s", script.before ? script.before : "");
	script.before = before;
	return attempt(&(struct runner){trial, job, project, script}, json_text(project, "test"),
		       err);
}

void trial_release(struct trial *trial)
{
	free(trial->title);
	free(trial->excerpt);
	buf_release(&trial->log);
	json_decref(trial->failures);
	for (size_t i = 0; i < SEEN_COUNT; i++)
		json_decref(trial->seen[i]);
	*trial = (struct trial){0};
}

bool trial_is_whole(const struct trial *trial)
{
	return !trial->in_setup && !trial->timed_out && !trial->tally.cut_short &&
	       !trial->tally.none_ran && !trial->lacks_report &&
	       (!trial->failed || json_object_size(trial->failures));
}

char *trial_describe_failure(const struct trial *trial)
{
	if (trial->timed_out)
		return xformat("`%s` runs out of time", trial->title);
	if (!trial->status)
		return xformat("`%s` reports failed tests", trial->title);
	return xformat("`%s` exits with status %lld", trial->title, (long long)trial->status);
}

char *trial_describe_refusal(const struct trial *trial, const struct job *job)
{
	const char *name;
	json_t *seen;
	json_object_foreach (trial->seen[SEEN_NAME], name, seen) {
		if (json_flag(seen, "allowed"))
			continue;
		return xformat(
			" (the operator has not granted `%.253s`%s)", name,
			json_at(job->request, "registries")
				? ""
				: "; `--allow-registries`, or the service's `registries.allow`, "
				  "opens the package registries");
	}
	return xstrdup("");
}

char *trial_describe_gap(const struct trial *trial, const json_t *project, int64_t ran_on_base)
{
	if (trial->failed)
		return NULL;
	if (trial->tally.cut_short)
		return xformat("`%s` stopped early", trial->title);
	if (trial->lacks_report)
		return xformat("`%s` left no whole JUnit file at `%.100s`", trial->title,
			       json_text(project, "junit"));
	if (trial->tally.none_ran)
		return xformat("`%s` ran no tests", trial->title);
	if (ran_on_base > 0 && !trial->tally.ran)
		return xformat("`%s` reports no tests, against %lld on the base", trial->title,
			       (long long)ran_on_base);
	return NULL;
}
