/* A guest's HTTP request to an endpoint, a model and an MCP server: its head, its body and what the
 * body asks. The linker swaps out all that would touch a socket. */
#include <arpa/inet.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "sandbox/broker/reply.h"
#include "sandbox/broker/upstream.h"
#include "tests/fuzz/fuzz.h"

#define ORIGIN "http://127.0.0.1"
#define PIECE_BYTES 61

static const char policy_text[] =
	"{\"max_connections\": 9, \"max_sent_mib\": 1, \"destinations\": ["
	"{\"name\": \"plain.test\", \"secret\": \"a:b\", \"auth\": \"basic\"},"
	"{\"name\": \"mcp.test\", \"mcp\": {\"tools\": [\"find\"]}},"
	"{\"name\": \"model.test\", \"model\": {\"name\": \"m\", \"output_key\": \"max_tokens\","
	" \"protocol\": \"openai\", \"output_tokens\": 9, \"budget\": 999}}]}";

static struct {
	const uint8_t *next;
	size_t left;
	int decisions;
} guest;

REPLACE(bool, session_read, const struct session *session, struct buf *into)
{
	size_t len = MIN_OF(MIN_OF(guest.left, PIECE_BYTES), into->limit - into->len);
	buf_add(into, guest.next, len);
	guest.next += len;
	guest.left -= len;
	return len;
}

REPLACE(ssize_t, send, int fd, const void *event, size_t len, int flags)
{
	REQUIRE(utf8_is_valid(event, len));
	guest.decisions++;
	return (ssize_t)len;
}

REPLACE(const char *, upstream_prepare, struct upstream *upstream, const json_t *policy,
	const json_t *destination, const char *url, json_t *details)
{
	auto_free char *path = xmemdup(url, strcspn(url, "?"));
	REQUIRE(text_starts_with(url, ORIGIN "/v1") && !strstr(path, "/..") &&
		!strpbrk(url, " \r\n#"));
	return NULL;
}

REPLACE(void, reply_relay, const struct session *session, CURL *curl, bool head_only,
	struct buf *copy)
{
	REQUIRE(guest.decisions > 0 && session->usage->bytes_sent <= (long long)MIB);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static json_t *policy;
	if (!policy) {
		policy = json_loads(policy_text, 0, NULL);
		json_each (one, json_at(policy, "destinations"))
			json_object_update_new(one,
					       json_pack("{sisssss[ss]s[s]}", "port", 80, "kind",
							 "http", "url", ORIGIN, "methods", "GET",
							 "POST", "paths", "/v1/**"));
	}
	json_each (endpoint, json_at(policy, "destinations")) {
		struct session session = {
			.policy = policy,
			.usage = &(struct usage){0},
			.guest = -1,
			.opening = {egress_address(policy, json_text(endpoint, "name")), htons(80),
				    EGRESS_HTTP, 0},
			.details = json_object(),
		};
		guest = (typeof(guest)){data, size, 0};
		endpoint_serve(&session);
		REQUIRE(guest.decisions > 0);
		egress_verdict_release(&session.verdict);
		json_decref(session.details);
	}
	return 0;
}
