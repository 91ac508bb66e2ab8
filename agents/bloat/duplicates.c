/* Reports the copies that a reader would want to hear of, a family at a time. */
#include <inttypes.h>

#include "agents/bloat/checks.h"
#include "agents/bloat/copies.h"
#include "agents/bloat/inline_suites.h"
#include "agents/bloat/liveness.h"
#include "agents/bloat/mends.h"
#include "agents/ecosystem/layout.h"
#include "agents/job/hash.h"

#define MEDIUM_RENAMED_LINES 7
#define LONG_TOKENS 200
#define LONG_LINES 25
#define MAX_ACCESSOR_LINES 6
#define MIN_SET_SIZE 3

/* A copy, against the original that it is most like. */
struct verdict {
	struct copy copy;
	const struct definition *original; /* or NULL */
	enum severity severity;
};

typedef VEC(struct verdict) verdicts;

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

/* TypeScript, and what its compiler wrote beside it. */
static bool is_compiled_twin(const struct copy *copy)
{
	struct source *a = copy->file->source, *b = copy->original;
	return source_language(a)->erases_unused_imports !=
		       source_language(b)->erases_unused_imports &&
	       text_equal(source_folder(a), source_folder(b)) &&
	       text_equal(source_stem(a), source_stem(b));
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

/* How often the code that starts at a token is found elsewhere. */
struct tally {
	uint32_t originals;
	uint32_t old_files; /* other ones, that had it before the change */
	const struct source *last_file;
	bool reported;
};

/* One more of a row of short accessors that differ in a type is the house style. */
static bool is_one_of_a_set(const struct copy *copy, const struct tally *tally)
{
	return copy->tokens < MIN_BLOCK_TOKENS && copy->statements <= MAX_ACCESSOR_LINES &&
	       tally->originals >= MIN_SET_SIZE;
}

static bool covers_original(const struct copy *copy, const struct definition *original)
{
	return original && (copy->original_last->line - copy->original_first->line + 1) * 10 >=
				   (original->end_line - original->line + 1) * 8;
}

static bool have_same_text(const struct definition *a, const struct definition *b)
{
	return b && a->end - a->start == b->end - b->start &&
	       !memcmp(a->start, b->start, (size_t)(a->end - a->start));
}

static bool has_call_unknown_to(const struct token *first, const struct token *last,
				const struct token *other_first, const struct token *other_last)
{
	auto_map struct map known = {0};
	for (const struct token *token = other_first; token <= other_last; token++)
		map_insert(&known, token->text, token->len);
	const struct token *body = first;
	while (body < last && !token_is(body, "("))
		body++;
	for (const struct token *token = body; token <= last; token++)
		if (token->kind == TOKEN_NAME && token_is(token + 1, "(") &&
		    !map_find(&known, token->text, token->len))
			return true;
	return false;
}

/* Between the shared lines each makes calls of its own, or each file has its own function of a name
 * that both call. What is alike is then only the project's frame for such code. */
static bool calls_other_code(const struct copy *copy)
{
	struct source *from = copy->file->source, *to = copy->original;
	for (const struct token *token = copy->first; from != to && token <= copy->last; token++) {
		if (token->kind != TOKEN_NAME || !token_is(token + 1, "(") ||
		    token_is_member(token) ||
		    (copy->function && token_is(token, copy->function->name)))
			continue;
		auto_free char *name = xmemdup(token->text, token->len);
		const struct definition *own = outline_find(source_outline(from), NULL, name, NULL);
		if (own && own->kind == DEFINITION_FUNCTION &&
		    !have_same_text(own, outline_find(source_outline(to), NULL, name, NULL)))
			return true;
	}
	return has_call_unknown_to(copy->first, copy->last, copy->original_first,
				   copy->original_last) &&
	       has_call_unknown_to(copy->original_first, copy->original_last, copy->first,
				   copy->last);
}

static bool could_call(const struct copy *copy, const struct definition *original)
{
	if (!covers_original(copy, original) || copy->same_calls < copy->calls ||
	    copy->wraps_namesake || (original->nested && copy->original != copy->file->source))
		return false;
	struct source *from = copy->file->source, *to = copy->original;
	bool same_owner = copy->function && text_equal(copy->function->owner, original->owner);
	bool same_folder = text_equal(source_folder(from), source_folder(to));
	if (original->owner && !original->is_static && !(same_owner && same_folder))
		return false;
	/* With another query or other values, it is a variant that no call would give. */
	if (copy->other_strings || (copy->other_numbers && from == to))
		return false;
	if (calls_other_code(copy))
		return false;
	if (from == to)
		return true;
	enum family family = source_language(from)->family;
	if (view_package_of(from->view, family, from->path) !=
		    view_package_of(to->view, family, to->path) &&
	    !source_is_published(to))
		return false;
	return original->visibility == VISIBILITY_PACKAGE
		       ? same_folder
		       : !definition_is_file_local(to, original) &&
				 (original->visibility == VISIBILITY_PUBLIC || !original->owner);
}

/* Drivers, pages and plug-ins: each has the same file or the same method, by design. */
static bool are_parallel(const struct copy *copy, const struct definition *original)
{
	struct source *a = copy->file->source, *b = copy->original;
	struct index *index = a->view->index;
	if (a == b)
		return false;
	bool same_name =
		copy->function && original && text_equal(copy->function->name, original->name);
	bool are_cousins =
		text_equal(path_up(index, source_folder(a)), path_up(index, source_folder(b)));
	if (text_equal(source_folder(a), source_folder(b)))
		return same_name && original->owner;
	return are_cousins && (text_equal(path_name(a->path), path_name(b->path)) ||
			       (same_name && original->owner));
}

static enum severity grade(const struct copy *copy, const struct definition *original,
			   const struct tally *tally)
{
	if (could_call(copy, original)) {
		/* A few lines over other tables or types are hardly worth sharing. */
		bool differs = copy->renamed && copy->worded_lines < MEDIUM_RENAMED_LINES;
		return copy->tokens >= (differs ? MIN_BLOCK_TOKENS : MEDIUM_FUNCTION_TOKENS)
			       ? SEVERITY_MEDIUM
			       : SEVERITY_LOW;
	}
	bool is_long = copy->tokens >= LONG_TOKENS && copy->statements >= LONG_LINES;
	/* Sharing a frame means passing its calls in, which only a far longer one repays. */
	if (is_long && calls_other_code(copy))
		is_long = copy->tokens >= 2 * LONG_TOKENS && copy->statements >= 2 * LONG_LINES;
	return is_long && tally->old_files < 2 && !are_parallel(copy, original) ? SEVERITY_MEDIUM
										: SEVERITY_LOW;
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

static struct finding describe(struct index *index, const struct verdict *verdict)
{
	const struct copy *copy = &verdict->copy;
	const struct definition *original = verdict->original;
	uint64_t hash = HASH_START;
	for (const struct token *token = copy->first; !copy->whole && token <= copy->last; token++)
		hash = hash_add(hash, token->text, token->len);
	const char *title = copy->function ? definition_title(index, copy->function) : "";
	auto_free char *subject = xformat("%s %016" PRIx64, title, hash);
	struct finding finding = remark("bloat/duplicate", verdict->severity, copy->file->source,
					copy->first->line, copy->last->line, subject);

	const char *path = copy->original->path,
		   *callee = original ? definition_title(index, original) : NULL;
	uint32_t line = copy->original_first->line,
		 lines = copy->last->line - copy->first->line + 1;
	bool is_all_of_it = covers_original(copy, original);
	auto_free char *what = copy->whole ? xformat("`%s` repeats", title)
					   : xformat("These %" PRIu32 " lines repeat", lines);
	if (callee)
		finding.message = xformat("%s %s`%s` in `%s:%" PRIu32 "`.", what,
					  is_all_of_it ? "" : "part of ", callee, path, line);
	else
		finding.message = xformat("%s the code at `%s:%" PRIu32 "`.", what, path, line);
	if (could_call(copy, original))
		finding.fix = xformat("Call `%s` instead, passing in whatever differs.", callee);
	else
		finding.fix = xstrdup(
			"Move the shared lines into one function, and call it from both places.");
	finding_add_evidence(&finding, path, line, "the original");
	return finding;
}

/* Two old functions that are rewritten alike, or moved and reformatted, were twins already. */
static bool were_twins(const struct copy *copy)
{
	struct index *index = copy->original->view->index;
	if (!copy->function || !original_is_new(copy))
		return false;
	struct source *old = source_counterpart(copy->file->source);
	if (old)
		return outline_find(source_outline(old), copy->function->owner,
				    copy->function->name, NULL);
	for (const struct source_link *link =
		     view_named(&index->base, path_name(copy->file->source->path));
	     link; link = link->next)
		if (!source_counterpart(link->source) &&
		    find_word(source_text(link->source), source_size(link->source),
			      copy->function->name))
			return true;
	return false;
}

static struct tally *tally_of(struct tally *tallies, const struct copy *copy)
{
	const struct tokens *tokens = source_tokens(copy->file->source);
	return &tallies[(copy->function ? tokens_at(tokens, copy->function->start) : copy->first) -
			tokens->first];
}

/* False if some of its tokens already belong to a reported copy. */
static bool take_tokens(struct tally *tallies, const struct copy *copy)
{
	const struct token *origin = source_tokens(copy->file->source)->first;
	for (const struct token *token = copy->first; token <= copy->last; token++)
		if (tallies[token - origin].reported)
			return false;
	for (const struct token *token = copy->first; token <= copy->last; token++)
		tallies[token - origin].reported = true;
	return true;
}

static void choose_best(struct source *file, copies *found, verdicts *out)
{
	const struct tokens *tokens = source_tokens(file);
	auto_free struct tally *tallies =
		xcalloc((size_t)(tokens->end - tokens->first) + 1, sizeof(*tallies));
	vec_each (copy, found) {
		struct tally *tally = tally_of(tallies, copy);
		tally->originals++;
		tally->old_files += copy->original != file && copy->original != tally->last_file &&
				    !original_is_new(copy);
		tally->last_file = copy->original;
	}
	vec_sort(found, best_first);
	vec_each (copy, found) {
		/* Of two new copies, the first is the original. */
		bool comes_first = copy->original == file ? copy->first < copy->original_first
							  : file < copy->original;
		const struct tally *tally = tally_of(tallies, copy);
		if ((comes_first && original_is_new(copy)) || is_boilerplate(copy) ||
		    is_compiled_twin(copy) || were_twins(copy) || is_one_of_a_set(copy, tally) ||
		    is_in_inline_test(file, copy->last->text) ||
		    is_in_inline_test(copy->original, copy->original_last->text) ||
		    !take_tokens(tallies, copy))
			continue;
		const struct token *middle =
			copy->original_first + (copy->original_last - copy->original_first) / 2;
		const struct definition *original =
			outline_function_at(source_outline(copy->original), middle->text);
		bool is_convention = are_parallel(copy, original) && tally->originals >= 2;
		if (!are_alternatives(copy, original) && !is_convention)
			vec_push(out,
				 (struct verdict){*copy, original, grade(copy, original, tally)});
	}
}

/* Copies are of one family when they share an original, or go between the same two files. */
static const char *family_of(struct index *index, struct map *families,
			     const struct verdict *verdict)
{
	const struct copy *copy = &verdict->copy;
	const char *path = copy->file->source->path;
	const char *keys[] = {
		arena_format(&index->arena, "%s:%u", copy->original->path,
			     verdict->original ? verdict->original->line
					       : copy->original_first->line),
		arena_format(&index->arena, "%s:%u", path,
			     copy->function ? copy->function->line : copy->first->line),
		arena_format(&index->arena, "%s\n%s", path, copy->original->path),
	};
	const char *family = NULL;
	for (size_t i = 0; !family && i < COUNT_OF(keys); i++)
		family = map_get(families, keys[i]);
	family = family ? family : keys[1];
	for (size_t i = 0; i < COUNT_OF(keys); i++)
		map_put(families, keys[i], (void *)family);
	return family;
}

static void report(struct index *index, const verdicts *all)
{
	static const enum severity order[] = {SEVERITY_MEDIUM, SEVERITY_LOW};
	auto_map struct map families = {0};
	struct causes causes = {0};
	for (size_t i = 0; i < COUNT_OF(order); i++) {
		vec_each (verdict, all) {
			if (verdict->severity != order[i])
				continue;
			struct finding finding = describe(index, verdict);
			causes_add(&causes, family_of(index, &families, verdict), &finding, NULL);
		}
	}
	causes_send(index, &causes);
}

void check_duplicates(struct index *index, const sources *changed)
{
	auto_vec fresh_files files = {0};
	auto_vec clones all = {0};
	auto_vec verdicts chosen = {0};
	clones_find_fresh(index, changed, &files);
	size_t fresh = files.len;
	auto_vec stretches sought = {0};
	vec_each (file, &files)
		copies_list_stretches(file, &sought);
	/* One scan of the tree serves both rules. */
	mends_find(changed, &files, &sought);
	clones_find(index, &files, &sought, &all);

	for (size_t i = 0; i < fresh; i++) {
		auto_vec copies found = {0};
		copies_find(&files.items[i], &all, &found);
		choose_best(files.items[i].source, &found, &chosen);
	}
	report(index, &chosen);
	for (size_t i = fresh; i < files.len; i++)
		mends_check_twins(files.items[i].source, &all);
}
