/* The guest's end of the connection to the host: QEMU's serial port, or else vsock. */
#pragma once
#include "base/wire/frame.h"

struct transport {
	int listener;   /* vsock only, else -1 */
	int connection; /* non-blocking, or -1 */
};

MUST_CHECK int transport_open(struct transport *out, struct error *err);
/* Parks until the host says hello, then takes its entropy and time, and answers. */
MUST_CHECK int transport_await_host(struct transport *transport, struct error *err);

/* "/dev/vda" and so on. */
const char *drive_device(enum drive drive);
