/* libgit2 1.5 ignores the `shallow` file and fails on the first missing parent. This object store,
 * asked before the real ones, serves the listed commits without their parents. */
#include <git2/sys/odb_backend.h>

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "git/worker/worker.h"

#define MAX_SHALLOW_BYTES (16 * MIB)
#define FIRST_PRIORITY 1000
#define TREE_LINE_BYTES (sizeof("tree \n") - 1 + GIT_OID_HEXSZ)
#define PARENT_LINE_BYTES (sizeof("parent \n") - 1 + GIT_OID_HEXSZ)

struct boundary {
	git_odb_backend backend;
	struct map commits; /* from an id to its git_odb_object */
};

static int read_without_parents(void **data, size_t *len, git_object_t *type,
				git_odb_backend *backend, const git_oid *id)
{
	const struct map_entry *entry =
		map_find(&((struct boundary *)backend)->commits, id->id, sizeof(id->id));
	if (!entry)
		return GIT_ENOTFOUND;
	const char *text = git_odb_object_data(entry->value);
	size_t size = git_odb_object_size(entry->value);
	size_t kept = MIN_OF(size, TREE_LINE_BYTES), rest = kept;
	while (size - rest >= PARENT_LINE_BYTES && text_starts_with(text + rest, "parent "))
		rest += PARENT_LINE_BYTES;
	*len = kept + size - rest;
	char *copy = git_odb_backend_data_alloc(backend, *len + 1);
	if (!copy)
		return GIT_ERROR;
	memcpy(copy, text, kept);
	memcpy(copy + kept, text + rest, size - rest);
	copy[*len] = '\0';
	*data = copy;
	*type = GIT_OBJECT_COMMIT;
	return 0;
}

int shallow_cut_history(struct worker *worker, struct error *err)
{
	auto_free char *path = xformat("%sshallow", git_repository_commondir(worker->repository));
	auto_buf struct buf text = BUF_INIT(MAX_SHALLOW_BYTES);
	if (access(path, F_OK) < 0)
		return 0;
	if (file_read(&text, path, err) < 0)
		return -1;
	/* A cached commit would keep its parents. */
	git_libgit2_opts(GIT_OPT_SET_CACHE_OBJECT_LIMIT, GIT_OBJECT_COMMIT, (size_t)0);
	static struct boundary boundary = {
		.backend = {.version = GIT_ODB_BACKEND_VERSION, .read = read_without_parents}};
	for (size_t at = 0; at + GIT_OID_HEXSZ <= text.len; at += GIT_OID_HEXSZ + 1) {
		git_oid id;
		git_odb_object *commit = NULL;
		if (git_oid_fromstrn(&id, text.data + at, GIT_OID_HEXSZ) == 0 &&
		    git_odb_read(&commit, worker->objects, &id) == 0)
			map_insert(&boundary.commits, id.id, sizeof(id.id))->value = commit;
	}
	if (git_odb_add_backend(worker->objects, &boundary.backend, FIRST_PRIORITY) < 0)
		return error_libgit2(err, "reading a shallow clone");
	return 0;
}
