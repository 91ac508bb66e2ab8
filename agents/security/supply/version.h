#pragma once
#include <stdbool.h>

/* Orders versions, as strcmp does: by Semantic Versioning, or else in the way that Python, Ruby,
 * Maven and Composer share, where "1.0rc1" < "1.0" = "1.0.0" < "1.0.post1". */
int version_compare(const char *a, const char *b, bool semantic);
