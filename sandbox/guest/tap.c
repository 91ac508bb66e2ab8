#include "sandbox/guest/tap.h"

#include <linux/filter.h>
#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <linux/rtnetlink.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "base/alloc.h"
#include "base/wire/egress_stray.h"

#define LOOPBACK_INDEX 1
#define QUEUE_BYTES (4 * 1024 * 1024)

/* Returns 0, or an errno. */
static int route_all_to_loopback(uint8_t family)
{
	const struct {
		struct nlmsghdr head;
		struct rtmsg route;
		struct rtattr device;
		int index;
	} request = {
		.head = {sizeof(request), RTM_NEWROUTE, NLM_F_REQUEST | NLM_F_CREATE | NLM_F_ACK},
		.route = {.rtm_family = family,
			  .rtm_table = RT_TABLE_LOCAL,
			  .rtm_protocol = RTPROT_BOOT,
			  .rtm_scope = RT_SCOPE_HOST,
			  .rtm_type = RTN_LOCAL},
		.device = {RTA_LENGTH(sizeof(int)), RTA_OIF},
		.index = LOOPBACK_INDEX,
	};
	struct {
		struct nlmsghdr head;
		struct nlmsgerr result;
	} reply;
	auto_close int fd = socket(AF_NETLINK, SOCK_RAW | SOCK_CLOEXEC, NETLINK_ROUTE);
	if (fd < 0 || send(fd, &request, sizeof(request), 0) < 0 ||
	    recv(fd, &reply, sizeof(reply), 0) < 0)
		return errno;
	return -reply.result.error;
}

#define LOAD(size, offset) BPF_STMT(BPF_LD | (size) | BPF_ABS, offset)
#define IF_EQUAL(value, then, otherwise) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, then, otherwise)
#define KEEP BPF_STMT(BPF_RET | BPF_K, STRAY_PACKET_BYTES)
#define DROP BPF_STMT(BPF_RET | BPF_K, 0)

/* Spares the supervisor the bulk: what goes to 127.0.0.0/16 or ::1, and TCP after its opening. */
static struct sock_filter sieve[] = {
	LOAD(BPF_H, SKF_AD_OFF + SKF_AD_PROTOCOL),
	IF_EQUAL(ETH_P_IP, 0, 9),
	LOAD(BPF_H, 16), /* IPv4's destination */
	IF_EQUAL(0x7f00, 6, 0),
	LOAD(BPF_B, 9), /* its protocol */
	IF_EQUAL(IPPROTO_TCP, 0, 3),
	BPF_STMT(BPF_LDX | BPF_B | BPF_MSH, 0),
	BPF_STMT(BPF_LD | BPF_B | BPF_IND, 13), /* TCP's flags */
	BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, TH_ACK, 1, 0),
	KEEP,
	DROP,
	LOAD(BPF_W, 24), /* IPv6's destination */
	IF_EQUAL(0, 0, 1),
	DROP,
	KEEP,
};

int tap_open(struct error *err)
{
	int failure = route_all_to_loopback(AF_INET);
	/* A kernel may lack IPv6. */
	if (!failure && (failure = route_all_to_loopback(AF_INET6)) == EOPNOTSUPP)
		failure = 0;
	if (failure)
		return error_set(err, ERR_SYSTEM, "routing to loopback: %s", strerror(failure));

	const struct sock_fprog program = {COUNT_OF(sieve), sieve};
	auto_close int fd =
		socket(AF_PACKET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, htons(ETH_P_ALL));
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &program, sizeof(program)) < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &(int){QUEUE_BYTES}, sizeof(int)) < 0 ||
	    setsockopt(fd, SOL_PACKET, PACKET_IGNORE_OUTGOING, &(int){1}, sizeof(int)) < 0)
		return error_errno(err, "watching loopback");
	return STEAL_FD(fd);
}

bool tap_overflowed(int tap)
{
	struct tpacket_stats counts = {0};
	getsockopt(tap, SOL_PACKET, PACKET_STATISTICS, &counts, &(socklen_t){sizeof(counts)});
	return counts.tp_drops > 0;
}
