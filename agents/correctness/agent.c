/* Runs the checks on the head's changed files. The base is read only where that found something. */
#include "agents/code/edits.h"
#include "agents/code/traits.h"
#include "agents/correctness/bugs.h"

#define CHECK(name) extern const struct check check_##name;
#include "checks.inc"
#undef CHECK
#define CHECK(name) &check_##name,
static const struct check *const checks[] = {
#include "checks.inc"
};
#undef CHECK

typedef uint64_t check_set;
#define ALL_CHECKS UINT64_MAX
_Static_assert(COUNT_OF(checks) <= 64, "a check_set has a bit for each");

struct review {
	struct map edited_words;
	struct map suspect_lines; /* the text of each added line with a bug, to a check_set */
	struct map suspect_files; /* paths in the base, to a check_set */
};

struct pass {
	struct review *review;
	struct source *source;
	const struct change *change; /* NULL in the base, where every form is visited */
	check_set running, finding;
	struct inspection inspections[COUNT_OF(checks)];
	struct bug_list bugs;
	struct map lines; /* the numbers of those with a bug */
};

static void add_checks(struct map *map, const char *key, size_t len, check_set set)
{
	struct map_entry *entry = map_insert(map, key, len);
	entry->value = (void *)((uintptr_t)entry->value | set);
}

static bool uses_edited_word(const struct pass *pass, const struct form *form)
{
	const char *name = form_last_name(form->kind == FORM_IMPORT ? form_member(form) : form);
	name = name ? name + strspn(name, "$@#") : "";
	return map_find(&pass->review->edited_words, name, strcspn(name, "?!="));
}

/* Where no import binds it, only an edit that names a constant can take it away. */
static bool is_global_constant(const struct pass *pass, const struct form *form)
{
	const struct scopes *scopes = pass->inspections->scopes;
	return form->kind == FORM_NAME && scopes->rules->reopens_classes &&
	       !scopes_is_private_name(scopes, form->name);
}

static void walk(struct pass *pass, const struct form *form, bool touched, bool in_function)
{
	bool opens = form->kind == FORM_FUNCTION && !(in_function && form->flags & FORM_LAMBDA);
	if (pass->change &&
	    (opens || (!in_function && form->kind != FORM_NONE && form->end_line > form->line)))
		touched = edits_touch(pass->change, form->line, form->end_line);
	if (pass->bugs.found.len >= MAX_BUGS_PER_FILE)
		return;
	bool is_concerned = touched || uses_edited_word(pass, form);
	for (size_t i = 0; i < COUNT_OF(checks); i++) {
		if (!(pass->running & KIND(i)) || !(checks[i]->kinds & KIND(form->kind)) ||
		    !(is_concerned ||
		      (checks[i]->visits_untouched && !is_global_constant(pass, form))))
			continue;
		size_t before = pass->bugs.found.len;
		checks[i]->visit(&pass->inspections[i], form);
		pass->finding |= pass->bugs.found.len > before ? KIND(i) : 0;
	}
	bool holds_statements = pass->change && !in_function && form->kind == FORM_BLOCK;
	form_each (child, form)
		walk(pass, child,
		     holds_statements ? edits_touch(pass->change, child->line, child->end_line)
				      : touched,
		     in_function || opens);
}

static void suspect_line(const char *text, size_t len, uint32_t line, void *context)
{
	struct pass *pass = context;
	if (map_find(&pass->lines, &line, sizeof(line)))
		add_checks(&pass->review->suspect_lines, text, len, pass->finding);
}

/* Notes where the base may have the same bugs: in the same file, or where a line came from. */
static void suspect_base(struct pass *pass)
{
	const struct source *old = source_counterpart(pass->source);
	if (old)
		add_checks(&pass->review->suspect_files, old->path, strlen(old->path),
			   pass->finding);
	vec_each (finding, &pass->bugs.found)
		map_insert(&pass->lines, &finding->line, sizeof(finding->line));
	edits_each_line(pass->source, suspect_line, pass);
	map_release(&pass->lines);
}

