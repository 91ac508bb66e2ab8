#include "agents/security/dataflow/undecided.h"

#define MIN_BUNDLE_BYTES (32 * KIB)
#define MINIFIED_LINE_BYTES 200

static const char *sink_key(const struct hit *hit)
{
	auto_free char *key = xformat("%s %s %u", hit->flaw->name, hit->file->path, hit->at->start);
	return name_of(key);
}

/* Large files that nobody wrote by hand are only listed. */
static bool is_bundle(struct source *file)
{
	return file->file->size > MIN_BUNDLE_BYTES &&
	       (file->file->size / MAX_OF(file->file->lines, 1) > MINIFIED_LINE_BYTES ||
		source_role(file) >= FILE_ROLE_GENERATED);
}

static struct map *unfollowed_from(struct undecided *undecided, const char *path)
{
	struct map_entry *entry = map_insert(&undecided->unfollowed, path, strlen(path));
	return entry->value = entry->value ?: xcalloc(1, sizeof(struct map));
}

static bool cuts_chain(const struct undecided *undecided, const struct map *calls)
{
	map_each (name, calls)
		if (map_get(&undecided->chains.reached, name->key))
			return true;
	return false;
}

bool undecided_retries(struct undecided *undecided, const char *path)
{
	struct map *calls = map_get(&undecided->unfollowed, path);
	if (!calls || !undecided->sinks.len || !cuts_chain(undecided, calls))
		return false;
	map_release(calls);
	return true;
}

static void note_unfollowed(struct undecided *undecided, const struct hit *hit)
{
	struct job *job = undecided->chains.project->job;
	/* What a test feeds in is no attacker's, and the limits are never widened for it. */
	if (is_bundle(hit->file) ||
	    source_is_test(project_source(undecided->chains.project, undecided->entry)))
		return;
	auto_free char *callee = hit->symbol ? xformat("%s\n%s", hit->symbol, hit->sink) : NULL;
	struct map *calls = unfollowed_from(undecided, undecided->entry);
	map_put(calls, callee ? callee : hit->sink, undecided);
	const struct step call = {.previous = hit->taint.trace, .file = hit->file, .at = hit->at};
	const struct step *changed = changed_step(&call);
	if (!changed || source_is_test(changed->file))
		return;
	auto_free char *reason = xformat("input on line %u could not be followed to its end: its "
					 "calls are too many or too deep",
					 changed->at->line);
	/* A whole tree has no changed lines that a limit could let pass. */
	job_skip(job, changed->file->path, !changeset_info(job->set)->empty_base, reason);
}

void undecided_note(struct undecided *undecided, const struct hit *hit)
{
	if (!hit->flaw) {
		note_unfollowed(undecided, hit);
		return;
	}
	const struct step *source = first_step(hit->taint.trace);
	if (!source || hit->taint.safe & hit->flaw->bit ||
	    (hit->rule && hit->rule->role != ROLE_DANGER) || source_is_test(source->file))
		return;
	const char *key = sink_key(hit);
	if (hit->taint.origin == FROM_REQUEST)
		map_put(&undecided->decided, key, undecided);
	if (hit->taint.origin != FROM_PARAMETER || source->at->kind != FORM_PARAMETER ||
	    hit->flaw->from[FROM_REQUEST] < SEVERITY_MEDIUM)
		return;
	/* A check that was taken out is on no step, but lies between the parameter and the sink. */
	struct job *job = undecided->chains.project->job;
	const struct step sink = {.previous = hit->taint.trace, .file = hit->file, .at = hit->at};
	if (undecided->started || changeset_info(job->set)->empty_base ||
	    !changeset_change(job->set, source->file->path))
		return;
	bool on_change = changed_step(&sink) ||
			 (hit->symbol == source->symbol &&
			  lines_changed(job, hit->file->path, source->at->line, hit->at->end_line));
	/* Or it may be in a helper, which no step passes through. */
	if (on_change || (source->file == undecided->edited_file &&
			  dependents_function_at(&undecided->edited, source->at->start)))
		vec_push(&undecided->sinks, (struct open_sink){.key = key,
							       .way = exposure_key(hit),
							       .file = source->file,
							       .symbol = source->symbol,
							       .positions = parameter_positions(
								       source->file, source->at),
							       .on_change = on_change});
}

void undecided_start_chains(struct undecided *undecided, const struct exposures *head,
			    const struct exposures *base)
{
	size_t kept = 0;
	vec_each (sink, &undecided->sinks) {
		if (!exposure_grows(head, base, sink->way))
			continue;
		chains_start(&undecided->chains, sink->file, sink->symbol, sink->positions);
		if (sink->on_change)
			undecided->sinks.items[kept++] = *sink;
	}
	undecided->sinks.len = kept;
	undecided->started = true;
}

void undecided_report(struct undecided *undecided, bool callers_left)
{
	bool cut = callers_left || undecided->chains.cut;
	map_each (entry, &undecided->unfollowed)
		cut |= cuts_chain(undecided, entry->value);
	vec_each (sink, &undecided->sinks)
		if (cut && !map_get(&undecided->decided, sink->key))
			job_skip(undecided->chains.project->job, sink->file->path, true,
				 "a parameter reaches a dangerous call, and its callers are too "
				 "many or too deep to follow");
}

void undecided_release(struct undecided *undecided)
{
	chains_release(&undecided->chains);
	vec_release(&undecided->sinks);
	vec_release(&undecided->edited);
	map_release(&undecided->decided);
	map_each (entry, &undecided->unfollowed) {
		map_release(entry->value);
		free(entry->value);
	}
	map_release(&undecided->unfollowed);
}
