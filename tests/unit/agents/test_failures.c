#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "agents/behavior/failures.h"
#include "agents/linter/diagnostics.h"

static void expect(void (*read)(json_t *, const struct buf *), const char *text, const char *wanted)
{
	auto_buf struct buf input = BUF_INIT(MIB), found = BUF_INIT(MIB);
	auto_json json_t *failures = json_object();
	buf_add_text(&input, text);
	read(failures, &input);
	const char *name;
	json_t *detail;
	json_object_foreach (failures, name, detail)
		buf_printf(&found, "[%s|%s]", name, json_string_value(detail));
	assert_string_equal(buf_text(&found), wanted);
}

static void each_runners_log_is_read(void **state)
{
	static const char *const cases[][2] = {
		{"FAILED t/a.py::T::test_b[x y] - assert 1 - 2\nERROR t/c.py\nPASSED "
		 "t/d.py::e\nERROR pip broke\n",
		 "[t/a.py::T::test_b[x y]|assert 1 - 2][t/c.py|]"},
		{"FAIL: test_a (m.T.test_a)\nFAILED (failures=1)\n", "[m.T.test_a|]"},
		{"ok 1 - a\n    not ok 2 - b c\nnot ok 3 - d # TODO later\n", "[b c|]"},
		{"--- FAIL: TestA (0.00s)\n    a_test.go:7: got 2\n--- PASS: TestB (0.00s)\n",
		 "[TestA|a_test.go:7: got 2]"},
		{"  ● Console\n\n  ● sum › adds\n\n    expect(a).toBe(b)\n",
		 "[sum › adds|expect(a).toBe(b)]"},
		{" FAIL  a.test.js > adds\nAssertionError: no\n",
		 "[a.test.js > adds|AssertionError: no]"},
		{"✔ a (1.2ms)\n✖ b (0.5ms)\n✖ failing tests:\n", "[b|]"},
		{"  sum\n    1) adds\n\n  1) sum\n       adds:\n", "[adds|]"},
		{"\t  2 - parse (SEGFAULT)\n\t  3 - net (Disabled)\n", "[parse|]"},
		{"test a::b ... FAILED\ntest a::c ... ok\n", "[a::b|]"},
		{"not ok 1 - \xff\n", "[\xef\xbf\xbd|]"},
		{"", ""},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		expect(failures_from_log, cases[i][0], cases[i][1]);
}

static void junit_gives_only_failed_cases(void **state)
{
	expect(failures_from_junit,
	       "<testsuite><testcase name=\"empty\"/><testcase name=\"ok\"><skipped/></testcase>"
	       "<testcase classname=\"s\" name=\"a/b > c\"><properties/>\n<failure "
	       "message=\"&lt;&amp;\">x</failure></testcase>"
	       "<testcase name=\"todo\"><skipped/><failure/></testcase>"
	       "<testcase name=\"e\"><error/></testcase><testcase name=\"cut",
	       "[s.a/b > c|<&][e|]");
}

static void tap_alone_excuses_todo_and_skip(void **state)
{
	expect(failures_from_tap,
	       "    not ok 1 - inner\nnot ok 1 - a # TODO\nnot ok 2 # skip no disk\n"
	       "not ok 3 - b \\# todo\nnot ok 4\nnot ok\nFAILED t/a.py\nBail out! no db\n",
	       "[b \\# todo|][4|][not ok|][Bail out!|no db]");
}

static void sarif_without_a_list_of_results_is_not_clean(void **state)
{
	static const char *const runs[] = {"{\"results\":[]}", "", "{}", "{\"results\":null}",
					   "{\"results\":[]},{}"};
	for (size_t i = 0; i < COUNT_OF(runs); i++) {
		auto_error struct error err = {0};
		auto_buf struct buf report = BUF_INIT(KIB);
		buf_printf(&report, "{\"runs\":[%s]}", runs[i]);
		assert_int_equal(diagnostics_read(&report, NULL, NULL, &err), i ? -1 : 0);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_runners_log_is_read),
		cmocka_unit_test(junit_gives_only_failed_cases),
		cmocka_unit_test(tap_alone_excuses_todo_and_skip),
		cmocka_unit_test(sarif_without_a_list_of_results_is_not_clean)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