static bool find_error(TSNode node, void *line)
{
	bool is_inside = ts_node_has_error(node) && !*(uint32_t *)line;
	if (is_inside && (ts_node_is_error(node) || !ts_node_child_count(node)))
		*(uint32_t *)line = node_line(node);
	return is_inside;
}

/* The grammar may be older than the language, so the file may well be sound. */
static void list_unchecked(struct source *source, const struct syntax *syntax)
{
	uint32_t line = 0;
	node_walk(syntax->root, find_error, &line);
	auto_free char *place = xformat(" from line %u", line);
	auto_free char *reason =
		xformat("not checked for bugs, since a part%s does not parse as %s",
			line ? place : "", syntax->language->name);
	job_skip(source->view->index->job, source->path, false, reason);
}

static void inspect(struct review *review, struct source *source, check_set running)
{
	auto_arena struct arena arena = {0};
	bool in_head = source->view->tree == TREE_HEAD;
	struct pass pass = {.review = review,
			    .source = source,
			    .change = in_head ? source_change(source) : NULL,
			    .running = running};
	/* What the parser lost may be the very declaration that a check looks for. */
	const struct syntax *syntax = source_syntax(source);
	const struct scopes *scopes =
		syntax && !ts_node_has_error(syntax->root) ? source_scopes(source) : NULL;
	for (size_t i = 0; i < COUNT_OF(checks); i++)
		pass.inspections[i] =
			(struct inspection){.source = source,
					    .scopes = scopes,
					    .does = source_language(source)->does,
					    .runtime = source_language(source)->runtime,
					    .arena = &arena,
					    .bugs = &pass.bugs};
	if (scopes)
		walk(&pass, source_form(source), true, false);
	for (size_t i = 0; i < COUNT_OF(checks); i++) {
		size_t before = pass.bugs.found.len;
		if (running & KIND(i) && checks[i]->finish)
			checks[i]->finish(&pass.inspections[i]);
		pass.finding |= pass.bugs.found.len > before ? KIND(i) : 0;
	}
	if (in_head && syntax && !scopes && !pass.finding)
		list_unchecked(source, syntax);
	if (in_head && pass.finding)
		suspect_base(&pass);
	bugs_send(&pass.bugs, source);
	source_drop_syntax(source);
	index_trim(source->view->index);
}

struct origin_search {
	const struct map *lines;
	check_set found;
};

static void find_origin(const char *text, size_t len, uint32_t line, void *context)
{
	struct origin_search *search = context;
	const struct map_entry *entry = map_find(search->lines, text, len);
	search->found |= entry ? (uintptr_t)entry->value : 0;
}

static bool is_checked(struct source *source)
{
	return source && source_language(source) && source_language(source)->scoping;
}

static int review(struct job *job, struct error *err)
{
	auto_index struct index *index = NULL;
	if (index_open(&index, job, err) < 0)
		return -1;
	auto_vec sources changed = {0};
	auto_vec sources before = {0};
	struct review review = {0};
	index_list_reviewed(index, &changed);
	for (size_t i = 0; i < job->change_count; i++) {
		const struct tree_file *file = job->changes[i].old_file;
		struct source *old = file ? view_find(&index->base, file->path) : NULL;
		if (!is_checked(old))
			continue;
		vec_push(&before, old);
		edits_add_words(&review.edited_words, old);
		if (source_counterpart(old))
			edits_add_words(&review.edited_words, source_counterpart(old));
	}

	vec_each (file, &changed)
		if (is_checked(*file))
			inspect(&review, *file, ALL_CHECKS);
	vec_each (old, &before) {
		struct origin_search search = {
			&review.suspect_lines,
			(uintptr_t)map_get(&review.suspect_files, (*old)->path)};
		if (review.suspect_lines.entries.len)
			edits_each_line(*old, find_origin, &search);
		if (search.found)
			inspect(&review, *old, search.found);
	}
	map_release(&review.edited_words);
	map_release(&review.suspect_lines);
	map_release(&review.suspect_files);
	return index_check(index, err);
}

const struct agent agent_correctness = {.name = "correctness", .review = review};
