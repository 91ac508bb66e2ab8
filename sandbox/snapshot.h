/* The file of a paused VM: a header, then records that are each compressed with zstd and sealed
 * with AES-256-GCM. The header is authenticated, and the records' key derives from it; their nonces
 * count, and the last one says that it is the last. So no record can be changed, moved, dropped or
 * taken from another file. */
#pragma once
#include "sandbox/sandbox.h"

#define SNAPSHOT_MAX_RECORD_BYTES MIB

enum snapshot_section {
	SNAPSHOT_END,
	SNAPSHOT_STATE,
	SNAPSHOT_MEMORY,
	SNAPSHOT_SCRATCH
};

/* What a snapshot is good for, besides its owner. */
struct snapshot_binding {
	const char *agent;
	const char *machine; /* the image, the VMM and the policy, as any text */
};

struct snapshot_record {
	enum snapshot_section section;
	off_t offset;
	const char *data; /* borrowed */
	size_t len;
};

struct snapshot_writer;

/* `max_bytes` bounds the records together, since a VMM supplies them. */
MUST_CHECK int snapshot_writer_open(struct snapshot_writer **out,
				    const struct sandbox_snapshot *snapshot,
				    const struct snapshot_binding *binding, uint32_t epoch,
				    uint64_t max_bytes, struct error *err);
MUST_CHECK int snapshot_write(struct snapshot_writer *writer, const struct snapshot_record *record,
			      struct error *err);
/* Writes what is not zero in the first `size` bytes of `fd`. */
MUST_CHECK int snapshot_write_file(struct snapshot_writer *writer, enum snapshot_section section,
				   int fd, off_t size, struct error *err);
/* Only now does the file get its name. Gives its size. */
MUST_CHECK int snapshot_commit(struct snapshot_writer *writer, off_t *file_bytes,
			       struct error *err);
void snapshot_writer_free(struct snapshot_writer *writer);
DEFINE_CLEANUP(struct snapshot_writer *, snapshot_writer_free)

struct snapshot_reader;
typedef int snapshot_visitor(void *context, const struct snapshot_record *record,
			     struct error *err);

/* An error says, in words for the record, why the snapshot is of no use. The scratch section will
 * be written to `scratch_fd`. */
MUST_CHECK int snapshot_reader_open(struct snapshot_reader **out,
				    const struct sandbox_snapshot *snapshot,
				    const struct snapshot_binding *binding, int scratch_fd,
				    uint32_t *epoch, struct error *err);
/* Visits each other record once it is authenticated. Success means that none was missing. */
MUST_CHECK int snapshot_read_all(struct snapshot_reader *reader, snapshot_visitor *visit,
				 void *context, struct error *err);
void snapshot_reader_free(struct snapshot_reader *reader);
DEFINE_CLEANUP(struct snapshot_reader *, snapshot_reader_free)
