/* Creating and destroying a sandbox. */
#include <fcntl.h>

#include "base/clock.h"
#include "base/text.h"
#include "sandbox/backend/vmm.h"
#include "sandbox/descriptors.h"
#include "sandbox/handshake.h"
#include "sandbox/internal.h"

#define ABSENT_DRIVE_BYTES ((off_t)MIB)

void sandbox_event(const struct sandbox *sandbox, const char *kind, json_t *detail)
{
	const struct sandbox_callbacks *callbacks = &sandbox->host->options.callbacks;
	json_set_text(detail, "agent", sandbox->policy->agent);
	if (callbacks->event)
		callbacks->event(callbacks->context, sandbox->job_context, kind, detail);
	json_decref(detail);
}

int sandbox_renew_scratch(struct sandbox *sandbox, struct error *err)
{
	int *scratch = &sandbox->drives[DRIVE_SCRATCH];
	off_t size = (off_t)sandbox->policy->limits.scratch_mib << 20;
	close_fd(scratch);
	if (size == 0)
		return placeholder_drive(scratch, DRIVE_SCRATCH, ABSENT_DRIVE_BYTES, err);
	return unnamed_file(scratch, sandbox->host->options.run_dir, size, err);
}

static int open_drive(struct sandbox *sandbox, enum drive drive, int fd, struct error *err)
{
	if (file_size(fd) > PLACEHOLDER_BYTES)
		return error_set(err, ERR_LIMIT, "a drive is larger than 64 GiB");
	/* Anew, so that it is read-only and shares no flags with another sandbox's. */
	return reopen(&sandbox->drives[drive], fd, O_RDONLY, err);
}

static int open_drives(struct sandbox *sandbox, const struct sandbox_spec *spec, struct error *err)
{
	if (open_drive(sandbox, DRIVE_PACK, spec->pack_fd, err) < 0 ||
	    open_drive(sandbox, DRIVE_DELTA, spec->delta_fd, err) < 0)
		return -1;
	if (spec->toolchain_fd)
		return open_drive(sandbox, DRIVE_TOOLCHAIN, *spec->toolchain_fd, err);
	return placeholder_drive(&sandbox->drives[DRIVE_TOOLCHAIN], DRIVE_TOOLCHAIN,
				 ABSENT_DRIVE_BYTES, err);
}

struct vm_plan sandbox_plan(const struct sandbox *sandbox, const struct cancel *cancel)
{
	struct vm_plan plan = {
		.platform = &sandbox->host->platform,
		.limits = &sandbox->policy->limits,
		.deadline_ms = clock_now_ms() + VM_OPERATION_MS,
		.cancel = cancel,
		.in_background = sandbox->in_background,
	};
	memcpy(plan.drives, sandbox->drives, sizeof(plan.drives));
	return plan;
}

int sandbox_wake(struct sandbox *sandbox, const struct vm_plan *plan, uint32_t epoch,
		 int64_t started_us, struct error *err)
{
	struct frame_ready ready;
	if (handshake_wake(&sandbox->vm, plan, epoch, &ready, err) < 0)
		return -1;
	sandbox->epoch = epoch;
	sandbox->info.start_us = clock_now_us() - started_us;
	sandbox->info.nonce = hex_encode(ready.nonce, sizeof(ready.nonce));
	return 0;
}

/* A clone of `template`, or without one a cold boot. */
static int start_fresh(struct sandbox *sandbox, const struct template *template,
		       const struct cancel *cancel, struct error *err)
{
	int64_t started_us = clock_now_us();
	const struct backend *backend = sandbox->host->platform.backend;
	vm_stop(&sandbox->vm);
	if (sandbox_renew_scratch(sandbox, err) < 0)
		return -1;
	struct vm_plan plan = sandbox_plan(sandbox, cancel);
	int result = template ? backend->clone(&sandbox->vm, &plan, template, err)
			      : backend->boot(&sandbox->vm, &plan, err);
	if (result < 0 || sandbox_wake(sandbox, &plan, 1, started_us, err) < 0)
		return vm_explain(&sandbox->vm, err);
	return 0;
}

