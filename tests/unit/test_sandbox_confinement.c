/* What a VMM can reach on the host. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/process/confine.h"
#include "base/text.h"
#include "sandbox/backend/vmm.h"
#include "sandbox/descriptors.h"
#include "sandbox/internal.h"
#include "tests/unit/sandbox_fixture.h"

static void require(bool present, const char *what)
{
	if (present)
		return;
	if (getenv("CI"))
		fail_msg("CI needs %s", what);
	print_message("NOT TESTED: needs %s\n", what);
	skip();
}

static int listen_on_loopback(int *port)
{
	struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {0}};
	socklen_t len = sizeof(address);
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	assert_int_equal(bind(fd, (struct sockaddr *)&address, len), 0);
	assert_int_equal(listen(fd, 1), 0);
	assert_int_equal(getsockname(fd, (struct sockaddr *)&address, &len), 0);
	*port = ntohs(address.sin_port);
	return fd;
}

/* Everything here is open to all users, so that only the confinement can refuse it. */
static json_t *probe(struct sandbox_fixture *fixture, bool namespaces)
{
	auto_error struct error err = {0};
	auto_free char *planted = xformat("%s/planted", fixture->dir);
	auto_free char *built = xformat("%s/vmm-probe", fixture->image_dir);
	auto_free char *program = xformat("%s/vmm-probe", fixture->run_dir);
	auto_buf struct buf code = BUF_INIT(16 * MIB);
	assert_done(file_read(&code, built, &err), &err);
	assert_done(file_replace(program, code.data, code.len, 0755, &err), &err);
	assert_done(file_replace(planted, "a vault", 7, 0666, &err), &err);
	assert_int_equal(chmod(fixture->dir, 0777) | chmod(fixture->run_dir, 0755) |
				 chmod(program, 0755) | chmod(planted, 0666) |
				 fchmod(fixture->spec.pack_fd, 0666),
			 0);

	struct platform platform = fixture->host->platform;
	platform.program = program;
	platform.namespaces = namespaces;
	struct vm_plan plan = {.platform = &platform, .limits = &fixture->policy.limits};
	auto_template struct template template = TEMPLATE_INIT;
	assert_done(template_get(&template, &fixture->host->templates, &fixture->host->platform,
				 plan.limits, NULL, &err),
		    &err);

	int port = 0;
	auto_close int listener = listen_on_loopback(&port);
	auto_close int scratch = open(fixture->dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	auto_close int theirs = -1;
	auto_vm struct vm vm = VM_INIT;
	auto_vmm_command struct vmm_command command = {0};
	assert_done(socket_pair(&vm.control, &theirs, &err), &err);
	int passed[] = {theirs, fixture->spec.pack_fd, scratch, template.memory};
	for (size_t i = 0; i < COUNT_OF(passed); i++)
		vmm_pass(&command, passed[i]);
	vmm_option(&command, fixture->dir, "%d", port);
	assert_done(vmm_start(&vm, &plan, &command, &err), &err);
	close_fd(&theirs);
	auto_buf struct buf line = BUF_INIT(64 * KIB);
	if (socket_receive_line(vm.control, &line, INT64_MAX, NULL, &err) < 0)
		assert_done(vm_explain(&vm, &err), &err);
	return json_loads(buf_text(&line), 0, NULL);
}

static void expect(const json_t *results, const char *attempt, int error)
{
	if (!json_at(results, attempt) || json_int(results, attempt) != error)
		fail_msg("%s gave '%s', not '%s'", attempt,
			 strerror((int)json_int(results, attempt)), strerror(error));
}

static void expect_what_needs_no_namespace(const json_t *results)
{
	assert_int_not_equal(json_int(results, "uid"), 0);
	expect(results, "read_library", 0);
	expect(results, "read_drive", 0);
	expect(results, "write_scratch", 0);
	expect(results, "copy_template", 0);
	expect(results, "map_template", EPERM);
	expect(results, "write_template", EPERM);
	expect(results, "chmod_drive", EPERM);
	expect(results, "chmod_drive_anew", ENOSYS);
	expect(results, "chown_drive", EPERM);
	expect(results, "touch_drive", EPERM);
	expect(results, "grow_scratch", EFBIG);
	expect(results, "connect", EPERM);
	expect(results, "unshare", EPERM);
	expect(results, "leave_group", EPERM);
	expect(results, "allocate", ENOMEM);
}

static void in_its_namespaces_the_hosts_files_do_not_exist(void **state)
{
	struct sandbox_fixture *fixture = *state;
	require(fixture->host->platform.namespaces, "user namespaces");
	auto_json json_t *results = probe(fixture, true);
	expect_what_needs_no_namespace(results);
	assert_int_equal(json_int(results, "pid"), 2);
	expect(results, "read_planted", ENOENT);
	expect(results, "create", EROFS);
	expect(results, "fork", EAGAIN);
}

static void without_namespaces_landlock_denies_them(void **state)
{
	require(confine_landlock_abi() > 0, "Landlock");
	auto_json json_t *results = probe(*state, false);
	expect_what_needs_no_namespace(results);
	expect(results, "read_planted", EACCES);
	expect(results, "create", EACCES);
	expect(results, "write_drive", EACCES);
}

static char *read_text(const char *dir, const char *name)
{
	auto_error struct error err = {0};
	auto_buf struct buf text = BUF_INIT(MIB);
	auto_free char *path = xformat("%s/%s", dir, name);
	assert_done(file_read(&text, path, &err), &err);
	return buf_detach(&text);
}

static ino_t namespace_of(const char *process, const char *kind)
{
	auto_free char *path = xformat("%s/ns/%s", process, kind);
	struct stat status = {0};
	assert_int_equal(stat(path, &status), 0);
	return status.st_ino;
}

static void a_real_vmm_is_confined(void **state)
{
	static const char *const kinds[] = {"mnt", "net", "pid", "ipc", "uts"};
	struct sandbox_fixture *fixture = *state;
	require(fixture->host->platform.namespaces, "user namespaces");
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
	auto_free char *vmm = xformat("/proc/%d", fixture_find_vmm());
	auto_free char *status = read_text(vmm, "status");
	assert_null(strstr(status, "\nUid:\t0\t"));
	assert_null(strstr(status, "\nGid:\t0\t"));
	assert_contains(status, "\nCapEff:\t0000000000000000");
	assert_contains(status, "\nNoNewPrivs:\t1");
	auto_free char *interfaces = read_text(vmm, "net/dev");
	assert_null(strstr(interfaces, "eth"));
	/* A jailed VMM is another user's, whose namespaces only root may look at. */
	for (size_t i = 0; i < COUNT_OF(kinds) && (geteuid() == 0 || !fixture->options.jail_helper);
	     i++)
		assert_int_not_equal(namespace_of(vmm, kinds[i]),
				     namespace_of("/proc/self", kinds[i]));
	auto_free char *mounts = read_text(vmm, "mountinfo");
	assert_null(strstr(mounts, " /tmp "));
	assert_null(strstr(mounts, " /sys "));
	/* The pack, the delta, the template's memory and its state. */
	static const char *const lent[] = {" /5 ro,", " /6 ro,", " /9 ro,", " /10 ro,"};
	for (size_t i = 0; i < COUNT_OF(lent) && platform_is_jailed(&fixture->host->platform); i++)
		assert_contains(mounts, lent[i]);
}

static void a_real_vmm_has_a_cgroup_or_the_host_says_not(void **state)
{
	struct sandbox_fixture *fixture = *state;
	const strings *missing = &sandbox_host_info(fixture->host)->missing_layers;
	if (!fixture->host->platform.cgroup) {
		assert_null(getenv("TEST_SANDBOX_CGROUP"));
		assert_contains(missing->len ? missing->items[0] : "", "not by cgroups");
		return;
	}
	struct sandbox *sandbox = fixture_create(fixture);
	auto_free char *cgroup = xstrdup(sandbox->vm.cgroup);
	auto_free char *members = read_text(cgroup, "cgroup.procs");
	auto_free char *memory = read_text(cgroup, "memory.max");
	auto_free char *cpu = read_text(cgroup, "cpu.max");
	auto_free char *tasks = read_text(cgroup, "pids.max");
	auto_free char *vmm = xformat("%d\n", fixture_find_vmm());
	sandbox_destroy(sandbox);
	assert_contains(members, vmm);
	bool may_fill_holes =
		fixture->host->info.backend == SANDBOX_FIRECRACKER && !fixture->options.jail_helper;
	assert_string_equal(memory, may_fill_holes ? "1073741824\n" : "805306368\n");
	assert_string_equal(cpu, "150000 100000\n");
	assert_string_equal(tasks, "160\n");
	assert_int_equal(access(cgroup, F_OK), -1);
}

static void a_services_vmm_gives_way_to_it(void **state)
{
	struct sandbox_fixture *fixture = *state;
	fixture->host->options.yield_cpu = true;
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
	assert_int_equal(getpriority(PRIO_PROCESS, (id_t)fixture_find_vmm()),
			 MIN_OF(getpriority(PRIO_PROCESS, 0) + 5, 19));
	if (sandbox->vm.cgroup) {
		auto_free char *weight = read_text(sandbox->vm.cgroup, "cpu.weight");
		assert_string_equal(weight, "33\n");
	}
}

static void qemu_also_runs_without_namespaces(void **state)
{
	struct sandbox_fixture *fixture = *state;
	if (fixture->options.backend != SANDBOX_QEMU)
		skip();
	fixture->host->platform.namespaces = false;
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
	auto_json json_t *seen = fixture_describe(sandbox, NULL);
	assert_string_equal(json_text(seen, "pack"), "the pack");
}

static void a_named_cgroup_must_work(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	struct sandbox_host *host = NULL;
	fixture->options.cgroup = fixture->dir;
	assert_int_equal(sandbox_host_open(&host, &fixture->options, &fixture->policy, &err), -1);
	assert_contains(err.message, "sandbox.cgroup: ");
}

int main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		IN_A_VM(in_its_namespaces_the_hosts_files_do_not_exist),
		IN_A_VM(without_namespaces_landlock_denies_them),
		IN_A_VM(a_real_vmm_is_confined),
		IN_A_VM(a_real_vmm_has_a_cgroup_or_the_host_says_not),
		IN_A_VM(a_services_vmm_gives_way_to_it),
		IN_A_VM(qemu_also_runs_without_namespaces),
		IN_A_VM(a_named_cgroup_must_work),
	};
	fixture_start_launcher(argc, argv);
	return fixture_run_tests(tests, argc, argv);
}
