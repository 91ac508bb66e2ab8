#include "server/forge/api.h"

#include "base/clock.h"
#include "base/text.h"
#include "server/forge/github/app.h"
#include "server/forge/pauses.h"
#include "server/forge/payload.h"
#include "server/forge/url.h"

#define MAX_REQUEST_BYTES (16 * MIB)
#define MAX_QUOTED_BYTES 400
#define MAX_REDIRECTS 3
#define MIN_WAIT_MS 1000
#define MAX_WAIT_SECONDS 3600

static bool quota_is_spent(const struct rest_response *response)
{
	return rest_response_number(response, "x-ratelimit-remaining") == 0;
}

/* How long the forge asks us to wait, measured by its own clock; 0 when it does not say. */
static int64_t requested_wait_ms(const struct rest_response *response)
{
	int64_t seconds = rest_response_number(response, "retry-after");
	if (seconds < 0) {
		int64_t until = rest_response_date(response, "retry-after") / 1000;
		if (!until && quota_is_spent(response))
			until = rest_response_number(response, "x-ratelimit-reset");
		if (until <= 0 && response->status == 429)
			until = rest_response_number(response, "ratelimit-reset");
		if (until <= 0)
			return 0;
		int64_t now_ms = rest_response_date(response, "date");
		seconds = until - (now_ms ? now_ms : clock_wall_ms()) / 1000;
	}
	return MAX_OF(MIN_WAIT_MS, MIN_OF(seconds, MAX_WAIT_SECONDS) * 1000);
}

static bool is_rate_limit(const struct rest_response *response, const char *words)
{
	if (response->status == 403)
		return quota_is_spent(response) || rest_response_header(response, "retry-after") ||
		       strcasestr(words, "rate limit");
	return response->status == 429 ||
	       (response->status == 422 && strstr(words, "submitted too quickly"));
}

static enum error_kind kind_of_status(long status)
{
	switch (status) {
	case 401:
	case 403:
	case 405:
	case 407:
	case 423:
		return ERR_DENIED;
	case 404:
	case 410:
		return ERR_NOT_FOUND;
	case 408:
		return ERR_UNAVAILABLE;
	case 409:
		return ERR_CONFLICT;
	case 413:
		return ERR_LIMIT;
	default:
		return status >= 500 ? ERR_UNAVAILABLE : ERR_INPUT;
	}
}

/* The explanation in an error's JSON. A proxy's HTML page is left out. */
static char *forge_words(const struct rest_response *response)
{
	static const char *const keys[] = {"message", "error", "error_description", "errors"};
	auto_json json_t *reply =
		json_loadb(buf_text(&response->body), response->body.len, 0, NULL);
	auto_buf struct buf words = BUF_INIT(MIB);
	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const json_t *part = json_object_get(reply, keys[i]);
		if (!part || json_is_null(part))
			continue;
		buf_add_text(&words, ": ");
		if (json_is_string(part))
			buf_add_text(&words, json_string_value(part));
		else
			buf_add_json(&words, part);
	}
	buf_truncate(&words, utf8_prefix(buf_text(&words), words.len, MAX_QUOTED_BYTES));
	return text_printable(buf_text(&words));
}

static int refusal(target_ref target, const struct rest_response *response, struct error *err)
{
	auto_free char *words = forge_words(response);
	int64_t wait_ms = requested_wait_ms(response);
	if (is_rate_limit(response, words)) {
		error_record(err, ERR_UNAVAILABLE, "rate limited (HTTP %ld)%s", response->status,
			     words);
		err->retry_after_ms = pauses_begin(target, wait_ms);
		return -1;
	}
	const char *hint =
		response->status / 100 == 3 ? " (a redirect elsewhere; check the forge's url)" : "";
	error_record(err, kind_of_status(response->status), "HTTP %ld%s%s", response->status, words,
		     hint);
	if (err->kind == ERR_UNAVAILABLE)
		err->retry_after_ms = wait_ms;
	return -1;
}

/* Where a renamed repository has gone. The token follows only within the API's root. */
static char *redirect_url(const struct forge *forge, const struct rest_response *response)
{
	const char *location = rest_response_header(response, "location");
	long status = response->status;
	if (!location || (status != 301 && status != 307 && status != 308))
		return NULL;
	const char *host = strstr(forge->api_url, "://") + 3;
	int origin_len =
		location[0] == '/' ? (int)(host - forge->api_url) + (int)strcspn(host, "/") : 0;
	auto_free char *url = xformat("%.*s%s", origin_len, forge->api_url, location);
	auto_free char *root = xformat("%s/", forge->api_url);
	return text_starts_with(url, root) ? STEAL(url) : NULL;
}

static void count_request(struct forge *forge, const struct rest_response *response)
{
	int64_t remaining = rest_response_number(response, "x-ratelimit-remaining");
	if (remaining < 0)
		remaining = rest_response_number(response, "ratelimit-remaining");
	pthread_mutex_lock(&forge->lock);
	forge->usage.requests++;
	/* GitHub's search and GraphQL have quotas of their own. */
	const char *resource = rest_response_header(response, "x-ratelimit-resource");
	if (remaining >= 0 && (!resource || text_equal(resource, "core")))
		forge->usage.remaining = remaining;
	pthread_mutex_unlock(&forge->lock);
}

struct forge_usage forge_usage(struct forge *forge)
{
	pthread_mutex_lock(&forge->lock);
	struct forge_usage usage = forge->usage;
	pthread_mutex_unlock(&forge->lock);
	return usage;
}

