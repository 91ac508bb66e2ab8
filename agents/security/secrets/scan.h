/* What a file's path says about the values in it. */
#pragma once
#include "base/secret/scan.h"

/* By its name: tests, fixtures, examples, docs and translations. */
bool path_is_sample(const char *path);
struct secret_context secret_context_of(const char *path);
