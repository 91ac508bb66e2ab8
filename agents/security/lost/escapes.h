/* Escaping for HTML that a change takes out of code, whatever the data is. */
#pragma once
#include "agents/code/index.h"

/* Reports each value that is built into a string, and has lost the call that escaped it. `reported`
 * holds "PATH LINE" for the lines that have a finding. True if the change escapes
 * something new, and so nothing was reported. */
bool report_unescaped_text(struct index *index, struct map *reported);
/* Whether a function of this name escapes for HTML. `owner` is the name before it, or NULL. */
bool names_escaper(const char *name, const char *owner);
/* Data flow says more than a lost escape does, and its sink may be on another line. */
bool file_has_finding(const struct map *reported, const struct source *source);
/* Whether the engine escapes all that a line of a page prints, so that a mark to do so can go. */
bool escapes_by_itself(struct source *page, uint32_t line);
