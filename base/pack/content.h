/* How a tree's names and blobs become the paths and text that agents see.
 *
 * A blob is binary if it has a NUL and is neither mostly UTF-8 text nor a script; in any other, a
 * NUL reads as a space. UTF-8, UTF-16 and UTF-32 are decoded by their byte-order mark. Python, Ruby
 * and requirements files may declare Latin-1, Shift JIS, GBK, Big5, EUC-KR or UTF-7; another
 * extension of ASCII is read as it is, and anything else is not read. A lone carriage return ends
 * the line, so a file is not read where its language says otherwise. */
#pragma once
#include "base/pack/changeset.h"

/* Appends one name from a tree, escaped as base/pack/changeset.h says. */
void pack_add_name(struct buf *path, const char *name, size_t len);
/* Whether `path` is what pack_add_name makes: relative, UTF-8, with no ".", ".." or ".git". */
bool pack_path_is_safe(const char *path, size_t len);
/* Whether the name is that of prose or data. */
bool pack_path_is_inert(const char *path);
/* For a file whose content is not at hand. */
bool pack_path_may_be_source(const char *path);

/* A blob as agents see it. */
struct content {
	const char *text; /* the blob's own address when nothing had to be changed */
	size_t len;
	uint32_t flags; /* of enum file_flag, those that its bytes decide */
	char *copy;     /* owned */
};

/* Borrows `data`. To decode anything, call encodings_load first. */
struct content content_read(const char *path, const char *data, size_t len);
void content_release(struct content *content);
#define auto_content __attribute__((cleanup(content_release)))

uint32_t pack_count_lines(const char *text, size_t len);
