#include "agents/correctness/traces.h"

#include "agents/job/search.h"

#define MAX_SCANS 100
#define MAX_LINE_BYTES 200

struct trace_search {
	const struct source *home;
	const char *word;
	bool is_variable; /* the name has a sigil */
	bool has_bare_uses, is_method, found;
};

static bool follows(const char *text, const char *at, const char *before)
{
	size_t len = strlen(before);
	return (size_t)(at - text) >= len && text_starts_with(at - len, before);
}

/* Also as one of several targets, or by an index that makes it. */
static bool is_assigned(const char *after)
{
	after += strspn(after, " \t");
	size_t room = strnlen(after, MAX_LINE_BYTES);
	const char *end = memchr(after, '\n', room) ?: after + room;
	if (*after == ',' || *after == '[' || *after == ':')
		return memmem(after, (size_t)(end - after), " = ", strlen(" = ")) ||
		       memmem(after, (size_t)(end - after), " in ", strlen(" in "));
	after += strspn(after, "|&?");
	return after[0] == '=' && !(after[1] && strchr("=>~", after[1]));
}

static bool is_use(const struct trace_search *search, const char *text, const char *at)
{
	const char *after = at + strlen(search->word);
	if (search->is_method)
		return at > text && !strchr(":\"'[", at[-1]) && !follows(text, at, "def ") &&
		       !follows(text, at, "def self.") && !follows(text, at, "alias ") &&
		       !(at[-1] == '.' && is_assigned(after));
	if (at == text || is_assigned(after) || follows(text, at, "def self.") ||
	    follows(text, at, "as self.") || follows(text, at, "def "))
		return false;
	if (at[-1] == '@')
		return search->is_variable && !follows(text, at, ":@") &&
		       !follows(text, at, "\"@") && !follows(text, at, "'@");
	return at[-1] == '.' || follows(text, at, "->") || follows(text, at, "::") ||
	       (search->has_bare_uses && !strchr(":\"'[", at[-1]) && *after != ':');
}

/* Prose defines nothing, though a tag such as `@method` may. */
static bool is_in_prose(const char *text, const char *at)
{
	const char *start = at;
	while (start > text && start[-1] != '\n' && at - start < MAX_LINE_BYTES)
		start--;
	start += strspn(start, " \t");
	return (text_starts_with(start, "# ") || text_starts_with(start, "// ") ||
		text_starts_with(start, "* ")) &&
	       start < at && !memchr(start, '@', (size_t)(at - start));
}

static void search_text(struct source *source, const char *text, void *context)
{
	struct trace_search *search = context;
	const char *end = text + source_size(source);
	for (const char *at = text;
	     !search->found && (at = find_word(at, (size_t)(end - at), search->word)); at++)
		search->found = !is_use(search, text, at) && !is_in_prose(text, at);
}

static bool is_wanted(struct source *source, void *context)
{
	const struct trace_search *search = context;
	return !search->found && source != search->home &&
	       !words_contain("md rst txt po lock map svg snap", path_extension(source->path));
}

static bool find_trace(struct source *source, const char *name, bool is_method)
{
	const char *word = name + strspn(name, "$@#");
	struct trace_search search = {
		.home = source,
		.is_method = is_method,
		.word = name_of_bytes(word, strcspn(word, "?!=")),
		.is_variable = *name == '@',
		.has_bare_uses = source_language(source)->does->calls_without_parentheses};
	struct map *memo = &source->view->memo;
	auto_free char *key = xformat("trace:%d%d:%s", search.has_bare_uses, is_method, name);
	if (!map_get(memo, key)) {
		search.found = !*search.word;
		search_text(source, source_text(source), &search);
		uintptr_t scans = (uintptr_t)map_get(memo, "trace:") + !search.found;
		map_put(memo, "trace:", (void *)scans);
		search.found |= scans > MAX_SCANS;
		if (!search.found)
			view_search_name(source->view, search.word, is_wanted, search_text,
					 &search);
		map_put(memo, key, search.found ? "yes" : "no");
	}
	return text_equal(map_get(memo, key), "yes");
}

bool file_has_trace(struct source *source, const char *name)
{
	struct trace_search search = {.word = name};
	search_text(source, source_text(source), &search);
	return search.found;
}

bool name_has_trace(struct source *source, const char *name)
{
	return find_trace(source, name, false);
}

bool name_may_be_method(struct source *source, const char *name)
{
	return find_trace(source, name, true);
}
