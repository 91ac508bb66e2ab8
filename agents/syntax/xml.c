#include "agents/syntax/xml.h"

#include <ctype.h>
#include <expat.h>
#include <string.h>

#include "base/text.h"

#define MAX_TEXT_BYTES (64 * MIB)

struct open_element {
	struct xml_element **next_child;
	struct xml_element *element;
	size_t text_start;
};

struct builder {
	XML_Parser parser;
	struct arena *arena;
	struct open_element open[XML_MAX_DEPTH + 1]; /* the first stands for the document */
	size_t depth;
	bool too_deep;
	struct buf text; /* of the open elements, the outermost first */
};

static const char *keep(struct builder *builder, const char *text)
{
	return arena_copy(builder->arena, text, strlen(text));
}

static void open_element(void *context, const char *name, const char **attributes)
{
	struct builder *builder = context;
	if (builder->depth == XML_MAX_DEPTH) {
		builder->too_deep = true;
		XML_StopParser(builder->parser, XML_FALSE);
		return;
	}
	size_t count = 0;
	while (attributes[count])
		count++;
	struct xml_element *element = arena_alloc(builder->arena, sizeof(*element));
	element->name = keep(builder, name);
	element->line = (uint32_t)XML_GetCurrentLineNumber(builder->parser);
	element->attributes = arena_alloc(builder->arena, (count + 1) * sizeof(char *));
	for (size_t i = 0; i < count; i++)
		element->attributes[i] = keep(builder, attributes[i]);

	struct open_element *parent = &builder->open[builder->depth++];
	*parent->next_child = element;
	parent->next_child = &element->next;
	parent[1] = (struct open_element){&element->first_child, element, builder->text.len};
}

static void close_element(void *context, const char *name)
{
	struct builder *builder = context;
	if (builder->too_deep)
		return;
	const struct open_element *open = &builder->open[builder->depth--];
	const char *start = buf_text(&builder->text) + open->text_start;
	const char *end = buf_text(&builder->text) + builder->text.len;
	while (start < end && isspace((unsigned char)*start))
		start++;
	while (start < end && isspace((unsigned char)end[-1]))
		end--;
	open->element->text = arena_copy(builder->arena, start, (size_t)(end - start));
	buf_truncate(&builder->text, open->text_start);
}

static void add_text(void *context, const char *text, int len)
{
	buf_add(&((struct builder *)context)->text, text, (size_t)len);
}

/* Its defaults and entities would let a small file stand for a huge tree. */
static void refuse_definitions(void *context, const char *name, const char *system_id,
			       const char *public_id, int has_definitions)
{
	if (has_definitions)
		XML_StopParser(((struct builder *)context)->parser, XML_FALSE);
}

int xml_parse(const struct xml_element **out, struct arena *arena, const char *text, size_t len,
	      struct error *err)
{
	auto_free char *clean = utf8_clean(text, len);
	struct xml_element *root = NULL;
	struct builder builder = {.parser = XML_ParserCreate("UTF-8"),
				  .arena = arena,
				  .open = {{.next_child = &root}},
				  .text = BUF_INIT(MAX_TEXT_BYTES)};
	XML_Parser parser = builder.parser;
	if (!parser)
		return error_set(err, ERR_SYSTEM, "out of memory");
	XML_SetUserData(parser, &builder);
	XML_SetElementHandler(parser, open_element, close_element);
	XML_SetCharacterDataHandler(parser, add_text);
	XML_SetStartDoctypeDeclHandler(parser, refuse_definitions);
	bool parsed = XML_Parse(parser, clean, (int)strlen(clean), XML_TRUE) == XML_STATUS_OK;
	enum XML_Error code = XML_GetErrorCode(parser);
	unsigned long line = XML_GetCurrentLineNumber(parser);
	XML_ParserFree(parser);
	buf_release(&builder.text);
	if (builder.too_deep)
		return error_set(err, ERR_LIMIT, "nested more than %d levels deep", XML_MAX_DEPTH);
	if (code == XML_ERROR_ABORTED)
		return error_set(err, ERR_INPUT, "its DOCTYPE has definitions, which are not read");
	if (!parsed)
		return error_set(err, ERR_INPUT, "not valid XML (line %lu: %s)", line,
				 XML_ErrorString(code));
	*out = root;
	return 0;
}

const struct xml_element *xml_child(const struct xml_element *parent, const char *name)
{
	xml_each (child, parent)
		if (text_equal(child->name, name))
			return child;
	return NULL;
}

const char *xml_child_text(const struct xml_element *parent, const char *name)
{
	const struct xml_element *child = xml_child(parent, name);
	return child ? child->text : NULL;
}

const char *xml_attribute(const struct xml_element *element, const char *name)
{
	for (size_t i = 0; element && element->attributes[i]; i += 2)
		if (text_equal(element->attributes[i], name))
			return element->attributes[i + 1];
	return NULL;
}
