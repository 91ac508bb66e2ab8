/* One message on a Unix packet socket, perhaps with one descriptor. Both return as send() and
 * recv(). */
#pragma once
#include <sys/types.h>

/* `fd` is -1 for none, and stays the caller's. Never blocks. */
ssize_t packet_send(int socket, const void *data, size_t len, int fd);
/* Gives the caller *fd, or -1 when none came. */
ssize_t packet_receive(int socket, void *data, size_t len, int *fd);
