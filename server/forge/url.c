#include "server/forge/url.h"

#include <ctype.h>
#include <curl/curl.h>

#include "base/alloc.h"
#include "base/text.h"

DEFINE_CLEANUP(CURLU *, curl_url_cleanup)

char *url_escape(const char *text, const char *keep)
{
	struct buf escaped = BUF_INIT(3 * strlen(text) + 1);
	auto_free char *kept = xformat("-._%s", keep);
	buf_add_percent_encoded(&escaped, text, kept);
	return buf_detach(&escaped);
}

static char *decode_form_value(const char *text, size_t len)
{
	char *value = xmemdup(text, len);
	for (char *plus = value; (plus = strchr(plus, '+'));)
		*plus = ' ';
	char *decoded = curl_easy_unescape(NULL, value, 0, NULL);
	free(value);
	value = xstrdup(decoded);
	curl_free(decoded);
	return value;
}

char *url_form_field(const char *form, size_t len, const char *name)
{
	size_t name_len = strlen(name);
	while (len > 0) {
		const char *next = memchr(form, '&', len);
		size_t field_len = next ? (size_t)(next - form) : len;
		if (field_len > name_len && memcmp(form, name, name_len) == 0 &&
		    form[name_len] == '=')
			return decode_form_value(form + name_len + 1, field_len - name_len - 1);
		if (!next)
			break;
		form = next + 1;
		len -= field_len + 1;
	}
	return NULL;
}

static char *url_part(CURLU *url, CURLUPart part)
{
	char *text = NULL;
	curl_url_get(url, part, &text, CURLU_NO_DEFAULT_PORT);
	char *copy = xstrdup(text);
	curl_free(text);
	return copy;
}

int url_normalise(const char *url, char **out, struct error *err)
{
	CLEANUP(curl_url_cleanup) CURLU *parsed = curl_url();
	auto_free char *scheme = NULL;
	if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK)
		scheme = url_part(parsed, CURLUPART_SCHEME);
	if (!text_equal(scheme, "https") && !text_equal(scheme, "http"))
		return error_set(err, ERR_INPUT,
				 "expected a URL that starts with https:// or http://");

	auto_free char *user = url_part(parsed, CURLUPART_USER);
	if (user || strpbrk(url, "?#"))
		return error_set(err, ERR_INPUT,
				 "the URL cannot hold a user, a query or a fragment");

	auto_free char *host = url_part(parsed, CURLUPART_HOST);
	for (char *c = host; c && *c; c++)
		*c = (char)tolower((unsigned char)*c);
	curl_url_set(parsed, CURLUPART_HOST, host, 0);
	char *text = url_part(parsed, CURLUPART_URL);
	if (!text)
		return error_set(err, ERR_INPUT, "malformed URL");
	for (size_t len = strlen(text); len > 0 && text[len - 1] == '/';)
		text[--len] = '\0';
	*out = text;
	return 0;
}
