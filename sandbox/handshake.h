/* Waking and parking a guest. */
#pragma once
#include "base/wire/channel.h"
#include "sandbox/backend/backend.h"

/* Gives a parked guest fresh entropy and the time, and takes its answer. */
MUST_CHECK int handshake_wake(struct vm *vm, const struct vm_plan *plan, uint32_t epoch,
			      struct frame_ready *ready, struct error *err);
MUST_CHECK int handshake_park(struct channel *channel, const struct vm_plan *plan,
			      struct error *err);
