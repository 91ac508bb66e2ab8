#include "base/yaml_tree.h"

#include <string.h>
#include <yaml.h>

#include "base/map.h"
#include "base/text.h"

#define MAX_DEPTH 64
/* What aliases may add to a file, each value counting for its text and a little more. */
#define MAX_ALIAS_WEIGHT (4 * MIB)
#define VALUE_WEIGHT 16

typedef VEC(struct yaml_value) value_list;

struct anchored {
	struct yaml_value value;
	size_t weight;
	unsigned height;
};

struct loader {
	yaml_parser_t parser;
	yaml_event_t event;
	struct arena *arena;
	const char *name, *text;
	size_t len;
	bool allow_repeats;
	struct map anchors;
	size_t weight, alias_weight;
	unsigned deepest;
};

static uint32_t event_line(const struct loader *loader)
{
	return (uint32_t)loader->event.start_mark.line + 1;
}

static int fail(const struct loader *loader, uint32_t line, const char *problem, struct error *err)
{
	return error_set(err, ERR_INPUT, "%s:%u: %s", loader->name, line, problem);
}

static int advance(struct loader *loader, struct error *err)
{
	const yaml_parser_t *parser = &loader->parser;
	yaml_event_delete(&loader->event);
	if (yaml_parser_parse(&loader->parser, &loader->event))
		return 0;
	uint32_t line = (uint32_t)parser->problem_mark.line + 1;
	const char *hint = "";
	if (parser->error == YAML_READER_ERROR) {
		hint = "; save the file as UTF-8";
		for (size_t i = 0; i < parser->problem_offset; i++)
			line += loader->text[i] == '\n';
	} else if (memmem(loader->text, loader->len, "\u00a0", strlen("\u00a0"))) {
		hint = "; the file holds a no-break space, which YAML does not take for a space";
	} else if (parser->problem && strstr(parser->problem, "cannot start any token")) {
		hint = "; indent with spaces, not tabs, and quote a value that starts with a "
		       "symbol";
	} else if (parser->context && strstr(parser->context, "an alias")) {
		hint = "; quote a value that starts with '*'";
	}
	auto_free char *problem = xformat("not valid YAML: %s%s",
					  parser->problem ? parser->problem : "unreadable", hint);
	return fail(loader, line, problem, err);
}

static void set_items(struct loader *loader, struct yaml_value *value, const value_list *items)
{
	value->count = items->len;
	value->items = (void *)arena_copy(loader->arena, items->items, items->len * sizeof(*value));
}

static int read_value(struct loader *loader, struct yaml_value *out, unsigned depth,
		      struct error *err);

static int read_list(struct loader *loader, struct yaml_value *out, unsigned depth,
		     struct error *err)
{
	auto_vec value_list items = {0};
	while (advance(loader, err) == 0) {
		if (loader->event.type == YAML_SEQUENCE_END_EVENT) {
			set_items(loader, out, &items);
			return 0;
		}
		if (read_value(loader, vec_push(&items, (struct yaml_value){0}), depth + 1, err) <
		    0)
			break;
	}
	return -1;
}

/* Adds the entries of a `<<` key that the map does not set itself. */
static void merge_entries(value_list *items, struct map *seen, const struct yaml_value *source)
{
	for (size_t i = 0; i < source->count; i++) {
		const struct yaml_value *item = &source->items[i];
		if (source->kind == YAML_KIND_LIST) {
			merge_entries(items, seen, item);
		} else if (!map_get(seen, item->key)) {
			map_put(seen, item->key, seen);
			vec_push(items, *item);
		}
	}
}

static int read_map(struct loader *loader, struct yaml_value *out, unsigned depth,
		    struct error *err)
{
	auto_vec value_list items = {0};
	auto_vec value_list merged = {0};
	auto_map struct map seen = {0};
	while (advance(loader, err) == 0) {
		if (loader->event.type == YAML_MAPPING_END_EVENT) {
			vec_each (source, &merged)
				merge_entries(&items, &seen, source);
			set_items(loader, out, &items);
			return 0;
		}
		struct yaml_value key = {0}, value = {0};
		if (read_value(loader, &key, depth + 1, err) < 0 || advance(loader, err) < 0 ||
		    read_value(loader, &value, depth + 1, err) < 0)
			break;
		value.key = key.text ? key.text : "";
		value.key_line = key.line;
		if (!loader->allow_repeats && map_get(&seen, value.key))
			return error_set(err, ERR_INPUT, "%s:%u: the key '%.80s' is repeated",
					 loader->name, key.line, value.key);
		map_put(&seen, value.key, &seen);
		vec_push(!key.quoted && text_equal(key.text, "<<") ? &merged : &items, value);
	}
	return -1;
}

static void read_scalar(struct loader *loader, struct yaml_value *out)
{
	static const char *const nulls[] = {"", "~", "null", "Null", "NULL"};
	const char *text = (const char *)loader->event.data.scalar.value;
	size_t len = loader->event.data.scalar.length;
	loader->weight += len;
	out->quoted = loader->event.data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
	/* YAML takes the pattern in `- !docs/keep` for the tag of an empty value. */
	const char *tag = (const char *)loader->event.data.scalar.tag;
	if (!len && !out->quoted && tag && *tag == '!') {
		text = tag;
		len = strlen(tag);
	}
	if (!out->quoted && text_index(text, nulls, COUNT_OF(nulls)) >= 0)
		return;
	auto_free char *clean = memchr(text, '\0', len) ? utf8_clean(text, len) : NULL;
	out->kind = YAML_KIND_SCALAR;
	out->text = clean ? arena_copy(loader->arena, clean, strlen(clean))
			  : arena_copy(loader->arena, text, len);
}

