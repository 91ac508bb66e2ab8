/* For the descriptors in agents/lang/NAME/language.c. */
#pragma once
#include "agents/lang/lexicon.h"
#include "base/buf.h"

/* What the grammar's package and the other files of the language's folder define. */
#define DECLARE_LANGUAGE_PARTS(name)                        \
	const struct TSLanguage *tree_sitter_##name(void);  \
	extern const struct lexicon name##_lexicon;         \
	extern const struct grammar name##_grammar;         \
	extern const struct scoping name##_scoping;         \
	extern const struct runtime name##_runtime;         \
	extern const struct pitfalls name##_pitfalls;       \
	extern const struct conventions name##_conventions; \
	extern const struct semantics name##_semantics
