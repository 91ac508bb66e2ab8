#include <fcntl.h>
#include <sys/socket.h>

#include "base/text.h"
#include "base/wire/channel.h"
#include "tests/unit/sandbox_fixture.h"

#define MAX_ROUNDS 100000

struct end {
	int fd;
	struct channel *channel;
	VEC(int) accepted; /* the users' sides of the streams that the peer opened */
	size_t messages;
};

struct pair {
	struct end host, guest;
};

static int accept_stream(void *context, const json_t *request, int *fd, struct error *err)
{
	struct end *end = context;
	int sockets[2];
	if (json_flag(request, "refuse") ||
	    socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets) < 0)
		return 0;
	vec_push(&end->accepted, sockets[0]);
	*fd = sockets[1];
	return 0;
}

static int count_message(void *context, const json_t *message, struct error *err)
{
	((struct end *)context)->messages++;
	return 0;
}

static int set_up(void **state)
{
	struct pair *pair = *state = xcalloc(1, sizeof(*pair));
	int sockets[2];
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets), 0);
	pair->host.fd = sockets[0];
	pair->guest.fd = sockets[1];
	pair->host.channel =
		channel_create(sockets[0], CHANNEL_HOST,
			       (struct channel_handler){accept_stream, count_message, &pair->host});
	pair->guest.channel = channel_create(
		sockets[1], CHANNEL_GUEST,
		(struct channel_handler){accept_stream, count_message, &pair->guest});
	return 0;
}

static void close_end(struct end *end)
{
	channel_free(end->channel);
	close(end->fd);
	vec_each (fd, &end->accepted)
		close_fd(fd);
	vec_release(&end->accepted);
}

static int tear_down(void **state)
{
	struct pair *pair = *state;
	close_end(&pair->host);
	close_end(&pair->guest);
	free(pair);
	return 0;
}

static void pump(struct pair *pair)
{
	auto_error struct error err = {0};
	for (int i = 0; i < 4; i++) {
		assert_done(channel_poll(pair->host.channel, NULL, 0, 0, &err), &err);
		assert_done(channel_poll(pair->guest.channel, NULL, 0, 0, &err), &err);
	}
}

static int connect_from(struct end *end, bool refuse)
{
	auto_error struct error err = {0};
	auto_json json_t *request = json_pack("{sb}", "refuse", refuse);
	int pair[2];
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, pair), 0);
	assert_done(channel_open(end->channel, request, pair[1], &err), &err);
	return pair[0];
}

static int accepted(const struct end *end, size_t index)
{
	assert_true(index < end->accepted.len);
	return end->accepted.items ? end->accepted.items[index] : -1;
}

static void expect_text(int fd, const char *text)
{
	auto_free char *got = xcalloc(1, 100);
	assert_int_equal(read(fd, got, 99), strlen(text));
	assert_string_equal(got, text);
}

static void a_reply_follows_a_half_close(void **state)
{
	struct pair *pair = *state;
	auto_close int client = connect_from(&pair->guest, false);
	assert_int_equal(write(client, "query", 5), 5);
	shutdown(client, SHUT_WR);
	pump(pair);
	int server = accepted(&pair->host, 0);
	expect_text(server, "query");
	expect_text(server, "");
	assert_int_equal(write(server, "reply", 5), 5);
	shutdown(server, SHUT_WR);
	pump(pair);
	expect_text(client, "reply");
	expect_text(client, "");
}

static void a_stalled_stream_is_bounded_and_holds_up_no_other(void **state)
{
	struct pair *pair = *state;
	auto_close int bulk = connect_from(&pair->guest, false);
	auto_close int other = connect_from(&pair->guest, false);
	size_t total = 8 * MIB, sent = 0, received = 0;
	auto_free char *data = random_hex(total / 2);
	auto_free char *copy = xmalloc(total);
	for (ssize_t done; pump(pair), (done = write(bulk, data + sent, total - sent)) > 0;)
		sent += (size_t)done;
	assert_in_range(sent, CHANNEL_WINDOW, 2 * MIB);
	assert_int_equal(write(other, "still", 5), 5);
	pump(pair);
	expect_text(accepted(&pair->host, 1), "still");

	for (int round = 0; received < total && round < MAX_ROUNDS; round++, pump(pair)) {
		ssize_t got = read(accepted(&pair->host, 0), copy + received, total - received);
		ssize_t put = write(bulk, data + sent, total - sent);
		received += (size_t)MAX_OF(got, 0);
		sent += (size_t)MAX_OF(put, 0);
	}
	assert_int_equal(received, total);
	assert_int_equal(memcmp(copy, data, total), 0);
}

