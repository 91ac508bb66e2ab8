#include "server/review/run/egress_settings.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/wire/egress.h"
#include "server/review/run/registries.h"

#define TLS_PORT 443

DEFINE_CLEANUP(CURLU *, curl_url_cleanup)

static char *url_part(const char *text, CURLUPart part)
{
	CLEANUP(curl_url_cleanup) CURLU *url = curl_url();
	char *found = NULL;
	if (curl_url_set(url, CURLUPART_URL, text, 0) == CURLUE_OK)
		curl_url_get(url, part, &found, CURLU_DEFAULT_PORT);
	char *copy = xstrdup(found);
	curl_free(found);
	return copy;
}

static bool url_has(const char *text, CURLUPart part)
{
	auto_free char *found = url_part(text, part);
	return found;
}

static char *lower_case(char *text)
{
	for (char *c = text; c && *c; c++)
		if (*c >= 'A' && *c <= 'Z')
			*c += 'a' - 'A';
	return text;
}

static const char *text_at(const json_t *array, size_t index)
{
	return json_string_value(json_array_get(array, index));
}

bool covers_repository(const json_t *entry, const char *forge, const char *repository)
{
	const json_t *patterns = json_at(entry, "repositories");
	if (!patterns || !repository)
		return !patterns;
	auto_free char *qualified = xformat("%s:%s", forge ? forge : "", repository);
	for (size_t i = 0; i < json_array_size(patterns); i++)
		if (glob_matches(text_at(patterns, i),
				 strchr(text_at(patterns, i), ':') ? qualified : repository))
			return true;
	return false;
}

static bool applies(const json_t *entry, const struct egress_scope *scope)
{
	return json_contains_text(json_at(entry, "agents"), scope->agent) &&
	       covers_repository(entry, scope->forge, scope->repository);
}

static int check_route(const json_t *entry, struct error *err)
{
	const char *address = json_text(entry, "address");
	struct in6_addr parsed;
	if (address && inet_pton(AF_INET, address, &parsed) != 1 &&
	    inet_pton(AF_INET6, address, &parsed) != 1)
		return error_set(err, ERR_INPUT, "address: \"%s\" is not an IP address", address);
	return 0;
}

static int check_name(const char *name, struct error *err)
{
	if (!egress_is_name(name) || text_equal(name, "localhost"))
		return error_set(err, ERR_INPUT,
				 "\"%s\" is not an exact host name; wildcards, addresses, URLs and "
				 "localhost cannot be granted",
				 name);
	return 0;
}

/* The first entry for a name and port counts. */
static void add_destination(json_t *destinations, const json_t *entry, json_t *fields)
{
	static const char *const settings_only[] = {"agents", "repositories", "hosts",
						    "repository_host"};
	auto_json json_t *destination = json_deep_copy(entry);
	json_object_update_new(destination, fields);
	for (size_t i = 0; i < COUNT_OF(settings_only); i++)
		json_object_del(destination, settings_only[i]);
	for (size_t i = 0; i < json_array_size(destinations); i++) {
		const json_t *earlier = json_array_get(destinations, i);
		if (json_equal(json_at(earlier, "name"), json_at(destination, "name")) &&
		    json_int(earlier, "port") == json_int(destination, "port"))
			return;
	}
	json_array_append(destinations, destination);
}

static int add_host(json_t *destinations, const json_t *grant, const char *host, struct error *err)
{
	const char *colon = strstr(host, "://") ? NULL : strchr(host, ':');
	auto_free char *name =
		lower_case(xmemdup(host, colon ? (size_t)(colon - host) : strlen(host)));
	int64_t port = TLS_PORT;
	if (check_name(name, err) < 0)
		return -1;
	if (colon && (!text_to_int(colon + 1, &port) || port < 1 || port > UINT16_MAX))
		return error_set(err, ERR_INPUT, "\"%s\" has no valid port", host);
	add_destination(destinations, grant,
			json_pack("{s:s, s:s, s:i, s:s, s:i}", "kind", "tls", "name", name, "port",
				  (int)port, "upstream_host", name, "upstream_port", (int)port));
	return 0;
}

static int add_grant(json_t *destinations, const json_t *grant, const struct egress_scope *scope,
		     struct error *err)
{
	const json_t *hosts = json_at(grant, "hosts");
	for (size_t i = 0; i < json_array_size(hosts); i++)
		if (add_host(destinations, grant, text_at(hosts, i), err) < 0)
			return -1;
	if (!json_flag(grant, "repository_host") || !scope->repository_url ||
	    !text_starts_with(scope->repository_url, "https://"))
		return 0;
	auto_free char *name = lower_case(url_part(scope->repository_url, CURLUPART_HOST));
	auto_free char *port = url_part(scope->repository_url, CURLUPART_PORT);
	if (!egress_is_name(name) || text_equal(name, "localhost"))
		return 0;
	auto_free char *host = xformat("%s:%s", name, port);
	return add_host(destinations, grant, host, err);
}

