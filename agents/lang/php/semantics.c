#include "agents/syntax/semantics.h"

const struct semantics php_semantics = {
	.return_ends_line = true,
	.needs_imports = false,
	.delimits_patterns = true,
	.call_method = "__invoke",
	.constructor = "__construct",
	.query_scope_prefix = "scope",
	.facade_method = "getFacadeAccessor",
	.references_share_assignments = true,
	.has_qualified_names = true,
	.assignment_declares = true,
	.copies_collections = true,
	.break_leaves_switch = true,
	.failed_search_is_false = true,
	.plus_only_adds = true,
};
