#include "git/worker/store.h"

#include "base/pack/content.h"
#include "base/text.h"

void store_init(struct store *store, const struct worker *worker, int fd, struct pack *beneath)
{
	*store = (struct store){.worker = worker, .beneath = beneath};
	pack_writer_init(&store->writer, fd, beneath ? &beneath->header : NULL,
			 (uint64_t)worker->limits.pack_bytes);
	store->writer.header.file_limit = (uint64_t)worker->limits.file_bytes;
	store->writer.header.flags |= worker->binaries ? PACK_BINARIES : 0;
}

void store_release(struct store *store)
{
	pack_writer_release(&store->writer);
	map_release(&store->stored);
}

static int store_content(struct store *store, const struct version *version, struct tree_file *file,
			 struct error *err)
{
	size_t size = 0;
	if (blob_size(&size, store->worker, version, err) < 0)
		return -1;
	if (size == BLOB_MISSING) {
		file->flags |= FILE_MISSING;
		store->writer.header.flags |= PACK_PARTIAL;
		return 0;
	}
	/* Only its first line can tell a large script from a large executable. */
	bool may_be_script =
		size <= CHANGESET_MAX_FILE_BYTES && !strchr(path_name(file->path), '.');
	if (size > (size_t)store->worker->limits.file_bytes && !may_be_script) {
		file->flags |= FILE_TOO_LARGE | (size >= CHANGESET_LARGE_BYTES ? FILE_LARGE : 0);
		return 0;
	}
	CLEANUP(git_blob_free) git_blob *blob = NULL;
	if (git_blob_lookup(&blob, store->worker->repository, &version->id) < 0)
		return error_libgit2(err, version->path);
	return pack_writer_add_blob(&store->writer, file, git_blob_rawcontent(blob),
				    git_blob_rawsize(blob), err);
}

/* The version with the flags that its mode gives to its content. */
static struct tree_file describe(const struct version *version)
{
	struct tree_file file = {.path = version->path};
	memcpy(file.id, version->id.id, sizeof(file.id));
	if (version->mode == GIT_FILEMODE_COMMIT)
		file.flags = FILE_SUBMODULE;
	else if (version->mode == GIT_FILEMODE_LINK)
		file.flags = FILE_SYMLINK;
	return file;
}

static int find_content(struct store *store, const struct version *version, struct tree_file *file,
			struct error *err)
{
	const uint32_t kinds = FILE_SUBMODULE | FILE_SYMLINK;
	const struct tree_file *packed = NULL;
	if (store->beneath && pack_find(store->beneath, file->path, &packed, err) < 0)
		return -1;
	if (packed && memcmp(packed->id, file->id, sizeof(file->id)) == 0 &&
	    (packed->flags & kinds) == (file->flags & kinds)) {
		*file = *packed;
		return 0;
	}
	uint8_t key[OBJECT_ID_BYTES + 2] = {(uint8_t)file->flags, pack_path_is_inert(file->path)};
	memcpy(key + 2, file->id, sizeof(file->id));
	const struct map_entry *entry = map_find(&store->stored, key, sizeof(key));
	if (entry) {
		*file = *(struct tree_file *)entry->value;
		return 0;
	}
	if (store_content(store, version, file, err) < 0)
		return -1;
	struct tree_file *kept = arena_alloc(&store->stored.keys, sizeof(*kept));
	*kept = *file;
	map_insert(&store->stored, key, sizeof(key))->value = kept;
	return 0;
}

int store_file(struct store *store, const struct version *version, struct tree_file *out,
	       struct error *err)
{
	struct tree_file file = describe(version);
	if (!(file.flags & FILE_SUBMODULE) && find_content(store, version, &file, err) < 0)
		return -1;
	file.path = version->path;
	file.flags &= ~(uint32_t)(FILE_EXECUTABLE | FILE_ESCAPED_PATH);
	file.flags |= version->mode == GIT_FILEMODE_BLOB_EXECUTABLE ? FILE_EXECUTABLE : 0;
	file.flags |= strstr(file.path, "\\x") ? FILE_ESCAPED_PATH : 0;
	*out = file;
	return 0;
}
