/* The insides of a host and a sandbox, for this module's own files. */
#pragma once
#include "base/wire/channel.h"
#include "sandbox/backend/local.h"
#include "sandbox/services.h"
#include "sandbox/template.h"

/* For starting, saving or restoring a VM, even on a host that is swamped. */
#define VM_OPERATION_MS (120 * 1000)

struct sandbox_host {
	struct sandbox_options options;
	struct sandbox_host_info info;
	struct platform platform;   /* its backend is NULL when the host is local */
	struct local_backend local; /* only then */
	struct template_cache templates;
};

struct sandbox {
	struct sandbox_host *host;
	const struct policy *policy;
	void *job_context;
	json_t *registry_charges; /* the spec's */
	struct sandbox_info info;
	int drives[DRIVE_COUNT]; /* owned */
	bool has_toolchain, in_background;
	struct vm vm;
	struct channel *channel; /* NULL when local */
	struct services services;
	uint32_t epoch;
	struct run *run; /* while sandbox_run is under way */
	bool broken;     /* a run failed, or the VM was paused */
	/* Set this before a command runs on the head: such a VM is never saved. */
	bool distrusts_base;
	bool ran_head_code;
};

/* Adds the agent's name to `detail`, takes it, and tells the host's callback. */
void sandbox_event(const struct sandbox *sandbox, const char *kind, json_t *detail);
/* Borrows the sandbox's drives as they are now. */
struct vm_plan sandbox_plan(const struct sandbox *sandbox, const struct cancel *cancel);
/* Replaces the scratch drive with an empty one. */
MUST_CHECK int sandbox_renew_scratch(struct sandbox *sandbox, struct error *err);
/* The handshake, whose outcome goes in the sandbox's info. */
MUST_CHECK int sandbox_wake(struct sandbox *sandbox, const struct vm_plan *plan, uint32_t epoch,
			    int64_t started_us, struct error *err);

/* In pause.c. Gives false, with the reason in the sandbox's info, when a fresh VM is needed. */
bool sandbox_resume(struct sandbox *sandbox, const struct sandbox_snapshot *snapshot,
		    const struct cancel *cancel);

/* In run.c. Makes the channel to a guest that has just answered, and queues the policy. */
MUST_CHECK int sandbox_open_channel(struct sandbox *sandbox, struct error *err);
/* Accepts a sandbox that has none. */
void sandbox_close_channel(struct sandbox *sandbox);
