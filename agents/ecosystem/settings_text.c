#include "agents/ecosystem/settings_text.h"

#include "agents/job/words.h"
#include "agents/syntax/document.h"
#include "agents/syntax/xml.h"
#include "base/text.h"

#define MAX_FLAT_BYTES (4 * MIB)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

// NOLINTNEXTLINE(misc-no-recursion)
static void add_value(struct buf *out, const char *key, const struct yaml_value *value)
{
	buf_printf(out, "%s=%s\n", key, value->text ? value->text : "");
	yaml_each (item, value) {
		auto_free char *inner = xformat("%.200s%s%.200s", key, *key && item->key ? "." : "",
						item->key ? item->key : "");
		add_value(out, inner, item);
	}
}

// NOLINTNEXTLINE(misc-no-recursion)
static void add_element(struct buf *out, const char *key, const struct xml_element *element)
{
	auto_free char *own = xformat("%.200s%s%.200s", key, *key ? "." : "", element->name);
	buf_printf(out, "%s=%s\n", own, element->text ? element->text : "");
	xml_each (child, element)
		add_element(out, own, child);
}

static int parse_tree(const struct yaml_value **out, struct arena *arena, const char *path,
		      const char *text, struct error *err)
{
	if (text_ends_with(path, ".json"))
		return json_tree_parse(out, arena, text, strlen(text), err);
	if (text_ends_with(path, ".toml"))
		return toml_tree_parse(out, arena, text, strlen(text), err);
	return yaml_tree_parse(out, arena, path, text, strlen(text), err);
}

static void drop_marks(char *text)
{
	const char *from =
		text + (text_starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0);
	for (; *from; from++)
		if (*from != '\r')
			*text++ = *from;
	*text = '\0';
}

char *settings_text(struct changeset *set, const struct tree_file *file, bool raw)
{
	auto_error struct error unreadable = {0};
	auto_free char *text = NULL;
	if (!file_is_text(file) || changeset_read(set, file, &text, &unreadable) < 0)
		return xstrdup("");
	drop_marks(text);
	if (raw || !words_match_path("*.json *.toml *.yml *.yaml *.xml", file->path))
		return STEAL(text);
	auto_arena struct arena arena = {0};
	auto_buf struct buf flat = BUF_INIT(MAX_FLAT_BYTES);
	const struct xml_element *element = NULL;
	const struct yaml_value *tree = NULL;
	if (!text_ends_with(file->path, ".xml")) {
		if (parse_tree(&tree, &arena, file->path, text, &unreadable) == 0)
			add_value(&flat, "", tree);
	} else if (xml_parse(&element, &arena, text, strlen(text), &unreadable) == 0) {
		add_element(&flat, "", element);
	}
	return buf_detach(&flat);
}
