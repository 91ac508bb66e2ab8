/* The guest's egress layer: a stub resolver, and a listener for each destination. It decides as the
 * host will, and passes to the channel only what it would allow itself. */
#pragma once
#include "base/wire/channel.h"

struct relay;

/* Borrows `egress`, which may be NULL: every lookup is then refused, and still reported. */
MUST_CHECK int relay_create(struct relay **out, const json_t *egress, struct error *err);
/* Listens in the current network namespace, for the destinations that its users may reach. */
MUST_CHECK int relay_listen(struct relay *relay, bool for_commands, struct error *err);
/* Borrowed; call relay_serve when it polls readable. -1 for NULL. */
int relay_fd(const struct relay *relay);
/* Does what can be done without waiting, and says whether there was anything. */
bool relay_serve(struct relay *relay, struct channel *channel);
/* Gives the caller an object of the names that commands asked for since the last call, each true
 * if it was always allowed. An attempt on a bare address or an ungranted port is HOST:PORT. */
json_t *relay_take_names(struct relay *relay);
