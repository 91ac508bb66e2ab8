#include "server/forge/rest.h"

#include <ctype.h>
#include <curl/curl.h>
#include <pthread.h>

#include "base/plain_http.h"
#include "base/text.h"

#define MAX_RESPONSE_BYTES (64 * MIB)
#define MAX_HEADERS 200
#define MAX_IDLE_HANDLES 8
#define CONNECT_TIMEOUT_MS 15000L

struct rest_client {
	char *ca_file;
	long timeout_ms;
	pthread_mutex_t lock;
	VEC(CURL *) idle; /* each keeps its connection and TLS session */
};

struct rest_client *rest_client_create(const char *ca_file, int64_t timeout_ms)
{
	curl_global_init(CURL_GLOBAL_DEFAULT);
	struct rest_client *client = xcalloc(1, sizeof(*client));
	client->ca_file = xstrdup(ca_file);
	client->timeout_ms = (long)timeout_ms;
	pthread_mutex_init(&client->lock, NULL);
	return client;
}

void rest_client_free(struct rest_client *client)
{
	if (!client)
		return;
	vec_each (handle, &client->idle)
		curl_easy_cleanup(*handle);
	vec_release(&client->idle);
	pthread_mutex_destroy(&client->lock);
	free(client->ca_file);
	free(client);
	curl_global_cleanup();
}

static CURL *take_handle(struct rest_client *client)
{
	pthread_mutex_lock(&client->lock);
	CURL *handle = client->idle.len ? client->idle.items[--client->idle.len] : NULL;
	pthread_mutex_unlock(&client->lock);
	return handle ? handle : curl_easy_init();
}

static void return_handle(struct rest_client *client, CURL *handle)
{
	curl_easy_reset(handle);
	pthread_mutex_lock(&client->lock);
	if (client->idle.len < MAX_IDLE_HANDLES)
		vec_push(&client->idle, STEAL(handle));
	pthread_mutex_unlock(&client->lock);
	curl_easy_cleanup(handle);
}

static size_t on_body(char *data, size_t size, size_t count, void *context)
{
	struct buf *body = context;
	buf_add(body, data, size * count);
	return body->overflowed ? 0 : size * count;
}

static size_t on_header(char *line, size_t size, size_t count, void *context)
{
	struct map *headers = context;
	size_t len = size * count;
	const char *colon = memchr(line, ':', len);
	if (!colon || headers->entries.len >= MAX_HEADERS)
		return len;

	auto_free char *name = xmemdup(line, (size_t)(colon - line));
	for (char *c = name; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	const char *value = colon + 1, *end = line + len;
	while (value < end && isspace((unsigned char)*value))
		value++;
	while (end > value && isspace((unsigned char)end[-1]))
		end--;
	map_put(headers, name, arena_copy(&headers->keys, value, (size_t)(end - value)));
	return len;
}

static int on_progress(void *cancel, curl_off_t down_total, curl_off_t down, curl_off_t up_total,
		       curl_off_t up)
{
	(void)down_total, (void)down, (void)up_total, (void)up;
	return cancel_requested(cancel);
}

static struct curl_slist *request_headers(const struct rest_request *request)
{
	struct curl_slist *headers = curl_slist_append(NULL, "Accept: application/json");
	headers = curl_slist_append(headers, "Expect:");
	if (request->json)
		headers = curl_slist_append(headers, "Content-Type: application/json");
	if (request->unless_tag) {
		auto_free char *line = xformat("If-None-Match: %s", request->unless_tag);
		headers = curl_slist_append(headers, line);
	}
	if (request->authorization) {
		auto_secret char *line = xformat("Authorization: %s", request->authorization);
		headers = curl_slist_append(headers, line);
	}
	return headers;
}

static void free_request_headers(struct curl_slist *headers)
{
	for (struct curl_slist *item = headers; item; item = item->next)
		explicit_bzero(item->data, strlen(item->data));
	curl_slist_free_all(headers);
}

static void configure(CURL *curl, const struct rest_client *client,
		      const struct rest_request *request, struct rest_response *out)
{
	curl_easy_setopt(curl, CURLOPT_URL, request->url);
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
	curl_easy_setopt(curl, CURLOPT_PATH_AS_IS, 1L);
	curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
	if (request->json)
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->json);
	/* libcurl resends by itself when a reused connection dies unanswered, which could post
	 * twice. */
	if (text_equal(request->method, "POST"))
		curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, 1L);
	curl_easy_setopt(curl, CURLOPT_MAXCONNECTS, 1L);
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "Bulkhead");
	curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
	curl_easy_setopt(curl, CURLOPT_PROXY, request->proxy ? request->proxy : "");
	curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
	curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
	curl_easy_setopt(curl, CURLOPT_SSLVERSION, (long)CURL_SSLVERSION_TLSv1_2);
	/* This replaces the system's bundle, but libcurl still reads the system's folder. */
	if (client->ca_file) {
		curl_easy_setopt(curl, CURLOPT_CAINFO, client->ca_file);
		curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, client->ca_file);
	}
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, client->timeout_ms);
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS,
			 MIN_OF(client->timeout_ms, CONNECT_TIMEOUT_MS));
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, &out->body);
	curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, on_header);
	curl_easy_setopt(curl, CURLOPT_HEADERDATA, &out->headers);
	curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress);
	curl_easy_setopt(curl, CURLOPT_XFERINFODATA, request->cancel);
	curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
}

