#include "sandbox/broker/registry.h"

#include <pthread.h>

#include "base/text.h"
#include "sandbox/broker/broker.h"
#include "sandbox/broker/reply.h"
#include "sandbox/broker/upstream.h"

#define MAX_PATH_BYTES 512
#define MAX_REDIRECTS 3
#define TOO_MANY_REQUESTS 429
/* Honest paths nearly all exist, and those that carry data mostly do not. */
#define MISSED_SHARE 16
/* Enough to say which of the earlier paths or segments is meant, under the default limit. */
#define REPEAT_BYTES 2
/* Else Go's proxy asks the host that a path names, and so hands the path to a stranger. */
#define NO_ONWARD_FETCH "Disable-Module-Fetch: true"

DEFINE_CLEANUP(struct curl_slist *, curl_slist_free_all)
DEFINE_CLEANUP(CURLU *, curl_url_cleanup)

/* The short forms of an index. */
static const char *const accept_headers[] = {
	"Accept: application/vnd.npm.install-v1+json, application/json;q=0.8, */*;q=0.1",
	"Accept: application/vnd.pypi.simple.v1+json, text/html;q=0.8, */*;q=0.1",
};

static const char *choose_accept(const struct request *request)
{
	const char *asked = request_header(request, "accept");
	for (size_t i = 0; asked && i < COUNT_OF(accept_headers); i++) {
		const char *types = accept_headers[i] + strlen("Accept: ");
		if (memmem(asked, strlen(asked), types, strcspn(types, ",")))
			return accept_headers[i];
	}
	return "Accept: */*";
}

/* Gives what the path can tell beyond the change's earlier ones, in bytes. Honest paths repeat
 * their segments, and a push repeats whole paths, so the limit can be far below their length. */
static int64_t learn_path(struct usage *usage, const char *path)
{
	if (json_object_get(usage->said, path))
		return REPEAT_BYTES;
	int64_t cost = 0;
	size_t len;
	for (const char *at = path; *at; at += len) {
		len = 1 + strcspn(at + 1, "/");
		cost += json_object_getn(usage->said, at, len) ? REPEAT_BYTES : (int64_t)len;
		json_object_setn_new(usage->said, at, len, json_true());
	}
	json_object_set_new(usage->said, path, json_true());
	return cost;
}

void registry_recall(struct usage *usage, const json_t *charges)
{
	usage->said = json_object();
	json_each (charge, charges) {
		learn_path(usage, json_text(charge, "path"));
		usage->asked_bytes += json_int(charge, "asked_bytes");
		usage->missed_bytes += json_int(charge, "missed_bytes");
	}
}

static void announce_charge(const char *path, const char *account, int64_t bytes)
{
	auto_json json_t *charge = json_pack("{ss sI}", "path", path, account, (json_int_t)bytes);
	session_emit(BROKER_CHARGE_EVENT, charge);
}

/* Gives its cost, or -1 once the change has asked for too much. */
static int64_t charge_path(struct usage *usage, const char *path, int64_t most)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	pthread_mutex_lock(&lock);
	int64_t cost = usage->asked_bytes <= most ? learn_path(usage, path) : 0;
	usage->asked_bytes += cost;
	bool is_allowed = usage->asked_bytes <= most && usage->missed_bytes <= most / MISSED_SHARE;
	pthread_mutex_unlock(&lock);
	if (!is_allowed)
		return -1;
	announce_charge(path, "asked_bytes", cost);
	return cost;
}

static const char *check(int64_t *cost, const struct session *session,
			 const struct request *request)
{
	const json_t *registry = session->verdict.destination;
	const char *length = request_header(request, "content-length");
	size_t len = strlen(request->path);
	if (session->opening.phase != EGRESS_TARGET_SETUP &&
	    session->opening.phase != EGRESS_CHANGE_SETUP)
		return "registries are open only during the set-up";
	const char *refusal = request_check(request, registry);
	if (refusal)
		return refusal;
	if (*request->query || len > MAX_PATH_BYTES || (length && !text_equal(length, "0")) ||
	    request_header(request, "transfer-encoding"))
		return "a registry takes only a short path, with no query and no body";
	int64_t most = json_int(registry, "max_asked_bytes");
	if (session->opening.phase == EGRESS_CHANGE_SETUP &&
	    (*cost = charge_path(session->usage, request->path, most)) < 0)
		return "the change's set-up has asked for more than registries.max_asked_kib "
		       "allows";
	return session_charge(session, len, 0) ? NULL : "the limit on bytes is reached";
}

