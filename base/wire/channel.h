/* Carries messages and many streams over one connection, the same way on host and guest.
 *
 * Each end of a stream is a descriptor (a socket, or one end of a pipe), and the channel copies
 * between the two with credit and half-close. So whoever uses a stream sees a plain descriptor, and
 * a slow reader holds up no other stream. The peer may be hostile: all that it can make us hold is
 * bounded, and any breach of the protocol is ERR_INPUT. For one thread. */
#pragma once
#include <poll.h>

#include "base/json.h"
#include "base/wire/frame.h"

#define CHANNEL_MAX_STREAMS 128 /* that one side has opened and not yet finished */
#define CHANNEL_WINDOW (256 * KIB)

enum channel_side {
	CHANNEL_HOST,
	CHANNEL_GUEST
};

/* Both may open streams and send messages. Returning -1 fails channel_poll. */
struct channel_handler {
	/* The peer opened a stream. Give the channel a descriptor in *fd, or leave -1 to refuse. */
	int (*accept)(void *context, const json_t *request, int *fd, struct error *err);
	int (*message)(void *context, const json_t *message, struct error *err);
	void *context;
};

struct channel;

/* `fd` is non-blocking, and stays the caller's. */
struct channel *channel_create(int fd, enum channel_side side, struct channel_handler handler);
/* Closes every stream's descriptor. Accepts NULL. */
void channel_free(struct channel *channel);
DEFINE_CLEANUP(struct channel *, channel_free)

/* These only queue; channel_poll sends. Streams and messages reach the peer in the order made. */

/* Takes `fd`, also on failure, and makes it non-blocking. If the peer refuses, it is closed. */
MUST_CHECK int channel_open(struct channel *channel, const json_t *request, int fd,
			    struct error *err);
MUST_CHECK int channel_send(struct channel *channel, const json_t *message, struct error *err);
/* Drops every stream and queues our last frame. The guest's side does so by itself in reply. */
void channel_park(struct channel *channel);

/* One round: waits until the channel or one of the caller's `others` is ready or the monotonic
 * deadline passes, moves what can be moved, and sets the others' revents. A closed connection is
 * ERR_UNAVAILABLE. */
MUST_CHECK int channel_poll(struct channel *channel, struct pollfd *others, size_t other_count,
			    int64_t deadline_ms, struct error *err);
/* Both sides have parked, and nothing is in flight. */
bool channel_is_parked(const struct channel *channel);
/* Everything queued has been written. */
bool channel_is_flushed(const struct channel *channel);
