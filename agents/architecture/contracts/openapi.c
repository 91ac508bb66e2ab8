/* Walks the two versions of a document side by side, through its references. */
#include "agents/architecture/contracts/contracts.h"
#include "agents/architecture/contracts/openapi_document.h"
#include "agents/code/mentions.h"
#include "agents/job/pattern.h"

#define MAX_DEPTH 24
#define MAX_PAIRS 200000
#define EXTENSIONS "json yaml yml"

struct walk {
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

static bool is_set(const struct yaml_value *value, const char *key)
{
	return text_equal(yaml_text(value, key), "true");
}

static void report(struct walk *walk, const struct yaml_value *now, const char *title,
		   const char *what)
{
	contract_report(walk->causes, document_file_of(&walk->after, now), now->line, title, what);
}

static void report_lost(struct walk *walk, const struct yaml_value *old, const char *title)
{
	if (!is_set(document_resolve(&walk->before, old), "deprecated"))
		contract_report_loss(walk->causes, document_file_of(&walk->before, old),
				     old->key ? old->key_line : old->line, title);
}

static void gather(struct document *document, const struct yaml_value *schema, struct members *out,
		   int *budget)
{
	schema = document_resolve(document, schema);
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
			report(walk, now, title,
			       arena_format(&walk->arena, "no longer accepts `%s`", value->text));
}

static void compare_bounds(struct walk *walk, const struct yaml_value *old,
			   const struct yaml_value *now, const char *title)
{
	yaml_each (bound, now) {
		if (!bound->key || !bound->text || !yaml_text(old, bound->key) ||
		    !words_contain("maximum maxLength maxItems minimum minLength minItems",
				   bound->key))
			continue;
		double rise = strtod(bound->text, NULL) - strtod(yaml_text(old, bound->key), NULL);
		if (text_starts_with(bound->key, "max") ? rise < 0 : rise > 0)
			report(walk, bound, title,
			       arena_format(&walk->arena, "has a stricter `%s`", bound->key));
	}
}

static void compare_schemas(struct walk *walk, const struct yaml_value *old,
			    const struct yaml_value *now, const char *title, bool is_input,
			    int depth)
{
	title = yaml_text(now, "$ref") ? path_name(yaml_text(now, "$ref")) : title;
	old = document_resolve(&walk->before, old);
	now = document_resolve(&walk->after, now);
	const void *pair[] = {old, now, is_input ? walk : NULL};
	if (!old || !now || depth > MAX_DEPTH || walk->visited.entries.len > MAX_PAIRS ||
	    map_find(&walk->visited, pair, sizeof(pair)))
		return;
	map_insert(&walk->visited, pair, sizeof(pair));
	const char *old_type = yaml_text(old, "type"), *type = yaml_text(now, "type");
	if (old_type && type && !text_equal(old_type, type)) {
		if (!text_equal(old_type, is_input ? "integer" : "number") ||
		    !words_contain("integer number", type))
			report(walk, yaml_get(now, "type"), title,
			       arena_format(&walk->arena, "changes from `%s` to `%s`", old_type,
					    type));
		return;
	}
	if (is_input) {
		compare_values(walk, yaml_get(old, "enum"), yaml_get(now, "enum"), title);
		compare_bounds(walk, old, now, title);
	}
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
			report(walk, entry->value,
			       arena_format(&walk->arena, "%s.%s", title, entry->key),
			       "is now required");
}

/* A request's body, a response or a parameter. */
static void compare_content(struct walk *walk, const struct yaml_value *old,
			    const struct yaml_value *now, const char *title, bool is_input)
{
	bool was_there = old;
	old = document_resolve(&walk->before, old);
	now = document_resolve(&walk->after, now);
	if (is_input && is_set(now, "required") && (old ? !is_set(old, "required") : !was_there))
		report(walk, now, title, "is now required");
	/* In Swagger 2, most parameters are their own schema. */
	compare_schemas(walk, yaml_get(old, "schema") ?: old, yaml_get(now, "schema") ?: now, title,
			is_input, 0);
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
			const struct yaml_value *parameter = document_resolve(document, item);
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

static void compare_operation(struct walk *walk, const char *route,
			      const struct yaml_value *old_path, const struct yaml_value *path,
			      const struct yaml_value *old)
{
	const struct yaml_value *now = yaml_get(path, old->key);
	char *title = arena_format(&walk->arena, "%s %s", old->key, route);
	for (char *at = title; *at != ' '; at++)
		*at = (char)(*at - 'a' + 'A');
	if (!now) {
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

static long major_version(const struct yaml_value *root)
{
	const char *version = document_text(root, "info.version");
	return version ? strtol(version + (*version == 'v'), NULL, 10) : 0;
}

static void compare_paths(struct walk *walk, const struct yaml_value *old_paths,
			  const struct yaml_value *new_paths)
{
	auto_map struct map paths = {0};
	yaml_each (path, new_paths)
		if (path->key)
			map_put(&paths, path_shape(&walk->arena, path->key), (void *)path);
	yaml_each (route, old_paths) {
		const struct yaml_value *kept =
			route->key ? map_get(&paths, path_shape(&walk->arena, route->key)) : NULL;
		const struct yaml_value *old = document_resolve(&walk->before, route),
					*now = document_resolve(&walk->after, kept);
		yaml_each (operation, route->key && (now || !kept) ? old : NULL)
			if (operation->key &&
			    words_contain("get put post delete patch head options", operation->key))
				compare_operation(walk, route->key, old, now, operation);
	}
}

/* `now` is NULL if it was deleted. */
static void compare_documents(struct source *old, struct source *now, struct causes *causes)
{
	struct walk walk = {.causes = causes};
	const struct yaml_value *before = document_load(&walk.before, old),
				*after = now ? document_load(&walk.after, now) : NULL;
	const struct yaml_value *listed = yaml_get(after, "paths"),
				*paths = document_resolve(&walk.after, listed);
	if ((!now || after) && (paths || !listed) && major_version(after) <= major_version(before))
		compare_paths(&walk, document_resolve(&walk.before, yaml_get(before, "paths")),
			      paths);
	document_release(&walk.before);
	document_release(&walk.after);
	map_release(&walk.visited);
	arena_release(&walk.arena);
}

static bool is_document(struct source *file)
{
	return is_contract(file, EXTENSIONS) &&
	       text_has_word(source_text(file), "openapi swagger") &&
	       pattern_is_in("(?:^|\")(?:openapi|swagger)\"? *: *[\"']?\\d", source_text(file));
}

static bool may_be_part(struct source *file)
{
	return is_contract(file, EXTENSIONS) &&
	       text_has_word(source_text(file), "properties responses schema enum $ref") &&
	       pattern_is_in("(?:^ *|\")(?:properties|responses|schema|enum|\\$ref)\"? *:",
			     source_text(file));
}

static void list_split_documents(struct index *index, sources *out)
{
	static const char *const marks[] = {"openapi", "swagger"};
	auto_mentions struct mentions mentions = {0};
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		mentions_want(&mentions, marks[i]);
	mentions_scan(&mentions, index);
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		vec_each (file, mentions_of(&mentions, marks[i]))
			if (is_document(*file) &&
			    pattern_is_in("\\$ref\"? *: *+[\"']?+[^#]", source_text(*file)))
				vec_push(out, *file);
}

void openapi_check(struct index *index, struct causes *causes)
{
	auto_vec sources kept = {0}, added = {0}, deleted = {0};
	bool touches_part = false;
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *old =
			change->old_file ? view_find(&index->base, change->old_path) : NULL;
		struct source *now =
			old ? source_counterpart(old) : view_find(&index->head, change->path);
		if (is_document(now))
			vec_push(old ? &kept : &added, now);
		else if (!is_document(old))
			touches_part |= may_be_part(old);
		else if (!now && !contract_is_retired(old))
			vec_push(&deleted, old);
	}
	/* Where several documents change at once, the operations may have gone to any. */
	if (!kept.len && added.len <= 1)
		vec_each (old, &deleted)
			compare_documents(*old, added.len ? added.items[0] : NULL, causes);
	if (touches_part)
		list_split_documents(index, &kept);
	sources_sort_unique(&kept);
	vec_each (now, &kept)
		if (is_document(source_counterpart(*now)))
			compare_documents(source_counterpart(*now), *now, causes);
}
