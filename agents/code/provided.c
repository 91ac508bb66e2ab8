/* Names that one file gives to others with no import: a scan of words, which errs towards more. */
#include <ctype.h>
#include <fnmatch.h>

#include "agents/code/lookup.h"
#include "agents/code/mentions.h"
#include "agents/job/search.h"
#include "agents/lang/template/template.h"

#define SERVER_MODULES "child_process cluster crypto express fs http https net os path stream util"

struct scan {
	struct view *view;
	const struct language *language;
	bool *is_scanned; /* for each file */
};

bool patterns_match(const char *patterns, const char *text)
{
	const char *cursor = patterns ? patterns : "", *word = NULL;
	for (size_t len; (len = words_next(&cursor, &word));) {
		if (*word != '*' && *word != *text)
			continue;
		auto_free char *pattern = xmemdup(word, len);
		if (fnmatch(pattern, text, 0) == 0)
			return true;
	}
	return false;
}

static struct map_entry *memo(const struct scan *scan, const char *topic, const char *word,
			      size_t len, bool adds)
{
	auto_free char *key = xformat("%s:%d:%.*s", topic, scan->language->family, (int)len, word);
	return adds ? map_insert(&scan->view->memo, key, strlen(key))
		    : map_find(&scan->view->memo, key, strlen(key));
}

/* A component's script is a module, so it gives no globals. */
static bool is_page(const struct scan *scan, const struct source *source)
{
	return scan->language->scoping->declares_exports &&
	       (template_is_page(source->path) || template_is_known(source->path)) &&
	       !template_is_component(source->path);
}

static bool is_scanned(struct source *source, void *context)
{
	const struct scan *scan = context;
	const struct scoping *rules = scan->language->scoping;
	return !scan->is_scanned[source - scan->view->sources] &&
	       (source_is(source, scan->language->family) || is_page(scan, source) ||
		patterns_match(rules->providing_files, path_name(source->path)));
}

static bool is_assigned_at(const char *after)
{
	after += strspn(after, " |?");
	return after[0] == '=' && after[1] != '=' && after[1] != '>';
}

static void add_giver(struct map_entry *entry, struct source *source)
{
	struct source_link *first = entry->value;
	if (first && first->source == source)
		return;
	struct source_link *link = entry->value =
		arena_alloc(&source->view->index->arena, sizeof(*link));
	*link = (struct source_link){source, first};
}

/* Where a page's script stands, since what a function declares is not global. */
struct nesting {
	unsigned depth; /* of braces, from the outermost function's body */
	bool awaits_body, is_in_script;
};

static void follow_nesting(struct nesting *nesting, const char *at)
{
	if (text_starts_with(at, "<script") || text_starts_with(at, "</script"))
		*nesting = (struct nesting){.is_in_script = at[1] != '/'};
	else if (*at == '{' && (nesting->depth || nesting->awaits_body))
		*nesting = (struct nesting){nesting->depth + 1, false, nesting->is_in_script};
	else if (*at == '}' && nesting->depth)
		nesting->depth--;
	else if (text_starts_with(at, "=> {"))
		nesting->awaits_body = true;
}

/* Whether the file gets at the built-in names as a whole, and so may add any that it spells. */
static bool may_add_builtins(const struct scoping *rules, const char *text)
{
	static const char *const shapes[] = {"setattr(%s", "vars(%s)", "%s.__dict__", "%s as ",
					     "%s.update("};
	const char *cursor = rules->passes_receiver ? rules->global_objects : "", *word = NULL;
	for (size_t len; (len = words_next(&cursor, &word));)
		for (size_t i = 0; i < COUNT_OF(shapes); i++) {
			const char *gap = strchr(shapes[i], '%');
			auto_free char *sign = xformat("%.*s%.*s%s", (int)(gap - shapes[i]),
						       shapes[i], (int)len, word, gap + 2);
			if (strstr(text, sign))
				return true;
		}
	return rules->passes_receiver && strstr(text, "gettext") && strstr(text, ".install(");
}

