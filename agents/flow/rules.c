/* Matching paths against the rules' patterns. */
#include "agents/flow/rules.h"

#include <ctype.h>

#include "agents/job/words.h"
#include "base/text.h"

#define CWE_LOG_INJECTION 117
#define CWE_SSRF 918
#define MAX_PATTERN_BYTES 4096
#define MAX_EXPANSIONS 2000

struct rules *rules_new(enum family family)
{
	static unsigned last_id;
	struct rules *rules = xcalloc(1, sizeof(*rules));
	rules->id = ++last_id;
	for (size_t i = 0; i < LANGUAGE_COUNT && !rules->does; i++)
		if (languages[i]->family == family)
			rules->does = languages[i]->does;
	rules->data_flaws = ALL_FRAGMENTS;
	return rules;
}

void rules_free(struct rules *rules)
{
	if (!rules)
		return;
	map_release(&rules->by_name);
	map_release(&rules->wild_by_name);
	map_release(&rules->carriers);
	map_release(&rules->source_holders);
	map_release(&rules->source_words);
	map_release(&rules->request_words);
	map_release(&rules->record_words);
	map_release(&rules->regexes);
	map_release(&rules->shell_words);
	arena_release(&rules->arena);
	free(rules);
}

const struct flaw *rules_flaw(const struct rules *rules, const char *name)
{
	for (size_t i = 0; i < rules->flaw_count; i++)
		if (text_equal(rules->flaws[i].name, name))
			return &rules->flaws[i];
	return NULL;
}

static void note_source_holder(struct rules *rules, const struct path *owner,
			       const struct rule *rule)
{
	/* A name that needs more evidence, such as `entry`, counts only as a variable's. */
	const char *unqualified =
		rule->mentions && !rules->does->enforces_declared_types ? "?" : "";
	bool is_qualified = owner->parent && !strchr(owner->parent->name, '*');
	auto_free char *key =
		xformat("%s.%s", is_qualified ? owner->parent->name : unqualified, owner->name);
	map_put(&rules->source_holders, owner->name, rules);
	map_put(&rules->source_holders, key, rules);
}

static void add_word(struct rules *rules, struct map *words, const char *word,
		     const struct path *path, const struct rule *rule)
{
	struct map_entry *entry = map_insert(words, word, strlen(word));
	struct pattern *last = entry->value;
	if (last && last->rule == rule)
		return;
	struct pattern *pattern = entry->value = arena_alloc(&rules->arena, sizeof(*pattern));
	*pattern = (struct pattern){.path = path, .rule = rule, .next = last};
}

static void note_words(struct rules *rules, const struct path *path, const struct rule *rule)
{
	/* What a name means in a template, it does not mean in code. */
	if (rule->files && !rule->own && rule->kind == RULE_SOURCE)
		return;
	const struct path *owner =
		path->parent && !strchr(path->parent->name, '*') ? path->parent : NULL;
	bool input = rule->kind == RULE_SOURCE && rule->origin != FROM_RANDOM;
	/* An owner that needs more evidence, such as `node`, is mostly something else. */
	bool output = rule->kind == RULE_SINK && !rule->mentions &&
		      rule->flaw->cwe != CWE_LOG_INJECTION &&
		      (rule->flaw->at_start || rule->shape == SHAPE_HTML);
	if (owner && (input || output))
		map_put(&rules->carriers, owner->name, rules);
	/* With no types to tell, what takes the answer may hold the request too. */
	if (owner && (input || (output && rule->flaw->cwe != CWE_SSRF &&
				!rules->does->enforces_declared_types)))
		note_source_holder(rules, owner, rule);
	bool handler =
		rule->kind == RULE_HANDLER && rule->event != ON_CALL && rule->event != ON_METHOD;
	const char *word = input && owner ? owner->name : path->name;
	if (rule->kind == RULE_READ ||
	    (rule->kind == RULE_SINK && rule->flaw->cwe == CWE_SQL_INJECTION))
		map_put(&rules->record_words, path->name, rules);
	if (input || handler)
		add_word(rules, &rules->source_words, word, path, rule);
	if (handler || (input && rule->origin == FROM_REQUEST))
		add_word(rules, &rules->request_words, word, path, rule);
	if (rule->kind == RULE_SINK && rule->role == ROLE_DANGER &&
	    rule->flaw->from[FROM_PARAMETER] >= 0)
		map_put(&rules->shell_words, path->name, rules);
}

static void add_expanded(struct rules *rules, const char *text, const struct rule *rule)
{
	struct pattern *pattern = arena_alloc(&rules->arena, sizeof(*pattern));
	*pattern = (struct pattern){.path = path_parse(text), .rule = rule};
	const char *name = pattern->path->name;
	if (strchr(name, '*')) {
		pattern->pairs = wildcard_pairs(name);
		pattern->next = rules->wild;
		rules->wild = pattern;
	} else {
		struct map_entry *entry = map_insert(&rules->by_name, name, strlen(name));
		pattern->next = entry->value;
		entry->value = pattern;
	}
	note_words(rules, pattern->path, rule);
}

