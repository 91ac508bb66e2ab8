#include "agents/bloat/clones.h"

#include "agents/bloat/shapes.h"
#include "agents/code/traits.h"
#include "agents/job/search.h"

#define MULTIPLIER UINT64_C(0x9e3779b97f4a7c15)
#define FILTER_BITS 18
/* A shape that the change repeats more often than this is boilerplate. */
#define MAX_PLACES 12
#define MAX_CLONES 200000
/* A file that repeats one shape matches at every repeat, each time for much of its length. So past
 * a million tokens, its matches may cover it only so many times over. */
#define MAX_MATCHES_PER_TOKEN 16
#define MATCHED_TOKENS_AT_LEAST 1000000

/* A hash of the last CLONE_WINDOW shapes. */
static inline uint64_t roll(uint64_t hash, const struct token *first, const struct token *last,
			    uint64_t weight)
{
	uint32_t outgoing = last - first < CLONE_WINDOW ? 0 : token_shape(last - CLONE_WINDOW);
	return (hash + token_shape(last)) * MULTIPLIER - outgoing * weight;
}

struct windows {
	const struct tokens *tokens;
	const struct token *last;
	uint64_t hash, outgoing_weight;
	uint32_t start;
};

static uint64_t outgoing_weight(void)
{
	uint64_t weight = MULTIPLIER;
	for (int i = 0; i < CLONE_WINDOW; i++)
		weight *= MULTIPLIER;
	return weight;
}

static struct windows windows_of(const struct tokens *tokens)
{
	struct windows windows = {
		.tokens = tokens, .last = tokens->first, .outgoing_weight = outgoing_weight()};
	for (; windows.last < tokens->end && windows.last - tokens->first < CLONE_WINDOW - 1;
	     windows.last++)
		windows.hash = roll(windows.hash, tokens->first, windows.last, 0);
	return windows;
}

static inline bool windows_next(struct windows *windows)
{
	if (windows->last >= windows->tokens->end)
		return false;
	windows->hash = roll(windows->hash, windows->tokens->first, windows->last++,
			     windows->outgoing_weight);
	windows->start = (uint32_t)(windows->last - windows->tokens->first) - CLONE_WINDOW;
	return true;
}

/* Open addressing on a window's hash. */
struct slot {
	uint64_t hash;
	int32_t growth;  /* how many more times the changed files have it than they had */
	uint32_t places; /* the newest place's number + 1 */
};

struct table {
	struct slot *slots;
	size_t mask;
};

static struct table table_for(size_t windows)
{
	size_t size = 1024;
	while (size < windows + windows / 2)
		size *= 2;
	return (struct table){xcalloc(size, sizeof(struct slot)), size - 1};
}

static inline struct slot *table_find(const struct table *table, uint64_t hash)
{
	size_t at = (hash >> 32) & table->mask;
	while (table->slots[at].hash && table->slots[at].hash != hash)
		at = (at + 1) & table->mask;
	return &table->slots[at];
}

static size_t token_count(struct source *source)
{
	return (size_t)(source_tokens(source)->end - source_tokens(source)->first);
}

static void count_growth(struct table *table, struct source *source, int step)
{
	for (struct windows windows = windows_of(source_tokens(source)); windows_next(&windows);) {
		struct slot *slot = table_find(table, windows.hash);
		if (step > 0)
			slot->hash = windows.hash;
		slot->growth += slot->hash ? step : 0;
	}
}

/* A diff may align a copy's braces with old lines, so an added line is all that a window needs. */
static bool *mark_fresh(struct index *index, const struct table *table, struct source *source)
{
	const struct tokens *tokens = source_tokens(source);
	const struct change *change = source_change(source);
	bool *fresh = NULL;
	for (struct windows windows = windows_of(tokens); windows_next(&windows);) {
		const struct token *first = tokens->first + windows.start;
		if (table_find(table, windows.hash)->growth <= 0 ||
		    !change_adds(change, first->line, first[CLONE_WINDOW - 1].line))
			continue;
		if (!fresh)
			fresh = arena_alloc(&index->arena, token_count(source));
		for (uint32_t i = CLONE_WINDOW;
		     i-- > 0 && (i == CLONE_WINDOW - 1 || !fresh[windows.start + i]);)
			fresh[windows.start + i] =
				change_adds(change, first[i].line, first[i].line);
	}
	return fresh;
}

