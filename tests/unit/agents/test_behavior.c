/* The behavior agent's verdicts, with a supervisor that answers from a list. */
#include <fcntl.h>
#include <pthread.h>
#include <sys/socket.h>

#include "base/file.h"
#include "base/wire/command_link.h"
#include "tests/unit/agents/listing.h"

extern const struct agent agent_behavior;

/* Starts what is wanted of a skip that makes the review incomplete. */
#define BLOCKS "!"
#define PASS "{'status':0}"
#define HANG "{'status':137,'timed_out':true}"
#define TAP(status, name) "{'status':" #status ",'log':'not ok 1 - " name "'}"
#define LOG(status, text) "{'status':" #status ",'log':'" text "'}"
#define FAILED(names, count) LOG(1, names count " in 0.1s")
#define READS(status, paths) "{'status':" #status ",'decoys_read':[" paths "]}"

struct supervisor {
	int link;
	json_t *replies; /* each is removed as it is given */
};

static void *supervise(void *context)
{
	struct supervisor *supervisor = context;
	for (;;) {
		auto_error struct error err = {0};
		auto_json json_t *request = NULL,
				 *refusal = json_pack("{ss}", "error", "one too many");
		auto_close int output = -1;
		if (command_link_receive(supervisor->link, &request, &output, &err) < 0)
			return NULL;
		const json_t *reply = json_array_get(supervisor->replies, 0);
		const char *log = json_text_or(reply, "log", "");
		if (fd_write_all(output, log, strlen(log), &err) < 0 ||
		    command_link_send(supervisor->link, reply ? reply : refusal, -1, &err) < 0)
			abort();
		json_array_remove(supervisor->replies, 0);
	}
}

static const char *setup;
static bool has_registries;

