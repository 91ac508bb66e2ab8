/* A file of settings as text for patterns to search. */
#pragma once
#include "base/pack/changeset.h"

/* JSON, TOML, YAML and XML become one `dotted.key=value` for each value, so that their layout does
 * not matter; a table has an empty value, and a list's items have its key. Any other file, and any
 * with `raw`, is as written, without a BOM or carriage returns. One that cannot be read is "". The
 * caller frees it. */
char *settings_text(struct changeset *set, const struct tree_file *file, bool raw);
