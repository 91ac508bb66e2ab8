/* The repository as every agent sees it: the files of the base and the head, each read, lexed,
 * parsed or lowered only when something asks. The index owns all that it hands out.
 *
 * A file that cannot be read counts as empty, and the failure sticks: call index_check at the end.
 */
#pragma once
#include "agents/job/job.h"
#include "agents/lang/conventions.h"
#include "agents/lang/lexer.h"
#include "agents/syntax/form.h"
#include "base/text.h"

struct source {
	struct view *view;
	const struct tree_file *file;
	const char *path;

	/* Filled on demand, by the functions named after them. */
	const struct language *language;
	bool language_known;
	char *text;
	struct tokens tokens;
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
	struct packages *packages[FAMILY_COUNT];
	struct map definers[FAMILY_COUNT];
};

struct index {
	struct job *job;
	struct view base, head;
	struct arena arena;
	struct arena forms; /* with all that points into them; see index_trim */
	struct tokens scratch;
	struct error failure;
	VEC(json_t *) documents;
};

MUST_CHECK int index_open(struct index **out, struct job *job, struct error *err);
MUST_CHECK int index_check(const struct index *index, struct error *err);
void index_free(struct index *index);
DEFINE_CLEANUP(struct index *, index_free)
#define auto_index CLEANUP(index_free)

/* Frees the forms if they have grown large, and the texts that only they needed. Neither may be
 * held across it. */
void index_trim(struct index *index);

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
/* Appends a family's files that lie directly in a folder. */
void view_list_folder(const struct view *view, const char *folder, enum family family,
		      sources *out);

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

/* "" for a file that is not text. */
const char *source_text(struct source *source);
size_t source_size(const struct source *source);
/* NULL when it is not text in a language that agents read. */
const struct language *source_language(struct source *source);
/* The same, or else that of the code inside a template. */
const struct language *source_code_language(struct source *source);
/* All zero for NULL, and without a language. */
const struct conventions *source_conventions(struct source *source);
const struct semantics *source_does(struct source *source);
/* Whether it is a file of types alone, such as "a.d.ts". */
bool source_only_declares(struct source *source);
bool source_is(struct source *source, enum family family);
/* Empty without a language. */
const struct tokens *source_tokens(struct source *source);
/* NULL when it cannot be parsed; see job_parse. */
const struct syntax *source_syntax(struct source *source);
/* Frees the tree until it is next asked for. */
void source_drop_syntax(struct source *source);
/* The file, or the code inside a template, lowered. NULL when it cannot be parsed, which is
 * reported as by source_syntax. */
const struct form *source_form(struct source *source);
const char *source_folder(const struct source *source);
/* Its name without the extensions. */
const char *source_stem(const struct source *source);
/* The end of its path, below the nearest folder with a manifest of the family, or else all of it.
 */
const char *source_path_in_package(const struct source *source, enum family family);
/* NULL when the file is the same on both sides. */
const struct change *source_change(const struct source *source);
/* The same file on the other side, through a rename; NULL when it was added or deleted. */
struct source *source_counterpart(const struct source *source);
/* JSON, also with comments and trailing commas; NULL when it is neither. Accepts NULL. */
const json_t *source_json(struct source *source);

char *token_copy(struct index *index, const struct token *token);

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
