#include "base/text.h"

#include <ctype.h>
#include <string.h>
#include <sys/random.h>

#include "base/alloc.h"

#define NAME_MAX_BYTES 64

bool text_equal(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
	size_t len = strlen(text), suffix_len = strlen(suffix);
	return len >= suffix_len && strcmp(text + len - suffix_len, suffix) == 0;
}

int text_index(const char *text, const char *const *names, size_t count)
{
	for (size_t i = 0; text && i < count; i++)
		if (text_equal(text, names[i]))
			return (int)i;
	return -1;
}

bool text_is_name(const char *text)
{
	if (!text || !isalnum((unsigned char)*text) || strlen(text) > NAME_MAX_BYTES)
		return false;
	for (; *text; text++)
		if (!isalnum((unsigned char)*text) && !strchr("._-", *text))
			return false;
	return true;
}

bool text_to_int(const char *text, int64_t *out)
{
	if (!text || !isdigit((unsigned char)text[*text == '-']))
		return false;
	char *end;
	errno = 0;
	long long value = strtoll(text, &end, 10);
	if (errno || *end)
		return false;
	*out = value;
	return true;
}

size_t text_distance(const char *a, const char *b)
{
	size_t a_len = strlen(a), width = strlen(b) + 1;
	auto_free size_t *rows = xcalloc(3 * width, sizeof(*rows));
	for (size_t i = 0; i <= a_len; i++) {
		size_t *row = rows + i % 3 * width;
		const size_t *above = rows + (i + 2) % 3 * width,
			     *two_above = rows + (i + 1) % 3 * width;
		for (size_t j = 0; j < width; j++) {
			if (!i || !j) {
				row[j] = i + j;
				continue;
			}
			row[j] = MIN_OF(above[j], row[j - 1]) + 1;
			row[j] = MIN_OF(row[j], above[j - 1] + (a[i - 1] != b[j - 1]));
			if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
				row[j] = MIN_OF(row[j], two_above[j - 2] + 1);
		}
	}
	return rows[a_len % 3 * width + width - 1];
}

static const char hex_digits[] = "0123456789abcdef";

char *hex_encode(const void *data, size_t len)
{
	const uint8_t *bytes = data;
	char *hex = xcalloc(len * 2 + 1, 1);
	for (size_t i = 0; i < len; i++) {
		hex[2 * i] = hex_digits[bytes[i] >> 4];
		hex[2 * i + 1] = hex_digits[bytes[i] & 15];
	}
	return hex;
}

static int hex_value(char digit)
{
	return (int)(strchr(hex_digits, tolower((unsigned char)digit)) - hex_digits);
}

bool hex_decode(const char *hex, void *out, size_t len)
{
	if (!hex || strspn(hex, "0123456789abcdefABCDEF") != len * 2 || hex[len * 2])
		return false;
	uint8_t *bytes = out;
	for (size_t i = 0; i < len; i++)
		bytes[i] = (uint8_t)(hex_value(hex[2 * i]) << 4 | hex_value(hex[2 * i + 1]));
	return true;
}

void random_bytes(void *out, size_t len)
{
	for (char *next = out; len;) {
		ssize_t got = TEMP_FAILURE_RETRY(getrandom(next, len, 0));
		if (got <= 0)
			abort(); /* nothing that asks for randomness may go on without it */
		next += got;
		len -= (size_t)got;
	}
}

char *random_hex(size_t bytes)
{
	auto_free void *random = xmalloc(bytes);
	random_bytes(random, bytes);
	return hex_encode(random, bytes);
}
