/* Migrations that rewrite or fork the history. */
#include "agents/architecture/checks.h"
#include "agents/architecture/migrations/drops.h"

#define RULE "architecture/missing-migration"

static const char *operations_of(const struct migration_tool *tool, struct source *file)
{
	return captures_joined(file->view->index, tool->operation, source_text(file),
			       tool_forward_length(tool, file));
}

/* The first edit that touches an operation, or else the first. */
static uint32_t line_of_edit(const struct migration_tool *tool, struct source *file)
{
	const struct change *change = source_change(file);
	auto_vec match_list operations = {0};
	pattern_match_all(&operations, &file->view->index->arena, tool->operation,
			  source_text(file), tool_forward_length(tool, file));
	vec_each (operation, &operations)
		if (change_adds(change, operation->line, operation->line))
			return operation->line;
	return change->edits[0].new_start;
}

static void check_edit(const struct migration_tool *tool, struct source *file,
		       struct causes *causes)
{
	const struct change *change = source_change(file);
	if (!change->edit_count ||
	    text_equal(operations_of(tool, file), operations_of(tool, source_counterpart(file))))
		return;
	struct finding finding =
		remark(RULE, SEVERITY_MEDIUM, file, line_of_edit(tool, file), 0, "edited");
	finding.message = xstrdup("This migration is already merged, so a database that has run it "
				  "will never get this edit.");
	finding.fix = xstrdup("Undo the edit, and put it in a new migration.");
	causes_add(causes, "edited", &finding, file->path);
}

struct revision {
	const char *path, *name, *parents;
	uint32_t line;
};

typedef VEC(struct revision) revisions;

static void add_revision(struct index *index, const struct migration_tool *tool, const char *path,
			 const char *text, revisions *out)
{
	auto_vec match_list names = {0}, parents = {0};
	pattern_match_all(&names, &index->arena, tool->revision, text, strlen(text));
	pattern_match_all(&parents, &index->arena, tool->parents, text, strlen(text));
	const char *stem =
		arena_copy(&index->arena, path_name(path), strcspn(path_name(path), "."));
	if (tool->is_numbered)
		vec_push(out,
			 (struct revision){
				 path, arena_copy(&index->arena, stem, strspn(stem, "0123456789")),
				 "", 1});
	/* A squashed migration stands in for others, and so has their parent. */
	if (parents.len && !pattern_is_in("^\\s+replaces *=", text))
		vec_push(out, (struct revision){path, names.len ? names.items[0].groups[1] : stem,
						parents.items[0].groups[1], parents.items[0].line});
}

/* The folder as it will be once merged, since the target may have gained a migration meanwhile. */
static void list_revisions(const struct migration_tool *tool, struct source *near, revisions *out)
{
	struct index *index = near->view->index;
	const char *folder = source_folder(near);
	for (struct source *file = NULL, *end = view_range(near->view, folder, &file); file < end;
	     file++)
		if (tool_owns_migration(tool, file))
			add_revision(index, tool, file->path, source_text(file), out);
	auto_error struct error unread = {0};
	const struct tree_file *files = NULL;
	size_t count = 0;
	if (changeset_list(index->job->set, TREE_TARGET, &files, &count, &unread) < 0)
		return;
	for (const struct tree_file *file = files; file < files + count; file++) {
		auto_free char *text = NULL;
		if (path_is_under(file->path, folder) &&
		    words_match_path(tool->migrations, file->path) && file_is_text(file) &&
		    !view_find(&index->head, file->path) && !view_find(&index->base, file->path) &&
		    changeset_read(index->job->set, file, &text, &unread) == 0)
			add_revision(index, tool, file->path, text, out);
	}
}

static bool follows(const struct revision *child, const struct revision *parent)
{
	return child != parent && find_word(child->parents, strlen(child->parents), parent->name);
}

/* The revision and all that comes after it. */
static void mark_descendants(const revisions *all, const struct revision *root, bool *marks)
{
	auto_vec VEC(const struct revision *) queue = {0};
	vec_push(&queue, root);
	marks[root - all->items] = true;
	for (size_t i = 0; i < queue.len; i++) {
		vec_each (next, all) {
			if (marks[next - all->items] || !follows(next, queue.items[i]))
				continue;
			marks[next - all->items] = true;
			vec_push(&queue, next);
		}
	}
}

static bool are_merged(const revisions *all, const struct revision *a, const struct revision *b)
{
	auto_free bool *after_a = xcalloc(all->len, sizeof(bool)),
		       *after_b = xcalloc(all->len, sizeof(bool));
	mark_descendants(all, a, after_a);
	mark_descendants(all, b, after_b);
	for (size_t i = 0; i < all->len; i++)
		if (after_a[i] && after_b[i])
			return true;
	return false;
}

static const struct revision *find_rival(const revisions *all, const struct revision *own,
					 const struct revision **parent)
{
	vec_each (shared, all) {
		if (!follows(own, shared))
			continue;
		*parent = shared;
		vec_each (other, all)
			if (other != own && follows(other, shared) && !are_merged(all, own, other))
				return other;
	}
	return NULL;
}

static void check_number(const revisions *all, const struct revision *own, struct source *file,
			 struct causes *causes)
{
	vec_each (rival, all) {
		if (rival == own || !*own->name || !text_equal(rival->name, own->name))
			continue;
		struct finding finding = remark(RULE, SEVERITY_MEDIUM, file, 1, 0, own->name);
		finding.message =
			xformat("This migration and `%s` have one version, so neither will run.",
				path_name(rival->path));
		finding.fix = xstrdup("Give this one a later version.");
		causes_add(causes, own->name, &finding, file->path);
		return;
	}
}

static void check_fork(const struct migration_tool *tool, struct source *file,
		       struct causes *causes)
{
	auto_vec revisions all = {0};
	if ((tool->parents || tool->is_numbered) &&
	    !pattern_is_in("^branch_labels\\b[^=\\n]*= *+(?!None)", source_text(file)))
		list_revisions(tool, file, &all);
	vec_each (own, &all) {
		if (tool->is_numbered && own->path == file->path)
			check_number(&all, own, file, causes);
		const struct revision *parent = NULL,
				      *rival = own->path == file->path
						       ? find_rival(&all, own, &parent)
						       : NULL;
		if (!rival)
			continue;
		struct finding finding =
			remark(RULE, SEVERITY_MEDIUM, file, own->line, 0, parent->name);
		finding.message = xformat("This migration and `%s` both follow `%s`, so the "
					  "history has two heads and will not run.",
					  path_name(rival->path), parent->name);
		finding.fix =
			xstrdup("Make one follow the other, or add a migration that merges them.");
		causes_add(causes, parent->path, &finding, file->path);
	}
}

void check_migrations(struct index *index)
{
	const size_t max_new = 50; /* more than that is a history being imported or squashed */
	struct causes causes = {0};
	size_t added = 0;
	for (size_t i = 0; index->base.count && i < index->job->change_count; i++) {
		struct source *file = view_find(&index->head, index->job->changes[i].path);
		tooling_each (tool, migration_tools, command) {
			if (!tool_owns_migration(tool, file))
				continue;
			if (index->job->changes[i].status == CHANGE_MODIFIED) {
				check_edit(tool, file, &causes);
			} else if (added++ < max_new) {
				check_drops(tool, file, &causes);
				check_fork(tool, file, &causes);
			}
		}
	}
	causes_send(index, &causes);
}
