/* The change under review, read from a pack and a delta (base/pack/format.h), on the host and in an
 * agent alike. Everything is validated as it is read, since a subverted worker may have written it.
 *
 * A changeset serves one thread at a time, and owns every pointer that it hands out.
 *
 * Paths are relative, valid UTF-8 and safe to extract. A byte that would spoil that (bad UTF-8, the
 * first dot of `.`, `..` or `.git`, a backslash before an `x`) is written as \xNN.
 *
 * Text is decoded as its byte-order mark or its `# coding:` line says, and has no mark, NUL or lone
 * carriage return. It is otherwise as committed, so it may have CRLF, or bytes that are not UTF-8.
 * Attributes play no part in what counts as text. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/buf.h"

#define OBJECT_ID_BYTES 20
#define CHANGESET_MAX_PATH_BYTES 4096
#define CHANGESET_MAX_FILE_BYTES (64 * MIB) /* the most that limits.file_kb may be */
#define CHANGESET_LARGE_BYTES MIB
#define CHANGESET_CONTEXT_LINES 3

enum tree {
	TREE_TARGET, /* the tip of the target branch: settings, rules and attributes */
	TREE_BASE,   /* the merge base */
	TREE_HEAD,
	TREE_COUNT,
};

enum file_flag {
	FILE_EXECUTABLE = 1 << 0,
	FILE_SYMLINK = 1 << 1,      /* the content is the link's target */
	FILE_SUBMODULE = 1 << 2,    /* no content; the id is a commit's */
	FILE_BINARY = 1 << 3,       /* content only in a snapshot made with `binaries` */
	FILE_LFS = 1 << 4,          /* the content is a pointer */
	FILE_TOO_LARGE = 1 << 5,    /* no content */
	FILE_SOURCE = 1 << 6,       /* text that is not known to be prose or data */
	FILE_TRANSCODED = 1 << 7,   /* its lines are not those that a forge shows */
	FILE_ESCAPED_PATH = 1 << 8, /* the forge knows it by another name */
	FILE_MISSING = 1 << 9,      /* no content: a partial clone lacks it */
	FILE_LARGE = 1 << 10,       /* at least CHANGESET_LARGE_BYTES as committed */
	FILE_SCRIPT = 1 << 11,      /* starts with #! or <?php; known of some too large files too */
	/* Only the file's language can tell whether these hide code. */
	FILE_LONE_RETURNS = 1 << 12,        /* had some, which are now line feeds */
	FILE_DECODED_AS_DECLARED = 1 << 13, /* from an encoding in which ASCII bytes mean more */
	FILE_UNDECODED = 1 << 14,           /* declares such an encoding, and is as committed */
};

struct tree_file {
	const char *path;
	uint8_t id[OBJECT_ID_BYTES]; /* equal ids mean equal content */
	uint32_t flags;
	uint32_t size;  /* of the content that changeset_read gives */
	uint32_t lines; /* of text */
	/* For the reader. */
	bool in_delta;
	uint64_t offset;
	uint32_t committed_size; /* of the bytes that follow the text; 0 when there are none */
};

/* Lines count from 1. With a count of 0, the start is the line that follows the gap. */
struct line_span {
	uint32_t old_start, old_count, new_start, new_count;
};

enum change_status {
	CHANGE_ADDED,
	CHANGE_MODIFIED,
	CHANGE_DELETED,
	CHANGE_RENAMED
};

struct change {
	enum change_status status;
	const char *path;     /* in the head; a deleted file's is its old one */
	const char *old_path; /* in the base; equals `path` unless renamed */
	const char
		*first_path; /* the earliest, through the renames in the pull request's commits */
	const struct tree_file *old_file, *new_file; /* NULL on the side that lacks it */
	/* Exactly the removed and added lines, in order. A side that is not text counts as empty.
	 */
	const struct line_span *edits;
	size_t edit_count;
	/* The edits with their context, as a forge shows them. None when a forge would show no
	 * lines or not know the path, so a comment inside a hunk is always placeable. */
	const struct line_span *hunks;
	size_t hunk_count;
};

/* A version of a file that a commit introduced; for a merge, one that no parent has. */
struct commit_file {
	struct tree_file file;
	const struct line_span *edits; /* against the first parent, following a rename */
	size_t edit_count;
};

struct commit {
	const char *id;
	const char *message;
	const struct commit_file *files;
	size_t file_count;
};

struct changeset_info {
	const char *ids[TREE_COUNT]; /* commits, in hex; the base's is "" when it is empty */
	bool empty_base;             /* every file is added, and there are no commits */
	/* A limit left some commits or their files out, so the review is incomplete. */
	bool commits_truncated;
	bool partial; /* some file may be FILE_MISSING */
};

