/* Scans that read only the files which may hold a name. Prefer them to view_scan. */
#pragma once
#include "agents/job/tree.h"
#include "base/pack/word_index.h"

/* Like view_scan, for the files that hold a key of `names` as a whole word, and some others.
 * NULL stands for any name. */
void view_search(struct view *view, const struct map *names,
		 bool (*wants)(struct source *source, void *context),
		 void (*visit)(struct source *source, const char *text, void *context),
		 void *context);
void view_search_name(struct view *view, const char *name,
		      bool (*wants)(struct source *source, void *context),
		      void (*visit)(struct source *source, const char *text, void *context),
		      void *context);
/* Like view_scan, for the files that changeset_scan_numbered chooses. */
void view_scan_numbered(struct view *view, file_numbers *numbers, uint32_t rest,
			bool (*wants)(struct source *source, void *context),
			void (*visit)(struct source *source, const char *text, void *context),
			void *context);
