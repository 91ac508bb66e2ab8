#include "base/wire/channel.h"

#include <fcntl.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/vec.h"

#define WHOLE_FRAME (sizeof(struct frame_header) + FRAME_MAX_PAYLOAD)
/* Streams are not read while this much is unsent; a peer that never reads then hits the limit. */
#define OUTPUT_HIGH_WATER (2 * WHOLE_FRAME)
#define OUTPUT_LIMIT (4 * MIB)

struct stream {
	uint32_t id; /* odd when the host opened it */
	int fd;      /* -1 once finished */
	uint32_t send_credit;
	uint32_t owed; /* delivered, and not yet credited to the peer */
	struct buf pending;
	bool sent_end, received_end, shut_down;
};

struct channel {
	int fd;
	enum channel_side side;
	struct channel_handler handler;
	VEC(struct stream *) streams;
	VEC(struct pollfd) polls;
	uint32_t next_id, last_peer_id;
	struct buf input, output;
	char *chunk; /* room for one read */
	bool sent_park, received_park;
};

struct channel *channel_create(int fd, enum channel_side side, struct channel_handler handler)
{
	struct channel *channel = xmalloc(sizeof(*channel));
	*channel = (struct channel){
		.fd = fd,
		.side = side,
		.handler = handler,
		.next_id = side == CHANNEL_HOST ? 1 : 2,
		.input = BUF_INIT(2 * WHOLE_FRAME),
		.output = BUF_INIT(OUTPUT_LIMIT),
		.chunk = xmalloc(WHOLE_FRAME),
	};
	return channel;
}

static void finish(struct stream *stream)
{
	close_fd(&stream->fd);
	buf_release(&stream->pending);
}

void channel_free(struct channel *channel)
{
	if (!channel)
		return;
	vec_each (stream, &channel->streams) {
		finish(*stream);
		free(*stream);
	}
	vec_release(&channel->streams);
	vec_release(&channel->polls);
	buf_release(&channel->input);
	buf_release(&channel->output);
	free(channel->chunk);
	free(channel);
}

static void queue(struct channel *channel, enum frame_type type, uint32_t id, const void *payload,
		  size_t len)
{
	if (!channel->sent_park)
		frame_append(&channel->output, &(struct frame){type, id, payload, len});
}

static int queue_json(struct channel *channel, enum frame_type type, uint32_t id,
		      const json_t *object, struct error *err)
{
	auto_buf struct buf text = BUF_INIT(FRAME_MAX_PAYLOAD);
	buf_add_json(&text, object);
	if (buf_check(&text, err) < 0)
		return error_wrap(err, "a message for the channel");
	queue(channel, type, id, text.data, text.len);
	return 0;
}

static bool is_ours(const struct channel *channel, uint32_t id)
{
	return id % 2 == channel->next_id % 2;
}

static bool has_room(const struct channel *channel, bool ours)
{
	size_t count = 0;
	vec_each (stream, &channel->streams)
		count += (*stream)->fd >= 0 && is_ours(channel, (*stream)->id) == ours;
	return count < CHANNEL_MAX_STREAMS;
}

static void add_stream(struct channel *channel, uint32_t id, int fd)
{
	struct stream *stream = xmalloc(sizeof(*stream));
	*stream = (struct stream){
		.id = id,
		.fd = fd,
		.send_credit = CHANNEL_WINDOW,
		.pending = BUF_INIT(CHANNEL_WINDOW),
	};
	int flags = fcntl(fd, F_GETFL);
	fcntl(fd, F_SETFL, flags | O_NONBLOCK);
	vec_push(&channel->streams, stream);
	/* The write end of a pipe never reaches an end of file, so it says so unasked. */
	if ((flags & O_ACCMODE) == O_WRONLY) {
		queue(channel, FRAME_END, id, NULL, 0);
		stream->sent_end = true;
	}
}

int channel_open(struct channel *channel, const json_t *request, int fd, struct error *err)
{
	auto_close int owned = fd;
	if (!has_room(channel, true) || channel->next_id > UINT32_MAX - 2)
		return error_set(err, ERR_LIMIT, "too many streams are open");
	if (queue_json(channel, FRAME_OPEN, channel->next_id, request, err) < 0)
		return -1;
	add_stream(channel, channel->next_id, STEAL_FD(owned));
	channel->next_id += 2;
	return 0;
}

int channel_send(struct channel *channel, const json_t *message, struct error *err)
{
	return queue_json(channel, FRAME_MESSAGE, 0, message, err);
}

void channel_park(struct channel *channel)
{
	vec_each (stream, &channel->streams)
		finish(*stream);
	queue(channel, FRAME_PARK, 0, NULL, 0);
	channel->sent_park = true;
}

bool channel_is_flushed(const struct channel *channel)
{
	return channel->output.len == 0;
}

bool channel_is_parked(const struct channel *channel)
{
	return channel->sent_park && channel->received_park && channel_is_flushed(channel);
}

