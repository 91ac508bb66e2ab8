/* One pack or delta, checked as it is read. Most code wants base/pack/changeset.h instead. */
#pragma once
#include "base/arena.h"
#include "base/pack/format.h"

struct file_list {
	struct tree_file *items;
	size_t count;
};

/* Borrows its descriptor, and owns all that it hands out. */
struct pack {
	int fd;
	struct pack_header header;
	const struct pack *beneath; /* a delta's pack */
	struct arena arena;
	const char *strings;                /* NULL until loaded */
	struct file_list lists[TREE_COUNT]; /* each NULL until loaded */
	unsigned searches;
};

/* `beneath` is NULL for a pack. Release it after a failure too. */
MUST_CHECK int pack_open(struct pack *pack, int fd, const struct pack *beneath, struct error *err);
void pack_release(struct pack *pack);
#define auto_pack __attribute__((cleanup(pack_release)))

MUST_CHECK int pack_read_at(const struct pack *pack, void *out, size_t len, uint64_t offset,
			    struct error *err);
/* The caller frees *records. Loads the strings too. */
MUST_CHECK int pack_read_section(struct pack *pack, enum pack_section_name name, size_t record_size,
				 void **records, size_t *count, struct error *err);
/* These two need the strings loaded. NULL or false is damage. A file keeps PACK_FILE_ABSENT. */
const char *pack_string(const struct pack *pack, uint32_t offset);
bool pack_decode_file(const struct pack *pack, const struct pack_file *record,
		      struct tree_file *out);

/* Fills pack->lists[tree]. */
MUST_CHECK int pack_load_list(struct pack *pack, enum tree tree, struct error *err);
/* In a pack's own tree; *out is NULL when absent. */
MUST_CHECK int pack_find(struct pack *pack, const char *path, const struct tree_file **out,
			 struct error *err);
const struct tree_file *file_list_find(const struct file_list *list, const char *path);

bool is_commit_id(const char *text);
#define pack_damaged(err, what) error_set(err, ERR_INPUT, "the pack is damaged: bad %s", what)
