#include "agents/syntax/name.h"

#include <ctype.h>

#include "agents/job/words.h"
#include "base/map.h"

#define MAX_PATH_DEPTH 12
#define MAX_WORDS_BYTES 256

static struct map names, paths;

const char *name_of_bytes(const char *text, size_t len)
{
	return map_insert(&names, text, len)->key;
}

const char *name_of(const char *text)
{
	return name_of_bytes(text, strlen(text));
}

static int folded(char c)
{
	return c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c;
}

bool wildcard_matches(const char *pattern, const char *text)
{
	const char *star = NULL, *retry = NULL;
	while (*text) {
		if (*pattern == '*') {
			while (*pattern == '*')
				pattern++;
			if (!*pattern)
				return true;
			star = pattern;
			retry = text;
		} else if (folded(*pattern) == folded(*text)) {
			pattern++;
			text++;
		} else if (star) {
			pattern = star;
			for (retry++; *retry && folded(*retry) != folded(*star);)
				retry++;
			text = retry;
		} else {
			return false;
		}
	}
	while (*pattern == '*')
		pattern++;
	return !*pattern;
}

/* "getAPIKey2" becomes "-get-api-key-". */
static void add_words(struct buf *out, const char *name)
{
	buf_add_char(out, '-');
	for (const unsigned char *at = (const unsigned char *)name; *at && !out->overflowed; at++) {
		bool open = out->data[out->len - 1] != '-';
		if (open &&
		    (!isalpha(*at) || (isupper(*at) && (islower(at[-1]) || islower(at[1])))))
			buf_add_char(out, '-');
		if (isalpha(*at))
			buf_add_char(out, (char)tolower(*at));
	}
	buf_add_char(out, '-');
}

bool name_has_word(const char *name, const char *words)
{
	if (!name || !words)
		return false;
	auto_buf struct buf split = BUF_INIT(MAX_WORDS_BYTES);
	add_words(&split, name);
	const char *word = NULL;
	for (size_t len; (len = words_next(&words, &word));)
		for (const char *at = split.data; (at = strchr(at, '-')); at++)
			if (strncmp(at + 1, word, len) == 0 && at[len + 1] == '-')
				return true;
	return false;
}

const struct path *path_child(const struct path *parent, const char *name)
{
	if (parent && parent->depth >= MAX_PATH_DEPTH)
		parent = path_unowned(parent->name);
	const void *key[] = {parent, name};
	struct map_entry *entry = map_insert(&paths, key, sizeof(key));
	if (!entry->value) {
		struct path *path = arena_alloc(&names.keys, sizeof(*path));
		*path = (struct path){
			.parent = parent, .name = name, .depth = parent ? parent->depth + 1 : 1};
		entry->value = path;
	}
	return entry->value;
}

const struct path *path_unowned(const char *name)
{
	static const struct path *unknown;
	if (!unknown)
		unknown = path_child(NULL, NAME("?"));
	return path_child(unknown, name);
}

const struct path *path_parse(const char *text)
{
	static const char separators[] = "./:\\";
	const struct path *path = NULL;
	while (*(text += strspn(text, separators))) {
		size_t len = strcspn(text, separators);
		path = path_child(path, name_of_bytes(text, len));
		text += len;
	}
	return path ? path : path_child(NULL, NAME("?"));
}

const struct path *path_root(const struct path *path)
{
	while (path->parent)
		path = path->parent;
	return path;
}

void buf_add_path(struct buf *buf, const struct path *path, unsigned count)
{
	if (!path)
		return;
	if (count > 1 && path->parent && path->parent->name != NAME("?")) {
		buf_add_path(buf, path->parent, count - 1);
		buf_add_char(buf, '.');
	}
	buf_add_text(buf, path->name);
}
