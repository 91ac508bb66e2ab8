/* The behavior agent's checks. Those that run the tests again leave the head's files as they were.
 */
#pragma once
#include "agents/behavior/comparison.h"

MUST_CHECK int sightings_compare(const struct comparison *sides, enum sighting kind,
				 struct error *err);
/* For a head that fails. */
MUST_CHECK int check_regression(const struct comparison *sides, struct error *err);

/* For a head that passes. The second needs its coverage, and the third the second's result. */
MUST_CHECK int check_disabled_tests(const struct comparison *sides, struct error *err);
MUST_CHECK int check_untested(const struct comparison *sides, struct error *err);
MUST_CHECK int check_weak_tests(const struct comparison *sides, struct error *err);
MUST_CHECK int check_vacuous_tests(const struct comparison *sides, struct error *err);
