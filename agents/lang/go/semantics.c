#include "agents/syntax/semantics.h"

const struct semantics go_semantics = {
	.needs_imports = false,
};