static int start_clone(struct sandbox *sandbox, const struct cancel *cancel, struct error *err)
{
	struct sandbox_host *host = sandbox->host;
	const struct policy_limits *limits = &sandbox->policy->limits;
	for (bool retried = false;; retried = true) {
		auto_template struct template template = TEMPLATE_INIT;
		if (template_get(&template, &host->templates, &host->platform, limits, cancel,
				 err) < 0)
			return -1;
		int result = start_fresh(sandbox, &template, cancel, err);
		if (cancel_requested(cancel))
			return result;
		template_judge(&host->templates, &host->platform, limits, result == 0);
		/* This thread or a sibling may have just replaced a damaged template. */
		if (result == 0 || retried || err->kind == ERR_TIMEOUT)
			return result;
		error_clear(err);
	}
}

static int start_vm(struct sandbox *sandbox, const struct sandbox_spec *spec,
		    const struct cancel *cancel, struct error *err)
{
	bool resumed = spec->resume && sandbox_resume(sandbox, spec->resume, cancel);
	if (!resumed && (spec->cold_boot ? start_fresh(sandbox, NULL, cancel, err)
					 : start_clone(sandbox, cancel, err)) < 0)
		return error_wrap(err, "starting a VM");
	return sandbox_open_channel(sandbox, err);
}

int sandbox_create(struct sandbox **out, struct sandbox_host *host, const struct sandbox_spec *spec,
		   const struct cancel *cancel, struct error *err)
{
	bool is_local = !host->platform.backend;
	if (is_local && !spec->trust_code)
		return error_set(err, ERR_DENIED, LOCAL_REFUSAL);
	if (policy_check(spec->policy, err) < 0)
		return -1;
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = xmalloc(sizeof(*sandbox));
	*sandbox = (struct sandbox){
		.host = host,
		.policy = spec->policy,
		.job_context = spec->job_context,
		.registry_charges = spec->registry_charges,
		.in_background = spec->in_background,
		.distrusts_base = spec->distrusts_base,
		.info = {.backend = sandbox_backend_name(host->info.backend),
			 .accel = host->info.accel},
		.drives = {-1, -1, -1, -1},
		.has_toolchain = spec->toolchain_fd != NULL,
		.vm = VM_INIT,
	};
	if (open_drives(sandbox, spec, err) < 0 ||
	    (!is_local && start_vm(sandbox, spec, cancel, err) < 0))
		return -1;
	struct sandbox_info *info = &sandbox->info;
	if (is_local)
		info->nonce = random_hex(SANDBOX_NONCE_BYTES);
	info->start_ms = (info->start_us + 500) / 1000;
	sandbox_event(sandbox, info->resumed ? "vm.resume" : "vm.start",
		      json_pack("{so ss ss sI ss ss*}", "policy", policy_to_json(spec->policy),
				"backend", info->backend, "accel", info->accel, "start_ms",
				(json_int_t)info->start_ms, "nonce", info->nonce, "fresh_reason",
				info->fresh_reason));
	*out = STEAL(sandbox);
	return 0;
}

const struct sandbox_info *sandbox_info(const struct sandbox *sandbox)
{
	return &sandbox->info;
}

void sandbox_destroy(struct sandbox *sandbox)
{
	if (!sandbox)
		return;
	sandbox_close_channel(sandbox);
	vm_stop(&sandbox->vm);
	if (sandbox->info.nonce)
		sandbox_event(sandbox, "vm.stop", json_pack("{ss}", "nonce", sandbox->info.nonce));
	for (int drive = 0; drive < DRIVE_COUNT; drive++)
		close_fd(&sandbox->drives[drive]);
	free(sandbox->info.nonce);
	free(sandbox->info.model_error);
	free(sandbox->info.fresh_reason);
	free(sandbox);
}
