/* The files of the base and the head. The layers above keep here what they learn of each; see
 * agents/code/index.h. */
#pragma once
#include "agents/job/job.h"
#include "base/text.h"

struct source {
	struct view *view;
	const struct tree_file *file;
	const char *path;

	/* Filled on demand, by the functions named after them. */
	const struct language *language;
	bool language_known, change_known;
	const struct change *change;
	char *text;
	struct tokens *tokens;
	struct syntax *syntax;
	bool parsed;
	const struct form *form;
	const char
		*code; /* what the form's offsets count in: the text, or the code of a template */
	bool has_no_form;
	const struct scopes *scopes;
	struct imports *imports;
	struct outline *outline;
	struct exports *exports;
	const struct word_filter *words; /* once `word_searches` make it worth while */
	unsigned word_searches;
	unsigned traits;
};

typedef VEC(struct source *) sources;
/* Puts files of one view in the order of their paths, each once. */
void sources_sort_unique(sources *files);

struct view {
	struct index *index;
	enum tree tree;
	struct source *sources; /* sorted by path */
	size_t count;
	struct map by_name, folders_by_name; /* to chains of struct source_link */
	struct map memo;                     /* for the modules of the index, by "topic:key" */
	struct map *definers;                /* one for each family */
};

struct index {
	struct job *job;
	struct view base, head;
	struct arena arena;
	struct arena forms; /* with all that points into them; see index_trim */
	struct tokens *scratch;
	/* The last syntax that was dropped of a changed file, from which its base is parsed. */
	struct source *edited;
	struct syntax *edited_syntax;
	struct error failure;
	VEC(json_t *) documents;
};

/* Moves a VEC's items into the index's arena. */
#define index_adopt(index, vec)                                \
	((vec)->items = index_adopt_items(index, (vec)->items, \
					  (vec)->len * sizeof(__typeof__(*(vec)->items))))
void *index_adopt_items(struct index *index, void *items, size_t bytes);

/* Folders are written without a final slash, and the root is "". */
struct source *view_find(const struct view *view, const char *path);
struct source *view_findf(const struct view *view, const char *format, ...) PRINTF_LIKE(2, 3);
/* The files at any depth below a folder, from *first up to the result. */
struct source *view_range(const struct view *view, const char *folder, struct source **first);
bool view_has_folder(const struct view *view, const char *folder);

struct source_link {
	struct source *source;
	const struct source_link *next;
};
/* The files with this last component. */
const struct source_link *view_named(struct view *view, const char *name);
/* One file from each folder with this last component that directly holds any. */
const struct source_link *view_folders_named(struct view *view, const char *name);

/* Visits the text files that `wants` accepts, in one fast pass. `text` lasts until the return. */
void view_scan(struct view *view, bool (*wants)(struct source *source, void *context),
	       void (*visit)(struct source *source, const char *text, void *context),
	       void *context);

/* The source that keeps what is read of this one: an unchanged file of the base borrows from its
 * twin in the head. */
struct source *source_holder(struct source *source);
/* "" for a file that is not text. */
const char *source_text(struct source *source);
size_t source_size(const struct source *source);
const char *source_folder(const struct source *source);
/* Its name without the extensions. */
const char *source_stem(const struct source *source);
/* NULL when the file is the same on both sides. */
const struct change *source_change(const struct source *source);
/* The same file on the other side, through a rename; NULL when it was added or deleted. */
struct source *source_counterpart(const struct source *source);
/* Joins and resolves "." and ".."; NULL when that leaves the repository. */
const char *path_join(struct index *index, const char *folder, const char *relative);
/* The parent folder, or NULL for the root. */
const char *path_up(struct index *index, const char *path);
bool path_is_under(const char *path, const char *folder);
/* Whether the path is `suffix`, or ends with a slash and `suffix`. */
bool path_has_suffix(const char *path, const char *suffix);
/* The length of the path up to the end of its first folder that is one of `names`, or 0. */
size_t path_folder_among(const char *path, const char *names);
/* How many leading folders two paths share. */
size_t path_shared_depth(const char *a, const char *b);
/* What follows the name's last dot, or "". */
const char *path_extension(const char *path);
/* A copy with each `separator` turned into a slash. */
const char *path_from_name(struct index *index, const char *name, const char *separator);
