#include "agents/syntax/semantics.h"

const struct semantics javascript_semantics = {
	.needs_imports = true,
};
