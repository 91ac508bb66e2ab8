#include "agents/bloat/copies.h"

#include <ctype.h>

#include "agents/bloat/stretches.h"

#define MIN_FUNCTION_TOKENS 40
#define MIN_FUNCTION_LINES 5
#define MIN_TERSE_BLOCK_TOKENS 55 /* in languages without braces */
#define MIN_BLOCK_LINES 8
#define MIN_BRANCHLESS_CALLS 5
#define MIN_BRANCHES_OUTSIDE_FUNCTIONS 2
#define MIN_FRESH_PERCENT 70
/* In a short function, a few different tokens are what it is for. */
#define WHOLE_SHORT_PERCENT 95
#define WHOLE_PERCENT 85
/* In one file. More would add nothing to its finding. */
#define MAX_COPIES 2000
#define MAX_TRIVIAL_STRING 12 /* bytes, as of a separator */

struct measure {
	struct copy copy;
	struct map forward, backward, shapes;
};

static bool maps_to(struct map *map, const struct token *from, const struct token *to)
{
	struct map_entry *entry = map_insert(map, from->text, from->len);
	bool consistent = !entry->value || tokens_equal(entry->value, to);
	entry->value = (void *)to;
	return consistent;
}

static bool is_branch(const struct token *token)
{
	return token->kind == TOKEN_KEYWORD &&
	       token_is_any(
		       token,
		       "if elif elsif elseif unless for foreach while loop match switch try do");
}

/* Of a name: it is a function's, a member's or a type's. */
static bool is_call(const struct token *token)
{
	return token_is(token + 1, "(") || token_is(token - 1, ".") ||
	       (isupper((unsigned char)token->text[0]) && islower((unsigned char)token->text[1]));
}

static uint32_t least_block(struct source *source)
{
	return source_conventions(source)->is_terse ? MIN_TERSE_BLOCK_TOKENS : MIN_BLOCK_TOKENS;
}

static void measure_pair(struct measure *measure, const struct token *a, const struct token *b)
{
	struct copy *copy = &measure->copy;
	copy->tokens++;
	copy->fresh += copy->file->fresh[a - source_tokens(copy->file->source)->first];
	copy->statements += a->starts_line;
	copy->worded_lines += a->starts_line && a->kind != TOKEN_PUNCTUATION;
	copy->jumps += token_is(a, "goto");
	copy->branches += is_branch(a);
	uint32_t run[] = {token_shape(a),     token_shape(a - 1), token_shape(a - 2),
			  token_shape(a - 3), token_shape(a - 4), token_shape(a - 5)};
	map_insert(&measure->shapes, run, sizeof(run));
	copy->other_strings +=
		a->kind == TOKEN_STRING && a->len > MAX_TRIVIAL_STRING && !tokens_equal(a, b);
	copy->other_numbers += a->kind == TOKEN_NUMBER && !tokens_equal(a, b);
	if (a->kind != TOKEN_NAME)
		return;
	bool is_defined = copy->function && token_is(a, copy->function->name);
	copy->wraps_namesake |= is_defined && token_is_member(a) &&
				!token_is_any(a - 2, "self this $this") && !tokens_equal(a, b);
	if (!is_defined && is_call(a)) {
		copy->calls++;
		copy->same_calls += tokens_equal(a, b);
	} else if (!is_defined) {
		copy->names++;
		copy->renamed += !tokens_equal(a, b);
		bool forward = maps_to(&measure->forward, a, b),
		     backward = maps_to(&measure->backward, b, a);
		copy->inconsistent += !forward || !backward;
	}
}

static void measure_release(struct measure *measure)
{
	map_release(&measure->forward);
	map_release(&measure->backward);
	map_release(&measure->shapes);
}

