#include "agents/syntax/document.h"

#include <string.h>

#include "base/json.h"
#include "base/text.h"

/* jansson keeps the order of keys but no lines, so its strings are counted off in the text. */
struct json_copy {
	struct arena *arena;
	const char *at;
	uint32_t line;
};

static uint32_t pass_string(struct json_copy *copy)
{
	const char *at = copy->at;
	for (; *at && *at != '"'; at++)
		copy->line += *at == '\n';
	for (at += *at != '\0'; *at && *at != '"'; at++)
		at += *at == '\\' && at[1];
	copy->at = at + (*at != '\0');
	return copy->line;
}

static void copy_value(struct json_copy *copy, struct yaml_value *out, json_t *value)
{
	out->line = json_is_string(value) ? pass_string(copy) : copy->line;
	if (json_is_string(value)) {
		out->kind = YAML_KIND_SCALAR;
		out->quoted = true;
		out->text = arena_copy(copy->arena, json_string_value(value),
				       json_string_length(value));
	} else if (json_is_boolean(value)) {
		out->kind = YAML_KIND_SCALAR;
		out->text = json_is_true(value) ? "true" : "false";
	} else if (json_is_number(value)) {
		out->kind = YAML_KIND_SCALAR;
		out->text = arena_format(copy->arena, "%.17g", json_number_value(value));
	} else if (!json_is_null(value)) {
		out->kind = json_is_array(value) ? YAML_KIND_LIST : YAML_KIND_MAP;
		size_t count = json_array_size(value) + json_object_size(value);
		out->items = arena_alloc(copy->arena, (count + 1) * sizeof(*out));
		json_each (element, value)
			copy_value(copy, &out->items[out->count++], element);
		const char *key = NULL;
		json_t *member = NULL;
		json_object_foreach (value, key, member) {
			struct yaml_value *item = &out->items[out->count++];
			item->key = arena_copy(copy->arena, key, strlen(key));
			item->key_line = pass_string(copy);
			copy_value(copy, item, member);
		}
	}
	out->end_line = copy->line;
}

int json_tree_parse(const struct yaml_value **out, struct arena *arena, const char *text,
		    size_t len, struct error *err)
{
	auto_free char *clean = utf8_clean(text, len);
	json_error_t problem;
	auto_json json_t *root = json_loads(clean, JSON_DECODE_INT_AS_REAL, &problem);
	if (!root)
		return error_set(err, ERR_INPUT, "not valid JSON (line %d)", problem.line);
	struct yaml_value *tree = arena_alloc(arena, sizeof(*tree));
	copy_value(&(struct json_copy){arena, clean, 1}, tree, root);
	*out = tree;
	return 0;
}

const struct yaml_value *document_at(const struct yaml_value *root, const char *path)
{
	auto_free char *keys = xstrdup(path);
	for (char *rest = keys; root && rest;)
		root = yaml_get(root, strsep(&rest, "."));
	return root;
}

const char *document_text(const struct yaml_value *root, const char *path)
{
	const struct yaml_value *value = document_at(root, path);
	return value ? value->text : NULL;
}
