#include "sandbox/guest/relay.h"

#include <netinet/in.h>
#include <sys/epoll.h>

#include "base/alloc.h"
#include "base/text.h"
#include "base/wire/egress_stray.h"
#include "sandbox/guest/tap.h"

#define DNS_PORT 53
#define MAX_WAITING 256
#define MAX_NAMES 64
#define OVERFLOW "more destinations than could be watched"

struct relay {
	const json_t *egress;
	int events, tap;
	size_t waiting, refusals;
	json_t *names;
	char *chunk;
};

/* A descriptor, and what to do when it is readable. */
struct watch {
	void (*ready)(struct relay *relay, struct watch *watch, struct channel *channel);
	int fd;
	bool for_commands;
	struct egress_opening opening;
	ssize_t seen;              /* of a ClientHello */
	int resolver;              /* with an awaited DNS reply: the socket that was asked, */
	struct sockaddr_in client; /* and who asked */
};

int relay_create(struct relay **out, const json_t *egress, struct error *err)
{
	int events = epoll_create1(EPOLL_CLOEXEC);
	if (events < 0)
		return error_errno(err, "starting the relay");
	*out = xmalloc(sizeof(**out));
	**out = (struct relay){.egress = egress,
			       .events = events,
			       .tap = -1,
			       .names = json_object(),
			       .chunk = xmalloc(EGRESS_MAX_HELLO_BYTES)};
	return 0;
}

/* Takes the descriptor. */
static bool add_watch(struct relay *relay, const struct watch *model)
{
	struct watch *watch = (struct watch *)xmemdup(model, sizeof(*model));
	struct epoll_event event = {.events = EPOLLIN, .data.ptr = watch};
	if (epoll_ctl(relay->events, EPOLL_CTL_ADD, watch->fd, &event) == 0)
		return true;
	close(watch->fd);
	free(watch);
	return false;
}

static void add_waiting(struct relay *relay, const struct watch *model)
{
	if (relay->waiting < MAX_WAITING)
		relay->waiting += add_watch(relay, model);
	else
		close(model->fd);
}

/* Gives the descriptor back. */
static int end_waiting(struct relay *relay, struct watch *watch)
{
	int fd = watch->fd;
	epoll_ctl(relay->events, EPOLL_CTL_DEL, fd, NULL);
	relay->waiting--;
	free(watch);
	return fd;
}

static json_t *request_for(const char *key, const char *value, const struct egress_opening *opening)
{
	auto_free char *hex = hex_encode(opening, sizeof(*opening));
	return json_pack("{ss ss}", key, value, "opening", hex);
}

static void remember(struct relay *relay, const char *name, bool allowed)
{
	const json_t *earlier = json_object_get(relay->names, name);
	if (earlier || json_object_size(relay->names) < MAX_NAMES)
		json_set_flag(relay->names, name, allowed && !json_is_false(earlier));
	else
		json_set_flag(relay->names, OVERFLOW, false);
}

static void tell_refusal(struct relay *relay, const struct egress_opening *opening,
			 json_t *description, struct channel *channel)
{
	if (relay->refusals++ > EGRESS_MAX_GUEST_REFUSALS)
		return;
	auto_error struct error ignored = {0};
	auto_json json_t *message = request_for("type", "refusal", opening);
	json_object_update(message, description);
	if (channel_send(channel, message, &ignored) < 0)
		return;
}

static void note(struct relay *relay, const struct watch *watch,
		 const struct egress_verdict *verdict, struct channel *channel)
{
	auto_json json_t *description =
		egress_describe(&watch->opening, verdict->name, verdict->refusal);
	const char *name = json_text(description, "name");
	if (name && watch->for_commands)
		remember(relay, name, !verdict->refusal);
	if (verdict->refusal)
		tell_refusal(relay, &watch->opening, description, channel);
}

static void read_stray(struct relay *relay, struct watch *watch, struct channel *channel)
{
	struct stray stray;
	ssize_t len = recv(watch->fd, relay->chunk, STRAY_PACKET_BYTES, 0);
	if (len <= 0 ||
	    !stray_from_packet(&stray, relay->egress, (uint8_t *)relay->chunk, (size_t)len))
		return;
	auto_free char *name = stray.name;
	auto_free char *place = xformat("%s:%d", name, ntohs(stray.opening.port));
	if (json_object_get(relay->names, place))
		return;
	remember(relay, place, false);
	auto_json json_t *description =
		egress_describe(&stray.opening, name,
				egress_is_name(name) ? "the port is not granted"
						     : "an address cannot be granted, only a name");
	tell_refusal(relay, &stray.opening, description, channel);
}

/* Takes `fd`; when there is no room for another stream, its program sees the connection close. */
static void pass_to_host(struct channel *channel, const struct egress_opening *opening, int fd)
{
	auto_error struct error ignored = {0};
	auto_json json_t *request = request_for("kind", "egress", opening);
	if (channel_open(channel, request, fd, &ignored) < 0)
		return;
}

static void set_low_water(int fd, int bytes)
{
	setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &bytes, sizeof(bytes));
}

