#include "agents/syntax/semantics.h"

const struct semantics java_semantics = {
	.return_ends_line = true,
	.decodes_escapes_first = true,
	.needs_imports = false,
};
