#include "agents/code/index.h"

#define MAX_FORM_BYTES (28 * MIB)

static int view_open(struct view *view, struct index *index, enum tree tree, struct error *err)
{
	const struct tree_file *files = NULL;
	size_t count = 0;
	if (changeset_list(index->job->set, tree, &files, &count, err) < 0)
		return error_wrap(err, "listing the repository");
	*view = (struct view){.index = index,
			      .tree = tree,
			      .count = count,
			      .sources = xcalloc(count + 1, sizeof(struct source))};
	for (size_t i = 0; i < count; i++)
		view->sources[i] =
			(struct source){.view = view, .file = &files[i], .path = files[i].path};
	return 0;
}

int index_open(struct index **out, struct job *job, struct error *err)
{
	auto_index struct index *index = xcalloc(1, sizeof(*index));
	index->job = job;
	if (view_open(&index->base, index, TREE_BASE, err) < 0 ||
	    view_open(&index->head, index, TREE_HEAD, err) < 0)
		return -1;
	*out = STEAL(index);
	return 0;
}

int index_check(const struct index *index, struct error *err)
{
	if (index->failure.kind == ERR_NONE)
		return 0;
	return error_set(err, index->failure.kind, "%s", index->failure.message);
}

static void view_release(struct view *view)
{
	for (size_t i = 0; i < view->count; i++) {
		syntax_free(view->sources[i].syntax);
		free(view->sources[i].text);
		tokens_release(&view->sources[i].tokens);
	}
	free(view->sources);
	map_release(&view->by_name);
	map_release(&view->folders_by_name);
	map_release(&view->memo);
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		map_release(&view->definers[family]);
}

void index_free(struct index *index)
{
	if (!index)
		return;
	vec_each (document, &index->documents)
		json_decref(*document);
	vec_release(&index->documents);
	view_release(&index->base);
	view_release(&index->head);
	tokens_release(&index->scratch);
	error_clear(&index->failure);
	arena_release(&index->forms);
	arena_release(&index->arena);
	free(index);
}

static void view_drop_forms(struct view *view)
{
	for (struct source *source = view->sources; source < view->sources + view->count;
	     source++) {
		struct source *twin = source->form ? source_counterpart(source) : NULL;
		if (source->form && !source->tokens.first && !source->syntax && !source->outline &&
		    !(twin && twin->outline))
			free(STEAL(source->text));
		source->form = NULL;
		source->scopes = NULL;
		source->code = NULL;
	}
}

void index_trim(struct index *index)
{
	if (index->forms.total < MAX_FORM_BYTES)
		return;
	view_drop_forms(&index->base);
	view_drop_forms(&index->head);
	arena_release(&index->forms);
}

void *index_adopt_items(struct index *index, void *items, size_t bytes)
{
	void *copy = bytes ? memcpy(arena_alloc(&index->arena, bytes), items, bytes) : NULL;
	free(items);
	return copy;
}

static int by_position(const void *a, const void *b)
{
	const struct source *left = *(struct source *const *)a, *right = *(struct source *const *)b;
	return (left > right) - (left < right);
}

void sources_sort_unique(sources *files)
{
	vec_sort(files, by_position);
	size_t kept = 0;
	vec_each (file, files)
		if (!kept || files->items[kept - 1] != *file)
			files->items[kept++] = *file;
	files->len = kept;
}

static struct source *first_not_before(const struct view *view, const char *path)
{
	size_t low = 0, high = view->count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (strcmp(view->sources[middle].path, path) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return &view->sources[low];
}

struct source *view_find(const struct view *view, const char *path)
{
	struct source *source = path ? first_not_before(view, path) : NULL;
	return source && text_equal(source->path, path) ? source : NULL;
}

struct source *view_findf(const struct view *view, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	auto_free char *path = xvformat(format, args);
	va_end(args);
	/* "%s/name" with the root folder starts with a slash. */
	return view_find(view, path + (*path == '/'));
}

struct source *view_range(const struct view *view, const char *folder, struct source **first)
{
	*first = view->sources;
	if (!*folder)
		return view->sources + view->count;
	auto_free char *bound = xformat("%s/", folder);
	*first = first_not_before(view, bound);
	bound[strlen(folder)] = '/' + 1;
	return first_not_before(view, bound);
}

bool view_has_folder(const struct view *view, const char *folder)
{
	struct source *first = NULL;
	return folder && view_range(view, folder, &first) != first;
}

void view_list_folder(const struct view *view, const char *folder, enum family family, sources *out)
{
	struct source *source = NULL, *end = view_range(view, folder, &source);
	for (size_t skip = strlen(folder) + 1; source < end; source++)
		if (!strchr(source->path + skip, '/') && source_is(source, family))
			vec_push(out, source);
}

static void link_source(struct map *map, const char *name, size_t len, struct source *source)
{
	struct map_entry *entry = map_insert(map, name, len);
	struct source_link *link = arena_alloc(&source->view->index->arena, sizeof(*link));
	*link = (struct source_link){source, entry->value};
	entry->value = link;
}

const struct source_link *view_named(struct view *view, const char *name)
{
	for (size_t i = view->by_name.entries.len ? 0 : view->count; i-- > 0;) {
		const char *own = path_name(view->sources[i].path);
		link_source(&view->by_name, own, strlen(own), &view->sources[i]);
	}
	return map_get(&view->by_name, name);
}

const struct source_link *view_folders_named(struct view *view, const char *name)
{
	auto_map struct map seen = {0};
	for (size_t i = view->folders_by_name.entries.len ? 0 : view->count; i-- > 0;) {
		struct source *source = &view->sources[i];
		struct map_entry *folder = map_insert(
			&seen, source->path, (size_t)(path_name(source->path) - source->path));
		if (folder->value)
			continue;
		folder->value = source;
		const char *own = path_name(source_folder(source));
		link_source(&view->folders_by_name, own, strlen(own), source);
	}
	return map_get(&view->folders_by_name, name);
}

struct scan {
	struct view *view;
	bool (*wants)(struct source *source, void *context);
	void (*visit)(struct source *source, const char *text, void *context);
	void *context;
};

static bool scan_wants(void *context, const struct tree_file *file)
{
	struct scan *scan = context;
	struct source *source = view_find(scan->view, file->path);
	return source && scan->wants(source, scan->context);
}

static int scan_visit(void *context, const struct tree_file *file, const char *text,
		      struct error *err)
{
	(void)err;
	struct scan *scan = context;
	job_count(scan->view->index->job, "bytes_scanned", file->size);
	scan->visit(view_find(scan->view, file->path), text, scan->context);
	return 0;
}

void view_scan(struct view *view, bool (*wants)(struct source *source, void *context),
	       void (*visit)(struct source *source, const char *text, void *context), void *context)
{
	struct index *index = view->index;
	struct scan scan = {view, wants, visit, context};
	struct tree_scan pass = {.wants = scan_wants, .visit = scan_visit, .context = &scan};
	if (index->failure.kind == ERR_NONE &&
	    changeset_scan(index->job->set, view->tree, &pass, &index->failure) < 0)
		error_prefix(&index->failure, "scanning the repository");
}
