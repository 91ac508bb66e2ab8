/* Pausing and resuming real VMs. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "sandbox/descriptors.h"
#include "sandbox/internal.h"
#include "tests/unit/sandbox_fixture.h"

#define NOTE "remembered-across-the-pause"
#define SCRATCH_MARK_OFFSET ((off_t)(7 * MIB))

static const uint8_t key[SANDBOX_KEY_BYTES] = {1};
static const uint8_t other_key[SANDBOX_KEY_BYTES] = {2};

static struct sandbox_snapshot snapshot_at(const char *path)
{
	return (struct sandbox_snapshot){.path = path, .key = key, .owner = "main/acme/shop/7"};
}

static void note_and_pause(struct sandbox *sandbox, const struct sandbox_snapshot *snapshot)
{
	auto_error struct error err = {0};
	json_decref(fixture_describe(sandbox, "{'do': 'describe', 'note': '" NOTE "'}"));
	assert_done(sandbox_pause(sandbox, snapshot, NULL, &err), &err);
	assert_int_equal(fixture_find_vmm(), 0);
}

static void the_next_push_resumes_with_its_own_drives(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_free char *path = xformat("%s/snapshots/security", fixture->dir);
	struct sandbox_snapshot snapshot = snapshot_at(path);
	fixture->policy.limits.scratch_mib = 8;
	fixture->spec.resume = &snapshot;
	CLEANUP(sandbox_destroy) struct sandbox *first = fixture_create(fixture);
	assert_string_equal(sandbox_info(first)->fresh_reason, "there is no snapshot");
	assert_int_equal(pwrite(first->drives[DRIVE_SCRATCH], "kept", 4, SCRATCH_MARK_OFFSET), 4);
	note_and_pause(first, &snapshot);
	auto_free char *nonce = xstrdup(sandbox_info(first)->nonce);
	sandbox_destroy(STEAL(first));

	for (int push = 1; push <= 2; push++) {
		auto_free char *label = xformat("push %d", push);
		fixture_open(fixture); /* as after a restart of the service */
		close(fixture->spec.delta_fd);
		fixture->spec.delta_fd = fixture_drive(fixture, label, 0);
		int64_t before = clock_wall_ms();
		CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
		const struct sandbox_info *info = sandbox_info(sandbox);
		if (!info->resumed)
			fail_msg("%s", info->fresh_reason);
		assert_string_not_equal(info->nonce, nonce);
		assert_int_equal(access(path, F_OK), -1);
		auto_json json_t *seen = fixture_describe(sandbox, NULL);
		assert_string_equal(json_text(seen, "cache"), NOTE);
		assert_string_equal(json_text(seen, "delta"), label);
		assert_true(json_int(seen, "wall_ms") >= before);
		uint32_t mark = 0;
		assert_int_equal(
			pread(sandbox->drives[DRIVE_SCRATCH], &mark, 4, SCRATCH_MARK_OFFSET), 4);
		assert_memory_equal(&mark, "kept", 4);
		if (push == 1)
			note_and_pause(sandbox, &snapshot);
	}
}

