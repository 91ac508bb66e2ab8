/* What the host makes of reports, honest and hostile. */
#include "server/review/consolidate/consolidate.h"
#include "server/review/review.h"
#include "server/review/run/intake.h"
#include "tests/unit/chance.h"
#include "tests/unit/unit.h"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

#define TWELVE_LINES "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n"
#define IGNORE "# bulkhead: ignore sql-injection\n"
#define FILES(...) ((const struct sample_file[]){__VA_ARGS__, {0}})
#define FOUND(...) ((const struct finding[]){__VA_ARGS__, {0}})
#define HEAD(file, number, ...)                                             \
	{                                                                   \
		.path = file, .line = number, .tokens = "sink", __VA_ARGS__ \
	}
#define BASE(file, number, ...) HEAD(file, number, .side = SIDE_BASE, __VA_ARGS__)

static int feed(struct intake *intake, const char *line, struct error *err)
{
	return intake_line(intake, line, strlen(line), err);
}

static json_t *result_with(const struct finding *findings)
{
	auto_error struct error err = {0};
	auto_intake struct intake intake = intake_begin("security");
	for (; findings->path; findings++) {
		struct finding finding = *findings;
		finding.rule = "security/sql-injection";
		finding.message = "flaw";
		auto_json json_t *record = finding_to_json(&finding);
		auto_free char *line = json_dumps(record, 0);
		assert_succeeds(feed(&intake, line, &err));
	}
	json_t *result = json_pack("{ssss}", "name", "security", "status", "ok");
	json_object_update(result, intake.kept);
	return result;
}

static struct report *report_of(const struct sample_file *files, const json_t *plan,
				const json_t *results)
{
	auto_error struct error err = {0};
	auto_changeset struct changeset *set = NULL;
	size_t count = 0;
	while (files[count].path)
		count++;
	assert_succeeds(changeset_from_samples(&set, files, count, &err));
	const struct plan planned = plan_view(plan);
	return consolidate(set, &(struct settings){0}, &planned, results);
}

static struct report *report_on(const struct sample_file *files, const struct finding *findings)
{
	auto_json json_t *plan = json_pack("{s[s]}", "agents", "security");
	auto_json json_t *results = json_pack("[o]", result_with(findings));
	return report_of(files, plan, results);
}

static void only_the_added_one_of_two_alike_is_new(void **state)
{
	auto_report struct report *report =
		report_on(FILES({"a", "x\nold\n", "new\nx\nold\n"}),
			  FOUND(BASE("a", 2), HEAD("a", 1), HEAD("a", 3)));
	assert_int_equal(report->findings.len, 1);
	assert_int_equal(report->findings.items[0].finding.line, 1);
}

static void findings_that_read_alike_on_one_line_are_merged(void **state)
{
	auto_report struct report *report =
		report_on(FILES({"a", NULL, "x\n"}),
			  FOUND(HEAD("a", 1), {.path = "a", .line = 1, .tokens = "other"}));
	assert_int_equal(report->findings.len, 1);
}

static void renamed_and_moved_code_is_old(void **state)
{
	auto_report struct report *renamed =
		report_on(FILES({"b", "x\n", "x\n", "a"}), FOUND(BASE("a", 1), HEAD("b", 1)));
	assert_int_equal(renamed->status, REPORT_CLEAN);
	auto_report struct report *moved =
		report_on(FILES({"a", "x\ny\n", "y\n"}, {"b", "z\n", "z\nx\n"}),
			  FOUND(BASE("a", 1), HEAD("b", 2)));
	assert_int_equal(moved->status, REPORT_CLEAN);
}

static void a_copy_is_new_while_its_original_stays(void **state)
{
	auto_report struct report *report = report_on(
		FILES({"a", "x\n", "x\n"}, {"b", NULL, "x\n"}), FOUND(BASE("a", 1), HEAD("b", 1)));
	assert_int_equal(report->findings.len, 1);
}

static void a_flaw_made_graver_is_new(void **state)
{
	auto_report struct report *report =
		report_on(FILES({"worse", "x\n", "y\nx\n"}, {"better", "x\n", "y\nx\n"}),
			  FOUND(BASE("worse", 1), HEAD("worse", 2, .severity = SEVERITY_HIGH),
				BASE("better", 1, .severity = SEVERITY_HIGH), HEAD("better", 2)));
	assert_int_equal(report->findings.len, 1);
	assert_string_equal(report->findings.items[0].finding.path, "worse");
}

