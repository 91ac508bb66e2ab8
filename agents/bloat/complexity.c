/* Functions that the change pushes far past the repository's own norm for complexity. */
#include "agents/bloat/checks.h"
#include "agents/bloat/inline_suites.h"
#include "agents/bloat/linted.h"

#define FLOOR 15
#define TIMES_THE_NORM 3
#define MIN_GROWTH 5
#define SAMPLE_FILES 24
#define SAMPLE_BYTES (96 * KIB)

/* One more than its decisions. A `switch` is one, however many cases it has. */
static uint32_t complexity_of(struct source *file, const struct definition *function)
{
	const struct tokens *tokens = source_tokens(file);
	uint32_t complexity = 1;
	for (const struct token *token = tokens_at(tokens, function->start);
	     token < tokens->end && token->text < function->end; token++) {
		if (token->kind == TOKEN_KEYWORD)
			complexity += token_is_any(
				token, "if elif elsif elseif unless for foreach while until loop "
				       "switch select match catch except rescue and or");
		else
			complexity += token_is(token, "&&") || token_is(token, "||");
	}
	return complexity;
}

static int ascending(const void *a, const void *b)
{
	return (*(const uint32_t *)a > *(const uint32_t *)b) -
	       (*(const uint32_t *)a < *(const uint32_t *)b);
}

/* The 90th percentile over a bounded sample of the base's production code. */
static uint32_t measure_norm(struct view *view, enum family family)
{
	auto_vec sources files = {0};
	for (struct source *file = view->sources; file < view->sources + view->count; file++)
		if (source_size(file) <= SAMPLE_BYTES / 3 && source_is(file, family) &&
		    source_is_production(file))
			vec_push(&files, file);
	auto_vec VEC(uint32_t) values = {0};
	size_t bytes = 0;
	for (size_t i = 0; i < files.len && bytes < SAMPLE_BYTES;
	     i += 1 + files.len / SAMPLE_FILES) {
		bytes += source_size(files.items[i]);
		vec_each (definition, source_outline(files.items[i]))
			if (definition->kind == DEFINITION_FUNCTION && !definition->bodiless)
				vec_push(&values, complexity_of(files.items[i], definition));
	}
	vec_sort(&values, ascending);
	return values.len ? values.items[(values.len - 1) * 9 / 10] : 0;
}

/* It may have moved from another changed file, or have been renamed. */
static uint32_t former_complexity(struct index *index, struct source *file,
				  const struct definition *function)
{
	uint32_t most = 0;
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *old =
			change->old_file ? view_find(&index->base, change->old_path) : NULL;
		bool is_same_file = old && text_equal(change->path, file->path);
		if (!source_is(old, source_language(file)->family) ||
		    (!is_same_file &&
		     !find_word(source_text(old), source_size(old), function->name)))
			continue;
		vec_each (definition, source_outline(old)) {
			bool is_gone = is_same_file &&
				       !outline_find(source_outline(file), definition->owner,
						     definition->name, NULL);
			if (definition->kind == DEFINITION_FUNCTION &&
			    (is_gone || text_equal(definition->name, function->name)))
				most = MAX_OF(most, complexity_of(old, definition));
		}
	}
	return most;
}

static void check_function(struct index *index, struct source *file,
			   const struct definition *function, int64_t *norm)
{
	uint32_t now = complexity_of(file, function);
	uint32_t before = now < FLOOR ? now : former_complexity(index, file, function);
	if (now < before + MIN_GROWTH || is_in_inline_test(file, function->name_at) ||
	    is_left_to_linter(file, LINT_COMPLEXITY))
		return;
	if (*norm < 0)
		*norm = measure_norm(index->base.count ? &index->base : &index->head,
				     source_language(file)->family);
	uint32_t limit = MAX_OF(FLOOR, TIMES_THE_NORM * (uint32_t)*norm);
	if (!*norm || now < limit || (before >= limit && now * 2 < before * 3))
		return;
	const char *title = definition_title(index, function);
	struct finding finding =
		remark("bloat/complexity", SEVERITY_LOW, file, function->line, 0, title);
	finding.message = xformat("`%s` now has a complexity of %u. Nine in ten of this "
				  "repository's functions have at most %u.",
				  title, now, (uint32_t)*norm);
	finding.fix = xstrdup("Split it into functions that each make a few decisions.");
	remark_send(index, &finding);
}

void check_complexity(struct index *index, const sources *changed)
{
	int64_t norms[FAMILY_COUNT] = {[0 ... FAMILY_COUNT - 1] = -1};
	vec_each (file, changed) {
		if (!source_is_production(*file))
			continue;
		vec_each (definition, source_outline(*file))
			if (definition->kind == DEFINITION_FUNCTION && !definition->damaged &&
			    change_adds(source_change(*file), definition->line,
					definition->end_line))
				check_function(index, *file, definition,
					       &norms[source_language(*file)->family]);
	}
}