static void a_refused_stream_just_ends(void **state)
{
	struct pair *pair = *state;
	auto_close int client = connect_from(&pair->guest, true);
	pump(pair);
	expect_text(client, "");
}

static void send_raw(struct pair *pair, const struct frame *frame)
{
	auto_buf struct buf bytes = BUF_INIT(MIB);
	frame_append(&bytes, frame);
	assert_int_equal(write(pair->guest.fd, bytes.data, bytes.len), bytes.len);
}

static void a_guest_cannot_hold_more_than_its_streams(void **state)
{
	struct pair *pair = *state;
	auto_error struct error err = {0};
	for (uint32_t i = 1; i <= CHANNEL_MAX_STREAMS + 10; i++) {
		send_raw(pair, &(struct frame){FRAME_OPEN, 2 * i, "{}", 2});
		assert_done(channel_poll(pair->host.channel, NULL, 0, 0, &err), &err);
	}
	assert_int_equal(pair->host.accepted.len, CHANNEL_MAX_STREAMS);
}

static void parking_drops_every_stream(void **state)
{
	struct pair *pair = *state;
	auto_close int client = connect_from(&pair->guest, false);
	pump(pair);
	channel_park(pair->host.channel);
	assert_false(channel_is_parked(pair->host.channel));
	pump(pair);
	assert_true(channel_is_parked(pair->host.channel) &&
		    channel_is_parked(pair->guest.channel));
	expect_text(client, "");
}

/* Stream 2 is open, and nobody reads it. The frame is sent until the host objects. */
static void expect_breach(const struct frame *frame, const char *message)
{
	void *state = NULL;
	set_up(&state);
	struct pair *pair = state;
	auto_error struct error err = {0};
	send_raw(pair, &(struct frame){FRAME_OPEN, 2, "{}", 2});
	for (int i = 0; i < 100 && channel_poll(pair->host.channel, NULL, 0, 0, &err) == 0; i++)
		send_raw(pair, frame);
	tear_down(&state);
	assert_contains(err.message, message);
	assert_int_equal(err.kind, ERR_INPUT);
}

static void every_breach_is_an_error(void **state)
{
	auto_free char *large = xcalloc(1, FRAME_MAX_PAYLOAD + 1);
	expect_breach(&(struct frame){99, 0, "", 0}, "unknown type 99");
	expect_breach(&(struct frame){FRAME_DATA, 2, large, FRAME_MAX_PAYLOAD + 1},
		      "a frame of 65537 bytes");
	expect_breach(&(struct frame){FRAME_DATA, 2, large, FRAME_MAX_PAYLOAD}, "without credit");
	expect_breach(&(struct frame){FRAME_DATA, 4, "x", 1}, "never opened");
	expect_breach(&(struct frame){FRAME_DATA, 1, "x", 1}, "never opened");
	expect_breach(&(struct frame){FRAME_CREDIT, 2, "\1\0\0", 4}, "false credit");
	expect_breach(&(struct frame){FRAME_CREDIT, 2, "\1", 1}, "false credit");
	expect_breach(&(struct frame){FRAME_END, 2, "", 0}, "ended twice");
	expect_breach(&(struct frame){FRAME_OPEN, 2, "{}", 2}, "cannot be opened");
	expect_breach(&(struct frame){FRAME_OPEN, 3, "{}", 2}, "cannot be opened");
	expect_breach(&(struct frame){FRAME_MESSAGE, 0, "[]", 2}, "not a JSON object");
	expect_breach(&(struct frame){FRAME_MESSAGE, 2, "{}", 2}, "out of turn");
	expect_breach(&(struct frame){FRAME_READY, 0, "", 0}, "out of turn");
	expect_breach(&(struct frame){FRAME_PARK, 0, "", 0}, "out of turn");
}

#define TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_reply_follows_a_half_close),
		TEST(a_stalled_stream_is_bounded_and_holds_up_no_other),
		TEST(a_refused_stream_just_ends),
		TEST(a_guest_cannot_hold_more_than_its_streams),
		TEST(parking_drops_every_stream),
		cmocka_unit_test(every_breach_is_an_error),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
