/* Secrets that no provider marks: private keys, passwords in URLs, and assigned random values. */
#include <ctype.h>

#include "agents/job/hash.h"
#include "agents/security/secrets/scan.h"
#include "base/text.h"

#define BASE64 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
#define KEY_LINE_BYTES 40  /* the shortest run of base64 that counts as a line of a key */
#define KEY_LEAST_BYTES 60 /* an Ed25519 key has 64 */
#define KEY_GAP_BYTES 200  /* headers, quotes and indentation between two lines */
#define MAX_VALUE_BYTES 256
#define MAX_NAME_BYTES 64
#define TOKEN_LEAST_BYTES 16
#define PASSWORD_LEAST_BYTES 10

/* Like strcspn, but it gives up past MAX_VALUE_BYTES, so that a long line costs no more. */
static size_t span_until(const char *text, const char *stops)
{
	size_t len = 0;
	while (len <= MAX_VALUE_BYTES && text[len] && !strchr(stops, text[len]))
		len++;
	return len;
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
	uint64_t hash = HASH_START;
	size_t bytes = 0;
	const char *at = body, *end = body, *first = NULL;
	while (*at && at - end < KEY_GAP_BYTES && !text_starts_with(at, "-----")) {
		size_t run = strspn(at, BASE64);
		if (run >= KEY_LINE_BYTES) {
			hash = hash_add(hash, at, run);
			bytes += run;
			end = at + run;
			first = first ? first : at;
		}
		at += run ? run : at[0] == '\\' && at[1] ? 2 : 1;
	}
	/* OpenSSH keys start with a long run of zeros, so judge by the end. */
	if (bytes < KEY_LEAST_BYTES ||
	    (value_is_placeholder((struct slice){first, KEY_LINE_BYTES}) &&
	     value_is_placeholder((struct slice){end - KEY_LINE_BYTES, KEY_LINE_BYTES})))
		return false;
	const char *remark =
		context.is_sample ? "It is among tests or examples, so it may be harmless." : NULL;
	if (memmem(label, (size_t)(first - label), "ENCRYPTED", 9))
		remark = "It is encrypted, so it is as safe as its passphrase.";
	*out = (struct secret){"private key",
			       remark ? SEVERITY_LOW : SEVERITY_HIGH,
			       (size_t)(body - text.data),
			       (size_t)(end - text.data),
			       hash,
			       remark};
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
	*out = (struct secret){.kind = "password in a URL",
			       .severity =
				       real && !context.is_sample ? SEVERITY_HIGH : SEVERITY_MEDIUM,
			       .start = (size_t)(password.data - text.data),
			       .end = (size_t)(at_sign - text.data)};
	return true;
}

static bool is_name_byte(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '-';
}

/* The name that ends before `end`, past quotes, a closing bracket and blanks. */
static struct slice name_before(struct slice text, size_t end)
{
	size_t limit = end > MAX_NAME_BYTES ? end - MAX_NAME_BYTES : 0;
	while (end > limit && strchr(" \t\"'`]", text.data[end - 1]))
		end--;
	size_t start = end;
	while (start > limit && is_name_byte(text.data[start - 1]))
		start--;
	return (struct slice){text.data + start, end - start};
}

/* Compares the end of a name, ignoring case and separators. */
static bool name_ends_with(struct slice name, const char *const *endings)
{
	for (; *endings; endings++) {
		size_t left = strlen(*endings);
		for (size_t at = name.len; at > 0 && left > 0; at--) {
			char c = name.data[at - 1];
			if (tolower((unsigned char)c) == (*endings)[left - 1])
				left--;
			else if (c != '_' && c != '-')
				break;
		}
		if (left == 0)
			return true;
	}
	return false;
}

/* How long a value of this name must be to count, or 0 when the name is harmless. */
static size_t least_length(struct slice name)
{
	static const char *const passwords[] = {"password", "passwd", "passphrase",
						"pwd",      "dbpass", NULL};
	static const char *const tokens[] = {
		"secret",        "token",      "apikey",      "secretkey",     "secretkeybase",
		"accesskey",     "privatekey", "authkey",     "masterkey",     "signingkey",
		"encryptionkey", "credential", "credentials", "authorization", NULL};
	static const char *const harmless[] = {
		"public", "publishable", "csrf",    "xsrf",      "page",   "next", "continuation",
		"cancel", "sync",        "hash",    "encrypted", "search", "test", "fake",
		"dummy",  "mock",        "example", "sample",    NULL};
	size_t least = name_ends_with(name, passwords) ? PASSWORD_LEAST_BYTES
		       : name_ends_with(name, tokens)  ? TOKEN_LEAST_BYTES
						       : 0;
	return least && !slice_mentions(name, harmless) ? least : 0;
}

/* Also looks past a declared type, as in `token: str =` and `token string =`. */
static struct slice assigned_name(struct slice text, size_t operator)
{
	static const char *const types[] = {"str", "string", "bytes", NULL};
	struct slice name = name_before(text, operator);
	if (!slice_is_one_of(name, types))
		return name;
	size_t end = (size_t)(name.data - text.data);
	while (end > 0 && operator- end<MAX_NAME_BYTES && strchr(" &:", text.data[end - 1]))
		end--;
	return name_before(text, end);
}

/* Empty when what follows the operator is no single literal. */
static struct slice assigned_value(const char *at, struct secret_context context)
{
	at += *at == '=' || *at == '>';
	for (size_t blanks = 0; (*at == ' ' || *at == '\t') && blanks < MAX_NAME_BYTES; blanks++)
		at++;
	at += *at == 'b' && (at[1] == '"' || at[1] == '\'');
	char quote[] = {*at && strchr("\"'`", *at) ? *at : '\0', '\n', '\0'};
	if (!quote[0] && !context.is_settings)
		return (struct slice){at, 0};
	at += quote[0] != '\0';
	if (text_starts_with(at, "Bearer ") || text_starts_with(at, "Basic "))
		at = strchr(at, ' ') + 1;
	size_t len = span_until(at, quote[0] ? quote : " \t\r\n\"'`(");
	bool is_whole = quote[0] ? at[len] == quote[0] : at[len] != '(';
	return (struct slice){at, is_whole && len <= MAX_VALUE_BYTES ? len : 0};
}

bool find_assignment(struct secret *out, struct secret_context context, struct slice text,
		     size_t operator)
{
	if (context.is_sample)
		return false;
	struct slice value = assigned_value(text.data + operator+ 1, context);
	if (value.len < PASSWORD_LEAST_BYTES)
		return false;
	size_t least = least_length(assigned_name(text, operator));
	if (least == 0 || value.len < least || value_is_reference(value) ||
	    value_is_placeholder(value) || !value_looks_random(value) ||
	    (value.len < TOKEN_LEAST_BYTES && value_classes(value) < 3))
		return false;
	size_t start = (size_t)(value.data - text.data);
	*out = (struct secret){.kind = least == PASSWORD_LEAST_BYTES ? "password" : "secret value",
			       .severity = SEVERITY_MEDIUM,
			       .start = start,
			       .end = start + value.len};
	return true;
}
