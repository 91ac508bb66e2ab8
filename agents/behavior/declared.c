#include "agents/behavior/declared.h"

#include "agents/job/pattern.h"
#include "base/text.h"

#define MAX_TESTS 5000

/* How many lines on from `at` the block that is indented by more than `indent` ends. */
static uint32_t block_lines(const char *at, size_t indent)
{
	uint32_t count = 0;
	for (uint32_t line = 1; (at = strchr(at, '\n')); line++) {
		size_t own = strspn(++at, " \t");
		if (strchr("\r\n", at[own]))
			continue;
		if (own <= indent)
			break;
		count = line;
	}
	return count;
}

static void list_file(declared_tests *out, const struct comparison *sides,
		      const struct change *change, struct source *source)
{
	const char *text = source_text(source), *at = text;
	auto_json json_t *matches = pattern_find(json_text(sides->project, "declares"), text,
						 source_size(source), MAX_TESTS);
	uint32_t line = 1;
	json_each (match, matches) {
		const char *found = strstr(at, pattern_group(match, 0));
		for (; found && at < found; at++)
			line += *at == '\n';
		if (!found)
			break;
		at++;
		size_t len = strlen(pattern_group(match, 0));
		uint32_t end_line = line + block_lines(found + len, strspn(found, " \t"));
		for (size_t i = 0; i < len; i++)
			end_line += found[i] == '\n';
		vec_push(out, (struct declared_test){change,
						     arena_format(&sides->index->arena, "%s",
								  pattern_group(match, 1)),
						     line, end_line});
	}
}

void declared_list(declared_tests *out, const struct comparison *sides, enum tree tree)
{
	vec_each (change, &sides->logic->tests) {
		struct source *source =
			tree == TREE_HEAD ? view_find(&sides->index->head, (*change)->path)
					  : view_find(&sides->index->base, (*change)->old_path);
		if (source && json_text(sides->project, "declares") && out->len < MAX_TESTS)
			list_file(out, sides, *change, source);
	}
}

bool declared_has(const declared_tests *tests, const char *name)
{
	vec_each (test, tests)
		if (text_equal(test->name, name))
			return true;
	return false;
}

bool declared_is_named(const struct declared_test *test, const char *full_name)
{
	size_t len = strlen(test->name);
	for (const char *at = full_name; (at = strstr(at, test->name)); at++)
		if ((at == full_name || strchr(":. ", at[-1])) && strchr("[/(", at[len]))
			return true;
	return false;
}
