/* A cgroup v2 for each VMM, under one that was delegated to us. */
#pragma once
#include "base/wire/policy.h"

/* Readies `configured`, or when that is NULL our own cgroup, to hold the VMMs' cgroups. Ours is
 * taken only if it is delegated and holds nothing but this process and its children, which move to
 * a leaf. The caller frees *out. */
MUST_CHECK int cgroup_take_parent(char **out, const char *configured, struct error *err);
/* Gives the caller the path of a new, limited cgroup, which rmdir() removes once it is empty. It
 * has room for so many `copies` of the guest's memory. */
MUST_CHECK int cgroup_create(char **out, const char *parent, const struct policy_limits *limits,
			     unsigned copies, struct error *err);
/* Moves this process into it. */
MUST_CHECK int cgroup_join(const char *path, struct error *err);