/* Only peeks, so the host gets the connection from its first byte. */
static void read_hello(struct relay *relay, struct watch *watch, struct channel *channel)
{
	auto_verdict struct egress_verdict verdict = {0};
	ssize_t len = recv(watch->fd, relay->chunk, EGRESS_MAX_HELLO_BYTES, MSG_PEEK);
	if (len <= watch->seen) {
		verdict.refusal = "the ClientHello ends early";
	} else if (!egress_judge_hello(&verdict, relay->egress, &watch->opening, relay->chunk,
				       (size_t)len)) {
		watch->seen = len;
		set_low_water(watch->fd, (int)len + 1);
		return;
	}
	note(relay, watch, &verdict, channel);
	const struct egress_opening opening = watch->opening;
	auto_close int fd = end_waiting(relay, watch);
	set_low_water(fd, 1);
	if (!verdict.refusal)
		pass_to_host(channel, &opening, STEAL_FD(fd));
}

static void accept_connection(struct relay *relay, struct watch *listener, struct channel *channel)
{
	struct watch watch = *listener;
	watch.ready = read_hello;
	watch.fd = accept4(listener->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	if (watch.fd >= 0 && watch.opening.kind == EGRESS_TLS)
		add_waiting(relay, &watch);
	else if (watch.fd >= 0)
		pass_to_host(channel, &watch.opening, watch.fd);
}

static void send_reply(const struct watch *asked, const void *reply, size_t len)
{
	if (len)
		sendto(asked->resolver, reply, len, 0, (const struct sockaddr *)&asked->client,
		       sizeof(asked->client));
}

static void read_reply(struct relay *relay, struct watch *watch, struct channel *channel)
{
	ssize_t len = recv(watch->fd, relay->chunk, EGRESS_MAX_DNS_BYTES, MSG_DONTWAIT);
	send_reply(watch, relay->chunk, len > 0 ? (size_t)len : 0);
	close(end_waiting(relay, watch));
}

static void read_query(struct relay *relay, struct watch *resolver, struct channel *channel)
{
	struct watch watch = *resolver;
	socklen_t size = sizeof(watch.client);
	ssize_t len = recvfrom(resolver->fd, relay->chunk, EGRESS_MAX_DNS_BYTES, 0,
			       (struct sockaddr *)&watch.client, &size);
	if (len <= 0)
		return;
	auto_verdict struct egress_verdict verdict = {0};
	auto_buf struct buf reply = BUF_INIT(EGRESS_MAX_DNS_BYTES);
	egress_judge_query(&verdict, relay->egress, relay->chunk, (size_t)len, &reply);
	note(relay, resolver, &verdict, channel);
	watch.resolver = resolver->fd;
	int pair[2];
	if (verdict.refusal || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0) {
		send_reply(&watch, reply.data, reply.len);
		return;
	}
	send(pair[0], relay->chunk, (size_t)len, 0);
	shutdown(pair[0], SHUT_WR);
	pass_to_host(channel, &watch.opening, pair[1]);
	watch.fd = pair[0];
	watch.ready = read_reply;
	add_waiting(relay, &watch);
}

static int listen_at(struct relay *relay, struct egress_opening opening, bool for_commands,
		     struct error *err)
{
	bool is_dns = opening.kind == EGRESS_DNS;
	struct sockaddr_in address = {.sin_family = AF_INET,
				      .sin_port = opening.port,
				      .sin_addr.s_addr = opening.address};
	auto_close int fd = socket(
		AF_INET, (is_dns ? SOCK_DGRAM : SOCK_STREAM) | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, sizeof(address)) < 0 ||
	    (!is_dns && listen(fd, MAX_WAITING) < 0) ||
	    !add_watch(relay, &(struct watch){.ready = is_dns ? read_query : accept_connection,
					      .fd = STEAL_FD(fd),
					      .for_commands = for_commands,
					      .opening = opening}))
		return error_errno(err, "listening on port %d", ntohs(opening.port));
	return 0;
}

static int listen_for_strays(struct relay *relay, struct error *err)
{
	relay->tap = tap_open(err);
	if (relay->tap < 0)
		return -1;
	return add_watch(relay, &(struct watch){.ready = read_stray, .fd = relay->tap})
		       ? 0
		       : error_errno(err, "watching loopback");
}

int relay_listen(struct relay *relay, bool for_commands, struct error *err)
{
	if (for_commands && listen_for_strays(relay, err) < 0)
		return -1;
	json_each (destination, json_at(relay->egress, "destinations")) {
		const struct egress_opening opening = {
			.address = egress_address(relay->egress, json_text(destination, "name")),
			.port = htons((uint16_t)json_int(destination, "port")),
			.kind = egress_destination_kind(destination),
		};
		bool reachable = !for_commands || egress_is_for_commands(destination);
		if (reachable && listen_at(relay, opening, for_commands, err) < 0)
			return -1;
	}
	const struct egress_opening resolver = {
		.address = htonl(INADDR_LOOPBACK), .port = htons(DNS_PORT), .kind = EGRESS_DNS};
	return listen_at(relay, resolver, for_commands, err);
}

int relay_fd(const struct relay *relay)
{
	return relay ? relay->events : -1;
}

bool relay_serve(struct relay *relay, struct channel *channel)
{
	struct epoll_event events[32];
	int count = epoll_wait(relay->events, events, COUNT_OF(events), 0);
	for (int i = 0; i < count; i++) {
		struct watch *watch = events[i].data.ptr;
		watch->ready(relay, watch, channel);
	}
	return count > 0;
}

json_t *relay_take_names(struct relay *relay)
{
	/* What is still queued would be put down to the next command. */
	bool unread = false;
	while (recv(relay->tap, relay->chunk, STRAY_PACKET_BYTES, 0) > 0)
		unread = true;
	if (tap_overflowed(relay->tap) || unread)
		remember(relay, OVERFLOW, false);
	json_t *names = relay->names;
	relay->names = json_object();
	return names;
}
