/* All that depends on the processor's architecture. */
#pragma once
#include "base/buf.h"

#define MACHINE_QEMU_PROGRAM "qemu-system-x86_64"
#define MACHINE_QEMU_TYPE "microvm,rtc=on,pit=on,pic=on,isa-serial=off"
#define MACHINE_EMULATED_CPU "qemu64"
#define MACHINE_FIRECRACKER_ARGUMENTS \
	"reboot=k i8042.noaux i8042.nomux i8042.dumbkbd swiotlb=noforce"

/* Says why KVM cannot work here. Passing proves nothing: only a boot does. A jailed VMM has a
 * device of its own, so ours need not open. */
MUST_CHECK int machine_check_kvm(bool needs_device, struct error *err);
/* Appends what a frozen guest depends on: the processor, its features and the host's kernel. */
void machine_describe(struct buf *text);
/* Kernel arguments for QEMU; the caller frees them. */
char *machine_qemu_arguments(bool kvm);