static int explain(CURLcode code, const char *detail, struct error *err)
{
	const char *why = *detail ? detail : curl_easy_strerror(code);
	switch (code) {
	case CURLE_ABORTED_BY_CALLBACK:
		return error_set(err, ERR_CANCELLED, "cancelled");
	case CURLE_WRITE_ERROR:
		return error_set(err, ERR_LIMIT, "the answer is over %zu MiB",
				 MAX_RESPONSE_BYTES / MIB);
	case CURLE_PEER_FAILED_VERIFICATION:
		return error_set(err, ERR_DENIED, "%s (for a private CA, set the forge's ca_file)",
				 why);
	case CURLE_SSL_CACERT_BADFILE:
	case CURLE_URL_MALFORMAT:
		return error_set(err, ERR_INPUT, "%s", why);
	default:
		return error_set(err, ERR_UNAVAILABLE, "the server is unreachable: %s", why);
	}
}

int rest_send(struct rest_client *client, const struct rest_request *request,
	      struct rest_response *out, struct error *err)
{
	*out = (struct rest_response){.body = BUF_INIT(MAX_RESPONSE_BYTES)};
	if (cancel_requested(request->cancel))
		return error_set(err, ERR_CANCELLED, "cancelled");
	CURL *curl = take_handle(client);
	if (!curl)
		return error_set(err, ERR_SYSTEM, "cannot start libcurl");

	auto_free char *detail = xcalloc(1, CURL_ERROR_SIZE);
	struct curl_slist *headers = request_headers(request);
	auto_error struct error refusal = {0};
	configure(curl, client, request, out);
	plain_http_confine(curl, request->url, &refusal);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
	CURLcode code = curl_easy_perform(curl);
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &out->status);
	return_handle(client, curl);
	free_request_headers(headers);
	if (code == CURLE_COULDNT_CONNECT && refusal.kind != ERR_NONE)
		return error_set(err, refusal.kind, "%s", refusal.message);
	return code == CURLE_OK ? 0 : explain(code, detail, err);
}

void rest_response_release(struct rest_response *response)
{
	buf_wipe(&response->body);
	map_release(&response->headers);
	*response = (struct rest_response){0};
}

const char *rest_response_header(const struct rest_response *response, const char *name)
{
	return map_get(&response->headers, name);
}

int64_t rest_response_number(const struct rest_response *response, const char *name)
{
	const char *text = rest_response_header(response, name);
	int64_t number = 0;
	return text && text_to_int(text, &number) && number >= 0 ? number : -1;
}

int64_t rest_response_date(const struct rest_response *response, const char *name)
{
	const char *text = rest_response_header(response, name);
	time_t seconds = text ? curl_getdate(text, NULL) : -1;
	return seconds > 0 ? (int64_t)seconds * 1000 : 0;
}
