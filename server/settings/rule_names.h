/* Finds the names in `rules` and `paths` that no agent will ever report. */
#pragma once
#include "base/json.h"
#include "base/vec.h"

/* Appends the names of the rules that one of a repository's own files of rules defines. A broken
 * file defines none; its agent says why. */
void rule_names_add_own(strings *own, const char *text, size_t len);

/* Appends a message for each unknown name in one layer of settings. `own` is NULL for a layer that
 * may serve any repository, whose own rules are then unknown. */
void rule_names_check(strings *messages, const json_t *layer, const strings *own);