/* Measures the tokens of a chain of clones that lie from `first` up to `end`. */
static struct copy measure_chain(struct copy blank, const struct clone *const *chain, size_t count,
				 const struct token *first, const struct token *end)
{
	__attribute__((cleanup(measure_release))) struct measure measure = {.copy = blank};
	struct copy *copy = &measure.copy;
	for (size_t i = 0; i < count; i++) {
		const struct token *a = source_tokens(chain[i]->copy)->first + chain[i]->copy_start;
		const struct token *b =
			source_tokens(chain[i]->original)->first + chain[i]->original_start;
		for (ptrdiff_t n = MAX_OF(first - a, 0); n < chain[i]->len && a + n < end; n++) {
			if (copy->last && a + n <= copy->last)
				continue;
			copy->original_first = copy->first ? copy->original_first : b + n;
			copy->first = copy->first ? copy->first : a + n;
			copy->last = a + n;
			copy->original_last = b + n;
			measure_pair(&measure, a + n, b + n);
		}
	}
	copy->shapes = (uint32_t)measure.shapes.entries.len;
	size_t percent = copy->tokens < MIN_BLOCK_TOKENS ? WHOLE_SHORT_PERCENT : WHOLE_PERCENT;
	copy->whole = copy->function && copy->tokens * 100 >= (size_t)(end - first) * percent;
	return *copy;
}

static bool overlaps_itself(const struct copy *copy)
{
	return copy->original == copy->file->source && copy->first <= copy->original_last &&
	       copy->original_first <= copy->last;
}

static bool is_substantial(const struct copy *copy)
{
	if (copy->tokens < (copy->whole ? MIN_FUNCTION_TOKENS : least_block(copy->original)) ||
	    copy->statements < (copy->whole ? MIN_FUNCTION_LINES : MIN_BLOCK_LINES))
		return false;
	if (copy->fresh * 100 < copy->tokens * MIN_FRESH_PERCENT || overlaps_itself(copy) ||
	    copy->shapes * 2 < MIN_OF(copy->tokens, 300))
		return false;
	/* A few calls that each jump to the clean-up look alike all over a C project. */
	if (!copy->whole && copy->jumps && copy->tokens < MEDIUM_BLOCK_TOKENS)
		return false;
	if (copy->inconsistent * 100 > copy->names * 12)
		return false;
	/* Without branches it is wiring or data, unless it does the very same things. */
	if (!copy->branches)
		return copy->function && copy->calls >= MIN_BRANCHLESS_CALLS &&
		       copy->same_calls * 10 >= copy->calls * (copy->whole ? 8 : 10) &&
		       copy->tokens >= (copy->whole ? MEDIUM_FUNCTION_TOKENS : MIN_BLOCK_TOKENS);
	if (!copy->function && copy->branches < MIN_BRANCHES_OUTSIDE_FUNCTIONS)
		return false;
	bool does_the_same = copy->same_calls * 100 >= copy->calls * (copy->whole ? 70 : 85);
	return does_the_same ||
	       (copy->whole && copy->branches >= 2 && !copy->inconsistent && copy->tokens >= 60);
}

/* What is_substantial needs at the least, as far as the copy's side alone can tell. */
static void add_stretch(const struct fresh_file *file, const struct token *first,
			const struct token *end, bool is_function, stretches *out)
{
	const struct token *origin = source_tokens(file->source)->first;
	uint32_t branches = 0, calls = 0, fresh = 0, least = least_block(file->source);
	for (const struct token *token = first; token < end; token++) {
		branches += is_branch(token);
		calls += token->kind == TOKEN_NAME && is_call(token);
		fresh += file->fresh[token - origin];
	}
	if (is_function ? !branches && calls < MIN_BRANCHLESS_CALLS
			: branches < MIN_BRANCHES_OUTSIDE_FUNCTIONS)
		return;
	uint32_t len = (uint32_t)(end - first), whole = len * WHOLE_SHORT_PERCENT / 100;
	least = is_function ? MIN_OF(least, MAX_OF(whole, MIN_FUNCTION_TOKENS)) : least;
	uint32_t least_fresh = least * MIN_FRESH_PERCENT / 100;
	if (len >= least && fresh >= least_fresh)
		vec_push(out, (struct stretch){*file, (uint32_t)(first - origin),
					       (uint32_t)(end - origin), least, least_fresh});
}

