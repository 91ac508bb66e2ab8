/* What a node keeps of the audit record in its own data folder. */
#pragma once
#include "server/settings/settings.h"
#include "server/store/store.h"

/* The last checkpoint that it saw. Otherwise whoever can write to the database could remove
 * checkpoints, rewrite their events, and have us sign those as new. *out is NULL before the first.
 */
MUST_CHECK int audit_seen_load(json_t **out, const struct settings *settings, struct error *err);
MUST_CHECK int audit_seen_save(const json_t *checkpoint, const struct settings *settings,
			       struct error *err);

/* Events that the database could not take yet. They outlast the process too, unless the disk is
 * full. Safe from any thread. */
struct audit_backlog;

/* With what an earlier process left. The caller owns it. */
struct audit_backlog *audit_backlog_open(const struct settings *settings);
void audit_backlog_free(struct audit_backlog *backlog);
/* Copies `data`. ERR_LIMIT when the backlog is full. */
MUST_CHECK int audit_backlog_add(struct audit_backlog *backlog, int64_t review, const char *type,
				 const json_t *data, struct error *err);
/* Appends them to the record, each with the time when it happened as `occurred_at`. */
MUST_CHECK int audit_backlog_flush(struct audit_backlog *backlog, struct store *store,
				   struct error *err);
