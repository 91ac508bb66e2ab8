#include "agents/code/definers.h"

#include <ctype.h>

#include "agents/code/role.h"
#include "agents/job/memo.h"
#include "agents/job/search.h"
#include "agents/job/words.h"
#include "agents/lang/lexicon.h"
#include "agents/syntax/scoping.h"

/* Past this many names, one scan of all that is left is cheaper. */
#define MAX_SEARCHES 1000
#define MAX_LEADING_WORDS 6
#define MAX_HEADING_BYTES 300
#define MAX_PARAMETERS_BYTES 4000

/* Of one family in one view. */
struct progress {
	unsigned questions;
	bool is_scanned[]; /* for each file */
};

struct scan {
	struct progress *progress;
	enum family family;
	struct source *source;
	const struct lexicon *lexicon;
	bool reopens_classes;
};

/* A subtype is kept under a '<' and its supertype's name. */
static void define(const struct scan *scan, const char *key, size_t len, const char *subtype)
{
	struct view *view = scan->source->view;
	struct map_entry *entry = map_insert(&view->definers[scan->family], key, len);
	const struct definer *last = entry->value;
	if (last && last->source == scan->source && !subtype)
		return;
	struct definer *definer = arena_alloc(&view->index->arena, sizeof(*definer));
	*definer = (struct definer){scan->source, subtype ? subtype : entry->key, last};
	entry->value = definer;
}

static size_t next_word(const char **at, const char *end)
{
	while (*at < end && !is_word_byte(**at))
		++*at;
	size_t len = 0;
	while (*at + len < end && is_word_byte((*at)[len]))
		len++;
	return len;
}

/* The supertypes follow the name, and go on over lines until the body opens. */
static void scan_supertypes(const struct scan *scan, const char *name, size_t name_len,
			    const char *end)
{
	const char *at = name + name_len, *subtype = NULL;
	/* A primary constructor's parameters are no supertypes. */
	const char *open = at + strcspn(at, "(:{\n");
	if (scan->lexicon->slash_comments && *open == '(') {
		size_t room = strnlen(open, MAX_PARAMETERS_BYTES);
		at = open + 1;
		for (int depth = 1; depth && at < open + room; at++)
			depth += (*at == '(') - (*at == ')');
		end = at + strcspn(at, ";\n");
	}
	const char *body = scan->lexicon->slash_comments
				   ? memchr(at, '{', strnlen(at, MAX_HEADING_BYTES))
				   : NULL;
	end = body && !memchr(at, ';', (size_t)(body - at)) ? body : end;
	for (size_t len; (len = next_word(&at, end)); at += len) {
		if (!isupper((unsigned char)*at))
			continue;
		subtype = subtype ? subtype
				  : arena_copy(&scan->source->view->index->arena, name, name_len);
		auto_free char *key = xformat("<%.*s", (int)len, at);
		define(scan, key, len + 1, subtype);
	}
}

static void scan_heading(const struct scan *scan, const char *at, const char *end, bool is_type)
{
	at += strspn(at, " \t");
	if (*at == '(' && scan->lexicon->receiver_precedes_name)
		at += strcspn(at, ")\n");
	if (text_starts_with(at, "self."))
		at += strlen("self.");
	if (is_type && (text_starts_with(at, "class ") || text_starts_with(at, "struct ")))
		at = strchr(at, ' ');
	size_t len = next_word(&at, end);
	while (len && at[len] == ':' && at[len + 1] == ':') {
		define(scan, at, len, NULL);
		at += len;
		len = next_word(&at, end);
	}
	if (len)
		define(scan, at, len, NULL);
	if (len && is_type)
		scan_supertypes(scan, at, len, end);
}

static void scan_keywordless(const struct scan *scan, const char *line, const char *end)
{
	bool at_margin = scan->lexicon->keywordless_functions == FUNCTIONS_AT_MARGIN;
	const char *open = memchr(line, '(', (size_t)(end - line));
	if (!open || (at_margin ? !is_word_byte(*line) || open[strcspn(open, ";{\n")] == ';'
				: !memchr(open, '{', (size_t)(end - open))))
		return;
	const char *assign = at_margin ? NULL : memchr(line, '=', (size_t)(open - line));
	const char *stop = assign ? assign : open;
	while (stop > line && stop[-1] == ' ')
		stop--;
	const char *name = stop;
	while (name > line && is_word_byte(name[-1]))
		name--;
	if (name < stop && (assign || name == line || name[-1] != '.'))
		define(scan, name, (size_t)(stop - name), NULL);
}

