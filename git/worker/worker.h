/* The git worker: one process for one snapshot, and the only one that runs libgit2.
 *
 * Under Landlock it can read one local repository, or write one mirror and read what TLS needs. Its
 * seccomp filter forbids starting programs. Once the fetch is over, a second filter forbids the
 * network, and a second Landlock layer lets it only read the mirror or mark it as damaged. It gets
 * the token through a socket, and cached packs as read-only descriptors.
 *
 * libgit2 1.5 has no shallow fetch and no protocol version 2, so each fetch lists all the refs. */
#pragma once
#include <git2.h>

#include "base/pack/changeset.h"
#include "git/protocol.h"

DEFINE_CLEANUP(git_blob *, git_blob_free)
DEFINE_CLEANUP(git_commit *, git_commit_free)
DEFINE_CLEANUP(git_object *, git_object_free)
DEFINE_CLEANUP(git_odb *, git_odb_free)
DEFINE_CLEANUP(git_reference *, git_reference_free)
DEFINE_CLEANUP(git_tree *, git_tree_free)

struct worker {
	struct git_limits limits;
	bool all, binaries;
	bool is_local; /* and so may lack blobs; a mirror that does is damaged */
	size_t cached_packs;
	git_repository *repository;
	git_odb *objects;
	git_oid ids[TREE_COUNT]; /* the base's is zero with `all` */
	char *target_name;
};

/* Each opens the repository, confines the process, and sets the target's and the head's ids. */
MUST_CHECK int local_open(struct worker *worker, const json_t *local, struct error *err);
MUST_CHECK int mirror_open(struct worker *worker, const json_t *remote, struct error *err);
/* Has the next fetch start afresh. */
void mirror_mark_damaged(const json_t *remote);
/* Merges a mirror's small packs once there are many. Needs the mirror's lock. */
MUST_CHECK int mirror_repack(struct worker *worker, const char *pack_dir, struct error *err);
/* Makes the commits that a shallow clone ends in look like roots. */
MUST_CHECK int shallow_cut_history(struct worker *worker, struct error *err);

/* Writes the delta, and a new pack unless a cached one serves: *cached_pack is its index, or -1. */
MUST_CHECK int build_snapshot(struct worker *worker, int *cached_pack, struct error *err);

/* "context: libgit2's last message". ERR_NOT_FOUND means that an object is missing or corrupt. */
void record_libgit2_error(struct error *err, const char *context);
#define error_libgit2(err, context)                 \
	({                                          \
		record_libgit2_error(err, context); \
		-1;                                 \
	})
