/* Saving a VM while its review waits, and bringing it back. */
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "sandbox/backend/vmm.h"
#include "sandbox/descriptors.h"
#include "sandbox/handshake.h"
#include "sandbox/internal.h"
#include "sandbox/snapshot.h"

/* Allows for a disk as slow as 20 MiB/s. */
#define TRANSFER_MS_PER_MIB 50

static uint64_t state_mib(const struct sandbox *sandbox)
{
	return (uint64_t)sandbox->policy->limits.memory_mib + sandbox->policy->limits.scratch_mib;
}

static struct vm_plan plan_transfer(const struct sandbox *sandbox, const struct cancel *cancel)
{
	struct vm_plan plan = sandbox_plan(sandbox, cancel);
	plan.deadline_ms += (int64_t)state_mib(sandbox) * TRANSFER_MS_PER_MIB;
	return plan;
}

/* The pack and the delta are not in it: they change with each push. */
static char *describe_machine(const struct sandbox *sandbox)
{
	auto_buf struct buf text = BUF_INIT(SIZE_MAX / 2);
	auto_free char *key = template_key(&sandbox->host->platform, &sandbox->policy->limits);
	auto_json json_t *policy = policy_to_json(sandbox->policy);
	buf_add_text(&text, key);
	buf_add_json(&text, policy);
	struct stat toolchain;
	if (sandbox->has_toolchain && fstat(sandbox->drives[DRIVE_TOOLCHAIN], &toolchain) == 0)
		describe_file(&text, &toolchain);
	return buf_detach(&text);
}

static int save(struct sandbox *sandbox, const struct sandbox_snapshot *snapshot,
		const struct cancel *cancel, off_t *file_bytes, struct error *err)
{
	struct vm_plan plan = plan_transfer(sandbox, cancel);
	auto_free char *machine = describe_machine(sandbox);
	struct snapshot_binding binding = {sandbox->policy->agent, machine};
	CLEANUP(snapshot_writer_free) struct snapshot_writer *writer = NULL;
	if (snapshot_writer_open(&writer, snapshot, &binding, sandbox->epoch,
				 2 * state_mib(sandbox) * MIB, err) < 0)
		return -1;
	if (handshake_park(sandbox->channel, &plan, err) < 0 ||
	    plan.platform->backend->save(&sandbox->vm, &plan, writer, err) < 0)
		return vm_explain(&sandbox->vm, err);
	off_t scratch_bytes = (off_t)plan.limits->scratch_mib << 20;
	if (snapshot_write_file(writer, SNAPSHOT_SCRATCH, plan.drives[DRIVE_SCRATCH], scratch_bytes,
				err) < 0)
		return -1;
	return snapshot_commit(writer, file_bytes, err);
}

static const char *why_not_saved(const struct sandbox *sandbox)
{
	if (!sandbox->channel)
		return "there is no VM";
	if (sandbox->broken)
		return "its last run failed";
	/* One push could otherwise rig the verdict on the next. */
	return sandbox->ran_head_code ? "it has run the change's code" : NULL;
}

int sandbox_pause(struct sandbox *sandbox, const struct sandbox_snapshot *snapshot,
		  const struct cancel *cancel, struct error *err)
{
	int64_t started_ms = clock_now_ms();
	const char *refusal = why_not_saved(sandbox);
	off_t bytes = 0;
	int result = refusal ? error_set(err, ERR_DENIED, "%s", refusal)
			     : save(sandbox, snapshot, cancel, &bytes, err);
	sandbox->broken = true;
	sandbox_close_channel(sandbox);
	vm_stop(&sandbox->vm);
	if (result < 0)
		return error_wrap(err, "the sandbox was not saved");
	sandbox_event(sandbox, "vm.pause",
		      json_pack("{sI sI}", "bytes", (json_int_t)bytes, "ms",
				(json_int_t)(clock_now_ms() - started_ms)));
	return 0;
}

static int restore(struct sandbox *sandbox, const struct sandbox_snapshot *snapshot,
		   const struct cancel *cancel, struct error *err)
{
	int64_t started_us = clock_now_us();
	auto_free char *machine = describe_machine(sandbox);
	struct snapshot_binding binding = {sandbox->policy->agent, machine};
	CLEANUP(snapshot_reader_free) struct snapshot_reader *reader = NULL;
	uint32_t epoch = 0;
	if (sandbox_renew_scratch(sandbox, err) < 0 ||
	    snapshot_reader_open(&reader, snapshot, &binding, sandbox->drives[DRIVE_SCRATCH],
				 &epoch, err) < 0)
		return -1;
	struct vm_plan plan = plan_transfer(sandbox, cancel);
	if (plan.platform->backend->resume(&sandbox->vm, &plan, reader, err) < 0 ||
	    sandbox_wake(sandbox, &plan, epoch + 1, started_us, err) < 0)
		return vm_explain(&sandbox->vm, err);
	return 0;
}

bool sandbox_resume(struct sandbox *sandbox, const struct sandbox_snapshot *snapshot,
		    const struct cancel *cancel)
{
	auto_error struct error err = {0};
	sandbox->info.resumed = restore(sandbox, snapshot, cancel, &err) == 0;
	sandbox->info.fresh_reason = xstrdup(err.message);
	/* Once it has been tried it is either stale or useless. */
	if (err.kind != ERR_CANCELLED)
		unlink(snapshot->path);
	return sandbox->info.resumed;
}

struct saved {
	char *path;
	int64_t saved_ms;
	uint64_t bytes;
};

static int newest_first(const void *a, const void *b)
{
	const struct saved *left = a, *right = b;
	return (left->saved_ms < right->saved_ms) - (left->saved_ms > right->saved_ms);
}

int sandbox_prune_snapshots(const char *dir, uint64_t max_bytes, int64_t max_age_ms,
			    struct error *err)
{
	auto_strings strings names = {0};
	auto_strings strings paths = {0};
	auto_vec VEC(struct saved) files = {0};
	if (access(dir, F_OK) == 0 && dir_list(&names, dir, err) < 0)
		return -1;
	vec_each (name, &names) {
		char *path = *vec_push(&paths, xformat("%s/%s", dir, *name));
		struct stat status;
		if (lstat(path, &status) == 0 && S_ISREG(status.st_mode))
			vec_push(&files, (struct saved){path,
							status.st_mtim.tv_sec * 1000 +
								status.st_mtim.tv_nsec / 1000000,
							(uint64_t)status.st_size});
	}
	vec_sort(&files, newest_first);
	uint64_t total = 0;
	vec_each (file, &files) {
		total += file->bytes;
		bool expired = max_age_ms > 0 && clock_wall_ms() - file->saved_ms > max_age_ms;
		if ((expired || total > max_bytes) && unlink(file->path) < 0 && errno != ENOENT)
			return error_errno(err, "removing %s", file->path);
	}
	return 0;
}
