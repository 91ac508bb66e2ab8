#include "base/log.h"
#include "base/text.h"
#include "server/cli/init/init.h"
#include "server/forge/signature.h"
#include "server/forge/url.h"

struct connection {
	struct init_choices *choices;
	struct vault *vault;
	json_t *entry;   /* in `forges` */
	json_t *secrets; /* by reference; read before the vault, and stored only when they work */
	char *hook_url;
	char *install_url; /* of an App that was just created */
};

static int read_secret(void *context, const char *reference, char **out, struct error *err)
{
	const struct connection *connection = context;
	*out = xstrdup(json_string_value(json_object_get(connection->secrets, reference)));
	return *out ? 0 : vault_get(connection->vault, reference, out, err);
}

static int open_forge(struct connection *connection, struct forge_set **out, struct error *err)
{
	auto_json json_t *entries = json_pack("[O]", connection->entry);
	return forge_set_open(out, entries, (struct forge_secrets){read_secret, connection}, err);
}

static void add_secret(struct connection *connection, const char *key, const char *suffix,
		       const char *value)
{
	auto_free char *reference =
		xformat(VAULT_REFERENCE_PREFIX "%s-%s", connection->choices->name, suffix);
	json_set_text(connection->entry, key, reference);
	json_set_text(connection->secrets, reference, value);
}

static int describe_forge(struct connection *connection, struct error *err)
{
	struct init_choices *choices = connection->choices;
	if (!text_equal(choices->kind, "github") && !text_equal(choices->kind, "gitlab") &&
	    !text_equal(choices->kind, "gitea"))
		return error_set(err, ERR_INPUT, "the forge is github, gitlab or gitea");
	const char *usual_url =
		text_equal(choices->kind, "gitea")
			? NULL
			: arena_format(&choices->strings, "https://%s.com", choices->kind);
	init_ask(choices, &choices->url, "The forge's address", usual_url);
	auto_free char *url = NULL;
	if (url_normalise(choices->url ? choices->url : "", &url, err) < 0)
		return error_wrap(err, "--url");
	auto_free char *ca_file = choices->ca_file ? realpath(choices->ca_file, NULL) : NULL;
	if (choices->ca_file && !ca_file)
		return error_errno(err, "%s", choices->ca_file);
	connection->entry =
		json_pack("{ss ss ss ss* ss*}", "name", choices->name, "kind", choices->kind, "url",
			  url, "ca_file", ca_file, "proxy", choices->proxy);
	return connection->entry ? 0 : error_set(err, ERR_INPUT, "an option is not UTF-8");
}

static int ask_for_hooks(struct connection *connection, bool is_app, struct error *err)
{
	struct init_choices *choices = connection->choices;
	init_ask(choices, &choices->public_url, "The address at which the forge reaches Bulkhead",
		 NULL);
	if (!choices->public_url)
		return choices->owners.len ? error_set(err, ERR_INPUT, "--owner needs --public-url")
					   : 0;
	auto_free char *root = NULL;
	if (url_normalise(choices->public_url, &root, err) < 0)
		return error_wrap(err, "--public-url");
	connection->hook_url = xformat("%s/webhooks/%s", root, choices->name);

	const char *owner = NULL;
	if (!choices->owners.len)
		init_ask(choices, &owner,
			 is_app ? "The organisation to own the App (empty for your own account)"
				: "The organisation, group or OWNER/REPOSITORY to review",
			 NULL);
	if (owner)
		vec_push(&choices->owners, owner);
	return 0;
}

static int create_app(struct connection *connection, struct error *err)
{
	if (!connection->hook_url)
		return error_set(err, ERR_INPUT, "creating a GitHub App needs --public-url");
	auto_json json_t *app = NULL;
	if (init_create_app(connection->choices, connection->entry, connection->hook_url, &app,
			    err) < 0)
		return -1;
	json_set_int(connection->entry, "app_id", json_int(app, "id"));
	add_secret(connection, "private_key", "key", json_text(app, "pem"));
	if (json_text(app, "webhook_secret"))
		add_secret(connection, "webhook_secret", "hook", json_text(app, "webhook_secret"));
	connection->install_url =
		xformat("%s/installations/new", json_text_or(app, "html_url", ""));
	return 0;
}

static int read_account(struct connection *connection, struct error *err)
{
	const struct init_choices *choices = connection->choices;
	auto_secret char *secret = NULL;
	if (choices->app_id || choices->key_file) {
		int64_t id = 0;
		if (!choices->app_id || !choices->key_file || !text_to_int(choices->app_id, &id))
			return error_set(
				err, ERR_INPUT,
				"an App needs both its number in --app-id, and --key-file");
		if (init_read_secret(choices, choices->key_file, NULL, &secret, err) < 0)
			return -1;
		json_set_int(connection->entry, "app_id", id);
		add_secret(connection, "private_key", "key", secret);
		return 0;
	}
	if (text_equal(choices->kind, "github") && !choices->token_file)
		return create_app(connection, err);
	if (init_read_secret(choices, choices->token_file, "The token of the account that posts",
			     &secret, err) < 0)
		return -1;
	if (!secret)
		return error_set(err, ERR_INPUT, "give the account's token with --token-file");
	add_secret(connection, "token", "token", secret);
	return 0;
}