static char *url_part(CURLU *url, CURLUPart part)
{
	char *found = NULL;
	curl_url_get(url, part, &found, CURLU_DEFAULT_PORT);
	char *copy = xstrdup(found ? found : "");
	curl_free(found);
	return copy;
}

/* Registries keep files elsewhere. Only on their own host and port do their own address rules
 * hold; any other must be public, and have TLS. NULL when it is neither. */
static json_t *route_to(const json_t *registry, const char *location)
{
	CLEANUP(curl_url_cleanup) CURLU *url = curl_url();
	if (curl_url_set(url, CURLUPART_URL, location, 0) != CURLUE_OK)
		return NULL;
	auto_free char *host = url_part(url, CURLUPART_HOST),
		       *digits = url_part(url, CURLUPART_PORT);
	int64_t port = strtol(digits, NULL, 10);
	if (text_equal(host, json_text(registry, "upstream_host")) &&
	    port == json_int(registry, "upstream_port"))
		return json_deep_copy(registry);
	if (!text_starts_with(location, "https://") || !egress_is_name(host))
		return NULL;
	return json_pack("{ss sI}", "upstream_host", host, "upstream_port", (json_int_t)port);
}

/* Gives the reason for refusing, or NULL. Replaces *url by where it is redirected, else by NULL. */
static const char *fetch(char **url, struct session *session, const struct request *request,
			 const json_t *route, int64_t cost)
{
	auto_free char *from = STEAL(*url);
	auto_upstream struct upstream upstream = {0};
	const char *refusal =
		upstream_prepare(&upstream, session->policy, route, from, session->details);
	if (refusal)
		return refusal;
	CLEANUP(curl_slist_free_all)
	struct curl_slist *headers = curl_slist_append(NULL, choose_accept(request));
	if (session->opening.phase == EGRESS_CHANGE_SETUP)
		curl_slist_append(headers, NO_ONWARD_FETCH);
	bool head_only = text_equal(request->method, "HEAD");
	curl_easy_setopt(upstream.curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(upstream.curl, CURLOPT_USERAGENT, "bulkhead/" BULKHEAD_VERSION);
	curl_easy_setopt(upstream.curl, CURLOPT_NOBODY, (long)head_only);
	/* The system's folder of authorities is read as needed, and its bundle whole, each time. */
	if (!json_text(session->policy, "ca_file"))
		curl_easy_setopt(upstream.curl, CURLOPT_CAINFO, NULL);
	session_record(session, NULL);
	*url = reply_relay_package(session, upstream.curl, head_only);
	long status = 0;
	curl_easy_getinfo(upstream.curl, CURLINFO_RESPONSE_CODE, &status);
	/* A registry that is busy or down must not use up the smaller share. */
	if (cost && status / 100 == 4 && status != TOO_MANY_REQUESTS) {
		session->usage->missed_bytes += cost;
		announce_charge(request->path, "missed_bytes", cost);
	}
	return NULL;
}

void registry_serve(struct session *session, const struct request *request)
{
	const json_t *registry = session->verdict.destination;
	int64_t cost = 0;
	const char *refusal = check(&cost, session, request);
	auto_free char *url = xformat("%s%s", json_text(registry, "url"), request->path);
	for (int hop = 0; !refusal && url; hop++) {
		auto_json json_t *route = hop ? route_to(registry, url) : json_deep_copy(registry);
		if (hop)
			json_set_text(session->details, "redirected_to",
				      json_text(route, "upstream_host"));
		refusal = route && hop <= MAX_REDIRECTS ? fetch(&url, session, request, route, cost)
							: "the registry redirects too often, or to "
							  "another host without TLS";
	}
	if (!refusal)
		return;
	session_record(session, refusal);
	reply_refuse(session, 403, refusal);
}
