/* What a change does to one project: which files are code and which tests, and which statements of
 * functions it adds or edits. */
#pragma once
#include "agents/code/index.h"

#define HITS_UNKNOWN (-1)

struct statement {
	const struct change *change;
	uint32_t line, end_line; /* of its own part, without the block that it may govern */
	uint32_t function_line, function_end_line;
	const char *symbol;
	int64_t hits; /* how often the tests ran it */
};

/* One line with one operator or constant replaced. */
struct mutant {
	size_t statement;
	uint32_t line;
	const char *from, *to;
	const char *text; /* the new line */
};

typedef VEC(const struct change *) change_list;

struct logic {
	change_list code, tests; /* all that is not a test counts as code */
	bool has_other_source;   /* some of the code is in a language that the recipe does not cover
				  */
	VEC(struct statement) statements; /* in the order of the files and lines */
	VEC(struct mutant) mutants;
	struct arena arena;
};

/* Release *logic afterwards. */
void logic_read(struct logic *logic, struct index *index, const json_t *project);
void logic_release(struct logic *logic);
#define auto_logic __attribute__((cleanup(logic_release)))
