#include "base/pack/write.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/pack/content.h"
#include "base/pack/word_index.h"
#include "base/text.h"

#define PENDING_BYTES (256 * KIB)

void pack_writer_init(struct pack_writer *writer, int fd, const struct pack_header *beneath,
		      uint64_t byte_limit)
{
	*writer = (struct pack_writer){
		.fd = fd,
		.header = {.version = PACK_VERSION,
			   .blobs_end = PACK_PAGE,
			   .file_limit = CHANGESET_MAX_FILE_BYTES},
		.byte_limit = byte_limit,
		.pending = BUF_INIT(PENDING_BYTES),
	};
	struct pack_header *header = &writer->header;
	memcpy(header->magic, PACK_MAGIC, sizeof(header->magic));
	if (beneath) {
		memcpy(header->pack_id, beneath->pack_id, sizeof(header->pack_id));
		header->flags = PACK_DELTA | (beneath->flags & PACK_BINARIES);
		header->file_limit = beneath->file_limit;
	} else {
		random_bytes(header->pack_id, sizeof(header->pack_id));
	}
	for (size_t i = 0; i < SECTION_COUNT; i++)
		writer->sections[i] = BUF_INIT(PACK_MAX_SECTIONS_BYTES);
	/* The header's page stays blank until the rest is whole. */
	static const char blank[PACK_PAGE];
	buf_add(&writer->pending, blank, sizeof(blank));
}

void pack_writer_release(struct pack_writer *writer)
{
	buf_release(&writer->pending);
	for (size_t i = 0; i < SECTION_COUNT; i++)
		buf_release(&writer->sections[i]);
	map_release(&writer->strings);
}

void pack_writer_set_id(struct pack_writer *writer, enum tree tree, const char *commit_id)
{
	memcpy(writer->header.ids[tree], commit_id, strnlen(commit_id, PACK_HEX_BYTES - 1));
}

static int flush(struct pack_writer *writer, struct error *err)
{
	int result = fd_write_all(writer->fd, buf_text(&writer->pending), writer->pending.len, err);
	buf_truncate(&writer->pending, 0);
	return result;
}

static int store(struct pack_writer *writer, const char *data, size_t len, struct error *err)
{
	if (writer->header.blobs_end + len > writer->byte_limit)
		return error_set(err, ERR_LIMIT, "the files add up to more than limits.pack_mb");
	writer->header.blobs_end += len;
	if (writer->pending.len + len > PENDING_BYTES && flush(writer, err) < 0)
		return -1;
	if (len > PENDING_BYTES)
		return fd_write_all(writer->fd, data, len, err);
	buf_add(&writer->pending, data, len);
	return 0;
}

int pack_writer_add_blob(struct pack_writer *writer, struct tree_file *file, const char *data,
			 size_t len, struct error *err)
{
	auto_content struct content content = file->flags & FILE_SYMLINK
						      ? (struct content){.text = data, .len = len}
						      : content_read(file->path, data, len);
	file->flags |= len >= CHANGESET_LARGE_BYTES ? FILE_LARGE : 0;
	if (len > writer->header.file_limit) {
		file->flags |= FILE_TOO_LARGE | (content.flags & (FILE_BINARY | FILE_SCRIPT));
		return 0;
	}
	file->flags |= content.flags;
	bool will_be_run = writer->header.flags & PACK_BINARIES;
	if (file->flags & FILE_BINARY && !will_be_run)
		return 0;
	file->size = (uint32_t)content.len;
	file->lines = file_is_text(file) ? pack_count_lines(content.text, content.len) : 0;
	file->offset = writer->header.blobs_end;
	file->in_delta = writer->header.flags & PACK_DELTA;
	file->committed_size = will_be_run && content.text != data ? (uint32_t)len : 0;
	if (store(writer, content.text, content.len, err) < 0)
		return -1;
	return file->committed_size ? store(writer, data, len, err) : 0;
}

