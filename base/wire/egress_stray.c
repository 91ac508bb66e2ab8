#include "base/wire/egress_stray.h"

#include <arpa/inet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/tcp.h>
#include <string.h>

#include "base/alloc.h"

static bool read_transport(struct egress_opening *opening, int protocol, const uint8_t *data,
			   size_t len)
{
	struct tcphdr header = {0};
	memcpy(&header, data, MIN_OF(len, sizeof(header)));
	/* UDP has its ports in the same place. */
	opening->port = header.dest;
	opening->kind = protocol == IPPROTO_TCP ? EGRESS_TCP : EGRESS_UDP;
	return protocol == IPPROTO_TCP ? header.syn && !header.ack
				       : protocol == IPPROTO_UDP && header.dest;
}

/* The granted name that a loopback address stands for, unless commands may use that port of it. */
static const char *name_at_other_port(const json_t *egress, const struct egress_opening *opening)
{
	const char *found = NULL;
	json_each (destination, json_at(egress, "destinations")) {
		const char *name = json_text(destination, "name");
		if (egress_address(egress, name) != opening->address)
			continue;
		if (opening->kind == EGRESS_TCP && egress_is_for_commands(destination) &&
		    json_int(destination, "port") == ntohs(opening->port))
			return NULL;
		found = name;
	}
	return found;
}

static char *format_address(int family, const void *address)
{
	auto_free char *text = xcalloc(1, INET6_ADDRSTRLEN);
	inet_ntop(family, address, text, INET6_ADDRSTRLEN);
	return xformat(family == AF_INET6 ? "[%s]" : "%s", text);
}

static void read_ipv4(struct stray *out, const json_t *egress, const uint8_t *packet, size_t len)
{
	struct iphdr header;
	memcpy(&header, packet, sizeof(header));
	size_t start = (size_t)header.ihl * 4;
	if (start > len || ntohs(header.frag_off) & IP_OFFMASK ||
	    !read_transport(&out->opening, header.protocol, packet + start, len - start))
		return;
	out->opening.address = header.daddr;
	out->name = ntohl(header.daddr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET
			    ? xstrdup(name_at_other_port(egress, &out->opening))
			    : format_address(AF_INET, &header.daddr);
}

static void read_ipv6(struct stray *out, const uint8_t *packet, size_t len)
{
	struct ip6_hdr header;
	memcpy(&header, packet, sizeof(header));
	if (!IN6_IS_ADDR_LOOPBACK(&header.ip6_dst) &&
	    read_transport(&out->opening, header.ip6_nxt, packet + sizeof(header),
			   len - sizeof(header)))
		out->name = format_address(AF_INET6, &header.ip6_dst);
}

bool stray_from_packet(struct stray *out, const json_t *egress, const uint8_t *packet, size_t len)
{
	*out = (struct stray){0};
	if (len >= sizeof(struct iphdr) && packet[0] >> 4 == 4)
		read_ipv4(out, egress, packet, len);
	else if (len >= sizeof(struct ip6_hdr) && packet[0] >> 4 == 6)
		read_ipv6(out, packet, len);
	return out->name;
}
