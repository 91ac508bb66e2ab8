#include "agents/security/dataflow/callers.h"

#include "agents/job/words.h"
#include "base/text.h"

#define MAX_CALLERS 100
#define MAX_LIKELY_CALLERS 1000
#define MAX_LEVELS 3

void add_module_word(struct map *words, const char *path)
{
	const char *name = path_name(path);
	size_t len = strcspn(name, ".");
	auto_free char *folder = path_parent(path);
	if (words_contain_n("index __init__ mod", name, len)) {
		name = path_name(folder);
		len = strlen(name);
	}
	const char *dash = memrchr(name, '-', len);
	map_insert(words, dash ? dash + 1 : name, dash ? len - (size_t)(dash + 1 - name) : len);
}

static void note_functions(struct callers *callers, const struct change *change,
			   const struct form *form, unsigned depth)
{
	bool touched = false;
	for (size_t i = 0; i < change->edit_count && !touched; i++)
		touched = change->edits[i].new_start <= form->end_line + 1 &&
			  change->edits[i].new_start + change->edits[i].new_count >= form->line;
	/* A function that calls a changed one has changed too, so a file's functions all count. */
	const struct form *target =
		form->kind == FORM_ASSIGN || form->kind == FORM_PAIR ? form->kids[0] : form;
	bool defines = form->kind == FORM_FUNCTION || form->kind == FORM_CLASS ||
		       (target != form && (touched || form->kids[1]->kind == FORM_FUNCTION));
	if (defines && (touched || callers->deep) && target->kind != FORM_NUMBER &&
	    target->kind != FORM_BOOL && target->name && strlen(target->name) > 1) {
		map_put(&callers->functions, target->name, callers);
		if (touched && form->kind != FORM_CLASS)
			map_put(&callers->touched, target->name, callers);
	}
	for (uint32_t i = 0; depth < 5 && form->kind != FORM_FUNCTION && i < form->count; i++)
		note_functions(callers, change, form->kids[i], depth + 1);
}

void callers_note_change(struct callers *callers, const char *path, bool reaches_sink,
			 bool returns_input)
{
	const struct change *change = changeset_change(callers->project->job->set, path);
	struct source *file = project_source(callers->project, path);
	if (!file || !file->form || !change->old_file || !change->edit_count ||
	    source_is_in_test_suite(file))
		return;
	callers->first_change = callers->first_change ? callers->first_change : file->path;
	callers->deep |= reaches_sink;
	callers->any_caller |= returns_input;
	add_module_word(&callers->modules, path);
	note_functions(callers, change, file->form, 0);
}

static bool wants_file(void *context, const struct tree_file *file)
{
	const struct callers *callers = context;
	return project_covers(callers->project, file) &&
	       !changeset_change(callers->project->job->set, file->path) &&
	       !map_get(&callers->visited, file->path);
}

static int visit_file(void *context, const struct tree_file *file, const char *text,
		      struct error *err)
{
	struct callers *callers = context;
	const struct semantics *does = callers->project->rules->does;
	bool first = callers->functions.entries.len;
	/* A script's default export may go by any name, and the other languages need no import. */
	if ((does->needs_imports || !first) && !text_has_word_of(text, &callers->modules))
		return 0;
	if (first && !does->has_default_exports && !text_has_word_of(text, &callers->functions))
		return 0;
	map_put(&callers->visited, file->path, callers);
	add_module_word(&callers->next, file->path);
	if (!callers->any_caller && !text_has_word_of(text, &callers->project->rules->source_words))
		return 0;
	bool likely = first && text_has_word_of(text, &callers->touched) &&
		      (callers->any_caller ||
		       text_has_word_of(text, &callers->project->rules->request_words));
	strings_add(likely && callers->found.len < MAX_LIKELY_CALLERS ? &callers->found
								      : &callers->unlikely,
		    file->path);
	callers->cut |= likely && callers->found.len == MAX_LIKELY_CALLERS;
	return 0;
}

int callers_find(struct callers *callers, struct error *err)
{
	struct tree_scan scan = {wants_file, visit_file, callers};
	int levels = !callers->functions.entries.len ? 0 : callers->deep ? MAX_LEVELS : 1;
	for (int level = 0; level < levels && callers->modules.entries.len &&
			    callers->found.len + callers->unlikely.len < MAX_CALLERS;
	     level++) {
		if (changeset_scan(callers->project->job->set, TREE_HEAD, &scan, err) < 0)
			return error_wrap(err, "looking for callers");
		map_release(&callers->functions);
		map_release(&callers->modules);
		callers->modules = callers->next;
		callers->next = (struct map){0};
		callers->any_caller = false;
	}
	vec_each (path, &callers->unlikely) {
		if (callers->found.len >= MAX_CALLERS) {
			job_skip(callers->project->job, *path, false,
				 "not followed, with others: too many unchanged files may call the "
				 "changed code");
			break;
		}
		strings_add(&callers->found, *path);
	}
	return 0;
}

void callers_release(struct callers *callers)
{
	map_release(&callers->modules);
	map_release(&callers->functions);
	map_release(&callers->visited);
	map_release(&callers->next);
	strings_release(&callers->found);
	strings_release(&callers->unlikely);
	map_release(&callers->touched);
}
