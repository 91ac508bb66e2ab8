#include "base/json.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

json_t *json_at(const json_t *root, const char *path)
{
	for (;;) {
		size_t len = strcspn(path, ".");
		json_t *child = json_object_getn(root, path, len);
		if (!child || !path[len])
			return child;
		root = child;
		path += len + 1;
	}
}

const char *json_text(const json_t *root, const char *path)
{
	return json_string_value(json_at(root, path));
}

const char *json_text_or(const json_t *root, const char *path, const char *fallback)
{
	const char *text = json_text(root, path);
	return text ? text : fallback;
}

int64_t json_int(const json_t *root, const char *path)
{
	return json_integer_value(json_at(root, path));
}

bool json_flag(const json_t *root, const char *path)
{
	const json_t *value = json_at(root, path);
	return json_is_true(value);
}

bool json_contains_text(const json_t *array, const char *text)
{
	for (size_t i = 0; text && i < json_array_size(array); i++)
		if (text_equal(json_string_value(json_array_get(array, i)), text))
			return true;
	return false;
}

json_t *json_clean_string(const char *text)
{
	if (!text)
		return json_null();
	json_t *string = json_string(text);
	if (string)
		return string;
	auto_free char *clean = utf8_clean(text, strlen(text));
	return json_string(clean);
}

void json_set_text(json_t *object, const char *key, const char *text)
{
	json_object_set_new(object, key, json_clean_string(text));
}

void json_set_int(json_t *object, const char *key, int64_t value)
{
	json_object_set_new(object, key, json_integer(value));
}

void json_set_flag(json_t *object, const char *key, bool value)
{
	json_object_set_new(object, key, json_boolean(value));
}

int json_parse(json_t **out, const char *text, size_t len, struct error *err)
{
	json_error_t problem;
	json_t *value = json_loadb(text ? text : "", len, JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL,
				   &problem);
	if (!value) {
		/* The rest of jansson's message quotes the input, which may be a secret. */
		const char *quote = strstr(problem.text, " near ");
		int shown = (int)(quote ? (size_t)(quote - problem.text) : strlen(problem.text));
		return error_set(err, ERR_INPUT, "malformed JSON at line %d, column %d: %.*s",
				 problem.line, problem.column, shown, problem.text);
	}
	*out = value;
	return 0;
}

static int append_piece(const char *piece, size_t len, void *buf)
{
	buf_add(buf, piece, len);
	return 0;
}

void buf_add_json(struct buf *buf, const json_t *value)
{
	json_dump_callback(value, append_piece, buf, JSON_COMPACT | JSON_ENCODE_ANY);
}

bool json_matches_path(const json_t *patterns, const char *path)
{
	for (size_t i = json_array_size(patterns); i-- > 0;) {
		const char *pattern = json_string_value(json_array_get(patterns, i));
		if (pattern && path_matches(pattern + (*pattern == '!'), path))
			return *pattern != '!';
	}
	return false;
}
