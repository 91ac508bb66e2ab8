/* JSON and TOML as the tree that YAML is read into, so that each value knows its line. `arena` owns
 * the tree. An error's message suits a skipped file's reason. */
#pragma once
#include "base/yaml_tree.h"

/* As package managers read it: the last of a repeated key wins. */
MUST_CHECK int json_tree_parse(const struct yaml_value **out, struct arena *arena, const char *text,
			       size_t len, struct error *err);
/* What is not a string, an array or a table is a scalar as written. Bounded as syntax_parse is. */
MUST_CHECK int toml_tree_parse(const struct yaml_value **out, struct arena *arena, const char *text,
			       size_t len, struct error *err);

/* Follows keys that are joined by dots. Accepts NULL, and gives NULL for what is absent. */
const struct yaml_value *document_at(const struct yaml_value *root, const char *path);
const char *document_text(const struct yaml_value *root, const char *path);
