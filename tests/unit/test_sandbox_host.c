/* Templates on disk, the choice of a backend, and what a killed service leaves behind. */
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "sandbox/internal.h"
#include "tests/unit/sandbox_fixture.h"

#define PATIENCE_MS (120 * 1000)

static char *template_path(const struct sandbox_fixture *fixture)
{
	auto_free char *key = template_key(&fixture->host->platform, &fixture->policy.limits);
	return xformat("%s/%s.template", fixture->options.template_dir, key);
}

static ino_t inode_of(const char *path)
{
	struct stat status = {0};
	assert_int_equal(stat(path, &status), 0);
	return status.st_ino;
}

static int say_ready(void *context, const char *line, size_t len, struct error *err)
{
	return fd_write_all(*(int *)context, "", 1, err);
}

/* A second service, with a launcher of its own. It writes a byte to `ready` once its guest runs. */
static pid_t start_service(struct sandbox_fixture *fixture, int ready)
{
	static const struct role *const tables[] = {sandbox_roles, NULL};
	pid_t pid = fork();
	if (pid != 0)
		return pid;
	struct error err = {0};
	struct sandbox *sandbox = NULL;
	if (setpgid(0, 0) < 0 || launcher_start(&fixture->options.launcher, tables, &err) < 0 ||
	    sandbox_host_open(&fixture->host, &fixture->options, &fixture->policy, &err) < 0 ||
	    sandbox_create(&sandbox, fixture->host, &fixture->spec, NULL, &err) < 0)
		_exit(EXIT_FAILURE);
	_exit(sandbox_run(sandbox, &(struct sandbox_job){json_object(), say_ready, &ready, NULL},
			  NULL, &err));
}

static bool is_running(pid_t pid)
{
	auto_error struct error err = {0};
	auto_buf struct buf status = BUF_INIT(64 * KIB);
	auto_free char *path = xformat("/proc/%d/status", pid);
	return file_read(&status, path, &err) == 0 && !strstr(buf_text(&status), "\nState:\tZ");
}

static void nothing_outlives_a_killed_service(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	/* An honest guest would end itself on losing the channel. This one sends a line and sleeps.
	 */
	fixture_become(fixture, "unended");
	fixture->policy.limits.scratch_mib = 8;
	for (int with_launcher = 0; with_launcher <= 1; with_launcher++) {
		int ready[2];
		char byte = 0;
		assert_int_equal(pipe2(ready, O_CLOEXEC), 0);
		pid_t service = start_service(fixture, ready[1]);
		close(ready[1]);
		assert_int_equal(read(ready[0], &byte, 1), 1);
		close(ready[0]);
		pid_t vmm = fixture_vmm_of(service);
		assert_true(vmm > 0 && is_running(vmm));

		assert_int_equal(kill(with_launcher ? -service : service, SIGKILL), 0);
		assert_int_equal(waitpid(service, NULL, 0), service);
		for (int64_t deadline_ms = clock_now_ms() + PATIENCE_MS; is_running(vmm);
		     usleep(10000))
			assert_true(clock_now_ms() < deadline_ms);
		auto_strings strings left = {0};
		assert_done(dir_list(&left, fixture->run_dir, &err), &err);
		assert_int_equal(left.len, 0);
	}
}

static void leftovers_of_dead_processes_are_swept_at_opening(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	/* No process id is this large. */
	auto_free char *dead = xformat("%s/vm-99999999-0", fixture->run_dir);
	auto_free char *living = xformat("%s/vm-%d-0", fixture->run_dir, getppid());
	assert_done(file_replace(dead, "", 0, 0600, &err), &err);
	assert_done(file_replace(living, "", 0, 0600, &err), &err);
	fixture_open(fixture);
	assert_int_equal(access(dead, F_OK), -1);
	assert_int_equal(access(living, F_OK), 0);
}

