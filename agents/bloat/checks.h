/* The bloat agent's checks. `changed` holds the head's changed source files that are reviewed. Each
 * check compares the base and the head, and reports only what is new. */
#pragma once
#include "agents/code/outline.h"
#include "agents/code/remark.h"
#include "agents/code/traits.h"
#include "agents/ecosystem/imports.h"

void check_duplicates(struct index *index, const sources *changed);
void check_unused_imports(struct index *index, const sources *changed);
void check_dead_code(struct index *index, const sources *changed);
void check_dependencies(struct index *index);
void check_artifacts(struct index *index);
void check_complexity(struct index *index, const sources *changed);
void check_unreachable(struct index *index, struct source *file);
void check_commented_code(struct index *index, struct source *file);
void check_debugger_statements(struct index *index, struct source *file);
