/* Analyses a file in passes, each of which reads the files that the one before asked for. */
#include "agents/code/trim.h"
#include "agents/flow/function.h"
#include "agents/flow/module.h"
#include "agents/flow/probe.h"

#define MAX_PASSES 40
#define FUEL_FOR_FILE 3000000
#define FUEL_FOR_BYTE 30
#define HARD_EFFORT 8

static void engine_release(struct engine *e)
{
	vec_each (scope, &e->kept)
		vec_release(&(*scope)->state.slots);
	map_each (entry, &e->modules) {
		struct module *module = entry->value;
		vec_release(&module->classes);
		vec_release(&module->starred);
	}
	vec_release(&e->kept);
	vec_release(&e->values_read);
	vec_release(&e->entries);
	vec_release(&e->unfollowed);
	map_release(&e->modules);
	map_release(&e->queued);
}

static unsigned effort_for(const struct project *project, struct source *file)
{
	const struct source *head = project->head ? source_counterpart(file) : file;
	return head && map_get(&(project->head ?: project)->hard_files, head->path) ? HARD_EFFORT
										    : 1;
}

/* Whether a limit stopped input that has passed the change, or is on its way there. */
static bool leaves_change_undecided(const struct engine *e)
{
	const struct job *job = e->project->job;
	if (e->project->tree != TREE_HEAD || changeset_info(job->set)->empty_base)
		return false;
	vec_each (hit, &e->unfollowed)
		if (map_get(&e->project->towards_sinks, hit->sink) ||
		    changed_step(&(struct step){
			    .previous = hit->taint.trace, .file = hit->file, .at = hit->at}))
			return source_role(e->file) <= FILE_ROLE_PRODUCTION;
	return false;
}

/* If not, the base has the same flows. */
static bool has_read_change(const struct engine *e)
{
	map_each (entry, &e->modules)
		if (source_change(((const struct module *)entry->value)->file))
			return true;
	return false;
}

struct flow_outcome flow_analyse(struct project *project, struct source *file,
				 const dependents *only,
				 void (*report)(const struct hit *hit, void *context),
				 void *context)
{
	struct flow_outcome outcome = {0};
	unsigned files_wanted = 0;
	bool is_probe = project->probes_first;
	index_trim_for(project->view->index, file);
	reading_start(project, file);
	for (unsigned pass = 1; source_form(file); pass++) {
		unsigned effort = effort_for(project, file);
		auto_arena struct arena arena = {0};
		auto_vec hits found = {0};
		int64_t reserve = (int64_t)file->file->size * FUEL_FOR_BYTE / 2;
		__attribute__((cleanup(engine_release))) struct engine e = {
			.arena = &arena,
			.project = project,
			.rules = project->rules,
			.family = project->family,
			.does = project->rules->does,
			.file = file,
			.only = only,
			.hits = &found,
			.effort = effort,
			.fuel = (int64_t)FUEL_FOR_FILE * effort + 2 * reserve,
			.low_fuel = reserve,
			.reserve = reserve,
			.files_wanted = &files_wanted,
			.is_probe = is_probe,
			.last_pass = pass == MAX_PASSES,
		};
		run_pass(&e);
		if (is_probe)
			probe_end(&e);
		bool is_cut = e.outcome.exhausted || e.outcome.skipped_calls || e.last_pass;
		if (is_probe && (e.meets_change || is_cut)) {
			is_probe = false;
			/* Afresh, since a probe reads only some of a name's definitions. */
			files_wanted = pass = 0;
			reading_start(project, file);
			continue;
		}
		if (is_probe && !e.again)
			break;
		if (e.again && !e.last_pass && !e.outcome.exhausted)
			continue;
		if (effort < HARD_EFFORT && !e.last_pass && leaves_change_undecided(&e)) {
			map_put(&project->hard_files, file->path, file);
			continue;
		}
		outcome = e.outcome;
		outcome.skipped_calls |= e.again;
		reading_keep(project, file, !e.files_refused);
		if (project->probes_first && !has_read_change(&e))
			found.len = 0;
		vec_each (hit, &found)
			report(hit, context);
		vec_each (hit, &e.unfollowed)
			report(hit, context);
		break;
	}
	return outcome;
}