static bool is_plain_url(const char *url)
{
	return (text_starts_with(url, "http://") || text_starts_with(url, "https://")) &&
	       url_has(url, CURLUPART_HOST) && !url_has(url, CURLUPART_USER) && !strpbrk(url, "?#");
}

static int check_endpoint(const json_t *endpoint, struct error *err)
{
	const char *url = json_text(endpoint, "url");
	bool plain = text_starts_with(url, "http://");
	if (!is_plain_url(url))
		return error_set(err, ERR_INPUT,
				 "url: expected http:// or https://, a host and perhaps a path, "
				 "with no user or query");
	if (plain && json_text(endpoint, "secret") &&
	    !json_array_size(json_at(endpoint, "allow_addresses")))
		return error_set(err, ERR_INPUT,
				 "url: a secret goes over http:// only on your own network; use "
				 "https://, or set allow_addresses");
	if (!text_is_name(json_text(endpoint, "header")))
		return error_set(err, ERR_INPUT, "header: not a header's name");
	const json_t *paths = json_at(endpoint, "paths");
	for (size_t i = 0; i < json_array_size(paths); i++)
		if (text_at(paths, i)[0] != '/')
			return error_set(err, ERR_INPUT, "paths: \"%s\" must start with /",
					 text_at(paths, i));

	static const char *const reserved[] = {"host",       "content-length", "transfer-encoding",
					       "connection", "upgrade",        "accept-encoding",
					       "range"};
	auto_free char *carrier = lower_case(xstrdup(json_text(endpoint, "header")));
	const json_t *forwarded = json_at(endpoint, "forward_headers");
	for (size_t i = 0; i < json_array_size(forwarded); i++) {
		auto_free char *name = lower_case(xstrdup(text_at(forwarded, i)));
		if (!text_equal(name, text_at(forwarded, i)))
			return error_set(err, ERR_INPUT, "forward_headers: write %s in lower case",
					 name);
		if (text_index(name, reserved, COUNT_OF(reserved)) >= 0 ||
		    (text_equal(name, carrier) && json_text(endpoint, "secret")))
			return error_set(err, ERR_INPUT, "forward_headers: a guest cannot set %s",
					 name);
	}
	return check_name(json_text(endpoint, "name"), err);
}

static void add_http_destination(json_t *destinations, const json_t *endpoint)
{
	auto_free char *url = xstrdup(json_text(endpoint, "url"));
	if (text_ends_with(url, "/"))
		url[strlen(url) - 1] = '\0';
	auto_free char *host = lower_case(url_part(url, CURLUPART_HOST));
	auto_free char *port = url_part(url, CURLUPART_PORT);
	host[strcspn(host, "]")] = '\0';
	add_destination(destinations, endpoint,
			json_pack("{s:s, s:i, s:s, s:s, s:i}", "kind", "http", "port",
				  EGRESS_ENDPOINT_PORT, "url", url, "upstream_host",
				  host + (*host == '['), "upstream_port",
				  (int)strtol(port, NULL, 10)));
}

static int add_endpoint(json_t *destinations, const json_t *endpoint,
			const struct egress_scope *scope, struct error *err)
{
	if (check_endpoint(endpoint, err) < 0)
		return -1;
	if (json_text(endpoint, "secret") && !scope->trusted)
		return 0;
	add_http_destination(destinations, endpoint);
	return 0;
}

static int add_registry(json_t *destinations, const json_t *located,
			const struct settings *settings, struct error *err)
{
	const char *kind = json_text(located, "registry"), *url = json_text(located, "url");
	if (!is_plain_url(url)) {
		/* The public one is no substitute: it may hold a stranger's package by the same
		 * name. */
		return !json_flag(located, "is_chosen")
			       ? 0
			       : error_set(err, ERR_INPUT,
					   "registries.urls.%s: expected http:// or https://, a "
					   "host and perhaps a path, with no user or query",
					   kind);
	}
	const char *host = strstr(url, "://") + strlen("://"), *index = host + strcspn(host, "/");
	auto_free char *origin = xmemdup(url, (size_t)(index - url));
	auto_free char *folder =
		json_flag(located, "files_beside_index") ? path_parent(index) : xstrdup(index);
	auto_json json_t *entry =
		json_pack("{ss so ss so so s[o] s[ss] sb sb sI}", "registry", kind, "name",
			  json_sprintf("%s" EGRESS_REGISTRY_DOMAIN, kind), "index", index, "url",
			  json_string(origin), "scope", json_sprintf("%s/", folder), "paths",
			  json_sprintf("%s/**", folder), "methods", "GET", "HEAD", "commands", true,
			  "has_links", json_flag(located, "has_links"), "max_asked_bytes",
			  (json_int_t)settings->registries.max_asked_kib * (json_int_t)KIB);
	if (json_flag(located, "is_mirror"))
		json_object_set_new(entry, "allow_addresses",
				    json_pack("[ss]", "loopback", "private"));
	add_http_destination(destinations, entry);
	return 0;
}

