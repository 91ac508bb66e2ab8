#include "agents/syntax/semantics.h"

const struct semantics rust_semantics = {
	.needs_imports = false,
};
