/* The parts of `bulkhead init`. */
#pragma once
#include "server/forge/setup.h"
#include "server/forge/vault_secrets.h"
#include "server/settings/settings.h"

/* What the operator chose. NULL is not chosen; the strings are argv's or the arena's. */
struct init_choices {
	const char *config, *data_dir, *listen, *public_url;
	const char *kind, *name, *url, *ca_file, *proxy;
	const char *token_file, *hook_token_file, *key_file;
	const char *app_id, *app_name, *app_code, *app_listen;
	const char *firecracker_url, *firecracker_sha256;
	VEC(const char *) owners;
	bool firecracker, allow_registries, signed_hooks, interactive;
	struct arena strings;
};

/* At a terminal, asks for *value if it is not chosen; `fallback` is the default, and may be NULL.
 */
void init_ask(struct init_choices *choices, const char **value, const char *question,
	      const char *fallback);
/* Reads `file` ("-" is standard input), or else asks without echo. *out is NULL when there is no
 * answer; the caller frees it with secret_free. */
MUST_CHECK int init_read_secret(const struct init_choices *choices, const char *file,
				const char *question, char **out, struct error *err);

/* Writes the settings file if it is absent, and loads it. The caller owns *out. */
MUST_CHECK int init_settings(struct init_choices *choices, struct settings **out,
			     struct error *err);
/* These add an entry to `forges`, or keys to a top-level map. They keep the rest of the file as it
 * is, comments included, and print what to add when they cannot do that. */
MUST_CHECK int init_add_keys(const char *config, const char *key, const json_t *keys,
			     struct error *err);
MUST_CHECK int init_add_forge(const char *config, const json_t *entry, struct error *err);

/* Creates a GitHub App through the operator's browser. *app is as github_app_convert gives it. */
MUST_CHECK int init_create_app(const struct init_choices *choices, const json_t *entry,
			       const char *hook_url, json_t **app, struct error *err);

/* Adds the chosen forge unless the settings have it, and registers its webhooks. */
MUST_CHECK int init_connect(struct init_choices *choices, const struct settings *settings,
			    struct vault *vault, struct error *err);
/* Fetches Firecracker when asked to. Otherwise, where there is none, it says how. */
MUST_CHECK int init_firecracker(struct init_choices *choices, const struct settings *settings,
				struct error *err);