void clones_find_fresh(struct index *index, const sources *changed, fresh_files *out)
{
	size_t total = 0;
	vec_each (file, changed)
		total += source_is_production(*file) ? token_count(*file) : 0;
	struct table table = table_for(total);
	vec_each (file, changed)
		if (source_is_production(*file))
			count_growth(&table, *file, 1);
	for (size_t i = 0; total && i < index->job->change_count; i++) {
		const struct tree_file *file = index->job->changes[i].old_file;
		struct source *old = file ? view_find(&index->base, file->path) : NULL;
		if (old && source_language(old) && source_is_production(old))
			count_growth(&table, old, -1);
	}
	vec_each (file, changed) {
		bool *fresh = source_is_production(*file) ? mark_fresh(index, &table, *file) : NULL;
		if (fresh)
			vec_push(out, (struct fresh_file){*file, fresh});
	}
	free(table.slots);
}

struct place {
	const struct fresh_file *file;
	uint32_t start, next, rank;
};

struct search {
	struct table table;
	VEC(struct place) places;
	uint8_t filter[1 << (FILTER_BITS - 3)];
	bool families[FAMILY_COUNT];
	struct tokens tokens;
	/* The matches that are still growing in the current file, so that each is found once. */
	clones open;
	int64_t tokens_left; /* to match in it */
	const stretches *sought;
	clones *found;
};

static void add_places(struct search *search, const struct fresh_file *file)
{
	for (struct windows windows = windows_of(source_tokens(file->source));
	     windows_next(&windows);) {
		if (!file->fresh[windows.start] || !file->fresh[windows.start + CLONE_WINDOW - 1])
			continue;
		struct slot *slot = table_find(&search->table, windows.hash);
		uint32_t rank = slot->places ? search->places.items[slot->places - 1].rank + 1 : 0;
		if (rank >= MAX_PLACES)
			continue;
		vec_push(&search->places, (struct place){file, windows.start, slot->places, rank});
		*slot = (struct slot){.hash = windows.hash, .places = (uint32_t)search->places.len};
		size_t bit = windows.hash >> (64 - FILTER_BITS);
		search->filter[bit / 8] |= 1 << bit % 8;
		search->families[source_language(file->source)->family] = true;
	}
}

static bool is_open(struct search *search, const struct place *place, uint32_t start)
{
	for (size_t i = 0; i < search->open.len;) {
		const struct clone *clone = &search->open.items[i];
		if (clone->original_start + clone->len < start + CLONE_WINDOW)
			search->open.items[i] = search->open.items[--search->open.len];
		else if (clone->copy == place->file->source &&
			 clone->copy_start - clone->original_start == place->start - start)
			return true;
		else
			i++;
	}
	return false;
}

static bool same_shape(const struct token *a, const struct token *b)
{
	return a->kind != TOKEN_END && b->kind != TOKEN_END && token_shape(a) == token_shape(b);
}

static void extend(struct search *search, const struct place *place, struct source *original,
		   uint32_t start)
{
	const struct token *a = source_tokens(place->file->source)->first + place->start,
			   *b = search->tokens.first + start;
	uint32_t before = 0, after = 0;
	while (same_shape(a - before - 1, b - before - 1))
		before++;
	while (same_shape(a + after, b + after))
		after++;
	struct clone clone = {place->file->source, original, place->start - before, start - before,
			      before + after};
	search->tokens_left -= clone.len;
	vec_push(&search->open, clone);
	vec_push(search->found, clone);
}

/* The number + 1 of the newest place with this hash, or 0. */
static inline uint32_t places_of(const struct search *search, uint64_t hash)
{
	size_t bit = hash >> (64 - FILTER_BITS);
	return search->filter[bit / 8] & 1 << bit % 8 ? table_find(&search->table, hash)->places
						      : 0;
}

