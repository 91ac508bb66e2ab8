#include "agents/job/tree.h"

#include "agents/job/memo.h"
#include "agents/job/search.h"
#include "base/pack/search.h"

void *index_adopt_items(struct index *index, void *items, size_t bytes)
{
	void *copy = bytes ? memcpy(arena_alloc(&index->arena, bytes), items, bytes) : NULL;
	free(items);
	return copy;
}

struct map_entry *view_memo(struct view *view, const char *topic, unsigned variant, const char *key,
			    size_t len)
{
	size_t topic_len = strlen(topic) + 1, size = topic_len + sizeof(variant) + len;
	char room[256];
	auto_free char *spill = size > sizeof(room) ? xmalloc(size) : NULL;
	char *whole = spill ? spill : room;
	memcpy(mempcpy(mempcpy(whole, topic, topic_len), &variant, sizeof(variant)), key, len);
	return map_insert(&view->memo, whole, size);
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

void view_search(struct view *view, const struct map *names,
		 bool (*wants)(struct source *source, void *context),
		 void (*visit)(struct source *source, const char *text, void *context),
		 void *context)
{
	struct changeset *set = view->index->job->set;
	struct error *failure = &view->index->failure;
	struct scan scan = {view, wants, visit, context};
	struct tree_scan pass = {.wants = scan_wants, .visit = scan_visit, .context = &scan};
	if (failure->kind == ERR_NONE &&
	    (names ? changeset_search(set, view->tree, names, &pass, failure)
		   : changeset_scan(set, view->tree, &pass, failure)) < 0)
		error_prefix(failure, "scanning the repository");
}

void view_scan_numbered(struct view *view, file_numbers *numbers, uint32_t rest,
			bool (*wants)(struct source *source, void *context),
			void (*visit)(struct source *source, const char *text, void *context),
			void *context)
{
	struct error *failure = &view->index->failure;
	struct scan scan = {view, wants, visit, context};
	struct tree_scan pass = {.wants = scan_wants, .visit = scan_visit, .context = &scan};
	if (failure->kind == ERR_NONE && changeset_scan_numbered(view->index->job->set, view->tree,
								 numbers, rest, &pass, failure) < 0)
		error_prefix(failure, "scanning the repository");
}

void view_search_name(struct view *view, const char *name,
		      bool (*wants)(struct source *source, void *context),
		      void (*visit)(struct source *source, const char *text, void *context),
		      void *context)
{
	auto_map struct map names = {0};
	map_put(&names, name, NULL);
	view_search(view, &names, wants, visit, context);
}

void view_scan(struct view *view, bool (*wants)(struct source *source, void *context),
	       void (*visit)(struct source *source, const char *text, void *context), void *context)
{
	view_search(view, NULL, wants, visit, context);
}

struct source *source_holder(struct source *source)
{
	struct source *twin = source->view->tree == TREE_BASE && !source_change(source)
				      ? source_counterpart(source)
				      : NULL;
	return twin ? twin : source;
}

const char *source_text(struct source *source)
{
	source = source_holder(source);
	struct index *index = source->view->index;
	if (source->text || !file_is_text(source->file))
		return source->text ? source->text : "";
	if (index->failure.kind == ERR_NONE &&
	    changeset_read(index->job->set, source->file, &source->text, &index->failure) < 0)
		error_prefix(&index->failure, "reading %s", source->path);
	if (!source->text)
		source->text = xcalloc(source_size(source) + 1, 1);
	return source->text;
}

size_t source_size(const struct source *source)
{
	return file_is_text(source->file) ? source->file->size : 0;
}

const char *source_folder(const struct source *source)
{
	return path_up(source->view->index, source->path);
}

const char *source_stem(const struct source *source)
{
	const char *name = path_name(source->path);
	return arena_copy(&source->view->index->arena, name, strcspn(name, "."));
}

const struct change *source_change(const struct source *source)
{
	if (!source->change_known) {
		const struct changeset *set = source->view->index->job->set;
		struct source *cache = (struct source *)source;
		cache->change = source->view->tree == TREE_BASE
					? changeset_change_from(set, source->path)
					: changeset_change(set, source->path);
		cache->change_known = true;
	}
	return source->change;
}

struct source *source_counterpart(const struct source *source)
{
	struct index *index = source->view->index;
	bool in_base = source->view->tree == TREE_BASE;
	const struct change *change = source_change(source);
	const struct tree_file *file = source->file;
	if (change)
		file = in_base ? change->new_file : change->old_file;
	return file ? view_find(in_base ? &index->head : &index->base, file->path) : NULL;
}
