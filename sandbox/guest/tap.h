/* Makes commands' attempts on any address visible. With no route they would fail without a trace,
 * so every address is routed to loopback, where nothing answers, and a packet socket listens. */
#pragma once
#include <stdbool.h>

#include "base/error.h"

/* In the current network namespace, once loopback is up. Gives the caller a non-blocking socket
 * that yields packets for base/wire/egress_stray.h. */
MUST_CHECK int tap_open(struct error *err);
/* Whether packets were lost since the last call. */
bool tap_overflowed(int tap);
