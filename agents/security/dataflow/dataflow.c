/* Chooses the files to analyse on each side. */
#include "agents/security/dataflow/dataflow.h"

#include "agents/code/absence.h"
#include "agents/flow/glance.h"
#include "agents/security/dataflow/callers.h"
#include "agents/security/dataflow/flows.h"
#include "agents/security/dataflow/shipped.h"
#include "agents/security/dataflow/stored.h"
#include "agents/security/dataflow/templates.h"
#include "agents/security/dataflow/undecided.h"
#include "agents/security/lost/lists.h"
#include "agents/security/lost/safeguards.h"
#include "agents/security/lost/switches.h"

#define MAX_CHAIN_CALLS 40
#define MAX_CHAIN_FILES 2000

/* What has been analysed of one file. */
struct coverage {
	bool whole;
	VEC(dependents) batches; /* of its functions, each analysed together */
	size_t mirrored;         /* in the base of a changed file, how many of the head's batches */
};

struct side {
	struct project project;
	struct flows flows;
	struct map done; /* paths to their struct coverage */
	struct stored stored;
	struct exposures exposures;
	struct undecided undecided; /* on the head */
	bool callers_left;          /* a limit kept some from being followed */
};

static void side_release(struct side *side)
{
	flows_release(&side->flows);
	map_each (entry, &side->done) {
		auto_free struct coverage *coverage = entry->value;
		vec_each (batch, &coverage->batches)
			vec_release(batch);
		vec_release(&coverage->batches);
	}
	map_release(&side->done);
	stored_release(&side->stored);
	exposures_release(&side->exposures);
	undecided_release(&side->undecided);
	project_release(&side->project);
}

static void take_hit(const struct hit *hit, void *context)
{
	struct side *side = context;
	if (hit->flaw && stored_note(&side->stored, &side->flows, hit))
		return;
	exposures_note(&side->exposures, hit);
	if (side->project.tree == TREE_HEAD)
		undecided_note(&side->undecided, hit);
	if (hit->flaw)
		flows_add(hit, &side->flows);
}

/* Once for each of the definitions that a name is as likely to mean. A test's own input is no
 * attacker's, so one will do for it. */
static struct flow_outcome analyse_choices(struct side *side, struct source *file,
					   const dependents *only)
{
	struct project *project = &side->project;
	struct flow_outcome all = {0};
	project->choices = 1;
	for (project->choice = 0; project->choice < project->choices && !all.exhausted;
	     project->choice++) {
		struct flow_outcome one = flow_analyse(project, file, only, take_hit, side);
		all.skipped_calls |= one.skipped_calls;
		all.exhausted |= one.exhausted;
		all.returns_input |= one.returns_input;
		if (project->choices > 1 && source_is_plainly_test(file))
			break;
	}
	return all;
}

static bool is_covered(const struct coverage *coverage, const struct dependent *part)
{
	vec_each (batch, &coverage->batches)
		if (!part->is_function || dependents_function_at(batch, part->start))
			return true;
	return false;
}

static struct coverage *coverage_of(struct side *side, const char *path)
{
	struct map_entry *entry = map_insert(&side->done, path, strlen(path));
	return entry->value = entry->value ?: xcalloc(1, sizeof(struct coverage));
}

/* Notes that this much of the file is about to be analysed. False if it all has been. */
static bool cover(struct side *side, const char *path, const dependents *only)
{
	struct coverage *coverage = coverage_of(side, path);
	if (coverage->whole)
		return false;
	coverage->whole = !only;
	if (!only)
		return true;
	bool is_new = !coverage->batches.len;
	vec_each (part, only)
		is_new = is_new || !is_covered(coverage, part);
	dependents *batch = is_new ? vec_push(&coverage->batches, (dependents){0}) : NULL;
	for (size_t i = 0; batch && i < only->len; i++)
		vec_push(batch, only->items[i]);
	return is_new;
}

/* Of a test, only what would be critical is reported, so the change must add such a call, or
 * the file must have both one and a request. */
static bool is_idle_test(struct project *project, struct source *file)
{
	const struct change *change = source_change(file);
	if (!change || !source_language(file) || !source_is_plainly_test(file))
		return false;
	struct source *head = project->tree == TREE_HEAD ? file : source_counterpart(file);
	const char *text = head ? source_text(head) : "";
	if (!glance_finds_critical_sink(project->rules, text, text))
		return true;
	if (glance_finds_request(project->rules, text))
		return false;
	auto_free char *lines = xstrdup(text);
	auto_buf struct buf added = BUF_INIT(strlen(text) + 2);
	char *rest = lines;
	for (uint32_t number = 1; rest; number++) {
		const char *line = strsep(&rest, "\n");
		if (change_adds(change, number, number))
			buf_printf(&added, "%s\n", line);
	}
	return !glance_finds_critical_sink(project->rules, buf_text(&added), text);
}

