/* Tells a damaged file in a cache from a whole one. A seal is a last page of text with a checksum
 * of the rest; it guards against accidents, and not against whoever may write the file.
 *
 * Checking reads the whole file only if it was written since the last check, or once an hour. */
#pragma once
#include <stdbool.h>

#include "base/error.h"

#define SEAL_BYTES 4096
#define SEAL_START "seal "

/* Appends the seal to a finished file, which is open for reading and writing. */
MUST_CHECK int seal_append(int fd, struct error *err);
bool seal_holds(int fd);
bool seal_holds_at(const char *path);
/* Marks a file whose seal holds as used now, without making it look written. */
void seal_touch(int fd);
