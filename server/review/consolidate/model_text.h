/* What a model wrote, on its way into the report. */
#pragma once
#include "server/review/consolidate/source.h"
#include "server/review/plan/plan.h"
#include "server/review/report.h"

/* A model's finding must quote its line. The guest has checked, but commands have run there. */
MUST_CHECK int model_text_check_quote(struct sources *sources, const struct finding *finding,
				      struct error *err);
/* For a ranked report. Attaches each agent's doubts to its analyser's findings, leaves one model's
 * finding inline on each line, and masks the quoted files' secrets in all prose. */
void model_text_add(struct report *report, struct sources *sources, const json_t *results);

/* Whether a model's findings count as an analyser's do. What it has not read then cannot pass. */
bool model_findings_gate(const struct plan *plan);
