#include "git/worker/transport.h"

#include <fcntl.h>

#include "base/file.h"
#include "base/plain_http.h"
#include "base/text.h"

#define CONNECT_SECONDS 30L
/* A server sends keep-alives while it packs, so this much silence means that it is gone. */
#define SILENCE_SECONDS 120L
#define MAX_REQUEST_BYTES MIB

DEFINE_CLEANUP(struct curl_slist *, curl_slist_free_all)

/* One request. Its answer is spooled to a nameless file, which libgit2 then reads at its pace. */
struct exchange {
	git_smart_subtransport_stream stream;
	struct transport *transport;
	bool is_listing;
	struct buf request;
	int spool;
};

static size_t spool_answer(char *data, size_t size, size_t count, void *context)
{
	struct exchange *exchange = context;
	struct transport *transport = exchange->transport;
	transport->bytes_left -= (int64_t)(size * count);
	if (transport->bytes_left < 0) {
		error_record(&transport->failure, ERR_LIMIT,
			     "the fetch is larger than limits.fetch_mb");
		return 0;
	}
	return fd_write_all(exchange->spool, data, size * count, &transport->failure) < 0
		       ? 0
		       : size * count;
}

static int check_answer(CURL *curl, struct error *err)
{
	long status = 0;
	const char *type = NULL;
	curl_off_t retry_seconds = 0;
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_getinfo(curl, CURLINFO_CONTENT_TYPE, &type);
	curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_seconds);
	if (status == 200 && type && text_starts_with(type, "application/x-git-upload-pack-"))
		return 0;
	if (status == 200)
		return error_set(err, ERR_INPUT, "the server does not speak git's smart HTTP");
	if (status >= 500 || status == 408 || status == 429 || retry_seconds > 0) {
		error_record(err, ERR_UNAVAILABLE, "the server is unavailable (HTTP %ld)", status);
		err->retry_after_ms = MIN_OF(retry_seconds, INT32_MAX) * 1000;
		return -1;
	}
	if (status == 401 || status == 403 || status == 407)
		return error_set(err, ERR_DENIED, "the credentials were refused (HTTP %ld)",
				 status);
	if (status == 404)
		return error_set(err, ERR_NOT_FOUND, "no such repository, or no access (HTTP 404)");
	if (status / 100 == 3)
		return error_set(err, ERR_INPUT,
				 "the server redirects (HTTP %ld), and we do not follow", status);
	return error_set(err, ERR_INPUT, "the server refused the request (HTTP %ld)", status);
}

static int perform(struct exchange *exchange, struct error *err)
{
	struct transport *transport = exchange->transport;
	CURL *curl = transport->curl;
	auto_free char *spool_path = xformat("%s/spool", transport->spool_dir);
	exchange->spool =
		open(spool_path, O_RDWR | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
	if (exchange->spool < 0 || unlink(spool_path) < 0)
		return error_errno(err, "creating %s", spool_path);
	auto_free char *url = xformat("%s/%s", transport->url,
				      exchange->is_listing ? "info/refs?service=git-upload-pack"
							   : "git-upload-pack");
	CLEANUP(curl_slist_free_all) struct curl_slist *headers = NULL;
	if (exchange->is_listing) {
		curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
	} else {
		headers = curl_slist_append(headers,
					    "Content-Type: application/x-git-upload-pack-request");
		headers =
			curl_slist_append(headers, "Accept: application/x-git-upload-pack-result");
		curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, (long)exchange->request.len);
		curl_easy_setopt(curl, CURLOPT_POSTFIELDS, buf_text(&exchange->request));
	}
	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
	CURLcode code = curl_easy_perform(curl);
	if (err->kind != ERR_NONE)
		return -1;
	if (code == CURLE_COULDNT_CONNECT && transport->refusal.kind != ERR_NONE)
		return error_set(err, transport->refusal.kind, "%s", transport->refusal.message);
	if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE)
		return error_set(err, ERR_DENIED, "the server's certificate is not trusted: %s",
				 curl_easy_strerror(code));
	if (code != CURLE_OK)
		return error_set(err, code == CURLE_URL_MALFORMAT ? ERR_INPUT : ERR_UNAVAILABLE,
				 "the server is unreachable: %s", curl_easy_strerror(code));
	if (lseek(exchange->spool, 0, SEEK_SET) < 0)
		return error_errno(err, "rewinding the answer");
	return check_answer(curl, err);
}

static int exchange_read(git_smart_subtransport_stream *stream, char *data, size_t size,
			 size_t *got)
{
	struct exchange *exchange = (struct exchange *)stream;
	struct error *err = &exchange->transport->failure;
	if (exchange->spool < 0 && perform(exchange, err) < 0)
		return GIT_ERROR;
	ssize_t count = read(exchange->spool, data, size);
	if (count < 0)
		return error_errno(err, "reading the answer");
	/* Every answer marks its own end, and libgit2 does not always notice an early one. */
	if (count == 0)
		return error_set(err, ERR_UNAVAILABLE, "the server's answer ends early");
	*got = (size_t)count;
	return 0;
}

