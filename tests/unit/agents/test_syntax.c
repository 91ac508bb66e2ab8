#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "agents/lang/lexer.h"
#include "agents/syntax/syntax.h"
#include "base/pack/changeset.h"
#include "tests/unit/chance.h"

static enum error_kind parse_outcome(const char *language, const char *text, size_t len)
{
	auto_error struct error err = {0};
	auto_syntax struct syntax *syntax = NULL;
	return syntax_parse(&syntax, language_named(language), text, len, &err) < 0 ? err.kind
										    : ERR_NONE;
}

static enum error_kind parse_nested(int depth)
{
	auto_buf struct buf text = BUF_INIT(MIB);
	for (int i = 0; i < 2 * depth; i++)
		buf_add_char(&text, i < depth ? '[' : ']');
	return parse_outcome("javascript", text.data, text.len);
}

static void refuses_huge_deep_and_broken_files(void **state)
{
	auto_free char *huge = memset(xmalloc(SYNTAX_MAX_BYTES + 1), ' ', SYNTAX_MAX_BYTES + 1);
	assert_int_equal(parse_outcome("go", huge, SYNTAX_MAX_BYTES + 1), ERR_LIMIT);
	assert_int_equal(parse_nested(SYNTAX_MAX_DEPTH - 10), ERR_NONE);
	assert_int_equal(parse_nested(SYNTAX_MAX_DEPTH + 10), ERR_LIMIT);
	const char *broken = ")))) ]]] }}} def def class )))",
		   *blemished = "def f(x):\n    return x + 1\n\ny = = 2\nprint(f(y))\n";
	assert_int_equal(parse_outcome("python", broken, strlen(broken)), ERR_INPUT);
	assert_int_equal(parse_outcome("python", blemished, strlen(blemished)), ERR_NONE);
	assert_int_equal(parse_outcome("ruby", "", 0), ERR_NONE);
}

static void assert_same_trees(TSNode a, TSNode b)
{
	assert_string_equal(ts_node_type(a), ts_node_type(b));
	assert_int_equal(ts_node_start_byte(a), ts_node_start_byte(b));
	assert_int_equal(ts_node_end_byte(a), ts_node_end_byte(b));
	assert_int_equal(node_line(a), node_line(b));
	assert_int_equal(ts_node_child_count(a), ts_node_child_count(b));
	for (uint32_t i = 0; i < ts_node_child_count(a); i++)
		assert_same_trees(ts_node_child(a, i), ts_node_child(b, i));
}

static void the_older_text_parses_as_it_does_alone(void **state)
{
	static const char *const lines[] = {"x = f(1)\n", "if x: y = [2, 3]\n", "# note\n", "\n",
					    "import os\n"};
	const struct language *python = language_named("python");
	for (uint64_t round = 0, seed = 1; round < 200; round++) {
		auto_buf struct buf old = BUF_INIT(MIB), new = BUF_INIT(MIB);
		struct line_span edits[4];
		uint32_t old_line = 1, new_line = 1;
		for (size_t i = 0; i < COUNT_OF(edits); i++) {
			for (uint32_t n = 1 + chance_below(&seed, 3); n--; old_line++, new_line++) {
				const char *line = lines[chance_below(&seed, COUNT_OF(lines))];
				/* A difference that the edits do not tell of. */
				buf_add_text(&old, round % 5 ? "" : " \f");
				buf_add_text(&old, line);
				buf_add_text(&new, line);
			}
			edits[i] = (struct line_span){old_line, chance_below(&seed, 3), new_line,
						      chance_below(&seed, 3)};
			for (uint32_t n = edits[i].old_count; n--; old_line++)
				buf_add_text(&old, lines[chance_below(&seed, COUNT_OF(lines))]);
			for (uint32_t n = edits[i].new_count; n--; new_line++)
				buf_add_text(&new, lines[chance_below(&seed, COUNT_OF(lines))]);
		}
		auto_error struct error err = {0};
		auto_syntax struct syntax *newer = NULL, *alone = NULL, *older = NULL;
		assert_int_equal(syntax_parse(&newer, python, new.data, new.len, &err), 0);
		assert_int_equal(syntax_parse(&alone, python, old.data, old.len, &err), 0);
		assert_int_equal(syntax_parse_older(&older, newer, edits, COUNT_OF(edits), old.data,
						    old.len, &err),
				 0);
		assert_same_trees(older->root, alone->root);
	}
}

