/* The settings that say whether we review a pull request, what we post and what gates. */
#pragma once
#include "server/forge/event.h"
#include "server/review/publish/ledger.h"

struct conduct {
	bool shadow;
	bool drafts;
	size_t max_inline;
	bool suggestions, diagram;
	bool gating;
	enum severity gate_severity;
	bool author_may_dismiss;
	bool model_findings_gate;
};

struct conduct conduct_read(const json_t *operator_settings, const json_t *effective);

/* Why the filters on authors and target branches pass over a pull request, or NULL. Static. */
const char *conduct_filter(const json_t *effective, const struct forge_pull *pull);
/* Whether a finding is severe enough to gate, were gating on. */
bool conduct_is_severe(const struct conduct *conduct, const struct tracked_finding *finding);
bool conduct_gates(const struct conduct *conduct, const struct tracked_finding *finding);
/* Still reported, not dismissed, and not silenced. A change cannot silence what gates it. */
bool conduct_is_open(const struct conduct *conduct, const struct tracked_finding *finding);
