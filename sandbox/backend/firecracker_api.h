/* Firecracker's HTTP interface and its vsock, both sockets in the VM's exchange folder. Firecracker
 * can write to that folder, so nothing in it is trusted to be what its name says. */
#pragma once
#include "sandbox/backend/backend.h"

#define FIRECRACKER_VSOCK "vsock"

/* Waits for Firecracker to listen. */
MUST_CHECK int firecracker_connect(struct vm *vm, const struct vm_plan *plan, struct error *err);
/* Takes `body`. Anything but success is an error, with Firecracker's reason. */
MUST_CHECK int firecracker_call(struct vm *vm, const struct vm_plan *plan, const char *method,
				const char *path, json_t *body, struct error *err);
/* Sets vm->version. */
MUST_CHECK int firecracker_read_version(struct vm *vm, const struct vm_plan *plan,
					struct error *err);
/* Connects vm->channel, waiting for the guest to listen. */
MUST_CHECK int firecracker_dial_guest(struct vm *vm, const struct vm_plan *plan, struct error *err);
/* Opens for reading a regular file that Firecracker wrote. */
MUST_CHECK int firecracker_open_output(int *out, const struct vm *vm, const char *name,
				       struct error *err);
