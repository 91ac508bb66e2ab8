#include <string.h>

#include "base/text.h"

/* The most that one input byte can grow, as in "\x00". */
#define ESCAPE_GROWTH 4

size_t utf8_decode(const char *text, size_t len, uint32_t *character)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const uint8_t *bytes = (const uint8_t *)text;
	if (!len)
		return 0;
	if (bytes[0] < 0x80) {
		*character = bytes[0];
		return 1;
	}
	size_t width = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || width > len)
		return 0;
	uint32_t value = bytes[0] & (0x7fU >> width);
	for (size_t i = 1; i < width; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		value = value << 6 | (bytes[i] & 0x3f);
	}
	if (value < smallest[width] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000))
		return 0;
	*character = value;
	return width;
}

bool utf8_is_valid(const char *text, size_t len)
{
	uint32_t character;
	for (size_t at = 0, width; at < len; at += width) {
		width = utf8_decode(text + at, len - at, &character);
		if (!width)
			return false;
	}
	return true;
}

size_t utf8_prefix(const char *text, size_t len, size_t max)
{
	if (len <= max)
		return len;
	while (max && ((uint8_t)text[max] & 0xc0) == 0x80)
		max--;
	return max;
}

char *utf8_clean(const char *text, size_t len)
{
	struct buf clean = BUF_INIT(len * ESCAPE_GROWTH);
	for (size_t at = 0; at < len;) {
		uint32_t character = 0;
		size_t width = utf8_decode(text + at, len - at, &character);
		if (character)
			buf_add(&clean, text + at, width);
		else
			buf_add_text(&clean, "\xef\xbf\xbd");
		at += width ? width : 1;
	}
	return buf_detach(&clean);
}

static bool is_invisible(uint32_t c)
{
	return (c >= 0x80 && c < 0xa0) || c == 0x61c || (c >= 0x200b && c <= 0x200f) ||
	       (c >= 0x2028 && c <= 0x202e) || (c >= 0x2060 && c <= 0x2069) || c == 0xfeff ||
	       (c >= 0xe0000 && c <= 0xe007f);
}

void buf_add_printable(struct buf *buf, const char *text, size_t len)
{
	for (size_t at = 0; at < len;) {
		uint32_t c = 0;
		size_t width = utf8_decode(text + at, len - at, &c);
		if (c == '\n')
			buf_add_text(buf, "\\n");
		else if ((c < ' ' && c != '\t') || c == 0x7f)
			buf_printf(buf, "\\x%02x", (uint8_t)text[at]);
		else if (is_invisible(c))
			buf_printf(buf, "\\u{%x}", c);
		else
			buf_add(buf, text + at, width);
		at += width ? width : 1;
	}
}

char *text_printable(const char *text)
{
	size_t len = strlen(text);
	struct buf printable = BUF_INIT(len * ESCAPE_GROWTH);
	buf_add_printable(&printable, text, len);
	return buf_detach(&printable);
}
