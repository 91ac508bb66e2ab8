/* Between the launcher's two halves. A request is one packet: the role's name and the arguments,
 * each ended by a NUL, with a lifeline and the child's descriptors attached. On the lifeline the
 * launcher sends two int32_t: the pid (or minus errno), then the wait status. Shutting the lifeline
 * down asks it to kill the child. */
#pragma once
#include <sys/socket.h>

#include "base/buf.h"
#include "base/process/launcher.h"

#define LAUNCHER_REQUEST_MAX_BYTES (64 * KIB)
#define LAUNCHER_ROLE_PREFIX "bulkhead-role:"

union launcher_rights {
	struct cmsghdr header;
	unsigned char space[CMSG_SPACE(sizeof(int) * (LAUNCHER_MAX_FDS + 1))];
};

/* Serves requests until the other end of `control` closes. */
_Noreturn void launcher_serve(int control, const struct role *const *tables);
