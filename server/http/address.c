#include "server/http/address.h"

#include <fcntl.h>
#include <netdb.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/vec.h"

DEFINE_CLEANUP(struct addrinfo *, freeaddrinfo)

struct held_socket {
	char *address, *bound;
	int fd;
	bool used;
};

static VEC(struct held_socket) held;

static int split_address(char **host, int64_t *port, const char *address, struct error *err)
{
	const char *colon = strrchr(address, ':');
	if (!colon || !text_to_int(colon + 1, port) || *port < 0 || *port > UINT16_MAX)
		return error_set(err, ERR_INPUT,
				 "cannot listen on %s: write HOST:PORT, with a port up to 65535",
				 address);
	size_t len = (size_t)(colon - address);
	size_t bracket = len >= 2 && address[0] == '[' && colon[-1] == ']';
	*host = len ? xmemdup(address + bracket, len - 2 * bracket) : xstrdup("0.0.0.0");
	if (strpbrk(*host, "/[]@"))
		return error_set(err, ERR_INPUT, "cannot listen on %s: write HOST:PORT, not a URL",
				 address);
	return 0;
}

static bool is_every_host(const char *host)
{
	return text_equal(host, "0.0.0.0") || text_equal(host, "::");
}

static const char *plain_host(const char *host)
{
	return text_equal(host, "localhost") ? "127.0.0.1" : host;
}

int address_check(const char *address, const char *other, struct error *err)
{
	auto_free char *host = NULL, *other_host = NULL;
	int64_t port = 0, other_port = 0;
	if (split_address(&host, &port, address, err) < 0 ||
	    (other && split_address(&other_host, &other_port, other, err) < 0))
		return -1;
	if (other && port && port == other_port &&
	    (text_equal(plain_host(host), plain_host(other_host)) || is_every_host(host) ||
	     is_every_host(other_host)))
		return error_set(err, ERR_INPUT,
				 "cannot listen on both %s and %s; give admin.listen another port",
				 address, other);
	return 0;
}

static int bind_address(char **bound, const char *address, struct error *err)
{
	auto_free char *host = NULL;
	int64_t port = 0;
	if (split_address(&host, &port, address, err) < 0)
		return -1;
	const char *colon = strrchr(address, ':');
	CLEANUP(freeaddrinfo) struct addrinfo *found = NULL;
	int result = getaddrinfo(
		host, colon + 1,
		&(struct addrinfo){.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM}, &found);
	if (result)
		return error_set(err, ERR_INPUT, "cannot listen on %s: %s", address,
				 gai_strerror(result));

	auto_close int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	/* The port lies at the same place in an IPv4 address. */
	struct sockaddr_in6 local = {0};
	socklen_t local_len = sizeof(local);
	if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
	    bind(fd, found->ai_addr, found->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0 ||
	    getsockname(fd, (struct sockaddr *)&local, &local_len) < 0)
		return error_errno(err, "cannot listen on %s", address);
	*bound = xformat("%.*s:%u", (int)(colon - address), address, ntohs(local.sin6_port));
	return STEAL_FD(fd);
}

static void close_held(struct held_socket *socket)
{
	close(socket->fd);
	free(socket->address);
	free(socket->bound);
	*socket = held.items[--held.len];
}

/* A spare socket would keep its port from being bound for another host. */
static void free_port_of(const char *address)
{
	const char *port = strrchr(address, ':');
	for (size_t i = held.len; port && i-- > 0;)
		if (!held.items[i].used && text_ends_with(held.items[i].bound, port))
			close_held(&held.items[i]);
}

int address_listen(char **bound, const char *address, struct error *err)
{
	struct held_socket *found = NULL;
	vec_each (candidate, &held)
		if (!candidate->used && text_equal(candidate->address, address))
			found = candidate;
	if (!found) {
		free_port_of(address);
		char *name = NULL;
		int fd = bind_address(&name, address, err);
		if (fd < 0)
			return -1;
		found = vec_push(&held, (struct held_socket){xstrdup(address), name, fd, false});
	}
	int copy = fcntl(found->fd, F_DUPFD_CLOEXEC, 0);
	if (copy < 0)
		return error_errno(err, "cannot listen on %s", address);
	found->used = true;
	*bound = xstrdup(found->bound);
	return copy;
}

void address_mark_unused(void)
{
	vec_each (socket, &held)
		socket->used = false;
}

void address_close_unused(void)
{
	for (size_t i = held.len; i-- > 0;)
		if (!held.items[i].used)
			close_held(&held.items[i]);
}

char *address_of_peer(int fd)
{
	struct sockaddr_storage peer = {0};
	socklen_t len = sizeof(peer);
	char *name = xcalloc(NI_MAXHOST, 1);
	if (getpeername(fd, (struct sockaddr *)&peer, &len) == 0)
		getnameinfo((struct sockaddr *)&peer, len, name, NI_MAXHOST, NULL, 0,
			    NI_NUMERICHOST);
	return name;
}
