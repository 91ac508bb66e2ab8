/* Walks the two versions of a document side by side, through its local references. */
#include "agents/architecture/contracts/contracts.h"
#include "agents/architecture/stale_callers.h"
#include "agents/job/pattern.h"
#include "agents/syntax/document.h"

#define MAX_DEPTH 24
#define MAX_PAIRS 200000

struct document {
	const struct yaml_value *root;
	struct map targets; /* of references */
};

struct walk {
	struct source *old_file, *file;
	struct document before, after;
	struct arena arena;
	struct map visited;
	struct causes *causes;
};

/* An object's properties, with those of its `allOf`. */
struct members {
	struct map properties, required;
	bool is_open; /* some are out of sight */
};

static const struct yaml_value *look_up(struct document *document, const char *reference)
{
	struct map_entry *entry = map_find(&document->targets, reference, strlen(reference));
	if (entry)
		return entry->value;
	const struct yaml_value *value = text_starts_with(reference, "#/") ? document->root : NULL;
	auto_free char *path = xstrdup(value ? reference + 2 : "");
	char *rest = path;
	for (const char *key; value && (key = strsep(&rest, "/"));)
		value = yaml_get(value, key);
	map_put(&document->targets, reference, (void *)value);
	return value;
}

static const struct yaml_value *resolve(struct document *document, const struct yaml_value *value)
{
	for (int hops = 0; yaml_text(value, "$ref"); hops++)
		value = hops < MAX_DEPTH ? look_up(document, yaml_text(value, "$ref")) : NULL;
	return value;
}

static bool is_set(const struct yaml_value *value, const char *key)
{
	return text_equal(yaml_text(value, key), "true");
}

static void report_lost(struct walk *walk, const struct yaml_value *old, const char *title)
{
	if (!is_set(resolve(&walk->before, old), "deprecated"))
		contract_report(
			walk->causes, walk->file,
			line_after_change(walk->old_file, old->key ? old->key_line : old->line),
			title, "is removed");
}

static void gather(struct document *document, const struct yaml_value *schema, struct members *out,
		   int *budget)
{
	schema = resolve(document, schema);
	out->is_open |=
		!schema || --*budget < 0 || yaml_get(schema, "oneOf") || yaml_get(schema, "anyOf");
	if (!schema || *budget < 0)
		return;
	yaml_each (property, yaml_get(schema, "properties"))
		if (property->key)
			map_put(&out->properties, property->key, (void *)property);
	yaml_each (name, yaml_get(schema, "required"))
		if (name->text)
			map_put(&out->required, name->text, (void *)name);
	yaml_each (part, yaml_get(schema, "allOf"))
		gather(document, part, out, budget);
}

static void members_release(struct members *members)
{
	map_release(&members->properties);
	map_release(&members->required);
}

static void compare_values(struct walk *walk, const struct yaml_value *old,
			   const struct yaml_value *now, const char *title)
{
	auto_map struct map kept = {0};
	yaml_each (value, now)
		if (value->text)
			map_put(&kept, value->text, walk);
	yaml_each (value, old)
		if (now && value->text && !map_get(&kept, value->text))
			contract_report(
				walk->causes, walk->file, now->line, title,
				arena_format(&walk->arena, "no longer accepts `%s`", value->text));
}

static void compare_schemas(struct walk *walk, const struct yaml_value *old,
			    const struct yaml_value *now, const char *title, bool is_input,
			    int depth)
{
	title = yaml_text(now, "$ref") ? path_name(yaml_text(now, "$ref")) : title;
	old = resolve(&walk->before, old);
	now = resolve(&walk->after, now);
	const void *pair[] = {old, now, is_input ? walk : NULL};
	if (!old || !now || depth > MAX_DEPTH || walk->visited.entries.len > MAX_PAIRS ||
	    map_find(&walk->visited, pair, sizeof(pair)))
		return;
	map_insert(&walk->visited, pair, sizeof(pair));
	const char *old_type = yaml_text(old, "type"), *type = yaml_text(now, "type");
	if (old_type && type && !text_equal(old_type, type)) {
		if (!text_equal(old_type, is_input ? "integer" : "number") ||
		    !words_contain("integer number", type))
			contract_report(walk->causes, walk->file, yaml_get(now, "type")->line,
					title,
					arena_format(&walk->arena, "changes from `%s` to `%s`",
						     old_type, type));
		return;
	}
	if (is_input)
		compare_values(walk, yaml_get(old, "enum"), yaml_get(now, "enum"), title);
	compare_schemas(walk, yaml_get(old, "items"), yaml_get(now, "items"), title, is_input,
			depth + 1);

	__attribute__((cleanup(members_release))) struct members before = {0}, after = {0};
	gather(&walk->before, old, &before, &(int){MAX_DEPTH});
	gather(&walk->after, now, &after, &(int){MAX_DEPTH});
	map_each (entry, &before.properties) {
		const char *name = arena_format(&walk->arena, "%.200s.%s", title, entry->key);
		const struct yaml_value *kept = map_get(&after.properties, entry->key);
		if (kept)
			compare_schemas(walk, entry->value, kept, name, is_input, depth + 1);
		else if (!after.is_open && !is_input && !is_set(entry->value, "writeOnly"))
			report_lost(walk, entry->value, name);
	}
	map_each (entry, &after.required)
		if (is_input && !before.is_open && !map_get(&before.required, entry->key) &&
		    !is_set(map_get(&after.properties, entry->key), "readOnly"))
			contract_report(walk->causes, walk->file,
					((const struct yaml_value *)entry->value)->line,
					arena_format(&walk->arena, "%s.%s", title, entry->key),
					"is now required");
}