/* Where functions start with their result's type, `struct` more often uses one than defines it. */
static bool defines_type(const struct scan *scan, const char *word, const char *end)
{
	return scan->lexicon->keywordless_functions != FUNCTIONS_AT_MARGIN ||
	       strcspn(word, "(;*=\n") >= (size_t)(end - word);
}

/* As in `Point = Struct.new(:x)`. It is kept under a '=' and its name. */
static void scan_made_class(const struct scan *scan, const char *at, const char *end)
{
	const char *name = at;
	size_t len = next_word(&name, end);
	while (len && text_starts_with(name + len, "::")) {
		name += len;
		len = next_word(&name, end);
	}
	if (len && name[len + strspn(name + len, " \t")] == '=') {
		auto_free char *key = xformat("=%.*s", (int)len, name);
		define(scan, key, len + 1, NULL);
	}
}

/* As in `static bool IsBlank<T>(this T text)`. It is kept under a '+' and its name. */
static void scan_extensions(const struct scan *scan, const char *text)
{
	for (const char *at = text; (at = strstr(at, "this ")); at++) {
		const char *end = at;
		while (end > text && isspace((unsigned char)end[-1]))
			end--;
		if (end == text || *--end != '(' || !is_word_byte(at[strlen("this ")]))
			continue;
		if (end > text && end[-1] == '>')
			end = memrchr(end - MIN_OF(end - text, MAX_HEADING_BYTES), '<',
				      (size_t)MIN_OF(end - text, MAX_HEADING_BYTES))
				      ?: end;
		const char *name = end;
		while (name > text && is_word_byte(name[-1]))
			name--;
		auto_free char *key = xformat("+%.*s", (int)(end - name), name);
		define(scan, key, strlen(key), NULL);
	}
}

enum word_kind {
	WORD_OTHER,
	WORD_OF_TYPE,
	WORD_OF_FUNCTION,
	WORD_MODIFIER,
};

static enum word_kind kind_of(const char *word, size_t len)
{
	static const char *const lists[] = {
		[WORD_OF_TYPE] = "class interface trait module struct record enum object",
		[WORD_OF_FUNCTION] = "def function func fun fn type",
		[WORD_MODIFIER] = "public private protected static final abstract export default "
				  "async pub crate "
				  "unsafe sealed readonly open internal data override suspend "
				  "partial file ref"};
	static struct map kinds;
	for (size_t kind = kinds.entries.len ? 0 : COUNT_OF(lists); kind-- > 0;) {
		const char *cursor = lists[kind], *each = NULL;
		for (size_t size; (size = words_next(&cursor, &each));)
			map_insert(&kinds, each, size)->value = (void *)kind;
	}
	const struct map_entry *entry = map_find(&kinds, word, len);
	return entry ? (enum word_kind)(uintptr_t)entry->value : WORD_OTHER;
}

static void scan_line(const struct scan *scan, const char *line, const char *end)
{
	const char *at = line;
	while (*at == ' ' || *at == '\t')
		at++;
	if (*at == '<' && text_starts_with(at, "<?php "))
		at += strlen("<?php") + strspn(at + strlen("<?php"), " \t");
	if (scan->reopens_classes && isupper((unsigned char)*at))
		scan_made_class(scan, at, end);
	bool annotated = *at == '@';
	for (unsigned i = 0; i < MAX_LEADING_WORDS && (i || annotated || is_word_byte(*at)); i++) {
		size_t len = next_word(&at, end);
		enum word_kind kind = kind_of(at, len);
		bool is_type = kind == WORD_OF_TYPE && defines_type(scan, at, end);
		if (is_type || kind == WORD_OF_FUNCTION) {
			scan_heading(scan, at + len, end, is_type);
			return;
		}
		if (!annotated && kind != WORD_MODIFIER)
			break;
		at += len;
	}
	if (scan->lexicon->keywordless_functions)
		scan_keywordless(scan, line, end);
}

static bool is_scanned(struct source *source, void *context)
{
	const struct scan *scan = context;
	return !scan->progress->is_scanned[source - source->view->sources] &&
	       source_is_own_code(source, scan->family) && !source_is_in_test_suite(source);
}

static void scan_source(struct source *source, const char *text, void *context)
{
	struct scan *scan = context;
	scan->source = source;
	scan->progress->is_scanned[source - source->view->sources] = true;
	scan->lexicon = source_language(source)->lexicon;
	const struct scoping *rules = source_language(source)->scoping;
	scan->reopens_classes = rules && rules->reopens_classes;
	if (source_does(source)->has_static_extensions)
		scan_extensions(scan, text);
	for (const char *line = text; *line;) {
		const char *end = strchrnul(line, '\n');
		scan_line(scan, line,
			  end - line > MAX_HEADING_BYTES ? line + MAX_HEADING_BYTES : end);
		line = end + (*end != '\0');
	}
}

