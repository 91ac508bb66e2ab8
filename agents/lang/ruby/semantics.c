#include "agents/syntax/semantics.h"

const struct semantics ruby_semantics = {
	.declares_encoding = DECLARED_ON_FIRST_LINE,
	.needs_imports = false,
};
