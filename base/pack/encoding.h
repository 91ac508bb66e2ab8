/* The encoding that a file names for itself, and its text as UTF-8. For one thread. */
#pragma once
#include "base/buf.h"

/* Loads iconv's converters, which a confined process no longer can. Until then none decodes. */
void encodings_load(void);

/* The name that a UTF-16 or UTF-32 byte-order mark stands for, or NULL. */
const char *encoding_marked(const char *data, size_t len);
/* The name in a `# coding: NAME` comment on the first or second line, or NULL. A spelling
 * that only Ruby takes gives a name that nothing decodes. The caller frees it. */
char *encoding_declared(const char *data, size_t len);
/* Whether each ASCII byte means itself, so that code reads the same without decoding. */
bool encoding_extends_ascii(const char *name);
/* Appends the text. False for an encoding that is not loaded, and for bytes that it forbids. */
bool encoding_decode(struct buf *text, const char *name, const char *data, size_t len);
