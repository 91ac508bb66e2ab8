#include "agents/lang/pitfalls.h"

const struct pitfalls php_pitfalls = {
	.null = "null",
	.on_null_use = "throws an Error, or warns and reads null",
	.null_tests = "is_null",
	.null_probes = "isset empty",
	.false_members = "",
	.null_has_keys = true,
	.header_calls = "header",
	.pure_calls =
		"trim ltrim rtrim strtolower strtoupper str_replace preg_replace substr "
		"sprintf htmlspecialchars urlencode array_merge array_unique array_values "
		"array_reverse array_slice array_diff *.withHeader *.withStatus "
		"array_filter htmlspecialchars_decode html_entity_decode urldecode stripslashes "
		"strip_tags mb_strtolower mb_substr ucfirst intval implode explode round "
		"min max abs floor ceil dirname basename",
	.unthrown = "*Exception",
	.adds_only_numbers = true,
	.size_calls = "count strlen",
	.position_calls = "strpos stripos strrpos preg_match",
	.boolean_calls = "isset empty in_array array_key_exists is_array",
};
