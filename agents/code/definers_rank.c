/* From a name to its file: by the resolver of imports where the name is written in full, and else
 * by how each file that defines it stands to the one that asks. */
#include "agents/code/definers.h"
#include "agents/code/role.h"
#include "agents/code/symbols.h"
#include "agents/ecosystem/ecosystem.h"

#define MAX_EQUALLY_LIKELY 8

struct question {
	struct source *from;
	enum family family;
	const char *name;
	const char *module;  /* the qualifier as an import would spell it, or NULL */
	const char *folders; /* the same as a path */
	struct destination resolved;
};

/* Autoloaders and conventions keep `HttpClient` in "http_client.rb". */
static bool file_is_named(struct source *source, const char *name)
{
	auto_free char *stem =
		xmemdup(path_name(source->path), strcspn(path_name(source->path), "."));
	return package_names_match(stem, name);
}

static bool folder_is_named(struct source *source, const char *name)
{
	auto_free char *folder = path_parent(source->path);
	return package_names_match(path_name(folder), name);
}

static bool shares_folder(const struct source *a, const struct source *b)
{
	size_t len = (size_t)(path_name(a->path) - a->path);
	return path_name(b->path) == b->path + len && strncmp(a->path, b->path, len) == 0;
}

static bool also_defines(const struct question *question, struct source *source, const char *name)
{
	const struct definer *definer = view_definers(source->view, question->family, name);
	while (definer && definer->source != source)
		definer = definer->next;
	return definer;
}

static const char *first_namespace(const struct form *form)
{
	const char *found = form->kind == FORM_NAMESPACE ? form->name : NULL;
	for (uint32_t i = 0; !found && form->kind == FORM_BLOCK && i < form->count; i++)
		found = first_namespace(form->kids[i]);
	return found;
}

const char *source_namespace(struct source *source)
{
	return (source_form(source) ? first_namespace(source->form) : NULL) ?: NAME("");
}

const char *source_namespace_of(struct source *from, const struct form *name)
{
	const char *path = name->flags & FORM_QUALIFIED ? name->aside->name : "",
		   *last = strrchr(path, '\\');
	if (!last)
		return source_namespace(from);
	if (*path == '\\')
		return name_of_bytes(path + 1, last > path ? (size_t)(last - path - 1) : 0);
	size_t len = strcspn(path, "\\");
	const char *first = name_of_bytes(path, len), *own = source_namespace(from);
	auto_free char *start = first == NAME("namespace")
					? xstrdup(own)
					: xformat("%s%s%s", own, *own ? "\\" : "", first);
	const char *imported = NULL;
	vec_each (import, source_imports(from))
		if (text_equal(import->local, first) && !(import->flags & IMPORT_MEMBER))
			imported = import_spelling(from, import);
	auto_free char *whole = xformat("%s%.*s", imported ?: start,
					(int)(last - path - (ptrdiff_t)len), path + len);
	return name_of(whole);
}

/* Without parsing it. */
static bool says(struct source *source, const char *keyword, const char *name)
{
	auto_free char *declaration = xformat("%s %s", keyword, name);
	for (const char *at = source_text(source); (at = strstr(at, declaration)); at++)
		if (strchr("; {\r\n", at[strlen(declaration)]))
			return true;
	return false;
}

void folder_find_name(struct view *view, enum family family, const char *folder,
		      const char *package, const char *name, sources *out)
{
	auto_vec sources files = {0};
	view_list_folder(view, folder, family, &files);
	vec_each (file, &files)
		if ((package || !source_is_in_test_suite(*file)) &&
		    source_may_declare(*file, name) &&
		    (package ? says(*file, "package", package) : !says(*file, "\npackage", "main")))
			vec_push(out, *file);
}

static bool declares_namespace(const struct question *question, struct source *source)
{
	const char *keyword = ecosystem_of(question->family)->namespace_keyword;
	return keyword && says(source, keyword, question->module);
}

/* Here and below, 0 rules a file out. */
static int fit_qualified(const struct question *question, struct source *source)
{
	auto_free char *folder = path_parent(source->path);
	const char *last = path_name(question->folders);
	if (path_has_suffix(folder, question->folders) || declares_namespace(question, source))
		return 4;
	if (question->resolved.kind == DESTINATION_EXTERNAL)
		return 0;
	/* The module that the qualifier names may pass on what lies below it. */
	struct source *module = question->resolved.file;
	if (module && path_is_under(source->path, source_folder(module)))
		return 1 + (source == module);
	if (folder_is_named(source, last) || file_is_named(source, last))
		return 2 + file_is_named(source, question->name);
	return also_defines(question, source, last);
}

