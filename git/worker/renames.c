/* Pairing deleted files with added ones: by id, then by name and content, then by content alone.
 * A rename that is missed shows as an added file, so the limits here can hide no code. */
#include <xxhash.h>

#include "base/map.h"
#include "base/text.h"
#include "git/worker/blob.h"

#define LEAST_SCORE 50
#define SAME_NAME_SCORE 75
#define MAX_PAIRS 1000000
#define MAX_TOTAL_CHUNKS (8 * MIB)
#define MAX_COMPARISONS 400000000
#define CHUNK_BYTES 64
#define LENGTH_BITS 8

/* A deleted or an added file. */
struct candidate {
	struct difference *file;
	struct version version;
	bool paired, measured;
	size_t bytes;
	VEC(uint64_t) chunks; /* sorted; each line's hash above its length */
	struct candidate *next_alike;
};

typedef VEC(struct candidate) candidate_list;

struct search {
	const struct worker *worker;
	candidate_list deleted, added;
	size_t chunks, comparisons;
};

struct match {
	struct candidate *deleted, *added;
	int score;
};

static void candidates_release(candidate_list *list)
{
	vec_each (candidate, list)
		vec_release(&candidate->chunks);
	vec_release(list);
}

static void search_release(struct search *search)
{
	candidates_release(&search->deleted);
	candidates_release(&search->added);
}

static void pair(struct candidate *deleted, struct candidate *added)
{
	added->file->old = deleted->version;
	deleted->file->old.path = NULL;
	deleted->paired = added->paired = true;
}

static int compare_chunks(const void *a, const void *b)
{
	uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
	return (x > y) - (x < y);
}

static int measure(struct search *search, struct candidate *candidate, struct error *err)
{
	if (candidate->measured || search->chunks > MAX_TOTAL_CHUNKS)
		return 0;
	candidate->measured = true;
	auto_buf struct buf text = BUF_INIT(CHANGESET_MAX_FILE_BYTES);
	if (blob_text(&text, search->worker, &candidate->version, err) < 0)
		return -1;
	char chunk[CHUNK_BYTES];
	size_t len = 0;
	for (size_t at = 0; at < text.len; at++) {
		if (text.data[at] == '\r' && text.data[at + 1] == '\n')
			continue;
		chunk[len++] = text.data[at];
		if (len < CHUNK_BYTES && text.data[at] != '\n' && at + 1 < text.len)
			continue;
		vec_push(&candidate->chunks, XXH3_64bits(chunk, len) << LENGTH_BITS | len);
		len = 0;
	}
	candidate->bytes = text.len;
	search->chunks += candidate->chunks.len;
	vec_sort(&candidate->chunks, compare_chunks);
	return 0;
}

/* The bytes in common, as a percentage of the larger file. */
static int similarity(struct search *search, const struct candidate *a, const struct candidate *b)
{
	size_t larger = MAX_OF(a->bytes, b->bytes), common = 0, i = 0, j = 0;
	if (larger == 0 || MIN_OF(a->bytes, b->bytes) * 100 < larger * LEAST_SCORE ||
	    search->comparisons > MAX_COMPARISONS)
		return 0;
	while (i < a->chunks.len && j < b->chunks.len) {
		uint64_t x = a->chunks.items[i], y = b->chunks.items[j];
		common += x == y ? x % (1 << LENGTH_BITS) : 0;
		i += x <= y;
		j += y <= x;
	}
	search->comparisons += i + j;
	return (int)(common * 100 / larger);
}

enum likeness {
	SAME_ID = 1,
	SAME_NAME = 2
};

static struct map_entry *bucket(struct map *buckets, const struct candidate *candidate,
				unsigned likeness)
{
	auto_free char *key =
		xformat("%s/%s", likeness & SAME_ID ? git_oid_tostr_s(&candidate->version.id) : "",
			likeness & SAME_NAME ? path_name(candidate->version.path) : "");
	return map_insert(buckets, key, strlen(key));
}

/* Linear: each added file is tried against the first unpaired deleted file that is alike. */
static int pair_alike(struct search *search, unsigned likeness, struct error *err)
{
	auto_map struct map buckets = {0};
	for (size_t i = search->deleted.len; i-- > 0;) {
		struct candidate *deleted = &search->deleted.items[i];
		if (deleted->paired)
			continue;
		struct map_entry *entry = bucket(&buckets, deleted, likeness);
		deleted->next_alike = entry->value;
		entry->value = deleted;
	}
	vec_each (added, &search->added) {
		struct map_entry *entry = bucket(&buckets, added, likeness);
		struct candidate *deleted = entry->value;
		if (added->paired || !deleted)
			continue;
		if (!(likeness & SAME_ID)) {
			if (measure(search, deleted, err) < 0 || measure(search, added, err) < 0)
				return -1;
			if (similarity(search, deleted, added) < SAME_NAME_SCORE)
				continue;
		}
		entry->value = deleted->next_alike;
		pair(deleted, added);
	}
	return 0;
}

static int compare_matches(const void *a, const void *b)
{
	const struct match *x = a, *y = b;
	if (x->score != y->score)
		return y->score - x->score;
	if (x->added != y->added)
		return x->added < y->added ? -1 : 1;
	return (x->deleted > y->deleted) - (x->deleted < y->deleted);
}

static void drop_paired(candidate_list *list)
{
	size_t kept = 0;
	vec_each (candidate, list) {
		if (candidate->paired)
			vec_release(&candidate->chunks);
		else
			list->items[kept++] = *candidate;
	}
	list->len = kept;
}

static int pair_similar(struct search *search, struct error *err)
{
	drop_paired(&search->deleted);
	drop_paired(&search->added);
	if (search->deleted.len * search->added.len > MAX_PAIRS)
		return 0;
	auto_vec VEC(struct match) matches = {0};
	vec_each (added, &search->added)
		vec_each (deleted, &search->deleted) {
			if (measure(search, deleted, err) < 0 || measure(search, added, err) < 0)
				return -1;
			int score = similarity(search, deleted, added);
			if (score >= LEAST_SCORE)
				vec_push(&matches, (struct match){deleted, added, score});
		}
	vec_sort(&matches, compare_matches);
	vec_each (match, &matches)
		if (!match->deleted->paired && !match->added->paired)
			pair(match->deleted, match->added);
	return 0;
}

int tree_diff_find_renames(struct tree_diff *diff, const struct worker *worker, struct error *err)
{
	__attribute__((cleanup(search_release))) struct search search = {.worker = worker};
	vec_each (file, &diff->files) {
		if (!file->new.path)
			vec_push(&search.deleted,
				 (struct candidate){.file = file, .version = file->old});
		else if (!file->old.path)
			vec_push(&search.added,
				 (struct candidate){.file = file, .version = file->new});
	}
	if (search.deleted.len == 0 || search.added.len == 0)
		return 0;
	if (pair_alike(&search, SAME_ID | SAME_NAME, err) < 0 ||
	    pair_alike(&search, SAME_ID, err) < 0 || pair_alike(&search, SAME_NAME, err) < 0 ||
	    pair_similar(&search, err) < 0)
		return -1;
	size_t kept = 0;
	vec_each (file, &diff->files)
		if (difference_path(file))
			diff->files.items[kept++] = *file;
	diff->files.len = kept;
	return 0;
}
