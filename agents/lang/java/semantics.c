#include "agents/syntax/semantics.h"

const struct semantics java_semantics = {
	.needs_imports = false,
};
