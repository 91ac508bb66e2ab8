/* What the repository's own CI leaves to a linter, which either reports it or was told not to. */
#pragma once
#include "agents/code/index.h"
#include "agents/ecosystem/tooling.h"

/* By the base's files, so that a change cannot claim it. */
bool is_left_to_linter(struct source *file, enum lint lint);
