/* Runs the bloat and architecture agents on each case in cases/, and the correctness agent on each
 * in cases/correctness/, and compares all that they report about the head.
 *
 *	=== the case's name
 *	settings {"layers": ...}
 *	expect RULE PATH:LINE [waived-]SEVERITY[ part of the message]
 *	expect dependency FROM>TO CHANGE
 *	expect package NAME CHANGE[ FROM>TO], in a case that lists them all
 *	expect skipped PATH listed | blocking
 *	--- PATH[ <OLD_PATH]
 *	lines, as in a diff: "+" is only in the head, "-" only in the base, and the rest in both
 *	+++ PATH
 *	lines of an added file, with no sign
 *
 * A line may end with " <== RULE SEVERITY[ part of the message]", for a correctness rule that is
 * expected there. A suggestion follows the message, after " => ".
 *
 * A file with only "+" lines is added, and one with only "-" lines deleted. */
#include <glob.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#include "agents/code/run.h"
#include "base/file.h"
#include "base/text.h"

#define DAMAGE_ROUNDS 10

extern const struct agent agent_bloat, agent_architecture, agent_correctness;

/* Of the group that is running, ended by NULL. */
static const struct agent *const *agents;

struct scenario {
	struct arena arena;
	VEC(struct sample_file) files;
	VEC(const char *) expected;
	const char *settings;
	strings reported;
	bool is_unsigned;
	int head_lines;
};

static void extend(struct arena *arena, const char **text, const char *line)
{
	*text = arena_format(arena, "%s%s\n", *text ? *text : "", line);
}

static void read_expectation(struct scenario *scenario, const char *path, char *line)
{
	char *rest = strstr(line, " <== ");
	if (!rest)
		return;
	*rest = '\0';
	rest += strlen(" <== ");
	const char *rule = strsep(&rest, " ");
	vec_push(&scenario->expected, arena_format(&scenario->arena, "correctness/%s %s:%d %s",
						   rule, path, scenario->head_lines, rest));
}

static void read_line(struct scenario *scenario, char *line)
{
	struct sample_file *file =
		scenario->files.len ? &scenario->files.items[scenario->files.len - 1] : NULL;
	if (text_starts_with(line, "--- ") || text_starts_with(line, "+++ ")) {
		scenario->is_unsigned = *line == '+';
		scenario->head_lines = 0;
		char *rest = line + strlen("--- ");
		const char *path = strsep(&rest, " ");
		vec_push(&scenario->files,
			 (struct sample_file){.path = path, .old_path = rest ? rest + 1 : NULL});
	} else if (file) {
		line = scenario->is_unsigned ? arena_format(&scenario->arena, "+%s", line) : line;
		scenario->head_lines += *line != '-';
		read_expectation(scenario, file->path, line);
		if (*line != '+')
			extend(&scenario->arena, &file->base, line + (*line == '-'));
		if (*line != '-')
			extend(&scenario->arena, &file->head, line + (*line == '+'));
	} else if (text_starts_with(line, "settings ")) {
		scenario->settings = line + strlen("settings ");
	} else if (text_starts_with(line, "expect ")) {
		vec_push(&scenario->expected, line + strlen("expect "));
	}
}

static void collect(const json_t *record, void *context)
{
	strings *reported = context;
	const char *type = json_text(record, "type");
	auto_free char *line = NULL;
	const char *suggestion = json_text(record, "suggestion");
	if (text_equal(json_text(record, "side"), "base"))
		return;
	if (text_equal(type, "finding"))
		line = xformat("%s %s:%d %s%s %s => %s", json_text(record, "rule"),
			       json_text(record, "path"), (int)json_int(record, "line"),
			       json_text(record, "waived") ? "waived-" : "",
			       json_text(record, "severity"), json_text(record, "message"),
			       suggestion ? suggestion : "");
	else if (text_equal(type, "dependency"))
		line = xformat("dependency %s>%s %s", json_text(record, "from"),
			       json_text(record, "to"), json_text(record, "change"));
	else if (text_equal(type, "package"))
		line = xformat("package %s %s %s>%s",
			       *json_text(record, "name") ? json_text(record, "name")
							  : json_text(record, "path"),
			       json_text(record, "change"), json_text(record, "from"),
			       json_text(record, "to"));
	else if (text_equal(type, "skipped"))
		line = xformat("skipped %s %s %s", json_text(record, "path"),
			       json_flag(record, "blocking") ? "blocking" : "listed",
			       json_text(record, "reason"));
	if (line && !strings_contain(reported, line))
		strings_add(reported, line);
}

static void run_agents(struct scenario *scenario)
{
	auto_error struct error err = {0};
	auto_changeset struct changeset *set = NULL;
	assert_int_equal(
		changeset_from_samples(&set, scenario->files.items, scenario->files.len, &err), 0);
	auto_json json_t *request =
		json_pack("{s:o}", "settings", json_loads(scenario->settings, 0, NULL));
	assert_non_null(request);
	for (size_t i = 0; agents[i]; i++) {
		auto_job struct job job = job_start(request, set, collect, &scenario->reported);
		assert_int_equal(job_run(&job, agents[i], &err), 0);
	}
}

