#include "agents/code/properties.h"

#include "agents/code/role.h"

#define MAX_PROPERTIES_BYTES (256 * KIB)

static bool holds_properties(struct source *source, void *context)
{
	return text_ends_with(source->path, ".properties") &&
	       source_size(source) <= MAX_PROPERTIES_BYTES && !source_is_in_test_suite(source);
}

static void read_properties(struct source *source, const char *text, void *context)
{
	while (*(text += strspn(text, " \t\r\n"))) {
		size_t key_len = strcspn(text, "=: \t\r\n");
		const char *value = text + key_len + strspn(text + key_len, "=: \t");
		size_t len = strcspn(value, "\r\n");
		auto_free char *key = xformat("property:%.*s", (int)key_len, text);
		if (!strchr("#!", *text))
			map_put(&source->view->memo, key,
				arena_copy(&source->view->index->arena, value, len));
		text = value + len;
	}
}

const char *view_property(struct view *view, const char *key)
{
	if (!map_get(&view->memo, "properties")) {
		map_put(&view->memo, "properties", view);
		view_scan(view, holds_properties, read_properties, NULL);
	}
	auto_free char *full = xformat("property:%s", key);
	return map_get(&view->memo, full);
}
