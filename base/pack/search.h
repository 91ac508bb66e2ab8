/* Scans that pass over the files which the pack's indexes rule out. */
#pragma once
#include "base/map.h"
#include "base/pack/word_index.h"

/* Like changeset_scan, for the files that hold a key of `names` as a whole word, and some others.
 * So `visit` still has to look. */
MUST_CHECK int changeset_search(struct changeset *set, enum tree tree, const struct map *names,
				const struct tree_scan *scan, struct error *err);

/* Like changeset_scan, for the pack's files of these numbers, those from `rest` on, and the
 * delta's. Reorders `numbers`. */
MUST_CHECK int changeset_scan_numbered(struct changeset *set, enum tree tree, file_numbers *numbers,
				       uint32_t rest, const struct tree_scan *scan,
				       struct error *err);

typedef VEC(const struct tree_file *) tree_files;

/* Appends up to `count` small files of the pack's own tree that are likely to hold the name. */
MUST_CHECK int changeset_sample(struct changeset *set, const char *name, size_t max_bytes,
				size_t count, tree_files *out, struct error *err);

/* Lends what follows the stamp of the agent's index, a part at a time; nothing if there is none. */
MUST_CHECK int changeset_scan_agent_index(struct changeset *set,
					  void (*visit)(const uint32_t *words, size_t count,
							void *context),
					  void *context, struct error *err);
