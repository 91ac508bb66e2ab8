#include "base/plain_http.h"

#include <netdb.h>

#include "base/address.h"
#include "base/text.h"

static curl_socket_t open_unless_public(void *refusal, curlsocktype purpose,
					struct curl_sockaddr *peer)
{
	(void)purpose;
	char address[NI_MAXHOST];
	if (getnameinfo(&peer->addr, peer->addrlen, address, sizeof(address), NULL, 0,
			NI_NUMERICHOST) != 0)
		return CURL_SOCKET_BAD;
	if (!text_equal(address_class(address), "public"))
		return socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
	error_record(refusal, ERR_INPUT,
		     "a token is never sent to a public address (%s) over http://; use https://",
		     address);
	return CURL_SOCKET_BAD;
}

void plain_http_confine(CURL *curl, const char *url, struct error *refusal)
{
	if (!text_starts_with(url, "http://"))
		return;
	curl_easy_setopt(curl, CURLOPT_PROXY, "");
	curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, open_unless_public);
	curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, refusal);
}