/* Fails only when the login does, which is the first thing that is checked. */
static int try_account(struct connection *connection, struct error *err)
{
	CLEANUP(forge_set_free) struct forge_set *set = NULL;
	if (open_forge(connection, &set, err) < 0)
		return -1;
	auto_forge_health struct forge_health health = {0};
	forge_check_health(set->forges.items[0], NULL, &health);
	bool logged_in = false;
	vec_each (note, &health.notes) {
		logged_in |= note->level == FORGE_HEALTH_OK;
		if (note->level == FORGE_HEALTH_FAILURE && !logged_in)
			return error_set(err, ERR_DENIED, "%s; the forge was not added",
					 note->text);
		if (note->level == FORGE_HEALTH_OK)
			log_info("%s", note->text);
		else
			log_warning("%s: %s", note->text, note->fix);
	}
	return 0;
}

static int add_forge(struct connection *connection, struct error *err)
{
	struct init_choices *choices = connection->choices;
	bool is_app = text_equal(choices->kind, "github") && !choices->token_file;
	if (choices->signed_hooks && !text_equal(choices->kind, "gitlab"))
		return error_set(err, ERR_INPUT,
				 "--signed-hooks is for GitLab; the others always sign");
	if (describe_forge(connection, err) < 0 || ask_for_hooks(connection, is_app, err) < 0 ||
	    read_account(connection, err) < 0)
		return -1;
	if (!json_text(connection->entry, "webhook_secret")) {
		auto_secret char *secret =
			choices->signed_hooks ? signature_standard_token() : random_hex(32);
		add_secret(connection, "webhook_secret", "hook", secret);
	}
	/* A new App's key cannot be had again, so it is stored whatever else fails. */
	if (!connection->install_url && try_account(connection, err) < 0)
		return -1;
	const char *reference;
	json_t *value;
	json_object_foreach (connection->secrets, reference, value)
		if (vault_set(connection->vault, reference, json_string_value(value), err) < 0)
			return -1;
	if (init_add_forge(choices->config, connection->entry, err) < 0)
		return -1;
	log_info("Added the forge %s to %s", choices->name, choices->config);
	return 0;
}

static int reuse_forge(struct connection *connection, json_t *entry, struct error *err)
{
	const struct init_choices *choices = connection->choices;
	auto_free char *given = NULL, *known = NULL;
	const char *url = json_text(entry, "url");
	if (choices->url && url &&
	    (url_normalise(choices->url, &given, err) < 0 || url_normalise(url, &known, err) < 0))
		return -1;
	if ((choices->kind && !text_equal(choices->kind, json_text(entry, "kind"))) ||
	    !text_equal(given, known) || (choices->url && !url))
		return error_set(err, ERR_INPUT,
				 "another forge is already called %s; choose a --name",
				 choices->name);
	log_info("Keeping the forge %s and its secrets; `bulkhead secret set` replaces those.",
		 choices->name);
	connection->entry = json_deep_copy(entry);
	return ask_for_hooks(connection, json_int(entry, "app_id") > 0, err);
}

static int register_hooks(struct connection *connection, struct error *err)
{
	struct init_choices *choices = connection->choices;
	bool is_app = json_int(connection->entry, "app_id") > 0;
	if (!connection->hook_url || (!is_app && !choices->owners.len)) {
		log_info("No webhook was registered; run this again with --public-url%s.",
			 is_app ? "" : " and --owner");
		return 0;
	}
	auto_secret char *token = NULL;
	if (!is_app &&
	    init_read_secret(choices, choices->hook_token_file,
			     "An owner's token to add the webhook with, or nothing for the same",
			     &token, err) < 0)
		return -1;
	if (token)
		json_set_text(connection->secrets, json_text_or(connection->entry, "token", ""),
			      token);
	CLEANUP(forge_set_free) struct forge_set *set = NULL;
	if (open_forge(connection, &set, err) < 0)
		return -1;
	for (size_t i = 0; i < (is_app ? 1 : choices->owners.len); i++) {
		const char *owner = is_app ? NULL : choices->owners.items[i];
		auto_free char *outcome = NULL;
		if (forge_register_hook(set->forges.items[0], owner, connection->hook_url, &outcome,
					err) < 0)
			return error_wrap(err, "registering the webhook%s",
					  is_app ? ""
						 : " (check --owner, and run this again with an "
						   "owner's token in --hook-token-file)");
		log_info("%s", outcome);
	}
	return 0;
}

static int connect_forge(struct connection *connection, const struct settings *settings,
			 struct error *err)
{
	struct init_choices *choices = connection->choices;
	json_each (entry, settings->forges)
		if (text_equal(json_text(entry, "name"), choices->name))
			return reuse_forge(connection, entry, err) < 0
				       ? -1
				       : register_hooks(connection, err);

	init_ask(choices, &choices->kind, "The forge: github, gitlab or gitea (empty for none yet)",
		 NULL);
	if (!choices->kind && (choices->url || choices->token_file || choices->owners.len))
		return error_set(err, ERR_INPUT, "say which kind of forge it is with --forge");
	if (!choices->kind)
		return 0;
	if (add_forge(connection, err) < 0)
		return -1;
	if (connection->install_url)
		log_info("Install the App on your repositories: %s", connection->install_url);
	return register_hooks(connection, err);
}

int init_connect(struct init_choices *choices, const struct settings *settings, struct vault *vault,
		 struct error *err)
{
	struct connection connection = {
		.choices = choices, .vault = vault, .secrets = json_object()};
	int result = connect_forge(&connection, settings, err);
	json_decref(connection.entry);
	json_decref(connection.secrets);
	free(connection.hook_url);
	free(connection.install_url);
	return result;
}