static uint32_t intern(struct pack_writer *writer, const char *text)
{
	struct buf *pool = &writer->sections[SECTION_STRINGS];
	size_t len = strlen(text);
	struct map_entry *entry = map_insert(&writer->strings, text, len);
	if (!entry->value) {
		uint32_t *offset = arena_alloc(&writer->strings.keys, sizeof(*offset));
		*offset = (uint32_t)pool->len;
		entry->value = offset;
		buf_add(pool, text, len + 1);
	}
	return *(uint32_t *)entry->value;
}

static struct pack_file encode_file(struct pack_writer *writer, const struct tree_file *file)
{
	if (!file)
		return (struct pack_file){.flags = PACK_FILE_ABSENT};
	struct pack_file record = {
		.offset = file->offset,
		.path = intern(writer, file->path),
		.flags = file->flags | (file->in_delta ? PACK_FILE_IN_DELTA : 0),
		.size = file->size,
		.lines = file->lines,
		.committed_size = file->committed_size,
	};
	memcpy(record.id, file->id, sizeof(record.id));
	return record;
}

void pack_writer_add_file(struct pack_writer *writer, enum tree tree, const struct tree_file *file)
{
	struct pack_file record = encode_file(writer, file);
	buf_add(&writer->sections[tree], &record, sizeof(record));
}

void pack_writer_remove_file(struct pack_writer *writer, enum tree tree, const char *path)
{
	pack_writer_add_file(writer, tree,
			     &(struct tree_file){.path = path, .flags = PACK_FILE_ABSENT});
}

static uint32_t add_edits(struct pack_writer *writer, const struct line_span *edits, size_t count)
{
	if (count > 0)
		buf_add(&writer->sections[SECTION_EDITS], edits, count * sizeof(*edits));
	return (uint32_t)count;
}

void pack_writer_add_change(struct pack_writer *writer, const struct change *change)
{
	struct pack_change record = {.old_file = encode_file(writer, change->old_file)};
	record.new_file = encode_file(writer, change->new_file);
	record.first_path = intern(writer, change->first_path);
	record.edit_count = add_edits(writer, change->edits, change->edit_count);
	buf_add(&writer->sections[SECTION_CHANGES], &record, sizeof(record));
}

void pack_writer_add_commit_file(struct pack_writer *writer, const struct commit_file *file)
{
	struct pack_commit_file record = {.file = encode_file(writer, &file->file)};
	record.edit_count = add_edits(writer, file->edits, file->edit_count);
	buf_add(&writer->sections[SECTION_COMMIT_FILES], &record, sizeof(record));
}

void pack_writer_add_commit(struct pack_writer *writer, const char *id, const char *message,
			    size_t file_count)
{
	struct pack_commit record = {.id = intern(writer, id), .file_count = (uint32_t)file_count};
	record.message = intern(writer, message);
	buf_add(&writer->sections[SECTION_COMMITS], &record, sizeof(record));
}

int pack_writer_finish(struct pack_writer *writer, struct error *err)
{
	struct pack_header *header = &writer->header;
	uint64_t end = header->blobs_end;
	if (flush(writer, err) < 0)
		return -1;
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		const struct buf *section = &writer->sections[i];
		header->sections[i].offset = end;
		header->sections[i].size = section->len;
		end += section->len;
		if (section->overflowed || end - header->blobs_end > PACK_MAX_SECTIONS_BYTES)
			return error_set(err, ERR_LIMIT,
					 "the paths and edits take more than %zu MiB",
					 PACK_MAX_SECTIONS_BYTES / MIB);
		if (fd_write_all(writer->fd, buf_text(section), section->len, err) < 0)
			return -1;
	}
	if (word_index_write(writer, end, err) < 0)
		return -1;
	return pack_close_with(writer->fd, header, end + header->words.size, err);
}

int pack_close_with(int fd, const struct pack_header *header, uint64_t end, struct error *err)
{
	if (ftruncate(fd, (off_t)(pack_round_up(end) + PACK_TAIL_BYTES)) < 0 ||
	    pwrite(fd, header, sizeof(*header), 0) != sizeof(*header))
		return error_errno(err, "finishing the pack");
	return 0;
}
