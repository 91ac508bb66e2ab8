/* Times a sandbox's start against a cold boot and against QEMU alone, then pause and resume. */
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "sandbox/backend/machine.h"
#include "sandbox/descriptors.h"
#include "sandbox/sandbox.h"

#define COLD_BOOTS 3
#define ROUNDS 21
#define PAUSES 5

struct bench {
	struct sandbox_host *host;
	struct sandbox_spec spec;
	char *dir;
};

typedef VEC(double) samples;

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double print_median(const char *what, samples *values, const char *unit)
{
	vec_sort(values, compare);
	if (!values->items)
		return 0;
	double median = values->items[values->len / 2];
	printf("%-44s %8.1f %s  (%.1f to %.1f, %zu runs)\n", what, median, unit, values->items[0],
	       values->items[values->len - 1], values->len);
	return median;
}

static int time_start(struct bench *bench, bool cold, samples *ms, struct error *err)
{
	struct sandbox_spec spec = bench->spec;
	spec.cold_boot = cold;
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = NULL;
	int64_t started = clock_now_us();
	if (sandbox_create(&sandbox, bench->host, &spec, NULL, err) < 0)
		return -1;
	vec_push(ms, (double)(clock_now_us() - started) / 1000);
	return 0;
}

/* The same machine with no guest and no device, until its monitor has answered. */
static int time_bare_qemu(const char *accel, samples *ms, struct error *err)
{
	static const char command[] = "{\"execute\":\"qmp_capabilities\"}\n";
	auto_close int ours = -1;
	auto_close int theirs = -1;
	if (socket_pair(&ours, &theirs, err) < 0 || fcntl(theirs, F_SETFD, 0) < 0)
		return -1;
	auto_free char *chardev = xformat("socket,id=c,fd=%d", theirs);
	const char *argv[] = {MACHINE_QEMU_PROGRAM,
			      "-machine",
			      MACHINE_QEMU_TYPE,
			      "-accel",
			      accel,
			      "-m",
			      "1024",
			      "-S",
			      "-nodefaults",
			      "-no-user-config",
			      "-display",
			      "none",
			      "-chardev",
			      chardev,
			      "-mon",
			      "chardev=c,mode=control",
			      NULL};
	int64_t started = clock_now_us();
	pid_t pid = 0;
	if (posix_spawnp(&pid, argv[0], NULL, NULL, (char **)argv, environ) != 0)
		return error_set(err, ERR_SYSTEM, "%s does not start", argv[0]);
	close_fd(&theirs);
	auto_buf struct buf line = BUF_INIT(64 * KIB);
	int result = fd_write_all(ours, command, strlen(command), err);
	for (int i = 0; i < 2 && result == 0; i++)
		result = socket_receive_line(ours, &line, INT64_MAX, NULL, err);
	vec_push(ms, (double)(clock_now_us() - started) / 1000);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	return result;
}

static int bench_starts(struct bench *bench, struct error *err)
{
	auto_vec samples cold = {0};
	auto_vec samples clone = {0};
	auto_vec samples bare = {0};
	for (int i = 0; i < ROUNDS; i++)
		if ((i < COLD_BOOTS && time_start(bench, true, &cold, err) < 0) ||
		    time_start(bench, false, &clone, err) < 0 ||
		    time_bare_qemu(sandbox_host_info(bench->host)->accel, &bare, err) < 0)
			return -1;
	double cold_ms = print_median("cold boot, until the guest answers", &cold, "ms");
	double clone_ms = print_median("clone, until the guest answers", &clone, "ms");
	double bare_ms = print_median("QEMU with no guest, until its monitor answers", &bare, "ms");
	printf("a clone takes 1/%.1f of a cold boot (target: 1/20), and %.2f times QEMU alone "
	       "(target: 2)\n",
	       cold_ms / clone_ms, clone_ms / bare_ms);
	return 0;
}

static int ignore_line(void *context, const char *line, size_t len, struct error *err)
{
	return 0;
}

