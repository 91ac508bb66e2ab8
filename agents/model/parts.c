#include "agents/model/parts.h"

#include <ctype.h>

#include "agents/ecosystem/imports.h"

struct changed_file {
	const struct change *change;
	diff_pieces pieces;
	size_t bytes;
	VEC(struct changed_file *) neighbours;
	bool placed;
};
typedef VEC(struct changed_file) changed_files;
typedef VEC(struct changed_file *) group;

enum rank {
	RANK_SOURCE,
	RANK_OTHER,
	RANK_DELETED,
	RANK_COUNT
};

static enum rank rank_of(const struct change *change)
{
	return !change->new_file                       ? RANK_DELETED
	       : change->new_file->flags & FILE_SOURCE ? RANK_SOURCE
						       : RANK_OTHER;
}

static void join(struct changed_file *one, struct changed_file *other)
{
	if (!other || other == one)
		return;
	vec_push(&one->neighbours, other);
	vec_push(&other->neighbours, one);
}

/* The same for cart.h, cart.c, test_cart.py and CartTest.java. The caller frees it. */
static char *subject_of(const struct source *source)
{
	static const char *const endings[] = {"tests", "test", "spec"};
	char *subject = xstrdup(source_stem(source)), *to = subject;
	for (const char *at = subject + (text_starts_with(subject, "test_") ? strlen("test_") : 0);
	     *at; at++)
		if (isalnum((unsigned char)*at))
			*to++ = (char)tolower((unsigned char)*at);
	*to = '\0';
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (text_ends_with(subject, endings[i]))
			subject[strlen(subject) - strlen(endings[i])] = '\0';
	return subject;
}

/* Two files belong together when they are named alike, or one imports the other. */
static void find_neighbours(changed_files *files, struct index *index)
{
	auto_map struct map by_path = {0};
	auto_map struct map by_subject = {0};
	vec_each (file, files)
		if (rank_of(file->change) == RANK_SOURCE)
			map_put(&by_path, file->change->path, file);
	map_each (entry, &by_path) {
		struct source *source = view_find(&index->head, entry->key);
		if (!source)
			continue;
		auto_free char *subject = subject_of(source);
		if (!words_contain("init index main mod", subject))
			join(entry->value, map_get(&by_subject, subject));
		map_put(&by_subject, subject, entry->value);
		vec_each (import, source_imports(source)) {
			const struct source *target = import_target(source, import);
			join(entry->value, target ? map_get(&by_path, target->path) : NULL);
		}
	}
}

/* Nearest first, so that a group too large for one part is still cut where it is thin. */
static size_t gather(group *members, struct changed_file *first)
{
	size_t bytes = 0;
	first->placed = true;
	vec_push(members, first);
	for (size_t i = 0; i < members->len; i++) {
		struct changed_file *member = members->items[i];
		bytes += member->bytes;
		vec_each (next, &member->neighbours) {
			if (!(*next)->placed)
				vec_push(members, *next);
			(*next)->placed = true;
		}
	}
	return bytes;
}

/* Lends the last part, or a new one if `bytes` more do not fit in it. */
static struct part *part_with_room(parts *out, size_t bytes, size_t max_bytes)
{
	size_t used = out->len ? out->items[out->len - 1].bytes : 0;
	if (!out->len || (used && used + bytes > max_bytes))
		vec_push(out, (struct part){0});
	return &out->items[out->len - 1];
}

static void place_group(parts *out, struct changed_file *first, size_t max_bytes)
{
	auto_vec group members = {0};
	part_with_room(out, gather(&members, first), max_bytes);
	vec_each (member, &members) {
		vec_each (piece, &(*member)->pieces) {
			struct part *part = part_with_room(out, strlen(piece->text), max_bytes);
			part->bytes += strlen(piece->text);
			vec_push(&part->pieces, *piece);
		}
	}
}

void parts_split(parts *out, struct session *session, size_t max_bytes)
{
	auto_vec changed_files files = {0};
	size_t bytes = 0;
	for (size_t i = 0; i < session->job->change_count; i++) {
		struct changed_file file = {.change = &session->job->changes[i]};
		diff_split(&file.pieces, session, file.change, max_bytes);
		vec_each (piece, &file.pieces)
			file.bytes += strlen(piece->text);
		bytes += file.bytes;
		if (file.bytes)
			vec_push(&files, file);
	}
	if (bytes > max_bytes && session_index(session))
		find_neighbours(&files, session->index);
	for (enum rank rank = RANK_SOURCE; rank < RANK_COUNT; rank++)
		vec_each (file, &files)
			if (!file->placed && rank_of(file->change) == rank)
				place_group(out, file, max_bytes);
	vec_each (file, &files) {
		vec_release(&file->pieces);
		vec_release(&file->neighbours);
	}
}

void parts_release(parts *all)
{
	vec_each (part, all)
		diff_pieces_release(&part->pieces);
	vec_release(all);
}

void part_show(struct buf *out, const struct part *part)
{
	vec_each (piece, &part->pieces)
		buf_add_text(out, piece->text);
}

bool part_has_path(const struct part *part, const char *path)
{
	vec_each (piece, &part->pieces)
		if (text_equal(piece->change->path, path))
			return true;
	return false;
}
