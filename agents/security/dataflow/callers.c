#include "agents/security/dataflow/callers.h"

#include "agents/flow/glance.h"

#define MAX_CALLERS 2000

enum {
	TAKES_INPUT = 1,
	GIVES_INPUT = 2
};

void callers_note_change(struct callers *callers, struct source *file, const dependents *parts,
			 bool returns_input)
{
	callee_marks marks = returns_input ? GIVES_INPUT : TAKES_INPUT;
	vec_each (part, parts) {
		if (!part->name || !part->name[0])
			continue;
		callers->first_change = callers->first_change ? callers->first_change : file->path;
		callees_add(&callers->callees, file, part->owner, part->name, marks);
	}
}

static void note_caller(struct source *file, const char *text, callee_marks marks, void *context)
{
	struct callers *callers = context;
	const struct rules *rules = callers->project->rules;
	if (!source_change(file) && (marks & GIVES_INPUT || glance_finds_source(rules, text)))
		vec_push(&callers->found, file);
	map_put(&callers->project->sought, file->path, file);
	if (marks & GIVES_INPUT)
		map_put(&callers->given_input, file->path, file);
}

bool callers_get_input(const struct callers *callers, const struct source *file)
{
	return map_get(&callers->given_input, file->path);
}

void callers_find(struct callers *callers)
{
	callees_find_callers(&callers->callees, callers->project->view, callers->project->family,
			     note_caller, callers);
	sources_sort_unique(&callers->found);
	callers->cut = callers->found.len > MAX_CALLERS;
	callers->found.len = MIN_OF(callers->found.len, MAX_CALLERS);
}

void callers_release(struct callers *callers)
{
	callees_release(&callers->callees);
	vec_release(&callers->found);
	map_release(&callers->given_input);
}
