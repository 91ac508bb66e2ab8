#include "agents/flow/glance.h"

#include <ctype.h>

#include "agents/code/mentions.h"

/* A word as plain as `call` counts only beside its framework's name. */
static bool finds_word(const struct map *words, const char *text)
{
	auto_map struct map judged = {0};
	const char *word = NULL, *rest = text;
	for (size_t len; (len = text_next_word(&rest, &word));) {
		const struct map_entry *named = map_find(words, word, len);
		if (!named || map_find(&judged, word, len))
			continue;
		for (const struct pattern *pattern = named->value; pattern; pattern = pattern->next)
			if (!pattern->rule->mentions ||
			    text_has_word(text, pattern->rule->mentions))
				return true;
		map_insert(&judged, word, len);
	}
	return false;
}

bool glance_finds_source(const struct rules *rules, const char *text)
{
	return finds_word(&rules->source_words, text);
}

bool glance_finds_request(const struct rules *rules, const char *text)
{
	return finds_word(&rules->request_words, text);
}

static bool is_critical_in(const struct rules *rules, const struct pattern *pattern,
			   const char *text)
{
	const struct rule *rule = pattern->rule;
	if (rule->kind != RULE_SINK || rule->role != ROLE_DANGER ||
	    rule->flaw->from[FROM_REQUEST] != SEVERITY_CRITICAL ||
	    (rule->severity >= 0 && rule->severity < SEVERITY_CRITICAL) ||
	    (rule->mentions && !text_has_word(text, rule->mentions)))
		return false;
	/* An object's type need not be written, but a module must be. */
	const struct path *owner = pattern->path->parent;
	return !owner || rules->does->enforces_declared_types || owner->parent ||
	       isupper((unsigned char)*owner->name) || strchr(owner->name, '*') ||
	       text_has_word(text, owner->name);
}

bool glance_finds_critical_sink(const struct rules *rules, const char *part, const char *text)
{
	auto_map struct map judged = {0};
	const char *word = NULL;
	for (size_t len; (len = text_next_word(&part, &word));) {
		const struct map_entry *named = map_find(&rules->by_name, word, len);
		/* Titles are full of such words. Only a language's own need no brackets. */
		bool is_call = *part == '(' || rules->does->calls_without_parentheses;
		struct map_entry *seen = named ? map_insert(&judged, word, len + is_call) : NULL;
		if (!seen || seen->value)
			continue;
		seen->value = seen;
		for (const struct pattern *pattern = named->value; pattern; pattern = pattern->next)
			if ((is_call || !pattern->path->parent) &&
			    is_critical_in(rules, pattern, text))
				return true;
	}
	return false;
}
