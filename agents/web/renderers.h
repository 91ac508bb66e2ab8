/* The way back from a template to the code that renders it. */
#pragma once
#include "agents/code/templates.h"

/* Appends the files of code that render one of the templates, also through other templates. It
 * scans the tree a few times at most. False when there were too many to list. */
bool find_renderers(struct view *view, const sources *templates, sources *out);
