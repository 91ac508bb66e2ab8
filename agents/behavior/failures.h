/* Which tests failed, by their runner's own account. All add to an object from each test's name to
 * what was said of it, which may be "". */
#pragma once
#include "base/json.h"

#define FAILURES_MAX 200

/* pytest, unittest, TAP, go test, Jest, Vitest, node:test, Mocha, CTest, cargo test, Maven and
 * Gradle. */
void failures_from_log(json_t *failures, const struct buf *log);
/* Only TAP's outermost results, since a subtest may fail within a test that is excused. */
void failures_from_tap(json_t *failures, const struct buf *log);
/* Gives the number of tests that ran, or -1 when it is not a whole XML document. */
int64_t failures_from_junit(json_t *failures, const struct buf *xml);
