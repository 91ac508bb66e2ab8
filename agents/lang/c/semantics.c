#include "agents/syntax/semantics.h"

const struct semantics c_semantics = {
	.needs_imports = false,
};
