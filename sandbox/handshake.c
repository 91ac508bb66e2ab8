#include "sandbox/handshake.h"

#include "base/clock.h"
#include "base/text.h"

int handshake_wake(struct vm *vm, const struct vm_plan *plan, uint32_t epoch,
		   struct frame_ready *ready, struct error *err)
{
	struct frame_hello hello = {
		.version = FRAME_VERSION,
		.epoch = epoch,
		.wall_ns = clock_wall_ms() * 1000000,
	};
	random_bytes(hello.entropy, sizeof(hello.entropy));
	memcpy(hello.drive_bytes, vm->drive_bytes, sizeof(hello.drive_bytes));
	if (frame_send(vm->channel, FRAME_HELLO, &hello, sizeof(hello), err) < 0 ||
	    frame_receive(vm->channel, FRAME_READY, ready, sizeof(*ready), plan->deadline_ms,
			  plan->cancel, err) < 0)
		return error_wrap(err, "waiting for the guest");
	if (ready->version != FRAME_VERSION)
		return error_set(err, ERR_INPUT,
				 "the guest image speaks version %u, and this program %u",
				 ready->version, FRAME_VERSION);
	if (ready->epoch != epoch)
		return error_set(err, ERR_INPUT, "the guest answered another handshake");
	return 0;
}

int handshake_park(struct channel *channel, const struct vm_plan *plan, struct error *err)
{
	channel_park(channel);
	while (!channel_is_parked(channel)) {
		struct pollfd cancel = {cancel_fd(plan->cancel), POLLIN, 0};
		if (clock_now_ms() >= plan->deadline_ms)
			return error_set(err, ERR_TIMEOUT, "the guest did not park");
		if (channel_poll(channel, &cancel, 1, plan->deadline_ms, err) < 0)
			return -1;
		if (cancel.revents)
			return error_set(err, ERR_CANCELLED, "cancelled");
	}
	return 0;
}
