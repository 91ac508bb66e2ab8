#include "server/http/listener.h"

#include "base/file.h"
#include "vault/vault.h"

int listener_start(struct http_server **out, const struct service *service, const json_t *section,
		   const struct http_routes *routes, struct error *err)
{
	const json_t *tls = json_at(section, "tls");
	auto_buf struct buf chain = BUF_INIT(MIB);
	auto_secret char *key = NULL;
	if (tls && (file_read(&chain, json_text(tls, "certificate"), err) < 0 ||
		    vault_get(service->vault, json_text(tls, "key"), &key, err) < 0))
		return error_wrap(err, "tls");
	const struct http_endpoint endpoint = {json_text(section, "listen"),
					       tls ? buf_text(&chain) : NULL, key};
	return http_server_start(out, &endpoint, routes, err);
}
