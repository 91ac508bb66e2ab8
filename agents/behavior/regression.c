/* Tests that the change breaks, as one finding for each cause. An edit is the cause of the failures
 * that end when it alone is undone; the traces say which edits to try first, and which line. */
#include "agents/behavior/checks.h"
#include "agents/behavior/experiment.h"
#include "agents/behavior/place.h"
#include "agents/job/pattern.h"
#include "base/clock.h"
#include "base/text.h"

#define MAX_UNDONE 6
#define MAX_SUSPECTS 200
#define MAX_FRAMES 2000
#define MAX_OTHER_TESTS 4
#define FRAME "([\\w./@+-]{1,200}+)(?::\\[?|\", line |\\()(\\d{1,7})"

enum weight {
	IS_SOURCE = 1,
	IS_LOGIC = 2,
	NAMED_BY_A_TEST = 4,
	FUNCTION_IN_A_TRACE = 8,
	LINE_IN_A_TRACE = 16
};

struct suspect {
	const struct change *change;
	const struct line_span *edit;
	uint32_t line;
	unsigned weight;
};

typedef VEC(struct suspect) suspects;

/* The first line between these two that a trace names, or 0. */
static uint32_t find_in_traces(const json_t *frames, const char *path, uint32_t first,
			       uint32_t last)
{
	json_each (frame, frames) {
		const char *file = pattern_group(frame, 1);
		uint32_t line = (uint32_t)strtoul(pattern_group(frame, 2), NULL, 10);
		file += text_starts_with(file, "./") ? strlen("./") : 0;
		if (line >= first && line <= last &&
		    (path_has_suffix(file, path) || path_has_suffix(path, file)))
			return line;
	}
	return 0;
}

static bool is_named_by_a_test(json_t *failures, const char *symbol)
{
	const char *own = strrchr(symbol, '.') ? strrchr(symbol, '.') + 1 : symbol, *name;
	json_t *detail;
	json_object_foreach (failures, name, detail)
		if (*own && (strcasestr(name, own) || strstr(json_string_value(detail), own)))
			return true;
	return false;
}

static struct suspect weigh(const struct comparison *sides, const json_t *frames,
			    const struct change *change, const struct line_span *edit)
{
	uint32_t last = edit->new_start + edit->new_count - 1;
	struct suspect suspect = {change, edit, edit->new_start,
				  change->new_file->flags & FILE_SOURCE ? IS_SOURCE : 0};
	vec_each (statement, &sides->logic->statements) {
		if (statement->change != change || statement->end_line < edit->new_start ||
		    statement->line > last)
			continue;
		unsigned weight = IS_SOURCE | IS_LOGIC;
		weight |= is_named_by_a_test(sides->head->failures, statement->symbol)
				  ? NAMED_BY_A_TEST
				  : 0;
		weight |= find_in_traces(frames, change->path, statement->function_line,
					 statement->function_end_line)
				  ? FUNCTION_IN_A_TRACE
				  : 0;
		if (weight > suspect.weight)
			suspect = (struct suspect){
				change, edit, MAX_OF(statement->line, edit->new_start), weight};
	}
	uint32_t traced = find_in_traces(frames, change->path, edit->new_start, last);
	return traced ? (struct suspect){change, edit, traced, suspect.weight | LINE_IN_A_TRACE}
		      : suspect;
}

static int heaviest_first(const void *left, const void *right)
{
	const struct suspect *a = left, *b = right;
	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return a->change != b->change ? (a->change > b->change) - (a->change < b->change)
				      : (a->line > b->line) - (a->line < b->line);
}

static void list_suspects(suspects *out, const struct comparison *sides)
{
	const struct buf *log = &sides->head->log;
	auto_json json_t *frames =
		pattern_find("(?<![\\w./@+-])" FRAME, buf_text(log), log->len, MAX_FRAMES);
	/* With no change to the code, the tests are their own cause. */
	const change_list *changes = &sides->logic->code;
	for (int round = 0; round < 2 && !(out->len && out->items->weight);
	     round++, changes = &sides->logic->tests) {
		vec_each (change, changes)
			for (size_t i = 0; (*change)->new_file && i < (*change)->edit_count &&
					   out->len < MAX_SUSPECTS;
			     i++)
				vec_push(out, weigh(sides, frames, *change, &(*change)->edits[i]));
		vec_sort(out, heaviest_first);
	}
}

