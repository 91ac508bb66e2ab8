/* The host's end of the channel, fed whatever a guest might write. */
#include <fcntl.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/wire/channel.h"
#include "tests/fuzz/fuzz.h"

#define MAX_INPUT_BYTES (64 * KIB)
#define MAX_ROUNDS 1000

static int accept_stream(void *context, const json_t *request, int *fd, struct error *err)
{
	*fd = json_object_size(request) ? open("/dev/null", O_RDWR | O_CLOEXEC) : -1;
	return 0;
}

static int take_message(void *context, const json_t *message, struct error *err)
{
	REQUIRE(json_is_object(message));
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int ends[2];
	REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, ends) == 0);
	auto_close int host = ends[0];
	auto_close int guest = ends[1];
	REQUIRE(write(guest, data, MIN_OF(size, MAX_INPUT_BYTES)) >= 0 &&
		shutdown(guest, SHUT_WR) == 0);
	auto_error struct error err = {0};
	CLEANUP(channel_free)
	struct channel *channel = channel_create(
		host, CHANNEL_HOST, (struct channel_handler){accept_stream, take_message, NULL});
	for (int round = 0; round < MAX_ROUNDS && channel_poll(channel, NULL, 0, 0, &err) >= 0;
	     round++)
		continue;
	return 0;
}
