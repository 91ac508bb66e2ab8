#include "agents/architecture/migrations/tools.h"

#include "agents/code/traits.h"
#include "agents/ecosystem/ecosystem.h"

static bool is_marked(struct source *file, const char *paths, const char *mark)
{
	return file && words_match_path(paths, file->path) &&
	       !(source_path_traits(file) &
		 (TRAIT_TEST | TRAIT_FIXTURE | TRAIT_VENDORED | TRAIT_IGNORED)) &&
	       (!mark || pattern_is_in(mark, source_text(file)));
}

bool tool_owns_migration(const struct migration_tool *tool, struct source *file)
{
	return is_marked(file, tool->migrations, tool->migration_mark);
}

bool tool_owns_models(const struct migration_tool *tool, struct source *file)
{
	return is_marked(file, tool->models, tool->model_mark) && source_is_production(file) &&
	       !words_match_path(tool->migrations, file->path);
}

void tool_read_columns(const struct migration_tool *tool, struct source *file, bool implied,
		       columns *out)
{
	struct arena *arena = &file->view->index->arena;
	const char *text = source_text(file), *end = text + strlen(text);
	auto_vec match_list tables = {0};
	pattern_match_all(&tables, arena, implied ? tool->implied.table : tool->table, text,
			  strlen(text));
	vec_each (table, &tables) {
		size_t len =
			(size_t)((table + 1 < tables.items + tables.len ? table[1].start : end) -
				 table->start);
		auto_vec match_list found = {0};
		if (!pattern_count(tool->not_stored, table->start, len))
			pattern_match_all(&found, arena,
					  implied ? tool->implied.needs : tool->column,
					  table->start, len);
		auto_vec match_list stored = {0};
		pattern_match_all(&stored, arena, tool->stored_as, table->start, len);
		bool shared = pattern_count(tool->shared, table->start, len);
		vec_each (column, &found)
			vec_push(out, (struct column){
					      file, table->groups[1],
					      (stored.len ? stored.items : table)->groups[1],
					      column->groups[1], column->groups[2],
					      table->line + column->line - 1, table->line, shared});
	}
}

size_t tool_forward_length(const struct migration_tool *tool, struct source *migration)
{
	const char *text = source_text(migration);
	auto_vec match_list undo = {0};
	pattern_match_all(&undo, &migration->view->index->arena, tool->undo, text, strlen(text));
	return undo.len ? (size_t)(undo.items[0].start - text) : strlen(text);
}

void tool_read_drops(const struct migration_tool *tool, struct source *migration, match_list *out)
{
	struct arena *arena = &migration->view->index->arena;
	size_t len = tool_forward_length(tool, migration), passed = 0;
	auto_vec match_list tables = {0};
	pattern_match_all(&tables, arena, tool->alters, source_text(migration), len);
	pattern_match_all(out, arena, tool->drops, source_text(migration), len);
	vec_each (drop, out) {
		while (passed < tables.len && tables.items[passed].start < drop->start)
			passed++;
		if (!*drop->groups[1] && passed)
			drop->groups[1] = tables.items[passed - 1].groups[1];
	}
}

const char *column_stored_name(const struct column *column)
{
	auto_vec match_list stored = {0};
	pattern_match_all(&stored, &column->file->view->index->arena,
			  "(?:Column\\(|mapped_column\\(|@map\\(|db_column=)\\s*[\"'](\\w+)",
			  column->definition, strlen(column->definition));
	return stored.len ? stored.items[0].groups[1] : column->name;
}

bool text_names(const char *text, size_t len, const char *name)
{
	const char *end = text + len;
	for (const char *at = text; *name && (at = find_word(at, (size_t)(end - at), name));) {
		at += strlen(name);
		if (*at != '=')
			return true;
	}
	return false;
}

const char *captures_joined(struct index *index, const char *pattern, const char *text, size_t len)
{
	auto_arena struct arena arena = {0};
	auto_vec match_list found = {0};
	auto_strings strings parts = {0};
	pattern_match_all(&found, &arena, pattern, text, len);
	vec_each (match, &found)
		for (size_t i = 1; i < PATTERN_MAX_GROUPS && *match->groups[i]; i++)
			strings_add(&parts, match->groups[i]);
	strings_sort(&parts);
	auto_buf struct buf joined = BUF_INIT(2 * len + 1);
	vec_each (part, &parts)
		buf_printf(&joined, "%s ", *part);
	return arena_copy(&index->arena, buf_text(&joined), joined.len);
}

static char *singular(const char *name)
{
	char *word = package_name_squeeze(name);
	size_t len = strlen(word);
	while (len > 3 && strchr("iesy", word[len - 1]))
		word[--len] = '\0';
	return word;
}

bool tables_match(const char *a, const char *b)
{
	auto_free char *left = singular(a), *right = singular(b);
	return text_equal(left, right);
}