struct changeset;

/* Borrows the descriptors, which may be files or block devices. */
MUST_CHECK int changeset_open(struct changeset **out, int pack_fd, int delta_fd, struct error *err);
MUST_CHECK int changeset_open_paths(struct changeset **out, const char *pack_path,
				    const char *delta_path, struct error *err);
void changeset_free(struct changeset *set);
DEFINE_CLEANUP(struct changeset *, changeset_free)
#define auto_changeset CLEANUP(changeset_free)

const struct changeset_info *changeset_info(const struct changeset *set);
/* From the base to the head, sorted by path (strcmp). */
const struct change *changeset_changes(const struct changeset *set, size_t *count);
/* By `path`, and by `old_path` among files that the base has. NULL for an unchanged file. */
const struct change *changeset_change(const struct changeset *set, const char *path);
const struct change *changeset_change_from(const struct changeset *set, const char *old_path);
/* The commits that the head has and the target lacks, parents first. */
const struct commit *changeset_commits(const struct changeset *set, size_t *count);

/* Sets *out to NULL when the tree has no such file. Reads only a few pages of the manifest. */
MUST_CHECK int changeset_find(struct changeset *set, enum tree tree, const char *path,
			      const struct tree_file **out, struct error *err);
/* Every file of a tree, sorted by path (strcmp). Folders have no entries. */
MUST_CHECK int changeset_list(struct changeset *set, enum tree tree, const struct tree_file **files,
			      size_t *count, struct error *err);

/* Gives the caller file->size bytes and a NUL, to free. */
MUST_CHECK int changeset_read(struct changeset *set, const struct tree_file *file, char **out,
			      struct error *err);
/* The same for the bytes as committed, which only a snapshot made with `binaries` has. */
MUST_CHECK int changeset_read_committed(struct changeset *set, const struct tree_file *file,
					char **out, size_t *len, struct error *err);
/* Appends a text file. ERR_NOT_FOUND when absent, ERR_INPUT with the reason when not text. */
MUST_CHECK int changeset_read_text(struct changeset *set, enum tree tree, const char *path,
				   struct buf *text, struct error *err);

struct tree_scan {
	/* Optional; asked once for each text file, before anything is read. */
	bool (*wants)(void *context, const struct tree_file *file);
	/* `text` has file->size bytes, then a NUL, and lasts until the return. It may use the
	 * changeset. Return 0 to go on, 1 to stop, or -1 with *err filled. */
	int (*visit)(void *context, const struct tree_file *file, const char *text,
		     struct error *err);
	void *context;
};

/* Visits a tree's text files in the order of storage, with large direct reads and a few MiB of
 * memory. Much faster than changeset_read for many files. */
MUST_CHECK int changeset_scan(struct changeset *set, enum tree tree, const struct tree_scan *scan,
			      struct error *err);
/* The same for the head's side of the changed files, without reading the manifest. */
MUST_CHECK int changeset_scan_changes(struct changeset *set, const struct tree_scan *scan,
				      struct error *err);

/* False for NULL, symlinks, submodules, binaries, LFS pointers and files without content. */
bool file_is_text(const struct tree_file *file);
/* Why it is not text, as in "binary file"; NULL when it is. */
const char *file_unread_reason(const struct tree_file *file);

const char *change_status_name(enum change_status status);
/* Whether any of the lines `first` to `last` was added (head) or removed (base). */
bool change_adds(const struct change *change, uint32_t first, uint32_t last);
bool change_removes(const struct change *change, uint32_t first, uint32_t last);
/* The hunk that shows this line of the head, or NULL. */
const struct line_span *change_hunk_at(const struct change *change, uint32_t new_line);
/* The same line on the other side, or 0 when it was added or removed. A NULL change maps as is. */
uint32_t change_old_line(const struct change *change, uint32_t new_line);
uint32_t change_new_line(const struct change *change, uint32_t old_line);
/* The edit that added this line, or NULL. */
const struct line_span *edits_adding(const struct line_span *edits, size_t count, uint32_t line);

/* For rule examples and tests: a changeset made in memory from a few files. */
struct sample_file {
	const char *path;
	const char *base, *head; /* NULL on the side that lacks it */
	const char *old_path;    /* the base's path for a rename, else NULL */
};

/* The target equals the base, and one commit holds the change. */
MUST_CHECK int changeset_from_samples(struct changeset **out, const struct sample_file *files,
				      size_t count, struct error *err);
/* The same as two descriptors, which the caller closes. */
MUST_CHECK int changeset_write_samples(int *pack_fd, int *delta_fd, const struct sample_file *files,
				       size_t count, struct error *err);
