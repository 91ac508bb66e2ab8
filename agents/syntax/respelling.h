/* What the parser reads in place of a file's text. The tree still counts in the original. */
#pragma once
#include <stdint.h>
#include <tree_sitter/api.h>

#include "base/vec.h"

struct respelling {
	char *text; /* owned: a copy in which bytes other than line ends may be changed; or NULL */
	size_t len;
	VEC(struct insertion {
		size_t at;
		const char *text; /* static; a line end can only stand alone */
		TSPoint point;    /* set by respelling_insert_all */
	})
	insertions; /* in the order of `at` */
};

/* Puts the insertions into the text. */
void respelling_insert_all(struct respelling *respelling);
/* Takes them out of its tree again, where they stay as nodes of no length. */
void respelling_restore(const struct respelling *respelling, TSTree *tree);
void respelling_release(struct respelling *respelling);
#define auto_respelling __attribute__((cleanup(respelling_release)))
