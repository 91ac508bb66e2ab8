#include "base/cancel.h"

#include <poll.h>
#include <stdatomic.h>
#include <sys/eventfd.h>

#include "base/alloc.h"
#include "base/clock.h"

struct cancel {
	int fd;
	atomic_bool requested;
};

int cancel_create(struct cancel **out, struct error *err)
{
	int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (fd < 0)
		return error_errno(err, "creating an eventfd");
	*out = xcalloc(1, sizeof(**out));
	(*out)->fd = fd;
	return 0;
}

void cancel_free(struct cancel *cancel)
{
	if (cancel)
		close(cancel->fd);
	free(cancel);
}

void cancel_request(struct cancel *cancel)
{
	if (cancel && !atomic_exchange(&cancel->requested, true))
		eventfd_write(cancel->fd, 1);
}

bool cancel_requested(const struct cancel *cancel)
{
	return cancel && cancel->requested;
}

int cancel_fd(const struct cancel *cancel)
{
	return cancel ? cancel->fd : -1;
}

int wait_for_fd(int fd, short events, int64_t deadline_ms, const struct cancel *cancel,
		struct error *err)
{
	struct pollfd watched[] = {{.fd = fd, .events = events},
				   {.fd = cancel_fd(cancel), .events = POLLIN}};
	if (TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), clock_remaining_ms(deadline_ms))) <
	    0)
		return error_errno(err, "waiting");
	if (watched[1].revents)
		return error_set(err, ERR_CANCELLED, "cancelled");
	return watched[0].revents ? 0 : error_set(err, ERR_TIMEOUT, "timed out");
}
