#include "agents/security/dataflow/rulebook.h"

#include "agents/job/baked_yaml.h"
#include "base/embed.h"
#include "base/text.h"

#define MAX_OWN_FILES 100
#define MAX_OWN_BYTES (256 * KIB)

extern const struct embedded_file security_rule_files[];

struct rulebook rulebook_new(bool with_examples)
{
	struct rulebook book = {.with_examples = with_examples};
	/* The files for every language come first, since the others build on them. */
	for (int general = 1; general >= 0; general--)
		for (const struct embedded_file *file = security_rule_files; file->path; file++)
			if ((path_name(file->path) == file->path + strlen(BUILT_IN_RULES_FOLDER)) ==
			    general)
				vec_push(&book.files, (struct rule_file){.path = file->path,
									 .text = file->data,
									 .size = file->size});
	return book;
}

void rulebook_release(struct rulebook *book)
{
	vec_release(&book->files);
	arena_release(&book->arena);
}

void rulebook_add_own(struct rulebook *book, const char *path, const char *text, size_t size)
{
	vec_push(&book->files,
		 (struct rule_file){arena_copy(&book->arena, path, strlen(path)),
				    arena_copy(&book->arena, text, size), size, true, NULL});
}

int rulebook_add_target(struct rulebook *book, struct changeset *set, struct error *err)
{
	const struct tree_file *files = NULL;
	size_t count = 0, added = 0;
	if (changeset_list(set, TREE_TARGET, &files, &count, err) < 0)
		return -1;
	for (const struct tree_file *file = files; file < files + count; file++) {
		if (!text_starts_with(file->path, OWN_RULES_FOLDER) ||
		    !(text_ends_with(file->path, ".yml") || text_ends_with(file->path, ".yaml")))
			continue;
		if (++added > MAX_OWN_FILES || file->size > MAX_OWN_BYTES || !file_is_text(file))
			return error_set(err, ERR_LIMIT,
					 "%s: a repository may have %d files of rules, each plain "
					 "text of at most 256 KiB",
					 file->path, MAX_OWN_FILES);
		auto_free char *text = NULL;
		if (changeset_read(set, file, &text, err) < 0)
			return -1;
		rulebook_add_own(book, file->path, text, file->size);
	}
	return 0;
}

int rulebook_parse(struct rulebook *book, struct rule_file *file, struct error *err)
{
	if (!file->parsed && !file->own && !book->with_examples)
		file->parsed = baked_yaml(&book->arena, file->path);
	return file->parsed ? 0
			    : yaml_tree_parse(&file->parsed, &book->arena, file->path, file->text,
					      file->size, err);
}

/* A built-in file's folder is named for its language, so the others need not be parsed. */
static bool is_for_another_family(const struct rule_file *file, enum family family)
{
	auto_free char *folder = path_parent(file->path);
	const struct language *language = file->own ? NULL : language_named(path_name(folder));
	return language && language->family != family;
}

static int add_built_in_flaws(struct rules *rules, struct error *err)
{
	for (const char *const *name = catalogue_rule_names(); *name; name++) {
		const struct rule_entry *entry =
			text_starts_with(*name, "security/") ? catalogue_rule(*name) : NULL;
		if (entry && yaml_get(entry->yaml, "flow") && rules_add_flaw(rules, entry, err) < 0)
			return -1;
	}
	return 0;
}

int rulebook_load(struct rulebook *book, enum family family, struct rules **out, struct error *err)
{
	auto_rules struct rules *rules = rules_new(family);
	if (add_built_in_flaws(rules, err) < 0)
		return -1;
	vec_each (file, &book->files) {
		if (is_for_another_family(file, family))
			continue;
		if (rulebook_parse(book, file, err) < 0)
			return -1;
		if (file->parsed->kind != YAML_KIND_NULL &&
		    rules_file_applies(file->parsed, family) &&
		    rules_add(rules, file->path, file->parsed, file->own, err) < 0)
			return -1;
	}
	*out = STEAL(rules);
	return 0;
}
