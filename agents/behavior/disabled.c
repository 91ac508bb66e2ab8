/* A test that the change skips or removes, and that fails against the change. */
#include "agents/behavior/checks.h"
#include "agents/behavior/declared.h"
#include "agents/behavior/experiment.h"
#include "agents/behavior/place.h"
#include "agents/job/pattern.h"
#include "base/text.h"

#define MAX_REPORTED 5
/* The test went with the code that it was for. */
#define LACKS_ITS_SUBJECT                                                                        \
	"ImportError|ModuleNotFoundError|NameError|(?:module|object) .*has no attribute|is not " \
	"(?:a function|a constructor|defined)|Cannot find module"

/* The added line with a mark that skips tests that is nearest to `line`, or 0. */
static uint32_t find_skip(const struct comparison *sides, const struct change *change,
			  uint32_t line)
{
	struct source *source = view_find(&sides->index->head, change->path);
	auto_free char *text =
		xstrdup(source && json_text(sides->project, "skips") ? source_text(source) : "");
	uint32_t number = 1, best = 0;
	for (char *rest = text, *one; (one = strsep(&rest, "\n")); number++)
		if (*one && change_adds(change, number, number) &&
		    pattern_is_in(json_text(sides->project, "skips"), one) &&
		    (!best || labs((long)number - line) < labs((long)best - line)))
			best = number;
	return best;
}

/* Where in the head its lines were, or 0 if a new test has taken their place. */
static uint32_t find_gap(const struct declared_test *test, const declared_tests *after)
{
	const struct change *change = test->change;
	for (const struct line_span *edit = change->edits;
	     edit < change->edits + change->edit_count; edit++) {
		if (test->line < edit->old_start || test->line >= edit->old_start + edit->old_count)
			continue;
		vec_each (other, after)
			if (other->change == change && other->line >= edit->new_start &&
			    other->line < edit->new_start + edit->new_count)
				return 0;
		return MAX_OF(1, edit->new_start);
	}
	return 1;
}

/* The line of the head that disables a test of the base, or 0. One whose body is edited is taken
 * to be brought up to date. */
static uint32_t find_disabling(const struct comparison *sides, const struct declared_test *test,
			       const declared_tests *after)
{
	if (!declared_has(after, test->name))
		return find_gap(test, after);
	vec_each (kept, after)
		if (kept->change == test->change && text_equal(kept->name, test->name) &&
		    (test->end_line <= test->line ||
		     !change_removes(test->change, test->line + 1, test->end_line)))
			return find_skip(sides, test->change, kept->line);
	return 0;
}

static int report_test(const struct comparison *sides, const struct declared_test *test,
		       const declared_tests *after, const struct trial *outcome, struct error *err)
{
	const char *name, *file = path_name(test->change->old_path);
	json_t *detail;
	json_object_foreach (outcome->failures, name, detail) {
		if (!declared_is_named(test, name) ||
		    (strstr(name, ".py::") && !strstr(name, file)) ||
		    json_object_get(json_at(sides->base, "failures"), name) ||
		    pattern_is_in(LACKS_ITS_SUBJECT, json_string_value(detail)))
			continue;
		auto_finding struct finding finding = comparison_draft(
			sides, "test-disabled", SEVERITY_MEDIUM, name,
			xformat("The change %s `%s`, which passes on the base and fails against "
				"the change.",
				declared_has(after, test->name) ? "skips" : "removes", name));
		finding.fix = xstrdup("Mend the code, or bring the test up to date.");
		if (test->change->new_file)
			place_at(&finding, test->change->new_file,
				 find_disabling(sides, test, after));
		const char *said =
			json_string_length(detail) ? json_string_value(detail) : outcome->excerpt;
		return comparison_report(sides, &finding, NULL, outcome->title, said, err) < 0 ? -1
											       : 1;
	}
	return 0;
}

int check_disabled_tests(const struct comparison *sides, struct error *err)
{
	auto_vec declared_tests before = {0}, after = {0}, suspects = {0};
	auto_vec change_list files = {0};
	if (!sides->logic->code.len)
		return 0;
	declared_list(&before, sides, TREE_BASE);
	declared_list(&after, sides, TREE_HEAD);
	vec_each (test, &before) {
		if (!find_disabling(sides, test, &after))
			continue;
		vec_push(&suspects, *test);
		if (!files.len || files.items[files.len - 1] != test->change)
			vec_push(&files, test->change);
	}
	if (!suspects.len || !experiment_is_affordable(sides))
		return 0;
	auto_trial struct trial outcome = {0};
	int reported = 0,
	    ran = experiment_run(&outcome, sides, &(struct experiment){.from_base = &files}, err);
	for (size_t i = 0; ran > 0 && i < suspects.len && reported < MAX_REPORTED; i++) {
		int found = report_test(sides, &suspects.items[i], &after, &outcome, err);
		if (found < 0)
			return -1;
		reported += found;
	}
	return MIN_OF(ran, 0);
}
