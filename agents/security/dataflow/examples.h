#pragma once
#include "agents/security/dataflow/rulebook.h"

/* Reviews one example of a file of rules. Appends a line to `problems` for each finding that a
 * `finding: NAME` comment does not announce, and for each such comment with no finding. */
MUST_CHECK int example_check(struct rulebook *book, const struct rule_file *file,
			     const struct yaml_value *example, struct buf *problems,
			     struct error *err);
