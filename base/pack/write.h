/* Writes a pack or a delta. Blobs go straight to the file; the rest waits for pack_writer_finish.
 */
#pragma once
#include "base/map.h"
#include "base/pack/format.h"

struct pack_writer {
	int fd; /* borrowed, and empty at the start */
	struct pack_header header;
	uint64_t byte_limit;
	struct buf pending; /* blobs not yet written */
	struct buf sections[SECTION_COUNT];
	struct map strings; /* to each one's offset */
};

/* `beneath` is the header of a delta's pack, or NULL to write a pack. */
void pack_writer_init(struct pack_writer *writer, int fd, const struct pack_header *beneath,
		      uint64_t byte_limit);
void pack_writer_release(struct pack_writer *writer);
#define auto_pack_writer __attribute__((cleanup(pack_writer_release)))

void pack_writer_set_id(struct pack_writer *writer, enum tree tree, const char *commit_id);
/* Classifies and stores the content of `file`, whose path and mode flags are set, and fills in the
 * other flags, its size and its place. */
MUST_CHECK int pack_writer_add_blob(struct pack_writer *writer, struct tree_file *file,
				    const char *data, size_t len, struct error *err);

/* Call these in the order that base/pack/format.h gives: by path, and changes before commits. */
void pack_writer_add_file(struct pack_writer *writer, enum tree tree, const struct tree_file *file);
void pack_writer_remove_file(struct pack_writer *writer, enum tree tree, const char *path);
/* Uses the change's files, edits and first path. */
void pack_writer_add_change(struct pack_writer *writer, const struct change *change);
/* A commit follows its files. */
void pack_writer_add_commit_file(struct pack_writer *writer, const struct commit_file *file);
void pack_writer_add_commit(struct pack_writer *writer, const char *id, const char *message,
			    size_t file_count);

MUST_CHECK int pack_writer_finish(struct pack_writer *writer, struct error *err);
/* Adds the hole after `end`, and then writes the header. */
MUST_CHECK int pack_close_with(int fd, const struct pack_header *header, uint64_t end,
			       struct error *err);
