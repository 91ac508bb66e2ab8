#include "agents/syntax/semantics.h"

const struct semantics c_semantics = {
	.return_ends_line = true,
	.needs_imports = false,
};