static void a_template_is_reused_and_a_damaged_one_rebuilt(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	sandbox_destroy(fixture_create(fixture));
	auto_free char *path = template_path(fixture);
	/* Held open, so that its number cannot be given to a new file. */
	auto_close int original = open(path, O_RDONLY | O_CLOEXEC);
	ino_t inode = inode_of(path);
	fixture_open(fixture);
	sandbox_destroy(fixture_create(fixture));
	assert_int_equal(inode_of(path), inode);

	assert_int_equal(chmod(path, 0600), 0);
	/* One byte of memory, which no restore would notice. */
	auto_close int writable = open(path, O_WRONLY | O_CLOEXEC);
	assert_int_equal(pwrite(writable, "?", 1, FIXTURE_MEMORY_MIB * MIB / 2), 1);
	fixture_open(fixture);
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
	json_decref(fixture_describe(sandbox, NULL));
	assert_int_not_equal(inode_of(path), inode);
}

static void expect_new_key(strings *keys, const struct platform *platform,
			   const struct policy_limits *limits)
{
	char *key = template_key(platform, limits);
	assert_false(strings_contain(keys, key));
	vec_push(keys, key);
}

static void any_change_of_machine_needs_another_template(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_strings strings keys = {0};
	struct platform platform = fixture->host->platform;
	struct policy_limits limits = fixture->policy.limits;
	expect_new_key(&keys, &platform, &limits);
	limits.cpus++;
	expect_new_key(&keys, &platform, &limits);
	limits.memory_mib++;
	expect_new_key(&keys, &platform, &limits);
	platform.kvm = !platform.kvm;
	expect_new_key(&keys, &platform, &limits);
	platform.program = fixture->stand_in;
	expect_new_key(&keys, &platform, &limits);
	platform.kernel_fd = fixture->spec.pack_fd;
	expect_new_key(&keys, &platform, &limits);
	platform.initrd_fd = fixture->spec.delta_fd;
	expect_new_key(&keys, &platform, &limits);
	assert_int_equal(futimens(platform.initrd_fd, (struct timespec[]){{1, 0}, {1, 0}}), 0);
	expect_new_key(&keys, &platform, &limits);
}

static void emulation_needs_leave(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	struct sandbox_host *host = NULL;
	/* Where the processor has KVM, this QEMU fails the trial boot. */
	fixture->options.qemu = "/usr/bin/false";
	fixture->options.backend = SANDBOX_QEMU;
	fixture->options.allow_emulation = false;
	assert_int_equal(sandbox_host_open(&host, &fixture->options, &fixture->policy, &err), -1);
	assert_int_equal(err.kind, ERR_DENIED);
	assert_contains(err.message, "QEMU on KVM cannot be used: ");
	assert_contains(err.message, "sandbox.allow_emulation");

	fixture->options.allow_emulation = true;
	fixture_open(fixture);
	assert_true(sandbox_host_info(fixture->host)->emulated);
}

static void a_vmm_that_fails_is_quoted(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	struct sandbox *sandbox = NULL;
	fixture->options.qemu = "/usr/bin/sleep";
	fixture->options.backend = SANDBOX_QEMU;
	fixture_open(fixture);
	assert_int_equal(sandbox_create(&sandbox, fixture->host, &fixture->spec, NULL, &err), -1);
	assert_contains(err.message,
			"booting the template: the VM stopped (status 1): /usr/bin/sleep: ");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		IN_A_HOSTILE_VM(nothing_outlives_a_killed_service),
		IN_A_VM(leftovers_of_dead_processes_are_swept_at_opening),
		IN_A_VM(a_template_is_reused_and_a_damaged_one_rebuilt),
		IN_A_VM(any_change_of_machine_needs_another_template),
		IN_A_VM(emulation_needs_leave),
		IN_A_VM(a_vmm_that_fails_is_quoted),
	};
	fixture_start_launcher(argc, argv);
	return fixture_run_tests(tests, argc, argv);
}