static int exchange_write(git_smart_subtransport_stream *stream, const char *data, size_t len)
{
	struct exchange *exchange = (struct exchange *)stream;
	buf_add(&exchange->request, data, len);
	return buf_check(&exchange->request, &exchange->transport->failure);
}

static void exchange_free(git_smart_subtransport_stream *stream)
{
	struct exchange *exchange = (struct exchange *)stream;
	buf_release(&exchange->request);
	close_fd(&exchange->spool);
	free(exchange);
}

static int start_exchange(git_smart_subtransport_stream **out, git_smart_subtransport *subtransport,
			  const char *rewritten_url, git_smart_service_t service)
{
	(void)rewritten_url;
	struct exchange *exchange = xmalloc(sizeof(*exchange));
	*exchange = (struct exchange){
		.stream = {subtransport, exchange_read, exchange_write, exchange_free},
		.transport = (struct transport *)subtransport,
		.is_listing = service == GIT_SERVICE_UPLOADPACK_LS,
		.request = BUF_INIT(MAX_REQUEST_BYTES),
		.spool = -1,
	};
	*out = &exchange->stream;
	return 0;
}

static int stay_connected(git_smart_subtransport *subtransport)
{
	(void)subtransport;
	return 0;
}

static void stay_allocated(git_smart_subtransport *subtransport)
{
	(void)subtransport;
}

static int lend_subtransport(git_smart_subtransport **out, git_transport *owner, void *transport)
{
	(void)owner;
	*out = &((struct transport *)transport)->subtransport;
	return 0;
}

static int create_smart_transport(git_transport **out, git_remote *owner, void *transport)
{
	return git_transport_smart(out, owner, &((struct transport *)transport)->definition);
}

git_remote_callbacks transport_callbacks(struct transport *transport)
{
	return (git_remote_callbacks){.version = GIT_REMOTE_CALLBACKS_VERSION,
				      .transport = create_smart_transport,
				      .payload = transport};
}

static void set_route(CURL *curl, const json_t *remote)
{
	curl_easy_setopt(curl, CURLOPT_PROXY, json_text_or(remote, "proxy", ""));
	curl_easy_setopt(curl, CURLOPT_NOPROXY, json_text_or(remote, "no_proxy", ""));
	const char *ca_file = json_text(remote, "ca_file");
	/* The system's authorities are still found through the default folder. */
	if (ca_file) {
		curl_easy_setopt(curl, CURLOPT_CAINFO, ca_file);
		curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, ca_file);
	}
}

int transport_init(struct transport *transport, const json_t *remote, const char *token,
		   int64_t byte_limit, struct error *err)
{
	*transport = (struct transport){
		.subtransport = {start_exchange, stay_connected, stay_allocated},
		.definition = {lend_subtransport, 1, transport},
		.url = json_text(remote, "url"),
		.spool_dir = json_text(remote, "mirror"),
		.bytes_left = byte_limit,
	};
	const char *url = transport->url;
	if (!text_starts_with(url, "https://") && !text_starts_with(url, "http://"))
		return error_set(err, ERR_INPUT, "a repository's URL must be http or https");
	const char *host = strchr(url, '/') + 2;
	/* "https://forge@elsewhere" would send the token elsewhere. */
	if (memchr(host, '@', strcspn(host, "/")) || strpbrk(url, "?#\\"))
		return error_set(err, ERR_INPUT,
				 "a repository's URL may hold no user, query or fragment");
	CURL *curl = transport->curl = curl_easy_init();
	if (!curl)
		return error_set(err, ERR_SYSTEM, "libcurl did not start");
	/* Some servers speak smart HTTP only to an agent that starts with "git/". */
	curl_easy_setopt(curl, CURLOPT_USERAGENT, "git/2.0 (Bulkhead)");
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "gzip");
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
	curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, SILENCE_SECONDS);
	curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, spool_answer);
	set_route(curl, remote);
	if (*token) {
		plain_http_confine(curl, url, &transport->refusal);
		curl_easy_setopt(curl, CURLOPT_USERNAME, json_text_or(remote, "user", "git"));
		curl_easy_setopt(curl, CURLOPT_PASSWORD, token);
	}
	return 0;
}

int transport_explain(struct transport *transport, struct error *err)
{
	if (transport->failure.kind == ERR_NONE) {
		record_libgit2_error(err, "receiving objects");
		/* Rubbish from a server may be a passing fault of its own. */
		err->kind = err->kind == ERR_LIMIT || err->kind == ERR_SYSTEM ? err->kind
									      : ERR_UNAVAILABLE;
	} else {
		error_record(err, transport->failure.kind, "%s", transport->failure.message);
		err->retry_after_ms = transport->failure.retry_after_ms;
	}
	return error_wrap(err, "fetching %s", transport->url);
}

void transport_release(struct transport *transport)
{
	curl_easy_cleanup(transport->curl);
	error_clear(&transport->failure);
	error_clear(&transport->refusal);
}
