/* One microVM for one agent of one scan.
 *
 * Threads: a host is shared freely once it is open, and outlives its sandboxes. A sandbox belongs
 * to one thread at a time; any number run side by side. Callbacks run on the thread that made the
 * call, so those in the options must be thread-safe. */
#pragma once
#include "base/process/launcher.h"
#include "base/wire/model_usage.h"
#include "base/wire/policy.h"

#define SANDBOX_NONCE_BYTES 16
#define SANDBOX_KEY_BYTES 32

/* For the launcher's tables. */
extern const struct role sandbox_roles[];

enum sandbox_backend {
	SANDBOX_AUTO,
	SANDBOX_FIRECRACKER,
	SANDBOX_QEMU,
	SANDBOX_LOCAL
};

const char *sandbox_backend_name(enum sandbox_backend backend);
bool sandbox_backend_parse(const char *name, enum sandbox_backend *out);
/* The folder of the guest image and the agents: `configured`, or else the one that was installed.
 */
MUST_CHECK int sandbox_find_image_dir(char **out, const char *configured, struct error *err);

/* Each may be NULL. `job` is the spec's `job_context`. */
struct sandbox_callbacks {
	void *context;
	/* `kind` is like "vm.start"; `detail` is borrowed. */
	void (*event)(void *context, void *job, const char *kind, const json_t *detail);
	/* Resolves a `vault:` reference. The callee allocates *value; the sandbox wipes it. */
	int (*secret)(void *context, const char *reference, char **value, struct error *err);
};

/* Borrowed for as long as the host is open. */
struct sandbox_options {
	enum sandbox_backend backend;
	bool allow_emulation;
	bool trust_code; /* `review --trust-code`, and nothing else: the local backend's guard */
	bool yield_cpu;  /* VMMs ask for a smaller share of the processors */
	struct launcher *launcher;
	const char *image_dir;    /* vmlinux, initrd and agent; NULL: beside this executable */
	const char *template_dir; /* a cache that processes may share; made if absent */
	const char *run_dir;      /* scratch disks; made if absent, and swept at opening */
	const char *qemu;         /* a path; NULL: found on PATH */
	const char *firecracker;  /* likewise */
	const char *jail_helper;  /* when set, Firecracker runs under its jailer */
	const char *cgroup;       /* a delegated cgroup v2 folder; NULL: our own, if delegated */
	struct sandbox_callbacks callbacks;
};

struct sandbox_host;

struct sandbox_host_info {
	enum sandbox_backend backend; /* never SANDBOX_AUTO */
	const char *accel;            /* "kvm", "tcg", or "none" for the local backend */
	char *version;                /* of Firecracker, else NULL */
	bool emulated;                /* no hardware boundary: tell the user */
	strings passed_over;          /* why each better backend was not chosen, as sentences */
	strings missing_layers;       /* confinement that this host lacks, as sentences to log */
};

/* Chooses the backend; where KVM is possible, by waking a clone of its template. Emulation
 * without `allow_emulation` is ERR_DENIED. `policy` gives the usual machine's size. */
MUST_CHECK int sandbox_host_open(struct sandbox_host **out, const struct sandbox_options *options,
				 const struct policy *policy, struct error *err);
const struct sandbox_host_info *sandbox_host_info(const struct sandbox_host *host);
/* Builds or loads the template for `policy` now, rather than in the first sandbox_create. */
MUST_CHECK int sandbox_host_prepare(struct sandbox_host *host, const struct policy *policy,
				    const struct cancel *cancel, struct error *err);
void sandbox_host_close(struct sandbox_host *host);
DEFINE_CLEANUP(struct sandbox_host *, sandbox_host_close)

/* Where a paused VM is kept, and whose it is. */
struct sandbox_snapshot {
	const char *path;
	const uint8_t *key; /* SANDBOX_KEY_BYTES, from the vault */
	/* Names the forge, repository and pull request. The agent, image and policy are bound too.
	 */
	const char *owner;
	int64_t max_age_ms; /* 0 for no limit */
};

/* Borrowed for the call, but `policy` and the last two for as long as the sandbox lives. */
struct sandbox_spec {
	const struct policy *policy;
	/* Read-only descriptors of regular files in a private folder; each is a multiple of 4096
	 * bytes and ends in enough zeros for the guest's read-ahead. */
	int pack_fd, delta_fd;
	const int *toolchain_fd; /* likewise, or NULL */
	bool trust_code;         /* as in the options: sandbox_create's own guard */
	bool distrusts_base;     /* so that its code counts as the change's */
	/* Resume this instead of cloning. Any fault in it gives a fresh VM and `fresh_reason`.
	 * Either way the file is removed. */
	const struct sandbox_snapshot *resume;
	bool in_background; /* under `yield_cpu`, it yields to the other VMs too */
	bool cold_boot;     /* skip the template, to measure what it saves */
	void *job_context;
	/* What the change's earlier pushes asked for, as in sandbox/broker/registry.h, or NULL. */
	json_t *registry_charges;
};

struct sandbox;

struct sandbox_info {
	const char *backend, *accel;
	int64_t start_us, start_ms;     /* until the guest answered, without building a template */
	char *nonce;                    /* hex, from the guest's getrandom */
	struct model_usage model_usage; /* so far, as the broker counts it */
	char *model_error; /* the provider's latest, or NULL; it may name the account */
	bool resumed;
	char *fresh_reason; /* why the spec's snapshot was not used, or NULL */
};

MUST_CHECK int sandbox_create(struct sandbox **out, struct sandbox_host *host,
			      const struct sandbox_spec *spec, const struct cancel *cancel,
			      struct error *err);
/* Borrowed from the sandbox. */
const struct sandbox_info *sandbox_info(const struct sandbox *sandbox);

struct sandbox_job {
	const json_t *input; /* the agent's stdin */
	/* Called for each line of the report as it arrives: hostile bytes, without the newline and
	 * NUL-terminated. Returning -1 ends the run with that error. */
	int (*on_line)(void *context, const char *line, size_t len, struct error *err);
	void *context;
	struct buf *log; /* gets as much of the agent's stderr as fits, or NULL; hostile too */
};

/* Runs the policy's agent, and returns 0 once it has exited with status 0. Otherwise the kind is
 * ERR_TIMEOUT, ERR_CANCELLED, ERR_LIMIT (output or memory), ERR_INPUT (the guest broke the
 * protocol) or ERR_SYSTEM (the agent or the VM died), and the sandbox can only be destroyed. */
MUST_CHECK int sandbox_run(struct sandbox *sandbox, const struct sandbox_job *job,
			   const struct cancel *cancel, struct error *err);

/* Saves an idle VM, replacing the file atomically, and ends its VMM whether or not that works:
 * destroy it next. The local backend cannot pause. */
MUST_CHECK int sandbox_pause(struct sandbox *sandbox, const struct sandbox_snapshot *snapshot,
			     const struct cancel *cancel, struct error *err);
/* Removes the snapshots in `dir` that are too old, then the oldest until the rest fit. */
MUST_CHECK int sandbox_prune_snapshots(const char *dir, uint64_t max_bytes, int64_t max_age_ms,
				       struct error *err);

/* Returns once the VMM is gone. Accepts NULL. */
void sandbox_destroy(struct sandbox *sandbox);
DEFINE_CLEANUP(struct sandbox *, sandbox_destroy)