static int report_tests(const struct comparison *sides, json_t *failures,
			const struct suspect *cause, bool is_proven, struct error *err)
{
	void *first = json_object_iter(failures), *other = first;
	const char *name = json_object_iter_key(first),
		   *detail = json_string_value(json_object_iter_value(first));
	size_t more = json_object_size(failures) - 1;
	auto_free char *others =
		more ? xformat(" %zu more %s with it.", more, more == 1 ? "fails" : "fail")
		     : xstrdup("");
	auto_finding struct finding finding = comparison_draft(
		sides, "test-regression", SEVERITY_HIGH, name,
		xformat("`%s` fails with this change, in both of two runs, and not on the "
			"base.%s%s",
			name, others, is_proven ? " Undoing this edit mends that." : ""));
	if (cause)
		place_at(&finding, cause->change->new_file, cause->line);
	else if (place_in_change(&finding, sides->job, sides->prefix, NULL, err) < 0)
		return -1;
	if (place_test(&finding, sides->job, sides->prefix, name, err) < 0)
		return -1;
	auto_free char *note = xformat("`%s` printed: %s", sides->head->title,
				       *detail ? detail : sides->head->excerpt);
	finding_add_evidence(&finding, finding.path, finding.line, note);
	for (size_t i = 0; i < MAX_OTHER_TESTS && (other = json_object_iter_next(failures, other));
	     i++) {
		detail = json_string_value(json_object_iter_value(other));
		auto_free char *also = xformat("`%s` fails too%s%s", json_object_iter_key(other),
					       *detail ? ": " : "", detail);
		finding_add_evidence(&finding, finding.path, finding.line, also);
	}
	job_report(sides->job, &finding);
	return 0;
}

static char *removed_lines(const struct comparison *sides, const struct suspect *suspect)
{
	struct source *old = view_find(&sides->index->base, suspect->change->old_path);
	const char *start = old ? source_text(old) : "", *end = start;
	for (uint32_t line = 1; *end && line < suspect->edit->old_start + suspect->edit->old_count;
	     line++) {
		end += strcspn(end, "\n");
		end += *end == '\n';
		start = line < suspect->edit->old_start ? end : start;
	}
	return xmemdup(start, (size_t)(end - start));
}

/* Moves from `left` to `cured` the failures that end without the suspect's edit. */
static int undo(json_t *cured, json_t *left, const struct comparison *sides,
		const struct suspect *suspect, struct error *err)
{
	auto_free char *lines = removed_lines(sides, suspect);
	auto_trial struct trial outcome = {0};
	const struct experiment without = {NULL, suspect->change, suspect->edit->new_start,
					   suspect->edit->new_count, lines};
	int ran = experiment_run(&outcome, sides, &without, err);
	if (ran <= 0 || !trial_is_whole(&outcome) || outcome.tally.ran < sides->head->tally.ran)
		return MIN_OF(ran, 0);
	const char *name;
	json_t *detail;
	void *next;
	json_object_foreach_safe (left, next, name, detail) {
		if (json_object_get(outcome.failures, name))
			continue;
		json_object_set(cured, name, detail);
		json_object_del(left, name);
	}
	return 0;
}

static int report_by_cause(const struct comparison *sides, const suspects *all, struct error *err)
{
	auto_json json_t *left = json_copy(sides->head->failures);
	const struct suspect *unproven = NULL;
	int64_t deadline_ms = experiment_deadline_ms(sides->job);
	for (size_t i = 0;
	     all->len > 1 && i < MIN_OF(all->len, MAX_UNDONE) && json_object_size(left) &&
	     clock_now_ms() < deadline_ms && experiment_is_affordable(sides);
	     i++) {
		auto_json json_t *cured = json_object();
		if (undo(cured, left, sides, &all->items[i], err) < 0 ||
		    (json_object_size(cured) &&
		     report_tests(sides, cured, &all->items[i], true, err) < 0))
			return -1;
		unproven = unproven || json_object_size(cured) ? unproven : &all->items[i];
	}
	return json_object_size(left)
		       ? report_tests(sides, left, unproven ? unproven : all->items, false, err)
		       : 0;
}

int check_regression(const struct comparison *sides, struct error *err)
{
	const struct trial *head = sides->head;
	auto_vec suspects all = {0};
	list_suspects(&all, sides);
	if (json_object_size(head->failures))
		return report_by_cause(sides, &all, err);
	auto_free char *failure = trial_describe_failure(head);
	auto_finding struct finding finding = comparison_draft(
		sides, head->in_setup ? "broken-build" : "test-regression", SEVERITY_HIGH,
		"the script",
		xformat("%s with this change, and %s on the base.%s", failure,
			json_at(sides->base, "reason") ? "gets further" : "passes",
			head->ran_once       ? " There was no time left for a second run."
			: head->tests_differ ? " Both runs failed, but in different tests."
					     : ""));
	if (all.len && all.items->weight >= (head->in_setup ? LINE_IN_A_TRACE : IS_LOGIC))
		place_at(&finding, all.items->change->new_file, all.items->line);
	return comparison_report(sides, &finding, NULL, head->title, head->excerpt, err);
}
