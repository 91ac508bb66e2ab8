/* Where commands write: a bounded tmpfs. With a scratch disk, what does not fit in memory is
 * swapped to it through dm-crypt, under a key that is made here and kept only by the guest's
 * kernel. */
#pragma once
#include "base/wire/policy.h"

/* Holds each writable folder at its own path. */
#define SCRATCH_DIR "/scratch/current"
/* $TMPDIR, so that honest temporary files stay apart from writes to a fixed place. */
#define SCRATCH_OWN_TMP POLICY_HOME_DIR "/tmp"

/* Call once. Does nothing when the policy has no scratch disk. */
MUST_CHECK int scratch_attach_disk(const struct policy_limits *limits, struct error *err);
/* Replaces all that commands wrote with the policy's writable folders, empty and theirs. Only
 * the package managers' caches are kept, so that the head need not fetch what the base did. */
MUST_CHECK int scratch_renew(const struct policy *policy, struct error *err);
