/* Reads where a packet on the commands' loopback was going. */
#pragma once
#include "base/wire/egress.h"

/* Enough for the longest IPv4 header and TCP's flags. */
#define STRAY_PACKET_BYTES 80

struct stray {
	struct egress_opening opening; /* EGRESS_TCP or EGRESS_UDP; the address is 0 for IPv6 */
	char *name;                    /* owned: the granted name if it has one, else the address */
};

/* `packet` starts at its IP header. True, filling *out, if it opens a TCP connection or is UDP, and
 * is meant neither for the guest itself nor for a destination that commands are granted. */
bool stray_from_packet(struct stray *out, const json_t *egress, const uint8_t *packet, size_t len);
