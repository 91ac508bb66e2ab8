/* Finds where names are defined without parsing, from the first few words of each line. */
#include "agents/flow/project.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MAX_LEADING_WORDS 6
#define MAX_HEADING_BYTES 300
#define MAX_SETTINGS_BYTES (256 * KIB)

struct definition {
	const struct tree_file *file;
	struct definition *next;
};

struct scan {
	struct project *project;
	const struct tree_file *file;
};

/* A subtype is kept under its supertype's name and a '<'. */
static void define(const struct scan *scan, const char *name, size_t len, bool subtype)
{
	auto_free char *marked = subtype ? xformat("%.*s<", (int)len, name) : NULL;
	struct map_entry *entry =
		map_insert(&scan->project->definitions, subtype ? marked : name, len + subtype);
	struct definition *last = entry->value;
	if (last && last->file == scan->file)
		return;
	struct definition *definition = arena_alloc(&scan->project->arena, sizeof(*definition));
	*definition = (struct definition){scan->file, last};
	entry->value = definition;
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

static void scan_heading(const struct scan *scan, const char *at, const char *end, bool is_class)
{
	at += strspn(at, " \t");
	if (*at == '(' && scan->project->family == FAMILY_GO)
		at += strcspn(at, ")\n");
	if (text_starts_with(at, "self."))
		at += strlen("self.");
	size_t len = next_word(&at, end);
	while (len && at[len] == ':' && at[len + 1] == ':') {
		at += len;
		len = next_word(&at, end);
	}
	if (len)
		define(scan, at, len, false);
	for (at += len; is_class && (len = next_word(&at, end)); at += len)
		define(scan, at, len, true);
}

/* C's functions start in the first column; JavaScript's methods open a block on their line. */
static void scan_keywordless(const struct scan *scan, const char *line, const char *end)
{
	bool c = scan->project->family == FAMILY_C;
	const char *open = memchr(line, '(', (size_t)(end - line));
	if (!open || (c ? !is_word_byte(*line) || memchr(open, ';', (size_t)(end - open))
			: !memchr(open, '{', (size_t)(end - open))))
		return;
	const char *assign = c ? NULL : memchr(line, '=', (size_t)(open - line));
	const char *stop = assign ? assign : open;
	while (stop > line && stop[-1] == ' ')
		stop--;
	const char *name = stop;
	while (name > line && is_word_byte(name[-1]))
		name--;
	if (name < stop && (assign || name == line || name[-1] != '.'))
		define(scan, name, (size_t)(stop - name), false);
}

static void scan_line(const struct scan *scan, const char *line, const char *end)
{
	static const char modifiers[] = "public private protected static final abstract export "
					"default async pub crate unsafe sealed readonly";
	const char *at = line + strspn(line, " \t");
	for (unsigned i = 0; i < MAX_LEADING_WORDS && (i || is_word_byte(*at)); i++) {
		size_t len = next_word(&at, end);
		bool is_class =
			words_contain_n("class interface trait module struct record enum", at, len);
		if ((is_class || words_contain_n("def function func fn type", at, len)) &&
		    scan->project->family != FAMILY_C) {
			scan_heading(scan, at + len, end, is_class);
			return;
		}
		if (!words_contain_n(modifiers, at, len))
			break;
		at += len;
	}
	if (scan->project->family == FAMILY_C || scan->project->family == FAMILY_JAVASCRIPT)
		scan_keywordless(scan, line, end);
}

static bool wants_code(void *project, const struct tree_file *file)
{
	return project_covers(project, file) && !path_is_test(file->path);
}

static int scan_code(void *project, const struct tree_file *file, const char *text,
		     struct error *err)
{
	struct scan scan = {project, file};
	for (const char *line = text; *line;) {
		const char *end = strchrnul(line, '\n');
		scan_line(&scan, line,
			  end - line > MAX_HEADING_BYTES ? line + MAX_HEADING_BYTES : end);
		line = end + (*end != '\0');
	}
	return 0;
}

static void scan_once(struct project *project, bool *done, struct tree_scan scan)
{
	if (!*done && !project->err.kind &&
	    changeset_scan(project->job->set, project->tree, &scan, &project->err) < 0)
		error_prefix(&project->err, "looking for definitions");
	*done = true;
}

static bool in_folder(const char *path, const char *folder)
{
	size_t len = strlen(folder);
	return strncmp(path, folder, len) == 0 && path_name(path) == path + len + (len > 0);
}

/* How well a file suits a link; 0 rules it out. */
static int suitability(const struct project *project, const struct link *link, const char *path)
{
	if (project->family == FAMILY_GO && link->kind == LINK_DEFINITION)
		return in_folder(path, link->scope ? link->scope : link->folder);
	if (!link->scope || link->kind != LINK_DEFINITION)
		return 1 + in_folder(path, link->folder);
	/* A namespace ends as its folder does, or as the file's own name does. */
	const char *last = path_parse(link->scope)->name;
	auto_free char *folder = xformat("*%s/%s", last, path_name(path)),
		       *file = xformat("*%s.*", last);
	auto_free char *whole = xformat("*%s/%s", link->scope, path_name(path));
	for (char *dot = whole;
	     (dot = memchr(dot, '.', strlen(link->scope) + 1 - (size_t)(dot - whole)));)
		*dot = '/';
	if (wildcard_matches(whole, path))
		return 3;
	if (project->family == FAMILY_JAVA)
		return 0;
	return wildcard_matches(folder, path) || wildcard_matches(file, path)
		       ? 2
		       : words_contain("crate super self", last);
}

/* PSR-4 lets a folder have another name than its namespace, as `src/` for `App`. */
static bool declares_namespace(struct project *project, const struct link *link, const char *path)
{
	if (project->family != FAMILY_PHP || link->kind != LINK_DEFINITION || !link->scope)
		return false;
	auto_free char *declaration = xformat("namespace %s;", link->scope);
	for (char *at = declaration; (at = strpbrk(at, "./"));)
		*at = '\\';
	struct source *source = project_source(project, path);
	const char *text = source ? project_read(project, source) : NULL;
	return text && strstr(text, declaration);
}

static void resolve_name(struct project *project, struct link *link)
{
	scan_once(project, &project->scanned, (struct tree_scan){wants_code, scan_code, project});
	auto_free char *key = xformat("%s%s", link->name, link->kind == LINK_SUBTYPE ? "<" : "");
	int best = 1;
	size_t found = 0;
	for (const struct definition *at = map_get(&project->definitions, key); at; at = at->next) {
		int fit = suitability(project, link, at->file->path);
		if (!fit && declares_namespace(project, link, at->file->path))
			fit = 3;
		if (fit > best)
			found = 0;
		best = MAX_OF(best, fit);
		if (fit == best && found++ < LINK_MAX_TARGETS)
			link->targets[found - 1] = project_source(project, at->file->path);
	}
	/* A name that many files define tells nothing. */
	link->count = found <= LINK_MAX_TARGETS    ? found
		      : link->kind == LINK_SUBTYPE ? LINK_MAX_TARGETS
						   : 0;
}

void project_resolve(struct project *project, struct link *link)
{
	if (!link->resolved)
		(link->kind == LINK_MODULE ? project_resolve_module : resolve_name)(project, link);
	link->resolved = true;
}

static bool wants_settings(void *project, const struct tree_file *file)
{
	return text_ends_with(file->path, ".properties") && file->size <= MAX_SETTINGS_BYTES &&
	       !path_is_test(file->path);
}

static int scan_settings(void *context, const struct tree_file *file, const char *text,
			 struct error *err)
{
	struct project *project = context;
	while (*(text += strspn(text, " \t\r\n"))) {
		size_t key = strcspn(text, "=: \t\r\n");
		const char *value = text + key + strspn(text + key, "=: \t");
		size_t len = strcspn(value, "\r\n");
		if (!strchr("#!", *text))
			map_insert(&project->settings, text, key)->value =
				arena_copy(&project->arena, value, len);
		text = value + len;
	}
	return 0;
}

const char *project_setting(struct project *project, const char *key)
{
	scan_once(project, &project->settings_scanned,
		  (struct tree_scan){wants_settings, scan_settings, project});
	return map_get(&project->settings, key);
}
