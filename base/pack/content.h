/* How a tree's names and blobs become the paths and text that agents see. */
#pragma once
#include "base/pack/changeset.h"

/* Appends one name from a tree, escaped as base/pack/changeset.h says. */
void pack_add_name(struct buf *path, const char *name, size_t len);
/* Whether `path` is what pack_add_name makes: relative, UTF-8, with no ".", ".." or ".git". */
bool pack_path_is_safe(const char *path, size_t len);
/* Whether the name alone marks a file as code or build input. */
bool pack_path_is_source(const char *path);

/* Gives a blob's FILE_SOURCE, FILE_BINARY, FILE_LFS and FILE_TRANSCODED flags. With the last of
 * these, the text to use in its place is appended to `text`. */
uint32_t pack_classify(const char *data, size_t len, bool named_as_source, struct buf *text);
uint32_t pack_count_lines(const char *text, size_t len);
