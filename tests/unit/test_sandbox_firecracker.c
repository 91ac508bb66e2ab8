/* Every request of the Firecracker backend, against a strict stand-in. With TEST_SANDBOX_BACKEND
 * set to firecracker the same tests run on the real one, which shows that the two agree. */
#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/backend/firecracker_api.h"
#include "sandbox/internal.h"
#include "tests/unit/sandbox_fixture.h"

static int set_up(void **state)
{
	struct sandbox_fixture *fixture = *state = fixture_prepare("workload");
	if (fixture->options.backend != SANDBOX_FIRECRACKER) {
		fixture->options.backend = SANDBOX_FIRECRACKER;
		fixture->options.firecracker = fixture->stand_in;
	}
	fixture_open(fixture);
	return 0;
}

static void it_boots_clones_pauses_and_resumes(void **state)
{
	static const uint8_t key[SANDBOX_KEY_BYTES] = {0};
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	auto_free char *path = xformat("%s/snapshot", fixture->dir);
	struct sandbox_snapshot snapshot = {.path = path, .key = key, .owner = "main/acme/shop/7"};
	fixture->policy.limits.scratch_mib = 8;
	fixture->spec.resume = &snapshot;
	for (int push = 0; push < 2; push++) {
		CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
		assert_string_equal(sandbox_info(sandbox)->backend, "firecracker");
		assert_int_equal(sandbox_info(sandbox)->resumed, push == 1);
		auto_json json_t *seen =
			fixture_describe(sandbox, "{'do': 'describe', 'note': 'kept'}");
		assert_string_equal(json_text(seen, "pack"), "the pack");
		assert_string_equal(json_text(seen, "delta"), push ? "the next" : "the delta");
		assert_string_equal(json_text(seen, "cache"), push ? "kept" : "");
		if (push == 0)
			assert_done(sandbox_pause(sandbox, &snapshot, NULL, &err), &err);
		close(fixture->spec.delta_fd);
		fixture->spec.delta_fd = fixture_drive(fixture, "the next", 0);
	}
}

static void a_wrong_request_is_refused_with_its_reason(void **state)
{
	static const char *const requests[][4] = {
		{"PATCH", "/vm", "{\"state\": \"Resumed\", \"colour\": 1}",
		 "unknown field `colour`"},
		{"PATCH", "/vm", "{}", "missing field `state`"},
		{"PATCH", "/drives/pack", "{\"drive_id\": \"delta\", \"path_on_host\": \"/5\"}",
		 "does not match"},
		{"PATCH", "/drives/pack", "{\"drive_id\": \"pack\", \"path_on_host\": \"/absent\"}",
		 "No such file"},
		{"PUT", "/machine-config", "{\"vcpu_count\": 1, \"mem_size_mib\": 256}",
		 "not supported"},
		{"PUT", "/network", "{}", "Invalid request method and/or path"},
	};
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(*state);
	struct vm_plan plan = sandbox_plan(sandbox, NULL);
	for (size_t i = 0; i < COUNT_OF(requests); i++) {
		auto_error struct error err = {0};
		json_t *body = json_loads(requests[i][2], 0, NULL);
		assert_int_equal(firecracker_call(&sandbox->vm, &plan, requests[i][0],
						  requests[i][1], body, &err),
				 -1);
		assert_contains(err.message, requests[i][3]);
	}
}

static void a_link_in_the_exchange_folder_is_not_followed(void **state)
{
	struct sandbox_fixture *fixture = *state;
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
	auto_error struct error err = {0};
	auto_close int fd = -1;
	assert_int_equal(symlinkat(fixture->stand_in, sandbox->vm.exchange, "memory"), 0);
	assert_int_equal(firecracker_open_output(&fd, &sandbox->vm, "memory", &err), -1);
}

/* Opens a host on a stand-in in which `old` is replaced, and expects the reason why it is refused,
 * or else the last of its warnings. */
static void assert_told(struct sandbox_fixture *fixture, const char *old, const char *new,
			int result, const char *reason)
{
	auto_error struct error err = {0};
	auto_buf struct buf text = BUF_INIT(MIB);
	assert_done(file_read(&text, fixture->stand_in, &err), &err);
	const char *at = strstr(buf_text(&text), old);
	auto_free char *altered =
		xformat("%.*s%s%s", (int)(at - text.data), text.data, new, at + strlen(old));
	auto_free char *path = xformat("%s/altered", fixture->dir);
	assert_done(file_replace(path, altered, strlen(altered), 0755, &err), &err);
	struct sandbox_options options = fixture->options;
	options.firecracker = path;
	options.jail_helper = NULL;
	CLEANUP(sandbox_host_close) struct sandbox_host *host = NULL;
	assert_int_equal(sandbox_host_open(&host, &options, &fixture->policy, &err), result);
	const strings *warnings = host ? &sandbox_host_info(host)->missing_layers : &(strings){0};
	const char *last = warnings->len ? warnings->items[warnings->len - 1] : "";
	if (reason)
		assert_contains(host ? last : err.message, reason);
	else
		assert_null(strstr(last, "Firecracker"));
}

static void one_that_is_old_or_cannot_restore_is_not_chosen(void **state)
{
	assert_told(*state, "\"1.16.1\"", "\"1.9.2\"", -1, "version 1.9.2; use 1.16.1 or later");
	assert_told(*state, "def snapshot_load(self, body):",
		    "def snapshot_load(self, body):\n        os.write(1, b'.' * 5000 + b'bad "
		    "syscall'), os._exit(148)",
		    -1, "...bad syscall");
}

static void one_that_is_no_longer_mended_draws_a_warning(void **state)
{
	assert_told(*state, "\"1.16.1\"", "\"1.16.2\"", 0, "1.16.2 gets no more security fixes");
	assert_told(*state, "\"1.16.1\"", "\"1.17.0\"", 0, NULL);
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, fixture_tear_down)

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		TEST(it_boots_clones_pauses_and_resumes),
		TEST(a_wrong_request_is_refused_with_its_reason),
		TEST(one_that_is_old_or_cannot_restore_is_not_chosen),
		TEST(one_that_is_no_longer_mended_draws_a_warning),
		TEST(a_link_in_the_exchange_folder_is_not_followed),
	};
	fixture_start_launcher(argc, argv);
	return fixture_run_tests(tests, argc, argv);
}
