/* Decides which clones are copies that a reader would want to hear of. */
#include <ctype.h>
#include <inttypes.h>

#include "agents/bloat/checks.h"
#include "agents/bloat/clones.h"
#include "agents/job/hash.h"

#define MIN_FUNCTION_TOKENS 40
#define MIN_FUNCTION_LINES 5
#define MIN_BLOCK_TOKENS 70
#define MIN_TERSE_BLOCK_TOKENS 55 /* in languages without braces */
#define MIN_BLOCK_LINES 8
#define MEDIUM_FUNCTION_TOKENS 45
#define MEDIUM_BLOCK_TOKENS 110
#define MEDIUM_RENAMED_LINES 7
#define MAX_ACCESSOR_LINES 6
#define MIN_SET_SIZE 3
/* Clones this close together on both sides are one copy with an edit in it. */
#define MAX_GAP_TOKENS 40

/* The part of some clones that lies in one function, or between two. */
struct copy {
	const struct fresh_file *file;
	struct source *original;
	const struct definition *function; /* or NULL */
	const struct token *first, *last, *original_first, *original_last;
	uint32_t tokens, fresh, branches, statements, jumps;
	uint32_t worded_lines, renamed;
	uint32_t names, inconsistent; /* renamed in two ways */
	uint32_t calls, same_calls;   /* with members and types: the names that say what it does */
	uint32_t shapes;              /* distinct runs of a few tokens; a table has hardly any */
	bool whole;
};

typedef VEC(struct copy) copies;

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

