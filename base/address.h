/* Which kind of network an address is on. Pure: nothing here touches the network. */
#pragma once

/* "public", "loopback", "private", "link-local" (with the clouds' metadata addresses) or
 * "reserved". An IPv6 address that wraps an IPv4 one counts as that one. Unparsable text is
 * reserved. */
const char *address_class(const char *address);