static bool matches(const char *expected, const char *reported)
{
	const char *detail = expected;
	for (int i = 0; i < 3; i++)
		detail = strchrnul(detail + (*detail == ' '), ' ');
	return strncmp(expected, reported, (size_t)(detail - expected)) == 0 &&
	       strstr(reported, detail + (*detail == ' '));
}

static size_t count_differences(struct scenario *scenario)
{
	size_t differences = 0;
	bool lists_packages = false;
	vec_each (expected, &scenario->expected)
		lists_packages |= text_starts_with(*expected, "package ");
	vec_each (reported, &scenario->reported) {
		const char **match = NULL;
		vec_each (expected, &scenario->expected)
			match = !match && *expected && matches(*expected, *reported) ? expected
										     : match;
		if (match) {
			*match = NULL;
		} else if (lists_packages || !text_starts_with(*reported, "package ")) {
			print_error("unexpected: %s\n", *reported);
			differences++;
		}
	}
	vec_each (expected, &scenario->expected) {
		if (*expected)
			print_error("missing: %s\n", *expected);
		differences += *expected != NULL;
	}
	return differences;
}

/* Cuts a piece out of a text, or puts a piece of it in another place. */
static const char *damage(struct arena *arena, const char *text, unsigned *seed)
{
	size_t len = text ? strlen(text) : 0;
	if (!len || rand_r(seed) % 2)
		return text;
	int at = (int)(rand_r(seed) % len), from = (int)(rand_r(seed) % len),
	    size = rand_r(seed) % 8;
	if (rand_r(seed) % 2)
		return arena_format(arena, "%.*s%s", at, text,
				    rand_r(seed) % 3 ? text + MIN_OF(len, (size_t)(at + size))
						     : "");
	return arena_format(arena, "%.*s%.*s%s", at, text, size, text + from, text + at);
}

/* Whatever the agents then report, they must finish, and the sanitisers must stay silent. */
static void run_damaged(struct scenario *scenario)
{
	const char *setting = getenv("DAMAGE_ROUNDS");
	int64_t rounds = DAMAGE_ROUNDS;
	assert_true(!setting || text_to_int(setting, &rounds));
	size_t bytes = scenario->files.len * sizeof(struct sample_file);
	const struct sample_file *intact =
		memcpy(arena_alloc(&scenario->arena, bytes), scenario->files.items, bytes);
	for (unsigned round = 0, seed = 1; round < rounds; round++) {
		for (size_t i = 0; i < scenario->files.len; i++) {
			scenario->files.items[i].base =
				damage(&scenario->arena, intact[i].base, &seed);
			scenario->files.items[i].head =
				damage(&scenario->arena, intact[i].head, &seed);
		}
		run_agents(scenario);
	}
}

static void run_case(void **state)
{
	struct scenario scenario = {.settings = "{}"};
	char *text = *state;
	while (text && *text)
		read_line(&scenario, strsep(&text, "\n"));
	run_agents(&scenario);
	size_t differences = count_differences(&scenario);
	run_damaged(&scenario);
	arena_release(&scenario.arena);
	vec_release(&scenario.files);
	vec_release(&scenario.expected);
	strings_release(&scenario.reported);
	assert_int_equal(differences, 0);
}

static int run_group(const char *pattern, const struct agent *const *group)
{
	agents = group;
	glob_t paths = {0};
	if (glob(pattern, 0, NULL, &paths) != 0) {
		print_error("no cases found; run from the root of the source tree\n");
		return 1;
	}
	auto_error struct error err = {0};
	auto_buf struct buf all = BUF_INIT(4 * MIB);
	for (size_t i = 0; i < paths.gl_pathc; i++) {
		buf_add_char(&all, '\n');
		if (file_read(&all, paths.gl_pathv[i], &err) < 0)
			return 1;
	}
	globfree(&paths);

	auto_vec VEC(struct CMUnitTest) tests = {0};
	for (char *next = strstr(all.data, "\n=== "); next;) {
		char *body = next + strlen("\n=== ");
		*next = '\0';
		next = strstr(body, "\n=== ");
		const char *name = strsep(&body, "\n");
		vec_push(&tests, (struct CMUnitTest){.name = name,
						     .test_func = run_case,
						     .initial_state = body});
	}
	return _cmocka_run_group_tests("cases", tests.items, tests.len, NULL, NULL);
}

int main(void)
{
	static const struct agent *const structure[] = {&agent_bloat, &agent_architecture, NULL};
	static const struct agent *const correctness[] = {&agent_correctness, NULL};
	return run_group("tests/unit/agents/cases/*.txt", structure) ||
	       run_group("tests/unit/agents/cases/correctness/*.txt", correctness);
}
