#include "agents/job/words.h"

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
	auto_free char *copy = xstrdup(patterns);
	char *rest = copy;
	for (char *pattern = strsep(&rest, " "); pattern; pattern = strsep(&rest, " "))
		if (strchr(pattern, '/') ? path_matches(pattern, path)
					 : glob_matches(pattern, path_name(path)))
			return true;
	return false;
}
