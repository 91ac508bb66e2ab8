#include "agents/bloat/mends.h"

#include <ctype.h>

#include "agents/bloat/inline_suites.h"
#include "agents/code/occurrences.h"
#include "agents/code/outline.h"
#include "agents/code/remark.h"
#include "agents/code/traits.h"
#include "agents/job/pattern.h"

/* Of one function. More than that is a rewrite, or a new feature. */
#define MAX_EDITED_LINES 8
#define MAX_MENDS 100
#define MIN_FUNCTION_TOKENS 40
#define MIN_GROWN_TOKENS 50
#define MIN_BLOCK_TOKENS 120
#define WHOLE_PERCENT 90
#define MIN_CONTEXT_TOKENS 12
/* A twin may differ once in so many. */
#define TOKENS_PER_OTHER_VALUE 25
#define TOKENS_PER_OTHER_CALL 80
#define MAX_OTHER_STRINGS 2

/* An edit within the body of a function that both sides have. */
struct mend {
	const struct definition *before, *after;
	const struct token *first, *end; /* the old tokens; none for an insertion */
	uint32_t line;                   /* in the head */
};

typedef VEC(struct mend) mends;

static const struct token *first_on_line(const struct tokens *tokens, uint32_t line)
{
	const struct token *low = tokens->first, *high = tokens->end;
	while (low < high) {
		const struct token *middle = low + (high - low) / 2;
		if (middle->line < line)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static const struct token *skip_layout(const struct token *token, const struct token *end)
{
	while (token < end && token_is_any(token, "( ) { } , ;"))
		token++;
	return token;
}

/* Other names, words or layout change nothing that a twin could lack. */
static bool changes_logic(const struct token *old, const struct token *old_end,
			  const struct token *now, const struct token *now_end)
{
	for (;; old++, now++) {
		old = skip_layout(old, old_end);
		now = skip_layout(now, now_end);
		if (old == old_end || now == now_end)
			return old != old_end || now != now_end;
		if (token_shape(old) != token_shape(now) ||
		    (old->kind == TOKEN_NUMBER && !tokens_equal(old, now)))
			return true;
	}
}

/* One line that raises, wraps or logs an error with a text. */
static bool is_message(const struct token *first, const struct token *end)
{
	return first < end && first->line == end[-1].line &&
	       pattern_count("(?i)\\A(?:return (?:\\w+, )*|raise |throw new )?[\\w.$>-]*"
			     "(?:error|exception|log)[\\w.>-]*\\(.*[\"']",
			     first->text, (size_t)(end[-1].text - first->text));
}

static bool has_same_parameters(const struct definition *a, const struct definition *b)
{
	return a->parameters.len == b->parameters.len && a->required == b->required;
}

static uint32_t count_edited_lines(const struct change *change, const struct definition *before,
				   const struct definition *after)
{
	uint32_t removed = 0, added = 0;
	for (uint32_t line = before->line; line <= before->end_line; line++)
		removed += change_removes(change, line, line);
	for (uint32_t line = after->line; line <= after->end_line; line++)
		added += change_adds(change, line, line);
	return MAX_OF(removed, added);
}

static bool read_mend(struct source *old, const struct line_span *edit, struct mend *mend)
{
	struct source *now = source_counterpart(old);
	const struct token *first = first_on_line(source_tokens(old), edit->old_start),
			   *end = first_on_line(source_tokens(old),
						edit->old_start + edit->old_count),
			   *new_first = first_on_line(source_tokens(now), edit->new_start),
			   *new_end = first_on_line(source_tokens(now),
						    edit->new_start + edit->new_count);
	if (MAX_OF(edit->old_count, edit->new_count) > MAX_EDITED_LINES ||
	    first == source_tokens(old)->first || !changes_logic(first, end, new_first, new_end) ||
	    (is_message(first, end) && is_message(new_first, new_end)))
		return false;
	const struct definition *before = outline_function_at(source_outline(old), first[-1].text);
	const struct definition *after =
		before ? outline_find(source_outline(now), before->owner, before->name, NULL)
		       : NULL;
	while (after && after->end_line < edit->new_start - 1)
		after = outline_find(source_outline(now), before->owner, before->name, after);
	*mend = (struct mend){before, after, first, end,
			      new_first < new_end ? new_first->line : edit->new_start};
	return after && after->line < edit->new_start && mend->line <= after->end_line &&
	       has_same_parameters(before, after) &&
	       count_edited_lines(source_change(old), before, after) <= MAX_EDITED_LINES &&
	       !is_in_inline_test(now, after->name_at);
}

static void list_mends(struct source *old, mends *out)
{
	const struct change *change = source_change(old);
	for (size_t i = 0; i < change->edit_count && i < MAX_MENDS; i++) {
		struct mend mend = {0};
		if (read_mend(old, &change->edits[i], &mend))
			vec_push(out, mend);
	}
}

/* What find_in_twin needs at the least. */
static struct stretch stretch_of(struct fresh_file file, const struct definition *function)
{
	const struct tokens *tokens = source_tokens(file.source);
	uint32_t start = (uint32_t)(tokens_at(tokens, function->name_at) - tokens->first),
		 end = (uint32_t)(tokens_at(tokens, function->end) - tokens->first);
	uint32_t whole = MAX_OF((end - start) * WHOLE_PERCENT / 100, MIN_FUNCTION_TOKENS);
	return (struct stretch){file, start, end, MIN_OF(whole, MIN_BLOCK_TOKENS), 1};
}

void mends_find(const sources *changed, fresh_files *out, stretches *sought)
{
	vec_each (file, changed) {
		struct source *old = source_counterpart(*file);
		auto_vec mends found = {0};
		if (source_is_production(*file) && source_is(old, source_language(*file)->family))
			list_mends(old, &found);
		if (!found.len)
			continue;
		const struct tokens *tokens = source_tokens(old);
		ptrdiff_t count = tokens->end - tokens->first;
		bool *near = arena_alloc(&old->view->index->arena, (size_t)count);
		vec_each (mend, &found) {
			ptrdiff_t at = mend->first - tokens->first;
			for (ptrdiff_t i = MAX_OF(at - CLONE_WINDOW, 0);
			     i < MIN_OF(at + CLONE_WINDOW, count); i++)
				near[i] = true;
			if (mend == found.items || mend->before != mend[-1].before)
				vec_push(sought,
					 stretch_of((struct fresh_file){old, near}, mend->before));
		}
		vec_push(out, (struct fresh_file){old, near});
	}
}

/* Variables may have other names, but it must call the same things with the same values. */
static bool says_the_same(const struct token *first, const struct token *end,
			  const struct token *twin, const struct mend *mend)
{
	ptrdiff_t different = 0;
	for (const struct token *token = first; token < end; token++, twin++) {
		bool is_variable = token->kind == TOKEN_NAME && !token_is_member(token) &&
				   !token_is(token + 1, "(") &&
				   (*token->text > 'Z' || *token->text == '$');
		if (is_variable || token->text == mend->before->name_at ||
		    tokens_equal(token, twin))
			continue;
		if (mend->first <= token && token < mend->end)
			return false;
		different +=
			token->kind == TOKEN_NAME ? TOKENS_PER_OTHER_CALL : TOKENS_PER_OTHER_VALUE;
	}
	return different <= end - first;
}

/* Where the clone has what was mended, or NULL if it is no twin. */
static const struct token *find_in_twin(const struct mend *mend, const struct clone *clone)
{
	const struct tokens *tokens = source_tokens(clone->copy);
	const struct token *start = tokens_at(tokens, mend->before->name_at),
			   *stop = tokens_at(tokens, mend->before->end);
	const struct token *origin = tokens->first + clone->copy_start;
	const struct token *first = MAX_OF(start, origin), *end = MIN_OF(stop, origin + clone->len);
	bool is_whole = (end - first) * 100 >= (stop - start) * WHOLE_PERCENT;
	ptrdiff_t context = is_whole ? 0 : MIN_CONTEXT_TOKENS;
	if (end - first < (is_whole ? MIN_FUNCTION_TOKENS : MIN_BLOCK_TOKENS) ||
	    mend->first - first < context || end - mend->end < context)
		return NULL;
	const struct token *twin =
		source_tokens(clone->original)->first + clone->original_start + (first - origin);
	/* A short function that gains lines is a stub being filled in. */
	if (mend->first == mend->end && end - first < MIN_GROWN_TOKENS)
		return NULL;
	const struct change *change = source_change(clone->original);
	if ((change && change_adds(change, twin->line, twin[end - first - 1].line)) ||
	    !says_the_same(first, end, twin, mend))
		return NULL;
	return twin + MIN_OF(mend->first - first, end - first - 1);
}

/* What the change itself brings in belongs to a feature, which the twin need not have. */
static bool uses_new_member(struct source *old, const struct mend *mend)
{
	struct source *now = source_counterpart(old);
	const struct tokens *tokens = source_tokens(now);
	for (const struct token *token = tokens_at(tokens, mend->after->start);
	     token < tokens->end && token->text < mend->after->end; token++) {
		if (token->kind != TOKEN_NAME ||
		    !change_adds(source_change(now), token->line, token->line))
			continue;
		const char *name = token_copy(now->view->index, token);
		if (find_word(source_text(old), source_size(old), name))
			continue;
		for (const struct occurrence *at = occurrences_of(now, name); at; at = at->next)
			if (tokens_equal(at->token, token) &&
			    !source_token_is_import(now, at->token) &&
			    (at->token->text < mend->after->start ||
			     at->token->text >= mend->after->end))
				return true;
	}
	return false;
}

/* One shape over another table or form, whose fields need not be the same. */
static bool has_other_subject(const struct clone *clone, const struct definition *function)
{
	const struct token *token = source_tokens(clone->copy)->first + clone->copy_start,
			   *twin = source_tokens(clone->original)->first + clone->original_start;
	size_t different = 0;
	for (const struct token *end = token + clone->len; token < end; token++, twin++)
		different += token->kind == TOKEN_STRING && token->text >= function->start &&
			     token->text < function->end && !tokens_equal(token, twin);
	return different > MAX_OTHER_STRINGS;
}

static bool holds(const struct token *first, const struct token *end, const struct token *sought)
{
	while (first < end && !tokens_equal(first, sought))
		first++;
	return first < end;
}

/* Whether the function's parameters name a type that the twin never does. */
static bool takes_other_type(struct source *old, const struct definition *function,
			     const struct token *twin, const struct token *twin_end)
{
	const struct token *open = tokens_at(source_tokens(old), function->name_at) + 1;
	const struct token *close = token_is(open, "(") ? token_closer(open) : open;
	for (const struct token *token = open; token < close; token++)
		if (token->kind == TOKEN_NAME && isupper((unsigned char)*token->text) &&
		    !holds(twin, twin_end, token))
			return true;
	return false;
}

/* The edit reads another member of a type that the twin does not take. */
static bool follows_own_type(struct source *old, const struct mend *mend, struct source *file,
			     const struct definition *twin)
{
	struct source *now = source_counterpart(old);
	const struct token *first = tokens_at(source_tokens(file), twin->name_at),
			   *end = tokens_at(source_tokens(file), twin->end);
	if (!takes_other_type(old, mend->before, first, end))
		return false;
	for (const struct token *token = first_on_line(source_tokens(now), mend->line);
	     token->kind != TOKEN_END && token->line == mend->line; token++)
		if (token_is_member(token) && !holds(first, end, token))
			return true;
	return false;
}

static void check_mend(struct source *old, const struct mend *mend, const clones *all,
		       struct causes *causes)
{
	struct index *index = old->view->index;
	struct source *now = source_counterpart(old);
	const char *title = definition_title(index, mend->after);
	auto_finding struct finding finding =
		remark("bloat/half-changed-copy", SEVERITY_LOW, now, mend->line, 0, title);
	for (size_t i = clones_first_of(all, old); i < all->len && all->items[i].copy == old; i++) {
		struct source *file = all->items[i].original;
		const struct token *place = find_in_twin(mend, &all->items[i]);
		const struct definition *twin =
			place ? outline_function_at(source_outline(file), place->text) : NULL;
		if (!twin || twin == mend->after || is_in_inline_test(file, place->text))
			continue;
		if (!has_other_subject(&all->items[i], mend->before) &&
		    !follows_own_type(old, mend, file, twin))
			finding.severity = SEVERITY_MEDIUM;
		if (!finding.message)
			finding.message = xformat(
				"`%s` changes here, but its copy `%s` in `%s:%u` stays as it was.",
				title, definition_title(index, twin), file->path, place->line);
		finding_add_evidence(&finding, file->path, place->line, "the unchanged copy");
	}
	if (!finding.message || uses_new_member(old, mend))
		return;
	finding.fix = xstrdup("Make the same change there, or have one call the other.");
	causes_add(causes, finding.evidence.items[0].path, &finding, NULL);
	finding = (struct finding){0};
}

void mends_check_twins(struct source *old, const clones *all)
{
	auto_vec mends found = {0};
	struct causes causes = {0};
	list_mends(old, &found);
	vec_each (mend, &found)
		check_mend(old, mend, all, &causes);
	causes_send(old->view->index, &causes);
}
