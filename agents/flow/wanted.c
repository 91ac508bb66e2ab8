/* Decides which other files an analysis reads. */
#include "agents/flow/module.h"
#include "agents/flow/probe.h"
#include "agents/job/words.h"

#define MAX_FILES_WANTED 40
#define MAX_FILES_FOR_CHANGE 200
#define MAX_FILES_FOR_PARAMETERS 6
#define MAX_IMPLEMENTATIONS 1000

static unsigned *last_wanted(const struct engine *e, const struct source *file)
{
	return &e->project->wanted[file - file->view->sources];
}

static bool is_readable(const struct engine *e, const struct source *file)
{
	return file == e->file || *last_wanted(e, file) == e->project->analyses;
}

static struct source *in_base(struct project *base, struct source *file)
{
	return source_change(file) ? source_counterpart(file) : view_find(base->view, file->path);
}

void reading_start(struct project *project, struct source *file)
{
	project->analyses++;
	project->reading.len = 0;
	const struct source *head = project->head ? source_counterpart(file) : NULL;
	const struct wanted_file *each =
		head ? map_get(&project->head->readings, head->path) : NULL;
	for (; each && each->link; each++) {
		struct source *from = in_base(project, each->link->from),
			      *target = in_base(project, each->file);
		if (!from || !target)
			continue;
		struct link *link = project_link(project, each->link->kind, from, each->link->scope,
						 each->link->name);
		link_resolve(project, link);
		link->wanted = project->wanted[target - project->view->sources] = project->analyses;
	}
}

void reading_keep(struct project *project, const struct source *file, bool is_whole)
{
	if (project->head || changeset_info(project->job->set)->empty_base)
		return;
	/* A file that is analysed in parts, or once for each choice, reads other files each time.
	 */
	if (!is_whole || map_get(&project->readings, file->path))
		project->reading.len = 0;
	vec_push(&project->reading, (struct wanted_file){0});
	map_put(&project->readings, file->path,
		index_adopt(project->view->index, &project->reading));
	project->reading = (typeof(project->reading)){0};
}

static bool passes_change(const struct engine *e, const struct taints *reason,
			  const struct form *at)
{
	if (e->follows_change || changed_step(&(struct step){.file = current_file(e), .at = at}))
		return true;
	taints_each (taint, reason)
		if (changed_step(taint->trace))
			return true;
	return false;
}

/* What the change touches may take more than its surroundings. *passes is -1 until it is needed. */
static bool has_room(const struct engine *e, const struct source *file, unsigned count,
		     const struct taints *reason, const struct form *at, int *passes)
{
	if (count <= MAX_FILES_WANTED * e->effort)
		return true;
	if (count > MAX_FILES_FOR_CHANGE + MAX_FILES_WANTED * (e->effort - 1))
		return false;
	if (*passes < 0)
		*passes = passes_change(e, reason, at);
	return *passes || source_change(file);
}

bool carries_request(const struct engine *e, const struct value *value)
{
	if (!(value->flags & VALUE_CARRIER))
		return false;
	bool inside = false;
	for (size_t i = 0; i < value->count; i++) {
		if (carries_request(e, value->members[i].value))
			return true;
		inside |= value->members[i].value->flags & VALUE_CARRIER;
	}
	return rules_is_carrier(e->rules, value->path)
		       ? !rules_is_empty_carrier(e->rules, value->path)
		       : !inside;
}

bool call_needs_more_files(struct engine *e, const struct call *call)
{
	if (*e->files_wanted < MAX_FILES_WANTED)
		return false;
	const struct taints *carried =
		call_taints(e, call, &(struct selector){.positions = UINT32_MAX, .receiver = true});
	taints_each (taint, carried)
		if (taint->origin < FROM_LOCAL && changed_step(taint->trace))
			return true;
	return false;
}

void want_files(struct engine *e, struct link *link, const struct taints *reason,
		const struct form *at)
{
	bool input = !reason, exported = false;
	taints_each (taint, reason) {
		input |= taint->origin < FROM_RANDOM && taint->safe != e->rules->data_flaws;
		exported |= taint->flags & TAINT_EXPORTED && taint->safe != e->rules->data_flaws;
	}
	/* A parameter matters only on its way to a shell, and only a cheap look is worth it. */
	if (!link || !(input || (exported && link->kind == LINK_MODULE &&
				 *e->files_wanted < MAX_FILES_FOR_PARAMETERS)))
		return;
	/* What a test feeds to the code under test is no attacker's. */
	if (source_is_plainly_test(e->file))
		return;
	link_resolve(e->project, link);
	e->again |= link->hides_another && !link->count;
	link->hides_another = false;
	if (link->is_ambiguous && reason && e->project->tree == TREE_HEAD &&
	    changed_step(&(struct step){.file = current_file(e), .at = at})) {
		auto_free char *why = xformat(
			"input goes to `%s`, which too many files define to tell which runs",
			link->name);
		job_skip(e->project->job, current_file(e)->path, false, why);
	}
	/* No value stands in for such a method, so this pass goes on with its body. */
	bool is_used_at_once = link->kind == LINK_METHOD || link->kind >= LINK_IMPLEMENTATION;
	int passes = -1;
	for (size_t i = 0; i < link->count; i++) {
		struct source *file = link->targets[i];
		if (e->is_probe && file != e->file && !is_readable(e, file) &&
		    !probe_reads(e, link, file))
			continue;
		if (!is_readable(e, file) && !input && !names_a_shell(e, file))
			continue;
		/* The implementations of one method count as one file. */
		bool counts = link->kind < LINK_IMPLEMENTATION || !i;
		if (!is_readable(e, file) &&
		    (e->last_pass || i >= MAX_IMPLEMENTATIONS ||
		     !has_room(e, file, *e->files_wanted + counts, reason, at, &passes))) {
			e->outcome.skipped_calls = true;
			e->files_refused++;
			continue;
		}
		*e->files_wanted += counts && !is_readable(e, file);
		bool is_new = !is_readable(e, file) || link->wanted != e->project->analyses;
		e->again |= is_new && !is_used_at_once;
		if (is_new)
			vec_push(&e->project->reading, (struct wanted_file){link, file});
		*last_wanted(e, file) = link->wanted = e->project->analyses;
	}
}

void want_files_with(struct engine *e, struct link *link, const char *word,
		     const struct taints *reason, const struct form *at)
{
	if (!link || (reason && !taints_without(e->arena, reason, FROM_PARAMETER)))
		return;
	link_resolve(e->project, link);
	for (size_t i = 0; i < link->count; i++)
		if (text_has_word(source_text(link->targets[i]), word)) {
			want_files(e, link, reason, at);
			return;
		}
}

struct module *linked_module(struct engine *e, const struct link *link, size_t position)
{
	bool ready = position < link->count && is_readable(e, link->targets[position]) &&
		     (link->kind == LINK_MODULE || link->wanted == e->project->analyses);
	return ready ? module_load(e, link->targets[position]) : NULL;
}
