/* An authentic webhook for each forge: the event's name on the first line, then the body. */
#include <openssl/hmac.h>
#include <openssl/sha.h>
#include <strings.h>

#include "base/text.h"
#include "server/forge/forge.h"
#include "server/forge/github/dialect.h"
#include "server/review/commands/parse.h"
#include "tests/fuzz/fuzz.h"

#define SECRET "webhook-secret"

struct headers {
	const char *event, *signature, *gitea_signature;
};

static int read_secret(void *context, const char *reference, char **out, struct error *err)
{
	*out = xstrdup(SECRET);
	return 0;
}

static const char *find_header(void *context, const char *name)
{
	const struct headers *headers = context;
	if (strcasestr(name, "-Event"))
		return headers->event;
	if (strcasecmp(name, "X-Hub-Signature-256") == 0)
		return headers->signature;
	if (strcasecmp(name, "X-Gitea-Signature") == 0)
		return headers->gitea_signature;
	return strcasecmp(name, "X-Gitlab-Token") == 0 ? SECRET : NULL;
}

static struct forge_set *open_forges(void)
{
	static const char *const kinds[] = {"github", "gitlab", "gitea"};
	static json_t *settings;
	settings = json_array();
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		json_array_append_new(settings,
				      json_pack("{ssssssssss}", "name", kinds[i], "kind", kinds[i],
						"url", "http://127.0.0.1", "token", "vault:a",
						"webhook_secret", "vault:b"));
	struct error err = {0};
	struct forge_set *set = NULL;
	REQUIRE(forge_set_open(&set, settings, (struct forge_secrets){read_secret, NULL}, &err) ==
		0);
	return set;
}

static char *sign(const char *text)
{
	uint8_t digest[SHA256_DIGEST_LENGTH];
	HMAC(EVP_sha256(), SECRET, strlen(SECRET), (const uint8_t *)text, strlen(text), digest,
	     NULL);
	return hex_encode(digest, sizeof(digest));
}

static void read_commands(const char *text)
{
	while (text) {
		auto_comment_command struct comment_command command = {0};
		REQUIRE(!comment_command_parse(&command, text) || !command.rest ||
			command.rest > text);
		text = command.rest;
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct forge_set *set;
	set = set ? set : open_forges();
	auto_free char *event = xmemdup(data, size);
	char *body = event;
	strsep(&body, "\n");
	if (!body)
		return 0;
	struct headers headers = {.event = event};
	const struct forge_webhook webhook = {find_header, &headers, body, strlen(body)};
	auto_free char *hex = sign(body);
	auto_free char *signature = xformat("sha256=%s", hex);
	/* Gitea signs the JSON within a form. */
	auto_free char *form = dialect_form_payload(&webhook);
	auto_free char *gitea_signature = sign(form ? form : body);
	headers.signature = signature;
	headers.gitea_signature = gitea_signature;
	vec_each (forge, &set->forges) {
		auto_error struct error err = {0};
		auto_forge_event struct forge_event read = {0};
		auto_forge_event struct forge_event restored = {0};
		if (forge_read_webhook(*forge, &webhook, &read, &err) < 0) {
			REQUIRE(err.kind != ERR_DENIED);
			continue;
		}
		auto_json json_t *stored = forge_event_to_json(&read);
		REQUIRE(forge_event_from_json(&restored, stored, &err) == 0);
		read_commands(read.comment);
	}
	return 0;
}
