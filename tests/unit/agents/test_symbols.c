#include "agents/code/symbols.h"
#include "tests/unit/agents/listing.h"

/* A sample marks names and calls in its first file with `«expected»` just after them. */
struct mark {
	struct source *source;
	uint32_t end;
	char *expected;
	const struct form *form;
};

static bool find_marked(const struct form *form, void *context)
{
	struct mark *mark = context;
	bool wanted = strchr(mark->expected, '(')
			      ? form->kind == FORM_CALL
			      : (form->kind == FORM_NAME || form->kind == FORM_FIELD) &&
					!(form->flags & FORM_IMPLIED);
	if (wanted && form->end == mark->end && (!mark->form || form->start > mark->form->start))
		mark->form = form;
	return true;
}

static char *describe(const struct mark *mark)
{
	static const char *const kinds[] = {"unknown",  "undefined", "builtin",
					    "library",  "variable",  "parameter",
					    "function", "class",     "module"};
	struct signature signature = {0};
	if (mark->form->kind == FORM_CALL)
		return !call_signature(mark->source, mark->form, &signature)
			       ? xstrdup("(?)")
			       : xformat("(%u-%d%s%s)", signature.required, (int)signature.allowed,
					 signature.takes_any_keyword ? " **" : "",
					 signature.is_wrapped ? " wrapped" : "");
	struct symbol symbol = symbol_of(mark->source, mark->form);
	if (symbol.kind == SYMBOL_LIBRARY)
		return xformat("library %s", symbol.name);
	if (symbol.kind > SYMBOL_LIBRARY && symbol.source != mark->source)
		return xformat("%s in %s", kinds[symbol.kind], symbol.source->path);
	return xstrdup(kinds[symbol.kind]);
}

static void drop_record(const json_t *record, void *context)
{
}

static void check_marks(struct sample_file *files, size_t count)
{
	auto_vec VEC(struct mark) marks = {0};
	auto_buf struct buf code = BUF_INIT(MIB);
	const char *at = files[0].head;
	for (const char *open; (open = strstr(at, "«"));) {
		const char *text = open + strlen("«"), *close = strstr(text, "»");
		buf_add(&code, at, (size_t)(open - at));
		vec_push(&marks, (struct mark){.end = (uint32_t)code.len,
					       .expected = xmemdup(text, (size_t)(close - text))});
		at = close + strlen("»");
	}
	buf_add_text(&code, at);
	files[0].head = buf_text(&code);

	auto_error struct error err = {0};
	auto_changeset struct changeset *set = NULL;
	assert_int_equal(changeset_from_samples(&set, files, count, &err), 0);
	auto_json json_t *request = json_object();
	auto_job struct job job = job_start(request, set, drop_record, NULL);
	auto_index struct index *index = NULL;
	assert_int_equal(index_open(&index, &job, &err), 0);
	unsigned wrong = 0;
	vec_each (mark, &marks) {
		mark->source = view_find(&index->head, files[0].path);
		form_walk(source_form(mark->source), find_marked, mark);
		auto_free char *found = mark->form ? describe(mark) : xstrdup("no such form");
		if (!text_equal(found, mark->expected) && ++wrong)
			print_error("%s, not %s, after: %.*s\n", found, mark->expected,
				    (int)MIN_OF(mark->end, 30),
				    code.data + mark->end - MIN_OF(mark->end, 30));
		free(mark->expected);
	}
	assert_true(marks.len);
	assert_int_equal(wrong, 0);
}
#define assert_marks(...)                                \
	check_marks((struct sample_file[]){__VA_ARGS__}, \
		    COUNT_OF(((struct sample_file[]){__VA_ARGS__})))

static void python_scopes(void **state)
{
	assert_marks(ADDED(
		"a.py", "import os.path\n"
			"def outer(p, *, q=p«undefined»):\n"
			"  def inner():\n"
			"    nonlocal later\n"
			"    later = p«parameter»\n"
			"  global made\n"
			"  made = later = len«builtin»([i«variable» for i in p if (w := i)])\n"
			"  try: pass\n"
			"  except OSError as e: e«variable»\n"
			"  match p:\n"
			"    case {'k': [k, *r]} | C«class»(x=k): k«variable», r«variable»\n"
			"  return i«undefined», w«variable», f'{p:{width«undefined»}}'\n"
			"class C:\n"
			"  size = 1\n"
			"  def m[T](self, a: T«variable», b: List«undefined», c=size«variable»):\n"
			"    return size«undefined», made«variable», p«undefined»\n"
			"try: unicode«unknown»\n"
			"except NameError: os.path.join«library os.path.join»\n"));
	assert_marks(ADDED("a.py", "from lib import *\n"
				   "anything«unknown»\n"));
	assert_marks(ADDED("a.py", "from b import *\n"
				   "f«function in b.py», g«undefined»\n"),
		     ADDED("b.py", "def f(): pass\n"));
}

