#include "agents/job/words.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

size_t words_next(const char **cursor, const char **word)
{
	const char *at = *cursor;
	if (!at)
		return 0;
	while (*at == ' ')
		at++;
	*word = at;
	while (*at && *at != ' ')
		at++;
	*cursor = at;
	return (size_t)(at - *word);
}

bool words_contain_n(const char *words, const char *word, size_t len)
{
	for (const char *at = len && *word ? words : NULL; at && (at = strchr(at, *word)); at++) {
		if (at > words && at[-1] != ' ')
			continue;
		size_t same = 0;
		while (same < len && at[same] == word[same] && at[same] && at[same] != ' ')
			same++;
		if (same == len && (!at[len] || at[len] == ' '))
			return true;
	}
	return false;
}

bool words_contain(const char *words, const char *word)
{
	return word && words_contain_n(words, word, strlen(word));
}

bool words_match_path(const char *patterns, const char *path)
{
	const char *name = path_name(path), *word = NULL;
	size_t name_len = strlen(name);
	for (size_t len; (len = words_next(&patterns, &word));) {
		bool has_folder = memchr(word, '/', len);
		/* Most patterns start or end with a plain character that the name lacks. */
		if (!has_folder && name_len &&
		    ((isalnum((unsigned char)*word) && *word != *name) ||
		     (isalnum((unsigned char)word[len - 1]) &&
		      word[len - 1] != name[name_len - 1])))
			continue;
		auto_free char *pattern = xmemdup(word, len);
		if (has_folder ? path_matches(pattern, path) : glob_matches(pattern, name))
			return true;
	}
	return false;
}
