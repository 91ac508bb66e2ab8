/* Checks that a host is fit to review. Each examination prints its own lines as it goes. */
#pragma once
#include "base/json.h"
#include "base/process/launcher.h"
#include "server/settings/settings.h"
#include "vault/vault.h"

enum verdict {
	VERDICT_OK,
	VERDICT_WARNING,
	VERDICT_FAILED
};

/* Borrows everything. */
struct doctor {
	struct launcher *launcher;
	const struct settings *settings;
	const char *config; /* NULL when checking only what `review` needs */
	struct vault *vault;
	unsigned counts[VERDICT_FAILED + 1];
};

/* `fix` says what to do about anything but VERDICT_OK, where it is NULL. */
void doctor_say(struct doctor *doctor, enum verdict verdict, const char *subject, const char *fix,
		const char *format, ...) PRINTF_LIKE(5, 6);

void examine_sandbox(struct doctor *doctor);
/* The folders' access and free space, and whether the data is on an encrypted volume. */
void examine_disks(struct doctor *doctor);
void examine_images(struct doctor *doctor);
void examine_clock(struct doctor *doctor);
/* False if a secret that the settings name cannot be read. */
bool examine_vault(struct doctor *doctor);
/* `key` is `tls` or `admin.tls`; nothing is said if it is not set. */
void examine_certificate(struct doctor *doctor, const char *key);
void examine_database(struct doctor *doctor);
struct forge;
struct forge_health;
/* Appends, for each watched repository, whether its gate is in force and its webhooks arrive. */
void examine_repositories(const struct doctor *doctor, struct forge *forge,
			  struct forge_health *health);
void examine_forges(struct doctor *doctor);
