/* Which paused VMs this node keeps, and under what names. */
#pragma once
#include "server/workflow/task.h"

struct snapshot_slot {
	struct sandbox_snapshot snapshot;
	char *path, *owner;
	uint8_t key[SANDBOX_KEY_BYTES];
};

/* Where the task's agent is resumed from and saved to. Returns 0 if its VM is not to be kept. */
MUST_CHECK int snapshot_slot_open(struct snapshot_slot *slot, const struct task *task,
				  struct error *err);
void snapshot_slot_release(struct snapshot_slot *slot);
#define auto_snapshot_slot __attribute__((cleanup(snapshot_slot_release)))

/* Deletes those that were released, are too old or pass the quota. Logs a failure. */
void snapshots_sweep(const struct service *service);
