/* A VMM's process: starting it confined, explaining its death, and ending it. */
#pragma once
#include "sandbox/backend/backend.h"
#include "sandbox/backend/vmm_layout.h"

#define VMM_ROLE "vmm"

/* At most, of a saved guest's devices. */
#define VMM_STATE_BYTES (16 * MIB)

struct vmm_command {
	strings args;  /* without the program */
	VEC(int) fds;  /* borrowed */
	bool exchange; /* it needs VMM_EXCHANGE_DIR, which the vm then holds open */
};

void vmm_command_release(struct vmm_command *command);
#define auto_vmm_command __attribute__((cleanup(vmm_command_release)))
/* Gives the number under which the VMM will have `fd`. */
int vmm_pass(struct vmm_command *command, int fd);
/* Adds the option and, unless `format` is NULL, its value. */
void vmm_option(struct vmm_command *command, const char *option, const char *format, ...)
	PRINTF_LIKE(3, 4);

MUST_CHECK int vmm_start(struct vm *vm, const struct vm_plan *plan,
			 const struct vmm_command *command, struct error *err);
/* Sets up the platform's confinement around no program. */
MUST_CHECK int vmm_try_confinement(const struct platform *platform,
				   const struct policy_limits *limits, struct error *err);
/* If `err` is a lost connection, replaces it with how the VMM ended and what it said. Gives -1. */
int vm_explain(struct vm *vm, struct error *err);
/* Returns once the VMM is gone. */
void vm_stop(struct vm *vm);
#define auto_vm __attribute__((cleanup(vm_stop)))

int vmm_main(int argc, char **argv);
