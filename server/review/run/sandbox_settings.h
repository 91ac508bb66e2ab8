/* From the operator's validated settings to what the sandbox module takes. */
#pragma once
#include "sandbox/sandbox.h"
#include "server/settings/settings.h"

/* Owns the paths that its options borrow; the settings must outlive it. */
struct sandbox_settings {
	struct sandbox_options options;
	char *template_dir, *run_dir;
};

/* `settings` is the whole file. Templates and scratch disks go under `state_dir` unless the
 * settings or BULKHEAD_TEMPLATE_DIR say otherwise. The caller then sets the options' launcher and
 * callbacks, and for `review` what its flags decide. */
void sandbox_settings_load(struct sandbox_settings *out, const struct settings *settings,
			   const char *state_dir);
void sandbox_settings_release(struct sandbox_settings *loaded);
#define auto_sandbox_settings __attribute__((cleanup(sandbox_settings_release)))

/* Opens the host for the usual machine, and logs what it lacks. */
MUST_CHECK int sandbox_settings_open(struct sandbox_host **out,
				     const struct sandbox_settings *loaded,
				     const struct settings *settings, struct error *err);

/* The limits of `agent`, with no grant. The caller releases *out. */
MUST_CHECK int sandbox_settings_policy(struct policy *out, const struct settings *settings,
				       const char *agent, struct error *err);
/* Finds the mistakes in all that decides what a VM may do. */
MUST_CHECK int sandbox_settings_check(const struct settings *settings, struct error *err);
