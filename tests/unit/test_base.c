#include <fcntl.h>

#include "base/file.h"
#include "base/json.h"
#include "base/log.h"
#include "base/map.h"
#include "base/text.h"
#include "base/yaml_tree.h"
#include "tests/unit/unit.h"

static void a_buffer_refuses_what_would_pass_its_limit(void **state)
{
	auto_error struct error err = {0};
	auto_buf struct buf buf = BUF_INIT(4);
	buf_add_text(&buf, "abc");
	assert_succeeds(buf_check(&buf, &err));
	buf_add_text(&buf, "de");
	buf_add_char(&buf, 'f');
	assert_string_equal(buf_text(&buf), "abc");
	assert_fails_with(buf_check(&buf, &err), "larger than 4 bytes");
}

static int read_limited(const char *content, size_t limit, struct error *err)
{
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	auto_close int reading = ends[0];
	assert_int_equal(fd_write_all(ends[1], content, strlen(content), err), 0);
	close(ends[1]);
	auto_buf struct buf buf = BUF_INIT(limit);
	return buf_read_all(&buf, reading, err);
}

static void reading_stops_just_past_the_limit(void **state)
{
	auto_error struct error err = {0};
	assert_succeeds(read_limited("1234", 4, &err));
	assert_fails_with(read_limited("12345", 4, &err), "larger than");
}

static void a_map_keeps_its_order_while_it_grows(void **state)
{
	auto_map struct map map = {0};
	for (uintptr_t i = 1; i <= 1000; i++)
		map_insert(&map, &i, sizeof(i))->value = (void *)i;
	uintptr_t expected = 0;
	map_each (entry, &map) {
		expected++;
		assert_ptr_equal(map_find(&map, &expected, sizeof(expected)), entry);
		assert_int_equal((uintptr_t)entry->value, expected);
	}
	assert_int_equal(expected, 1000);
	assert_null(map_get(&map, "absent"));
}

static void paths_match_as_in_gitignore(void **state)
{
	static const struct {
		const char *pattern, *path;
		bool matches;
	} cases[] = {
		{"docs/**", "docs/a/b.md", true},
		{"docs/**", "src/docs/b.md", false},
		{"docs", "src/docs/b.md", true},
		{"docs/", "src/docs/b.md", true},
		{"docs/", "docs", false},
		{"/docs", "src/docs/b.md", false},
		{"./docs", "docs/b.md", true},
		{"doc", "docs/b.md", false},
		{"*.md", "a/b.md", true},
		{"a/*.md", "a/b/c.md", false},
		{"a/**/c.md", "a/c.md", true},
		{"a/**/c.md", "a/x/y/c.md", true},
		{"a/**/c.md", "a/xc.md", false},
		{"**/gen", "gen/x", true},
		{"v[0-9].?", "v1.c", true},
		{"v[!0-9].c", "v1.c", false},
		{"\\[id].js", "[id].js", true},
		{"", "a", false},
		{"*a*a*a*a*a*a*a*a*a*a*a*a*a*a*b",
		 "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa", false},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (path_matches(cases[i].pattern, cases[i].path) != cases[i].matches)
			fail_msg("%s against %s", cases[i].pattern, cases[i].path);
}

static void text_is_made_safe_to_show(void **state)
{
	auto_free char *printable = text_printable("a\033[2J\n\xff\xe2\x80\xae\xc3\xa9");
	assert_string_equal(printable, "a\\x1b[2J\\n\\xff\\u{202e}\xc3\xa9");
	auto_free char *clean = utf8_clean("\xc0\x80z\0", 4);
	assert_string_equal(clean, "\ufffd\ufffdz\ufffd");
	assert_false(utf8_is_valid("\xed\xa0\x80", 3));
	assert_int_equal(utf8_prefix("a\xc3\xa9", 3, 2), 1);
}

static void hidden_secrets_are_masked(void **state)
{
	log_hide("first-secret");
	log_hide("second-secret");
	log_hide("first-secret");
	auto_free char *masked = log_mask("<first-secret second-secret>");
	assert_string_equal(masked, "<************ *************>");
}

static void a_json_error_does_not_quote_the_input(void **state)
{
	auto_error struct error err = {0};
	json_t *value = NULL;
	const char *text = "{\"token\": hunter}";
	assert_int_equal(json_parse(&value, text, strlen(text), &err), -1);
	assert_null(strstr(err.message, "hunter"));
}

static int parse_yaml(const struct yaml_value **out, struct arena *arena, const char *text,
		      struct error *err)
{
	return yaml_tree_parse(out, arena, "f.yml", text, strlen(text), err);
}

static void yaml_keeps_lines_and_merges(void **state)
{
	auto_error struct error err = {0};
	auto_arena struct arena arena = {0};
	const struct yaml_value *root = NULL;
	assert_succeeds(parse_yaml(
		&root, &arena, "\ufeffa: &x {p: 1, q: 2}\r\nb:\r\n  <<: *x\r\n  q: 3\r\n", &err));
	assert_string_equal(yaml_text(yaml_get(root, "b"), "p"), "1");
	assert_string_equal(yaml_text(yaml_get(root, "b"), "q"), "3");
	assert_int_equal(yaml_get(root, "b")->key_line, 2);
	assert_fails_with(parse_yaml(&root, &arena, "a: 1\na: 2\n", &err),
			  "f.yml:2: the key 'a' is repeated");
	assert_fails_with(parse_yaml(&root, &arena, "a:\n\tb: 1\n", &err), "not tabs");
	assert_fails_with(parse_yaml(&root, &arena, "a: 1\nb:\u00a02\nc: 3\n", &err),
			  "no-break space");
	assert_fails_with(parse_yaml(&root, &arena, "a: *.md\n", &err), "quote a value");
	assert_fails_with(parse_yaml(&root, &arena, "a: 1\n---\nb: 2\n", &err),
			  "f.yml:3: a second document");
}

static void yaml_bounds_depth_and_aliases(void **state)
{
	auto_error struct error err = {0};
	auto_arena struct arena arena = {0};
	auto_buf struct buf text = BUF_INIT(MIB);
	const struct yaml_value *root = NULL;
	buf_add_text(&text, "a0: &a0 x\n");
	for (int i = 1; i < 30; i++)
		buf_printf(&text, "a%d: &a%d [*a%d, *a%d, *a%d]\n", i, i, i - 1, i - 1, i - 1);
	assert_fails_with(parse_yaml(&root, &arena, text.data, &err), "aliases expand");
	buf_truncate(&text, 0);
	memset(buf_extend(&text, 10000), '[', 10000);
	assert_fails_with(parse_yaml(&root, &arena, text.data, &err), "nested too deeply");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_buffer_refuses_what_would_pass_its_limit),
		cmocka_unit_test(reading_stops_just_past_the_limit),
		cmocka_unit_test(a_map_keeps_its_order_while_it_grows),
		cmocka_unit_test(paths_match_as_in_gitignore),
		cmocka_unit_test(text_is_made_safe_to_show),
		cmocka_unit_test(hidden_secrets_are_masked),
		cmocka_unit_test(a_json_error_does_not_quote_the_input),
		cmocka_unit_test(yaml_keeps_lines_and_merges),
		cmocka_unit_test(yaml_bounds_depth_and_aliases),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
