#include "git/worker/blob.h"

#include "base/pack/content.h"

int blob_size(size_t *size, const struct worker *worker, const struct version *version,
	      struct error *err)
{
	git_object_t type = GIT_OBJECT_BLOB;
	*size = 0;
	if (version->mode == GIT_FILEMODE_COMMIT)
		return 0;
	int result = git_odb_read_header(size, &type, worker->objects, &version->id);
	if (result == GIT_ENOTFOUND && worker->is_local) {
		*size = BLOB_MISSING;
		return 0;
	}
	if (result < 0)
		return error_libgit2(err, version->path);
	if (type != GIT_OBJECT_BLOB)
		return error_set(err, ERR_INPUT, "a malformed tree lists '%s' as a file",
				 version->path);
	return 0;
}

int blob_text(struct buf *text, const struct worker *worker, const struct version *version,
	      struct error *err)
{
	size_t size = 0;
	if (blob_size(&size, worker, version, err) < 0)
		return -1;
	if (size == 0 || size > (size_t)worker->limits.file_bytes ||
	    version->mode == GIT_FILEMODE_LINK)
		return 0;
	CLEANUP(git_blob_free) git_blob *blob = NULL;
	if (git_blob_lookup(&blob, worker->repository, &version->id) < 0)
		return error_libgit2(err, version->path);
	auto_content struct content content =
		content_read(version->path, git_blob_rawcontent(blob), git_blob_rawsize(blob));
	if (!(content.flags & (FILE_BINARY | FILE_LFS)))
		buf_add(text, content.text, content.len);
	return 0;
}

static int note_edit(const git_diff_delta *delta, const git_diff_hunk *hunk, void *edits)
{
	(void)delta;
	/* An empty side is named by the line before it; we name the line after. */
	vec_push((edit_list *)edits,
		 (struct line_span){(uint32_t)(hunk->old_start + !hunk->old_lines),
				    (uint32_t)hunk->old_lines,
				    (uint32_t)(hunk->new_start + !hunk->new_lines),
				    (uint32_t)hunk->new_lines});
	return 0;
}

int blob_edits(edit_list *edits, const struct worker *worker, const struct difference *file,
	       struct error *err)
{
	auto_buf struct buf old = BUF_INIT(CHANGESET_MAX_FILE_BYTES);
	auto_buf struct buf new = BUF_INIT(CHANGESET_MAX_FILE_BYTES);
	if (blob_text(&old, worker, &file->old, err) < 0 ||
	    blob_text(&new, worker, &file->new, err) < 0)
		return -1;
	/* The indent heuristic is git's default, and so the forges'. */
	git_diff_options options = {.version = GIT_DIFF_OPTIONS_VERSION,
				    .flags = GIT_DIFF_FORCE_TEXT | GIT_DIFF_INDENT_HEURISTIC};
	if (git_diff_buffers(buf_text(&old), old.len, NULL, buf_text(&new), new.len, NULL, &options,
			     NULL, NULL, note_edit, NULL, edits) < 0)
		return error_libgit2(err, file->new.path);
	return 0;
}
