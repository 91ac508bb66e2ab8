#include "sandbox/broker/upstream.h"

#include <netdb.h>
#include <string.h>

#include "base/address.h"
#include "base/text.h"
#include "base/vec.h"

#define CONNECT_SECONDS 30L
#define MAX_ADDRESSES 16

DEFINE_CLEANUP(struct addrinfo *, freeaddrinfo)

static void resolve(strings *addresses, const char *host)
{
	CLEANUP(freeaddrinfo) struct addrinfo *found = NULL;
	if (getaddrinfo(host, NULL, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found) != 0)
		return;
	auto_free char *text = xmalloc(NI_MAXHOST);
	for (const struct addrinfo *one = found; one && addresses->len < MAX_ADDRESSES;
	     one = one->ai_next)
		if (getnameinfo(one->ai_addr, one->ai_addrlen, text, NI_MAXHOST, NULL, 0,
				NI_NUMERICHOST) == 0)
			strings_add(addresses, text);
}

static const char *check_addresses(const strings *addresses, const json_t *destination,
				   bool secret_in_clear, json_t *details)
{
	vec_each (address, addresses) {
		const char *class = address_class(*address);
		bool is_public = text_equal(class, "public");
		if (is_public ? !secret_in_clear
			      : json_contains_text(json_at(destination, "allow_addresses"), class))
			continue;
		json_set_text(details, "address", *address);
		json_set_text(details, "address_class", class);
		return is_public ? "a secret is never sent to a public address over http://; use "
				   "https://"
				 : "the name leads to an address that the grant does not allow";
	}
	return NULL;
}

static void add_address(struct buf *text, const char *address)
{
	buf_printf(text, strchr(address, ':') ? "[%s]" : "%s", address);
}

/* Keeps libcurl from resolving the name again, which could give another answer. */
static void pin_addresses(struct upstream *upstream, const json_t *destination,
			  const strings *addresses)
{
	auto_buf struct buf entry = BUF_INIT(4 * KIB);
	buf_printf(&entry, "*:%d:", (int)json_int(destination, "upstream_port"));
	vec_each (address, addresses) {
		buf_add_text(&entry, address == addresses->items ? "" : ",");
		add_address(&entry, *address);
	}
	upstream->addresses = curl_slist_append(NULL, entry.data);
	if (!upstream->addresses ||
	    curl_easy_setopt(upstream->curl, CURLOPT_RESOLVE, upstream->addresses) != CURLE_OK)
		abort();
}

static void use_proxy(struct upstream *upstream, const json_t *policy, const json_t *destination)
{
	curl_easy_setopt(upstream->curl, CURLOPT_PROXY, json_text(policy, "proxy"));
	if (json_text(policy, "proxy_credentials"))
		curl_easy_setopt(upstream->curl, CURLOPT_PROXYUSERPWD,
				 json_text(policy, "proxy_credentials"));
	if (!json_text(destination, "address"))
		return;
	auto_buf struct buf entry = BUF_INIT(KIB);
	buf_add_text(&entry, "::");
	add_address(&entry, json_text(destination, "address"));
	buf_add_text(&entry, ":");
	upstream->connect_to = curl_slist_append(NULL, entry.data);
	curl_easy_setopt(upstream->curl, CURLOPT_CONNECT_TO, upstream->connect_to);
}

const char *upstream_prepare(struct upstream *upstream, const json_t *policy,
			     const json_t *destination, const char *url, json_t *details)
{
	auto_strings strings addresses = {0};
	resolve(&addresses,
		json_text_or(destination, "address", json_text(destination, "upstream_host")));
	/* A proxy would read such a secret, and could pass it on to any address. */
	bool secret_in_clear = json_text(destination, "secret") && text_starts_with(url, "http://");
	bool proxied =
		!secret_in_clear && json_text(policy, "proxy") && !json_flag(destination, "direct");
	json_set_flag(details, "proxied", proxied);
	/* Behind a proxy a host often has no outside DNS; the proxy's own rules then stand alone.
	 */
	if (!addresses.len && !proxied)
		return "the name does not resolve";
	const char *refusal = check_addresses(&addresses, destination, secret_in_clear, details);
	if (refusal)
		return refusal;
	json_set_text(details, "address", addresses.len ? addresses.items[0] : NULL);

	CURL *curl = upstream->curl = curl_easy_init();
	if (!curl || curl_easy_setopt(curl, CURLOPT_URL, url) != CURLE_OK)
		return "libcurl cannot start";
	curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
	curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
	curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, CONNECT_SECONDS);
	curl_easy_setopt(curl, CURLOPT_PROXY, "");
	if (json_text(policy, "ca_file"))
		curl_easy_setopt(curl, CURLOPT_CAINFO, json_text(policy, "ca_file"));
	if (proxied)
		use_proxy(upstream, policy, destination);
	else
		pin_addresses(upstream, destination, &addresses);
	return NULL;
}

void upstream_release(struct upstream *upstream)
{
	curl_easy_cleanup(upstream->curl);
	curl_slist_free_all(upstream->addresses);
	curl_slist_free_all(upstream->connect_to);
}
