/* Listening sockets. */
#pragma once
#include "base/error.h"

/* Whether both can be listened on, as far as their text tells. `other` may be NULL. */
MUST_CHECK int address_check(const char *address, const char *other, struct error *err);
/* Returns a listening descriptor, and gives the caller the address that it is bound to. */
MUST_CHECK int address_listen(char **bound, const char *address, struct error *err);
/* Every bound socket stays open, queueing connections, so that a reload loses none. Mark them
 * before starting the listeners, then close those that none took. Main thread only, like
 * address_listen. */
void address_mark_unused(void);
void address_close_unused(void);

/* The numeric address of a connection's other end. The caller frees it. */
char *address_of_peer(int fd);
