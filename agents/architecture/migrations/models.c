/* Columns that a model gains, loses or changes, and that no migration knows of. */
#include "agents/architecture/checks.h"
#include "agents/architecture/migrations/tools.h"

/* Within this many bytes of a table's name, a column's name is taken to be of that table. */
#define NEAR_BYTES 200

struct side {
	columns all;
	/* "TABLE.COLUMN", the same after "PATH ", "TABLE.=STORED_NAME", "TABLE." and, for any
	 * table, ".COLUMN" */
	struct map by_key;
	struct map shared; /* by the column's name */
};

struct search {
	struct index *index;
	const struct migration_tool *tool;
	struct side base, head;
	sources migrations;
	bool listed;
	struct causes causes;
};

static void index_side(struct index *index, struct side *side)
{
	vec_each (column, &side->all) {
		map_put(&side->by_key,
			arena_format(&index->arena, "%s.%s", column->table, column->name), column);
		map_put(&side->by_key,
			arena_format(&index->arena, "%s %s.%s", column->file->path, column->table,
				     column->name),
			column);
		map_put(&side->by_key,
			arena_format(&index->arena, "%s.=%s", column->table,
				     column_stored_name(column)),
			column);
		map_put(&side->by_key, arena_format(&index->arena, "%s.", column->table), column);
		map_put(&side->by_key, arena_format(&index->arena, ".%s", column->name), column);
		if (column->shared)
			map_put(&side->shared, column->name, column);
	}
}

static const struct column *find(const struct side *side, const char *table, const char *name)
{
	auto_free char *key = xformat("%s.%s", table, name);
	return map_get(&side->by_key, key);
}

/* A project may keep a schema for each database, so the one in the same file comes first. */
static const struct column *find_former(const struct side *base, const struct column *column)
{
	auto_free char *table = xformat("%s %s", column->file->path, column->table);
	const struct column *own = find(base, table, column->name);
	return own ? own : find(base, column->table, column->name);
}

static void side_release(struct side *side)
{
	vec_release(&side->all);
	map_release(&side->by_key);
	map_release(&side->shared);
}

static const sources *migrations_of(struct search *search)
{
	struct view *head = &search->index->head;
	for (size_t i = 0; !search->listed && i < head->count; i++)
		if (tool_owns_migration(search->tool, &head->sources[i]))
			vec_push(&search->migrations, &head->sources[i]);
	search->listed = true;
	return &search->migrations;
}

/* By its own name, as a reference, by the name that its definition gives the database, or within
 * the name of its unique index. */
static bool names_column(const char *text, size_t len, const struct column *column)
{
	const char *stored = column_stored_name(column);
	auto_free char *reference = xformat("%s_id", column->name);
	auto_free char *target = xmemdup(
		column->name, strlen(column->name) - (text_ends_with(column->name, "_id") ? 3 : 0));
	auto_free char *unique = xformat("_%s_key", stored);
	return text_names(text, len, column->name) || text_names(text, len, reference) ||
	       memmem(text, len, unique, strlen(unique)) || text_names(text, len, target) ||
	       text_names(text, len, stored);
}

static bool covers(struct source *migration, const struct column *column, bool is_new_table)
{
	const char *text = migration ? source_text(migration) : "";
	bool makes_table = is_new_table || pattern_is_in("(?i)DeleteModel|drop[_ ]table", text);
	return names_column(text, strlen(text), column) ||
	       (makes_table &&
		(strcasestr(text, column->table) || strstr(text, column->stored_table)));
}

/* An edit to a merged migration counts too: that is another finding. */
static bool is_in_new_migration(struct search *search, const struct column *column,
				bool is_new_table)
{
	vec_each (file, migrations_of(search))
		if (source_change(*file) && (covers(*file, column, is_new_table) ||
					     covers(source_counterpart(*file), column, false)))
			return true;
	return false;
}

/* The model may only be catching up with a migration that is merged. */
static bool is_in_old_migration(struct search *search, const struct column *column, bool added)
{
	vec_each (file, migrations_of(search)) {
		const char *text = source_text(*file);
		size_t len = tool_forward_length(search->tool, *file), skip = strlen(column->table);
		auto_vec match_list drops = {0};
		tool_read_drops(search->tool, *file, &drops);
		vec_each (drop, &drops)
			if (tables_match(drop->groups[1], column->table) &&
			    text_equal(drop->groups[2], column->name))
				return !added;
		for (const char *at = text;
		     added && (at = strcasestr(at, column->table)) && at + skip < text + len;
		     at += skip) {
			bool is_whole = (at == text || !is_word_byte(at[-1])) &&
					!is_word_byte(at[skip + (at[skip] == 's')]);
			size_t rest = (size_t)(text + len - at) - skip;
			if (is_whole && text_names(at + skip,
						   find(&search->base, column->table, "")
							   ? MIN_OF(rest, NEAR_BYTES)
							   : rest,
						   column->name))
				return true;
		}
	}
	return false;
}