void copies_list_stretches(const struct fresh_file *file, stretches *out)
{
	const struct tokens *tokens = source_tokens(file->source);
	const struct token *at = tokens->first;
	vec_each (function, &source_outline(file->source)->functions) {
		if ((*function)->bodiless)
			continue;
		const struct token *first = tokens_at(tokens, (*function)->start);
		add_stretch(file, at, first, false, out);
		at = tokens_at(tokens, (*function)->end);
		add_stretch(file, first, at, true, out);
	}
	add_stretch(file, at, tokens->end, false, out);
}

static void judge_chain(const struct fresh_file *file, const struct clone *const *chain,
			size_t count, copies *out)
{
	const struct tokens *tokens = source_tokens(file->source);
	const struct token *at = tokens->first + chain[0]->copy_start;
	const struct token *end =
		tokens->first + chain[count - 1]->copy_start + chain[count - 1]->len;
	if (end - at < MIN_FUNCTION_TOKENS)
		return;
	const struct outline *outline = source_outline(file->source);
	while (at < end && out->len < MAX_COPIES) {
		const struct definition *function = outline_function_from(outline, at->text);
		while (function && function->bodiless && function->start < end[-1].text)
			function = outline_function_from(outline, function->end);
		const struct token *bounds[] = {at,
						function ? tokens_at(tokens, function->start) : end,
						function ? tokens_at(tokens, function->end) : end};
		for (int inside = 0; inside < 2; inside++) {
			if (MIN_OF(bounds[inside + 1], end) - MAX_OF(bounds[inside], at) <
			    MIN_FUNCTION_TOKENS)
				continue;
			struct copy blank = {.file = file,
					     .original = chain[0]->original,
					     .function = inside ? function : NULL};
			struct copy copy = measure_chain(blank, chain, count, bounds[inside],
							 bounds[inside + 1]);
			if (is_substantial(&copy))
				vec_push(out, copy);
		}
		at = MAX_OF(bounds[2], at + 1);
	}
}

static bool continues(const struct clone *a, const struct clone *b)
{
	int64_t gap = (int64_t)b->copy_start - a->copy_start - a->len,
		original_gap = (int64_t)b->original_start - a->original_start - a->len;
	return b->copy_start + b->len > a->copy_start + a->len &&
	       MIN_OF(gap, original_gap) > -CLONE_WINDOW / 2 &&
	       MAX_OF(gap, original_gap) <= MAX_GAP_TOKENS;
}

/* The clones from `first` up to `end` share their copy's and their original's file. */
static void judge_clones(const struct fresh_file *file, const struct clone *first,
			 const struct clone *end, copies *out)
{
	auto_free bool *chained = xcalloc((size_t)(end - first), sizeof(bool));
	for (const struct clone *clone = first; clone < end; clone++) {
		if (chained[clone - first])
			continue;
		auto_vec VEC(const struct clone *) chain = {0};
		const struct clone *last = *vec_push(&chain, clone);
		for (const struct clone *next = clone + 1;
		     next < end &&
		     next->copy_start <= last->copy_start + last->len + MAX_GAP_TOKENS;
		     next++) {
			if (!chained[next - first] && continues(last, next)) {
				chained[next - first] = true;
				last = *vec_push(&chain, next);
			}
		}
		judge_chain(file, chain.items, chain.len, out);
	}
}

void copies_find(const struct fresh_file *file, const clones *all, copies *out)
{
	size_t next = clones_first_of(all, file->source);
	while (next < all->len && all->items[next].copy == file->source) {
		size_t first = next;
		while (next < all->len && all->items[next].copy == file->source &&
		       all->items[next].original == all->items[first].original)
			next++;
		judge_clones(file, &all->items[first], &all->items[next], out);
	}
}
