/* Connecting a forge and checking on it, for `bulkhead init` and `bulkhead doctor`. */
#pragma once
#include "server/forge/forge.h"

enum forge_health_level {
	FORGE_HEALTH_OK,
	FORGE_HEALTH_WARNING,
	FORGE_HEALTH_FAILURE
};

/* Printable, with secrets masked. */
struct forge_health_note {
	enum forge_health_level level;
	const char *text;
	const char *fix; /* NULL when all is well */
};

struct forge_health {
	VEC(struct forge_health_note) notes;
	struct arena strings;
};

void health_add(struct forge_health *health, enum forge_health_level level, const char *fix,
		const char *format, ...) PRINTF_LIKE(4, 5);
#define health_ok(health, ...) health_add(health, FORGE_HEALTH_OK, NULL, __VA_ARGS__)
#define health_warn(health, ...) health_add(health, FORGE_HEALTH_WARNING, __VA_ARGS__)
#define health_fail(health, ...) health_add(health, FORGE_HEALTH_FAILURE, __VA_ARGS__)

/* Appends what it learns of the credentials, their expiry and permissions, the clock, and the
 * webhooks that the account may see. Changes nothing on the forge. */
void forge_check_health(struct forge *forge, const struct cancel *cancel, struct forge_health *out);
void forge_health_release(struct forge_health *health);
#define auto_forge_health __attribute__((cleanup(forge_health_release)))

/* A repository's default branch, and whether our settings gate it. */
struct forge_gate {
	const char *branch;
	bool enabled;
};

/* Sets *branch to the default one, which the caller frees. Sets it to NULL when there is nothing to
 * review, and says why if that is a fault. */
MUST_CHECK int forge_check_repo(const struct forge_target *target, char **branch,
				struct forge_health *out, struct error *err);
/* Appends whether the forge's own rules for the branch put the gate in force, and how to make them.
 * With gating off, only a rule that still waits for us is worth a note. */
MUST_CHECK int forge_check_gate(const struct forge_target *target, const struct forge_gate *gate,
				struct forge_health *out, struct error *err);

/* Makes `owner` (an organisation, a group or one repository) send its events to `url`, with the
 * forge's webhook_secret. A hook that already has that URL is replaced. A GitHub App has one hook
 * for all, and takes no `owner`. The caller frees *outcome, a sentence on what is now covered. */
MUST_CHECK int forge_register_hook(struct forge *forge, const char *owner, const char *url,
				   char **outcome, struct error *err);

/* GitHub's manifest flow. A browser posts the manifest to the form's URL, and comes back to
 * `redirect_url` with a code. `organisation` may be NULL. The caller owns the results. */
json_t *github_app_manifest(const char *app_name, const char *hook_url, const char *redirect_url);
char *github_app_form_url(const struct forge *forge, const char *organisation, const char *state);
/* *app has "id", "html_url", "pem" and "webhook_secret". A code works once. */
MUST_CHECK int github_app_convert(struct forge *forge, const char *code, json_t **app,
				  struct error *err);