static const char *detected(const char *path, const char *text)
{
	const struct language *language = language_detect(path, text, strlen(text));
	return language ? language->name : "none";
}

static void recognises_languages(void **state)
{
	assert_string_equal(detected("a/b.tsx", ""), "tsx");
	assert_string_equal(detected("bin/run", "#!/usr/bin/env -S X=1 python3.11 -u\n"), "python");
	assert_string_equal(detected("a.h", "int f(void);\n"), "c");
	assert_string_equal(detected("a.h", "#pragma once\nnamespace a {}\n"), "cpp");
	assert_string_equal(detected("de.ts", "<?xml version=\"1.0\"?>"), "none");
	assert_string_equal(language_unsupported("run", "#!/bin/sh\n", 10), "Shell");
	assert_null(language_unsupported("notes.txt", "", 0));
}

static char *anchor_of_call(const char *text)
{
	auto_error struct error err = {0};
	auto_syntax struct syntax *syntax = NULL;
	assert_int_equal(
		syntax_parse(&syntax, language_named("javascript"), text, strlen(text), &err), 0);
	uint32_t at = (uint32_t)(strstr(text, "run(") - text);
	TSNode call = ts_node_named_descendant_for_byte_range(syntax->root, at, at + 4);
	auto_free char *symbol = syntax_symbol(syntax, call);
	auto_free char *tokens = syntax_tokens(syntax, call);
	return xformat("%s|%s", symbol, tokens);
}

static void anchors_survive_reformatting(void **state)
{
	auto_free char *plain = anchor_of_call("class A { b() { run('x', y); } }");
	auto_free char *spread = anchor_of_call(
		"\n\nclass A {\n  b() {\n    run(\n      \"x\", // why\n      y,\n    )\n  }\n}\n");
	assert_string_equal(plain, "A.b|run ( \" x \" y )");
	assert_string_equal(spread, plain);
}

static void assert_names(const struct language *language, const char *text, const char *expected)
{
	auto_tokens struct tokens tokens = {0};
	auto_buf struct buf names = BUF_INIT(KIB);
	lex(&tokens, language, text, strlen(text));
	tokens_each (token, &tokens)
		if (token->kind == TOKEN_NAME)
			buf_printf(&names, "%.*s@%u ", (int)token->len, token->text, token->line);
	assert_string_equal(buf_text(&names), expected);
}

static void lexer_sees_through_literals(void **state)
{
	assert_names(&language_python, "a = r'''x\n'y''' # z\nb", "a@1 b@3 ");
	assert_names(&language_javascript, "a = /['x]/; b / c / `${`}`}\n`;\xc2\xa0n",
		     "a@1 b@1 c@1 n@2 ");
	assert_names(&language_go, "a `x\\` b", "a@1 b@1 ");
	assert_names(&language_c, "a R\"q(x)\" y)q\" 1'000 b", "a@1 b@1 ");
	assert_names(&language_rust, "a<'l> r#\"x\"y\"# /* /* z */ w */ 'c' b", "a@1 l@1 b@1 ");
	assert_names(&language_ruby, "a(<<~T, b)\n x'\n T\nc %w[y z] \"#{\"}\"}\" d",
		     "a@1 b@1 c@4 d@4 ");
	assert_names(&language_php, "x' <?php $a; // y ?> z' <?= $b", "$a@1 $b@1 ");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(refuses_huge_deep_and_broken_files),
		cmocka_unit_test(recognises_languages),
		cmocka_unit_test(the_older_text_parses_as_it_does_alone),
		cmocka_unit_test(anchors_survive_reformatting),
		cmocka_unit_test(lexer_sees_through_literals),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