static bool is_imported(const struct question *question, struct source *source)
{
	vec_each (import, source_imports(question->from)) {
		const struct destination *destination =
			import->name ? NULL : import_destination(question->from, import);
		struct source *target = destination ? destination->file : NULL;
		if (!target)
			continue;
		/* A header stands for the file of its name. */
		if (destination->is_folder
			    ? shares_folder(target, source)
			    : target == source || file_is_named(source, source_stem(target)))
			return true;
	}
	return false;
}

static int fit_bare(const struct question *question, struct source *source)
{
	auto_free char *folder = path_parent(question->from->path);
	int nearness = question->module && declares_namespace(question, source)
			       ? 4 + shares_folder(source, question->from)
		       : shares_folder(source, question->from) || is_imported(question, source) ? 3
		       : folder_is_named(source, path_name(folder))                             ? 2
												: 1;
	return 2 * nearness + file_is_named(source, question->name);
}

/* For `::Name`, whose definition starts at the margin. */
static int fit_outermost(const struct question *question, struct source *source)
{
	auto_free char *heading = xformat("class %s", question->name);
	const char *text = source_text(source), *at = strstr(text, heading);
	return 1 + file_is_named(source, question->name) +
	       2 * (at && (at == text || at[-1] == '\n'));
}

/* Gives true when the resolver has settled the matter. */
static bool ask_resolver(struct question *question, const char *qualifier, sources *out)
{
	struct index *index = question->from->view->index;
	const char *separator = ecosystem_of(question->family)->separator;
	auto_buf struct buf module = BUF_INIT(4 * KIB);
	for (const char *at = qualifier; *(at += strspn(at, "./:\\"));) {
		size_t len = strcspn(at, "./:\\");
		buf_printf(&module, "%s%.*s",
			   !module.len ? ""
			   : separator ? separator
				       : "::",
			   (int)len, at);
		at += len;
	}
	question->module = arena_copy(&index->arena, buf_text(&module), module.len);
	question->folders = path_from_name(index, question->module, separator ? separator : "::");
	if (!separator)
		return false;
	question->resolved = import_resolve(
		question->from->view, question->family, question->from->path,
		&(struct import){.module = question->module, .name = question->name});
	if (question->resolved.file && !question->resolved.is_folder)
		vec_push(out, question->resolved.file);
	return question->resolved.kind == DESTINATION_STANDARD ||
	       (out->len && (question->resolved.is_module ||
			     find_word(source_text(question->resolved.file),
				       source_size(question->resolved.file), question->name)));
}

/* Of too many, those nearest in the tree stay; and of those, the ones that the change touches. */
static void narrow(sources *found, struct source *from)
{
	size_t best = 0, kept = 0;
	vec_each (source, found) {
		size_t fit = 2 * path_shared_depth((*source)->path, from->path) +
			     (source_change(*source) != NULL);
		kept = fit > best ? 0 : kept;
		best = MAX_OF(best, fit);
		if (fit == best)
			found->items[kept++] = *source;
	}
	found->len = kept;
}

bool source_find_name(struct source *from, enum family family, const char *qualifier,
		      const char *name, sources *out)
{
	struct question question = {.from = from, .family = family, .name = name};
	int (*fit_of)(const struct question *, struct source *) = !qualifier   ? fit_bare
								  : *qualifier ? fit_qualified
									       : fit_outermost;
	if (qualifier && *qualifier && ask_resolver(&question, qualifier, out))
		return true;
	int best = 1;
	auto_vec sources found = {0};
	const struct definer *first = view_definers(from->view, family, name);
	if (!qualifier && first && first->next && *source_namespace(from))
		question.module = source_namespace(from);
	for (const struct definer *definer = first; definer; definer = definer->next) {
		int fit = fit_of(&question, definer->source);
		found.len = fit > best ? 0 : found.len;
		best = MAX_OF(best, fit);
		if (fit == best)
			vec_push(&found, definer->source);
	}
	if (found.len > MAX_EQUALLY_LIKELY)
		narrow(&found, from);
	for (size_t i = 0; found.len <= MAX_EQUALLY_LIKELY && i < found.len; i++)
		vec_push(out, found.items[i]);
	sources_sort_unique(out);
	return found.len <= MAX_EQUALLY_LIKELY;
}
