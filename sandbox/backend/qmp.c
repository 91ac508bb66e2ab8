#include "sandbox/backend/qmp.h"

#include "base/text.h"
#include "sandbox/descriptors.h"

#define MAX_REPLY_BYTES (16 * KIB)

int qmp_send(struct vm *vm, const struct vm_plan *plan, const char *commands, int fd,
	     struct error *err)
{
	return socket_send(vm->control, commands, strlen(commands), fd, plan->deadline_ms,
			   plan->cancel, err);
}

static int await(struct vm *vm, const struct vm_plan *plan, const char *path, const char *value,
		 struct error *err)
{
	auto_buf struct buf line = BUF_INIT(MAX_REPLY_BYTES);
	for (;;) {
		auto_json json_t *reply = NULL;
		if (socket_receive_line(vm->control, &line, plan->deadline_ms, plan->cancel, err) <
			    0 ||
		    json_parse(&reply, buf_text(&line), line.len, err) < 0)
			return -1;
		if (json_at(reply, "error")) {
			auto_free char *reason =
				text_printable(json_text_or(reply, "error.desc", ""));
			return error_set(err, ERR_SYSTEM, "QEMU refused a command: %.300s", reason);
		}
		if (text_equal(json_text(reply, "data.status"), "failed"))
			return error_set(err, ERR_UNAVAILABLE,
					 "QEMU could not move the guest's state");
		if (text_equal(json_text(reply, path), value))
			return 0;
	}
}

int qmp_await_migration(struct vm *vm, const struct vm_plan *plan, struct error *err)
{
	return await(vm, plan, "data.status", "completed", err);
}

int qmp_await_reply(struct vm *vm, const struct vm_plan *plan, struct error *err)
{
	return await(vm, plan, "id", "last", err);
}
