/* The operator's settings, checked against schema/settings/ and with every default filled in. Read
 * them with base/json.h. The tree is never changed after loading, so threads may share it.
 *
 * `cache_dir` is always set. A string of the format "path" has been made absolute from the file's
 * folder, and one of the format "secret" is a `vault:` reference. */
#pragma once
#include "base/json.h"

#define SETTINGS_MAX_BYTES (4 * MIB)

/* With a NULL `path`, the defaults, and the user's own cache folder. An error names the file, the
 * line and, for an unknown key, the nearest valid one. The caller owns *out. */
MUST_CHECK int settings_load(json_t **out, const char *path, struct error *err);

/* The JSON Schema of the operator's file, or of a repository's. A new object. */
json_t *settings_schema(void);
json_t *repository_schema(void);
