/* What JavaScript shares with TypeScript and TSX. */
#pragma once
#include "agents/lang/descriptor.h"

DECLARE_LANGUAGE_PARTS(javascript);

#define JAVASCRIPT_SCOPES                                                                         \
	"function_declaration generator_function_declaration function_expression arrow_function " \
	"method_definition class_declaration abstract_class_declaration internal_module"
