/* What a language does, so that no analysis asks which language it is. Each has its answers in
 * agents/lang/NAME/semantics.c; false and NULL suit a language that lacks the feature. */
#pragma once
#include <stdbool.h>

/* Where a `# coding: NAME` comment takes effect. */
enum encoding_declaration {
	DECLARED_NOWHERE,
	DECLARED_ON_FIRST_LINE, /* or after a #! line */
	DECLARED_ON_EITHER_LINE,
};

struct semantics {
	enum encoding_declaration declares_encoding;
	bool return_ends_line;      /* also a carriage return with no line feed */
	bool decodes_escapes_first; /* \u escapes count everywhere, comments included */

	/* Another file's names can be used only through an import of them or of their module. */
	bool needs_imports;
};
