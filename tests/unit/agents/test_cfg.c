#include "agents/flow/cfg.h"
#include "agents/lang/language.h"
#include "base/text.h"
#include "tests/unit/agents/listing.h"

/* The one-letter calls along each path, then "." for a return or "!" for an exception. Only `x()`
 * fails, and a path takes no node more than twice. */
static void list_paths(const struct cfg_node *node, uint8_t *visits, struct buf *path,
		       strings *paths)
{
	const struct form *call = node->kind == CFG_DEFERRED ? form_value(node->form)
				  : node->kind == CFG_STEP   ? node->form
							     : form_none();
	const char *name = form_callee(call)->kind == FORM_NAME ? form_callee(call)->name : "";
	size_t len = path->len;
	if (visits[node->id] == 2)
		return;
	visits[node->id]++;
	buf_add_text(path, node->kind == CFG_EXIT      ? "."
			   : node->kind == CFG_UNWIND  ? "!"
			   : node->kind == CFG_RELEASE ? "~"
			   : strlen(name) == 1         ? name
						       : "");
	if (!node->edge_count && !strings_contain(paths, buf_text(path)))
		strings_add(paths, buf_text(path));
	for (size_t i = 0; i < node->edge_count; i++)
		if (node->edges[i].kind != EDGE_EXCEPTION || node->edge_count == 1 ||
		    name == NAME("x"))
			list_paths(node->edges[i].to, visits, path, paths);
	visits[node->id]--;
	buf_truncate(path, len);
}

static bool find_function(const struct form *form, void *found)
{
	if (form->kind == FORM_FUNCTION)
		*(const struct form **)found = form;
	return form->kind != FORM_FUNCTION;
}

/* NULL when the graph is too large. */
static char *paths_of(const char *language, const char *code)
{
	auto_error struct error err = {0};
	auto_syntax struct syntax *syntax = NULL;
	auto_arena struct arena arena = {0};
	bool cut = false;
	assert_int_equal(syntax_parse(&syntax, language_named(language), code, strlen(code), &err),
			 0);
	const struct form *function = form_lower(&arena, syntax, &cut);
	form_walk(function, find_function, &function);
	auto_cfg struct cfg cfg = {0};
	if (!cfg_build(&cfg, syntax->language, function, CFG_STOP_AT_EXITS))
		return NULL;
	auto_free uint8_t *visits = xcalloc(cfg.nodes.len, 1);
	auto_buf struct buf text = BUF_INIT(KIB);
	auto_strings strings paths = {0};
	list_paths(cfg.entry, visits, &text, &paths);
	strings_sort(&paths);
	vec_each (path, &paths)
		buf_printf(&text, "%s%s", text.len ? " " : "", *path);
	return xstrdup(buf_text(&text));
}

static void paths_follow_the_language(void **state)
{
	static const struct {
		const char *language, *code, *paths;
	} cases[] = {
		{"javascript", "if (a() && !b() || c()) d();", "abc. abcd. abd. ac. acd."},
		{"javascript", "a() ?? b();", "a. ab."},
		{"javascript", "try { x(); return a(); } catch { b(); } finally { f(); } c();",
		 "xaf. xbfc."},
		{"javascript", "try { throw a(); } finally { f(); } c();", "af!"},
		{"javascript",
		 "o: for (;;) { for (;;) { try { break o; } finally { f(); } } a(); } b();", "fb."},
		{"javascript", "switch (v) { case 1: a(); default: b(); break; case 2: c(); }",
		 "ab. b. c."},
		{"javascript", "do { a(); continue; } while (b());", "ab. abab."},
		{"python", "try: x()\nexcept E: a()\nelse: x()\nfinally: f()",
		 "xaf. xf! xxf! xxf."},
		{"python", "for i in v:\n  a(); break\nelse: b()\nc()", "ac. bc."},
		{"python", "def g():\n  with a():\n    return x()\n  b()", "ax~! ax~. ax~b."},
		{"python", "match v:\n  case _ if a(): b()\n  case 1: c()", "a. ab. ac."},
		{"python", "sys.exit(a())\nb()", "a!"},
		{"go", "package p\nfunc F() { defer a(); defer b(); go c(); x() }", "xba! xba."},
		{"go", "package p\nfunc F() { goto end; a()\nend:\nb() }", "b."},
		{"java", "class A { void m() { try (var r = a()) { x(); } catch (E e) { b(); } } }",
		 "ax~! ax~. ax~b."},
		{"java",
		 "class A { void m() { v = switch (v) { case 1: yield a(); default: throw b(); }; "
		 "} }",
		 "a. b!"},
		{"ruby", "def m\n  raise a() unless b()\n  c()\nensure\n  f()\nend", "baf! bcf."},
		{"php", "<?php while (1) { switch ($v) { default: break 2; } a(); } b();", "b."},
	};
	unsigned wrong = 0;
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		auto_free char *paths = paths_of(cases[i].language, cases[i].code);
		if (!text_equal(paths, cases[i].paths) && ++wrong)
			print_error("%s\ngives %s\n", cases[i].code, paths);
	}
	assert_int_equal(wrong, 0);
}

static void nested_cleanups_are_refused(void **state)
{
	auto_buf struct buf code = BUF_INIT(MIB);
	for (int i = 0; i < 240; i++)
		buf_add_text(&code, i < 120 ? "try { v + v + v + v + v + v + v + v + v + v + v + v "
					      "+ v + v + v + v; } finally {"
					    : "}");
	assert_null(paths_of("javascript", buf_text(&code)));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_follow_the_language),
		cmocka_unit_test(nested_cleanups_are_refused),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
