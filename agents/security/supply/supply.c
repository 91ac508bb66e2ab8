#include "agents/security/supply/supply.h"

#include "agents/security/samples.h"
#include "agents/security/supply/check.h"

#define MAX_PER_FILE 100

static void (*const checks[])(struct side *side) = {
	check_actions,        check_permissions,       check_patterns,   check_manifest,
	check_lockfile_hosts, check_hidden_characters, check_advisories,
};

static void side_release(struct side *side)
{
	vec_each (finding, &side->findings)
		finding_release(finding);
	vec_release(&side->findings);
	arena_release(&side->arena);
	lockfile_release(&side->lock);
}
#define auto_side __attribute__((cleanup(side_release)))

static void run_checks(struct side *side)
{
	lockfile_open(&side->lock, side->path);
	for (size_t i = 0; i < COUNT_OF(checks); i++)
		checks[i](side);
}

/* How many findings like this one the base has left to account for. */
static size_t *tally(struct map *tallies, const struct finding *finding)
{
	auto_free char *key =
		xformat("%s %d %s", finding->rule, finding->severity, finding->tokens);
	struct map_entry *entry = map_insert(tallies, key, strlen(key));
	if (!entry->value)
		entry->value = arena_alloc(&tallies->keys, sizeof(size_t));
	return entry->value;
}

static int compare_severity(const void *a, const void *b)
{
	const struct finding *x = a, *y = b;
	return x->severity != y->severity ? (int)y->severity - (int)x->severity
					  : (x->line > y->line) - (x->line < y->line);
}

static void report_new(struct side *head, const struct side *base, const struct change *change)
{
	auto_map struct map tallies = {0};
	vec_each (finding, &base->findings)
		++*tally(&tallies, finding);
	vec_sort(&head->findings, compare_severity);
	size_t reported = 0;
	/* Untouched lines first, so that of two alike the added one is left over. */
	for (int added = 0; added <= 1; added++)
		vec_each (finding, &head->findings) {
			if (change_adds(change, finding->line, finding->line) != added)
				continue;
			size_t *old = tally(&tallies, finding);
			/* YAML also breaks lines at characters that git does not. */
			finding->line = MIN_OF(finding->line, MAX_OF(change->new_file->lines, 1));
			finding->end_line = finding->line;
			if (*old > 0)
				--*old;
			else if (reported++ < MAX_PER_FILE)
				job_report(head->job, finding);
			else
				side_skip(head, false,
					  "more supply-chain findings than are listed");
		}
}

static bool is_changed(void *context, const struct tree_file *file)
{
	return !job_ignores(((struct samples *)context)->job, file->path);
}

static int review_file(void *context, const struct tree_file *file, const char *text,
		       struct error *err)
{
	struct samples *samples = context;
	struct job *job = samples->job;
	const struct change *change = changeset_change(job->set, file->path);
	auto_free char *old_text = NULL;
	auto_side struct side base = {
		.job = job, .samples = samples, .file = change->old_file, .path = change->old_path};
	auto_side struct side head = {.job = job,
				      .samples = samples,
				      .file = file,
				      .path = file->path,
				      .text = text,
				      .len = file->size,
				      .is_head = true};
	/* What was ignored has never been reviewed. */
	if (file_is_text(change->old_file) && !job_ignores(job, change->old_path)) {
		if (changeset_read(job->set, change->old_file, &old_text, err) < 0)
			return -1;
		base.text = old_text;
		base.len = change->old_file->size;
		run_checks(&base);
		head.base = &base;
	}
	run_checks(&head);
	report_new(&head, &base, change);
	return 0;
}

int supply_review(struct job *job, struct error *err)
{
	auto_samples struct samples samples = {.job = job};
	return changeset_scan_changes(job->set,
				      &(struct tree_scan){is_changed, review_file, &samples}, err);
}
