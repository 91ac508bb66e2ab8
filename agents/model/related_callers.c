/* Where the changed functions are called, by other code and by tests. */
#include "agents/code/role.h"
#include "agents/model/related_search.h"

#define LINES_AROUND_A_CALL 4
#define TEST_LINES 30
#define MAX_CALLERS 4
#define MAX_TESTS 2
#define MAX_FILES_TRIED 8

struct call_search {
	excerpts *found;
	const struct form *function;
	const char *name;
	bool name_is_rare; /* so a call that cannot be resolved is likely this function's */
	struct source *caller;
	size_t callers, tests;
};

static bool calls_it(const struct call_search *search, const struct form *call)
{
	if (call->kind != FORM_CALL || !text_equal(form_last_name(form_callee(call)), search->name))
		return false;
	struct symbol callee = symbol_of(search->caller, form_callee(call));
	return callee.kind == SYMBOL_UNKNOWN ? search->name_is_rare
					     : callee.form == search->function;
}

static bool note_call(const struct form *form, void *context)
{
	struct call_search *search = context;
	if (!calls_it(search, form))
		return true;
	bool is_test = source_is_in_test_suite(search->caller);
	if (is_test ? search->tests++ >= MAX_TESTS : search->callers++ >= MAX_CALLERS)
		return true;
	uint32_t line = form->line;
	enum relation relation = is_test ? RELATION_TEST : RELATION_CALLER;
	auto_vec form_list around = {0};
	find_functions(&around, search->caller, &(line_numbers){&line, 1, 1});
	vec_each (function, &around)
		add_definition(search->found, search->caller, *function, is_test ? TEST_LINES : 1,
			       relation);
	excerpts_add(search->found, search->caller->path, line - MIN_OF(line, LINES_AROUND_A_CALL),
		     line + LINES_AROUND_A_CALL, relation);
	return true;
}

static void search_file(struct call_search *search, struct source *file, size_t *parses_left)
{
	if (!file->form && !*parses_left)
		return;
	*parses_left -= !file->form;
	search->caller = file;
	if (source_form(file))
		form_walk(source_form(file), note_call, search);
}

static int by_position(const void *left, const void *right)
{
	const struct source *a = *(struct source *const *)left, *b = *(struct source *const *)right;
	return (a > b) - (a < b);
}

static bool names_module(const struct mentions *mentions, struct source *file, const char *module)
{
	const sources *naming = mentions_of(mentions, module);
	return naming->len &&
	       bsearch(&file, naming->items, naming->len, sizeof(void *), by_position);
}

void add_callers(struct search *search, const struct mentions *mentions, size_t *parses_left)
{
	enum family family = source_language(search->source)->family;
	vec_each (function, &search->functions) {
		const char *name = function_name(search->source, *function);
		if (!name)
			continue;
		const sources *files = mentions_of(mentions, name);
		struct call_search calls = {.found = search->found,
					    .function = *function,
					    .name = name,
					    .name_is_rare = files->len <= MAX_FILES_TRIED};
		search_file(&calls, search->source, parses_left);
		/* Of a common name, only files that also name this one's module or share its
		 * folder. */
		const char *module = source_import_word(search->source);
		size_t tried[2] = {0};
		vec_each (file, files) {
			bool is_test = source_is_in_test_suite(*file);
			if (*file == search->source || !source_is(*file, family) ||
			    tried[is_test] == MAX_FILES_TRIED)
				continue;
			if (calls.name_is_rare || names_module(mentions, *file, module) ||
			    text_equal(source_folder(*file), source_folder(search->source))) {
				tried[is_test]++;
				search_file(&calls, *file, parses_left);
			}
		}
	}
}
