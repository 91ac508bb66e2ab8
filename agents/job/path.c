#include "agents/job/tree.h"
#include "agents/job/words.h"

const char *path_join(struct index *index, const char *folder, const char *relative)
{
	size_t len = strlen(folder);
	char *path = arena_format(&index->arena, "%s/%s", folder, relative);
	for (const char *at = relative; *at; at += strspn(at, "/")) {
		size_t size = strcspn(at, "/");
		if (size == 2 && at[0] == '.' && at[1] == '.') {
			if (!len)
				return NULL;
			const char *slash = memrchr(path, '/', len);
			len = slash ? (size_t)(slash - path) : 0;
		} else if (size > 1 || (size == 1 && *at != '.')) {
			if (len)
				path[len++] = '/';
			memcpy(path + len, at, size);
			len += size;
		}
		at += size;
	}
	path[len] = '\0';
	return path;
}

const char *path_up(struct index *index, const char *path)
{
	const char *slash = strrchr(path, '/');
	if (!slash)
		return *path ? "" : NULL;
	return arena_copy(&index->arena, path, (size_t)(slash - path));
}

bool path_is_under(const char *path, const char *folder)
{
	size_t len = strlen(folder);
	return !len || (strncmp(path, folder, len) == 0 && (path[len] == '/' || !path[len]));
}

bool path_has_suffix(const char *path, const char *suffix)
{
	size_t before = strlen(path) - strlen(suffix);
	return text_ends_with(path, suffix) && (!before || path[before - 1] == '/');
}

size_t path_folder_among(const char *path, const char *names)
{
	for (const char *at = path, *slash; (slash = strchr(at, '/')); at = slash + 1)
		if (words_contain_n(names, at, (size_t)(slash - at)))
			return (size_t)(slash - path);
	return 0;
}

size_t path_shared_depth(const char *a, const char *b)
{
	size_t depth = 0;
	for (; *a && *a == *b; a++, b++)
		depth += *a == '/';
	return depth;
}

const char *path_extension(const char *path)
{
	const char *dot = strrchr(path_name(path), '.');
	return dot ? dot + 1 : "";
}

const char *path_from_name(struct index *index, const char *name, const char *separator)
{
	char *path = arena_alloc(&index->arena, strlen(name) + 1);
	size_t step = strlen(separator);
	for (char *out = path; *name; out++) {
		bool separates = strncmp(name, separator, step) == 0;
		*out = (char)(separates ? '/' : *name);
		name += separates ? step : 1;
	}
	return path;
}
