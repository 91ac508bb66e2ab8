/* What a pull request is said to be for. */
#pragma once
#include "server/forge/forge.h"

/* Gives the caller {"title", "description", "issue"}, all hostile, and each absent if the forge
 * would not give it. The issue is the first of this repository that the other two link to. The
 * model could repeat it, so a confidential one is left out, and for an untrusted author so is any
 * that the forge might hide from them. */
json_t *forge_read_intent(const struct forge_target *target, const struct forge_pull *pull,
			  bool trusted);
