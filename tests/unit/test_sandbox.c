/* The life of a sandbox, in real VMs. */
#include <pthread.h>

#include "base/clock.h"
#include "base/text.h"
#include "tests/unit/sandbox_fixture.h"

#define SIBLINGS 3

static void an_agent_gets_its_job_and_its_drives(void **state)
{
	struct sandbox_fixture *fixture = *state;
	close(fixture->spec.pack_fd);
	fixture->spec.pack_fd = fixture_drive(fixture, "far out", (off_t)5 << 30);
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
	auto_free char *job =
		xformat("{'do': 'describe', 'offset': %lld, 'padding': '%600000s'}", 5LL << 30, "");
	auto_json json_t *seen = fixture_describe(sandbox, job);
	assert_string_equal(json_text(seen, "pack"), "far out");
	assert_string_equal(json_text(seen, "delta"), "the delta");
	assert_int_equal(json_int(seen, "padding"), 600000);
	assert_false(json_flag(seen, "wrote_pack"));
	assert_int_not_equal(json_int(seen, "uid"), 0);
}

struct sibling {
	const struct sandbox_fixture *fixture;
	pthread_t thread;
	struct sandbox *sandbox;
	struct outcome outcome;
};

static void *run_sibling(void *context)
{
	struct sibling *self = context;
	if (sandbox_create(&self->sandbox, self->fixture->host, &self->fixture->spec, NULL,
			   &self->outcome.err) == 0)
		fixture_run(&self->outcome, self->sandbox, "{'do': 'describe', 'note': 'mine'}");
	return NULL;
}

static void clones_share_no_entropy_and_no_writes(void **state)
{
	struct sibling siblings[SIBLINGS] = {0};
	auto_strings strings drawn = {0};
	for (int i = 0; i < SIBLINGS; i++) {
		siblings[i].fixture = *state;
		assert_int_equal(
			pthread_create(&siblings[i].thread, NULL, run_sibling, &siblings[i]), 0);
	}
	for (int i = 0; i < SIBLINGS; i++)
		pthread_join(siblings[i].thread, NULL);
	for (int i = 0; i < SIBLINGS; i++) {
		assert_done(siblings[i].outcome.lines.len == 1 ? 0 : -1, &siblings[i].outcome.err);
		auto_json json_t *seen = fixture_describe(siblings[i].sandbox, NULL);
		assert_string_equal(json_text(seen, "cache"), "mine");
		const char *values[] = {sandbox_info(siblings[i].sandbox)->nonce,
					json_text(seen, "random")};
		for (size_t v = 0; v < COUNT_OF(values); v++) {
			assert_int_equal(strlen(values[v]), 32);
			assert_false(strings_contain(&drawn, values[v]));
			strings_add(&drawn, values[v]);
		}
	}
	CLEANUP(sandbox_destroy) struct sandbox *next = fixture_create(*state);
	auto_json json_t *seen = fixture_describe(next, NULL);
	assert_string_equal(json_text(seen, "cache"), "");
	for (int i = 0; i < SIBLINGS; i++) {
		sandbox_destroy(siblings[i].sandbox);
		outcome_release(&siblings[i].outcome);
	}
}

static void a_clone_knows_the_time(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	assert_done(sandbox_host_prepare(fixture->host, &fixture->policy, NULL, &err), &err);
	sleep(1); /* so that even a template made just now is behind */
	int64_t before = clock_wall_ms();
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
	auto_json json_t *seen = fixture_describe(sandbox, NULL);
	assert_in_range(json_int(seen, "wall_ms"), before, clock_wall_ms() + 1000);
}

static void a_long_report_arrives_whole_and_in_order(void **state)
{
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(*state);
	auto_outcome struct outcome outcome = {0};
	assert_done(fixture_run(&outcome, sandbox, "{'do': 'count', 'count': 2000}"), &outcome.err);
	assert_int_equal(outcome.lines.len, 2000);
	for (size_t i = 0; i < outcome.lines.len; i++)
		assert_int_equal(strtol(outcome.lines.items[i], NULL, 10), i);
}

