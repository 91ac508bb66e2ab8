#include "server/review/scrub.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/log.h"
#include "base/text.h"

#define BASE64_LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/="
#define QUOTES "\"'`"
#define KEY_MIN_LETTERS 16
#define KEY_BLOCK_MIN_LETTERS 8
#define VALUE_MIN_BYTES 4
#define NAME_MAX_BYTES 40

/* Each pass reads `text`, and masks the same bytes of `out`. */

static bool is_word_letter(char letter)
{
	return isalnum((unsigned char)letter) || letter == '_' || letter == '-';
}

static bool looks_like_key(const char *word, size_t len)
{
	size_t run = 0, longest = 0, numbers = 0, small = 0;
	for (size_t i = 0; i < len; i++) {
		run = isalnum((unsigned char)word[i]) ? run + 1 : 0;
		longest = MAX_OF(longest, run);
		small += islower((unsigned char)word[i]) != 0;
		numbers +=
			i && isdigit((unsigned char)word[i]) && isalpha((unsigned char)word[i - 1]);
	}
	return len >= KEY_MIN_LETTERS &&
	       (numbers >= 3 || (longest >= KEY_MIN_LETTERS && (numbers || !small)));
}

static void mask_keys(char *out, const char *text)
{
	for (size_t at = 0, len; text[at]; at += len ? len : 1) {
		for (len = 0; is_word_letter(text[at + len]);)
			len++;
		if (looks_like_key(text + at, len))
			memset(out + at, '*', len);
	}
}

/* The lines may carry numbers or a diff's signs, which stay. */
static void mask_private_keys(char *out, const char *text)
{
	for (const char *at = text; (at = strstr(at, "PRIVATE KEY"));) {
		const char *end = strstr(at, "-----END");
		end = end ? end : at + strlen(at);
		for (size_t len; at < end; at += len ? len : 1) {
			len = strspn(at, BASE64_LETTERS);
			if (len >= KEY_BLOCK_MIN_LETTERS)
				memset(out + (at - text), '*', len);
		}
		/* Past the closing line's own words. */
		at += strcspn(at, "\n\\");
	}
}

static void mask_url_passwords(char *out, const char *text)
{
	for (const char *at = text; (at = strstr(at, "://"));) {
		at += strlen("://");
		size_t len = strcspn(at, "/ \t\n" QUOTES);
		const char *colon = memchr(at, ':', len), *host = memrchr(at, '@', len);
		if (colon && host > colon)
			memset(out + (colon + 1 - text), '*', (size_t)(host - colon - 1));
	}
}

/* `rest` follows the telling part of a name. Gives the length of the value, at *value. */
static size_t find_value(const char **value, const char *rest)
{
	for (int i = 0; i < NAME_MAX_BYTES && is_word_letter(*rest); i++)
		rest++;
	size_t gap = strspn(rest, " \t:=>]\\" QUOTES);
	if (!gap || !(memchr(rest, ':', gap) || memchr(rest, '=', gap)))
		return 0;
	*value = rest + gap;
	if (strchr(QUOTES, rest[gap - 1]))
		return strcspn(*value, (char[]){rest[gap - 1], '\n', '\0'});
	size_t len = strcspn(*value, " \t\n,;()[");
	bool is_code = (*value)[len] == '(' || (*value)[len] == '[';
	return is_code ? 0 : len;
}

static void mask_named_values(char *out, const char *text)
{
	static const char *const names[] = {"passw",  "passphrase", "pwd",       "secret",
					    "token",  "credential", "_key",      "-key",
					    "apikey", "accesskey",  "privatekey"};
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		for (const char *at = text; (at = strcasestr(at, names[i]));) {
			at += strlen(names[i]);
			size_t len = find_value(&at, at);
			if (len >= VALUE_MIN_BYTES)
				memset(out + (at - text), '*', len);
			at += len;
		}
	}
}

char *scrub_secrets(const char *text)
{
	char *out = log_mask(text);
	mask_keys(out, text);
	mask_private_keys(out, text);
	mask_url_passwords(out, text);
	mask_named_values(out, text);
	return out;
}
