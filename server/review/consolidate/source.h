/* Lines of the reviewed files, for quoting and for finding `bulkhead: ignore` comments. */
#pragma once
#include "base/map.h"
#include "base/pack/changeset.h"
#include "base/wire/finding.h"

struct sources {
	struct changeset *set;   /* borrowed */
	struct map texts;        /* by content id */
	struct map secrets;      /* by content id and line: the bytes that may be shown, plus one */
	struct map secret_words; /* a set: the values found in what was quoted */
	struct map commit_files;
	size_t held_bytes;
};

struct source_line {
	const char *text; /* without its line ending; valid until the next call; NULL when absent */
	size_t len;
};

/* The version of `path` on the finding's side, or NULL. */
const struct tree_file *sources_file(struct sources *sources, const struct finding *finding,
				     const char *path);
struct source_line sources_line(struct sources *sources, const struct tree_file *file,
				uint32_t line);

/* Hides the secret of a masked finding from every later quotation. */
void sources_mask(struct sources *sources, const struct tree_file *file,
		  const struct finding *finding);
bool sources_has_secret(struct sources *sources, const struct tree_file *file, uint32_t first,
			uint32_t last);
/* A few lines as valid UTF-8, masked and shortened, for the caller to free. NULL when unreadable.
 */
char *sources_quote(struct sources *sources, const struct tree_file *file, uint32_t first,
		    uint32_t last);
/* Masks an owned string, which may be NULL, also of the secrets in the files quoted so far. */
void sources_hide_secrets(struct sources *sources, char **text);

void sources_release(struct sources *sources);
#define auto_sources __attribute__((cleanup(sources_release)))
