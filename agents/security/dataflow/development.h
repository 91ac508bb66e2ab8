#pragma once
#include "agents/code/index.h"
#include "agents/syntax/form.h"

/* Whether the file's path, a definition around `at` or a test before it says that the code is only
 * for development. */
bool is_for_development(const struct source *file, const struct form *at);
