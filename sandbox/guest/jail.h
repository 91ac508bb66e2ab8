/* A command's view of the files. The policy's two lists are enforced twice: its root holds only
 * what they name, mounted as they say, and Landlock then grants only the same. */
#pragma once
#include "base/wire/policy.h"

/* For the supervisor. Unmounting drops the cache, since a resumed VM may get another image. */
MUST_CHECK int jail_mount_toolchain(struct error *err);
void jail_unmount_toolchain(void);

/* For root, in new mount and process namespaces. */
MUST_CHECK int jail_enter(const struct policy *policy, struct error *err);
/* Inside the jail. */
MUST_CHECK int jail_lock(const struct policy *policy, struct error *err);
