/* The files that this node has fetched for running scans. Safe from any thread. */
#pragma once
#include "server/store/store.h"

struct workspaces;

struct workspaces *workspaces_create(void);
/* Deletes the files too. */
void workspaces_free(struct workspaces *all);

struct workspace_use {
	struct workspaces *all;
	struct workspace *workspace;
	json_t *fetched; /* as review_fetch gave it; NULL until it is filled */
};

/* True when the files are here. Otherwise the caller is to fetch them, and others wait until it
 * calls workspace_fill or workspace_leave. */
bool workspace_enter(struct workspace_use *use, struct workspaces *all, int64_t review,
		     int64_t generation);
/* Takes over `fetched`. */
void workspace_fill(struct workspace_use *use, json_t *fetched);
void workspace_leave(struct workspace_use *use);
#define auto_workspace_use __attribute__((cleanup(workspace_leave)))

/* Deletes the files of scans that no longer need them: one review's, or with 0 everyone's. */
MUST_CHECK int workspaces_sweep(struct workspaces *all, struct db *db, int64_t review,
				struct error *err);