/* Gives the number of lines that arrived first. */
static size_t expect_failure(struct sandbox_fixture *fixture, const char *job, enum error_kind kind,
			     const char *message)
{
	struct sandbox *sandbox = fixture_create(fixture);
	auto_outcome struct outcome outcome = {0};
	auto_outcome struct outcome again = {0};
	int result = fixture_run(&outcome, sandbox, job);
	int second_result = fixture_run(&again, sandbox, "{'do': 'describe'}");
	sandbox_destroy(sandbox);
	assert_int_equal(result, -1);
	assert_contains(outcome.err.message, message);
	assert_int_equal(outcome.err.kind, kind);
	assert_int_equal(second_result, -1);
	assert_int_equal(fixture_find_vmm(), 0);
	return outcome.lines.len;
}

static void a_failed_agent_is_explained_and_its_findings_stand(void **state)
{
	assert_int_equal(expect_failure(*state, "{'do': 'crash'}", ERR_SYSTEM, "killed by signal"),
			 1);
	expect_failure(*state, "{'do': 'fail'}", ERR_SYSTEM, "status 7: last \\");
	expect_failure(*state, "{'do': 'count', 'count': 1, 'ending': ''}", ERR_INPUT,
		       "middle of a line");
}

static void time_is_limited(void **state)
{
	struct sandbox_fixture *fixture = *state;
	fixture->policy.limits.timeout_ms = 500;
	expect_failure(fixture, "{'do': 'hang'}", ERR_TIMEOUT, "within 0.5 s");
}

static void memory_is_limited(void **state)
{
	expect_failure(*state, "{'do': 'hog'}", ERR_LIMIT, "out of memory (256 MiB)");
}

static void output_is_limited(void **state)
{
	struct sandbox_fixture *fixture = *state;
	fixture->policy.limits.report_kib = 100;
	fixture->policy.limits.log_kib = 2;
	assert_in_range(expect_failure(fixture, "{'do': 'count'}", ERR_LIMIT, "more than 100 KiB"),
			200, 204);
	expect_failure(fixture, "{'do': 'count', 'ending': ''}", ERR_LIMIT,
		       "a line of over 64 KiB");

	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
	auto_outcome struct outcome outcome = {0};
	assert_done(
		fixture_run(&outcome, sandbox, "{'do': 'count', 'count': 1000, 'to_log': true}"),
		&outcome.err);
	assert_int_equal(outcome.log.len, 2 * KIB);
}

static void a_run_can_be_cancelled(void **state)
{
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(*state);
	auto_outcome struct outcome outcome = {0};
	assert_done(cancel_create(&outcome.cancel_at_first_line, &outcome.err), &outcome.err);
	assert_int_equal(fixture_run(&outcome, sandbox, "{'do': 'hang'}"), -1);
	assert_int_equal(outcome.err.kind, ERR_CANCELLED);
}

static void a_hostile_guest_costs_only_its_own_run(void **state)
{
	struct sandbox_fixture *fixture = *state;
	fixture_become(fixture, "rubbish");
	expect_failure(fixture, "{}", ERR_INPUT,
		       "the guest broke the protocol: a frame of unknown type");
	fixture_become(fixture, "lie");
	expect_failure(fixture, "{}", ERR_INPUT,
		       "the guest broke the protocol: an unexpected message");
	fixture_become(fixture, "die");
	expect_failure(fixture, "{}", ERR_SYSTEM, "the VM stopped");
	fixture_become(fixture, "flood");
	expect_failure(fixture, "{}", ERR_INPUT, "does not read its replies");
	fixture->policy.limits.timeout_ms = 1000;
	fixture_become(fixture, "unended");
	expect_failure(fixture, "{}", ERR_TIMEOUT, "did not finish");
	fixture_become(fixture, "silence");
	expect_failure(fixture, "{}", ERR_TIMEOUT, "did not finish");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		IN_A_VM(an_agent_gets_its_job_and_its_drives),
		IN_A_VM(clones_share_no_entropy_and_no_writes),
		IN_A_VM(a_clone_knows_the_time),
		IN_A_VM(a_long_report_arrives_whole_and_in_order),
		IN_A_VM(a_failed_agent_is_explained_and_its_findings_stand),
		IN_A_VM(time_is_limited),
		IN_A_VM(memory_is_limited),
		IN_A_VM(output_is_limited),
		IN_A_VM(a_run_can_be_cancelled),
		IN_A_HOSTILE_VM(a_hostile_guest_costs_only_its_own_run),
	};
	fixture_start_launcher(argc, argv);
	return fixture_run_tests(tests, argc, argv);
}
