/* Rules that judge one import at a time, in either the base or the head. */
#pragma once
#include "agents/ecosystem/imports.h"

/* Its texts belong to the index. There is no objection when `message` is NULL. */
struct objection {
	enum severity severity;
	const char *message, *fix;
	const char *cause; /* optional: imports with the same one are one finding */
};

typedef struct objection import_rule(struct source *importer, struct import *import);

import_rule object_to_layer, object_to_forbidden, object_to_test_import, object_to_private;
import_rule object_to_missing, object_to_undeclared;

struct layer {
	const char *folder; /* NULL outside every declared layer */
	size_t level;       /* 0 is the top */
};

struct layer layer_of(struct index *index, const char *path);
/* Whether a production file that the change leaves alone has an import that `is_like` this one.
 * `word` is something that such a file must mention. */
bool is_established(struct source *importer, struct import *import, const char *word,
		    bool (*is_like)(const struct destination *a, const struct destination *b));
