#include "base/pack/read.h"

#include <string.h>

#include "base/pack/content.h"

#define RECORDS_PER_READ 4096
#define MAX_OFFSET ((uint64_t)1 << 40)
/* Past this many searches on disk, one read of the whole manifest is cheaper. */
#define SEARCHES_BEFORE_LOADING 64

bool is_commit_id(const char *text)
{
	const size_t digits = 2 * (size_t)OBJECT_ID_BYTES;
	return text && strspn(text, "0123456789abcdef") == digits && !text[digits];
}

int pack_read_at(const struct pack *pack, void *out, size_t len, uint64_t offset, struct error *err)
{
	for (size_t done = 0; done < len;) {
		ssize_t got =
			pread(pack->fd, (char *)out + done, len - done, (off_t)(offset + done));
		if (got < 0 && errno != EINTR)
			return error_errno(err, "reading the pack");
		if (got == 0)
			return pack_damaged(err, "length");
		done += got > 0 ? (size_t)got : 0;
	}
	return 0;
}

static bool header_is_valid(const struct pack_header *header)
{
	uint64_t total = 0;
	for (size_t i = 0; i < SECTION_COUNT; i++) {
		if (header->sections[i].offset > MAX_OFFSET ||
		    header->sections[i].size > MAX_OFFSET)
			return false;
		total += header->sections[i].size;
	}
	for (size_t tree = 0; tree < TREE_COUNT; tree++) {
		const char *id = header->ids[tree];
		bool optional = header->flags & PACK_DELTA
					? tree == TREE_BASE && header->flags & PACK_EMPTY_BASE
					: tree != TREE_TARGET;
		if (id[PACK_HEX_BYTES - 1] || (optional ? id[0] : !is_commit_id(id)))
			return false;
	}
	return total <= PACK_MAX_SECTIONS_BYTES && header->blobs_end <= MAX_OFFSET;
}

int pack_open(struct pack *pack, int fd, const struct pack *beneath, struct error *err)
{
	*pack = (struct pack){.fd = fd, .beneath = beneath};
	struct pack_header *header = &pack->header;
	if (pack_read_at(pack, header, sizeof(*header), 0, err) < 0)
		return -1;
	if (memcmp(header->magic, PACK_MAGIC, sizeof(header->magic)) != 0 ||
	    header->version != PACK_VERSION || !(header->flags & PACK_DELTA) != !beneath ||
	    !header_is_valid(header))
		return pack_damaged(err, "header");
	if (beneath &&
	    memcmp(header->pack_id, beneath->header.pack_id, sizeof(header->pack_id)) != 0)
		return error_set(err, ERR_INPUT, "the delta belongs to another pack");
	return 0;
}

void pack_release(struct pack *pack)
{
	arena_release(&pack->arena);
}

static int load_strings(struct pack *pack, struct error *err)
{
	if (pack->strings)
		return 0;
	size_t size = pack->header.sections[SECTION_STRINGS].size;
	char *pool = arena_alloc(&pack->arena, size + 1);
	if (pack_read_at(pack, pool, size, pack->header.sections[SECTION_STRINGS].offset, err) < 0)
		return -1;
	pack->strings = pool;
	return 0;
}

int pack_read_section(struct pack *pack, enum pack_section_name name, size_t record_size,
		      void **records, size_t *count, struct error *err)
{
	size_t size = pack->header.sections[name].size;
	if (size % record_size)
		return pack_damaged(err, "section size");
	auto_free void *data = xmalloc(size + 1);
	if (load_strings(pack, err) < 0 ||
	    pack_read_at(pack, data, size, pack->header.sections[name].offset, err) < 0)
		return -1;
	*records = STEAL(data);
	*count = size / record_size;
	return 0;
}

const char *pack_string(const struct pack *pack, uint32_t offset)
{
	if (offset >= pack->header.sections[SECTION_STRINGS].size)
		return NULL;
	const char *text = pack->strings + offset;
	/* Whole strings only: overlapping ones would let a small pack name gigabytes of paths. */
	bool is_whole = offset == 0 || text[-1] == '\0';
	return is_whole && strnlen(text, CHANGESET_MAX_PATH_BYTES) < CHANGESET_MAX_PATH_BYTES
		       ? text
		       : NULL;
}

