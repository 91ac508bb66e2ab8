/* The posting switch, tokens and secrets. */
#include "server/store/controls.h"

#include <microhttpd.h>

#include "base/log.h"
#include "base/text.h"
#include "server/http/admin/call.h"
#include "server/settings/references.h"
#include "server/store/tokens.h"
#include "server/workflow/lifecycle.h"
#include "vault/vault.h"

#define MAX_NAME_BYTES 64

int admin_show_status(const struct admin_call *call, struct error *err)
{
	int stopped = STORE_READ(call->service->store, err, posting_is_stopped(db, err));
	if (stopped < 0)
		return -1;
	const struct sandbox_host_info *host = sandbox_host_info(call->service->host.sandboxes);
	json_t *missing = json_array();
	vec_each (layer, &host->missing_layers)
		json_array_append_new(missing, json_clean_string(*layer));
	return admin_reply(call, MHD_HTTP_OK,
			   json_pack("{ss ss sb s{ssss} s{ssssso}}", "version", BULKHEAD_VERSION,
				     "node", call->service->node, "posting", !stopped, "token",
				     "name", call->actor, "scope",
				     call->may_write ? "full" : "read", "sandbox", "backend",
				     sandbox_backend_name(host->backend), "accel", host->accel,
				     "missing_layers", missing));
}

static int switch_posting(struct db *db, const struct admin_call *call, bool enabled,
			  struct error *err)
{
	int64_t since_ms = 0;
	if (posting_stopped_since(&since_ms, db, err) < 0 ||
	    posting_set_stopped(db, !enabled, call->actor, err) < 0 ||
	    (enabled && since_ms && reviews_republish_since(db, since_ms, err) < 0))
		return -1;
	return admin_audit(db, call, "admin.posting", json_pack("{sb}", "enabled", enabled), err);
}

int admin_set_posting(const struct admin_call *call, struct error *err)
{
	const json_t *enabled = json_at(call->body, "enabled");
	if (!json_is_boolean(enabled))
		return error_set(err, ERR_INPUT, "the body needs \"enabled\", true or false");
	if (STORE_WRITE(call->service->store, err,
			switch_posting(db, call, json_is_true(enabled), err)) < 0)
		return -1;
	log_warning("%s switched posting %s", call->actor, json_is_true(enabled) ? "on" : "off");
	service_wake(call->service);
	return admin_reply(call, MHD_HTTP_OK, json_pack("{sb}", "enabled", json_is_true(enabled)));
}

int admin_list_tokens(const struct admin_call *call, struct error *err)
{
	auto_json json_t *rows = NULL;
	if (STORE_READ(call->service->store, err, tokens_list(&rows, db, err)) < 0)
		return -1;
	return admin_reply_list(call, "tokens", STEAL(rows), NULL);
}

static int audit_named(struct db *db, const struct admin_call *call, const char *type,
		       const char *name, struct error *err)
{
	return admin_audit(db, call, type, json_pack("{ss}", "name", name), err);
}

int admin_create_token(const struct admin_call *call, struct error *err)
{
	const char *name = NULL, *scope = json_text(call->body, "scope");
	if (admin_read_text(&name, call, "name", MAX_NAME_BYTES, err) < 0)
		return -1;
	if (!text_is_name(name) || strchr(name, '.'))
		return error_set(err, ERR_INPUT,
				 "a token's name has only letters, digits, '_' and '-'");
	if (!text_equal(scope, "read") && !text_equal(scope, "full"))
		return error_set(err, ERR_INPUT, "the body needs \"scope\", read or full");
	auto_secret char *token = NULL;
	if (STORE_WRITE(call->service->store, err,
			token_create(&token, db, name, scope, err) < 0
				? -1
				: audit_named(db, call, "admin.token_created", name, err)) < 0)
		return -1;
	return admin_reply(call, MHD_HTTP_CREATED,
			   json_pack("{ssssss}", "name", name, "scope", scope, "token", token));
}

static int reply_with_name(const struct admin_call *call)
{
	return admin_reply(call, MHD_HTTP_OK, json_pack("{ss}", "name", call->name));
}

int admin_revoke_token(const struct admin_call *call, struct error *err)
{
	if (STORE_WRITE(call->service->store, err,
			token_revoke(db, call->name, err) < 0
				? -1
				: audit_named(db, call, "admin.token_revoked", call->name, err)) <
	    0)
		return -1;
	return reply_with_name(call);
}

int admin_list_secrets(const struct admin_call *call, struct error *err)
{
	auto_json json_t *listed = NULL;
	if (vault_list(call->service->vault, &listed, err) < 0)
		return -1;
	json_t *rows = json_array();
	json_each (secret, listed)
		json_array_append_new(rows, json_pack("{sOsO}", "name", json_at(secret, "name"),
						      "updated_at", json_at(secret, "updated_ms")));
	return admin_reply_list(call, "secrets", rows, NULL);
}

/* The vault is not in the database, so the record comes first: no change can go unrecorded. */
int admin_set_secret(const struct admin_call *call, struct error *err)
{
	const char *value = NULL;
	if (admin_read_text(&value, call, "value", VAULT_MAX_SECRET_BYTES, err) < 0 ||
	    STORE_WRITE(call->service->store, err,
			audit_named(db, call, "admin.secret_set", call->name, err)) < 0 ||
	    vault_set(call->service->vault, call->name, value, err) < 0)
		return -1;
	return reply_with_name(call);
}

int admin_remove_secret(const struct admin_call *call, struct error *err)
{
	auto_strings strings used = {0};
	settings_references(&used, call->service->settings->json);
	auto_free char *reference = xformat(VAULT_REFERENCE_PREFIX "%s", call->name);
	if (strings_contain(&used, reference))
		return error_set(err, ERR_CONFLICT, "%s is in use: the settings name it",
				 call->name);
	if (STORE_WRITE(call->service->store, err,
			audit_named(db, call, "admin.secret_removed", call->name, err)) < 0 ||
	    vault_remove(call->service->vault, call->name, err) < 0)
		return -1;
	return reply_with_name(call);
}