/* With `only` NULL, all of the file. */
static struct flow_outcome analyse_parts(struct side *side, const char *path,
					 const dependents *only)
{
	struct project *project = &side->project;
	struct source *file = project_source(project, path);
	if (!file || is_idle_test(project, file) || !cover(side, path, only))
		return (struct flow_outcome){0};
	side->flows.project = project;
	side->flows.entry = side->undecided.entry = file->path;
	const struct template_file *template = source_template(file);
	const struct language *language = source_code_language(file);
	struct flow_outcome outcome = {0};
	if (template && template->page && template->reading.renderer->family == project->family)
		outcome = analyse_choices(side, template->page, NULL);
	if (!outcome.exhausted && language && language->family == project->family)
		outcome = analyse_choices(side, file, only);
	bool changed = changeset_change(project->job->set, path);
	side->callers_left |= outcome.exhausted && map_get(&side->undecided.chains.listed, path);
	if (project->tree == TREE_HEAD && outcome.exhausted)
		job_skip(project->job, path, changed, "too complex to follow all of its data flow");
	else if (project->tree == TREE_HEAD && outcome.skipped_calls && changed)
		job_skip(project->job, path, false,
			 "read, but some of its calls were too many to follow");
	return outcome;
}

static struct flow_outcome analyse(struct side *side, const char *path)
{
	return analyse_parts(side, path, NULL);
}

/* The sink of a sanitiser is in a caller, and the request may be further back still. */
static void start_at_weakened(struct side *head, struct source *file)
{
	auto_strings strings names = {0};
	safeguards_find_weakened(head->project.rules, file, &names);
	vec_each (name, &names)
		vec_each (part, &head->undecided.edited) {
			if (!text_equal(part->name, *name))
				continue;
			auto_free char *symbol =
				xformat("%s%s%s", part->owner, *part->owner ? "." : "", *name);
			chains_start(&head->undecided.chains, file, symbol, UINT32_MAX);
		}
}

/* Whether the functions that the edits leave alone can be left out, on both sides. A framework also
 * runs a handler's neighbours for it, by convention. */
static bool may_confine(struct project *project, struct source *file)
{
	const struct change *change = file ? source_change(file) : NULL;
	return change && change->old_file && file_is_text(change->old_file) &&
	       text_equal(change->old_path, change->path) && source_is(file, project->family) &&
	       !source_template(file) && !is_idle_test(project, file) &&
	       (source_is_plainly_test(file) ||
		!glance_finds_request(project->rules, source_text(file)));
}

static void analyse_changed(struct side *head, struct callers *callers, const char *path)
{
	struct undecided *undecided = &head->undecided;
	struct source *file = project_source(&head->project, path);
	undecided->edited.len = 0;
	undecided->edited_file = file;
	if (file && source_counterpart(file) && source_is(file, head->project.family) &&
	    !source_is_in_test_suite(file) && !source_is_plainly_test(file))
		dependents_of_change(file, &undecided->edited);
	auto_vec dependents parts = {0};
	bool confined =
		may_confine(&head->project, file) && dependents_confine_change(file, &parts);
	struct flow_outcome outcome = analyse_parts(head, path, confined ? &parts : NULL);
	head->project.change_names_a_shell |=
		undecided->edited.len &&
		text_has_word_of(source_text(file), &head->project.rules->shell_words);
	callers_note_change(callers, file, &undecided->edited, outcome.returns_input);
	if (undecided->edited.len)
		start_at_weakened(head, file);
}

/* The other functions of a caller's file do what they did before, and so does a caller that gives
 * the callees no input. */
static void analyse_caller(struct side *head, struct source *file, const struct callees *callees,
			   bool may_get_input)
{
	auto_vec dependents parts = {0};
	index_trim(file->view->index);
	dependents_of_callees(file, callees, &parts);
	head->project.probes_first = !source_change(file);
	head->project.change_gives_input = may_get_input;
	if (parts.len)
		analyse_parts(head, file->path, &parts);
	head->project.probes_first = false;
}

