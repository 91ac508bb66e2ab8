/* Secrets that no provider marks: private keys, and passwords in URLs. */
#include "base/secret/shapes.h"

#include "base/text.h"

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
#define KEY_LEAST_BYTES 60 /* an Ed25519 key has 64 */
#define KEY_GAP_BYTES 200  /* headers, quotes and indentation between two lines */

size_t span_until(const char *text, const char *stops)
{
	size_t len = 0;
	while (len <= MAX_VALUE_BYTES && text[len] && !strchr(stops, text[len]))
		len++;
	return len;
}

size_t secret_block_piece(const char *at)
{
	size_t run = strspn(at, BASE64);
	return run ? run : at[0] == '\\' && at[1] ? 2 : 1;
}

bool find_private_key(struct secret *out, struct secret_context context, struct slice text,
		      size_t dashes)
{
	if (!text_starts_with(text.data + dashes, "-----BEGIN "))
		return false;
	const char *label = text.data + dashes + strlen("-----BEGIN ");
	const char *body = label + span_until(label, "-\n");
	if (!memmem(label, (size_t)(body - label), "PRIVATE KEY", 11) ||
	    !text_starts_with(body, "-----"))
		return false;
	body += strlen("-----");
	size_t bytes = 0;
	const char *at = body, *end = body, *first = NULL;
	while (*at && at - end < KEY_GAP_BYTES && !text_starts_with(at, "-----")) {
		size_t run = secret_block_piece(at);
		if (run >= BLOCK_LINE_BYTES) {
			bytes += run;
			end = at + run;
			first = first ? first : at;
		}
		at += run;
	}
	/* OpenSSH keys start with a long run of zeros, so judge by the end. */
	if (bytes < KEY_LEAST_BYTES ||
	    (value_is_placeholder((struct slice){first, BLOCK_LINE_BYTES}) &&
	     value_is_placeholder((struct slice){end - BLOCK_LINE_BYTES, BLOCK_LINE_BYTES})))
		return false;
	const char *remark =
		context.is_sample ? "It is among tests or examples, so it may be harmless." : NULL;
	if (memmem(label, (size_t)(first - label), "ENCRYPTED", 9))
		remark = "It is encrypted, so it is as safe as its passphrase.";
	*out = (struct secret){.kind = "private key",
			       .severity = remark ? SEVERITY_LOW : SEVERITY_HIGH,
			       .start = (size_t)(body - text.data),
			       .end = (size_t)(end - text.data),
			       .remark = remark,
			       .is_block = true};
	return true;
}

static bool is_real_host(struct slice host)
{
	static const char *const marks[] = {"example",  "localhost", "127.0.0.", "0.0.0.0",
					    ".test",    ".invalid",  "your",     "myhost",
					    "hostname", "domain.",   "foo",      "$",
					    "{",        "<",         NULL};
	return memchr(host.data, '.', host.len) && !slice_mentions(host, marks);
}

bool find_url_password(struct secret *out, struct secret_context context, struct slice text,
		       size_t colon)
{
	static const char *const defaults[] = {"postgres", "mysql",         "guest",    "admin",
					       "root",     "redis",         "rabbitmq", "mypass",
					       "hunter2",  "x-oauth-basic", NULL};
	static const char *const made_up[] = {"pass", "pwd", "token", "key", "{", "$", "<", NULL};
	if (!text_starts_with(text.data + colon, "://"))
		return false;
	const char *user = text.data + colon + strlen("://");
	size_t len = span_until(user, " \t\r\n/?#\"'`\\");
	const char *at_sign = memrchr(user, '@', len);
	const char *separator = at_sign ? memchr(user, ':', (size_t)(at_sign - user)) : NULL;
	if (!separator)
		return false;
	struct slice password = {separator + 1, (size_t)(at_sign - separator - 1)};
	struct slice host = {at_sign + 1, (size_t)(user + len - at_sign - 1)};
	bool is_user = password.len == (size_t)(separator - user) &&
		       !memcmp(user, password.data, password.len);
	*out = (struct secret){.kind = "password in a URL",
			       .start = (size_t)(password.data - text.data),
			       .end = (size_t)(at_sign - text.data)};
	if (context.for_masking)
		return password.len && !slice_mentions(password, (const char *[]){"{", "%s", NULL});
	if (password.len < 6 || is_user || value_is_reference(password) ||
	    value_is_placeholder(password) || slice_is_one_of(password, defaults))
		return false;
	bool random = password.len >= PASSWORD_LEAST_BYTES && value_looks_random(password) &&
		      !slice_mentions(password, (const char *[]){"pass", NULL});
	bool real = is_real_host(host);
	if (!random && (slice_mentions(password, made_up) || value_classes(password) < 2))
		return false;
	if (context.is_sample ? !(random && real) : !(random || real))
		return false;
	out->severity = real && !context.is_sample ? SEVERITY_HIGH : SEVERITY_MEDIUM;
	return true;
}
