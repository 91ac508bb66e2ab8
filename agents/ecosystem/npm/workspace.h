#pragma once
#include "agents/ecosystem/lockfile.h"

/* Adds the packages of the nearest npm, Yarn or pnpm workspace around a package.json. */
void npm_find_members(struct lockfile *lock, struct changeset *set, enum tree tree);
/* Whether that workspace installs this package.json. */
bool npm_is_member(struct changeset *set, enum tree tree, const char *manifest);
