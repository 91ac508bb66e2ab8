#include "tests/unit/sandbox_fixture.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/text.h"

#define DRIVE_TAIL_BYTES ((off_t)(4 * MIB))

static struct launcher *launcher;

static void stop_launcher(void)
{
	launcher_stop(launcher);
}

void fixture_start_launcher(int argc, char **argv)
{
	static const struct role *const tables[] = {sandbox_roles, NULL};
	auto_error struct error err = {0};
	launcher_enter_role(tables, argc, argv);
	if (launcher_start(&launcher, tables, &err) < 0 || atexit(stop_launcher) != 0)
		abort();
}

/* Every test program has a link named `guest` beside it. */
static char *in_build_dir(const char *folder, const char *name)
{
	auto_free char *self = realpath("/proc/self/exe", NULL);
	auto_free char *beside = path_parent(self);
	return xformat("%s/guest/../%s/%s", beside, folder, name);
}

int fixture_drive(const struct sandbox_fixture *fixture, const char *label, off_t offset)
{
	auto_free char *name = random_hex(8);
	auto_free char *path = xformat("%s/%s.drive", fixture->dir, name);
	auto_close int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	assert_int_equal(pwrite(fd, label, strlen(label), offset), strlen(label));
	assert_int_equal(ftruncate(fd, offset + DRIVE_TAIL_BYTES), 0);
	return open(path, O_RDONLY | O_CLOEXEC);
}

struct sandbox_fixture *fixture_prepare(const char *image)
{
	struct sandbox_fixture *fixture = xcalloc(1, sizeof(*fixture));
	fixture->dir = xstrdup("/tmp/bulkhead-sandbox-XXXXXX");
	assert_non_null(mkdtemp(fixture->dir));
	fixture->image_dir = in_build_dir("test-guests", image);
	fixture->template_dir = in_build_dir("test-guests", "templates");
	fixture->stand_in = in_build_dir("test-guests", "workload/firecracker");
	fixture->run_dir = xformat("%s/run", fixture->dir);
	fixture->options = (struct sandbox_options){
		.backend = SANDBOX_QEMU,
		.allow_emulation = true,
		.launcher = launcher,
		.image_dir = fixture->image_dir,
		.template_dir = fixture->template_dir,
		.run_dir = fixture->run_dir,
		.firecracker = getenv("TEST_FIRECRACKER"),
		.jail_helper = getenv("TEST_JAIL_HELPER"),
	};
	const char *backend = getenv("TEST_SANDBOX_BACKEND");
	assert_true(!backend || sandbox_backend_parse(backend, &fixture->options.backend));
	policy_init(&fixture->policy, "workload");
	fixture->policy.limits.memory_mib = FIXTURE_MEMORY_MIB;
	fixture->spec = (struct sandbox_spec){
		.policy = &fixture->policy,
		.pack_fd = fixture_drive(fixture, "the pack", 0),
		.delta_fd = fixture_drive(fixture, "the delta", 0),
	};
	return fixture;
}

void fixture_open(struct sandbox_fixture *fixture)
{
	auto_error struct error err = {0};
	sandbox_host_close(STEAL(fixture->host));
	assert_done(sandbox_host_open(&fixture->host, &fixture->options, &fixture->policy, &err),
		    &err);
	const char *accel = getenv("TEST_SANDBOX_ACCEL");
	const struct sandbox_host_info *info = sandbox_host_info(fixture->host);
	if (accel && info->backend != SANDBOX_LOCAL && !text_equal(info->accel, accel))
		fail_msg("not on %s: %s", accel,
			 info->passed_over.len ? info->passed_over.items[0] : "");
}

int fixture_set_up(void **state)
{
	*state = fixture_prepare("workload");
	fixture_open(*state);
	return 0;
}

int fixture_set_up_hostile(void **state)
{
	*state = fixture_prepare("hostile");
	fixture_open(*state);
	return 0;
}

void fixture_become(struct sandbox_fixture *fixture, const char *agent)
{
	free(fixture->policy.agent);
	fixture->policy.agent = xstrdup(agent);
}

int fixture_tear_down(void **state)
{
	struct sandbox_fixture *fixture = *state;
	auto_error struct error err = {0};
	sandbox_host_close(fixture->host);
	policy_release(&fixture->policy);
	close(fixture->spec.pack_fd);
	close(fixture->spec.delta_fd);
	int result = path_remove(fixture->dir, &err);
	free(fixture->dir);
	free(fixture->image_dir);
	free(fixture->template_dir);
	free(fixture->run_dir);
	free(fixture->stand_in);
	free(fixture);
	return result;
}

struct sandbox *fixture_create(const struct sandbox_fixture *fixture)
{
	auto_error struct error err = {0};
	struct sandbox *sandbox = NULL;
	assert_done(sandbox_create(&sandbox, fixture->host, &fixture->spec, NULL, &err), &err);
	return sandbox;
}

static int keep_line(void *context, const char *line, size_t len, struct error *err)
{
	struct outcome *outcome = context;
	vec_push(&outcome->lines, xmemdup(line, len));
	cancel_request(outcome->cancel_at_first_line);
	return 0;
}

int fixture_run(struct outcome *outcome, struct sandbox *sandbox, const char *job)
{
	auto_free char *text = xstrdup(job);
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	auto_json json_t *input = json_loads(text, 0, NULL);
	outcome->log = BUF_INIT(MIB);
	struct sandbox_job request = {input, keep_line, outcome, &outcome->log};
	return sandbox_run(sandbox, &request, outcome->cancel_at_first_line, &outcome->err);
}

json_t *fixture_describe(struct sandbox *sandbox, const char *job)
{
	auto_outcome struct outcome outcome = {0};
	assert_done(fixture_run(&outcome, sandbox, job ? job : "{'do': 'describe'}"), &outcome.err);
	assert_int_equal(outcome.lines.len, 1);
	assert_string_equal(buf_text(&outcome.log), "described\n");
	return outcome.lines.items ? json_loads(outcome.lines.items[0], 0, NULL) : NULL;
}

void outcome_release(struct outcome *outcome)
{
	error_clear(&outcome->err);
	strings_release(&outcome->lines);
	buf_release(&outcome->log);
	cancel_free(outcome->cancel_at_first_line);
}

static pid_t find_child(pid_t parent)
{
	auto_error struct error ignored = {0};
	auto_buf struct buf children = BUF_INIT(64 * KIB);
	auto_free char *path = xformat("/proc/%d/task/%d/children", parent, parent);
	if (file_read(&children, path, &ignored) < 0)
		return 0;
	return (pid_t)strtol(buf_text(&children), NULL, 10);
}

pid_t fixture_vmm_of(pid_t orchestrator)
{
	pid_t youngest = 0;
	for (pid_t pid = find_child(find_child(orchestrator)); pid; pid = find_child(pid))
		youngest = pid;
	return youngest;
}
