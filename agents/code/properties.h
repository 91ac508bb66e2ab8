/* The settings in a tree's .properties files. */
#pragma once
#include "agents/code/index.h"

/* The value that they give a key outside tests, or NULL. The first call scans them. */
const char *view_property(struct view *view, const char *key);
