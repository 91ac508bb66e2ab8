/* Decides on the host what the behavior agent runs, since its image is fixed before it starts. Only
 * the target branch counts: its settings, and which build files it has. None of those is read. */
#pragma once
#include "base/json.h"
#include "base/pack/changeset.h"

/* `settings` are the repository's. Gives the caller {"image", "projects": [{"path", "setup",
 * "test", "junit"}]} for the projects that the change touches; "test" is absent where none was
 * found. */
MUST_CHECK int behavior_plan(json_t **out, const json_t *settings, struct changeset *set,
			     struct error *err);
