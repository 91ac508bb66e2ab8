/* Listening sockets. */
#pragma once
#include "base/error.h"

/* Returns a listening descriptor, and gives the caller the address that it is bound to. */
MUST_CHECK int address_listen(char **bound, const char *address, struct error *err);
/* Every bound socket stays open, queueing connections, so that a reload loses none. Mark them
 * before starting the listeners, then close those that none took. Main thread only, like
 * address_listen. */
void address_mark_unused(void);
void address_close_unused(void);

/* The numeric address of a connection's other end. The caller frees it. */
char *address_of_peer(int fd);
