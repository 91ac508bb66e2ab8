/* Lets one thread stop another's wait. Every function takes NULL as "never cancelled". */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

struct cancel;

MUST_CHECK int cancel_create(struct cancel **out, struct error *err);
void cancel_free(struct cancel *cancel);
DEFINE_CLEANUP(struct cancel *, cancel_free)

/* Safe from any thread or signal handler, and final. */
void cancel_request(struct cancel *cancel);
bool cancel_requested(const struct cancel *cancel);
/* Borrowed; polls readable once cancelled. -1 for NULL, which poll() skips. */
int cancel_fd(const struct cancel *cancel);

/* Waits for poll() `events` on `fd`, else gives ERR_TIMEOUT at the monotonic deadline, or
 * ERR_CANCELLED. With an `fd` of -1 it is a sleep. */
MUST_CHECK int wait_for_fd(int fd, short events, int64_t deadline_ms, const struct cancel *cancel,
			   struct error *err);
