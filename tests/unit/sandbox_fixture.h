/* A sandbox host on a test guest, with two labelled drives. The environment chooses what it runs
 * on: TEST_SANDBOX_BACKEND, TEST_SANDBOX_ACCEL (what must be chosen), TEST_FIRECRACKER and
 * TEST_JAIL_HELPER. */
#pragma once
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "sandbox/sandbox.h"

#define FIXTURE_MEMORY_MIB 256

struct sandbox_fixture {
	struct sandbox_options options;
	struct sandbox_host *host;
	struct policy policy;
	struct sandbox_spec spec;
	char *dir, *image_dir, *template_dir, *run_dir;
	char *stand_in; /* for Firecracker */
};

/* What the last fixture_run saw. */
struct outcome {
	struct error err;
	strings lines;
	struct buf log;
	struct cancel *cancel_at_first_line;
};

#define assert_done(call, err)                                     \
	do {                                                       \
		if ((call) < 0)                                    \
			fail_msg("%s: %s", #call, (err)->message); \
	} while (0)
#define assert_contains(text, part)                                                      \
	do {                                                                             \
		if (!(text) || !strstr(text, part))                                      \
			fail_msg("\"%s\" lacks \"%s\"", (text) ? (text) : "NULL", part); \
	} while (0)

/* Call first in main(). */
void fixture_start_launcher(int argc, char **argv);
/* Fills in everything but the host, so that a test may change the options. */
struct sandbox_fixture *fixture_prepare(const char *image);
void fixture_open(struct sandbox_fixture *fixture);
/* cmocka's set-up, on the workload image, and its tear-down. */
int fixture_set_up(void **state);
int fixture_tear_down(void **state);
#define IN_A_VM(test) cmocka_unit_test_setup_teardown(test, fixture_set_up, fixture_tear_down)
/* The hostile guest does what the agent's name says: see tests/sandbox/hostile_supervisor.c. */
int fixture_set_up_hostile(void **state);
void fixture_become(struct sandbox_fixture *fixture, const char *agent);
#define IN_A_HOSTILE_VM(test) \
	cmocka_unit_test_setup_teardown(test, fixture_set_up_hostile, fixture_tear_down)
/* Runs them all, or those that the program's first argument matches. */
#define fixture_run_tests(tests, argc, argv)                   \
	(cmocka_set_test_filter((argc) > 1 ? (argv)[1] : "*"), \
	 cmocka_run_group_tests(tests, NULL, NULL))

/* A read-only drive that holds `label` at `offset`. */
int fixture_drive(const struct sandbox_fixture *fixture, const char *label, off_t offset);
struct sandbox *fixture_create(const struct sandbox_fixture *fixture);
/* `job` is JSON, with single quotes for double. */
int fixture_run(struct outcome *outcome, struct sandbox *sandbox, const char *job);
/* The workload's description of itself; the caller owns it. */
json_t *fixture_describe(struct sandbox *sandbox, const char *job);
void outcome_release(struct outcome *outcome);
#define auto_outcome __attribute__((cleanup(outcome_release)))

/* The one VMM among a process's descendants, or 0. */
pid_t fixture_vmm_of(pid_t orchestrator);
#define fixture_find_vmm() fixture_vmm_of(getpid())
