#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process/launcher.h"
#include "tests/unit/unit.h"

#define PATIENCE_MS 60000

static int loaded_after_start;

/* Tells what it can see of its parent. */
static int describe(int argc, char **argv)
{
	dprintf(LAUNCHER_FIRST_FD, "%s %s memory=%d environment=%d descriptor=%d", argv[0], argv[1],
		loaded_after_start, getenv("PRIVATE") != NULL,
		fcntl(LAUNCHER_FIRST_FD + 1, F_GETFD) >= 0);
	return 7;
}

/* It and a child of its own hold the descriptor until they are killed. */
static int linger(int argc, char **argv)
{
	pid_t group = getpgrp();
	if (fork() == 0 && write(LAUNCHER_FIRST_FD, &group, sizeof(group)) < 0)
		return 1;
	return poll(NULL, 0, 2 * PATIENCE_MS);
}

/* Waits for `linger` to start. */
static pid_t read_group(int fd)
{
	pid_t group;
	assert_int_equal(read(fd, &group, sizeof(group)), sizeof(group));
	return group;
}

static const struct role roles[] = {
	{"forked", describe, false}, {"executed", describe, true}, {"linger", linger, false}, {0}};
static const struct role *const tables[] = {roles, NULL};

/* Returns the read end of the pipe that the child writes to. */
static int spawn(struct child **child, struct launcher *launcher, const char *role)
{
	auto_error struct error err = {0};
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	const struct spawn_request request = {role, (const char *[]){"a b", NULL}, &ends[1], 1};
	assert_succeeds(launcher_spawn(launcher, &request, child, &err));
	close(ends[1]);
	return ends[0];
}

static void assert_all_writers_end(int fd)
{
	auto_error struct error err = {0};
	char byte;
	assert_succeeds(wait_for_fd(fd, POLLIN, clock_now_ms() + PATIENCE_MS, NULL, &err));
	assert_int_equal(read(fd, &byte, 1), 0);
}

static void a_child_gets_only_what_it_is_given(void **state)
{
	auto_error struct error err = {0};
	CLEANUP(launcher_stop) struct launcher *launcher = NULL;
	setenv("PRIVATE", "1", 1);
	assert_succeeds(launcher_start(&launcher, tables, &err));
	loaded_after_start = 1;
	for (const struct role *role = roles; role->main == describe; role++) {
		CLEANUP(child_free) struct child *child = NULL;
		auto_close int fd = spawn(&child, launcher, role->name);
		auto_buf struct buf said = BUF_INIT(KIB);
		int status = 0;
		assert_succeeds(buf_read_all(&said, fd, &err));
		assert_contains(said.data, role->name);
		assert_contains(said.data, " a b memory=0 environment=0 descriptor=0");
		assert_succeeds(
			child_wait(child, clock_now_ms() + PATIENCE_MS, NULL, &status, &err));
		assert_int_equal(WEXITSTATUS(status), 7);
	}
	struct child *none = NULL;
	assert_fails_with(
		launcher_spawn(launcher, &(struct spawn_request){.role = "other"}, &none, &err),
		"starting other");
}

static void freeing_a_child_kills_its_group(void **state)
{
	auto_error struct error err = {0};
	CLEANUP(launcher_stop) struct launcher *launcher = NULL;
	assert_succeeds(launcher_start(&launcher, tables, &err));
	struct child *child = NULL;
	auto_close int fd = spawn(&child, launcher, "linger");
	int status;
	read_group(fd);
	assert_fails_with(child_wait(child, clock_now_ms(), NULL, &status, &err), "timed out");
	child_free(child);
	assert_all_writers_end(fd);
}

/* This process stands for a first process that reaps nothing. */
static void orphans_leave_no_zombie(void **state)
{
	auto_error struct error err = {0};
	CLEANUP(launcher_stop) struct launcher *launcher = NULL;
	assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
	assert_succeeds(launcher_start(&launcher, tables, &err));
	struct child *child = NULL;
	auto_close int fd = spawn(&child, launcher, "linger");
	pid_t group = read_group(fd);
	assert_int_equal(kill(-group, 0), 0);
	child_free(child);
	assert_int_equal(kill(-group, 0), -1);
}

static void children_die_with_a_killed_orchestrator(void **state)
{
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	auto_close int fd = ends[0];
	pid_t orchestrator = fork();
	if (orchestrator == 0) {
		struct error err = {0};
		struct launcher *launcher = NULL;
		struct child *child = NULL;
		if (launcher_start(&launcher, tables, &err) == 0 &&
		    launcher_spawn(launcher, &(struct spawn_request){"linger", NULL, &ends[1], 1},
				   &child, &err) == 0)
			poll(NULL, 0, PATIENCE_MS);
		_exit(1);
	}
	close(ends[1]);
	read_group(fd);
	kill(orchestrator, SIGKILL);
	waitpid(orchestrator, NULL, 0);
	assert_all_writers_end(fd);
}

int main(int argc, char **argv)
{
	launcher_enter_role(tables, argc, argv);
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_child_gets_only_what_it_is_given),
		cmocka_unit_test(freeing_a_child_kills_its_group),
		cmocka_unit_test(orphans_leave_no_zombie),
		cmocka_unit_test(children_die_with_a_killed_orchestrator),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
