/* Loading and finding the changed files and the commits. */
#include <string.h>

#include "base/pack/changeset_private.h"
#include "base/pack/content.h"
#include "base/text.h"

static uint32_t text_lines(const struct tree_file *file)
{
	return file && file_is_text(file) ? file->lines : 0;
}

/* Takes the next edits, which must be in order, agree on what lies between, and fit the files. */
static const struct line_span *take_edits(struct changeset *set, size_t count, uint32_t old_lines,
					  uint32_t new_lines)
{
	if (count > set->edit_count - set->edits_taken)
		return NULL;
	const struct line_span *edits = set->edits + set->edits_taken;
	set->edits_taken += count;
	uint64_t old_end = 1, new_end = 1;
	for (const struct line_span *edit = edits; edit < edits + count; edit++) {
		if (edit->old_start < old_end || edit->new_start < new_end ||
		    edit->old_start - old_end != edit->new_start - new_end)
			return NULL;
		old_end = (uint64_t)edit->old_start + edit->old_count;
		new_end = (uint64_t)edit->new_start + edit->new_count;
	}
	return old_end - 1 <= old_lines && new_end - 1 <= new_lines ? edits : NULL;
}

static bool decode_side(struct pack *delta, const struct pack_file *record,
			const struct tree_file **out)
{
	if (record->flags & PACK_FILE_ABSENT)
		return true;
	struct tree_file *file = arena_alloc(&delta->arena, sizeof(*file));
	*out = file;
	return pack_decode_file(delta, record, file);
}

static bool decode_change(struct changeset *set, const struct pack_change *record,
			  struct change *change)
{
	if (!decode_side(&set->delta, &record->old_file, &change->old_file) ||
	    !decode_side(&set->delta, &record->new_file, &change->new_file))
		return false;
	const struct tree_file *old = change->old_file, *new = change->new_file;
	if (!old && !new)
		return false;
	change->path = (new ? new : old)->path;
	change->old_path = (old ? old : new)->path;
	change->first_path = pack_string(&set->delta, record->first_path);
	if (!old || !new)
		change->status = new ? CHANGE_ADDED : CHANGE_DELETED;
	else
		change->status =
			text_equal(old->path, new->path) ? CHANGE_MODIFIED : CHANGE_RENAMED;

	change->edit_count = record->edit_count;
	change->edits = take_edits(set, record->edit_count, text_lines(old), text_lines(new));
	if (!change->edits || !change->first_path ||
	    (change->first_path != change->old_path &&
	     !pack_path_is_safe(change->first_path, strlen(change->first_path))))
		return false;
	struct line_span *hunks =
		arena_alloc(&set->delta.arena, (change->edit_count + 1) * sizeof(*hunks));
	change->hunk_count = change_make_hunks(change, hunks);
	change->hunks = hunks;
	return true;
}

static int compare_old_paths(const void *a, const void *b)
{
	return strcmp((*(const struct change *const *)a)->old_path,
		      (*(const struct change *const *)b)->old_path);
}

static int load_changes(struct changeset *set, struct error *err)
{
	auto_free void *data = NULL;
	size_t count = 0;
	if (pack_read_section(&set->delta, SECTION_CHANGES, sizeof(struct pack_change), &data,
			      &count, err) < 0)
		return -1;
	const struct pack_change *records = data;
	set->changes = arena_alloc(&set->delta.arena, (count + 1) * sizeof(*set->changes));
	set->renames = arena_alloc(&set->delta.arena, (count + 1) * sizeof(struct change *));
	for (size_t i = 0; i < count; i++) {
		struct change *change = &set->changes[i];
		if (!decode_change(set, &records[i], change) ||
		    (i > 0 && strcmp(change[-1].path, change->path) >= 0))
			return pack_damaged(err, "change");
		if (change->status == CHANGE_RENAMED)
			set->renames[set->rename_count++] = change;
	}
	set->change_count = count;
	qsort(set->renames, set->rename_count, sizeof(struct change *), compare_old_paths);
	return 0;
}

static int load_commit_files(struct changeset *set, struct commit_file **out, size_t *count,
			     struct error *err)
{
	auto_free void *data = NULL;
	if (pack_read_section(&set->delta, SECTION_COMMIT_FILES, sizeof(struct pack_commit_file),
			      &data, count, err) < 0)
		return -1;
	const struct pack_commit_file *records = data;
	struct commit_file *files = arena_alloc(&set->delta.arena, (*count + 1) * sizeof(*files));
	for (size_t i = 0; i < *count; i++) {
		if (!pack_decode_file(&set->delta, &records[i].file, &files[i].file))
			return pack_damaged(err, "file in a commit");
		files[i].edit_count = records[i].edit_count;
		files[i].edits = take_edits(set, files[i].edit_count, UINT32_MAX,
					    text_lines(&files[i].file));
		if (!files[i].edits)
			return pack_damaged(err, "edit in a commit");
	}
	*out = files;
	return 0;
}

static int load_commits(struct changeset *set, struct error *err)
{
	auto_free void *data = NULL;
	struct commit_file *files = NULL;
	size_t count = 0, files_left = 0;
	if (load_commit_files(set, &files, &files_left, err) < 0 ||
	    pack_read_section(&set->delta, SECTION_COMMITS, sizeof(struct pack_commit), &data,
			      &count, err) < 0)
		return -1;
	if (count > PACK_MAX_COMMITS)
		return pack_damaged(err, "number of commits");
	const struct pack_commit *records = data;
	set->commits = arena_alloc(&set->delta.arena, (count + 1) * sizeof(*set->commits));
	for (size_t i = 0; i < count; i++) {
		struct commit *commit = &set->commits[i];
		*commit = (struct commit){
			.id = pack_string(&set->delta, records[i].id),
			.message = pack_string(&set->delta, records[i].message),
			.files = files,
			.file_count = records[i].file_count,
		};
		if (!is_commit_id(commit->id) || !commit->message ||
		    commit->file_count > files_left)
			return pack_damaged(err, "commit");
		files += commit->file_count;
		files_left -= commit->file_count;
	}
	set->commit_count = count;
	return 0;
}

int changeset_load_history(struct changeset *set, struct error *err)
{
	void *edits = NULL;
	if (pack_read_section(&set->delta, SECTION_EDITS, sizeof(struct line_span), &edits,
			      &set->edit_count, err) < 0)
		return -1;
	set->edits = edits;
	return load_changes(set, err) < 0 ? -1 : load_commits(set, err);
}

const struct change *changeset_changes(const struct changeset *set, size_t *count)
{
	*count = set->change_count;
	return set->changes;
}

const struct commit *changeset_commits(const struct changeset *set, size_t *count)
{
	*count = set->commit_count;
	return set->commits;
}

static int compare_change_path(const void *path, const void *change)
{
	return strcmp(path, ((const struct change *)change)->path);
}

const struct change *changeset_change(const struct changeset *set, const char *path)
{
	return bsearch(path, set->changes, set->change_count, sizeof(*set->changes),
		       compare_change_path);
}

const struct change *changeset_change_from(const struct changeset *set, const char *old_path)
{
	const struct change *key = &(struct change){.old_path = old_path};
	const struct change **renamed = bsearch(&key, set->renames, set->rename_count,
						sizeof(struct change *), compare_old_paths);
	if (renamed)
		return *renamed;
	const struct change *change = changeset_change(set, old_path);
	return change && change->old_file && change->status != CHANGE_RENAMED ? change : NULL;
}
