/* QEMU's control protocol. Its replies are as untrusted as its guest. */
#pragma once
#include "sandbox/backend/backend.h"

/* Sends commands, one JSON object a line, and `fd` with them unless it is -1. No reply is awaited:
 * a refusal shows in the next wait. */
MUST_CHECK int qmp_send(struct vm *vm, const struct vm_plan *plan, const char *commands, int fd,
			struct error *err);
/* Reads until a migration has completed, in either direction. */
MUST_CHECK int qmp_await_migration(struct vm *vm, const struct vm_plan *plan, struct error *err);
/* Reads until the reply to the command whose "id" is "last". */
MUST_CHECK int qmp_await_reply(struct vm *vm, const struct vm_plan *plan, struct error *err);
