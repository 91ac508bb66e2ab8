/* Masks what may be a secret in free text, such as a log or a conversation about code. */
#pragma once

/* A copy with asterisks for: the vault's secrets, private keys, passwords in URLs, values given to
 * names like `password`, and words that look like keys. It errs on the side of masking. */
char *scrub_secrets(const char *text);
