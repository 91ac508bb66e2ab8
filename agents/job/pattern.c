#include "agents/job/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/text.h"

#define MAX_GROUPS 4

DEFINE_CLEANUP(pcre2_match_data *, pcre2_match_data_free)

static const pcre2_code *compile(const char *pattern)
{
	static struct map compiled;
	struct map_entry *entry = map_insert(&compiled, pattern, strlen(pattern));
	if (!entry->value)
		entry->value = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
					     PCRE2_MULTILINE, &(int){0}, &(PCRE2_SIZE){0}, NULL);
	if (!entry->value)
		abort();
	return entry->value;
}

static json_t *copy_groups(const char *text, const PCRE2_SIZE *spans, size_t count)
{
	json_t *groups = json_array();
	for (size_t i = 0; i < count; i++) {
		size_t len = spans[2 * i + 1] - spans[2 * i];
		auto_free char *group = utf8_clean(len ? text + spans[2 * i] : "", len);
		json_array_append_new(groups, json_string(group));
	}
	return groups;
}

/* Counts the matches, and appends them to `found` unless that is NULL. */
static size_t search(json_t *found, const char *pattern, const char *text, size_t len, size_t most)
{
	const pcre2_code *code = compile(pattern);
	CLEANUP(pcre2_match_data_free)
	pcre2_match_data *match = pcre2_match_data_create(MAX_GROUPS, NULL);
	const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(match);
	size_t count = 0;
	for (size_t at = 0; count < most && at <= len; at = MAX_OF(spans[1], at + 1), count++) {
		int groups = pcre2_match(code, (PCRE2_SPTR)text, len, at, 0, match, NULL);
		if (groups <= 0)
			break;
		if (found)
			json_array_append_new(found, copy_groups(text, spans, (size_t)groups));
	}
	return count;
}

json_t *pattern_find(const char *pattern, const char *text, size_t len, size_t most)
{
	json_t *found = json_array();
	search(found, pattern, text, len, most);
	return found;
}

size_t pattern_count(const char *pattern, const char *text, size_t len)
{
	return search(NULL, pattern, text, len, SIZE_MAX);
}

bool pattern_is_in(const char *pattern, const char *text)
{
	return search(NULL, pattern, text, strlen(text), 1) > 0;
}

const char *pattern_group(const json_t *match, size_t group)
{
	const char *text = json_string_value(json_array_get(match, group));
	return text ? text : "";
}