static int by_source(const void *a, const void *b)
{
	const struct definer *left = *(struct definer *const *)a,
			     *right = *(struct definer *const *)b;
	return left->source != right->source
		       ? (left->source < right->source) - (left->source > right->source)
		       : strcmp(left->name, right->name);
}

/* Files are scanned in the order of the questions, and an answer must not depend on that. */
static const struct definer *put_in_order(struct view *view, const struct definer *first)
{
	auto_vec VEC(const struct definer *) all = {0};
	for (; first; first = first->next)
		vec_push(&all, first);
	vec_sort(&all, by_source);
	struct definer *copies = arena_alloc(&view->index->arena, all.len * sizeof(*copies));
	for (size_t i = 0; i < all.len; i++)
		copies[i] = (struct definer){all.items[i]->source, all.items[i]->name,
					     i + 1 < all.len ? &copies[i + 1] : NULL};
	return all.len ? copies : NULL;
}

const struct definer *view_definers(struct view *view, enum family family, const char *name)
{
	struct map *definers = &view->definers[family];
	struct progress *progress = map_get(definers, "");
	if (!progress) {
		progress = arena_alloc(&view->index->arena, sizeof(*progress) + view->count);
		map_put(definers, "", progress);
	}
	const struct map_entry *answered = view_memo(view, "definers", family, name, strlen(name));
	if (answered->value || !*name)
		return answered->value == progress ? NULL : answered->value;
	struct scan scan = {.family = family, .progress = progress};
	if (++progress->questions < MAX_SEARCHES)
		view_search_name(view, name, is_scanned, scan_source, &scan);
	else if (progress->questions == MAX_SEARCHES)
		view_scan(view, is_scanned, scan_source, &scan);
	const struct definer *answer = put_in_order(view, map_get(definers, name));
	/* The progress stands for an answer of none. */
	view_memo(view, "definers", family, name, strlen(name))->value =
		answer ? (void *)answer : progress;
	return answer;
}

bool view_assigns_constant(struct view *view, enum family family, const char *name)
{
	auto_free char *key = xformat("=%s", name);
	return view_definers(view, family, key);
}

/* Puts the type and those below it among the keys. `files` may be NULL. */
static void find_subtypes(struct view *view, enum family family, const char *name,
			  struct map *types, sources *files)
{
	map_put(types, name, NULL);
	for (size_t i = 0; i < types->entries.len; i++) {
		auto_free char *key = xformat("<%s", types->entries.items[i].key);
		for (const struct definer *subtype = view_definers(view, family, key); subtype;
		     subtype = subtype->next) {
			map_put(types, subtype->name, NULL);
			if (files)
				vec_push(files, subtype->source);
		}
	}
}

void view_subtypes(struct view *view, enum family family, const char *name, sources *out)
{
	auto_map struct map types = {0};
	find_subtypes(view, family, name, &types, out);
	sources_sort_unique(out);
}

bool view_is_subtype(struct view *view, enum family family, const char *type, const char *name)
{
	auto_map struct map types = {0};
	find_subtypes(view, family, name, &types, NULL);
	return map_find(&types, type, strlen(type));
}

/* A definition has a keyword, a modifier or a type before its name, or else opens its line and a
 * block. */
static bool starts_method(const char *text, const char *name, size_t len)
{
	const char *end = name;
	while (end > text && (end[-1] == ' ' || end[-1] == '\t'))
		end--;
	const char *word = end;
	while (word > text && is_word_byte(word[-1]))
		word--;
	if (word < end)
		return kind_of(word, (size_t)(end - word)) == WORD_OF_FUNCTION ||
		       (strchr("(<", name[len]) &&
			!words_contain_n("return await new else throw yield if and or not in", word,
					 (size_t)(end - word)));
	if (end > text && !strchr("\n{}", end[-1]))
		return end < name && strchr(">]?", end[-1]) && name[len] == '(';
	const char *stop = name + strcspn(name, "{;\n");
	return strchr("(<", name[len]) && (*stop == '{' || stop[-1] == '(');
}

bool source_may_define_method(struct source *source, const char *name)
{
	const char *text = source_text(source), *end = text + source_size(source);
	size_t len = strlen(name);
	for (const char *at = text; (at = find_word(at, (size_t)(end - at), name)); at += len)
		if (starts_method(text, at, len))
			return true;
	return false;
}