static int add_registries(json_t *destinations, const struct settings *settings,
			  const struct egress_scope *scope, struct error *err)
{
	const json_t *own = settings->registries.json;
	if (!scope->installs || !json_flag(own, "allow"))
		return 0;
	auto_json json_t *all = registries_locate(settings), *unused = json_array();
	bool applies_here = covers_repository(own, scope->forge, scope->repository);
	json_each (located, all)
		if (add_registry(applies_here ? destinations : unused, located, settings, err) < 0)
			return -1;
	return 0;
}

typedef int add_entry(json_t *destinations, const json_t *entry, const struct egress_scope *scope,
		      struct error *err);

static int add_entries(json_t *destinations, const json_t *egress, const char *key, add_entry *add,
		       const struct egress_scope *scope, struct error *err)
{
	auto_json json_t *unused = json_array();
	const json_t *entries = json_at(egress, key);
	for (size_t i = 0; i < json_array_size(entries); i++) {
		const json_t *entry = json_array_get(entries, i);
		if (check_route(entry, err) < 0 ||
		    add(applies(entry, scope) ? destinations : unused, entry, scope, err) < 0)
			return error_wrap(err, "egress.%s, entry %zu", key, i + 1);
	}
	return 0;
}

static const char *from_environment(const char *lower, const char *upper)
{
	const char *value = getenv(lower);
	if (!value)
		value = getenv(upper);
	return value ? value : "";
}

static bool is_within(const char *host, const char *domain)
{
	auto_free char *suffix = lower_case(xformat(".%s", domain + strspn(domain, "*.")));
	return text_equal(domain, "*") ||
	       (suffix[1] && (text_equal(host, suffix + 1) || text_ends_with(host, suffix)));
}

static bool is_direct(const json_t *egress, const char *host)
{
	const json_t *domains = json_at(egress, "no_proxy");
	for (size_t i = 0; i < json_array_size(domains); i++)
		if (is_within(host, text_at(domains, i)))
			return true;
	auto_free char *list = xstrdup(domains ? "" : from_environment("no_proxy", "NO_PROXY"));
	for (char *rest = list, *domain; (domain = strsep(&rest, ", "));)
		if (is_within(host, domain))
			return true;
	return false;
}

static int set_proxy(json_t *policy, struct error *err)
{
	const char *given =
		json_text_or(policy, "proxy", from_environment("https_proxy", "HTTPS_PROXY"));
	auto_free char *proxy =
		xformat("%s%s", *given && !strstr(given, "://") ? "http://" : "", given);
	json_t *destinations = json_at(policy, "destinations");
	if (!*proxy || (!json_text(policy, "proxy") && !json_array_size(destinations))) {
		json_object_del(policy, "proxy");
		return 0;
	}
	if (!text_starts_with(proxy, "http://") || !url_has(proxy, CURLUPART_HOST) ||
	    url_has(proxy, CURLUPART_USER))
		return error_set(err, ERR_INPUT,
				 "egress.proxy (or https_proxy): expected http://HOST:PORT; a "
				 "password goes in egress.proxy_credentials");
	json_set_text(policy, "proxy", proxy);
	for (size_t i = 0; i < json_array_size(destinations); i++) {
		json_t *destination = json_array_get(destinations, i);
		json_set_flag(destination, "direct",
			      is_direct(policy, json_text(destination, "upstream_host")));
	}
	return 0;
}

int egress_policy_from_settings(json_t **out, const struct settings *settings,
				const struct egress_scope *scope, struct error *err)
{
	const json_t *egress = settings->egress.json;
	auto_json json_t *policy = egress ? json_deep_copy(egress) : json_object();
	json_t *destinations = json_array();
	json_object_set_new(policy, "destinations", destinations);
	json_object_del(policy, "grants");
	json_object_del(policy, "endpoints");
	if (add_entries(destinations, egress, "endpoints", add_endpoint, scope, err) < 0 ||
	    add_entries(destinations, egress, "grants", add_grant, scope, err) < 0 ||
	    add_registries(destinations, settings, scope, err) < 0 || set_proxy(policy, err) < 0)
		return -1;
	if (json_array_size(destinations) > EGRESS_MAX_DESTINATIONS)
		return error_set(err, ERR_LIMIT,
				 "egress: one agent can be granted at most %d destinations",
				 EGRESS_MAX_DESTINATIONS);
	*out = json_array_size(destinations) ? STEAL(policy) : NULL;
	return 0;
}