static void measure_pair(struct measure *measure, const struct token *a, const struct token *b)
{
	struct copy *copy = &measure->copy;
	copy->tokens++;
	copy->fresh += copy->file->fresh[a - source_tokens(copy->file->source)->first];
	copy->statements += a->starts_line;
	copy->worded_lines += a->starts_line && a->kind != TOKEN_PUNCTUATION;
	copy->jumps += token_is(a, "goto");
	copy->branches +=
		a->kind == TOKEN_KEYWORD &&
		token_is_any(
			a,
			"if elif elsif elseif unless for foreach while loop match switch try do");
	uint32_t run[] = {token_shape(a),     token_shape(a - 1), token_shape(a - 2),
			  token_shape(a - 3), token_shape(a - 4), token_shape(a - 5)};
	map_insert(&measure->shapes, run, sizeof(run));
	if (a->kind != TOKEN_NAME)
		return;
	bool is_defined = copy->function && token_is(a, copy->function->name);
	bool is_type = isupper((unsigned char)a->text[0]) && islower((unsigned char)a->text[1]);
	if (!is_defined && (token_is(a + 1, "(") || token_is(a - 1, ".") || is_type)) {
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
	/* In a short function, a few different tokens are what it is for. */
	copy->whole = copy->function &&
		      copy->tokens * 100 >=
			      (size_t)(end - first) * (copy->tokens < MIN_BLOCK_TOKENS ? 95 : 85);
	return *copy;
}

static bool overlaps_itself(const struct copy *copy)
{
	return copy->original == copy->file->source && copy->first <= copy->original_last &&
	       copy->original_first <= copy->last;
}

static bool is_substantial(const struct copy *copy)
{
	bool terse = source_conventions(copy->original)->is_terse;
	uint32_t least_block = terse ? MIN_TERSE_BLOCK_TOKENS : MIN_BLOCK_TOKENS;
	if (copy->tokens < (copy->whole ? MIN_FUNCTION_TOKENS : least_block) ||
	    copy->statements < (copy->whole ? MIN_FUNCTION_LINES : MIN_BLOCK_LINES))
		return false;
	if (copy->fresh * 10 < copy->tokens * 7 || overlaps_itself(copy) ||
	    copy->shapes * 2 < MIN_OF(copy->tokens, 300))
		return false;
	/* A few calls that each jump to the clean-up look alike all over a C project. */
	if (!copy->whole && copy->jumps && copy->tokens < MEDIUM_BLOCK_TOKENS)
		return false;
	if (copy->inconsistent * 100 > copy->names * 12)
		return false;
	/* Without branches it is wiring or data, unless it does the very same things. */
	if (!copy->branches)
		return copy->function && copy->calls >= 5 &&
		       copy->same_calls * 10 >= copy->calls * (copy->whole ? 8 : 10) &&
		       copy->tokens >= (copy->whole ? MEDIUM_FUNCTION_TOKENS : MIN_BLOCK_TOKENS);
	if (!copy->function && copy->branches < 2)
		return false;
	bool does_the_same = copy->same_calls * 100 >= copy->calls * (copy->whole ? 70 : 85);
	return does_the_same ||
	       (copy->whole && copy->branches >= 2 && !copy->inconsistent && copy->tokens >= 60);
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
	for (size_t i = 0; i <= outline->len && at < end; i++) {
		const struct definition *function = i < outline->len ? &outline->items[i] : NULL;
		if (function && (function->kind != DEFINITION_FUNCTION || function->bodiless ||
				 function->end <= at->text))
			continue;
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
		at = bounds[2];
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

static bool original_is_new(const struct copy *copy)
{
	const struct change *change = source_change(copy->original);
	uint32_t added = 0;
	for (const struct token *token = copy->original_first;
	     change && token <= copy->original_last; token++)
		added += change_adds(change, token->line, token->line);
	return added * 2 > copy->original_last - copy->original_first;
}

/* One function for each platform, of which a build has only one. */
static bool are_alternatives(const struct copy *copy, const struct definition *original)
{
	if (!copy->function || !original || !text_equal(copy->function->name, original->name) ||
	    !text_equal(copy->function->owner, original->owner))
		return false;
	if (copy->original == copy->file->source)
		return true;
	if (source_conventions(copy->original)->sharing == SHARED_IN_FOLDER)
		return text_equal(source_folder(copy->original), source_folder(copy->file->source));
	return source_conventions(copy->original)->has_preprocessor &&
	       original->visibility == VISIBILITY_PUBLIC;
}

/* Hooks that every class or module spells out for itself. */
static bool is_boilerplate(const struct copy *copy)
{
	if (copy->function && text_equal(copy->function->name, "__getattr__"))
		return true;
	return copy->function &&
	       words_contain("equals hashCode toString __eq__ __repr__ __init__ __construct "
			     "constructor initialize fmt operator==",
			     copy->function->name) &&
	       copy->same_calls < copy->calls;
}

/* One more of a row of short accessors that differ in a type is the house style. */
static bool is_one_of_a_set(const struct copy *copy, const copies *found)
{
	if (copy->tokens >= MIN_BLOCK_TOKENS || copy->statements > MAX_ACCESSOR_LINES)
		return false;
	size_t alike = 0;
	vec_each (other, found)
		alike += other->function == copy->function;
	return alike >= MIN_SET_SIZE;
}

static int best_first(const void *left, const void *right)
{
	const struct copy *a = left, *b = right;
	int64_t order = (int64_t)(b->tokens + b->same_calls) - (a->tokens + a->same_calls);
	if (!order)
		order = original_is_new(a) - original_is_new(b);
	if (!order)
		order = a->original != b->original ? a->original - b->original
						   : a->original_first - b->original_first;
	return order ? (order > 0) - (order < 0) : (a->first > b->first) - (a->first < b->first);
}

static void report(struct index *index, const struct copy *copy, const struct definition *original)
{
	uint64_t hash = HASH_START;
	for (const struct token *token = copy->first; !copy->whole && token <= copy->last; token++)
		hash = hash_add(hash, token->text, token->len);
	const char *title = copy->function ? definition_title(index, copy->function) : "";
	auto_free char *subject = xformat("%s %016" PRIx64, title, hash);
	/* A few lines over other tables or types are hardly worth sharing. */
	bool differs = copy->same_calls < copy->calls ||
		       (copy->renamed && copy->worded_lines < MEDIUM_RENAMED_LINES);
	uint32_t least = differs ? MIN_BLOCK_TOKENS : MEDIUM_FUNCTION_TOKENS;
	bool large = copy->tokens >= (copy->whole ? least : MEDIUM_BLOCK_TOKENS);
	struct finding finding =
		remark("bloat/duplicate", large ? SEVERITY_MEDIUM : SEVERITY_LOW,
		       copy->file->source, copy->first->line, copy->last->line, subject);

	const char *path = copy->original->path,
		   *callee = original ? definition_title(index, original) : NULL;
	uint32_t line = copy->original_first->line,
		 lines = copy->last->line - copy->first->line + 1;
	bool is_all_of_it = original && (copy->original_last->line - line + 1) * 10 >=
						(original->end_line - original->line + 1) * 8;
	auto_free char *what = copy->whole ? xformat("`%s` repeats", title)
					   : xformat("These %" PRIu32 " lines repeat", lines);
	if (callee)
		finding.message = xformat("%s %s`%s` in `%s:%" PRIu32 "`.", what,
					  is_all_of_it ? "" : "part of ", callee, path, line);
	else
		finding.message = xformat("%s the code at `%s:%" PRIu32 "`.", what, path, line);
	if (is_all_of_it)
		finding.fix = xformat("Call `%s` instead, passing in whatever differs.", callee);
	else
		finding.fix = xstrdup(
			"Move the shared lines into one function, and call it from both places.");
	finding_add_evidence(&finding, path, line, "the original");
	remark_send(index, &finding);
}

static void report_best(struct index *index, copies *found)
{
	vec_sort(found, best_first);
	auto_vec VEC(const struct copy *) reported = {0};
	vec_each (copy, found) {
		/* Of two new copies, the first is the original. */
		bool comes_first = copy->original == copy->file->source
					   ? copy->first < copy->original_first
					   : copy->file->source < copy->original;
		bool skip = (comes_first && original_is_new(copy)) || is_boilerplate(copy) ||
			    is_one_of_a_set(copy, found);
		vec_each (earlier, &reported)
			skip |= (*earlier)->first <= copy->last && copy->first <= (*earlier)->last;
		if (skip)
			continue;
		const struct token *middle =
			copy->original_first + (copy->original_last - copy->original_first) / 2;
		const struct definition *original =
			outline_function_at(source_outline(copy->original), middle->text);
		vec_push(&reported, copy);
		if (!are_alternatives(copy, original))
			report(index, copy, original);
	}
}

void check_duplicates(struct index *index, const sources *changed)
{
	auto_vec fresh_files files = {0};
	auto_vec clones all = {0};
	clones_find_fresh(index, changed, &files);
	clones_find(index, &files, &all);

	size_t next = 0;
	vec_each (file, &files) {
		auto_vec copies found = {0};
		while (next < all.len && all.items[next].copy == file->source) {
			size_t first = next;
			while (next < all.len && all.items[next].copy == file->source &&
			       all.items[next].original == all.items[first].original)
				next++;
			judge_clones(file, &all.items[first], &all.items[next], &found);
		}
		report_best(index, &found);
	}
}