static void a_fingerprint_has_no_line_and_follows_a_rename(void **state)
{
	auto_report struct report *first = report_on(FILES({"a", TWELVE_LINES, "x\n" TWELVE_LINES}),
						     FOUND(HEAD("a", 1), HEAD("a", 1)));
	auto_report struct report *later =
		report_on(FILES({"b", TWELVE_LINES, TWELVE_LINES "x\nx\n", "a"}),
			  FOUND(HEAD("b", 14), HEAD("b", 13)));
	assert_int_equal(first->findings.len, 1);
	assert_int_equal(later->findings.len, 2);
	assert_string_equal(first->findings.items[0].fingerprint,
			    later->findings.items[0].fingerprint);
	assert_string_not_equal(later->findings.items[0].fingerprint,
				later->findings.items[1].fingerprint);
	/* Threads on forges carry fingerprints, so the method must outlast upgrades. */
	assert_string_equal(first->findings.items[0].fingerprint,
			    "10ce0c52bcf4dd8f2cd29126dcdaceb7");
}

#define MAX_FLAWS 12

/* `flaws` decides the flaws, many of them alike, and which are new. `layout` decides all that must
 * not matter: the lines around them on each side, a rename, and the order of the report. */
static void name_random_flaws(strings *fingerprints, uint64_t flaws, uint64_t *layout)
{
	static char *const words[] = {"one", "two"};
	struct finding found[2 * MAX_FLAWS + 1] = {0};
	auto_buf struct buf base = BUF_INIT(4 * KIB), head = BUF_INIT(4 * KIB);
	auto_vec VEC(uint32_t) new_lines = {0};
	bool renamed = chance_below(layout, 2);
	char *path = renamed ? "b" : "a";
	uint32_t old_line = 0, new_line = 0, count = 0;
	for (uint32_t left = 1 + chance_below(&flaws, MAX_FLAWS); left > 0; left--) {
		for (uint32_t side; (side = chance_below(layout, 4));) {
			uint32_t id = old_line + new_line;
			if (side & 1)
				buf_printf(&base, "other %u\n", id);
			if (side & 2)
				buf_printf(&head, "other %u\n", id);
			old_line += side & 1;
			new_line += side >> 1;
		}
		struct finding flaw = {.path = path, .line = ++new_line};
		flaw.tokens = words[chance_below(&flaws, 2)];
		flaw.symbol = words[chance_below(&flaws, 2)];
		found[count++] = flaw;
		buf_printf(&head, "flaw %u\n", left);
		if (chance_below(&flaws, 2)) {
			vec_push(&new_lines, new_line);
			continue;
		}
		buf_printf(&base, "flaw %u\n", left);
		found[count++] = (struct finding)BASE("a", ++old_line, .symbol = flaw.symbol);
		found[count - 1].tokens = flaw.tokens;
	}
	for (uint32_t i = count; i > 1; i--) {
		struct finding *other = &found[chance_below(layout, i)], last = found[i - 1];
		found[i - 1] = *other;
		*other = last;
	}

	auto_report struct report *report = report_on(
		FILES({path, buf_text(&base), buf_text(&head), renamed ? "a" : NULL}), found);
	assert_int_equal(report->findings.len, new_lines.len);
	for (size_t i = 0; i < new_lines.len; i++) {
		const struct reported_finding *reported = &report->findings.items[i];
		assert_int_equal(reported->finding.line, new_lines.items[i]);
		assert_false(strings_contain(fingerprints, reported->fingerprint));
		strings_add(fingerprints, reported->fingerprint);
	}
}

static void any_new_flaws_keep_distinct_fingerprints_in_any_layout(void **state)
{
	uint64_t layout = 40;
	for (uint64_t flaws = 0; flaws < 150; flaws++) {
		auto_strings strings first = {0}, second = {0};
		name_random_flaws(&first, flaws, &layout);
		name_random_flaws(&second, flaws, &layout);
		for (size_t i = 0; i < first.len; i++)
			assert_string_equal(first.items[i], second.items[i]);
	}
}

