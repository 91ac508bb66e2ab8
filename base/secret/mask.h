/* The one masking step. Text that comes from a repository passes it before it is stored, printed,
 * posted or sent to a model.
 *
 * It hides the vault's secrets, all that the secret scanner would report, any literal given to a
 * name like `password`, and words that look like keys. Each byte of them but blanks becomes an
 * asterisk, so lines and columns stay. Give it a whole file where there is one: a secret is then
 * hidden wherever it recurs, and a variable is told from a value. */
#pragma once
#include "base/map.h"

/* A masked copy, for the caller to free. */
char *mask_secrets(const char *text);
/* The same, for texts that belong together: it hides the values in `known`, and adds its own. */
char *mask_secrets_with(struct map *known, const char *text);
/* Replaces an owned string, which may be NULL, by its masked copy. True if that differs. */
bool mask_in_place(char **text);
/* Whether `shown` is `text`, but for bytes that are masked. */
bool mask_matches(const char *shown, const char *text);
