#include "sandbox/guest/network.h"

#include <fcntl.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>

#define OWN_NAMESPACE "/proc/self/ns/net"

static int open_network(struct relay *relay, bool for_commands, struct error *err)
{
	auto_close int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
	if (fd < 0 || ioctl(fd, SIOCSIFFLAGS, &loopback) < 0)
		return error_errno(err, "bringing up loopback");
	return relay_listen(relay, for_commands, err);
}

int network_open_for_agent(struct relay *relay, struct error *err)
{
	return open_network(relay, false, err);
}

int network_open_for_commands(struct relay *relay, struct error *err)
{
	auto_close int home = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
	if (home < 0 || unshare(CLONE_NEWNET) < 0)
		return error_errno(err, "making the commands' network");
	auto_close int made = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
	int result = made < 0 ? error_errno(err, OWN_NAMESPACE) : open_network(relay, true, err);
	if (setns(home, CLONE_NEWNET) < 0)
		abort();
	return result < 0 ? -1 : STEAL_FD(made);
}
