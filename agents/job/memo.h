/* What the modules of the index keep in a view, for questions that are asked too often to format a
 * key for each. */
#pragma once
#include "agents/job/tree.h"

/* The entry for a topic, one of its variants and a key. It is new, with no value, the first time,
 * and moves with the next insertion. */
struct map_entry *view_memo(struct view *view, const char *topic, unsigned variant, const char *key,
			    size_t len);
