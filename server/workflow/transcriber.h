/* Stores what one agent's run says and does, as it happens: masked, and up to a limit. */
#pragma once
#include "base/json.h"

struct task;

/* Starts zeroed. */
struct transcriber {
	json_t *ids; /* of each conversation's transcript */
	size_t bytes, entries;
	bool stopped;
};

/* `entry` is {"role", "text"}, with "conversation" when it is the model's. A failure is logged, and
 * never fails the review. */
void transcriber_add(struct task *task, const json_t *entry);
void transcriber_release(struct transcriber *transcriber);