static bool expand(struct rules *rules, struct buf *done, const char *rest, const struct rule *rule,
		   unsigned *room)
{
	size_t plain = strcspn(rest, "{");
	buf_add(done, rest, plain);
	if (!rest[plain]) {
		if (!*room || !done->len || strpbrk(buf_text(done), "} ,"))
			return false;
		--*room;
		add_expanded(rules, buf_text(done), rule);
		return true;
	}
	const char *close = strchr(rest + plain, '}');
	size_t kept = done->len;
	for (const char *at = rest + plain; close && at < close;) {
		at += 1 + strspn(at + 1, " \n");
		size_t len = strcspn(at, ",}");
		buf_truncate(done, kept);
		buf_add(done, at, len);
		if (!expand(rules, done, close + 1, rule, room))
			return false;
		at += len;
	}
	return close != NULL;
}

bool rules_add_pattern(struct rules *rules, const char *pattern, const struct rule *rule)
{
	auto_buf struct buf done = BUF_INIT(MAX_PATTERN_BYTES);
	unsigned room = MAX_EXPANSIONS;
	return strlen(pattern) < MAX_PATTERN_BYTES && expand(rules, &done, pattern, rule, &room);
}

static bool name_fits(const char *pattern, const char *name)
{
	return pattern == name || (strchr(pattern, '*') && wildcard_matches(pattern, name));
}

/* A pattern fits the end of a path. One name alone must be the whole path, so that `eval` is not
 * `model.eval`, unless it has a wildcard or is the repository's own. */
static bool pattern_fits(const struct pattern *pattern, const struct path *path)
{
	const struct path *want = pattern->path;
	if (!want->parent && path->parent && !pattern->rule->own && !strchr(want->name, '*'))
		return false;
	for (; want; want = want->parent, path = path->parent)
		if (!path || !name_fits(want->name, path->name))
			return false;
	return true;
}

typedef VEC(const struct rule *) rule_list;

static void collect(rule_list *found, const struct pattern *pattern, const struct path *path)
{
	for (; pattern; pattern = pattern->next)
		if (pattern_fits(pattern, path) &&
		    (!found->len || found->items[found->len - 1] != pattern->rule))
			vec_push(found, pattern->rule);
}

/* Those of the patterns with a wildcard whose last name fits. Many paths end in one name. */
static const struct pattern *wild_patterns_for(struct rules *rules, const char *name)
{
	static struct pattern end;
	struct map_entry *entry =
		map_insert(&rules->wild_by_name, (const void *)&name, sizeof(name));
	if (!entry->value) {
		struct pattern *first = &end, **last = &first;
		uint64_t pairs = wildcard_pairs(name);
		for (const struct pattern *wild = rules->wild; wild; wild = wild->next) {
			if (wild->pairs & ~pairs || !wildcard_matches(wild->path->name, name))
				continue;
			*last = arena_alloc(&rules->arena, sizeof(**last));
			**last = (struct pattern){.path = wild->path, .rule = wild->rule};
			last = &(*last)->next;
		}
		entry->value = first;
	}
	return entry->value == &end ? NULL : entry->value;
}

const struct rule *const *rules_matching(struct rules *rules, const struct path *path)
{
	static const struct rule *const none[] = {NULL};
	if (!path)
		return none;
	if (path->matched_for == rules->id)
		return path->matches;

	auto_vec rule_list found = {0};
	collect(&found, wild_patterns_for(rules, path->name), path);
	collect(&found, map_get(&rules->by_name, path->name), path);
	struct path *cache = (struct path *)path;
	cache->matched_for = rules->id;
	cache->matches = none;
	if (!found.len)
		return none;
	const struct rule **matches = arena_alloc(&rules->arena, (found.len + 1) * sizeof(void *));
	/* Sources go first, so that a sanitiser can make an exception to a wide one. */
	size_t count = 0;
	for (int is_source = 1; is_source >= 0; is_source--)
		for (size_t i = found.len; i-- > 0;)
			if ((found.items[i]->kind == RULE_SOURCE) == is_source)
				matches[count++] = found.items[i];
	cache->matches = matches;
	return matches;
}

/* A declared type may give a value another path later, unless it is a library's own. */
static bool keeps_its_path(const struct rules *rules, const struct path *path)
{
	if (!rules->does->enforces_declared_types)
		return !isupper((unsigned char)*path->name);
	return path->parent && !path->parent->parent && islower((unsigned char)*path->parent->name);
}

static bool may_hold_source(const struct rules *rules, const struct path *path)
{
	if (!map_get(&rules->source_holders, path->name))
		return false;
	auto_free char *key = xformat("%s.%s", path->parent ? path->parent->name : "", path->name);
	return !keeps_its_path(rules, path) || map_get(&rules->source_holders, key) ||
	       map_get(&rules->source_holders, strchr(key, '.'));
}

bool rules_is_carrier(const struct rules *rules, const struct path *path)
{
	if (path && path->judged_for != rules->id) {
		struct path *cache = (struct path *)path;
		cache->judged_for = rules->id;
		cache->is_carrier = map_get(&rules->carriers, path->name);
		cache->is_empty_carrier = cache->is_carrier && !may_hold_source(rules, path);
	}
	return path && path->is_carrier;
}

bool rules_is_empty_carrier(const struct rules *rules, const struct path *path)
{
	return rules_is_carrier(rules, path) && path->is_empty_carrier;
}

flaw_set flaws_needing(const struct rules *rules, const char *text)
{
	flaw_set marked = 0;
	for (size_t i = 0; i < rules->flaw_count; i++) {
		const char *cursor = rules->flaws[i].markers, *word = NULL;
		for (size_t len; cursor && (len = words_next(&cursor, &word));)
			if (strchr(text, *word) && memmem(text, strlen(text), word, len))
				marked |= rules->flaws[i].bit;
	}
	return marked;
}