/* A request's body, a response or a parameter. */
static void compare_content(struct walk *walk, const struct yaml_value *old,
			    const struct yaml_value *now, const char *title, bool is_input)
{
	old = resolve(&walk->before, old);
	now = resolve(&walk->after, now);
	if (is_input && is_set(now, "required") && !is_set(old, "required"))
		contract_report(walk->causes, walk->file, now->line, title, "is now required");
	compare_schemas(walk, yaml_get(old, "schema"), yaml_get(now, "schema"), title, is_input, 0);
	yaml_each (media, yaml_get(old, "content"))
		if (media->key)
			compare_schemas(
				walk, yaml_get(media, "schema"),
				yaml_get(yaml_get(yaml_get(now, "content"), media->key), "schema"),
				title, is_input, 0);
}

/* Those in the path are known by their place, not by their name. False if some are out of sight. */
static bool list_parameters(struct walk *walk, struct document *document,
			    const struct yaml_value *path, const struct yaml_value *operation,
			    struct map *out)
{
	const struct yaml_value *holders[] = {path, operation};
	for (size_t i = 0; i < COUNT_OF(holders); i++) {
		yaml_each (item, yaml_get(holders[i], "parameters")) {
			const struct yaml_value *parameter = resolve(document, item);
			const char *name = yaml_text(parameter, "name"),
				   *in = yaml_text(parameter, "in");
			if (!name || !in)
				return false;
			if (!text_equal(in, "path"))
				map_put(out,
					text_equal(in, "body")
						? in
						: arena_format(&walk->arena, "%s %s", in, name),
					(void *)parameter);
		}
	}
	return true;
}

static void compare_operation(struct walk *walk, const struct yaml_value *old_path,
			      const struct yaml_value *path, const struct yaml_value *old)
{
	const struct yaml_value *now = yaml_get(path, old->key);
	char *title = arena_format(&walk->arena, "%s %s", old->key, old_path->key);
	for (char *at = title; *at != ' '; at++)
		*at = (char)(*at - 'a' + 'A');
	if (!now) {
		if (!yaml_get(path, "$ref"))
			report_lost(walk, old, title);
		return;
	}
	auto_map struct map before = {0}, after = {0};
	if (list_parameters(walk, &walk->before, old_path, old, &before) &&
	    list_parameters(walk, &walk->after, path, now, &after)) {
		map_each (entry, &after)
			compare_content(walk, map_get(&before, entry->key), entry->value,
					arena_format(&walk->arena, "%s: %s", title, entry->key),
					true);
		map_each (entry, &before)
			if (!map_get(&after, entry->key))
				report_lost(
					walk, entry->value,
					arena_format(&walk->arena, "%s: %s", title, entry->key));
	}
	compare_content(walk, yaml_get(old, "requestBody"), yaml_get(now, "requestBody"),
			arena_format(&walk->arena, "%s: body", title), true);
	yaml_each (response, yaml_get(old, "responses"))
		if (response->key && *response->key == '2')
			compare_content(walk, response,
					yaml_get(yaml_get(now, "responses"), response->key),
					arena_format(&walk->arena, "%s: response", title), false);
}

/* The path without the names of its parameters. */
static const char *path_shape(struct arena *arena, const char *path)
{
	char *shape = arena_copy(arena, path, strlen(path)), *out = shape;
	for (; *path; path = *path == '{' ? strchrnul(path, '}') : path + 1)
		*out++ = *path;
	*out = '\0';
	return shape;
}

static const struct yaml_value *read_document(struct source *file, struct arena *arena)
{
	const char *text = source_text(file);
	const struct yaml_value *root = NULL;
	auto_error struct error unread = {0};
	if (!pattern_is_in("(?:^|\")(?:openapi|swagger)\"? *: *[\"']?\\d", text))
		return NULL;
	int status =
		text_ends_with(file->path, ".json")
			? json_tree_parse(&root, arena, text, strlen(text), &unread)
			: yaml_tree_parse(&root, arena, file->path, text, strlen(text), &unread);
	if (status < 0 && file->view->tree == TREE_HEAD)
		job_skip(file->view->index->job, file->path, false,
			 "not compared as a contract: it cannot be parsed");
	return status < 0 ? NULL : root;
}

static long major_version(const struct yaml_value *root)
{
	const char *version = document_text(root, "info.version");
	return version ? strtol(version + (*version == 'v'), NULL, 10) : 0;
}

static void compare_paths(struct walk *walk)
{
	auto_map struct map paths = {0};
	yaml_each (path, yaml_get(walk->after.root, "paths"))
		if (path->key)
			map_put(&paths, path_shape(&walk->arena, path->key), (void *)path);
	yaml_each (old, yaml_get(walk->before.root, "paths"))
		yaml_each (operation, old)
			if (old->key && operation->key &&
			    words_contain("get put post delete patch head options", operation->key))
				compare_operation(
					walk, old,
					map_get(&paths, path_shape(&walk->arena, old->key)),
					operation);
}

void openapi_compare(struct source *old, struct source *now, struct causes *causes)
{
	struct walk walk = {.old_file = old, .file = now, .causes = causes};
	walk.after.root = read_document(now, &walk.arena);
	walk.before.root = walk.after.root ? read_document(old, &walk.arena) : NULL;
	if (walk.before.root && major_version(walk.after.root) <= major_version(walk.before.root))
		compare_paths(&walk);
	map_release(&walk.before.targets);
	map_release(&walk.after.targets);
	map_release(&walk.visited);
	arena_release(&walk.arena);
}
