/* Looks a name up in the head: its definitions, from the syntax trees, and then its uses. */
#pragma once
#include "agents/model/session.h"

/* `name` may be qualified, as in "Cart.total" or "cart::total". Writes whole lines. */
void show_symbol(struct buf *out, struct session *session, const char *name);
