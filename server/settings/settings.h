/* The operator's settings, checked against schema/settings/ and with every default filled in. The
 * structs are written from those schemas: a key is a member, an absent one is zero, and each `json`
 * is the object itself, for what is passed on or layered. Threads may share them.
 *
 * `cache_dir` is always set. A string of the format "path" has been made absolute from the file's
 * folder, and one of the format "secret" is a `vault:` reference. */
#pragma once
#include "settings_structs.h"

#define SETTINGS_MAX_BYTES (4 * MIB)

/* With a NULL `path`, the defaults, and the user's own cache folder. An error names the file, the
 * line and, for an unknown key, the nearest valid one. The caller owns *out. */
MUST_CHECK int settings_load(struct settings **out, const char *path, struct error *err);
/* A variant that shares nothing. After editing its JSON, call settings_fill again. */
struct settings *settings_copy(const struct settings *settings);
void settings_free(struct settings *settings);
DEFINE_CLEANUP(struct settings *, settings_free)
#define auto_settings CLEANUP(settings_free)

/* The JSON Schema of the operator's file, or of a repository's. A new object. */
json_t *settings_schema(void);
json_t *repository_schema(void);
