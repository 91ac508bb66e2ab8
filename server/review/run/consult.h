/* A model's part in a review. It comes after its agent's analyser, in a VM of its own, so nothing
 * that it or its commands do can reach the analyser's result.
 *
 * The job has a "briefing": the analyser's new "findings", or else a "question"; and either the
 * "image" for commands, how many "commands" may run and the "projects" that the change touches, or
 * "no_commands" with the reason. */
#pragma once
#include "server/review/review.h"

/* Whether the model is to follow this result of review_run_agent. */
bool consult_is_due(const json_t *analysed);

/* As review_run_agent, for the model that follows `analysed`. */
MUST_CHECK int consult_review(json_t **result, const struct review_host *host,
			      const json_t *fetched, const json_t *plan, const json_t *analysed,
			      const struct review_run *run, struct error *err);
/* Adds the findings and doubts of that result to the analyser's, whose status stays as it is. */
void consult_merge(json_t *analysed, const json_t *consulted);

/* Likewise for a question. *result has "model.answer", or else says why not in "model.missed". */
MUST_CHECK int consult_ask(json_t **result, const struct review_host *host, const json_t *fetched,
			   const json_t *plan, const char *question, const struct review_run *run,
			   struct error *err);