/* Each round resumes what the one before it saved; the first fills 50 MiB of a fresh guest. */
static int bench_pauses(struct bench *bench, struct error *err)
{
	static const uint8_t key[SANDBOX_KEY_BYTES] = {0};
	auto_free char *path = xformat("%s/snapshot", bench->dir);
	auto_json json_t *input = json_pack("{ss si}", "do", "fill_cache", "mib", 50);
	struct sandbox_job job = {.input = input, .on_line = ignore_line};
	struct sandbox_snapshot snapshot = {.path = path, .key = key, .owner = "bench"};
	struct sandbox_spec spec = bench->spec;
	spec.resume = &snapshot;
	auto_vec samples pauses = {0};
	auto_vec samples resumes = {0};
	auto_vec samples sizes = {0};
	for (int i = 0; i <= PAUSES; i++) {
		CLEANUP(sandbox_destroy) struct sandbox *sandbox = NULL;
		if (sandbox_create(&sandbox, bench->host, &spec, NULL, err) < 0 ||
		    (i == 0 && sandbox_run(sandbox, &job, NULL, err) < 0))
			return -1;
		const struct sandbox_info *info = sandbox_info(sandbox);
		if (i > 0 && !info->resumed)
			return error_set(err, ERR_SYSTEM, "not resumed: %s", info->fresh_reason);
		if (i > 0)
			vec_push(&resumes, (double)info->start_us / 1000);
		int64_t started = clock_now_us();
		struct stat status = {0};
		if (sandbox_pause(sandbox, &snapshot, NULL, err) < 0 || stat(path, &status) < 0)
			return -1;
		vec_push(&pauses, (double)(clock_now_us() - started) / 1000);
		vec_push(&sizes, (double)status.st_size / MIB);
	}
	print_median("pause, until the VMM is gone", &pauses, "ms");
	print_median("resume, until the guest answers", &resumes, "ms");
	print_median("snapshot, with 50 MiB written in the guest", &sizes, "MiB");
	return 0;
}

static int run(struct bench *bench, const char *image_dir, struct launcher *launcher,
	       struct error *err)
{
	auto_policy struct policy policy = {0};
	policy_init(&policy, "bench");
	auto_free char *drive_path = xformat("%s/drive", bench->dir);
	auto_close int drive = open(drive_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (drive < 0 || ftruncate(drive, 8 * MIB) < 0)
		return error_errno(err, "%s", drive_path);
	struct sandbox_options options = {.allow_emulation = true,
					  .launcher = launcher,
					  .image_dir = image_dir,
					  .template_dir = bench->dir,
					  .run_dir = bench->dir};
	CLEANUP(sandbox_host_close) struct sandbox_host *host = NULL;
	if (sandbox_host_open(&host, &options, &policy, err) < 0 ||
	    sandbox_host_prepare(host, &policy, NULL, err) < 0)
		return -1;
	bench->host = host;
	bench->spec = (struct sandbox_spec){.policy = &policy, .pack_fd = drive, .delta_fd = drive};
	printf("%s on %s, %u MiB; medians\n",
	       sandbox_backend_name(sandbox_host_info(host)->backend),
	       sandbox_host_info(host)->accel, policy.limits.memory_mib);
	return bench_starts(bench, err) < 0 ? -1 : bench_pauses(bench, err);
}

int main(int argc, char **argv)
{
	static const struct role *const tables[] = {sandbox_roles, NULL};
	launcher_enter_role(tables, argc, argv);
	auto_error struct error err = {0};
	auto_error struct error ignored = {0};
	CLEANUP(launcher_stop) struct launcher *launcher = NULL;
	auto_free char *dir = xstrdup("/var/tmp/bulkhead-bench-XXXXXX");
	if (!mkdtemp(dir))
		return EXIT_FAILURE;
	struct bench bench = {.dir = dir};
	if (launcher_start(&launcher, tables, &err) < 0 || run(&bench, argv[1], launcher, &err) < 0)
		fprintf(stderr, "%s\n", err.message);
	return path_remove(dir, &ignored) < 0 || err.message ? EXIT_FAILURE : EXIT_SUCCESS;
}