static int read_alias(struct loader *loader, struct yaml_value *out, unsigned depth,
		      struct error *err)
{
	const struct anchored *target =
		map_get(&loader->anchors, (const char *)loader->event.data.alias.anchor);
	if (!target)
		return fail(loader, out->line, "unknown alias; quote a value that starts with '*'",
			    err);
	loader->weight += target->weight;
	loader->alias_weight += target->weight;
	loader->deepest = MAX_OF(loader->deepest, depth + target->height);
	if (loader->alias_weight > MAX_ALIAS_WEIGHT || loader->deepest > MAX_DEPTH)
		return fail(loader, out->line, "aliases expand to too much", err);
	*out = target->value;
	return 0;
}

/* Reads the value that starts with the current event. */
static int read_value(struct loader *loader, struct yaml_value *out, unsigned depth,
		      struct error *err)
{
	const yaml_event_t *event = &loader->event;
	*out = (struct yaml_value){.line = event_line(loader)};
	if (depth > MAX_DEPTH)
		return fail(loader, out->line, "nested too deeply", err);
	if (event->type == YAML_ALIAS_EVENT)
		return read_alias(loader, out, depth, err);

	size_t weight_before = loader->weight;
	unsigned deepest_before = loader->deepest;
	loader->weight += VALUE_WEIGHT;
	loader->deepest = depth;
	auto_free char *anchor = NULL;
	int result = 0;
	if (event->type == YAML_SCALAR_EVENT) {
		anchor = xstrdup((const char *)event->data.scalar.anchor);
		read_scalar(loader, out);
	} else if (event->type == YAML_SEQUENCE_START_EVENT) {
		anchor = xstrdup((const char *)event->data.sequence_start.anchor);
		out->kind = YAML_KIND_LIST;
		result = read_list(loader, out, depth, err);
	} else {
		anchor = xstrdup((const char *)event->data.mapping_start.anchor);
		out->kind = YAML_KIND_MAP;
		result = read_map(loader, out, depth, err);
	}
	out->end_line =
		MAX_OF(out->line, (uint32_t)event->end_mark.line + (event->end_mark.column > 0));
	if (anchor) {
		struct anchored *target = arena_alloc(loader->arena, sizeof(*target));
		*target = (struct anchored){*out, loader->weight - weight_before,
					    loader->deepest - depth};
		map_put(&loader->anchors, anchor, target);
	}
	loader->deepest = MAX_OF(loader->deepest, deepest_before);
	return result;
}

static int read_documents(struct loader *loader, struct yaml_value *out, struct error *err)
{
	auto_vec value_list documents = {0};
	while (advance(loader, err) == 0) {
		if (loader->event.type == YAML_STREAM_END_EVENT) {
			*out = (struct yaml_value){.kind = YAML_KIND_LIST, .line = 1};
			set_items(loader, out, &documents);
			return 0;
		}
		if (loader->event.type == YAML_DOCUMENT_START_EVENT &&
		    (advance(loader, err) < 0 ||
		     read_value(loader, vec_push(&documents, (struct yaml_value){0}), 0, err) < 0))
			break;
	}
	return -1;
}

static int load(const struct yaml_value **out, struct loader *loader, size_t len, struct error *err)
{
	if (!yaml_parser_initialize(&loader->parser))
		return error_set(err, ERR_SYSTEM, "out of memory");
	loader->len = len;
	yaml_parser_set_input_string(&loader->parser,
				     (const unsigned char *)(len ? loader->text : ""), len);
	struct yaml_value *documents = arena_alloc(loader->arena, sizeof(*documents));
	int result = read_documents(loader, documents, err);
	yaml_event_delete(&loader->event);
	yaml_parser_delete(&loader->parser);
	map_release(&loader->anchors);
	if (result == 0)
		*out = documents;
	return result;
}

int yaml_tree_parse_all(const struct yaml_value **out, struct arena *arena, const char *name,
			const char *text, size_t len, struct error *err)
{
	struct loader loader = {.arena = arena, .name = name, .text = text, .allow_repeats = true};
	return load(out, &loader, len, err);
}

int yaml_tree_parse(const struct yaml_value **out, struct arena *arena, const char *name,
		    const char *text, size_t len, struct error *err)
{
	static const struct yaml_value empty = {.line = 1, .end_line = 1};
	struct loader loader = {.arena = arena, .name = name, .text = text};
	const struct yaml_value *documents = NULL;
	if (load(&documents, &loader, len, err) < 0)
		return -1;
	const struct yaml_value *only = &empty;
	for (size_t i = 0; i < documents->count; i++) {
		const struct yaml_value *document = &documents->items[i];
		if (document->kind == YAML_KIND_NULL)
			continue;
		if (only != &empty)
			return fail(&loader, document->line,
				    "a second document; remove the '---' before it", err);
		only = document;
	}
	*out = only;
	return 0;
}

const struct yaml_value *yaml_get(const struct yaml_value *map, const char *key)
{
	for (size_t i = 0; map && map->kind == YAML_KIND_MAP && i < map->count; i++)
		if (text_equal(map->items[i].key, key))
			return &map->items[i];
	return NULL;
}

const char *yaml_text(const struct yaml_value *map, const char *key)
{
	const struct yaml_value *value = yaml_get(map, key);
	return value ? value->text : NULL;
}