/* Offers `len` of the saved bytes as the fixture's snapshot. */
static void expect_fresh(struct sandbox_fixture *fixture, const struct buf *saved, size_t len,
			 const char *reason)
{
	auto_error struct error err = {0};
	auto_close int fd =
		open(fixture->spec.resume->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	assert_done(fd_write_all(fd, saved->data, len, &err), &err);
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
	assert_false(sandbox_info(sandbox)->resumed);
	assert_contains(sandbox_info(sandbox)->fresh_reason, reason);
	auto_json json_t *seen = fixture_describe(sandbox, NULL);
	assert_string_equal(json_text(seen, "cache"), "");
}

static void a_doubtful_snapshot_gives_a_fresh_vm_and_a_reason(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	auto_free char *path = xformat("%s/snapshot", fixture->dir);
	struct sandbox_snapshot snapshot = snapshot_at(path);
	struct sandbox *sandbox = fixture_create(fixture);
	note_and_pause(sandbox, &snapshot);
	sandbox_destroy(sandbox);
	auto_buf struct buf saved = BUF_INIT(FIXTURE_MEMORY_MIB * MIB / 3);
	assert_done(file_read(&saved, path, &err), &err);
	assert_int_equal(unlink(path), 0);
	assert_null(memmem(saved.data, saved.len, NOTE, strlen(NOTE)));
	/* Every record would start with this, were it only compressed. */
	assert_null(memmem(saved.data, 4096, "\x28\xb5\x2f\xfd", 4));
	fixture->spec.resume = &snapshot;

	expect_fresh(fixture, &saved, saved.len - 1, "damaged");
	expect_fresh(fixture, &saved, 10, "damaged");
	saved.data[saved.len / 2] ^= 1;
	expect_fresh(fixture, &saved, saved.len, "damaged");
	saved.data[saved.len / 2] ^= 1;

	snapshot.key = other_key;
	expect_fresh(fixture, &saved, saved.len, "another key");
	snapshot = snapshot_at(path);
	snapshot.owner = "main/acme/shop/8";
	expect_fresh(fixture, &saved, saved.len, "another pull request or agent");
	snapshot = snapshot_at(path);
	snapshot.max_age_ms = 1;
	expect_fresh(fixture, &saved, saved.len, "expired");
	snapshot = snapshot_at(path);

	fixture->spec.toolchain_fd = &fixture->spec.pack_fd;
	expect_fresh(fixture, &saved, saved.len, "out of date");
	fixture->spec.toolchain_fd = NULL;
	fixture->policy.limits.report_kib++;
	expect_fresh(fixture, &saved, saved.len, "out of date");
	fixture->policy.agent[0] = 'W';
	expect_fresh(fixture, &saved, saved.len, "another pull request or agent");
}

static void expect_refusal(struct sandbox *sandbox, const char *path, const char *reason)
{
	auto_error struct error err = {0};
	struct sandbox_snapshot snapshot = snapshot_at(path);
	assert_int_equal(sandbox_pause(sandbox, &snapshot, NULL, &err), -1);
	assert_contains(err.message, reason);
	assert_int_equal(access(path, F_OK), -1);
	assert_int_equal(fixture_find_vmm(), 0);
	sandbox_destroy(sandbox);
}

static void a_tainted_or_failed_vm_is_never_saved(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_free char *path = xformat("%s/snapshot", fixture->dir);
	struct sandbox *sandbox = fixture_create(fixture);
	sandbox->ran_head_code = true;
	expect_refusal(sandbox, path, "it has run the change's code");

	auto_outcome struct outcome outcome = {0};
	sandbox = fixture_create(fixture);
	assert_int_equal(fixture_run(&outcome, sandbox, "{'do': 'fail'}"), -1);
	expect_refusal(sandbox, path, "its last run failed");
}

static void pruning_takes_the_expired_then_the_oldest(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	for (int hours = 0; hours < 4; hours++) {
		auto_free char *path = xformat("%s/%d-hours", fixture->run_dir, hours);
		struct timespec then = {time(NULL) - hours * 3600, 0};
		assert_done(file_replace(path, "0123456789", 10, 0600, &err), &err);
		assert_int_equal(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
	}
	auto_strings strings young = {0};
	auto_strings strings fitting = {0};
	assert_done(sandbox_prune_snapshots(fixture->run_dir, 1000, 150 * 60 * 1000, &err), &err);
	assert_done(dir_list(&young, fixture->run_dir, &err), &err);
	assert_true(young.len == 3 && !strings_contain(&young, "3-hours"));
	assert_done(sandbox_prune_snapshots(fixture->run_dir, 25, 0, &err), &err);
	assert_done(dir_list(&fitting, fixture->run_dir, &err), &err);
	assert_true(fitting.len == 2 && !strings_contain(&fitting, "2-hours"));
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		IN_A_VM(the_next_push_resumes_with_its_own_drives),
		IN_A_VM(a_doubtful_snapshot_gives_a_fresh_vm_and_a_reason),
		IN_A_VM(a_tainted_or_failed_vm_is_never_saved),
		IN_A_VM(pruning_takes_the_expired_then_the_oldest),
	};
	fixture_start_launcher(argc, argv);
	return fixture_run_tests(tests, argc, argv);
}
