/* The layout:   struct heading | where each bucket starts, and the last ends | postings
 *
 * The top bits of a word's hash choose its bucket. A posting holds the hash's lowest bits above a
 * file's number. */
#include "base/pack/word_index.h"

#include <string.h>

#include "base/file.h"

#define FILE_BITS 20
#define MAX_FILES (UINT32_C(1) << FILE_BITS)
#define MAX_BUCKET_BITS 16
#define POSTINGS_PER_BUCKET 64
/* Bounds the writer's memory. The files past it are left out, and so are read by every search. */
#define MAX_POSTINGS (UINT32_C(1) << 24)
#define RECENT_BITS 16

struct heading {
	uint32_t files; /* how many are indexed, from the first */
	uint32_t bucket_bits;
};

static inline bool is_indexed_byte(char byte)
{
	return (unsigned)((byte | ' ') - 'a') < 26 || (unsigned)(byte - '0') < 10 || byte == '_';
}

/* Hashes the word at *at, and moves past it. Collisions only cost a read, so there is no seed. */
static inline uint32_t take_word(const char **at)
{
	uint64_t hash = 0;
	for (; is_indexed_byte(**at); ++*at)
		hash = hash * 131 + (unsigned char)**at;
	return (uint32_t)((hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

static uint32_t bucket_of(const struct heading *heading, uint32_t hash)
{
	return (uint32_t)((uint64_t)hash >> (32 - heading->bucket_bits));
}

struct builder {
	VEC(uint32_t) hashes; /* file after file */
	VEC(size_t) ends;     /* of each file's */
	uint64_t *recent;     /* a hash and its file, to drop most of a file's repeats */
};

static void builder_release(struct builder *builder)
{
	vec_release(&builder->hashes);
	vec_release(&builder->ends);
	free(builder->recent);
}

static void add_words(struct builder *builder, const char *text, size_t len)
{
	uint64_t file = (uint64_t)(builder->ends.len + 1) << 32;
	for (const char *at = text; at < text + len && builder->hashes.len < MAX_POSTINGS;) {
		if (!is_indexed_byte(*at)) {
			at++;
			continue;
		}
		uint32_t hash = take_word(&at);
		uint64_t *recent = &builder->recent[hash >> (32 - RECENT_BITS)];
		if (*recent != (file | hash))
			vec_push(&builder->hashes, hash);
		*recent = file | hash;
	}
}

static int add_files(struct builder *builder, const struct pack_writer *writer, struct error *err)
{
	const struct buf *manifest = &writer->sections[SECTION_TARGET];
	const struct pack written = {.fd = writer->fd};
	size_t count = MIN_OF(manifest->len / sizeof(struct pack_file), MAX_FILES);
	for (size_t i = 0; i < count; i++) {
		struct pack_file file;
		memcpy(&file, manifest->data + i * sizeof(file), sizeof(file));
		bool is_here =
			!(writer->header.flags & PACK_DELTA) || file.flags & PACK_FILE_IN_DELTA;
		size_t size = is_here && !(file.flags & FILE_BINARY) ? file.size : 0;
		auto_free char *text = xmalloc(size + 1);
		if (pack_read_at(&written, text, size, file.offset, err) < 0)
			return -1;
		text[size] = '\0';
		add_words(builder, text, size);
		if (builder->hashes.len == MAX_POSTINGS)
			break;
		vec_push(&builder->ends, builder->hashes.len);
	}
	return 0;
}

int word_index_write(struct pack_writer *writer, uint64_t offset, struct error *err)
{
	__attribute__((cleanup(builder_release))) struct builder builder = {
		.recent = xcalloc((size_t)1 << RECENT_BITS, sizeof(uint64_t))};
	if (add_files(&builder, writer, err) < 0)
		return -1;
	struct heading heading = {.files = (uint32_t)builder.ends.len};
	size_t count = heading.files ? builder.ends.items[heading.files - 1] : 0;
	while (heading.bucket_bits < MAX_BUCKET_BITS &&
	       count >> heading.bucket_bits > POSTINGS_PER_BUCKET)
		heading.bucket_bits++;

	size_t buckets = (size_t)1 << heading.bucket_bits, items = buckets + 1 + count;
	auto_free uint32_t *starts = xcalloc(items, sizeof(uint32_t));
	uint32_t *postings = starts + buckets + 1;
	for (size_t i = 0; i < count; i++)
		starts[bucket_of(&heading, builder.hashes.items[i])]++;
	for (size_t i = 0; i < buckets; i++)
		starts[i + 1] += starts[i];
	/* Each bucket fills from its end, which leaves its start behind. */
	for (size_t i = 0, file = 0; i < count; i++) {
		while (builder.ends.items[file] == i)
			file++;
		uint32_t hash = builder.hashes.items[i];
		postings[--starts[bucket_of(&heading, hash)]] = hash << FILE_BITS | (uint32_t)file;
	}
	writer->header.words.offset = offset;
	writer->header.words.size = sizeof(heading) + items * sizeof(uint32_t);
	if (fd_write_all(writer->fd, &heading, sizeof(heading), err) < 0)
		return -1;
	return fd_write_all(writer->fd, starts, items * sizeof(uint32_t), err);
}

/* Of the name's longest word; false when it has none. */
static bool hash_name(const char *name, uint32_t *out)
{
	ptrdiff_t longest = 0;
	for (const char *at = name; *at; at += *at != '\0') {
		const char *start = at;
		uint32_t hash = take_word(&at);
		*out = at - start > longest ? hash : *out;
		longest = MAX_OF(longest, at - start);
	}
	return longest;
}

static int read_part(const struct pack *pack, void *out, uint64_t offset, size_t len,
		     struct error *err)
{
	if (offset + len > pack->header.words.size)
		return pack_damaged(err, "index");
	return pack_read_at(pack, out, len, pack->header.words.offset + offset, err);
}

static int find_postings(const struct pack *pack, const struct heading *heading, uint32_t hash,
			 file_numbers *out, struct error *err)
{
	uint32_t range[2];
	if (read_part(pack, range, sizeof(*heading) + bucket_of(heading, hash) * sizeof(uint32_t),
		      sizeof(range), err) < 0)
		return -1;
	if (range[0] > range[1] || range[1] > MAX_POSTINGS)
		return pack_damaged(err, "index");
	size_t count = range[1] - range[0];
	uint64_t first = ((uint64_t)1 << heading->bucket_bits) + 1 + range[0];
	auto_free uint32_t *postings = xmalloc((count + 1) * sizeof(uint32_t));
	if (read_part(pack, postings, sizeof(*heading) + first * sizeof(uint32_t),
		      count * sizeof(uint32_t), err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		uint32_t file = postings[i] ^ hash << FILE_BITS;
		if (file < heading->files)
			vec_push(out, file);
	}
	return 0;
}

int word_index_find(const struct pack *pack, const char *name, file_numbers *out, struct error *err)
{
	struct heading heading = {0};
	size_t count = pack->lists[TREE_TARGET].count;
	uint32_t hash = 0;
	if (pack->header.words.size && hash_name(name, &hash)) {
		if (read_part(pack, &heading, 0, sizeof(heading), err) < 0)
			return -1;
		if (heading.bucket_bits > MAX_BUCKET_BITS ||
		    heading.files > MIN_OF(count, MAX_FILES))
			return pack_damaged(err, "index");
		if (find_postings(pack, &heading, hash, out, err) < 0)
			return -1;
	}
	for (uint32_t file = heading.files; file < count; file++)
		vec_push(out, file);
	return 0;
}
