/* Each fetch adds a git pack to the mirror, and each lookup tries them in turn. */
#include <git2/sys/odb_backend.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "git/worker/worker.h"

#define MAX_SMALL_PACKS 48
/* Larger ones stay as they are, so that a repack is short. */
#define SMALL_PACK_BYTES (8 * MIB)

DEFINE_CLEANUP(git_packbuilder *, git_packbuilder_free)

/* Appends their paths, without an extension. */
static int list_small_packs(strings *stems, const char *pack_dir, struct error *err)
{
	auto_strings strings names = {0};
	if (dir_list(&names, pack_dir, err) < 0)
		return -1;
	vec_each (name, &names) {
		if (!text_ends_with(*name, ".idx"))
			continue;
		*strrchr(*name, '.') = '\0';
		auto_free char *path = xformat("%s/%s.pack", pack_dir, *name);
		struct stat status;
		if (stat(path, &status) == 0 && status.st_size < (off_t)SMALL_PACK_BYTES)
			vec_push(stems, xformat("%s/%s", pack_dir, *name));
	}
	return 0;
}

struct gathering {
	const struct worker *worker;
	git_packbuilder *builder;
	VEC(git_oid) ids;
	bool inflates;
};

static int note_object(const git_oid *id, void *context)
{
	struct gathering *gathering = context;
	size_t size = 0;
	git_object_t type = GIT_OBJECT_INVALID;
	vec_push(&gathering->ids, *id);
	int result = git_odb_read_header(&size, &type, gathering->worker->objects, id);
	gathering->inflates |= size > CHANGESET_MAX_FILE_BYTES;
	return result;
}

/* Adds one pack's objects, unless one of them is too large to hold in memory. */
static int gather(struct gathering *gathering, const char *stem)
{
	auto_free char *index = xformat("%s.idx", stem);
	git_odb_backend *pack = NULL;
	gathering->ids.len = 0;
	gathering->inflates = false;
	if (git_odb_backend_one_pack(&pack, index) < 0)
		return -1;
	int result = pack->foreach(pack, note_object, gathering);
	pack->free(pack);
	vec_each (id, &gathering->ids)
		if (result == 0 && !gathering->inflates)
			result = git_packbuilder_insert(gathering->builder, id, NULL);
	return result;
}

int mirror_repack(struct worker *worker, const char *pack_dir, struct error *err)
{
	auto_strings strings stems = {0}, merged = {0};
	if (list_small_packs(&stems, pack_dir, err) < 0)
		return -1;
	if (stems.len <= MAX_SMALL_PACKS)
		return 0;
	CLEANUP(git_packbuilder_free) git_packbuilder *builder = NULL;
	int result = git_packbuilder_new(&builder, worker->repository);
	struct gathering gathering = {.worker = worker, .builder = builder};
	vec_each (stem, &stems)
		if (result == 0 && (result = gather(&gathering, *stem)) == 0 && !gathering.inflates)
			strings_add(&merged, *stem);
	vec_release(&gathering.ids);
	if (result < 0 ||
	    (merged.len > 1 && git_packbuilder_write(builder, pack_dir, 0, NULL, NULL) < 0))
		return error_libgit2(err, "repacking the mirror");
	/* A reader that has a removed pack open keeps it; any other finds the new one. */
	vec_each (stem, &merged) {
		auto_free char *index = xformat("%s.idx", *stem);
		auto_free char *pack = xformat("%s.pack", *stem);
		if (merged.len > 1 && !text_ends_with(*stem, git_packbuilder_name(builder)) &&
		    (path_remove(index, err) < 0 || path_remove(pack, err) < 0))
			return -1;
	}
	git_odb_refresh(worker->objects);
	return 0;
}
