/* The local backend, and the two guards that keep hostile code away from it. */
#include "tests/unit/sandbox_fixture.h"

static int set_up_with_both_guards_open(void **state)
{
	struct sandbox_fixture *fixture = *state = fixture_prepare("workload");
	fixture->options.backend = SANDBOX_LOCAL;
	fixture->options.trust_code = true;
	fixture->spec.trust_code = true;
	return 0;
}

static void trusted_code_runs(void **state)
{
	fixture_open(*state);
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(*state);
	auto_json json_t *seen = fixture_describe(sandbox, NULL);
	assert_string_equal(json_text(seen, "pack"), "the pack");
	assert_string_equal(json_text(seen, "delta"), "the delta");
	assert_false(json_flag(seen, "wrote_pack"));
	assert_string_equal(sandbox_info(sandbox)->backend, "local");

	auto_outcome struct outcome outcome = {0};
	assert_int_equal(fixture_run(&outcome, sandbox, "{'do': 'fail'}"), -1);
	assert_contains(outcome.err.message, "status 7");
}

static void the_constructor_refuses_on_its_own(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	fixture->options.trust_code = false;
	assert_int_equal(
		sandbox_host_open(&fixture->host, &fixture->options, &fixture->policy, &err), -1);
	assert_int_equal(err.kind, ERR_DENIED);
	assert_contains(err.message, "--trust-code");
}

static void creation_refuses_on_its_own(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	struct sandbox *sandbox = NULL;
	fixture_open(fixture);
	fixture->spec.trust_code = false;
	assert_int_equal(sandbox_create(&sandbox, fixture->host, &fixture->spec, NULL, &err), -1);
	assert_int_equal(err.kind, ERR_DENIED);
}

static void nothing_falls_back_to_it(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	fixture->options.backend = SANDBOX_AUTO;
	fixture->options.qemu = fixture->options.firecracker = "/nonexistent/vmm";
	assert_int_equal(
		sandbox_host_open(&fixture->host, &fixture->options, &fixture->policy, &err), -1);
	assert_contains(err.message, "no way to run a VM");
	assert_contains(err.message, "/nonexistent/vmm");
}

#define TEST(test) \
	cmocka_unit_test_setup_teardown(test, set_up_with_both_guards_open, fixture_tear_down)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(trusted_code_runs),
		TEST(the_constructor_refuses_on_its_own),
		TEST(creation_refuses_on_its_own),
		TEST(nothing_falls_back_to_it),
	};
	fixture_start_launcher(argc, argv);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