static void python_classes_and_calls(void **state)
{
	assert_marks(
		ADDED("app.py",
		      "import pkg\n"
		      "from pkg import Base, helper\n"
		      "from lib import Model, cached\n"
		      "class A(Base«class in pkg/base.py»):\n"
		      "  def __init__(self, x, y=1): self.x = x\n"
		      "  def m(self):\n"
		      "    self.x«variable», self.z«undefined», self.sub«unknown»\n"
		      "    self.run«function in pkg/base.py»(1)«(1-1)», A.run(self, 1)«(2-2)»\n"
		      "  @staticmethod\n"
		      "  def s(a, *rest, k, **more): pass\n"
		      "  @cached\n"
		      "  def c(self): pass\n"
		      "class Sub(A):\n"
		      "  sub = 1\n"
		      "class B(Model):\n"
		      "  def m(self): self.z«unknown»\n"
		      "class D:\n"
		      "  def __getattr__(self, n): self.z«unknown»\n"
		      "a = A(1)«(1-2)»\n"
		      "a.s(1)«(1--1 **)», a.c()«(0-0 wrapped)», a.gone«undefined»\n"
		      "helper«function in pkg/base.py», pkg.base«module in pkg/base.py»\n"
		      "pkg.nope«undefined»\n"),
		ADDED("pkg/__init__.py", "from .base import Base, f as helper\n"),
		ADDED("pkg/base.py", "class Base:\n"
				     "  def run(self, a): pass\n"
				     "def f(): pass\n"));
}

static void cycles_end(void **state)
{
	assert_marks(ADDED("p/__init__.py", "from .m import *\nm«unknown», n«undefined»"),
		     ADDED("p/m.py", "import p"));
	assert_marks(ADDED("a.py", "from b import x, B\n"
				   "class A(B):\n"
				   "  def m(self): self.z«undefined», x«unknown»\n"),
		     ADDED("b.py", "from a import x, A\n"
				   "class B(A): pass\n"));
}

static void javascript(void **state)
{
	assert_marks(
		ADDED("a.ts",
		      "import d, { f, g } from './index';\n"
		      "import * as all from './index';\n"
		      "import { join } from 'path';\n"
		      "enum E { A }\n"
		      "function h({ a = miss«undefined» }, b?: number) {\n"
		      "  { let l; var v; }\n"
		      "  for (const i of a«parameter») i«variable»;\n"
		      "  try {} catch (e) { e«variable»; }\n"
		      "  if (typeof maybe) maybe«unknown»;\n"
		      "  return [l«undefined», v«variable», i«undefined», E«variable»];\n"
		      "}\n"
		      "f«function in f.ts»(1)«(1-2)»; h(1)«(1-2)»; d«class in index.ts»;\n"
		      "all.hidden«undefined»; g«unknown»; join«library path.join»;\n"
		      "injected«unknown»; document«unknown»; Map«builtin»;\n"
		      "class K extends d { m() { this.own«variable in index.ts»;\n"
		      "  () => this.no«undefined»; (function () { this.no«unknown»; }); } }\n"),
		ADDED("index.ts", "export * from './f';\n"
				  "const hidden = 1;\n"
				  "export default class D { constructor() { this.own = 1; } }\n"),
		ADDED("f.ts", "export function f(a, b = 1) {}\n"),
		ADDED("setup.ts", "globalThis.injected = 1;\n"));
	assert_marks(ADDED("a.js",
			   "const { f } = require('./b'), b = require('./b'), c = require('./c');\n"
			   "f«function in b.js»; b.g«undefined»; c.g«unknown»; nope«undefined»;\n"),
		     ADDED("b.js", "function f() {}\n"
				   "module.exports = { f };\n"),
		     ADDED("c.js", "exports.a = 1;\n"
				   "Object.assign(exports, more);\n"));
	assert_marks(ADDED("c.js", "class C { m() { this.x«unknown»; } }\n"
				   "function f() { arguments.length; } f()«(0--1)»;"),
		     ADDED("r.js", "C.m.bind(this);"));
	assert_marks(ADDED("page.js", "fromThePage«unknown»();\n"));
}