static bool decode_file(const struct pack *pack, const struct pack_file *record, const char *path,
			struct tree_file *out)
{
	bool in_delta = record->flags & PACK_FILE_IN_DELTA;
	if (!path || !pack_path_is_safe(path, strlen(path)) || (in_delta && !pack->beneath))
		return false;
	uint64_t end = (pack->beneath && !in_delta ? pack->beneath : pack)->header.blobs_end;
	if (record->size > CHANGESET_MAX_FILE_BYTES || record->lines > record->size ||
	    record->committed_size > CHANGESET_MAX_FILE_BYTES || record->offset > end ||
	    (uint64_t)record->size + record->committed_size > end - record->offset ||
	    (record->flags & PACK_FILE_ABSENT && !pack->beneath))
		return false;
	*out = (struct tree_file){
		.path = path,
		.flags = record->flags & (PACK_FILE_PUBLIC_FLAGS | PACK_FILE_ABSENT),
		.size = record->size,
		.lines = record->lines,
		.in_delta = in_delta,
		.offset = record->offset,
		.committed_size = record->committed_size,
	};
	memcpy(out->id, record->id, sizeof(out->id));
	return true;
}

bool pack_decode_file(const struct pack *pack, const struct pack_file *record,
		      struct tree_file *out)
{
	return decode_file(pack, record, pack_string(pack, record->path), out);
}

int pack_load_list(struct pack *pack, enum tree tree, struct error *err)
{
	if (pack->lists[tree].items)
		return 0;
	const struct pack_extent *section = &pack->header.sections[tree];
	size_t count = section->size / sizeof(struct pack_file);
	if (section->size % sizeof(struct pack_file))
		return pack_damaged(err, "section size");
	if (load_strings(pack, err) < 0)
		return -1;
	auto_free struct pack_file *records =
		xmalloc((MIN_OF(count, RECORDS_PER_READ) + 1) * sizeof(*records));
	struct tree_file *files = arena_alloc(&pack->arena, (count + 1) * sizeof(*files));
	for (size_t i = 0; i < count; i++) {
		if (i % RECORDS_PER_READ == 0 &&
		    pack_read_at(pack, records,
				 MIN_OF(count - i, RECORDS_PER_READ) * sizeof(*records),
				 section->offset + i * sizeof(*records), err) < 0)
			return -1;
		if (!pack_decode_file(pack, &records[i % RECORDS_PER_READ], &files[i]) ||
		    (i > 0 && strcmp(files[i - 1].path, files[i].path) >= 0))
			return pack_damaged(err, "file entry");
	}
	pack->lists[tree] = (struct file_list){files, count};
	return 0;
}

static int compare_path(const void *path, const void *file)
{
	return strcmp(path, ((const struct tree_file *)file)->path);
}

const struct tree_file *file_list_find(const struct file_list *list, const char *path)
{
	return bsearch(path, list->items, list->count, sizeof(*list->items), compare_path);
}

/* Reads a record, and as much of its path as decides a comparison with one of `len` bytes. */
static int probe(const struct pack *pack, size_t index, struct pack_file *record, char *path,
		 size_t len, struct error *err)
{
	uint64_t at = pack->header.sections[SECTION_TARGET].offset + index * sizeof(*record);
	if (pack_read_at(pack, record, sizeof(*record), at, err) < 0)
		return -1;
	uint64_t pool_size = pack->header.sections[SECTION_STRINGS].size;
	if (record->path >= pool_size)
		return pack_damaged(err, "file entry");
	size_t wanted = MIN_OF(len + 1, pool_size - record->path);
	path[wanted] = '\0';
	return pack_read_at(pack, path, wanted,
			    pack->header.sections[SECTION_STRINGS].offset + record->path, err);
}

static int search_on_disk(struct pack *pack, const char *path, const struct tree_file **out,
			  struct error *err)
{
	size_t len = strlen(path), low = 0;
	size_t high = pack->header.sections[SECTION_TARGET].size / sizeof(struct pack_file);
	auto_free char *found = xmalloc(len + 2);
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		struct pack_file record = {0};
		if (probe(pack, middle, &record, found, len, err) < 0)
			return -1;
		int order = strcmp(path, found);
		if (order == 0) {
			struct tree_file *file = arena_alloc(&pack->arena, sizeof(*file));
			if (!decode_file(pack, &record, arena_copy(&pack->arena, path, len), file))
				return pack_damaged(err, "file entry");
			*out = file;
			return 0;
		}
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	*out = NULL;
	return 0;
}

int pack_find(struct pack *pack, const char *path, const struct tree_file **out, struct error *err)
{
	if (!pack->lists[TREE_TARGET].items && pack->searches++ < SEARCHES_BEFORE_LOADING)
		return search_on_disk(pack, path, out, err);
	if (pack_load_list(pack, TREE_TARGET, err) < 0)
		return -1;
	*out = file_list_find(&pack->lists[TREE_TARGET], path);
	return 0;
}
