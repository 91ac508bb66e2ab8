/* The guest's two networks, each with nothing but loopback: the agent's and the commands'. */
#pragma once
#include "sandbox/guest/relay.h"

/* Brings up the supervisor's own namespace, which the agent shares, with the relay in it. */
MUST_CHECK int network_open_for_agent(struct relay *relay, struct error *err);
/* The same in a new namespace, whose descriptor the caller gets. */
MUST_CHECK int network_open_for_commands(struct relay *relay, struct error *err);
