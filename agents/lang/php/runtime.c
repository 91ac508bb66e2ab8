#include "agents/lang/runtime.h"

const struct runtime php_runtime = {
	.on_undefined_name = "throws an `Error`",
	.on_undefined_variable = "reads null, with a warning",
	.on_unset_variable = "reads null, with a warning",
	.on_missing_method = "throws an `Error`",
	.on_missing_field = "always reads null",
	.on_missing_export = "throws an `Error`",
	.on_missing_argument = "throws an `ArgumentCountError`",
	.on_extra_argument = "passes a value that is ignored",
	.missing_field_is_empty = true,
	.ignores_extra_arguments = true,
	.member_probes = "isset empty unset method_exists property_exists is_callable defined",
	.common_members = "getMessage execute prepare fetch fetchAll format",
	.subject_calls = "explode:1 str_starts_with:0 str_ends_with:0 preg_match:1 "
			 "preg_match_all:1 preg_split:1 str_replace:2 preg_replace:2",
	.printf_calls = "sprintf printf fprintf",
	.printf_verbs = "bcdeEfFgGhHosuxX",
	.printf_flags = "0- +l",
	.on_missing_value = "throws an `ArgumentCountError`",
	.ignores_extra_values = true,
	.placeholder = "{$",
	.interpolating_quote = "\"",
	.line_enders = "; ,",
};
