#include "sandbox/broker/redact.h"

#include <ctype.h>
#include <openssl/evp.h>
#include <string.h>

char *base64_text(const char *text)
{
	size_t len = strlen(text);
	char *encoded = xmalloc((len + 2) / 3 * 4 + 1);
	EVP_EncodeBlock((uint8_t *)encoded, (const uint8_t *)text, (int)len);
	return encoded;
}

static void add_form(struct redactor *redactor, const char *form)
{
	if (*form && !strings_contain(&redactor->forms, form))
		strings_add(&redactor->forms, form);
}

static void add_backslashed(struct redactor *redactor, const char *secret, const char *special)
{
	auto_buf struct buf form = BUF_INIT(2 * strlen(secret));
	for (const char *c = secret; *c; c++) {
		buf_add_text(&form, strchr(special, *c) ? "\\" : "");
		buf_add_char(&form, *c);
	}
	add_form(redactor, buf_text(&form));
}

static void add_percent_encoded(struct redactor *redactor, const char *secret, const char *kept)
{
	auto_buf struct buf form = BUF_INIT(3 * strlen(secret));
	buf_add_percent_encoded(&form, secret, kept);
	add_form(redactor, buf_text(&form));
}

void redactor_add(struct redactor *redactor, const char *secret)
{
	auto_free char *encoded = base64_text(secret);
	encoded[strcspn(encoded, "=")] = '\0';
	add_form(redactor, secret);
	add_form(redactor, encoded);
	add_backslashed(redactor, secret, "\"\\");
	add_backslashed(redactor, secret, "\"\\/");
	add_backslashed(redactor, encoded, "/");
	add_percent_encoded(redactor, secret, "-._~");
	add_percent_encoded(redactor, secret, "-._~/");
}

/* All that could be the start of any secret of this length, which is printable ASCII. Holding only
 * what matches ours would spell it out to the guest, through the sizes of the pieces. */
static size_t unfinished_tail(const struct buf *text, const char *form)
{
	size_t len = 0, most = MIN_OF(strlen(form) - 1, text->len);
	while (len < most && text->data[text->len - len - 1] >= ' ' &&
	       text->data[text->len - len - 1] <= '~')
		len++;
	return len;
}

void redactor_pass(struct redactor *redactor, const void *data, size_t len, bool last,
		   struct buf *out)
{
	struct buf *text = &redactor->held;
	text->limit = MAX_OF(text->limit, text->len + len);
	buf_add(text, data, len);
	if (!text->len)
		return;
	size_t keep = 0;
	vec_each (form, &redactor->forms) {
		size_t form_len = strlen(*form);
		for (char *at = text->data;
		     (at = memmem(at, (size_t)(text->data + text->len - at), *form, form_len));
		     at += form_len)
			memset(at, '*', form_len);
	}
	vec_each (form, &redactor->forms)
		keep = last ? 0 : MAX_OF(keep, unfinished_tail(text, *form));
	buf_add(out, text->data, text->len - keep);
	buf_consume(text, text->len - keep);
}

void redactor_release(struct redactor *redactor)
{
	strings_release(&redactor->forms);
	buf_release(&redactor->held);
}
