/* The operator's OSV export, boiled down once to lines of "ECOSYSTEM<tab>PACKAGE<tab>JSON". */
#pragma once
#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"

DEFINE_CLEANUP(FILE *, fclose)

/* Makes the index under `cache_dir` if the export has changed or the index is damaged. The caller
 * closes *out.
 */
MUST_CHECK int osv_index_open(FILE **out, const char *export_path, const char *cache_dir,
			      struct error *err);
