#include "agents/behavior/trial.h"

#include "agents/behavior/failures.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/wire/command_link.h"

#define MAX_LOG_BYTES (8 * MIB)
#define EXCERPT_BYTES 440
#define TRANSCRIBED_BYTES (6 * KIB)

struct runner {
	struct trial *trial; /* or NULL */
	struct job *job;
	const json_t *project;
	const char *side;
	const char *checkout; /* for the first command only */
	bool is_repeat;       /* likewise: it must not profit from the last one's temporary files */
};

/* The last lines, as one. */
static char *excerpt_of(const struct buf *log)
{
	const char *start =
		buf_text(log) + (log->len > EXCERPT_BYTES ? log->len - EXCERPT_BYTES : 0);
	const char *line = strchr(start, '\n');
	if (start > buf_text(log) && line && line[1])
		start = line + 1;
	auto_free char *tail = utf8_clean(start, (size_t)(buf_text(log) + log->len - start));
	auto_buf struct buf joined = BUF_INIT(16 * KIB);
	for (char *rest = tail, *part; (part = strsep(&rest, "\r\n"));) {
		part += strspn(part, " \t=_-");
		for (size_t len = strlen(part); len && strchr(" =_-", part[len - 1]);)
			part[--len] = '\0';
		if (*part)
			buf_printf(&joined, "%s%s", joined.len ? " | " : "", part);
	}
	return buf_detach(&joined);
}

static void add_sighting(json_t *seen, const char *thing, const char *script, const char *excerpt,
			 bool allowed)
{
	if (!json_object_get(seen, thing))
		json_object_set_new(seen, thing,
				    json_pack("{ss ss sb}", "script", script, "excerpt", excerpt,
					      "allowed", allowed));
}

static void keep_sightings(struct trial *trial, const json_t *result, const char *script,
			   const struct buf *log)
{
	auto_free char *excerpt = excerpt_of(log);
	const char *name;
	json_t *allowed;
	json_object_foreach (json_at(result, "names"), name, allowed)
		add_sighting(trial->seen[SEEN_NAME], name, script, excerpt, json_is_true(allowed));
	json_each (path, json_at(result, "decoys_read"))
		add_sighting(trial->seen[SEEN_DECOY], json_string_value(path), script, excerpt,
			     false);
	json_each (path, json_at(result, "written"))
		add_sighting(trial->seen[SEEN_WRITE], json_string_value(path), script, excerpt,
			     false);
	json_each (path, json_at(result, "left_behind"))
		add_sighting(trial->seen[SEEN_LEFT], json_string_value(path), script, excerpt,
			     false);
}

static void transcribe(const struct runner *runner, const char *script, const json_t *result,
		       const struct buf *log)
{
	size_t dropped = log->len > TRANSCRIBED_BYTES ? log->len - TRANSCRIBED_BYTES : 0;
	/* Half of a secret would no longer be recognised. */
	dropped += dropped ? strcspn(buf_text(log) + dropped, " \n") : 0;
	auto_free char *end = utf8_clean(buf_text(log) + dropped, log->len - dropped);
	auto_free char *command = xformat("%.2000s", script);
	auto_free char *note =
		xformat("On the %s, in ./%.500s: %s with status %lld.%s", runner->side,
			json_text(runner->project, "path"),
			json_flag(result, "timed_out") ? "out of time, and killed" : "exited",
			(long long)json_int(result, "status"),
			dropped ? " Only the end of the output is kept." : "");
	auto_json json_t *record =
		json_pack("{ss so ss so}", "type", "command", "command", json_clean_string(command),
			  "output", end, "note", json_clean_string(note));
	runner->job->sink(record, runner->job->sink_context);
}

static int run_script(json_t **result, struct buf *log, struct runner *runner, const char *script,
		      struct error *err)
{
	const char *path = json_text(runner->project, "path");
	auto_buf struct buf whole = BUF_INIT(32 * KIB);
	buf_add_text(&whole, COMMAND_PRELUDE "set -e; cd ./");
	command_add_word(&whole, path);
	if (runner->is_repeat)
		buf_add_text(&whole, "\nexport TMPDIR=\"$(mktemp -d)\"");
	runner->is_repeat = false;
	buf_printf(&whole, "\n%s", script);
	auto_json json_t *request = json_pack(
		"{ss ss* sI}", "script", whole.data, "checkout", STEAL(runner->checkout),
		"timeout_ms",
		(json_int_t)json_int(runner->job->settings, "behavior.timeout_seconds") * 1000);
	if (buf_check(&whole, err) < 0 || command_run(result, log, request, err) < 0)
		return error_wrap(err, "cannot run `%.100s`", script);
	job_count(runner->job, "commands", 1);
	transcribe(runner, script, *result, log);
	if (runner->trial)
		keep_sightings(runner->trial, *result, script, log);
	return 0;
}

