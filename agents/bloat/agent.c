#include "agents/bloat/checks.h"
#include "agents/bloat/shapes.h"

static int review(struct job *job, struct error *err)
{
	auto_index struct index *index = NULL;
	if (index_open(&index, job, err) < 0)
		return -1;
	auto_vec sources changed = {0};
	index_list_reviewed(index, &changed);

	/* Only one tree is in memory at a time. Most checks of production code need its outline. */
	vec_each (file, &changed) {
		check_unreachable(index, *file);
		if ((*file)->syntax && source_is_production(*file))
			source_outline(*file);
		source_drop_syntax(*file);
		check_commented_code(index, *file);
		check_debugger_statements(index, *file);
	}
	check_duplicates(index, &changed);
	check_unused_imports(index, &changed);
	check_dead_code(index, &changed);
	check_complexity(index, &changed);
	check_dependencies(index);
	check_artifacts(index);
	return index_check(index, err);
}

const struct agent agent_bloat = {.name = "bloat", .review = review, .index = shapes_index};
