#include "base/pack/encoding.h"

#include <ctype.h>
#include <iconv.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
#define MAX_NAME_BYTES 40
#define CHUNK_BYTES (16 * KIB)

/* A file never chooses which of iconv's hundreds of modules runs. Names are globs, in lower case
 * and without separators. */
static struct converter {
	const char *iconv_name, *names;
	iconv_t handle;
} converters[] = {
	{.iconv_name = "UTF-16LE", "utf16le"},
	{.iconv_name = "UTF-16BE", "utf16be"},
	{.iconv_name = "UTF-32LE", "utf32le"},
	{.iconv_name = "UTF-32BE", "utf32be"},
	{.iconv_name = "UTF-7", "utf7 u7"},
	{.iconv_name = "ISO-8859-1", "latin1 latin l1 iso88591"},
	{.iconv_name = "CP932", "shiftjis sjis cp932 windows31j mskanji"},
	{.iconv_name = "GB18030", "gbk cp936 gb18030 gb2312"},
	{.iconv_name = "BIG5", "big5 cp950"},
	{.iconv_name = "CP949", "cp949 uhc euckr"},
};

static const char ascii_extensions[] =
	"utf8* u8 ascii* usascii binary iso8859* latin* cp125? windows125? koi8* eucjp cp437 cp85? "
	"cp866 cp874 tis620 macroman maccyrillic";

/* Ruby's names of those in which an ASCII byte, such as a backslash, can end another character. */
static const char ascii_in_pairs[] = "sjis* shiftjis* *windows31j* pck* macjapan* cp932* cp936* "
				     "cp949* cp950* cp951* gbk* gb18030* big5*";

static bool is_named(const char *name, const char *globs)
{
	auto_buf struct buf plain = BUF_INIT(MAX_NAME_BYTES);
	for (; *name; name++)
		if (isalnum((unsigned char)*name))
			buf_add_char(&plain, (char)tolower((unsigned char)*name));
	auto_free char *copy = xstrdup(globs);
	char *rest = copy;
	for (char *glob = strsep(&rest, " "); glob; glob = strsep(&rest, " "))
		if (glob_matches(glob, buf_text(&plain)))
			return true;
	return false;
}

void encodings_load(void)
{
	for (size_t i = 0; i < COUNT_OF(converters); i++) {
		iconv_t handle = iconv_open("UTF-8", converters[i].iconv_name);
		converters[i].handle = (intptr_t)handle == -1 ? NULL : handle;
	}
}

const char *encoding_marked(const char *data, size_t len)
{
	if (len >= 4 && memcmp(data, "\xff\xfe\0\0", 4) == 0)
		return "UTF-32LE";
	if (len >= 4 && memcmp(data, "\0\0\xfe\xff", 4) == 0)
		return "UTF-32BE";
	if (len >= 2 && memcmp(data, "\xff\xfe", 2) == 0)
		return "UTF-16LE";
	return len >= 2 && memcmp(data, "\xfe\xff", 2) == 0 ? "UTF-16BE" : NULL;
}

static const char *skip_any(const char *at, const char *end, const char *bytes)
{
	while (at < end && *at && strchr(bytes, *at))
		at++;
	return at;
}

/* Python takes the first `coding: NAME`. Ruby also takes capitals, blanks, quotes and a later one.
 * Where that could change the code, the whole phrase is given, and so nothing decodes it. */
static char *declared_in(const char *at, const char *end)
{
	auto_free char *first = NULL;
	for (; end - at > (ptrdiff_t)strlen("coding"); at++) {
		if (strncasecmp(at, "coding", strlen("coding")) != 0)
			continue;
		const char *after = at + strlen("coding"), *sign = skip_any(after, end, " \t\f\v");
		if (sign == end || (*sign != ':' && *sign != '='))
			continue;
		const char *start = skip_any(sign + 1, end, " \t\f\v\"");
		const char *stop = skip_any(start, end, NAME_BYTES);
		auto_free char *name = xmemdup(start, (size_t)(stop - start));
		if (!first && *name && memcmp(at, "coding", strlen("coding")) == 0 &&
		    sign == after && start == skip_any(sign + 1, end, " \t"))
			first = STEAL(name);
		else if (!text_equal(name, first) && is_named(name, ascii_in_pairs))
			return xmemdup(at, (size_t)(stop - at));
	}
	return STEAL(first);
}

char *encoding_declared(const char *data, size_t len)
{
	const char *at = data, *end = data + len;
	for (int line = 1; line <= 2; line++) {
		at = skip_any(at, end, " \t\f");
		if (at == end || (*at != '#' && *at != '\r' && *at != '\n'))
			break;
		const char *start = at;
		while (at < end && *at != '\r' && *at != '\n')
			at++;
		char *name = declared_in(start, at);
		if (name)
			return name;
		at += at < end && *at == '\r';
		at += at < end && *at == '\n';
	}
	return NULL;
}

bool encoding_extends_ascii(const char *name)
{
	return is_named(name, ascii_extensions);
}

bool encoding_decode(struct buf *text, const char *name, const char *data, size_t len)
{
	iconv_t handle = NULL;
	for (size_t i = 0; i < COUNT_OF(converters) && !handle; i++)
		handle = is_named(name, converters[i].names) ? converters[i].handle : NULL;
	if (!handle)
		return false;
	iconv(handle, NULL, NULL, NULL, NULL);
	for (char *in = (char *)data; len > 0;) {
		char chunk[CHUNK_BYTES], *out = chunk;
		size_t room = sizeof(chunk);
		if (iconv(handle, &in, &len, &out, &room) == (size_t)-1 && errno != E2BIG)
			return false;
		buf_add(text, chunk, sizeof(chunk) - room);
	}
	return !text->overflowed;
}
