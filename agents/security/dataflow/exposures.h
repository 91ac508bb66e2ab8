/* The ways from the parameters of changed files to sinks, and what protects each. */
#pragma once
#include "agents/flow/flow.h"

struct exposures {
	struct map ways;
	struct map files; /* paths to their influence */
};

/* Names a parameter's way alike on both sides, if its ends are written alike. Interned. */
const char *exposure_key(const struct hit *hit);
/* For each hit of one side. */
void exposures_note(struct exposures *exposures, const struct hit *hit);
/* Whether the head's way is new, or may have lost any protection. */
bool exposure_grows(const struct exposures *head, const struct exposures *base, const char *key);
void exposures_release(struct exposures *exposures);