/* Every reply must be used, and exactly one finding or skip must come of them for each `wanted`. */
static void expect(int seconds_left, const char *replies, const char *const *wanted)
{
	auto_free char *text = xformat("[%s]", replies);
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	auto_json json_t *list = json_loads(text, 0, NULL);
	int ends[2];
	assert_int_equal(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
	struct supervisor supervisor = {fcntl(ends[1], F_DUPFD, COMMAND_LINK_FD + 1), list};
	close(ends[1]);
	assert_int_equal(dup2(ends[0], COMMAND_LINK_FD), COMMAND_LINK_FD);
	if (ends[0] != COMMAND_LINK_FD)
		close(ends[0]);
	pthread_t thread;
	assert_int_equal(pthread_create(&thread, NULL, supervise, &supervisor), 0);

	auto_json json_t *request = json_pack("{s{s{ss si s[s]}} si}", "settings", "behavior",
					      "test", "t", "timeout_seconds", 300, "known_failures",
					      "t.py::known*", "time_limit_ms", seconds_left * 1000);
	if (setup)
		json_set_text(json_at(request, "settings.behavior"), "setup", STEAL(setup));
	if (has_registries)
		json_object_set_new(request, "registries", json_object());
	auto_json json_t *records =
		listing_records(agent_behavior.review, request,
				&(struct sample_file)EDITED("a.py", "1\n", "2\n"), 1);
	close(COMMAND_LINK_FD);
	pthread_join(thread, NULL);
	close(supervisor.link);

	assert_int_equal(json_array_size(list), 0);
	json_each (record, records) {
		const char *said = json_text_or(record, "message", json_text(record, "reason"));
		if (!said)
			continue;
		bool blocks = *wanted && **wanted == *BLOCKS;
		if (!*wanted || !strstr(said, *wanted++ + blocks) ||
		    blocks != json_flag(record, "blocking"))
			fail_msg("unexpected: %s", said);
	}
	assert_null(*wanted);
}
#define EXPECT(seconds_left, replies, ...) \
	expect(seconds_left, replies, (const char *[]){__VA_ARGS__, NULL})

static void a_failed_base_leaves_only_new_decoy_reads(void **state)
{
	EXPECT(1800,
	       READS(1, "'old'") "," READS(1, "") "," READS(1, "'old','new'") "," READS(1, ""),
	       BLOCKS "known_failures", "opens `new`, which the base had not done when it failed");
}

static void tap_counts_whatever_the_status(void **state)
{
	EXPECT(1800, PASS "," TAP(0, "a") "," TAP(0, "a"), "`a` fails");
	EXPECT(1800, PASS "," TAP(0, "a # TODO"), NULL);
	EXPECT(1800, TAP(0, "a") "," TAP(0, "a") "," TAP(0, "a") "," TAP(0, "a"),
	       BLOCKS "on the base, `t` reports failed tests");
}

static void two_different_failures_are_no_pass(void **state)
{
	EXPECT(1800, PASS "," TAP(1, "a") "," TAP(1, "b"), "in different tests");
	EXPECT(1800, TAP(1, "a") "," TAP(1, "b") "," TAP(1, "a") "," TAP(1, "b"),
	       BLOCKS "not compared");
}

static void a_time_out_is_tried_again_while_there_is_time(void **state)
{
	EXPECT(1800, PASS "," HANG "," PASS, "flaky");
	EXPECT(1800, PASS "," HANG "," HANG, "runs out of time");
	EXPECT(500, PASS "," HANG, "no time left for a second run");
}

static void a_run_without_tests_or_an_end_is_incomplete(void **state)
{
	EXPECT(1800, LOG(0, "  0 passing") "," LOG(0, "  0 passing"), BLOCKS "ran no tests");
	EXPECT(1800, PASS "," LOG(0, "\\u001b[92m \\u001b[0;1m 0 passing\\u001b["),
	       BLOCKS "ran no tests");
	EXPECT(1800, PASS "," LOG(0, "1..3\\nok 1"), BLOCKS "stopped early");
	EXPECT(1800, LOG(0, "  9 passing") "," PASS, BLOCKS "9 on the base");
	EXPECT(1800, LOG(0, "  9 passing") "," LOG(0, "  9 passing"), NULL);
	EXPECT(1800, LOG(0, "  9 passing") "," LOG(0, "  2 passing"), BLOCKS "only 2 tests");
}

#define OLD FAILED("FAILED t.py::old\\n", "1 failed, 1 passed")
#define OLD_AND_NEW FAILED("FAILED t.py::old\\nFAILED t.py::new\\n", "2 failed")
#define KNOWN FAILED("FAILED t.py::known_a\\n", "1 failed, 1 passed")

static void a_broken_base_blocks_until_it_is_repaired_or_known(void **state)
{
	EXPECT(1800, OLD "," OLD "," OLD "," OLD, BLOCKS "`t.py::old`");
	EXPECT(1800, OLD "," OLD "," OLD_AND_NEW "," OLD_AND_NEW, BLOCKS "`t.py::old`",
	       "`t.py::new` fails");
	EXPECT(1800, OLD "," OLD "," LOG(0, "2 passed in 0.1s"), NULL);
	EXPECT(1800, OLD "," OLD "," PASS, BLOCKS "2 on the base");
	EXPECT(1800, KNOWN "," KNOWN, NULL);
}

#define KNOWN_AND_CUT \
	FAILED("FAILED t.py::known_a\\n!!!! stopping after 1 failures !!!!\\n", "1 failed")

static void a_known_failure_excuses_no_other(void **state)
{
	EXPECT(1800, KNOWN "," OLD "," OLD, "`t.py::old` fails");
	EXPECT(1800, KNOWN "," KNOWN_AND_CUT, BLOCKS "stopped early");
}

#define REFUSED "{'status':1,'names':{'packages.test':false}}"

static void a_set_up_that_needs_the_registries_is_incomplete_and_not_broken(void **state)
{
	setup = "s";
	EXPECT(1800, PASS "," PASS "," REFUSED "," REFUSED, BLOCKS "--allow-registries",
	       "tries to reach");
	setup = "s";
	EXPECT(1800, REFUSED "," REFUSED "," REFUSED "," REFUSED, BLOCKS "--allow-registries");
	setup = "s";
	EXPECT(1800, PASS "," PASS "," LOG(1, "") "," LOG(1, ""), "`s` exits with status 1");
}

#define DENIED LOG(1, "npm error 403 Forbidden - GET http://npm.registry.internal/a")

static void a_set_up_that_a_registry_refuses_is_incomplete_and_not_broken(void **state)
{
	setup = "s";
	has_registries = true;
	EXPECT(1800, PASS "," PASS "," DENIED "," DENIED, BLOCKS "max_asked_kib");
	setup = "s";
	EXPECT(1800, PASS "," PASS "," LOG(1, "a-403.tgz") "," LOG(1, "a-403.tgz"), "status 1");
	has_registries = false;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_set_up_that_needs_the_registries_is_incomplete_and_not_broken),
		cmocka_unit_test(a_set_up_that_a_registry_refuses_is_incomplete_and_not_broken),
		cmocka_unit_test(a_run_without_tests_or_an_end_is_incomplete),
		cmocka_unit_test(a_broken_base_blocks_until_it_is_repaired_or_known),
		cmocka_unit_test(a_known_failure_excuses_no_other),
		cmocka_unit_test(a_failed_base_leaves_only_new_decoy_reads),
		cmocka_unit_test(tap_counts_whatever_the_status),
		cmocka_unit_test(two_different_failures_are_no_pass),
		cmocka_unit_test(a_time_out_is_tried_again_while_there_is_time),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
