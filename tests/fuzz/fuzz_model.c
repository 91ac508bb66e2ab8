/* The HTTP replies of a model and an MCP server, one for each request and parted by form feeds. The
 * first byte chooses the protocol, and whether there is a server. Nothing is connected to. */
#include <sys/socket.h>

#include "agents/model/model.h"
#include "base/alloc.h"
#include "base/text.h"
#include "tests/fuzz/fuzz.h"

#define MAX_INPUT_BYTES (64 * KIB)

static char *replies;

REPLACE(int, connect, int fd, const struct sockaddr *address, socklen_t len)
{
	const char *reply = replies ? strsep(&replies, "\f") : "HTTP/1.1 400 \r\n\r\n";
	int ends[2];
	REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
	auto_close int near = ends[0];
	auto_close int far = ends[1];
	REQUIRE(write(far, reply, strlen(reply)) >= 0 && dup2(near, fd) == fd);
	return 0;
}

/* A model may report only on the line that the change adds. */
static void check_record(const json_t *record, void *context)
{
	if (text_equal(json_text(record, "type"), "finding"))
		REQUIRE(text_equal(json_text(record, "path"), "a.py") &&
			json_int(record, "line") == 2 &&
			text_equal(json_text(record, "origin"), "model"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct sample_file file = {"a.py", "a\nc\n", "a\nb\nc\n", NULL};
	static struct changeset *set;
	auto_error struct error err = {0};
	REQUIRE(set || changeset_from_samples(&set, &file, 1, &err) == 0);
	if (!size)
		return 0;
	auto_free char *text = xmemdup(data + 1, MIN_OF(size - 1, MAX_INPUT_BYTES));
	replies = text;
	/* One second leaves no time to wait for a retry. */
	auto_json json_t *request =
		json_pack("{s{sssssssisis[]}}", "model", "host", "m", "path", "/", "protocol",
			  data[0] & 4   ? "responses"
			  : data[0] & 1 ? "anthropic"
					: "openai",
			  "context_tokens", 8000, "timeout_seconds", 1, "mcp");
	json_set_text(request, "agent", "correctness");
	json_object_set_new(request, "briefing",
			    json_pack("{ss s[{ss ss si ss}]}", "no_commands", "there is no VM",
				      "findings", "fingerprint", "f", "path", "a.py", "line", 2,
				      "message", "m"));
	if (data[0] & 2)
		json_array_append_new(json_at(request, "model.mcp"),
				      json_pack("{sssssss[s]}", "host", "s", "path", "/", "name",
						"docs", "tools", "find"));
	auto_job struct job job = job_start(request, set, check_record, NULL);
	REQUIRE(model_consult(&job, &err) == 0);
	return 0;
}
