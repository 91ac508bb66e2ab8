/* What a language does, so that no analysis asks which language it is. Each has its answers in
 * agents/lang/NAME/semantics.c; false and NULL suit a language that lacks the feature. */
#pragma once
#include <stdbool.h>

struct semantics {
	/* Another file's names can be used only through an import of them or of their module. */
	bool needs_imports;
};
