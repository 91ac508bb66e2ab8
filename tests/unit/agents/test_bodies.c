/* Which bodies the parser is spared, and that an outline is the same without them. */
#include "agents/code/bodies.h"
#include "agents/code/outline.h"
#include "tests/unit/agents/listing.h"

/* Each body that is to be found starts with `spared`. */
static const struct {
	const char *path, *text;
} samples[] = {
	{"a.py",
	 "class A:\n    @x\n    async def f(self,\n  a):\n        spared = (1,\n          2)\n"
	 "        def g():\n            pass\n        # last\n\n    def h(self): pass\n"
	 "    size = 1\ndef k():\n\tspared(\"\"\"\ndef no():\n\"\"\", 1, 2, 3)\nensure = 1\n"},
	{"a.rb",
	 "class A\n  def f(a)\n    spared do\n      some_more_words\n    end\n  rescue\n"
	 "    nil\n  end\n  def g; end\n  def h = 1\n  private\n  def k\n    spared\n  end\nend\n"},
	{"a.ts",
	 "class A extends mix(B) {\n  f(a: { b: 1 }): Promise<void> {\n    spared(() => {\n"
	 "      return some.more.words.to.leave.out + and.some.more + and.yet.more\n    })\n"
	 "  }\n}\nexport const g = async () => {\n  spared()\n}\nif (x) {\n  var y = 1\n}\n"
	 "it('a', () => {\n  function nested() {\n  }\n})\n"},
	{"a.go",
	 "package a\ntype T struct {\n\ta int\n}\nfunc (t T) F() (int, error) {\n\tspared()\n"
	 "loop:\n\tfor {\n\t\tcontinue loop\n\t\tsome.more.words.to.leave.out()\n\t}\n}\n"
	 "var v = func() {\n\tv()\n}\n"},
	{"A.java", "@X(1) enum A {\n\tB(1) {\n\t\tint g() { return 1; }\n\t};\n\tvoid f(int a)\n"
		   "\t\t\tthrows E, F {\n\t\tspared(some, more, words, to, leave, out);\n\t}\n}\n"},
	{"a.c",
	 "static struct a *\nf(void)\n{\n\tspared(some, more, words, to, leave, out);\n#if A\n"
	 "\tg();\n#endif\n}\nint g(void) {\n#if A\n\tif (a) {\n#else\n\tif (b) "
	 "{\n#endif\n\t}\n}\n"},
	{"a.kt", "class A\n@Inject constructor(val a: Int) : B() {\n    fun f(): Int? {\n"
		 "        spared(some, more, words, to, leave, out)\n    }\n}\n"},
	{"a.cs", "class A(int a)\n{\n    public int F<T>(T b)\n        where T : B\n    {\n"
		 "        spared(some, more, words, to, leave, out);\n    }\n}\n"},
	{"a.rs", "impl T for A {\n    fn new(a: u8) -> Self {\n        spared(some, more, words)\n "
		 "   }\n}\n"},
	{"a.php", "<?php\nclass A\n{\n    function f(): ?int\n    {\n        spared($some, "
		  "$more);\n    }\n}\n"},
};

static void assert_same(const struct outline *a, const struct outline *b)
{
	assert_int_equal(a->len, b->len);
	for (size_t i = 0; i < a->len; i++) {
		const struct definition *x = &a->items[i], *y = &b->items[i];
		assert_string_equal(x->name, y->name);
		assert_true(text_equal(x->owner, y->owner));
		assert_int_equal(x->end - x->start, y->end - y->start);
		assert_int_equal(x->end_line, y->end_line);
		assert_int_equal(x->visibility, y->visibility);
		assert_int_equal(x->bodiless, y->bodiless);
	}
}

static int compare_outlines(struct job *job, struct error *err)
{
	auto_index struct index *index = NULL, *other = NULL;
	assert_int_equal(index_open(&index, job, err), 0);
	assert_int_equal(index_open(&other, job, err), 0);
	struct source *file = index->head.sources, *parsed = other->head.sources;
	auto_vec bodies found = {0};
	bodies_find(file, BODIES_NAMED, &found);
	vec_each (body, &found) {
		/* The constant of the enumeration only looks like a method. */
		if (!token_is(body->first, "int"))
			job_count(job, token_is(body->first, "spared") ? "spared" : "other", 1);
	}
	for (const char *at = source_text(file); (at = strstr(at, "spared")); at++)
		job_count(job, "spared", -1);
	if (json_int(job->stats, "spared") || json_int(job->stats, "other"))
		fail_msg("%s: other bodies were found", file->path);
	assert_non_null(source_syntax(parsed));
	assert_same(source_outline(file), source_outline(parsed));
	return 0;
}

static void an_outline_is_the_same_without_the_bodies(void **state)
{
	for (size_t i = 0; i < COUNT_OF(samples); i++)
		json_decref(listing_records(
			compare_outlines, NULL,
			&(struct sample_file)ADDED(samples[i].path, samples[i].text), 1));
}

static int compare_sides(struct job *job, struct error *err)
{
	auto_index struct index *index = NULL;
	assert_int_equal(index_open(&index, job, err), 0);
	if (!bodies_hold_all_differences(index->base.sources, index->head.sources))
		job_skip(job, "a", false, "differs");
	return 0;
}

static void only_edits_within_bodies_leave_the_definitions_alone(void **state)
{
	const char *const before = "import { a } from 'a'\nfunction f(x) {\n  a(x)\n}\n";
	assert_reports(
		compare_sides, "",
		EDITED("a.ts", before,
		       "import { a, b } from 'a'\n// f\nfunction f(x) {\n  b()\n  a()\n}\n"));
	assert_reports(
		compare_sides, "skipped",
		EDITED("a.ts", before, "import { a } from 'a'\nfunction f(x, y) {\n  a(x)\n}\n"));
	assert_reports(compare_sides, "skipped",
		       EDITED("a.ts", before,
			      "import { a } from 'a'\n/*\nfunction f(x) {\n  a(x)\n}\n*/\n"));
	assert_reports(compare_sides, "skipped",
		       EDITED("a.py", "class A:\n    x = 1\n    def f():\n        pass\n",
			      "class A:\n    x = 1\ndef f():\n        pass\n"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_outline_is_the_same_without_the_bodies),
		cmocka_unit_test(only_edits_within_bodies_leave_the_definitions_alone),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
