#pragma once
#include "agents/ecosystem/ecosystem.h"

void javascript_read_imports(struct import_reader *reader);
/* The source file behind a path that a package.json names, which is often build output. */
struct source *javascript_entry(const struct package *package, const char *path);
