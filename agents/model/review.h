/* The model's review of a change: a conversation for each part of the diff. */
#pragma once
#include "agents/model/parts.h"

/* Reports the findings, and each file that was read to its end. Says in session->missed what went
 * wrong, and gives `record` its "walkthrough" and "unread". */
void review_change(json_t *record, struct session *session, const parts *all);