/* Goes back from the changed sinks, nearest callers first, until no caller is left. */
static void follow_chains(struct side *head, struct callees *all, sources *found)
{
	struct chains *chains = &head->undecided.chains;
	for (unsigned calls = 0;
	     calls < MAX_CHAIN_CALLS && found->len <= MAX_CHAIN_FILES && chains_go_on(chains);
	     calls++) {
		chains_extend(chains, found);
		callees_merge(all, &chains->searched);
		callees_list(&chains->searched, &head->project.towards_sinks);
	}
	head->callers_left |= found->len > MAX_CHAIN_FILES || chains_go_on(chains);
	found->len = MIN_OF(found->len, MAX_CHAIN_FILES);
	sources_sort_unique(found);
}

/* A changed file is analysed before it is known which of its calls lead to a changed sink. */
static void retry_with_wider_limits(struct side *head, struct side *base, const char *path)
{
	struct coverage *coverage = map_get(&head->done, path);
	if (!coverage || map_get(&head->project.hard_files, path) ||
	    !undecided_retries(&head->undecided, path))
		return;
	map_put(&head->project.hard_files, path, head);
	struct coverage *old =
		map_get(&base->done, changeset_change(head->project.job->set, path)->old_path);
	if (old)
		old->whole = false;
	coverage->whole = false;
	analyse(head, path);
}

/* In the head's batches, so that both sides meet the same limits and have the same old flows. */
static void analyse_as_head(struct side *base, const struct side *head, const char *path)
{
	const struct change *change = changeset_change(base->project.job->set, path);
	const struct coverage *coverage = map_get(&head->done, path);
	const char *old_path = change ? change->old_path : path;
	struct source *file = project_source(&base->project, old_path);
	if (coverage && !change)
		vec_each (batch, &coverage->batches)
			analyse_parts(base, path, batch);
	if (!coverage || coverage->whole) {
		analyse(base, old_path);
		return;
	}
	struct coverage *old = change && file ? coverage_of(base, old_path) : NULL;
	for (; old && old->mirrored < coverage->batches.len; old->mirrored++) {
		auto_vec dependents parts = {0};
		dependents_in_base(file, &coverage->batches.items[old->mirrored], &parts);
		analyse_parts(base, old_path, &parts);
	}
}

/* The rest of a changed file may call what other files change. A test is no caller. */
static void analyse_changed_callers(struct side *head, const struct callees *callees,
				    const strings *changed)
{
	vec_each (path, changed) {
		const struct coverage *coverage = map_get(&head->done, *path);
		struct source *file = project_source(&head->project, *path);
		if (coverage && !coverage->whole && !source_is_plainly_test(file))
			analyse_caller(head, file, callees, true);
	}
}

static void analyse_callers(struct side *head, struct side *base, struct callers *callers,
			    const strings *changed)
{
	auto_vec sources chained = {0};
	vec_each (sink, &head->undecided.sinks)
		analyse_as_head(base, head, sink->file->path);
	undecided_start_chains(&head->undecided, &head->exposures, &base->exposures);
	callers_find(callers);
	follow_chains(head, &callers->callees, &chained);
	callees_list(&callers->callees, &head->project.sought);
	analyse_changed_callers(head, &callers->callees, changed);
	vec_each (path, changed)
		retry_with_wider_limits(head, base, *path);
	vec_each (file, &chained)
		analyse_caller(head, *file, &callers->callees, callers_get_input(callers, *file));
	undecided_report(&head->undecided, head->callers_left);
	vec_each (file, &callers->found)
		analyse_caller(head, *file, &callers->callees, callers_get_input(callers, *file));
}

static void analyse_base(struct side *base, const struct side *head, const strings *changed)
{
	struct changeset *set = base->project.job->set;
	bool open = false;
	vec_each (flow, &head->flows.items) {
		analyse_as_head(base, head, flow->entry);
		analyse_as_head(base, head, flow->source_path);
		open |= flow->status == FLOW_OPEN;
	}
	/* Code may have moved out of any of these. */
	for (size_t i = 0; open && i < changed->len; i++) {
		const struct change *change = changeset_change(set, changed->items[i]);
		if (!change->new_file || change_removes(change, 1, UINT32_MAX))
			analyse_as_head(base, head, change->path);
	}
}

struct changed_files {
	strings of[FAMILY_COUNT];
	/* What renders a changed template, and what is newly shipped. */
	strings affected[FAMILY_COUNT];
	struct map shipped;
	struct map reported; /* "PATH LINE" */
};