static void findings_are_placed_only_within_one_hunk(void **state)
{
	auto_report struct report *report =
		report_on(FILES({"a", TWELVE_LINES, "x\n" TWELVE_LINES "y\n"}),
			  FOUND(HEAD("a", 1, .end_line = 14), HEAD("a", 2, .end_line = 6),
				HEAD("a", 7), HEAD("a", 14, .severity = SEVERITY_HIGH)));
	const struct reported_finding *found = report->findings.items;
	assert_int_equal(report->findings.len, 4);
	assert_true(found[0].placement.exact && !found[0].summary_only);
	assert_int_equal(found[0].placement.old_last_line, 0);
	assert_false(found[1].placement.in_diff);
	assert_true(found[2].placement.in_diff && !found[2].placement.exact &&
		    found[2].summary_only);
	assert_int_equal(found[2].placement.last_line, 4);
	assert_int_equal(found[2].placement.old_last_line, 3);
	assert_false(found[3].placement.in_diff);
}

static void a_place_that_is_not_there_fails_the_agent(void **state)
{
	const struct sample_file *files = FILES({"a", NULL, "x\n"});
	auto_report struct report *no_file =
		report_on(files, FOUND(HEAD("../../b", 1), HEAD("a", 1)));
	assert_int_equal(no_file->status, REPORT_INCOMPLETE);
	assert_int_equal(no_file->findings.len, 1);
	auto_report struct report *no_line = report_on(files, FOUND(HEAD("a", 2)));
	assert_contains(no_line->agents.items[0].error, "a line that is not there");
}

static void a_secret_is_masked_in_every_finding(void **state)
{
	auto_report struct report *report =
		report_on(FILES({"a", NULL, "run(\nkey = hunter2)\n"}),
			  FOUND(HEAD("a", 1, .end_line = 2, .suggestion = "hunter2"),
				HEAD("a", 2, .masked = true, .mask_from = 6)));
	auto_json json_t *json = report_to_json(report);
	auto_free char *text = json_dumps(json, 0);
	assert_string_equal(report->findings.items[0].excerpt, "run(\nkey = ********");
	assert_null(strstr(text, "hunter2"));
}

static void a_change_cannot_silence_itself(void **state)
{
	auto_report struct report *report = report_on(
		FILES({"a", "# bulkhead: ignore security/sql-injection\nx\n",
		       "y\n# bulkhead: ignore security/sql-injection\nx\n"},
		      {"b", NULL, "x // bulkhead: ignore bloat/duplicate, sql-injection\ny\n"}),
		FOUND(HEAD("a", 3), HEAD("b", 1), HEAD("b", 2)));
	assert_int_equal(report->findings.len, 2);
	assert_true(report->findings.items[0].suppressed);
	assert_false(report->findings.items[1].suppressed);
	assert_int_equal(report->suppressions.len, 2);
}

static void a_change_cannot_borrow_an_old_comment(void **state)
{
	auto_report struct report *report =
		report_on(FILES({"wedged", IGNORE "old\n", IGNORE "new\nold\n"},
				{"edited", IGNORE "old\n", IGNORE "new\n"}),
			  FOUND(HEAD("wedged", 2), HEAD("edited", 2)));
	assert_int_equal(report->findings.len, 2);
	vec_each (reported, &report->findings)
		assert_false(reported->suppressed);
}

static void a_key_is_masked_though_no_agent_found_it(void **state)
{
	auto_report struct report *report = report_on(
		FILES({"a", NULL, "Base64UrlEncoderFactory2(\"k_q7Lm2Xw9Rt4Zp8Nv3Bc6Hd\")\n"}),
		FOUND(HEAD("a", 1)));
	assert_string_equal(report->findings.items[0].excerpt,
			    "Base64UrlEncoderFactory2(\"k_**********************\")");
}

static void made_up_evidence_is_dropped(void **state)
{
	struct evidence steps[] = {{"a", 1, "real"}, {"a", 2, "no line"}, {"b", 1, "no file"}};
	auto_report struct report *report = report_on(
		FILES({"a", NULL, "x\n"}),
		FOUND(HEAD("a", 1, .end_line = 9, .evidence = {.items = steps, .len = 3})));
	assert_int_equal(report->findings.items[0].finding.evidence.len, 1);
	assert_int_equal(report->findings.items[0].finding.end_line, 1);
}