static int exchange(target_ref target, struct api_call *call, const char *token, struct error *err)
{
	struct forge *forge = target->forge;
	auto_secret char *proxy = NULL;
	auto_secret_buf struct buf body = BUF_INIT(MAX_REQUEST_BYTES);
	if (call->body)
		buf_add_json(&body, call->body);
	if (buf_check(&body, err) < 0 || forge_proxy(forge, &proxy, err) < 0)
		return -1;

	auto_secret char *authorization = xformat("%s %s", forge->driver->auth_scheme, token);
	auto_free char *url =
		call->url ? xstrdup(call->url) : xformat("%s%s", forge->api_url, call->path);
	for (int hops = 0; url && hops <= MAX_REDIRECTS; hops++) {
		struct rest_request request = {
			.method = call->method ? call->method : "GET",
			.url = url,
			.authorization = *token ? authorization : NULL,
			.json = body.data,
			.unless_tag = call->unless_tag,
			.proxy = proxy,
			.cancel = target->cancel,
		};
		rest_response_release(&call->response);
		if (rest_send(forge->rest, &request, &call->response, err) < 0)
			return -1;
		count_request(forge, &call->response);
		free(url);
		url = redirect_url(forge, &call->response);
	}
	return 0;
}

static int exchange_as_account(target_ref target, struct api_call *call, struct error *err)
{
	auto_secret char *token = NULL;
	if (api_token(target, call->scope, &token, err) < 0)
		return -1;
	return exchange(target, call, token, err);
}

static int exchange_with_login(target_ref target, struct api_call *call, struct error *err)
{
	if (call->token)
		return exchange(target, call, call->token, err);
	if (exchange_as_account(target, call, err) < 0)
		return -1;
	if (call->response.status != 401 || !target->forge->app)
		return 0;
	/* The token was revoked or expired early. A 401 changed nothing, so a write can be
	 * repeated. */
	github_app_forget_tokens(target);
	return exchange_as_account(target, call, err);
}

static int read_reply(target_ref target, struct api_call *call, struct error *err)
{
	const struct rest_response *response = &call->response;
	if (call->unless_tag && response->status == 304)
		return 0;
	if (response->status / 100 != 2)
		return refusal(target, response, err);
	if (response->body.len == 0 ||
	    payload_parse(&call->reply, response->body.data, response->body.len, err) == 0)
		return 0;
	/* Such as a maintenance page, or a sign-in page in front of the forge. */
	err->kind = ERR_UNAVAILABLE;
	return error_wrap(err, "the answer is not the API's");
}

int api_send(target_ref target, struct api_call *call, struct error *err)
{
	api_call_release(call);
	bool is_write = call->method && !text_equal(call->method, "GET");
	if (pauses_admit(target, is_write, err) == 0 &&
	    exchange_with_login(target, call, err) == 0 && read_reply(target, call, err) == 0)
		return 0;
	const char *where = call->url ? call->url : call->path;
	return error_wrap(err, "%s %.*s", call->method ? call->method : "GET",
			  (int)strcspn(where, "?"), where);
}

void api_call_release(struct api_call *call)
{
	rest_response_release(&call->response);
	json_decref(STEAL(call->reply));
}

int api_get(target_ref target, const char *path, json_t **out, struct error *err)
{
	return api_write(target, "GET", path, NULL, out, err);
}

int api_write(target_ref target, const char *method, const char *path, json_t *body, json_t **out,
	      struct error *err)
{
	auto_json json_t *owned = body;
	auto_api_call struct api_call call = {.method = method, .path = path, .body = owned};
	if (api_send(target, &call, err) < 0)
		return -1;
	if (out)
		*out = STEAL(call.reply);
	return 0;
}

int api_get_if_shown(target_ref target, const char *path, json_t **out, struct error *err)
{
	auto_api_call struct api_call call = {.path = path};
	if (api_send(target, &call, err) == 0) {
		*out = STEAL(call.reply);
		return 0;
	}
	if (err->kind == ERR_UNAVAILABLE ||
	    (call.response.status != 403 && call.response.status != 404))
		return -1;
	error_clear(err);
	return 0;
}

int api_token(target_ref target, enum api_scope scope, char **out, struct error *err)
{
	if (!target->forge->secrets.read) {
		*out = xstrdup("");
		return 0;
	}
	auto_secret char *token = NULL;
	if (target->forge->app ? github_app_token(target, scope, &token, err) < 0
			       : forge_secret(target->forge, "token", &token, err) < 0)
		return -1;
	if (!payload_is_token(token))
		return error_set(err, ERR_INPUT, "the token holds a space or a control character");
	*out = STEAL(token);
	return 0;
}

char *api_repo_path(target_ref target, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *suffix = xvformat(format, args);
	va_end(args);
	auto_free char *root = target->forge->driver->repo_path(&target->repo);
	return xformat("%s%s", root, suffix);
}

char *api_pull_path(target_ref target, const char *suffix)
{
	return api_repo_path(target, "%s/%" PRId64 "%s", target->forge->driver->pulls_path,
			     target->number, suffix);
}

char *api_branch_path(target_ref target, const char *branch)
{
	auto_free char *name = url_escape(branch, "");
	return api_repo_path(target, "%s/%s", target->forge->driver->branches_path, name);
}

int api_reject_draft(struct forge_draft *draft, struct error *err)
{
	if (err->kind != ERR_INPUT && err->kind != ERR_LIMIT)
		return -1;
	draft->rejected = true;
	error_clear(err);
	return 0;
}
