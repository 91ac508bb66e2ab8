#include "server/review/run/indexing.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/log.h"
#include "base/pack/agent_index.h"
#include "base/secret/mask.h"
#include "base/text.h"
#include "schema/catalogue.h"
#include "server/review/run/sandbox_settings.h"

/* Less is read in the time that a VM takes to start. */
#define MIN_PACK_BYTES MIB

static int take_line(void *context, const char *line, size_t len, struct error *err)
{
	char *room = buf_extend(context, len / 2);
	if (!room || !hex_decode(line, room, len / 2))
		return error_set(err, ERR_INPUT, "the index is too large, or is not hexadecimal");
	return 0;
}

/* The VM gets nothing of the change: no file, no setting, no grant and no paused state. */
static int run_indexer(struct buf *index, bool *started, const struct review_host *host,
		       const struct pack *pack, const char *dir, const struct review_run *run,
		       struct error *err)
{
	auto_free char *path = xformat("%s/delta.empty", dir);
	auto_close int delta = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0444);
	auto_policy struct policy policy = {0};
	if (delta < 0 || unlink(path) < 0)
		return error_errno(err, "making %s", path);
	if (pack_write_empty_delta(delta, pack, err) < 0 ||
	    sandbox_settings_policy(&policy, host->settings, run->agent, err) < 0)
		return -1;
	policy.limits.report_kib = 3 * AGENT_INDEX_MAX_BYTES / KIB;
	const struct sandbox_spec spec = {&policy,
					  pack->fd,
					  delta,
					  .trust_code = host->trust_code,
					  .in_background = run->in_background,
					  .job_context = run->job_context};
	auto_json json_t *input = json_pack("{sssb}", "agent", run->agent, "index", true);
	const struct sandbox_job job = {.input = input, .on_line = take_line, .context = index};
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = NULL;
	if (sandbox_create(&sandbox, host->sandboxes, &spec, run->cancel, err) < 0)
		return -1;
	*started = true;
	if (sandbox_run(sandbox, &job, run->cancel, err) < 0)
		return -1;
	return text_starts_with(buf_text(index), agent_index_stamp)
		       ? 0
		       : error_set(err, ERR_INPUT, "the guest image is of another build");
}

struct indexed {
	struct pack pack;
	struct buf index;
};

static void indexed_release(struct indexed *indexed)
{
	pack_release(&indexed->pack);
	buf_release(&indexed->index);
}

static int write_indexed(int fd, void *context, struct error *err)
{
	const struct indexed *indexed = context;
	return pack_copy_with_agent_index(fd, &indexed->pack, &indexed->index, err);
}

static int index_pack(const struct review_host *host, const struct git_snapshot *snapshot,
		      const struct review_run *run, struct error *err)
{
	__attribute__((cleanup(indexed_release))) struct indexed indexed = {
		.index = BUF_INIT(AGENT_INDEX_MAX_BYTES)};
	auto_close int fd = open(snapshot->pack_path, O_RDONLY | O_CLOEXEC);
	if (pack_open(&indexed.pack, fd, NULL, err) < 0)
		return -1;
	/* With no base, every file is under review and is read in any case. */
	if (!*snapshot->base_id || indexed.pack.header.blobs_end < MIN_PACK_BYTES ||
	    pack_has_agent_index(&indexed.pack) || flock(fd, LOCK_EX | LOCK_NB) < 0)
		return 0;
	bool started = false;
	int result =
		run_indexer(&indexed.index, &started, host, &indexed.pack, snapshot->dir, run, err);
	if (result == 0)
		return git_snapshot_replace_pack(snapshot, write_indexed, &indexed, err);
	if (!started || err->kind == ERR_CANCELLED)
		return -1;
	/* An index of no file keeps each later review from failing at it again. */
	auto_error struct error unwritten = {0};
	buf_truncate(&indexed.index, 0);
	buf_add_text(&indexed.index, agent_index_stamp);
	if (git_snapshot_replace_pack(snapshot, write_indexed, &indexed, &unwritten) < 0)
		return error_wrap(err, "%s", unwritten.message);
	return -1;
}

void indexing_prepare(const struct review_host *host, const struct git_snapshot *snapshot,
		      const struct review_run *run)
{
	auto_error struct error err = {0};
	if (!catalogue_agent(run->agent)->indexes_target || run->briefing ||
	    index_pack(host, snapshot, run, &err) == 0 || err.kind == ERR_CANCELLED)
		return;
	auto_free char *masked = mask_secrets(err.message);
	log_warning("%s: indexing the target branch: %s", run->agent, masked);
}