static bool is_searched(struct source *source, void *context)
{
	struct search *search = context;
	return source_language(source) && search->families[source_language(source)->family] &&
	       source_is_production(source);
}

static int by_end(const void *left, const void *right)
{
	const struct stretch *a = left, *b = right;
	if (a->file.source != b->file.source)
		return (uintptr_t)a->file.source < (uintptr_t)b->file.source ? -1 : 1;
	return (a->end > b->end) - (a->end < b->end);
}

/* The index passes over only files that would fail this, so a review is the same without it. */
static bool clones_suffice(const struct search *search, size_t first)
{
	const stretches *sought = search->sought;
	auto_vec matches all = {0};
	for (size_t n = first; n < search->found->len; n++) {
		const struct clone *clone = &search->found->items[n];
		const struct stretch from = {.file.source = clone->copy, .end = clone->copy_start};
		uint32_t end = clone->copy_start + clone->len;
		for (size_t i = vec_count_leading(each, sought, by_end(each, &from) <= 0);
		     i < sought->len && sought->items[i].file.source == clone->copy &&
		     sought->items[i].start < end;
		     i++)
			matches_add(&all,
				    (struct match){&sought->items[i], (int32_t)from.end,
						   (int32_t)end,
						   (int32_t)(clone->original_start - from.end)});
	}
	return matches_suffice(&all);
}

static void search_file(struct source *source, const char *text, void *context)
{
	const size_t max_open = 64;
	struct search *search = context;
	if (source_traits(source, text) & TRAITS_FOREIGN)
		return;
	enum family family = source_language(source)->family;
	lex(&search->tokens, source_language(source), text, source_size(source));
	size_t first = search->found->len;
	search->open.len = 0;
	search->tokens_left = MATCHED_TOKENS_AT_LEAST +
			      MAX_MATCHES_PER_TOKEN * (search->tokens.end - search->tokens.first);
	for (struct windows windows = windows_of(&search->tokens);
	     search->tokens_left > 0 && windows_next(&windows);) {
		for (uint32_t next = places_of(search, windows.hash); next;) {
			const struct place *place = &search->places.items[next - 1];
			next = place->next;
			bool is_itself =
				place->file->source == source && place->start == windows.start;
			if (!is_itself && source_is(place->file->source, family) &&
			    !is_open(search, place, windows.start) && search->open.len < max_open &&
			    search->found->len < MAX_CLONES)
				extend(search, place, source, windows.start);
		}
	}
	if (!clones_suffice(search, first))
		search->found->len = first;
}

static int by_position(const void *left, const void *right)
{
	const struct clone *a = left, *b = right;
	if (a->copy != b->copy)
		return a->copy < b->copy ? -1 : 1;
	if (a->original != b->original)
		return a->original < b->original ? -1 : 1;
	if (a->copy_start != b->copy_start)
		return a->copy_start < b->copy_start ? -1 : 1;
	return (a->original_start > b->original_start) - (a->original_start < b->original_start);
}

void clones_find(struct index *index, const fresh_files *files, stretches *sought, clones *out)
{
	if (!sought->len)
		return;
	vec_sort(sought, by_end);
	size_t total = 0;
	vec_each (file, files)
		total += token_count(file->source);
	auto_free struct search *search = xcalloc(1, sizeof(*search));
	search->table = table_for(total);
	search->sought = sought;
	search->found = out;
	vec_each (file, files)
		add_places(search, file);
	if (search->places.len) {
		auto_vec file_numbers candidates = {0};
		uint32_t indexed = shapes_find(index, sought, &candidates);
		view_scan_numbered(&index->head, &candidates, indexed, is_searched, search_file,
				   search);
	}
	vec_sort(out, by_position);
	free(search->table.slots);
	vec_release(&search->places);
	vec_release(&search->open);
	tokens_release(&search->tokens);
}

size_t clones_first_of(const clones *all, const struct source *copy)
{
	return vec_count_leading(item, all, item->copy < copy);
}