/* The file is removed, so that a second run cannot be credited with the first one's. */
static int read_junit(json_t *failures, struct runner *runner, struct error *err)
{
	auto_buf struct buf script = BUF_INIT(32 * KIB), xml = BUF_INIT(MAX_LOG_BYTES);
	auto_json json_t *result = NULL;
	buf_add_text(&script, "file=");
	command_add_word(&script, json_text(runner->project, "junit"));
	buf_add_text(&script, "; cat -- \"$file\"; rm -f -- \"$file\"");
	if (run_script(&result, &xml, runner, script.data, err) < 0)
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

static int attempt(struct runner *runner, const char *script, json_t *failures, struct error *err)
{
	struct trial *trial = runner->trial;
	auto_buf struct buf log = BUF_INIT(MAX_LOG_BYTES);
	auto_json json_t *result = NULL;
	if (run_script(&result, &log, runner, script, err) < 0)
		return -1;
	trial->status = json_int(result, "status");
	trial->timed_out = json_flag(result, "timed_out");
	trial->failed_script = trial->status ? script : NULL;
	free(trial->excerpt);
	trial->excerpt = excerpt_of(&log);
	if (trial->in_setup || trial->timed_out)
		return 0;
	trial->tally = tally_from_log(&log);
	if (json_text(runner->project, "junit") && read_junit(failures, runner, err) < 0)
		return -1;
	if (!json_object_size(failures))
		(trial->status ? failures_from_log : failures_from_tap)(failures, &log);
	if (drop_known(failures, runner->job))
		trial->failed_script = NULL;
	else if (json_object_size(failures))
		trial->failed_script = script;
	return 0;
}

/* A second time-out must leave as long again for the scripts that follow. */
static bool gives_up(const struct runner *runner)
{
	const struct job *job = runner->job;
	int64_t left_ms =
		json_int(job->request, "time_limit_ms") - (clock_now_ms() - job->started_ms);
	runner->trial->ran_once =
		runner->trial->timed_out &&
		left_ms < json_int(job->settings, "behavior.timeout_seconds") * 1000 * 2;
	return runner->trial->ran_once;
}

static int run_step(struct runner *runner, const char *script, struct error *err)
{
	struct trial *trial = runner->trial;
	auto_json json_t *first = json_object(), *second = json_object();
	if (attempt(runner, script, first, err) < 0)
		return -1;
	if (!trial->failed_script || gives_up(runner))
		return 0;
	runner->is_repeat = true;
	if (attempt(runner, script, second, err) < 0)
		return -1;
	const char *name;
	json_t *detail;
	json_object_foreach (second, name, detail)
		if (json_object_get(first, name))
			json_object_set(trial->failures, name, detail);
	trial->tests_differ = json_object_size(first) && json_object_size(second) &&
			      !json_object_size(trial->failures);
	trial->flaky |= !trial->failed_script;
	return 0;
}

static int run_own(bool *passed, struct runner *runner, const char *script, struct error *err)
{
	auto_buf struct buf log = BUF_INIT(MAX_LOG_BYTES);
	auto_json json_t *result = NULL;
	if (run_script(&result, &log, runner, script, err) < 0)
		return -1;
	*passed = !json_int(result, "status");
	return 0;
}

int trial_follow_up(bool *passed, struct job *job, const json_t *project, const char *script,
		    struct error *err)
{
	return run_own(passed, &(struct runner){.job = job, .project = project, .side = "base"},
		       script, err);
}

static int set_up(struct runner *runner, const char *first, struct error *err)
{
	const char *setup = json_text(runner->project, "setup");
	bool passed = false;
	if (first && (run_own(&passed, runner, first, err) < 0 ||
		      (passed && attempt(runner, setup, NULL, err) < 0)))
		return -1;
	if (passed && (!runner->trial->failed_script || gives_up(runner)))
		return 0;
	runner->checkout = runner->side;
	return run_step(runner, setup, err);
}

int trial_run(struct trial *trial, struct job *job, const json_t *project, const char *side,
	      const char *first, struct error *err)
{
	*trial = (struct trial){.in_setup = true, .failures = json_object()};
	for (size_t i = 0; i < SEEN_COUNT; i++)
		trial->seen[i] = json_object();
	struct runner runner = {trial, job, project, side, .checkout = side};
	if (json_text(project, "setup") && set_up(&runner, first, err) < 0)
		return -1;
	if (trial->failed_script)
		return 0;
	trial->in_setup = false;
	return run_step(&runner, json_text(project, "test"), err);
}

void trial_release(struct trial *trial)
{
	free(trial->excerpt);
	json_decref(trial->failures);
	for (size_t i = 0; i < SEEN_COUNT; i++)
		json_decref(trial->seen[i]);
	*trial = (struct trial){0};
}

char *trial_describe_failure(const struct trial *trial)
{
	if (trial->timed_out)
		return xformat("`%.100s` runs out of time", trial->failed_script);
	if (!trial->status)
		return xformat("`%.100s` reports failed tests", trial->failed_script);
	return xformat("`%.100s` exits with status %lld", trial->failed_script,
		       (long long)trial->status);
}

char *trial_describe_gap(const struct trial *trial, const json_t *project, int64_t ran_on_base)
{
	const char *script = json_text(project, "test");
	if (trial->failed_script)
		return NULL;
	if (trial->tally.cut_short)
		return xformat("`%.100s` stopped early", script);
	if (trial->lacks_report)
		return xformat("`%.100s` left no whole JUnit file at `%.100s`", script,
			       json_text(project, "junit"));
	if (trial->tally.none_ran)
		return xformat("`%.100s` ran no tests", script);
	if (ran_on_base > 0 && !trial->tally.ran)
		return xformat("`%.100s` reports no tests, against %lld on the base", script,
			       (long long)ran_on_base);
	return NULL;
}