static void go_and_java(void **state)
{
	assert_marks(ADDED("a.go", "package a\n"
				   "import \"shop/db\"\n"
				   "func F(p int) (n int) {\n"
				   "  { p := p«parameter»; _ = p«variable» }\n"
				   "  s := db.Open«function in db/db.go»()\n"
				   "  s.Get«function in db/get.go»(1)«(1-1)»\n"
				   "  return other«function in b.go»(len«builtin»(n«parameter»))\n"
				   "}\n"),
		     ADDED("b.go", "package a\n"
				   "func other(n int) int { return n }\n"),
		     ADDED("go.mod", "module shop\n"),
		     ADDED("db/db.go", "package db\n"
				       "type Store struct{}\n"
				       "func Open() *Store { return nil }\n"),
		     ADDED("db/get.go", "package db\n"
					"func (s *Store) Get(id int) {}\n"));
	assert_marks(
		ADDED("p/A.java",
		      "package p;\n"
		      "class A extends B {\n"
		      "  int size;\n"
		      "  int size() { return size«variable» + size«function»(); }\n"
		      "  void m(Object o, B b) {\n"
		      "    if (o instanceof B c) c.run(1, 2)«(2-2)»;\n"
		      "    b.run(1)«(1-1)»; run()«(?)»; count«variable in p/B.java»++;\n"
		      "  }\n"
		      "}\n"),
		ADDED("p/B.java",
		      "package p;\n"
		      "class B { int count; void run(int a) {} void run(int a, int b) {} }\n"));
}

static void ruby(void **state)
{
	assert_marks(ADDED("lib/my_job.rb",
			   "class MyJob\n"
			   "  include Helpers«class in lib/helpers.rb»\n"
			   "  attr_reader :size\n"
			   "  def run(a, b = 1, k:, &block)\n"
			   "    local = size«variable»\n"
			   "    a.each { local«variable» + it«parameter» + dsl«unknown» }\n"
			   "    puts()«builtin»; help«function in lib/helpers.rb»\n"
			   "  end\n"
			   "  def other\n"
			   "    run(1)«(1-2)»\n"
			   "    local«undefined»\n"
			   "  end\n"
			   "end\n"),
		     ADDED("lib/helpers.rb", "module Helpers\n"
					     "  def help; end\n"
					     "end\n"));
	assert_marks(ADDED("ghost.rb", "class Ghost\n"
				       "  def method_missing(n); end\n"
				       "  def a; b«unknown»; end\n"
				       "end\n"));
	assert_marks(ADDED("patch.rb", "class Gem\n"
				       "  def a; b«unknown»; end\n"
				       "end\n"));
}

static void php(void **state)
{
	assert_marks(
		ADDED("src/A.php",
		      "<?php\n"
		      "namespace App;\n"
		      "$top = 1;\n"
		      "class A extends B«class in src/B.php» {\n"
		      "  function m($p) {\n"
		      "    preg_match('/a/', $p«parameter», $found); $list[] = 1;\n"
		      "    $this->FILL($out)«function in src/B.php»«(1-1)»;\n"
		      "    echo $found«unknown», $out«unknown», $list«variable», $top«undefined»;\n"
		      "    echo $_GET«builtin», $this->gone«undefined», $maybe«unknown» ?? 1;\n"
		      "    f(function () use ($p) { echo $p«variable», $list«undefined»; });\n"
		      "    f(fn() => $list«variable», new Missing«undefined»(), $no«undefined»);\n"
		      "  }\n"
		      "  function n($a) { extract($a); echo $any«unknown»; }\n"
		      "}\n"),
		ADDED("src/B.php", "<?php\n"
				   "namespace App;\n"
				   "class B { function fill(&$into) {} }\n"),
		ADDED("composer.json", "{\"autoload\": {\"psr-4\": {\"App\\\\\": \"src/\"}}}\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(python_scopes), cmocka_unit_test(python_classes_and_calls),
		cmocka_unit_test(cycles_end),    cmocka_unit_test(javascript),
		cmocka_unit_test(go_and_java),   cmocka_unit_test(ruby),
		cmocka_unit_test(php),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
