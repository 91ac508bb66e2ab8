/* Whether anything in the head, or outside the repository, may use a definition or a file. When in
 * doubt, it does. */
#pragma once
#include "agents/code/mentions.h"
#include "agents/code/outline.h"

/* The word by which code refers to it, without Ruby's `?` or JavaScript's `#`. */
const char *definition_word(struct index *index, const struct definition *definition);
/* Whether no other file could refer to it. */
bool definition_is_file_local(struct source *file, const struct definition *definition);
/* Whether a language, a framework or a library's user may call it without the repository naming it.
 */
bool definition_is_entry_point(struct source *file, const struct definition *definition,
			       bool had_users);
/* `mentioners` are the files that hold its word. */
bool definition_is_named(struct source *file, const struct definition *definition,
			 const sources *mentioners);

/* For these, `mentioners` are the files that hold the file's source_import_word. */
bool module_is_used_whole(struct source *file, const sources *mentioners);
bool file_is_alive(struct source *file, const sources *mentioners);
/* Whether code loads whatever lies in its folder. `mentions` has scanned for that folder's name. */
bool file_is_discovered(struct source *file, const struct mentions *mentions);
