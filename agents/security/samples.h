/* Which files only illustrate: tests, fixtures, examples, docs and translations. */
#pragma once
#include "agents/code/index.h"

struct samples {
	struct job *job;
	struct index *index; /* once a file's role matters */
};

/* It may scan the tree, so ask when the answer decides something. A file whose role cannot be read
 * is no sample. */
bool samples_include(struct samples *samples, enum tree tree, const char *path);
void samples_release(struct samples *samples);
#define auto_samples __attribute__((cleanup(samples_release)))
