/* What every part of the running service shares. Nothing here changes once it is open. */
#pragma once
#include "server/forge/forge.h"
#include "server/review/review.h"
#include "server/review/run/sandbox_settings.h"
#include "server/settings/settings.h"
#include "server/store/audit.h"
#include "server/store/audit_local.h"

struct service {
	const struct settings *settings;
	char *node;
	int lock_fd, wake_fd;
	struct cancel *stopping;
	struct vault *vault;
	struct audit_key audit_key;
	struct audit_backlog *audit_backlog;
	struct store *store;
	struct forge_set *forges;
	struct sandbox_settings sandbox;
	struct review_host host;
	struct workspaces *workspaces;
	struct metrics *metrics;
};

/* Locks the data folder, migrates the database and sweeps what an earlier run left. The settings
 * must outlive the service. The caller owns *out. */
MUST_CHECK int service_open(struct service **out, const struct settings *settings,
			    struct launcher *launcher, struct error *err);
void service_close(struct service *service);
DEFINE_CLEANUP(struct service *, service_close)

/* Has the scheduler look for work. Call it after a commit that added some. */
void service_wake(const struct service *service);

/* Adds an audit event in a transaction of its own, or later if that fails. Takes over `data`. */
void service_record(const struct service *service, int64_t review, const char *type, json_t *data);

/* While one is open on a thread, each secret that the thread reads is recorded once. */
struct secret_scope {
	int64_t review;
	const char *purpose;
	strings seen;
};
void secret_scope_open(struct secret_scope *scope, int64_t review, const char *purpose);
void secret_scope_close(struct secret_scope *scope);
#define auto_secret_scope __attribute__((cleanup(secret_scope_close)))
