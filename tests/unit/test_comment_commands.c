#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#include "server/review/commands/commands.h"
#include "server/review/commands/parse.h"
#include "server/review/publish/conduct.h"

static void assert_command(const char *body, const char *verb, const char *arguments)
{
	auto_comment_command struct comment_command command = {0};
	assert_true(comment_command_parse(&command, body));
	assert_string_equal(command.verb, verb);
	assert_string_equal(command.arguments, arguments);
}

static void commands_are_read_as_people_type_them(void **state)
{
	assert_command("/bulkhead review", "review", "");
	assert_command("/bulkhead", "", "");
	assert_command("Thanks!\r\n\r\n /Bulkhead\tDISMISS: not ours \r\nBye", "dismiss",
		       "not ours");
	assert_command("```\n/bulkhead pause\n```\n/bulkhead resume", "resume", "");
	assert_command("```a```\n/bulkhead help", "help", "");
}

static void a_command_ends_where_the_next_starts(void **state)
{
	auto_comment_command struct comment_command command = {0};
	assert_true(comment_command_parse(
		&command, "/bulkhead ask Why?\n```\n/bulkhead pause\n```\n/bulkhead review"));
	assert_string_equal(command.text, "Why?\n```\n/bulkhead pause\n```\n");
	assert_string_equal(command.rest, "/bulkhead review");
}

static void a_quoted_command_is_none(void **state)
{
	static const char *const bodies[] = {
		NULL,
		"",
		"try /bulkhead review",
		"> /bulkhead override now",
		"`/bulkhead review`",
		"    /bulkhead review",
		"/bulkheads review",
		"~~~\n/bulkhead review",
		"````\n```\n/bulkhead review\n````",
		"<!--\n/bulkhead override hidden\n-->",
	};
	for (size_t i = 0; i < COUNT_OF(bodies); i++)
		assert_false(comment_has_command(bodies[i]));
}

static void repositories_and_bots_can_be_filtered(void **state)
{
	auto_json json_t *settings =
		json_pack("{s:{s:[s],s:[s]},s:{s:[s]}}", "watch", "only", "acme/**", "except",
			  "acme/old-*", "authors", "except", "renovate[bot]");
	assert_null(publish_excludes(json_at(settings, "watch"), "Acme/group/shop"));
	assert_non_null(publish_excludes(json_at(settings, "watch"), "acme/old-shop"));
	assert_non_null(publish_excludes(json_at(settings, "watch"), "other/shop"));
	assert_null(publish_excludes(NULL, "other/shop"));

	struct forge_pull pull = {.author = {.login = "renovate[bot]", .bot = true}};
	assert_non_null(conduct_filter(settings, &pull));
	pull.author.login = "dependabot[bot]";
	assert_null(conduct_filter(settings, &pull));
	json_set_flag(json_at(settings, "authors"), "bots", false);
	assert_non_null(conduct_filter(settings, &pull));
}

static void a_merge_group_names_its_pull_request(void **state)
{
	assert_int_equal(publish_queued_pull("gh-readonly-queue/pr-1-x/pr-42-0a1b"), 42);
	assert_int_equal(publish_queued_pull("gh-readonly-queue/main/pr-x"), 0);
	assert_int_equal(publish_queued_pull(NULL), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(commands_are_read_as_people_type_them),
		cmocka_unit_test(a_command_ends_where_the_next_starts),
		cmocka_unit_test(a_quoted_command_is_none),
		cmocka_unit_test(repositories_and_bots_can_be_filtered),
		cmocka_unit_test(a_merge_group_names_its_pull_request),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
