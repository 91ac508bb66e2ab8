/* What the changed lines hold, which says where to look. */
#pragma once
#include "agents/code/index.h"

/* Adds each word of the lines that the change adds to or removes from this side of a file. */
void edits_add_words(struct map *words, struct source *source);
/* Whether the change adds one of these lines of the head, or removes something among them. */
bool edits_touch(const struct change *change, uint32_t first, uint32_t last);

typedef void edited_line_visitor(const char *text, size_t len, uint32_t line, void *context);
/* Visits the lines that only this side has, without the white space around them. */
void edits_each_line(struct source *source, edited_line_visitor *visit, void *context);