static int review_family(struct index *index, struct rulebook *book, enum family family,
			 struct changed_files *files, struct error *err)
{
	const strings *changed = &files->of[family];
	struct job *job = index->job;
	auto_rules struct rules *rules = NULL;
	__attribute__((cleanup(side_release))) struct side head = {0}, base = {0};
	if (rulebook_load(book, family, &rules, err) < 0)
		return -1;
	head.project = project_start(&index->head, family, rules);
	base.project = project_start(&index->base, family, rules);
	base.project.head = &head.project;
	head.flows.shipped = &files->shipped;

	auto_callers struct callers callers = {.project = &head.project};
	head.undecided.chains.project = &head.project;
	vec_each (path, changed)
		analyse_changed(&head, &callers, *path);
	vec_each (path, &files->affected[family])
		analyse(&head, *path);
	analyse_callers(&head, &base, &callers, changed);
	if (stored_find_files(&head.stored, &head.project, err) < 0)
		return -1;
	vec_each (path, &head.stored.files)
		analyse(&head, *path);
	stored_open(&head.stored, &head.flows);
	if (callers.cut)
		job_skip(job, callers.first_change, true,
			 "too many files that read requests call the changed code");

	if (head.flows.items.len && !changeset_info(job->set)->empty_base) {
		analyse_base(&base, &head, changed);
		vec_each (path, &head.stored.written_in)
			if (changeset_change(job->set, *path))
				analyse_as_head(&base, &head, *path);
			else
				analyse(&base, *path);
		stored_open(&base.stored, &base.flows);
		flows_subtract(&head.flows, &base.flows);
	}
	if (index_check(index, err) < 0)
		return -1;
	flows_report(&index->head, &head.flows, &files->reported);
	safeguards_report(index, rules, changed, &head.flows, &files->reported);
	lists_report(index, rules, changed);
	switches_report(index, rules, changed, &files->reported);
	return index_check(index, err);
}

static const struct language *language_of_change(struct index *index, const struct change *change)
{
	struct source *source =
		view_find(change->new_file ? &index->head : &index->base, change->path);
	return source && !job_ignores(index->job, change->path) ? source_code_language(source)
								: NULL;
}

static void changed_files_release(struct changed_files *changed)
{
	for (enum family family = 0; family < FAMILY_COUNT; family++) {
		strings_release(&changed->of[family]);
		strings_release(&changed->affected[family]);
	}
	map_release(&changed->shipped);
	map_release(&changed->reported);
}

static int review_index(struct index *index, struct rulebook *book, struct error *err)
{
	struct job *job = index->job;
	__attribute__((cleanup(changed_files_release))) struct changed_files changed = {0};
	shipped_find(index, &changed.shipped);
	for (size_t i = 0; i < changed.shipped.entries.len; i++) {
		const struct shipment *shipment = changed.shipped.entries.items[i].value;
		strings_add(&changed.affected[source_language(shipment->file)->family],
			    shipment->file->path);
	}
	for (size_t i = 0; i < job->change_count; i++) {
		const struct language *language = language_of_change(index, &job->changes[i]);
		if (language)
			strings_add(&changed.of[language->family], job->changes[i].path);
		const struct template_file *template =
			job_ignores(job, job->changes[i].path)
				? NULL
				: source_template(view_find(&index->head, job->changes[i].path));
		const struct language *renderer = template ? template->reading.renderer : NULL;
		if (renderer && (!language || language->family != renderer->family))
			strings_add(&changed.of[renderer->family], job->changes[i].path);
	}
	auto_vec sources renderers = {0};
	templates_find_renderers(index, &renderers);
	vec_each (file, &renderers)
		strings_add(&changed.affected[source_language(*file)->family], (*file)->path);
	for (enum family family = 0; family < FAMILY_COUNT; family++)
		if (changed.of[family].len + changed.affected[family].len &&
		    review_family(index, book, family, &changed, err) < 0)
			return -1;
	templates_report_unescaped(index, &changed.reported);
	return index_check(index, err);
}

int dataflow_review_with(struct job *job, struct rulebook *book, struct error *err)
{
	auto_index struct index *index = NULL;
	return index_open(&index, job, err) < 0 ? -1 : review_index(index, book, err);
}

int dataflow_review(struct index *index, struct error *err)
{
	auto_rulebook struct rulebook book = rulebook_new(false);
	if (rulebook_add_target(&book, index->job->set, err) < 0)
		return -1;
	return review_index(index, &book, err);
}
