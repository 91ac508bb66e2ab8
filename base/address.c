#include "base/address.h"

#include <arpa/inet.h>
#include <stdbool.h>

struct range {
	const char *first;
	unsigned bits;
	const char *class;
	unsigned wrapped_at; /* without a class: the offset of the IPv4 address inside */
};

/* The first match counts. */
static const struct range ipv4_ranges[] = {
	{.first = "127.0.0.0", 8, "loopback"},
	{.first = "169.254.0.0", 16, "link-local"},
	{.first = "100.100.100.200", 32, "link-local"},
	{.first = "168.63.129.16", 32, "link-local"},
	{.first = "10.0.0.0", 8, "private"},
	{.first = "100.64.0.0", 10, "private"},
	{.first = "172.16.0.0", 12, "private"},
	{.first = "192.168.0.0", 16, "private"},
	{.first = "198.18.0.0", 15, "private"},
	{.first = "0.0.0.0", 8, "reserved"},
	{.first = "192.0.0.0", 24, "reserved"},
	{.first = "224.0.0.0", 3, "reserved"},
	{.first = "0.0.0.0", 0, "public"},
};

static const struct range ipv6_ranges[] = {
	{.first = "::1", 128, "loopback"},
	{.first = "::ffff:0:0", 96, .wrapped_at = 12},
	{.first = "64:ff9b::", 96, .wrapped_at = 12},
	{.first = "2002::", 16, .wrapped_at = 2},
	{.first = "fe80::", 10, "link-local"},
	{.first = "fd00:ec2::", 32, "link-local"},
	{.first = "fd20:ce::254", 128, "link-local"},
	{.first = "fc00::", 7, "private"},
	{.first = "2001::", 32, "reserved"},
	{.first = "2000::", 3, "public"},
	{.first = "::", 0, "reserved"},
};

static bool contains(const struct range *range, int family, const uint8_t *address)
{
	uint8_t first[sizeof(struct in6_addr)] = {0};
	inet_pton(family, range->first, first);
	for (unsigned bit = 0; bit < range->bits; bit++)
		if ((first[bit / 8] ^ address[bit / 8]) & (0x80 >> bit % 8))
			return false;
	return true;
}

/* Each table ends with a range that holds everything. */
static const struct range *find_range(const struct range *range, int family, const uint8_t *address)
{
	while (!contains(range, family, address))
		range++;
	return range;
}

const char *address_class(const char *address)
{
	uint8_t bytes[sizeof(struct in6_addr)] = {0};
	if (inet_pton(AF_INET, address, bytes) == 1)
		return find_range(ipv4_ranges, AF_INET, bytes)->class;
	if (inet_pton(AF_INET6, address, bytes) != 1)
		return "reserved";
	const struct range *range = find_range(ipv6_ranges, AF_INET6, bytes);
	return range->class ? range->class
			    : find_range(ipv4_ranges, AF_INET, bytes + range->wrapped_at)->class;
}
