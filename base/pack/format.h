/* The layout that a pack and a delta share, in the machine's byte order:
 *
 *   header (one page) | blobs | sections | words | an agent's index | a hole, to hold a guest's
 * read-ahead
 *
 * A pack holds one commit's whole tree in SECTION_TARGET. A delta holds, for each of the three
 * trees, what differs from the pack's, and then the changes and the commits. */
#pragma once
#include "base/pack/changeset.h"

#define PACK_MAGIC "BULKPACK"
#define PACK_VERSION 3
#define PACK_PAGE 4096
#define PACK_TAIL_BYTES (4 * MIB)
#define PACK_MAX_SECTIONS_BYTES (160 * MIB)
#define PACK_MAX_COMMITS 100000
#define PACK_HEX_BYTES 48 /* a commit id, padded with NULs */

enum pack_section_name {
	SECTION_TARGET = TREE_TARGET, /* pack_file, sorted by path */
	SECTION_BASE = TREE_BASE,
	SECTION_HEAD = TREE_HEAD,
	SECTION_STRINGS,      /* each ends in a NUL; records name them by offset */
	SECTION_CHANGES,      /* pack_change, sorted by path */
	SECTION_COMMITS,      /* pack_commit */
	SECTION_COMMIT_FILES, /* pack_commit_file, in the commits' order */
	SECTION_EDITS,        /* line_span: the changes' in order, then the commit files' */
	SECTION_COUNT,
};

enum pack_flag {
	PACK_DELTA = 1 << 0,
	PACK_BINARIES = 1 << 1,
	PACK_EMPTY_BASE = 1 << 2,
	PACK_COMMITS_TRUNCATED = 1 << 3,
	PACK_PARTIAL = 1 << 4, /* some file is FILE_MISSING */
};

struct pack_extent {
	uint64_t offset, size;
};

struct pack_header {
	char magic[8];
	uint32_t version, flags;
	uint8_t pack_id[16]; /* random; a delta repeats its pack's */
	char ids[TREE_COUNT][PACK_HEX_BYTES];
	uint64_t file_limit; /* the size past which files are FILE_TOO_LARGE */
	uint64_t blobs_end;
	struct pack_extent sections[SECTION_COUNT];
	struct pack_extent words;       /* see base/pack/word_index.h; a pack is whole without it */
	struct pack_extent agent_index; /* see base/pack/agent_index.h */
};

static inline uint64_t pack_round_up(uint64_t bytes)
{
	return (bytes + PACK_PAGE - 1) / PACK_PAGE * PACK_PAGE;
}

/* Beside enum file_flag. */
#define PACK_FILE_PUBLIC_FLAGS 0xffffU
#define PACK_FILE_IN_DELTA (1U << 16)
#define PACK_FILE_ABSENT (1U << 17) /* removed from the pack's tree, or a change's missing side */

struct pack_file {
	uint64_t offset;
	uint32_t path, flags, size, lines;
	uint8_t id[OBJECT_ID_BYTES];
	uint32_t committed_size;
};

struct pack_change {
	struct pack_file old_file, new_file;
	uint32_t first_path, edit_count;
};

struct pack_commit {
	uint32_t id, message, file_count;
};

struct pack_commit_file {
	struct pack_file file;
	uint32_t edit_count, reserved;
};
