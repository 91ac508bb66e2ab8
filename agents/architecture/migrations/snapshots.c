/* Properties that an entity gains, and that a tool's snapshot of the model lacks. The
 * snapshot is written with each migration, and gives every entity's full name. */
#include "agents/architecture/checks.h"
#include "agents/architecture/migrations/tools.h"
#include "agents/job/words.h"

struct search {
	struct index *index;
	const struct migration_tool *tool;
	const sources *changed;
	bool loaded;
	struct map known;   /* "ENTITY." and "ENTITY.PROPERTY" */
	struct map ignored; /* by the property's name */
	struct causes causes;
};

static void match_file(match_list *out, const char *pattern, struct source *file)
{
	pattern_match_all(out, &file->view->index->arena, pattern, source_text(file),
			  strlen(source_text(file)));
}

static void read_snapshot(struct search *search, struct source *snapshot)
{
	auto_vec match_list members = {0};
	match_file(&members, search->tool->snapshots.member, snapshot);
	const char *entity = "";
	vec_each (member, &members) {
		entity = *member->groups[1] ? member->groups[1] : entity;
		map_put(&search->known,
			arena_format(&search->index->arena, "%s.%s", entity, member->groups[2]),
			snapshot);
	}
}

static void load(struct search *search)
{
	struct view *head = &search->index->head;
	search->loaded = true;
	for (size_t i = 0; i < head->count; i++)
		if (words_match_path(search->tool->snapshots.files, head->sources[i].path))
			read_snapshot(search, &head->sources[i]);
	vec_each (file, search->changed) {
		auto_vec match_list calls = {0};
		match_file(&calls, search->tool->snapshots.ignores, *file);
		vec_each (call, &calls)
			map_put(&search->ignored, call->groups[1], *file);
	}
}

static bool is_known(struct search *search, const char *space, const char *class,
		     const char *property)
{
	if (!search->loaded)
		load(search);
	auto_free char *key = xformat("%s%s%s.%s", space, *space ? "." : "", class, property);
	return map_get(&search->known, key);
}

static void report(struct search *search, struct source *file, uint32_t line, const char *class,
		   const char *property)
{
	auto_free char *title = xformat("%s.%s", class, property);
	struct finding finding =
		remark("architecture/missing-migration", SEVERITY_MEDIUM, file, line, 0, title);
	finding.message = xformat(
		"`%s` is added, but no migration makes that change in the database.", title);
	finding.fix = xformat("Write one, as with `%s`, and commit it.", search->tool->command);
	causes_add(&search->causes, file->path, &finding, title);
}

static void check_file(struct search *search, struct source *file)
{
	auto_vec match_list now = {0}, before = {0}, spaces = {0};
	auto_map struct map old = {0};
	match_file(&now, search->tool->snapshots.declaration, file);
	match_file(&before, search->tool->snapshots.declaration, source_counterpart(file));
	match_file(&spaces, search->tool->snapshots.space, file);
	vec_each (declaration, &before)
		map_put(&old, declaration->groups[3], file);
	const char *space = spaces.len ? spaces.items[0].groups[1] : "", *class = "";
	vec_each (declaration, &now) {
		const char *property = declaration->groups[3];
		class = *declaration->groups[1] ? declaration->groups[1] : class;
		if (*property && !map_get(&old, property) &&
		    !strstr(declaration->groups[2], search->tool->snapshots.unmapped) &&
		    is_known(search, space, class, "") &&
		    !is_known(search, space, class, property) &&
		    !map_get(&search->ignored, property))
			report(search, file,
			       declaration->line + line_of(declaration->start, declaration->end) -
				       1,
			       class, property);
	}
}

void check_snapshots(struct index *index, const sources *changed)
{
	tooling_each (tool, migration_tools, command) {
		struct search search = {.index = index, .tool = tool, .changed = changed};
		vec_each (file, changed)
			if (words_match_path(tool->snapshots.sources, (*file)->path) &&
			    source_counterpart(*file))
				check_file(&search, *file);
		causes_send(index, &search.causes);
		map_release(&search.known);
		map_release(&search.ignored);
	}
}
