/* A repository's own settings, through the forge's API instead of git. */
#pragma once
#include "server/forge/forge.h"

/* What the file at the branch's tip sets; an empty object when it has none. The caller owns *out.
 */
MUST_CHECK int remote_settings_read(json_t **out, const struct forge_target *target,
				    const char *branch, struct error *err);
