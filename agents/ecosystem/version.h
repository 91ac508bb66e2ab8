/* The orders of versions that several registries share. Each answers as strcmp does. */
#pragma once

/* Semantic Versioning: all after a "-" marks a prerelease. */
int version_compare_semantic(const char *a, const char *b);
/* Numbers and words with any separators, such as "1.0rc1" and "1.0.post2". */
int version_compare_dotted(const char *a, const char *b);
