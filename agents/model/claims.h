/* What the model may put in the report: a finding that passes two checks, and a doubt. Each writes
 * its answer for the model to `out`. */
#pragma once
#include "agents/model/session.h"

/* Fails only when the model could not be asked for the second check. */
MUST_CHECK int take_claim(struct session *session, const json_t *claim, struct buf *out,
			  struct error *err);
void take_doubt(struct session *session, const json_t *doubt, struct buf *out);
