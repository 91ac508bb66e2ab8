#include "agents/flow/project.h"

#include "agents/job/words.h"
#include "agents/lang/template/embedded.h"
#include "base/text.h"

#define MAX_PARSED_BYTES (32 * MIB)

int project_open(struct project *project, struct job *job, enum tree tree, enum family family,
		 struct rules *rules, struct error *err)
{
	*project = (struct project){.job = job, .tree = tree, .family = family, .rules = rules};
	return changeset_list(job->set, tree, &project->files, &project->file_count, err);
}

void project_release(struct project *project)
{
	map_release(&project->sources);
	map_release(&project->links);
	map_release(&project->definitions);
	map_release(&project->settings);
	arena_release(&project->arena);
	arena_release(&project->parsed);
	error_clear(&project->err);
}

/* The first file whose path is not before `path`, or NULL. */
static const struct tree_file *file_from(const struct project *project, const char *path)
{
	size_t low = 0, high = project->file_count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (strcmp(project->files[middle].path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low < project->file_count ? &project->files[low] : NULL;
}

bool project_has_folder(const struct project *project, const char *folder)
{
	auto_free char *prefix = xformat("%s/", folder);
	const struct tree_file *file = file_from(project, prefix);
	return !*folder || (file && text_starts_with(file->path, prefix));
}

bool project_covers(const struct project *project, const struct tree_file *file)
{
	const struct language *language = language_of_path(file->path);
	return language && language->family == project->family && file->size <= SYNTAX_MAX_BYTES &&
	       !strstr(file->path, "node_modules/") && !text_ends_with(file->path, ".min.js");
}

struct source *project_source(struct project *project, const char *path)
{
	const struct tree_file *file = file_from(project, path);
	if (!file || !text_equal(file->path, path) || !file_is_text(file))
		return NULL;
	struct map_entry *entry = map_insert(&project->sources, path, strlen(path));
	if (entry->value)
		return entry->value;

	const char *name = path_name(path), *extension = strrchr(name, '.');
	auto_free char *stem = xmemdup(path, extension ? (size_t)(extension - path) : strlen(path));
	struct source *source = arena_alloc(&project->arena, sizeof(*source));
	*source = (struct source){
		.file = file,
		.path = name_of(path),
		.folder = name_of_bytes(path, name == path ? 0 : (size_t)(name - path - 1)),
		.module = path_parse(stem),
		.template = template_language(path),
	};
	entry->value = source;
	return source;
}

const char *project_read(struct project *project, struct source *source)
{
	auto_free char *text = NULL;
	if (source->text || project->err.kind ||
	    changeset_read(project->job->set, source->file, &text, &project->err) < 0)
		return source->text;
	auto_free char *code =
		source->template ? template_code(source->path, text, source->file->size) : NULL;
	source->size = code ? strlen(code) : source->file->size;
	source->text = arena_copy(&project->parsed, code ? code : text, source->size);
	return source->text;
}

/* A template may mix in another language, so one that does not parse holds up no review. */
static struct syntax *parse_template(struct project *project, const struct source *source)
{
	auto_error struct error err = {0};
	struct syntax *syntax = NULL;
	if (syntax_parse(&syntax, source->template, source->text, source->size, &err) < 0 &&
	    project->tree == TREE_HEAD)
		job_skip(project->job, source->path, false,
			 "the code in this template does not parse");
	return syntax;
}

const struct form *project_parse(struct project *project, struct source *source)
{
	if (source->root || source->failed || !project_read(project, source))
		return source->root;
	const struct language *language = language_detect(source->path, source->text, source->size);
	auto_syntax struct syntax *syntax = NULL;
	if (source->template)
		syntax = parse_template(project, source);
	else if (language && language->family == project->family)
		syntax = job_parse(project->job, project->tree, source->path, language,
				   source->text, source->size);
	source->failed = !syntax;
	bool cut = false;
	if (syntax)
		source->root = form_lower(&project->parsed, syntax, &cut);
	if (cut && project->tree == TREE_HEAD)
		job_skip(project->job, source->path,
			 changeset_change(project->job->set, source->path),
			 "nested too deeply to follow its data flow");
	return source->root;
}

void project_trim(struct project *project)
{
	if (project->parsed.total < MAX_PARSED_BYTES)
		return;
	map_each (entry, &project->sources) {
		struct source *source = entry->value;
		source->text = NULL;
		source->root = NULL;
	}
	arena_release(&project->parsed);
}

struct link *project_link(struct project *project, enum link_kind kind, const struct source *from,
			  const char *scope, const char *name)
{
	const uintptr_t key[] = {kind, (uintptr_t)from->folder, (uintptr_t)scope, (uintptr_t)name};
	struct map_entry *entry = map_insert(&project->links, key, sizeof(key));
	if (!entry->value) {
		struct link *link = arena_alloc(&project->arena, sizeof(*link));
		*link = (struct link){
			.kind = kind, .folder = from->folder, .scope = scope, .name = name};
		entry->value = link;
	}
	return entry->value;
}

bool is_word_byte(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
	       c == '_' || c == '$';
}

bool text_has_word(const char *text, const char *words)
{
	const char *word = NULL, *end = text + strlen(text);
	for (size_t len; (len = words_next(&words, &word));)
		for (const char *at = text; (at = memmem(at, (size_t)(end - at), word, len)); at++)
			if ((at == text || !is_word_byte(at[-1])) && !is_word_byte(at[len]))
				return true;
	return false;
}

bool text_has_word_of(const char *text, const struct map *words)
{
	while (*text) {
		const char *start = text;
		while (is_word_byte(*text))
			text++;
		if (text == start)
			text++;
		else if (map_find(words, start + (*start == '$' && start[1] != '_'),
				  (size_t)(text - start) - (*start == '$' && start[1] != '_')))
			return true;
	}
	return false;
}

bool path_is_test(const char *path)
{
	static const char *const patterns[] = {
		"test/",     "tests/",    "spec/",     "__tests__/",  "__mocks__/",
		"testdata/", "*_test.go", "*.test.*",  "*.spec.*",    "*_spec.rb",
		"*_test.rb", "test_*.py", "*_test.py", "conftest.py",
	};
	for (size_t i = 0; i < COUNT_OF(patterns); i++)
		if (path_matches(patterns[i], path))
			return true;
	return false;
}
