/* Reading many files in few, large reads. */
#include <fcntl.h>
#include <sys/stat.h>

#include "base/pack/agent_index.h"
#include "base/pack/changeset_private.h"
#include "base/pack/search.h"

#define WINDOW_BYTES MIB
#define INDEX_WINDOW_BYTES (256 * KIB)
/* Reading across a gap this small costs less than another request. */
#define GAP_BYTES (32 * KIB)

struct window {
	char *memory, *data; /* `data` is page-aligned within `memory` */
	size_t capacity;
	uint64_t start, end;
};

static void window_release(struct window *window)
{
	free(window->memory);
}

static int compare_places(const void *a, const void *b)
{
	const struct tree_file *x = *(const struct tree_file *const *)a;
	const struct tree_file *y = *(const struct tree_file *const *)b;
	if (x->in_delta != y->in_delta)
		return x->in_delta ? 1 : -1;
	if (x->offset != y->offset)
		return x->offset < y->offset ? -1 : 1;
	return (x > y) - (x < y);
}

/* Spans the files from `first` that are worth one read, and returns the index after them. */
static size_t plan_window(struct window *window, const tree_files *queue, size_t first)
{
	const struct tree_file *lead = queue->items[first];
	uint64_t end = lead->offset + lead->size;
	window->start = lead->offset / PACK_PAGE * PACK_PAGE;
	size_t next = first + 1;
	for (; next < queue->len; next++) {
		const struct tree_file *file = queue->items[next];
		if (file->in_delta != lead->in_delta || file->offset > end + GAP_BYTES ||
		    file->offset + file->size - window->start > WINDOW_BYTES)
			break;
		end = MAX_OF(end, file->offset + file->size);
	}
	/* At least one byte more, for the last file's NUL. */
	window->end = (end / PACK_PAGE + 1) * PACK_PAGE;
	return next;
}

/* A guest's page cache would cost several times the read itself, and memory besides. */
static int fill_window(struct window *window, const struct pack *pack, bool direct,
		       struct error *err)
{
	size_t size = window->end - window->start;
	if (!window->data || size > window->capacity) {
		free(window->memory);
		window->capacity = MAX_OF(size, WINDOW_BYTES + PACK_PAGE);
		window->memory = xmalloc(window->capacity + PACK_PAGE);
		window->data = window->memory + (PACK_PAGE - (uintptr_t)window->memory % PACK_PAGE);
	}
	int flags = direct ? fcntl(pack->fd, F_GETFL) : -1;
	direct = flags >= 0 && fcntl(pack->fd, F_SETFL, flags | O_DIRECT) == 0;
	int result = pack_read_at(pack, window->data, size, window->start, err);
	if (direct && fcntl(pack->fd, F_SETFL, flags) < 0 && result == 0)
		return error_errno(err, "leaving direct reads");
	return result;
}

static int visit_file(const struct window *window, const struct tree_file *file,
		      const struct tree_scan *scan, struct error *err)
{
	char *text = window->data + (file->offset - window->start);
	char following = text[file->size];
	text[file->size] = '\0';
	int result = scan->visit(scan->context, file, text, err);
	text[file->size] = following;
	return result;
}

static void enqueue(tree_files *queue, const struct tree_file *file, const struct tree_scan *scan)
{
	if (file_is_text(file) && (!scan->wants || scan->wants(scan->context, file)))
		vec_push(queue, file);
}

static bool is_on_drive(const struct changeset *set)
{
	struct stat status;
	return fstat(set->pack.fd, &status) == 0 && S_ISBLK(status.st_mode);
}

static int scan_queue(struct changeset *set, tree_files queue, const struct tree_scan *scan,
		      struct error *err)
{
	if (!queue.len)
		return 0;
	vec_sort(&queue, compare_places);
	bool direct = is_on_drive(set);
	__attribute__((cleanup(window_release))) struct window window = {0};
	for (size_t next = 0; next < queue.len;) {
		size_t end = plan_window(&window, &queue, next);
		const struct pack *pack = queue.items[next]->in_delta ? &set->delta : &set->pack;
		if (fill_window(&window, pack, direct, err) < 0)
			return -1;
		for (; next < end; next++) {
			int result = visit_file(&window, queue.items[next], scan, err);
			if (result != 0)
				return result < 0 ? -1 : 0;
		}
	}
	return 0;
}

int changeset_scan(struct changeset *set, enum tree tree, const struct tree_scan *scan,
		   struct error *err)
{
	const struct tree_file *files = NULL;
	size_t count = 0;
	if (changeset_list(set, tree, &files, &count, err) < 0)
		return -1;
	auto_vec tree_files queue = {0};
	for (size_t i = 0; i < count; i++)
		enqueue(&queue, &files[i], scan);
	return scan_queue(set, queue, scan, err);
}