static void scan_source(struct source *source, const char *text, void *context)
{
	const struct scan *scan = context;
	const struct scoping *rules = scan->language->scoping;
	scan->is_scanned[source - scan->view->sources] = true;
	bool all = patterns_match(rules->providing_files, path_name(source->path)),
	     in_page = is_page(scan, source);
	/* An attribute's `let item` is the template's own. */
	bool is_markup =
		text_equal(path_extension(source->path), "html") && strstr(text, "=\"let ");
	bool is_script = rules->declares_exports && !strstr(text, "import ") &&
			 !strstr(text, "require(") && !strstr(text, "export ") &&
			 (!all || !strstr(text, WHOLE_MODULE));
	/* A file of types declares globals only where it says so, or if it is no module. */
	bool is_types = patterns_match(rules->type_files, path_name(source->path)),
	     declares_all = is_types && (is_script || strstr(text, "declare global") ||
					 strstr(text, "as namespace")),
	     has_own_self = strstr(text, "self = "), adds_builtins = may_add_builtins(rules, text);
	const char *last = text, *listed_until = text;
	const char *owner = text; /* the word before the last */
	size_t last_len = 0, owner_len = 0;
	struct nesting nesting = {0};
	for (const char *at = text; *at;) {
		size_t len = 0;
		while (is_word_byte(at[len]))
			len++;
		if (!len) {
			if (in_page)
				follow_nesting(&nesting, at);
			at++;
			continue;
		}
		nesting.awaits_body |= in_page && words_contain_n("function", at, len);
		bool is_field = at > text && (at[-1] == '.' || at[-1] == '>'),
		     is_quoted =
			     at > text && (at[-1] == '\'' || at[-1] == '"') && at[len] == at[-1];
		bool follows_keyword = words_contain_n(
			"var let const function class namespace enum", last, last_len);
		bool is_listed = is_types ? follows_keyword && declares_all
					  : all && (is_quoted || at[len] == ':');
		if (follows_keyword && !is_types &&
		    ((in_page && !nesting.depth && (nesting.is_in_script || !is_markup)) ||
		     (is_script && (last == text || last[-1] == '\n'))))
			memo(scan, "page", at, len, true);
		if (follows_keyword && words_contain_n("export", owner, owner_len))
			memo(scan, "exported", at, len, true);
		if (is_listed || at < listed_until ||
		    (adds_builtins &&
		     (is_quoted || at[len] == '=' || (is_field && is_assigned_at(at + len)))) ||
		    ((is_field || is_quoted) &&
		     words_contain_n(rules->global_objects, last, last_len) &&
		     !(has_own_self && words_contain_n("self", last, last_len))))
			memo(scan, "global", at, len, true);
		if ((is_field && is_assigned_at(at + len) &&
		     !words_contain_n("self this $this", last, last_len)) ||
		    (is_quoted && at - text > 2 && at[-3] == ',' &&
		     memmem(last - MIN_OF(last - text, 16), (size_t)MIN_OF(last - text, 16),
			    "attr(", 5)))
			add_giver(memo(scan, "member", at, len, true), source);
		/* A linter's comment, or TypeScript's `declare`, lists what is global. */
		if (at >= listed_until && rules->declares_exports && (*at == 'g' || *at == 'd') &&
		    at[len] == ' ' && at - text > 1 &&
		    (words_contain_n("global globals", at, len)
			     ? at[-1] == '*' || text_starts_with(at - 2, "* ")
			     : words_contain_n("declare", at, len) && !is_types && at[-1] == '\n'))
			listed_until = at + strcspn(at, *at == 'd' ? ":(\n" : "*}");
		if (is_field && owner_len && owner + owner_len + 1 == last &&
		    scan->language->does->has_dynamic_this &&
		    words_contain_n("bind call apply", at, len))
			memo(scan, "rebound", owner, owner_len, true);
		owner = last;
		owner_len = last_len;
		last = at;
		last_len = len;
		at += len;
	}
}

static struct map_entry *provides(struct view *view, const struct language *language,
				  const char *topic, const char *name)
{
	struct scan scan = {.view = view, .language = language};
	struct map_entry *progress = memo(&scan, "provided", "", 0, true);
	scan.is_scanned = progress->value =
		progress->value ?: arena_alloc(&view->index->arena, view->count);
	if (!memo(&scan, "sought", name, strlen(name), false)) {
		memo(&scan, "sought", name, strlen(name), true);
		view_search_name(view, name, is_scanned, scan_source, &scan);
	}
	return memo(&scan, topic, name, strlen(name), false);
}

static bool folder_imports(struct view *view, const struct language *language, const char *folder)
{
	const struct scan scan = {.view = view, .language = language};
	const char *patterns = language->scoping->importing_files;
	for (size_t i = memo(&scan, "importers", "", 0, false) || !patterns ? 0 : view->count;
	     i-- > 0;) {
		struct source *source = &view->sources[i];
		if (patterns_match(patterns, path_name(source->path)))
			memo(&scan, "imports", source_folder(source), strlen(source_folder(source)),
			     true);
	}
	memo(&scan, "importers", "", 0, true);
	return memo(&scan, "imports", folder, strlen(folder), false);
}

bool source_runs_on_server(struct source *source)
{
	bool has_server_import = false;
	vec_each (import, source_imports(source))
		has_server_import |= text_starts_with(import->module, "node:") ||
				     words_contain(SERVER_MODULES, import->module);
	return has_server_import && !text_has_word(source_text(source), "window document");
}

bool source_is_given_global(struct source *source, const char *name)
{
	const struct language *language = source_language(source);
	/* What is imported by itself is a component, a function or a constant. */
	auto_free char *call = xformat("%s(", name), *typed_call = xformat("%s<", name);
	bool may_be_imported = !islower((unsigned char)*name) ||
			       strstr(source_text(source), call) ||
			       strstr(source_text(source), typed_call) ||
			       provides(source->view, language, "exported", name);
	for (const char *folder = source_folder(source); folder && may_be_imported;
	     folder = path_up(source->view->index, folder))
		if (folder_imports(source->view, language, folder))
			return true;
	return provides(source->view, language, "global", name) ||
	       (provides(source->view, language, "page", name) && !source_runs_on_server(source));
}

bool class_is_given_member(struct symbol class, const char *name)
{
	const struct map_entry *entry =
		provides(class.source->view, source_language(class.source), "member", name);
	unsigned room = MAX_SITES;
	/* An object that is named after the class, or else the class itself. */
	auto_free char *field = xformat("%s.%s", class.form->name, name),
		       *arrow = xformat("%s->%s", class.form->name, name);
	for (const struct source_link *link = entry ? entry->value : NULL; link; link = link->next)
		if (!room-- || strcasestr(source_text(link->source), field) ||
		    strcasestr(source_text(link->source), arrow) ||
		    strstr(source_text(link->source), class.form->name))
			return true;
	return false;
}

bool view_provides_member(struct view *view, const struct language *language, const char *name)
{
	return provides(view, language, "member", name);
}

bool view_rebinds_methods(struct view *view, const struct language *language, const char *class)
{
	return provides(view, language, "rebound", class);
}
