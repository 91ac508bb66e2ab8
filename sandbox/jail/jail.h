/* What the host and the privileged helper agree on.
 *
 *   bulkhead-jail EXCHANGE_BYTES
 *
 * Each descriptor from VMM_FIRST_FD on, a regular file that has a name, appears in the jail as /N.
 * The jail's exchange folder is sent back over VMM_REPLY_FD. */
#pragma once

/* Fixed when the helper is built: whoever could choose them would choose what runs as root. */
#ifndef JAIL_PROGRAM_DIR
#define JAIL_PROGRAM_DIR "/usr/local/bin"
#endif
#define JAIL_JAILER JAIL_PROGRAM_DIR "/jailer"
#define JAIL_FIRECRACKER JAIL_PROGRAM_DIR "/firecracker"