static int compare_numbers(const void *a, const void *b)
{
	return (*(const uint32_t *)a > *(const uint32_t *)b) -
	       (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* `holders` has a flag for each of the delta's files of the target, or is NULL. */
static bool is_ruled_out(const struct pack *delta, const bool *holders,
			 const struct tree_file *file)
{
	const struct file_list *target = &delta->lists[TREE_TARGET];
	const struct tree_file *same = holders ? file_list_find(target, file->path) : NULL;
	return same && same->in_delta && !memcmp(same->id, file->id, sizeof(file->id)) &&
	       !holders[same - target->items];
}

static int scan_chosen(struct changeset *set, enum tree tree, file_numbers *numbers, uint32_t rest,
		       const bool *holders, const struct tree_scan *scan, struct error *err)
{
	if (tree == TREE_BASE && set->info.empty_base)
		return 0;
	if (pack_load_list(&set->pack, TREE_TARGET, err) < 0 ||
	    pack_load_list(&set->delta, tree, err) < 0)
		return -1;
	const struct file_list *packed = &set->pack.lists[TREE_TARGET],
			       *overlay = &set->delta.lists[tree];
	vec_sort(numbers, compare_numbers);
	for (size_t number = rest; number < packed->count; number++)
		vec_push(numbers, (uint32_t)number);
	auto_vec tree_files queue = {0};
	for (size_t i = 0; i < numbers->len && numbers->items[i] < packed->count; i++) {
		const struct tree_file *file = &packed->items[numbers->items[i]];
		if ((!i || numbers->items[i] != numbers->items[i - 1]) &&
		    !file_list_find(overlay, file->path))
			enqueue(&queue, file, scan);
	}
	for (size_t i = 0; i < overlay->count; i++)
		if (!(overlay->items[i].flags & PACK_FILE_ABSENT) &&
		    !is_ruled_out(&set->delta, holders, &overlay->items[i]))
			enqueue(&queue, &overlay->items[i], scan);
	return scan_queue(set, queue, scan, err);
}

int changeset_scan_numbered(struct changeset *set, enum tree tree, file_numbers *numbers,
			    uint32_t rest, const struct tree_scan *scan, struct error *err)
{
	return scan_chosen(set, tree, numbers, rest, NULL, scan, err);
}

int changeset_search(struct changeset *set, enum tree tree, const struct map *names,
		     const struct tree_scan *scan, struct error *err)
{
	if (!names->entries.len)
		return 0;
	if (pack_load_list(&set->pack, TREE_TARGET, err) < 0 ||
	    pack_load_list(&set->delta, TREE_TARGET, err) < 0)
		return -1;
	size_t count = set->pack.lists[TREE_TARGET].count,
	       newer = set->delta.lists[TREE_TARGET].count;
	auto_vec file_numbers numbers = {0};
	auto_free bool *holders = xcalloc(newer + 1, sizeof(bool));
	map_each (name, names) {
		auto_vec file_numbers in_delta = {0};
		/* Names so common rule out too little to be worth sorting. */
		if (numbers.len > 2 * count)
			return changeset_scan(set, tree, scan, err);
		if (word_index_find(&set->pack, name->key, &numbers, err) < 0 ||
		    (newer && word_index_find(&set->delta, name->key, &in_delta, err) < 0))
			return -1;
		vec_each (number, &in_delta)
			holders[*number] = true;
	}
	return scan_chosen(set, tree, &numbers, UINT32_MAX, holders, scan, err);
}

int changeset_sample(struct changeset *set, const char *name, size_t max_bytes, size_t count,
		     tree_files *out, struct error *err)
{
	auto_vec file_numbers numbers = {0};
	if (pack_load_list(&set->pack, TREE_TARGET, err) < 0 ||
	    word_index_find(&set->pack, name, &numbers, err) < 0)
		return -1;
	for (size_t i = 0; i < numbers.len && out->len < count; i++) {
		const struct tree_file *file =
			&set->pack.lists[TREE_TARGET].items[numbers.items[i]];
		bool is_wanted = file->size <= max_bytes;
		vec_each (earlier, out)
			is_wanted &= *earlier != file;
		if (is_wanted)
			vec_push(out, file);
	}
	return 0;
}

int changeset_scan_agent_index(struct changeset *set,
			       void (*visit)(const uint32_t *words, size_t count, void *context),
			       void *context, struct error *err)
{
	if (!pack_has_agent_index(&set->pack))
		return 0;
	const struct pack_extent *index = &set->pack.header.agent_index;
	bool direct = is_on_drive(set);
	__attribute__((cleanup(window_release))) struct window window = {0};
	for (uint64_t done = 0; done < index->size; done += INDEX_WINDOW_BYTES) {
		size_t len = MIN_OF(INDEX_WINDOW_BYTES, index->size - done),
		       skip = done ? 0 : AGENT_INDEX_STAMP_BYTES;
		window.start = index->offset + done;
		window.end = pack_round_up(window.start + len);
		if (fill_window(&window, &set->pack, direct, err) < 0)
			return -1;
		visit((const void *)(window.data + skip), (len - skip) / sizeof(uint32_t), context);
	}
	return 0;
}

int changeset_scan_changes(struct changeset *set, const struct tree_scan *scan, struct error *err)
{
	auto_vec tree_files queue = {0};
	for (size_t i = 0; i < set->change_count; i++)
		enqueue(&queue, set->changes[i].new_file, scan);
	return scan_queue(set, queue, scan, err);
}
