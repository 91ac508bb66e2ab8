/* What a file is for. */
#pragma once
#include "agents/code/traits.h"

enum file_role {
	FILE_ROLE_PRODUCTION,
	FILE_ROLE_TEST,      /* with its helpers and its inputs */
	FILE_ROLE_AUXILIARY, /* see TRAIT_AUXILIARY */
	FILE_ROLE_GENERATED,
	FILE_ROLE_VENDORED,
};

/* From evidence, in this order: the target's attributes; whether production code imports the file
 * or a framework serves it; the build's own rule; its name. The first file that only looks like a
 * test may cost a scan of its family, so ask when the answer decides something. */
enum file_role source_role(struct source *source);
/* Whether that role is a test's, also for a generated or vendored one. False for NULL. */
bool source_is_test(struct source *source);
/* A test that lies in the suite; or is named as one, holds tests, and is named by no other code. */
bool source_is_plainly_test(struct source *source);
/* A test by where it lies, without reading a file: for scans that pass over the test suite. */
bool source_is_in_test_suite(struct source *source);
/* A test that the build keeps apart from what it ships. */
bool source_is_out_of_reach(struct source *source);
/* Whether its path says plainly that it is a test, even if production code imports it. */
bool source_is_named_for_tests(struct source *source);
/* Whether it is in the family, and neither installed, minified nor too large to parse. */
bool source_is_own_code(struct source *source, enum family family);
/* Whether its text has test cases, or uses a framework for them. */
bool source_holds_tests(struct source *source);
