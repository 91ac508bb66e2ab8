#include "base/pack/content.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

#define LFS_MAX_BYTES 1024
#define LFS_VERSION "version https://git-lfs.github.com/spec/v1\n"
/* UTF-16 text almost never looks like ASCII for this many bytes on end. */
#define PLAIN_RUN_BYTES 16

static const char source_extensions[] =
	" py pyi pyw js jsx mjs cjs ts tsx mts cts vue svelte go java jsp kt kts scala groovy "
	"gradle"
	" php phtml inc rb rake gemspec erb c h cc cpp cxx hh hpp hxx m mm rs cs swift dart lua pl "
	"pm"
	" sh bash zsh ps1 psm1 bat cmd mk cmake yml yaml toml tf dockerfile ";
static const char source_names[] =
	" makefile gnumakefile dockerfile containerfile jenkinsfile rakefile gemfile gemfile.lock"
	" package.json package-lock.json npm-shrinkwrap.json yarn.lock composer.json composer.lock"
	" cargo.lock poetry.lock uv.lock pipfile pipfile.lock requirements.txt go.mod pom.xml"
	" cmakelists.txt ";

static bool is_reserved_name(const char *name, size_t len)
{
	return (len == 1 && name[0] == '.') || (len == 2 && memcmp(name, "..", 2) == 0) ||
	       (len == 4 && strncasecmp(name, ".git", 4) == 0);
}

void pack_add_name(struct buf *path, const char *name, size_t len)
{
	if (len == 0)
		buf_add_text(path, "\\x");
	for (size_t at = 0; at < len;) {
		uint32_t character = (unsigned char)name[at];
		size_t width = character < 0x80 ? 1 : utf8_decode(name + at, len - at, &character);
		bool looks_escaped = character == '\\' && at + 1 < len && name[at + 1] == 'x';
		if (width == 0 || character == '/' || looks_escaped ||
		    (at == 0 && is_reserved_name(name, len))) {
			buf_printf(path, "\\x%02X", (unsigned char)name[at++]);
		} else {
			buf_add(path, name + at, width);
			at += width;
		}
	}
}

bool pack_path_is_safe(const char *path, size_t len)
{
	unsigned char seen = 0;
	size_t start = 0;
	for (size_t at = 0; at <= len; at++) {
		if (at < len && path[at] != '/') {
			seen |= (unsigned char)path[at];
			continue;
		}
		if (at == start || is_reserved_name(path + start, at - start))
			return false;
		start = at + 1;
	}
	return len < CHANGESET_MAX_PATH_BYTES && (seen < 0x80 || utf8_is_valid(path, len));
}

static bool list_has(const char *list, const char *word)
{
	size_t len = strlen(word);
	for (const char *space = list; space[1]; space = strchr(space + 1, ' '))
		if (strncasecmp(space + 1, word, len) == 0 && space[len + 1] == ' ')
			return true;
	return false;
}

bool pack_path_is_source(const char *path)
{
	const char *name = path_name(path);
	const char *dot = strrchr(name, '.');
	return (dot && list_has(source_extensions, dot + 1)) || list_has(source_names, name) ||
	       text_starts_with(name, "Dockerfile.");
}

/* Strict, so that code cannot hide behind a pointer's first line. */
static bool is_lfs_pointer(const char *data, size_t len)
{
	size_t at = strlen(LFS_VERSION);
	if (len > LFS_MAX_BYTES || len <= at || memcmp(data, LFS_VERSION, at) != 0)
		return false;
	for (; at < len; at++)
		if (!isalnum((unsigned char)data[at]) && (!data[at] || !strchr(" \n:-", data[at])))
			return false;
	return memmem(data, len, "\noid sha256:", 12) && memmem(data, len, "\nsize ", 6);
}

/* An interpreter that ignores the byte-order mark would run such bytes as they are. */
static bool has_plain_text(const char *data, size_t len)
{
	size_t run = 0;
	for (size_t at = 0; at < len && run < PLAIN_RUN_BYTES; at++)
		run = isprint((unsigned char)data[at]) || data[at] == '\n' ? run + 1 : 0;
	return run >= PLAIN_RUN_BYTES || memmem(data, len, "<?=", 3) || memmem(data, len, "<?p", 3);
}

static void add_utf8(struct buf *text, uint32_t character)
{
	if (character < 0x80) {
		buf_add_char(text, character ? (char)character : ' ');
		return;
	}
	int following = character < 0x800 ? 1 : character < 0x10000 ? 2 : 3;
	buf_add_char(text, (char)((0xff80 >> following) | (character >> (6 * following))));
	while (following--)
		buf_add_char(text, (char)(0x80 | ((character >> (6 * following)) & 0x3f)));
}

static void add_utf16(struct buf *text, const unsigned char *data, size_t len)
{
	size_t high = data[0] == 0xff;
	for (size_t at = 2; at + 1 < len; at += 2) {
		uint32_t unit = (uint32_t)data[at + high] << 8 | data[at + !high];
		if (unit >> 10 == 0x36 && at + 3 < len && data[at + 2 + high] >> 2 == 0x37) {
			at += 2;
			unit = 0x10000 + ((unit & 0x3ff) << 10 | (data[at + high] & 3U) << 8 |
					  data[at + !high]);
		}
		add_utf8(text, unit >> 11 == 0x1b ? 0xfffd : unit);
	}
}

/* A stray NUL leaves a file text; in images and executables, control bytes abound. */
static bool is_mostly_text(const char *data, size_t len)
{
	size_t controls = 0;
	for (size_t at = 0; at < len; at++)
		controls += (unsigned char)data[at] < '\t';
	return controls <= 1 + len / 100 && utf8_is_valid(data, len);
}

uint32_t pack_classify(const char *data, size_t len, bool named_as_source, struct buf *text)
{
	bool is_script = len > 2 && memcmp(data, "#!", 2) == 0;
	uint32_t flags = named_as_source || is_script ? FILE_SOURCE : 0;
	if (is_lfs_pointer(data, len))
		return flags | FILE_LFS;
	if (!memchr(data, 0, len))
		return flags;

	bool has_mark = len > 2 && (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2));
	if (has_mark && !has_plain_text(data, len)) {
		add_utf16(text, (const unsigned char *)data, len);
	} else if (has_mark) {
		/* Either reading may be the one that runs; without the NULs, both show. */
		for (size_t at = 2; at < len; at++)
			if (data[at])
				buf_add_char(text, data[at]);
	} else if (flags || is_mostly_text(data, len)) {
		for (size_t at = 0; at < len; at++)
			buf_add_char(text, data[at] ? data[at] : ' ');
	} else {
		return FILE_BINARY;
	}
	return flags | FILE_TRANSCODED;
}

uint32_t pack_count_lines(const char *text, size_t len)
{
	uint32_t lines = 0;
	for (const char *at = text, *end = text + len; at < end; lines++) {
		const char *newline = memchr(at, '\n', (size_t)(end - at));
		at = newline ? newline + 1 : end;
	}
	return lines;
}
