/* Which files of the head mention some words: the fast scan that finds the few files worth lexing.
 */
#pragma once
#include "agents/code/index.h"

struct mentions {
	struct map words; /* to their `sources` */
};

/* Of a name with other characters than a word's, the longest word stands for the whole. */
void mentions_want(struct mentions *mentions, const char *name);
/* Reads every text file but lock files, minified files, build output and large data, once. */
void mentions_scan(struct mentions *mentions, struct index *index);
/* Empty for a name that was not wanted. */
const sources *mentions_of(const struct mentions *mentions, const char *name);
void mentions_release(struct mentions *mentions);
#define auto_mentions __attribute__((cleanup(mentions_release)))

/* True only if a scan would find it in more than `most` files. Reads a few, and may fail to tell.
 */
bool name_is_common(struct index *index, const char *name, size_t most);

/* Whether `text` holds one of the space-separated `words` as a whole word. */
bool text_has_word(const char *text, const char *words);
/* The same for the keys of a map, also after a variable's `$`. */
bool text_has_word_of(const char *text, const struct map *words);
/* The length of the next name in code, without a variable's `$`; or 0 at the end. */
size_t text_next_word(const char **cursor, const char **word);

/* The word that an import of this file must hold: its stem, or its folder's name for an index. */
const char *source_import_word(struct source *source);
