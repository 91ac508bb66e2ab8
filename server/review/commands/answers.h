/* The replies to `explain` and `config`, in Markdown. */
#pragma once
#include "server/review/publish/posting.h"

void answer_finding(struct buf *out, const struct posting *posting,
		    const struct tracked_finding *finding);
void answer_verdict(struct buf *out, const struct posting *posting);
void answer_settings(struct buf *out, const struct posting *posting);
/* `model` has "tokens", and "answer" or else "missed". */
void answer_question(struct buf *out, const struct posting *posting, const char *question,
		     const json_t *model, const char *commit);
