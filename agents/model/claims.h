/* What the model may put in the report: a finding that passes two checks, and a doubt. Each
 * function fails only when the model can be asked no more. */
#pragma once
#include "agents/model/session.h"

/* These two write their answer for the model to `out`. */
MUST_CHECK int take_claim(struct session *session, const json_t *claim, struct buf *out,
			  struct error *err);
MUST_CHECK int take_doubt(struct session *session, const json_t *doubt, struct buf *out,
			  struct error *err);

/* Takes over the findings of earlier pushes. Where the code around one has changed, a second check
 * says whether it still stands. */
MUST_CHECK int take_standing(struct session *session, struct error *err);