static bool would_block(void)
{
	return errno == EAGAIN || errno == EINTR;
}

/* Passes the peer's end of data on once all before it is delivered. */
static void settle(struct stream *stream)
{
	if (stream->fd < 0 || !stream->received_end || stream->pending.len > 0)
		return;
	if (stream->sent_end)
		finish(stream);
	else if (!stream->shut_down)
		shutdown(stream->fd, SHUT_WR);
	stream->shut_down = true;
}

static void end_sending(struct channel *channel, struct stream *stream)
{
	queue(channel, FRAME_END, stream->id, NULL, 0);
	stream->sent_end = true;
	settle(stream);
}

static void deliver(struct channel *channel, struct stream *stream)
{
	ssize_t sent = frame_write_some(stream->fd, stream->pending.data, stream->pending.len);
	if (sent < 0 && would_block())
		return;
	if (sent < 0 && stream->sent_end) {
		queue(channel, FRAME_RESET, stream->id, NULL, 0);
		finish(stream);
		return;
	}
	/* If the reader is gone the bytes are dropped, but what it wrote is still passed on. */
	size_t taken = sent < 0 ? stream->pending.len : (size_t)sent;
	buf_consume(&stream->pending, taken);
	stream->owed += (uint32_t)taken;
	if (stream->owed >= CHANNEL_WINDOW / 4) {
		queue(channel, FRAME_CREDIT, stream->id, &stream->owed, sizeof(stream->owed));
		stream->owed = 0;
	}
	settle(stream);
}

static bool may_collect(const struct channel *channel, const struct stream *stream)
{
	return stream->fd >= 0 && !stream->sent_end && stream->send_credit > 0 &&
	       channel->output.len < OUTPUT_HIGH_WATER;
}

static void collect(struct channel *channel, struct stream *stream)
{
	size_t room = MIN_OF(FRAME_MAX_PAYLOAD, stream->send_credit);
	ssize_t got = read(stream->fd, channel->chunk, room);
	if (got > 0) {
		queue(channel, FRAME_DATA, stream->id, channel->chunk, (size_t)got);
		stream->send_credit -= (uint32_t)got;
	} else if (got == 0 || !would_block()) {
		end_sending(channel, stream);
	}
}

static int parse_object(json_t **out, const struct frame *frame, struct error *err)
{
	auto_json json_t *value = NULL;
	if (json_parse(&value, frame->payload, frame->len, err) < 0 || !json_is_object(value)) {
		error_clear(err);
		return error_set(err, ERR_INPUT, "a message that is not a JSON object");
	}
	*out = STEAL(value);
	return 0;
}

static int on_open(struct channel *channel, const struct frame *frame, struct error *err)
{
	if (is_ours(channel, frame->stream) || frame->stream <= channel->last_peer_id)
		return error_set(err, ERR_INPUT, "stream %u cannot be opened", frame->stream);
	channel->last_peer_id = frame->stream;
	auto_json json_t *request = NULL;
	if (parse_object(&request, frame, err) < 0)
		return -1;
	int fd = -1;
	if (has_room(channel, false) &&
	    channel->handler.accept(channel->handler.context, request, &fd, err) < 0)
		return -1;
	if (fd < 0) {
		queue(channel, FRAME_RESET, frame->stream, NULL, 0);
		return 0;
	}
	add_stream(channel, frame->stream, fd);
	return 0;
}

static int on_stream_frame(struct stream *stream, const struct frame *frame, struct error *err)
{
	uint32_t credit = 0;
	switch (frame->type) {
	case FRAME_DATA:
		if (stream->received_end || frame->len == 0 ||
		    stream->pending.len + stream->owed + frame->len > CHANNEL_WINDOW)
			return error_set(err, ERR_INPUT, "data without credit on stream %u",
					 stream->id);
		buf_add(&stream->pending, frame->payload, frame->len);
		return 0;
	case FRAME_CREDIT:
		if (frame->len == sizeof(credit))
			memcpy(&credit, frame->payload, sizeof(credit));
		if (credit == 0 || credit > CHANNEL_WINDOW - stream->send_credit)
			return error_set(err, ERR_INPUT, "false credit on stream %u", stream->id);
		stream->send_credit += credit;
		return 0;
	case FRAME_RESET:
		/* What arrived before it is still delivered. */
		stream->sent_end = true;
		break;
	default:
		if (stream->received_end)
			return error_set(err, ERR_INPUT, "stream %u ended twice", stream->id);
	}
	stream->received_end = true;
	settle(stream);
	return 0;
}

static int route(struct channel *channel, const struct frame *frame, struct error *err)
{
	uint32_t id = frame->stream;
	if (id == 0 || (is_ours(channel, id) ? id >= channel->next_id : id > channel->last_peer_id))
		return error_set(err, ERR_INPUT, "stream %u was never opened", id);
	vec_each (stream, &channel->streams)
		if ((*stream)->id == id && (*stream)->fd >= 0)
			return on_stream_frame(*stream, frame, err);
	return 0; /* sent before the peer knew that the stream was over */
}

