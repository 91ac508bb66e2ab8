/* Finds out which layers of a VMM's confinement this host can give. */
#pragma once
#include "sandbox/backend/backend.h"

/* Tries each layer, records those that work in `platform`, and adds a sentence to `missing` for
 * each that does not. From then on a VMM that cannot have a recorded layer does not start. Fails
 * only when the operator named a cgroup that cannot be used. */
MUST_CHECK int layers_probe(struct platform *platform, const struct policy_limits *limits,
			    strings *missing, struct error *err);
