#include "agents/syntax/name.h"

#include "agents/job/words.h"
#include "base/map.h"

#define MAX_PATH_DEPTH 12
#define MAX_WORDS_BYTES 256
#define FIRST_PATH_SLOTS 4096
#define GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

static struct map names;
/* Holds the hash, so that a probe touches no other path. */
struct path_slot {
	const struct path *path;
	uint64_t hash;
};

static struct {
	struct path_slot *slots;
	size_t count, capacity;
} paths;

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

uint64_t wildcard_pairs(const char *text)
{
	uint64_t pairs = 0;
	for (; text[0] && text[1]; text++)
		if (text[0] != '*' && text[1] != '*')
			pairs |= UINT64_C(1)
				 << (unsigned)(folded(text[0]) * 11 + folded(text[1])) % 64;
	return pairs;
}

static bool is_upper(char c)
{
	return c >= 'A' && c <= 'Z';
}

static bool is_lower(char c)
{
	return c >= 'a' && c <= 'z';
}

/* "getAPIKey2" becomes "get-api-key-". Gives the length. */
static size_t split_words(char out[static MAX_WORDS_BYTES], const char *name)
{
	size_t len = 0;
	for (const char *at = name; *at && len + 3 < MAX_WORDS_BYTES; at++) {
		bool open = len && out[len - 1] != '-', letter = is_lower(*at) || is_upper(*at);
		if (open && (!letter || (is_upper(*at) && (is_lower(at[-1]) || is_lower(at[1])))))
			out[len++] = '-';
		if (letter)
			out[len++] = (char)folded(*at);
	}
	if (len && out[len - 1] != '-')
		out[len++] = '-';
	out[len] = '\0';
	return len;
}

/* Whether an entry of the list is the word of `len` bytes at `split`, or that and the next few. */
static bool starts_with_entry(char *split, size_t len, const char *words)
{
	for (const char *at = words;; at++) {
		split[len] = '\0';
		at = strstr(at, split);
		split[len] = '-';
		if (!at)
			return false;
		size_t same = len;
		while (at[same] && at[same] == split[same])
			same++;
		if ((at == words || at[-1] == ' ') && (!at[same] || at[same] == ' ') &&
		    split[same] == '-')
			return true;
	}
}

bool name_has_word(const char *name, const char *words)
{
	char split[MAX_WORDS_BYTES];
	const char *end = split + (name && words ? split_words(split, name) : 0);
	for (char *at = split, *dash; at < end; at = dash + 1) {
		dash = strchr(at, '-');
		if (starts_with_entry(at, (size_t)(dash - at), words))
			return true;
	}
	return false;
}

/* The free slot, or the one with this path. The interpreter asks at nearly every step, which a map
 * of bytes is too slow for. */
static struct path_slot *find_path(const struct path *parent, const char *name, uint64_t hash)
{
	for (size_t at = hash >> 32;; at++) {
		struct path_slot *slot = &paths.slots[at & (paths.capacity - 1)];
		if (!slot->path || (slot->hash == hash && slot->path->name == name &&
				    slot->path->parent == parent))
			return slot;
	}
}

static void grow_paths(void)
{
	auto_free struct path_slot *old = paths.slots;
	size_t old_capacity = old ? paths.capacity : 0;
	paths.capacity = old ? 2 * old_capacity : FIRST_PATH_SLOTS;
	paths.slots = xcalloc(paths.capacity, sizeof(*paths.slots));
	for (size_t i = 0; i < old_capacity; i++)
		if (old[i].path)
			*find_path(NULL, NULL, old[i].hash) = old[i];
}

const struct path *path_child(const struct path *parent, const char *name)
{
	if (parent && parent->depth >= MAX_PATH_DEPTH)
		parent = path_unowned(parent->name);
	if (2 * paths.count >= paths.capacity)
		grow_paths();
	uint64_t hash = ((uintptr_t)parent * GOLDEN_RATIO ^ (uintptr_t)name) * GOLDEN_RATIO;
	struct path_slot *slot = find_path(parent, name, hash);
	if (!slot->path) {
		struct path *path = arena_alloc(&names.keys, sizeof(*path));
		*path = (struct path){
			.parent = parent, .name = name, .depth = parent ? parent->depth + 1 : 1};
		*slot = (struct path_slot){path, hash};
		paths.count++;
	}
	return slot->path;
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
