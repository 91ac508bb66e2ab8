#include "agents/syntax/semantics.h"

const struct semantics php_semantics = {
	.needs_imports = false,
};
