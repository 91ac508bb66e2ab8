/* Turns the operator's `egress` settings into one sandbox's policy, as base/wire/egress.h describes
 * it.
 */
#pragma once
#include "base/json.h"
#include "server/settings/settings.h"

/* Whom the policy is for. All but `agent` is NULL for a local review. */
struct egress_scope {
	const char *agent;
	const char *forge;          /* its name in the settings */
	const char *repository;     /* such as "acme/shop" */
	const char *repository_url; /* for `repository_host` */
	bool trusted;               /* otherwise no endpoint with a secret is granted */
	bool installs; /* it sets projects up, and so gets the registries if they are allowed */
};

/* Gives the caller a policy, or NULL when nothing is granted. Every entry is checked, also those
 * outside the scope, so a call at start finds all mistakes. */
MUST_CHECK int egress_policy_from_settings(json_t **out, const struct settings *settings,
					   const struct egress_scope *scope, struct error *err);

/* Whether an entry of the settings is for this repository, by its optional "repositories". */
bool covers_repository(const json_t *entry, const char *forge, const char *repository);
