#include "agents/behavior/experiment.h"

#include "base/clock.h"
#include "base/text.h"
#include "base/wire/command_link.h"

#define USUAL_BUDGET_SECONDS 60
#define COMMANDS_FOR_ONE 3
#define COMMANDS_FOR_A_PROJECT 8
#define MAX_FILES 100
/* An alteration may well make a loop endless. */
#define TIMEOUT_FACTOR 3
#define TIMEOUT_SLACK_MS 5000

static int64_t timeout_ms(const struct comparison *sides)
{
	return MIN_OF(TIMEOUT_FACTOR * sides->head->ms + TIMEOUT_SLACK_MS,
		      script_timeout_ms(sides->job));
}

int64_t experiment_deadline_ms(const struct job *job)
{
	return clock_now_ms() + script_budget_ms(job, "mutation_seconds", USUAL_BUDGET_SECONDS);
}

bool experiment_is_affordable(const struct comparison *sides)
{
	const struct job *job = sides->job;
	int64_t others = (int64_t)sides->projects_left;
	return json_int(job->stats, "commands") + COMMANDS_FOR_ONE +
			       others * COMMANDS_FOR_A_PROJECT <=
		       json_int(job->request, "max_commands") &&
	       script_time_left_ms(job) > 2 * timeout_ms(sides) + others * script_timeout_ms(job);
}

static void add_path(struct buf *script, const struct comparison *sides, const char *path)
{
	buf_add_text(script, " ./");
	command_add_word(script, path + strlen(sides->prefix));
}

static json_t *list_paths(const struct experiment *experiment)
{
	json_t *paths = json_array();
	if (!experiment->from_base)
		json_array_append_new(paths, json_string(experiment->change->path));
	else
		vec_each (change, experiment->from_base) {
			json_array_append_new(paths, json_string((*change)->path));
			if ((*change)->status == CHANGE_RENAMED)
				json_array_append_new(paths, json_string((*change)->old_path));
		}
	return paths;
}

/* Caches know a file by its size and the second of its last change, so each version gets its own.
 */
static void add_touch(struct buf *script, const struct comparison *sides, const json_t *paths)
{
	buf_printf(script, "\ntouch -c -d @$(($(date +%%s) + %lld))",
		   (long long)json_int(sides->job->stats, "commands"));
	json_each (path, paths)
		if (text_starts_with(json_string_value(path), sides->prefix))
			add_path(script, sides, json_string_value(path));
	buf_add_char(script, '\n');
}

static void add_edit(struct buf *script, const struct comparison *sides,
		     const struct experiment *experiment)
{
	buf_add_text(script, "set --");
	add_path(script, sides, experiment->change->path);
	buf_printf(script, "\n{ head -n %u \"$1\"; printf %%s ", experiment->line - 1);
	command_add_word(script, experiment->lines);
	buf_printf(script,
		   "; tail -n +%u \"$1\"; } > \"$TMPDIR/edit\" && cat \"$TMPDIR/edit\" > \"$1\" || "
		   "exit\nset --",
		   experiment->line + experiment->count);
}

int experiment_run(struct trial *out, const struct comparison *sides,
		   const struct experiment *experiment, struct error *err)
{
	auto_json json_t *paths = list_paths(experiment);
	auto_buf struct buf alter = BUF_INIT(SCRIPT_MAX_DATA_BYTES),
			    restore = BUF_INIT(SCRIPT_MAX_DATA_BYTES);
	if (!experiment->from_base)
		add_edit(&alter, sides, experiment);
	add_touch(&alter, sides, paths);
	if (json_text(sides->project, "rebuild"))
		buf_printf(&alter, "(set -e\n%s\n); [ $? = 0 ] || exit",
			   json_text(sides->project, "rebuild"));
	if (json_array_size(paths) > MAX_FILES || alter.overflowed ||
	    !utf8_is_valid(alter.data, alter.len) ||
	    (!experiment->from_base && experiment->change->new_file->flags & FILE_TRANSCODED))
		return 0;
	const struct script altered = {.side = "altered head",
				       .checkout = experiment->from_base ? "base" : NULL,
				       .only = experiment->from_base ? paths : NULL,
				       .before = alter.data,
				       .timeout_ms = timeout_ms(sides)};
	if (trial_repeat(out, sides->job, sides->project, altered, err) < 0)
		return -1;
	add_touch(&restore, sides, paths);
	const struct script back = {restore.data, "head", "head", .only = paths};
	return script_try(&(bool){false}, sides->job, sides->project, &back, err) < 0 ? -1 : 1;
}
