#include "agents/lang/c/c.h"

const struct TSLanguage *tree_sitter_cpp(void);

const struct language language_cpp = {
	.id = LANGUAGE_CPP,
	.name = "cpp",
	.family = FAMILY_C,
	.extensions = "cc cpp cxx c++ hh hpp hxx h++ ipp tpp inl",
	.grammar = tree_sitter_cpp,
	.scopes = "function_definition class_specifier struct_specifier namespace_definition",
	.unparsed_bytes = C_MACRO_BYTES,
	.lexicon = &c_lexicon,
	.lowering = &c_grammar,
	.does = &c_semantics,
	.conventions = &c_conventions,
};
