#include "server/workflow/snapshots.h"

#include "base/file.h"
#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "vault/vault.h"

static char *snapshot_dir(const struct service *service)
{
	return xformat("%s/snapshots", service->settings->data_dir);
}

static bool pauses(const struct service *service)
{
	return text_equal(service->settings->sandbox.lifecycle, "pause");
}

static int64_t max_age_ms(const struct service *service)
{
	return service->settings->sandbox.snapshot_hours * 3600 * 1000;
}

/* A file is named REVIEW-EPOCH.AGENT. */
static char *name_stem(const json_t *review)
{
	return xformat("%lld-%lld", (long long)json_int(review, "id"),
		       (long long)json_int(review, "snapshot_epoch"));
}

int snapshot_slot_open(struct snapshot_slot *slot, const struct task *task, struct error *err)
{
	const struct service *service = task->service;
	const json_t *review = task->review;
	if (!pauses(service) || text_equal(json_text(review, "decision"), "approved"))
		return 0;
	auto_free char *dir = snapshot_dir(service);
	auto_free char *stem = name_stem(review);
	int64_t epoch = json_int(review, "snapshot_epoch");
	/* Recorded before the file exists, so that no sweep takes it for released. */
	if (dir_create(dir, 0700, err) < 0 ||
	    vault_key(service->vault, "snapshot", slot->key, err) < 0 ||
	    TASK_WRITE(task, err,
		       db_exec(db,
			       "UPDATE reviews SET snapshot_node = $2 WHERE id = $1 AND "
			       "snapshot_epoch = $3",
			       ARGS(task->step.review, service->node, epoch), err)) < 0)
		return -1;
	slot->path = xformat("%s/%s.%s", dir, stem, task->step.subject);
	slot->owner = xformat("forge %s, repository %lld, pull request %lld, review %s",
			      json_text(review, "forge"), (long long)task->target.repo.id,
			      (long long)task->target.number, stem);
	slot->snapshot = (struct sandbox_snapshot){.path = slot->path,
						   .key = slot->key,
						   .owner = slot->owner,
						   .max_age_ms = max_age_ms(service)};
	return 1;
}

void snapshot_slot_release(struct snapshot_slot *slot)
{
	free(slot->path);
	free(slot->owner);
	explicit_bzero(slot->key, sizeof(slot->key));
}

static int keep_stem(json_t *review, void *kept, struct error *err)
{
	auto_free char *stem = name_stem(review);
	map_put(kept, stem, kept);
	return 0;
}

static int sweep(const struct service *service, const char *dir, struct error *err)
{
	/* Listed first: the review of any file in the list is then already in the database. */
	auto_strings strings names = {0};
	auto_map struct map kept = {0};
	if (dir_list(&names, dir, err) < 0)
		return -1;
	if (names.len && pauses(service) &&
	    STORE_READ(service->store, err,
		       db_each(db,
			       "SELECT id, snapshot_epoch FROM reviews WHERE snapshot_node = $1",
			       ARGS(service->node), keep_stem, &kept, err)) < 0)
		return -1;
	vec_each (name, &names) {
		auto_free char *path = xformat("%s/%s", dir, *name);
		if (!map_find(&kept, *name, strcspn(*name, ".")) && path_remove(path, err) < 0)
			return -1;
	}
	return sandbox_prune_snapshots(
		dir, (uint64_t)service->settings->sandbox.snapshot_quota_mib * MIB,
		max_age_ms(service), err);
}

void snapshots_sweep(const struct service *service)
{
	auto_free char *dir = snapshot_dir(service);
	auto_error struct error err = {0};
	if (access(dir, F_OK) == 0 && sweep(service, dir, &err) < 0)
		log_warning("sweeping paused VMs: %s", err.message);
}
