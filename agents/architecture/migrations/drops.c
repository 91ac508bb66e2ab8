#include "agents/architecture/migrations/drops.h"

#include "agents/architecture/templates.h"
#include "agents/code/mentions.h"
#include "agents/code/references.h"
#include "agents/code/traits.h"

static void read_model(const struct migration_tool *tool, struct source *file, columns *out)
{
	if (file && words_match_path(tool->implied.files, file->path))
		tool_read_columns(tool, file, true, out);
	else if (!tool->implied.files && tool_owns_models(tool, file))
		tool_read_columns(tool, file, false, out);
}

static bool is_of_table(const struct column *column, const char *table)
{
	return tables_match(column->stored_table, table);
}

/* Where a model still declares or needs the column, or any if `name` is "". */
static struct reference find_model(const columns *all, struct source *migration, const char *table,
				   const char *name)
{
	struct reference user = {0};
	size_t nearest = 0;
	vec_each (column, all) {
		/* Two applications may each have a model of this name. */
		size_t depth = path_shared_depth(column->file->path, migration->path);
		if (depth < nearest || !is_of_table(column, table))
			continue;
		user = depth > nearest ? (struct reference){0} : user;
		nearest = depth;
		if (!*name || text_equal(column->name, name) ||
		    text_equal(column_stored_name(column), name))
			user = (struct reference){column->file, NULL,
						  *name ? column->line : column->table_line};
	}
	return user;
}

/* Then a model of that name which is left is another one, or has followed the rename. */
static bool changes_model(const struct migration_tool *tool, struct index *index, const char *table)
{
	auto_vec columns before = {0};
	for (size_t i = 0; i < index->job->change_count; i++)
		if (index->job->changes[i].old_file)
			read_model(tool, view_find(&index->base, index->job->changes[i].old_path),
				   &before);
	vec_each (column, &before)
		if (is_of_table(column, table))
			return true;
	return false;
}

/* As in `order.NAME`, `current_user&.NAME` and `Order.objects.filter(NAME`. No type is known, so
 * the receiver must be called after the table. */
static bool is_read_from(struct source *file, const char *at, const char *table)
{
	const size_t lead = MIN_OF((size_t)120, (size_t)(at - source_text(file)));
	auto_arena struct arena arena = {0};
	auto_vec match_list receivers = {0};
	pattern_match_all(&receivers, &arena,
			  "\\b(?:current_?)?(\\w+)(?:[?&]?\\.|\\.objects\\.\\w+\\(\\s*)\\z",
			  at - lead, lead);
	return receivers.len && tables_match(receivers.items[0].groups[1], table);
}

static uint32_t line_reading(struct source *file, const char *table, const char *name)
{
	const char *text = source_text(file);
	if (source_is_template(file)) {
		for (const char *at = text; (at = find_word(at, strlen(at), name));
		     at += strlen(name))
			if (is_read_from(file, at, table))
				return template_line_using(file, name, USE_AS_MEMBER);
		return 0;
	}
	tokens_each (token, source_tokens(file))
		if (token_is(token, name) && is_read_from(file, token->text, table))
			return token->line;
	return 0;
}

/* In a query, `NAME=` defines nothing. */
static uint32_t line_querying(struct source *file, const char *table, const char *name)
{
	auto_arena struct arena arena = {0};
	auto_vec match_list queries = {0};
	pattern_match_all(
		&queries, &arena,
		"\\b(\\w++)\\.objects\\.(?:filter|exclude|get|create|order_by|values(?:_list)?)"
		"\\(\\s*(?:[\"']-?)?(\\w+)",
		source_text(file), strlen(source_text(file)));
	vec_each (query, &queries)
		if (text_equal(query->groups[2], name) && tables_match(query->groups[1], table))
			return query->line;
	return 0;
}

static bool may_supply(const struct migration_tool *tool, struct source *file, const char *name)
{
	if (!words_match_path(tool->implied.files, file->path))
		return file_may_define(file, name, true);
	const char *lines = captures_joined(file->view->index, tool->implied.supplies,
					    source_text(file), strlen(source_text(file)));
	return find_word(lines, strlen(lines), name);
}

static struct reference find_reader(const struct migration_tool *tool, const sources *mentioners,
				    const char *table, const char *name)
{
	struct reference user = {0};
	vec_each (file, mentioners) {
		bool is_template = source_is_template(*file);
		if (tool_owns_migration(tool, *file) ||
		    (!is_template && !source_is_production(*file)))
			continue;
		/* A model may now compute it, or take it from a base. */
		uint32_t query = line_querying(*file, table, name);
		if (!is_template && !query && may_supply(tool, *file, name))
			return (struct reference){0};
		uint32_t line = user.file ? 0 : query ?: line_reading(*file, table, name);
		user = line ? (struct reference){*file, NULL, line} : user;
	}
	return user;
}

/* A column is often dropped only to be made again, or to give way to another. */
static bool is_restored(const struct migration_tool *tool, struct source *migration,
			const struct match *drop)
{
	struct index *index = migration->view->index;
	const char *end = source_text(migration) + tool_forward_length(tool, migration);
	const char *name = drop->groups[*drop->groups[2] ? 2 : 1];
	if (text_names(drop->end, (size_t)(end - drop->end), name))
		return true;
	for (size_t i = 0; i < index->job->change_count; i++) {
		struct source *other = view_find(&index->head, index->job->changes[i].path);
		if (other != migration && tool_owns_migration(tool, other) &&
		    text_names(source_text(other), tool_forward_length(tool, other), name))
			return true;
	}
	return false;
}

static void report(struct source *migration, const struct match *drop, struct reference user,
		   struct causes *causes)
{
	auto_free char *title =
		xformat("%s%s%s", drop->groups[1], *drop->groups[2] ? "." : "", drop->groups[2]);
	struct finding finding = remark("architecture/missing-migration", SEVERITY_MEDIUM,
					migration, drop->line, 0, title);
	finding.message = xformat("This drops or renames `%s`, which `%s:%u` still uses.", title,
				  user.file->path, user.line);
	finding.fix = xstrdup("Change that code too, or leave the database as it is.");
	finding_add_evidence(&finding, user.file->path, user.line, "still uses it");
	causes_add(causes, migration->path, &finding, title);
}

void check_drops(const struct migration_tool *tool, struct source *migration, struct causes *causes)
{
	struct view *head = migration->view;
	auto_vec match_list drops = {0};
	tool_read_drops(tool, migration, &drops);
	auto_vec columns all = {0};
	for (size_t i = 0; drops.len && i < head->count; i++)
		read_model(tool, &head->sources[i], &all);
	auto_mentions struct mentions mentions = {0};
	vec_each (drop, &drops)
		if (*drop->groups[2])
			mentions_want(&mentions, drop->groups[2]);
	mentions_scan(&mentions, head->index);
	vec_each (drop, &drops) {
		const char *table = drop->groups[1], *name = drop->groups[2];
		if (is_restored(tool, migration, drop) ||
		    (!*name && changes_model(tool, head->index, table)))
			continue;
		struct reference user = find_model(&all, migration, table, name);
		if (!user.file && *name)
			user = find_reader(tool, mentions_of(&mentions, name), table, name);
		if (user.file)
			report(migration, drop, user, causes);
	}
}
