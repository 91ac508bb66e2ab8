#include "agents/job/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/alloc.h"
#include "base/map.h"
#include "base/text.h"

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

static struct match copy_match(struct arena *arena, const char *text, const PCRE2_SIZE *spans,
			       size_t count)
{
	struct match match = {.start = text + spans[0], .end = text + spans[1]};
	for (size_t i = 1; i < PATTERN_MAX_GROUPS; i++) {
		size_t len = i < count ? spans[2 * i + 1] - spans[2 * i] : 0;
		match.groups[i] = len ? arena_copy(arena, text + spans[2 * i], len) : "";
	}
	return match;
}

/* Counts the matches, and appends them to `found` unless that is NULL. */
static size_t search(match_list *found, struct arena *arena, const char *pattern, const char *text,
		     size_t len, size_t most)
{
	if (!pattern)
		return 0;
	const pcre2_code *code = compile(pattern);
	CLEANUP(pcre2_match_data_free)
	pcre2_match_data *data = pcre2_match_data_create(PATTERN_MAX_GROUPS, NULL);
	const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(data);
	size_t count = 0, counted = 0;
	uint32_t line = 1;
	for (size_t at = 0; count < most && at <= len; at = MAX_OF(spans[1], at + 1), count++) {
		int groups = pcre2_match(code, (PCRE2_SPTR)text, len, at, 0, data, NULL);
		if (groups <= 0)
			break;
		for (; found && counted < spans[0]; counted++)
			line += text[counted] == '\n';
		if (found)
			vec_push(found, copy_match(arena, text, spans, (size_t)groups))->line =
				line;
	}
	return count;
}

void pattern_match_all(match_list *out, struct arena *arena, const char *pattern, const char *text,
		       size_t len)
{
	search(out, arena, pattern, text, len, SIZE_MAX);
}

json_t *pattern_find(const char *pattern, const char *text, size_t len, size_t most)
{
	auto_arena struct arena arena = {0};
	auto_vec match_list found = {0};
	search(&found, &arena, pattern, text, len, most);
	json_t *all = json_array();
	vec_each (match, &found) {
		json_t *groups = json_array();
		match->groups[0] =
			arena_copy(&arena, match->start, (size_t)(match->end - match->start));
		for (size_t i = 0; i < PATTERN_MAX_GROUPS; i++)
			json_array_append_new(groups, json_clean_string(match->groups[i]));
		json_array_append_new(all, groups);
	}
	return all;
}

size_t pattern_count(const char *pattern, const char *text, size_t len)
{
	return search(NULL, NULL, pattern, text, len, SIZE_MAX);
}

bool pattern_is_in(const char *pattern, const char *text)
{
	return search(NULL, NULL, pattern, text, strlen(text), 1) > 0;
}

const char *pattern_group(const json_t *match, size_t group)
{
	const char *text = json_string_value(json_array_get(match, group));
	return text ? text : "";
}
