#include "server/http/admin/access.h"

#include <microhttpd.h>
#include <openssl/crypto.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/map.h"
#include "server/store/tokens.h"
#include "vault/vault.h"

#define BEARER "Bearer "
#define MAX_GUESSES 20
#define WINDOW_MS 60000
#define WINDOW_SECONDS "60"
/* Past this many, new addresses share one count. */
#define MAX_ADDRESSES 10000

static struct {
	pthread_mutex_t lock;
	struct map by_address;
	int64_t forget_at_ms;
} guesses = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* Adds to an address's wrong tokens in the present window, and returns their number. */
static uintptr_t count_guesses(const char *address, uintptr_t more)
{
	pthread_mutex_lock(&guesses.lock);
	if (clock_now_ms() >= guesses.forget_at_ms) {
		map_release(&guesses.by_address);
		guesses.forget_at_ms = clock_now_ms() + WINDOW_MS;
	}
	uintptr_t count = (uintptr_t)map_get(&guesses.by_address, address);
	if (!count && guesses.by_address.entries.len >= MAX_ADDRESSES) {
		address = "";
		count = (uintptr_t)map_get(&guesses.by_address, address);
	}
	if (more)
		map_put(&guesses.by_address, address, (void *)(count + more));
	pthread_mutex_unlock(&guesses.lock);
	return count + more;
}

/* Hashes are compared, so the time taken shows not even the length. */
static bool is_settings_token(const struct service *service, const char *given)
{
	auto_secret char *token = NULL;
	auto_error struct error err = {0};
	if (vault_get(service->vault, service->settings->admin.token, &token, &err) < 0) {
		log_error("admin.token: %s", err.message);
		return false;
	}
	auto_free char *expected = token_hash(token);
	auto_free char *actual = token_hash(given);
	return *token && CRYPTO_memcmp(expected, actual, strlen(expected)) == 0;
}

static json_t *refuse(struct http_response *response, unsigned status, const char *detail,
		      const char *header, const char *value)
{
	http_reply_problem(response, status, detail);
	response->header = header;
	response->header_value = value;
	return NULL;
}

json_t *access_check(const struct service *service, const struct http_request *request,
		     struct http_response *response)
{
	const char *given = http_header(request, MHD_HTTP_HEADER_AUTHORIZATION);
	if (!given || strncasecmp(given, BEARER, strlen(BEARER)) != 0)
		return refuse(response, MHD_HTTP_UNAUTHORIZED,
			      "send a token as `Authorization: Bearer TOKEN`",
			      MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
	given += strlen(BEARER);

	auto_free char *address = http_client_address(request);
	if (count_guesses(address, 0) >= MAX_GUESSES)
		return refuse(response, MHD_HTTP_TOO_MANY_REQUESTS,
			      "too many wrong tokens came from this address",
			      MHD_HTTP_HEADER_RETRY_AFTER, WINDOW_SECONDS);
	if (is_settings_token(service, given))
		return json_pack("{ssss}", "name", "admin.token", "scope", "full");

	json_t *holder = NULL;
	auto_error struct error err = {0};
	int found = STORE_READ(service->store, &err, token_find(&holder, db, given, &err));
	if (found > 0)
		return holder;
	json_decref(holder);
	if (count_guesses(address, 1) == MAX_GUESSES)
		log_warning("%s keeps sending wrong admin tokens, and is refused for now", address);
	if (found < 0) {
		http_reply_problem(response, MHD_HTTP_SERVICE_UNAVAILABLE,
				   "the token cannot be checked while the database is away");
		return NULL;
	}
	return refuse(response, MHD_HTTP_UNAUTHORIZED, "the token is wrong or was revoked",
		      MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer error=\"invalid_token\"");
}

bool access_still_holds(const struct service *service, const struct http_request *request)
{
	const char *given = http_header(request, MHD_HTTP_HEADER_AUTHORIZATION) + strlen(BEARER);
	auto_json json_t *holder = NULL;
	auto_error struct error err = {0};
	return is_settings_token(service, given) ||
	       STORE_READ(service->store, &err, token_find(&holder, db, given, &err)) > 0;
}
