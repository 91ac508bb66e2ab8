/* Toolchain images: read-only root filesystems for commands, made by build.sh and kept by name. */
#pragma once
#include <stdbool.h>

#include "base/error.h"

/* The caller frees *out. ERR_INPUT for a name that is not one, as it may come from a repository. */
MUST_CHECK int toolchain_path(char **out, const char *cache_dir, const char *name,
			      struct error *err);
/* Gives a read-only descriptor, or ERR_NOT_FOUND with the command that makes the image. A
 * damaged one is ERR_INPUT. */
MUST_CHECK int toolchain_open(const char *cache_dir, const char *name, struct error *err);
bool toolchain_any(const char *cache_dir);
/* The kind of image that can run a file of this name, or NULL. */
const char *toolchain_kind_for(const char *path);

/* Replaces this process by build.sh, with these NULL-terminated arguments. Returns if that fails.
 */
void toolchain_execute(const char *const *arguments);
/* Runs it in this process's environment and terminal, which apt needs, and seals the image. */
MUST_CHECK int toolchain_make(const char *const *arguments, struct error *err);
MUST_CHECK int toolchain_seal(const char *path, struct error *err);
/* The text of a script in this folder; build.sh takes the others as arguments. */
const char *toolchain_script(const char *name);
