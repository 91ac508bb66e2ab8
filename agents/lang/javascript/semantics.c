#include "agents/syntax/semantics.h"

const struct semantics javascript_semantics = {
	.return_ends_line = true,
	.needs_imports = true,
};
