#include "agents/syntax/semantics.h"

const struct semantics python_semantics = {
	.needs_imports = true,
};
