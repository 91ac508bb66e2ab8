#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

const char *path_name(const char *path)
{
	const char *slash = strrchr(path, '/');
	return slash ? slash + 1 : path;
}

char *path_parent(const char *path)
{
	const char *slash = strrchr(path, '/');
	return xmemdup(path, slash ? (size_t)(slash - path) : 0);
}

/* The length of the pattern's first element that matches one character. */
static size_t element_length(const char *pattern)
{
	if (pattern[0] == '\\' && pattern[1])
		return 2;
	const char *close = pattern[0] == '[' && pattern[1] ? strchr(pattern + 2, ']') : NULL;
	return close ? (size_t)(close - pattern) + 1 : 1;
}

static bool element_matches(const char *element, size_t len, char c)
{
	if (len <= 2)
		return len == 1 && element[0] == '?' ? c != '/' : c == element[len - 1];
	bool negated = element[1] == '!' || element[1] == '^', found = false;
	for (size_t i = negated ? 2 : 1; i < len - 1; i++) {
		char low = element[i];
		if (element[i + 1] == '-' && i + 2 < len - 1)
			i += 2;
		found |= c >= low && c <= element[i];
	}
	return c != '/' && found != negated;
}

/* Advances reach[i], "the pattern so far matches the first i bytes", over a run of stars. Tracking
 * every position at once keeps hostile patterns from backtracking. */
static const char *advance_stars(const char *pattern, const char *text, size_t len, bool *reach)
{
	size_t stars = strspn(pattern, "*");
	bool whole_folders = stars > 1 && pattern[stars] == '/', open = reach[0];
	for (size_t i = 1; i <= len; i++) {
		if (stars == 1 && text[i - 1] == '/')
			open = false;
		reach[i] |= open && (!whole_folders || text[i - 1] == '/');
		open |= reach[i];
	}
	return pattern + stars + whole_folders;
}

/* Consumes the pattern, given where it may start. */
static void advance(const char *pattern, const char *text, size_t len, bool *reach)
{
	while (*pattern && memchr(reach, true, len + 1)) {
		if (*pattern == '*') {
			pattern = advance_stars(pattern, text, len, reach);
			continue;
		}
		size_t element = element_length(pattern);
		for (size_t i = len; i > 0; i--)
			reach[i] = reach[i - 1] && element_matches(pattern, element, text[i - 1]);
		reach[0] = false;
		pattern += element;
	}
}

bool glob_matches(const char *pattern, const char *text)
{
	size_t len = strlen(text);
	auto_free bool *reach = xcalloc(len + 1, sizeof(*reach));
	reach[0] = true;
	advance(pattern, text, len, reach);
	return reach[len];
}

bool path_matches(const char *pattern, const char *path)
{
	const char *slash = strchr(pattern, '/');
	bool any_depth = !slash || !slash[1], folder_only = text_ends_with(pattern, "/");
	pattern += text_starts_with(pattern, "./") ? 2 : *pattern == '/';
	if (!*pattern)
		return false;

	size_t len = strlen(path);
	auto_free bool *reach = xcalloc(len + 1, sizeof(*reach));
	reach[0] = true;
	for (size_t i = 1; any_depth && i <= len; i++)
		reach[i] = path[i - 1] == '/';
	advance(pattern, path, len, reach);
	for (size_t i = 0; i <= len; i++)
		if (reach[i] && (folder_only || i == len || path[i] == '/'))
			return true;
	return false;
}