static int on_frame(struct channel *channel, const struct frame *frame, struct error *err)
{
	bool is_control = frame->type == FRAME_PARK || frame->type == FRAME_MESSAGE;
	if (channel->received_park || frame->type == FRAME_HELLO || frame->type == FRAME_READY ||
	    (is_control && frame->stream != 0) ||
	    (frame->type == FRAME_PARK && channel->side == CHANNEL_HOST && !channel->sent_park))
		return error_set(err, ERR_INPUT, "a frame of type %d out of turn", frame->type);
	if (frame->type == FRAME_PARK) {
		channel->received_park = true;
		channel_park(channel);
		return 0;
	}
	if (channel->sent_park)
		return 0;
	if (frame->type == FRAME_OPEN)
		return on_open(channel, frame, err);
	if (frame->type != FRAME_MESSAGE)
		return route(channel, frame, err);
	auto_json json_t *message = NULL;
	if (parse_object(&message, frame, err) < 0)
		return -1;
	return channel->handler.message(channel->handler.context, message, err);
}

static int receive(struct channel *channel, struct error *err)
{
	ssize_t got = read(channel->fd, channel->chunk, WHOLE_FRAME);
	if (got < 0 && would_block())
		return 0;
	if (got <= 0)
		return error_set(err, ERR_UNAVAILABLE, "the channel closed");
	struct buf *input = &channel->input;
	buf_add(input, channel->chunk, (size_t)got);
	size_t used = 0;
	for (;;) {
		struct frame frame;
		ssize_t size = frame_parse(&frame, input->data + used, input->len - used, err);
		if (size == 0)
			break;
		if (size < 0 || on_frame(channel, &frame, err) < 0)
			return -1;
		used += (size_t)size;
	}
	buf_consume(input, used);
	return 0;
}

static int flush(struct channel *channel, struct error *err)
{
	if (channel->output.overflowed)
		return error_set(err, ERR_INPUT, "the peer does not read its replies");
	if (channel->output.len == 0)
		return 0;
	ssize_t sent = frame_write_some(channel->fd, channel->output.data, channel->output.len);
	if (sent < 0 && !would_block())
		return error_set(err, ERR_UNAVAILABLE, "the channel closed");
	if (sent > 0)
		buf_consume(&channel->output, (size_t)sent);
	return 0;
}

static void forget_finished(struct channel *channel)
{
	size_t kept = 0;
	vec_each (stream, &channel->streams) {
		if ((*stream)->fd >= 0)
			channel->streams.items[kept++] = *stream;
		else
			free(*stream);
	}
	channel->streams.len = kept;
}

/* The streams in order, then the connection. */
static void list_descriptors(struct channel *channel)
{
	channel->polls.len = 0;
	vec_each (each, &channel->streams) {
		const struct stream *stream = *each;
		int events = (may_collect(channel, stream) ? POLLIN : 0) |
			     (stream->pending.len > 0 ? POLLOUT : 0);
		vec_push(&channel->polls,
			 (struct pollfd){events ? stream->fd : -1, (short)events, 0});
	}
	int events = POLLIN | (channel->output.len > 0 ? POLLOUT : 0);
	vec_push(&channel->polls, (struct pollfd){channel->fd, (short)events, 0});
}

int channel_poll(struct channel *channel, struct pollfd *others, size_t other_count,
		 int64_t deadline_ms, struct error *err)
{
	bool was_flushed = channel_is_flushed(channel);
	forget_finished(channel);
	if (flush(channel, err) < 0)
		return -1;
	size_t count = channel->streams.len;
	list_descriptors(channel);
	for (size_t i = 0; i < other_count; i++)
		vec_push(&channel->polls, (struct pollfd){others[i].fd, others[i].events, 0});
	/* A caller may be waiting for nothing but the flush. */
	bool progressed = !was_flushed && channel_is_flushed(channel);
	struct pollfd *polls = channel->polls.items;
	if (poll(polls, channel->polls.len, progressed ? 0 : clock_remaining_ms(deadline_ms)) < 0 &&
	    errno != EINTR)
		return error_errno(err, "waiting on the channel");
	for (size_t i = 0; i < other_count; i++)
		others[i].revents = polls[count + 1 + i].revents;

	if ((polls[count].revents & ~POLLOUT) && receive(channel, err) < 0)
		return -1;
	for (size_t i = 0; i < channel->streams.len; i++) {
		struct stream *stream = channel->streams.items[i];
		if (stream->fd >= 0 && stream->pending.len > 0)
			deliver(channel, stream);
		if (i < count && polls[i].revents && may_collect(channel, stream))
			collect(channel, stream);
	}
	return flush(channel, err);
}