static void report(struct search *search, struct source *file, uint32_t line,
		   const struct column *column, const char *what)
{
	if (!file || !migrations_of(search)->len)
		return;
	auto_free char *title = xformat("%s.%s", column->table, column->name);
	struct finding finding =
		remark("architecture/missing-migration", SEVERITY_MEDIUM, file, line, 0, title);
	finding.message = xformat("`%s` %s, but no migration makes that change in the database.",
				  title, what);
	finding.fix = xformat("Write one, as with `%s`, and commit it.", search->tool->command);
	causes_add(&search->causes, file->path, &finding, title);
}

static bool differ_in(struct index *index, const char *pattern, const char *a, const char *b)
{
	return !text_equal(captures_joined(index, pattern, a, strlen(a)),
			   captures_joined(index, pattern, b, strlen(b)));
}

static bool changes_shape(struct search *search, const struct column *old, const struct column *now)
{
	return differ_in(search->index, search->tool->shape, old->definition, now->definition) &&
	       !differ_in(search->index, search->tool->style, old->definition, now->definition);
}

/* Between a model and a base that it shares with others. */
static bool has_moved(const struct column *column, const struct side *other)
{
	return column->shared ? find(other, "", column->name) != NULL
			      : map_get(&other->shared, column->name) != NULL;
}

/* A field may change its name and keep its column's. */
static bool keeps_column(const struct column *column, const struct side *other)
{
	auto_free char *stored = xformat("=%s", column_stored_name(column));
	const struct column *same = find(other, column->table, stored);
	/* Django's migrations know a field by its own name. */
	return same && !strstr(same->definition, "db_column") &&
	       !strstr(column->definition, "db_column");
}

static void compare(struct search *search)
{
	vec_each (column, &search->head.all) {
		const struct column *old = find_former(&search->base, column);
		bool is_new_table = !find(&search->base, column->table, "");
		if (old ? !changes_shape(search, old, column)
			: has_moved(column, &search->base) || keeps_column(column, &search->base) ||
				    (is_new_table &&
				     (column->shared || !change_adds(source_change(column->file),
								     column->line, column->line))))
			continue;
		if (!is_in_new_migration(search, column, is_new_table) &&
		    (old || !is_in_old_migration(search, column, true)))
			report(search, column->file, column->line, column,
			       old ? "changes" : "is added");
	}
	vec_each (column, &search->base.all) {
		/* A table that is gone from here may have been renamed, or be left in the database.
		 */
		const struct column *neighbour = find(&search->head, column->table, "");
		if (neighbour && !find(&search->head, column->table, column->name) &&
		    !has_moved(column, &search->head) && !keeps_column(column, &search->head) &&
		    !is_in_new_migration(search, column, false) &&
		    !is_in_old_migration(search, column, false))
			report(search, neighbour->file, neighbour->table_line, column,
			       "is removed");
	}
}

static bool is_supplied_otherwise(struct search *search, const struct column *need)
{
	struct source *file = NULL,
		      *end = view_range(&search->index->head, source_folder(need->file), &file);
	for (; file < end; file++) {
		const char *text = file == need->file || strstr(file->path, "/concerns/")
					   ? source_text(file)
					   : "";
		const char *lines = captures_joined(search->index, search->tool->implied.supplies,
						    text, strlen(text));
		if (find_word(lines, strlen(lines), need->name))
			return true;
	}
	return false;
}

static void check_needs(struct search *search, struct source *model)
{
	auto_vec columns needs = {0}, stored = {0};
	tool_read_columns(search->tool, model, true, &needs);
	for (size_t i = 0; needs.len && i < model->view->count; i++)
		if (tool_owns_models(search->tool, &model->view->sources[i]))
			tool_read_columns(search->tool, &model->view->sources[i], false, &stored);
	struct source *old = source_counterpart(model);
	vec_each (need, &needs) {
		if (old && find_word(source_text(old), source_size(old), need->name))
			continue;
		bool has_table = false, has_column = false;
		vec_each (column, &stored) {
			bool is_its_table = tables_match(column->table, need->table);
			has_table |= is_its_table;
			has_column |= is_its_table &&
				      names_column(column->name, strlen(column->name), need);
		}
		if (has_table && !has_column && !is_in_new_migration(search, need, false) &&
		    !is_in_old_migration(search, need, true) &&
		    !is_supplied_otherwise(search, need))
			report(search, model, need->line, need, "needs a column");
	}
}

static void check_tool(struct index *index, const struct migration_tool *tool)
{
	struct search search = {.index = index, .tool = tool};
	auto_vec sources implying = {0};
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *old =
			change->old_file ? view_find(&index->base, change->old_path) : NULL;
		struct source *now = view_find(&index->head, change->path);
		if (tool_owns_models(tool, old))
			tool_read_columns(tool, old, false, &search.base.all);
		if (tool_owns_models(tool, now))
			tool_read_columns(tool, now, false, &search.head.all);
		if (now && words_match_path(tool->implied.files, now->path))
			vec_push(&implying, now);
	}
	index_side(index, &search.base);
	index_side(index, &search.head);
	compare(&search);
	vec_each (model, &implying)
		check_needs(&search, *model);
	causes_send(index, &search.causes);
	side_release(&search.base);
	side_release(&search.head);
	vec_release(&search.migrations);
}

void check_models(struct index *index)
{
	tooling_each (tool, migration_tools, command)
		if (index->base.count)
			check_tool(index, tool);
}
