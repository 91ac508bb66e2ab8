#include "agents/syntax/semantics.h"

const struct semantics ruby_semantics = {
	.needs_imports = false,
};
