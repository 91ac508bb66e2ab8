/* The orchestrator's end of a broker. */
#include "sandbox/broker/broker.h"

#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/wire/packet.h"
#include "sandbox/broker/session.h"

#define STOP_WAIT_MS 5000
#define EVENTS_AT_ONCE 64

struct broker {
	struct broker_hooks hooks;
	struct child *child;
	int control;
	bool ended;
};

/* Replaces the reference in holder[key], if there is one, by its value. */
static int reveal(json_t *holder, const char *key, const struct broker_hooks *hooks,
		  struct error *err)
{
	const char *reference = json_text(holder, key);
	if (!reference)
		return 0;
	auto_secret char *value = NULL;
	if (hooks->secret(hooks->context, reference, &value, err) < 0)
		return -1;
	for (const char *c = value; *c; c++)
		if (*c < ' ' || *c > '~')
			return error_set(err, ERR_INPUT,
					 "%s cannot go in a header: it is not one line of ASCII",
					 reference);
	auto_free char *name_key = xformat("%s_name", key);
	json_set_text(holder, name_key, reference);
	json_set_text(holder, key, value);
	return 0;
}

static int write_policy(int fd, const json_t *egress, const struct broker_hooks *hooks,
			struct error *err)
{
	auto_json json_t *policy = json_deep_copy(egress);
	json_t *destinations = json_at(policy, "destinations");
	for (size_t i = 0; i < json_array_size(destinations); i++)
		if (reveal(json_array_get(destinations, i), "secret", hooks, err) < 0)
			return -1;
	if (reveal(policy, "proxy_credentials", hooks, err) < 0)
		return -1;
	if (json_dumpfd(policy, fd, JSON_COMPACT) < 0 || lseek(fd, 0, SEEK_SET) < 0)
		return error_errno(err, "writing the policy");
	return 0;
}

int broker_start(struct broker **out, struct launcher *launcher, const json_t *egress,
		 const struct broker_hooks *hooks, struct error *err)
{
	*out = NULL;
	if (!json_array_size(json_at(egress, "destinations")))
		return 0;
	auto_close int policy = memfd_create("egress-policy", MFD_CLOEXEC);
	int pair[2];
	if (policy < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
		return error_errno(err, "starting the egress broker");
	auto_close int ours = pair[0];
	auto_close int theirs = pair[1];

	struct child *child = NULL;
	const struct spawn_request request = {
		.role = BROKER_ROLE, .fds = (const int[]){theirs, policy}, .fd_count = 2};
	if (write_policy(policy, egress, hooks, err) < 0 ||
	    launcher_spawn(launcher, &request, &child, err) < 0)
		return error_wrap(err, "starting the egress broker");
	*out = xmalloc(sizeof(**out));
	**out = (struct broker){.hooks = *hooks, .child = child, .control = STEAL_FD(ours)};
	return 0;
}

int broker_open_stream(struct broker *broker, const char *opening, struct error *err)
{
	if (!broker)
		return error_set(err, ERR_DENIED, "no destination is granted");
	struct egress_opening decoded;
	if (!opening || !hex_decode(opening, &decoded, sizeof(decoded)))
		return error_set(err, ERR_INPUT, "a malformed request for an egress stream");
	int pair[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
		return error_errno(err, "opening an egress stream");
	auto_close int ours = pair[0];
	auto_close int theirs = pair[1];

	if (packet_send(broker->control, &decoded, sizeof(decoded), theirs) < 0)
		return error_errno(err, "opening an egress stream");
	return STEAL_FD(ours);
}

int broker_fd(const struct broker *broker)
{
	return broker && !broker->ended ? broker->control : -1;
}

static int deliver_one(struct broker *broker, const char *text, size_t len, struct error *err)
{
	auto_json json_t *event = NULL;
	if (json_parse(&event, text, len, err) < 0)
		return error_wrap(err, "the egress broker sent rubbish");
	const char *type = json_text(event, "type");
	json_t *fields = json_at(event, "fields");
	if (!json_is_object(fields) ||
	    (!text_equal(type, "egress") && !text_equal(type, "egress.totals") &&
	     !text_equal(type, "model.usage") && !text_equal(type, "model.error") &&
	     !text_equal(type, "transcript") && !text_equal(type, BROKER_CHARGE_EVENT)))
		return error_set(err, ERR_INPUT, "the egress broker sent an unknown event");
	if (broker->hooks.event)
		broker->hooks.event(broker->hooks.context, type, fields);
	return 0;
}

int broker_deliver(struct broker *broker, struct error *err)
{
	auto_free char *text = broker ? xmalloc(SESSION_MAX_EVENT_BYTES) : NULL;
	for (int i = 0; broker && i < EVENTS_AT_ONCE; i++) {
		ssize_t len = recv(broker->control, text, SESSION_MAX_EVENT_BYTES, MSG_DONTWAIT);
		if (len < 0 && (errno == EAGAIN || errno == EINTR))
			break;
		if (len <= 0) {
			broker->ended = true;
			return error_set(err, ERR_SYSTEM, "the egress broker has ended");
		}
		if (deliver_one(broker, text, (size_t)len, err) < 0)
			return -1;
	}
	return 0;
}

void broker_stop(struct broker *broker)
{
	if (!broker)
		return;
	auto_error struct error ignored = {0};
	int64_t deadline_ms = clock_now_ms() + STOP_WAIT_MS;
	shutdown(broker->control, SHUT_WR);
	while (clock_now_ms() < deadline_ms &&
	       wait_for_fd(broker->control, POLLIN, deadline_ms, NULL, &ignored) == 0)
		if (broker_deliver(broker, &ignored) < 0)
			break;
	child_free(broker->child);
	close(broker->control);
	free(broker);
}
