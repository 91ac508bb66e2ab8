/* Which files may call some definitions. Nothing is parsed: a file must hold the name, and be able
 * to mean that definition by it. So these are candidates, to be confirmed in their forms. */
#pragma once
#include "agents/code/index.h"

/* The asker's own bits for each definition. */
typedef uint32_t callee_marks;

struct callees {
	struct map names; /* that callers use */
	struct arena arena;
};

/* `owner` is the class's name, or "". With a `name` of "default", it is what the file exports as a
 * whole. Both are interned. */
void callees_add(struct callees *callees, struct source *home, const char *owner, const char *name,
		 callee_marks marks);
/* Adds copies of those of `from`. */
void callees_merge(struct callees *callees, const struct callees *from);
/* Puts their names and their files' paths among the keys. */
void callees_list(const struct callees *callees, struct map *keys);
/* Of all that `name` may mean in `file`, whose code is `text`; or NULL if that is not at hand. */
callee_marks callees_meant(const struct callees *callees, const char *name, struct source *file,
			   const char *text);
/* Makes later questions about the file quick. `code` is as a visit gets it. */
void callers_keep_words(struct source *file, const char *code);
/* Visits the family's own files, other than tests, that may call any. In `text`, comments
 * and the names that are being defined are blank. */
void callees_find_callers(const struct callees *callees, struct view *view, enum family family,
			  void (*visit)(struct source *file, const char *text, callee_marks marks,
					void *context),
			  void *context);
/* Passes over the files that `wants` refuses. */
void callees_find_callers_among(
	const struct callees *callees, struct view *view, enum family family,
	bool (*wants)(struct source *file, void *context), void *wants_context,
	void (*visit)(struct source *file, const char *text, callee_marks marks, void *context),
	void *context);
void callees_release(struct callees *callees);
#define auto_callees __attribute__((cleanup(callees_release)))

/* The name under which the callers of a whole module are kept, from its path or an import of it. */
const char *module_word(const char *path);
/* Whether a name is too particular to be there by chance. */
bool name_is_distinct(const char *name);
