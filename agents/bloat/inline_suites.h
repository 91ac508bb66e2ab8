/* Tests that stand inside a source file, such as Rust's `#[cfg(test)] mod tests`. */
#pragma once
#include "agents/code/index.h"

/* `place` points into the file's text. */
bool is_in_inline_test(struct source *file, const char *place);

/* The token after a run of tokens written with spaces between them; NULL if it is not there. */
const struct token *token_after_run(const struct token *token, const char *run);
