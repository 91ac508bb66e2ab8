/* Choosing or writing the pack, and writing the trees as overlays on it. */
#include "git/worker/store.h"

/* Every later scan pays for the target's overlay, so past this a new pack is cheaper. */
#define MAX_OVERLAY_FILES 256
#define MAX_OVERLAY_BYTES (4 * MIB)

static int write_tree(struct store *store, enum tree tree, const git_oid *beneath,
		      struct error *err)
{
	const struct worker *worker = store->worker;
	auto_tree_diff struct tree_diff diff = {0};
	if (tree_diff_commits(&diff, worker, beneath, &worker->ids[tree], err) < 0)
		return -1;
	pack_writer_set_id(&store->writer, tree, git_oid_tostr_s(&worker->ids[tree]));
	/* Copies share their storage, but an agent would have to read each one. */
	int64_t bytes = 0;
	vec_each (difference, &diff.files) {
		struct tree_file file = {0};
		if (!difference->new.path) {
			pack_writer_remove_file(&store->writer, tree, difference->old.path);
			continue;
		}
		if (store_file(store, &difference->new, &file, err) < 0)
			return -1;
		bytes += file.size;
		if (bytes > worker->limits.pack_bytes)
			return error_set(err, ERR_LIMIT,
					 "the files add up to more than limits.pack_mb");
		pack_writer_add_file(&store->writer, tree, &file);
	}
	return 0;
}

static int write_pack(const struct worker *worker, struct error *err)
{
	auto_store struct store store = {0};
	store_init(&store, worker, GIT_FD_NEW_PACK, NULL);
	if (write_tree(&store, TREE_TARGET, NULL, err) < 0)
		return -1;
	return pack_writer_finish(&store.writer, err);
}

/* Whether the clone has since fetched a blob that the pack lacks. */
static bool is_outdated(const struct worker *worker, struct pack *pack)
{
	auto_error struct error damaged = {0};
	if (!(pack->header.flags & PACK_PARTIAL))
		return false;
	if (pack_load_list(pack, TREE_TARGET, &damaged) < 0)
		return true;
	const struct file_list *list = &pack->lists[TREE_TARGET];
	for (const struct tree_file *file = list->items; file < list->items + list->count; file++) {
		git_oid id;
		if (file->flags & FILE_MISSING && git_oid_fromraw(&id, file->id) == 0 &&
		    git_odb_exists(worker->objects, &id))
			return true;
	}
	return false;
}

/* The files in which the target differs from a cached pack, or SIZE_MAX if it will not serve. */
static size_t overlay_cost(const struct worker *worker, int fd)
{
	auto_error struct error unusable = {0};
	auto_pack struct pack pack = {0};
	auto_tree_diff struct tree_diff diff = {0};
	git_oid packed;
	char last = 0;
	if (pack_open(&pack, fd, NULL, &unusable) < 0 || is_outdated(worker, &pack))
		return SIZE_MAX;
	const struct pack_header *header = &pack.header;
	if (header->blobs_end > (uint64_t)worker->limits.pack_bytes ||
	    header->sections[SECTION_TARGET].size / sizeof(struct pack_file) >
		    (uint64_t)worker->limits.files ||
	    pack_read_at(&pack, &last, 1, header->sections[SECTION_COUNT - 1].offset, &unusable) <
		    0 ||
	    git_oid_fromstr(&packed, header->ids[TREE_TARGET]) < 0 ||
	    tree_diff_commits(&diff, worker, &packed, &worker->ids[TREE_TARGET], &unusable) < 0 ||
	    diff.files.len > MAX_OVERLAY_FILES)
		return SIZE_MAX;
	size_t bytes = 0;
	vec_each (file, &diff.files) {
		size_t size = 0;
		if (file->new.path && blob_size(&size, worker, &file->new, &unusable) < 0)
			return SIZE_MAX;
		bytes += size > (size_t)worker->limits.file_bytes ? 0 : size;
	}
	return bytes > MAX_OVERLAY_BYTES ? SIZE_MAX : diff.files.len;
}

static int choose_cached_pack(const struct worker *worker)
{
	int best = -1;
	size_t least = SIZE_MAX;
	for (int i = 0; i < (int)worker->cached_packs && least > 0; i++) {
		size_t cost = overlay_cost(worker, GIT_FD_CACHED_PACKS + i);
		if (cost < least) {
			least = cost;
			best = i;
		}
	}
	return best;
}

int build_snapshot(struct worker *worker, int *cached_pack, struct error *err)
{
	int cached = choose_cached_pack(worker);
	auto_pack struct pack pack = {0};
	git_oid packed;
	if ((cached < 0 && write_pack(worker, err) < 0) ||
	    pack_open(&pack, cached < 0 ? GIT_FD_NEW_PACK : GIT_FD_CACHED_PACKS + cached, NULL,
		      err) < 0)
		return -1;
	git_oid_fromstr(&packed, pack.header.ids[TREE_TARGET]);

	auto_store struct store store = {0};
	store_init(&store, worker, GIT_FD_DELTA, &pack);
	store.writer.header.flags |= worker->all ? PACK_EMPTY_BASE : 0;
	for (enum tree tree = 0; tree < TREE_COUNT; tree++)
		if (!git_oid_is_zero(&worker->ids[tree]) &&
		    write_tree(&store, tree, &packed, err) < 0)
			return -1;
	if (store_history(&store, err) < 0 || pack_writer_finish(&store.writer, err) < 0)
		return -1;
	*cached_pack = cached;
	return 0;
}