static void tokens_are_never_stored(void **state)
{
	auto_json json_t *result = result_with(FOUND(HEAD("a", 1)));
	auto_free char *text = json_dumps(result, 0);
	assert_null(strstr(text, "sink"));
}

static void a_report_is_bounded(void **state)
{
	auto_error struct error err = {0};
	auto_intake struct intake intake = intake_begin("bloat");
	auto_free char *padded =
		xformat("%*s", (int)FINDING_MAX_RECORD_BYTES + 1, "{\"type\":\"stats\"}");
	assert_fails_with(feed(&intake, padded, &err), "a record is over");
	intake.records = INTAKE_MAX_RECORDS;
	assert_fails_with(feed(&intake, "{\"type\":\"stats\"}", &err), "more than");
}

static void an_agent_without_a_result_makes_it_incomplete(void **state)
{
	auto_error struct error err = {0};
	auto_json json_t *plan = json_pack("{s[ss]}", "agents", "bloat", "security");
	auto_json json_t *results = json_pack("[o]", result_with(FOUND(HEAD("a", 1))));
	auto_report struct report *report = report_of(FILES({"a", NULL, "x\n"}), plan, results);
	assert_int_equal(report->status, REPORT_INCOMPLETE);
	assert_int_equal(report->findings.len, 1);

	auto_json json_t *stored = report_to_json(report);
	auto_report struct report *restored = NULL;
	assert_succeeds(report_from_json(&restored, stored, &err));
	auto_json json_t *again = report_to_json(restored);
	assert_true(json_equal(stored, again));
}

static void rubbish_is_refused(void **state)
{
	auto_error struct error err = {0};
	auto_intake struct intake intake = intake_begin("bloat");
	assert_fails_with(feed(&intake, "\xff{", &err), "record 1: malformed JSON");
	assert_fails_with(feed(&intake, "[]", &err), "unknown type");
	assert_fails_with(feed(&intake, "{\"type\":\"finding\",\"rule\":\"bloat/<b>\"}", &err),
			  "\"rule\"");
	assert_fails_with(
		feed(&intake, "{\"type\":\"skipped\",\"path\":\"a\",\"reason\":\"b\"}", &err),
		"skipped");
	assert_fails_with(feed(&intake, "{\"type\":\"stats\",\"values\":{\"a b\":1}}", &err),
			  "statistics");

	auto_json json_t *record = finding_to_json(
		&(struct finding)HEAD("a", 1, .rule = "security/secret", .message = "m"));
	auto_free char *borrowed = json_dumps(record, 0);
	assert_fails_with(feed(&intake, borrowed, &err), "belongs to another agent");
	json_set_int(record, "line", -1);
	auto_free char *negative = json_dumps(record, 0);
	assert_fails_with(feed(&intake, negative, &err), "\"line\"");

	assert_succeeds(feed(&intake, "{\"type\":\"done\"}", &err));
	assert_fails_with(feed(&intake, "{\"type\":\"done\"}", &err), "after its end");
	assert_int_equal(json_array_size(json_at(intake.kept, "findings")), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(only_the_added_one_of_two_alike_is_new),
		cmocka_unit_test(findings_that_read_alike_on_one_line_are_merged),
		cmocka_unit_test(renamed_and_moved_code_is_old),
		cmocka_unit_test(a_copy_is_new_while_its_original_stays),
		cmocka_unit_test(a_flaw_made_graver_is_new),
		cmocka_unit_test(a_fingerprint_has_no_line_and_follows_a_rename),
		cmocka_unit_test(any_new_flaws_keep_distinct_fingerprints_in_any_layout),
		cmocka_unit_test(findings_are_placed_only_within_one_hunk),
		cmocka_unit_test(a_place_that_is_not_there_fails_the_agent),
		cmocka_unit_test(a_secret_is_masked_in_every_finding),
		cmocka_unit_test(a_change_cannot_silence_itself),
		cmocka_unit_test(a_change_cannot_borrow_an_old_comment),
		cmocka_unit_test(a_key_is_masked_though_no_agent_found_it),
		cmocka_unit_test(made_up_evidence_is_dropped),
		cmocka_unit_test(tokens_are_never_stored),
		cmocka_unit_test(a_report_is_bounded),
		cmocka_unit_test(an_agent_without_a_result_makes_it_incomplete),
		cmocka_unit_test(rubbish_is_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
