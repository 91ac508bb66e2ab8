/* For each file in the pack's order, the index holds the hash of every STEP-th run of RUN shapes,
 * and then a mark. So every clone holds a whole run, and one pass over a few bytes for each line of
 * the repository tells which files can have which parts of the new code. */
#include "agents/bloat/shapes.h"

#include "agents/job/path_traits.h"
#include "base/pack/search.h"

#define STEP 6
#define RUN (CLONE_WINDOW - STEP + 1)
#define FILTER_BITS 18
/* Past this many for each of its runs, reading a file is cheaper. */
#define MAX_MATCHES_PER_RUN 4
#define MATCHES_AT_LEAST 64

enum mark {
	MARK_END,
	MARK_LEFT_OUT, /* so it may hold anything */
	MARK_COUNT,
};

static uint32_t hash_run(const struct token *first)
{
	uint64_t hash = 0;
	for (const struct token *token = first; token < first + RUN; token++)
		hash = (hash + token_shape(token)) * UINT64_C(0x9e3779b97f4a7c15);
	return MAX_OF((uint32_t)(hash >> 32), MARK_COUNT);
}

typedef VEC(uint32_t) hashes;

struct builder {
	hashes *files;
	size_t room; /* for hashes */
};

/* Such files are seldom searched, and can be most of a repository. */
static bool is_left_out(const struct source *source)
{
	return source->file->flags & FILE_LARGE || vendored_root(source->path);
}

static bool is_indexed(struct source *source, void *context)
{
	return source_language(source) && !is_left_out(source);
}

static void add_file(struct source *source, const char *text, void *context)
{
	struct builder *builder = context;
	struct tokens *tokens = source->view->index->scratch;
	hashes *own = &builder->files[source - source->view->sources];
	lex(tokens, source_language(source), text, source_size(source));
	size_t count = (size_t)(tokens->end - tokens->first);
	if (count / STEP + 1 > builder->room)
		return;
	for (size_t at = 0; at + RUN <= count; at += STEP)
		vec_push(own, hash_run(tokens->first + at));
	builder->room -= own->len;
	vec_push(own, MARK_END);
}

int shapes_index(struct job *job, struct buf *out, struct error *err)
{
	auto_index struct index *index = NULL;
	if (index_open(&index, job, err) < 0)
		return -1;
	struct view *view = &index->head;
	size_t room = (out->limit - out->len) / sizeof(uint32_t);
	auto_free hashes *files = xcalloc(view->count + 1, sizeof(*files));
	view_scan(view, is_indexed, add_file,
		  &(struct builder){files, room - MIN_OF(view->count, room)});
	for (size_t i = 0; i < view->count; i++) {
		if (!files[i].len)
			vec_push(&files[i],
				 source_language(&view->sources[i]) ? MARK_LEFT_OUT : MARK_END);
		buf_add(out, files[i].items, files[i].len * sizeof(uint32_t));
		vec_release(&files[i]);
	}
	return index_check(index, err) < 0 ? -1 : buf_check(out, err);
}

/* A run of the new code. */
struct run {
	uint32_t hash;
	int32_t start;
	const struct stretch *stretch;
};

struct search {
	VEC(struct run) runs; /* by hash */
	uint8_t filter[1 << (FILTER_BITS - 3)];
	file_numbers *found;
	uint32_t file;
	int32_t position, last_match; /* in it */
	matches matches;              /* those that lie close together, up to the last */
	size_t match_count;
	bool is_candidate;
};

static int by_hash(const void *left, const void *right)
{
	const struct run *a = left, *b = right;
	return (a->hash > b->hash) - (a->hash < b->hash);
}

/* A clone may go on for less than a step on either side of the runs that it holds. */
static void add_runs(struct search *search, const struct stretch *stretch)
{
	const struct tokens *tokens = source_tokens(stretch->file.source);
	int32_t last =
		MIN_OF((int32_t)stretch->end + STEP, (int32_t)(tokens->end - tokens->first) - RUN);
	for (int32_t at = MAX_OF((int32_t)stretch->start - RUN - STEP, 0); at <= last; at++) {
		uint32_t hash = hash_run(tokens->first + at), bit = hash >> (32 - FILTER_BITS);
		vec_push(&search->runs, (struct run){hash, at, stretch});
		search->filter[bit / 8] |= 1 << bit % 8;
	}
}

static void weigh_matches(struct search *search)
{
	search->is_candidate = search->is_candidate || matches_suffice(&search->matches);
	search->matches.len = 0;
}

static void add_matches(struct search *search, uint32_t hash)
{
	if (search->position - search->last_match > MAX_GAP_TOKENS + RUN + 2 * STEP)
		weigh_matches(search);
	size_t most = MATCHES_AT_LEAST + MAX_MATCHES_PER_RUN * (size_t)(search->position / STEP);
	for (size_t i = vec_count_leading(run, &search->runs, run->hash < hash);
	     i < search->runs.len && search->runs.items[i].hash == hash && !search->is_candidate;
	     i++) {
		const struct run *run = &search->runs.items[i];
		matches_add(&search->matches, (struct match){run->stretch, run->start - STEP + 1,
							     run->start + RUN + STEP - 1,
							     search->position - run->start});
		search->last_match = search->position;
		search->is_candidate = ++search->match_count > most;
	}
}

static void end_file(struct search *search, enum mark mark)
{
	weigh_matches(search);
	if (mark == MARK_LEFT_OUT || search->is_candidate)
		vec_push(search->found, search->file);
	search->file++;
	search->last_match = 0;
	search->match_count = 0;
	search->is_candidate = false;
}

static void search_part(const uint32_t *words, size_t count, void *context)
{
	struct search *search = context;
	int32_t position = search->position;
	for (const uint32_t *word = words; word < words + count; word++, position += STEP) {
		uint32_t bit = *word >> (32 - FILTER_BITS);
		if (*word < MARK_COUNT) {
			end_file(search, *word);
			position = -STEP;
		} else if (search->filter[bit / 8] & 1 << bit % 8) {
			search->position = position;
			add_matches(search, *word);
		}
	}
	search->position = position;
}

uint32_t shapes_find(struct index *index, const stretches *sought, file_numbers *out)
{
	auto_free struct search *search = xcalloc(1, sizeof(*search));
	search->found = out;
	vec_each (stretch, sought)
		add_runs(search, stretch);
	vec_sort(&search->runs, by_hash);
	if (index->failure.kind == ERR_NONE &&
	    changeset_scan_agent_index(index->job->set, search_part, search, &index->failure) < 0)
		error_prefix(&index->failure, "reading the index of shapes");
	vec_release(&search->runs);
	vec_release(&search->matches);
	return search->file;
}
