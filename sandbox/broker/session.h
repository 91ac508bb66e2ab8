/* Inside the broker process: one guest stream, served by a thread of its own. */
#pragma once
#include <stdatomic.h>
#include <sys/socket.h>

#include "base/process/launcher.h"
#include "base/wire/egress.h"
#include "base/wire/model_usage.h"

#define SESSION_CONTROL_FD LAUNCHER_FIRST_FD
#define SESSION_POLICY_FD (LAUNCHER_FIRST_FD + 1)
#define SESSION_MAX_EVENT_BYTES (96 * KIB)
#define SESSION_CHUNK_BYTES (64 * KIB)
#define SESSION_IDLE_SECONDS 600

/* Shared by all sessions of one VM. */
struct usage {
	atomic_llong streams, active, connections, bytes_sent, bytes_received;
	struct model_usage model; /* under the lock of model.c */
	/* Of the paths that the change asks of registries; see registry.c. */
	atomic_llong asked_bytes, missed_bytes;
	json_t *said; /* those paths, and their segments */
	atomic_bool bytes_refused;
};

struct session {
	const json_t *policy; /* with secrets in place of references */
	struct usage *usage;
	int guest;
	struct egress_opening opening;
	struct egress_verdict verdict;
	json_t *details; /* further fields for the record */
};

void session_emit(const char *type, const json_t *fields);
/* Records a decision, before it takes effect: allowed when `refusal` is NULL. */
void session_record(const struct session *session, const char *refusal);
/* Appends what the guest sends next. False at its end, when it idles, or when `into` is full. */
bool session_read(const struct session *session, struct buf *into);
bool session_write(const struct session *session, const void *data, size_t len);
/* Takes one connection from the VM's allowance, or gives the reason for refusing. */
const char *session_admit(const struct session *session);
/* Counts bytes against the VM's allowance. Once false, they must not be forwarded. */
bool session_charge(const struct session *session, size_t sent, size_t received);

void tunnel_serve(struct session *session);
void endpoint_serve(struct session *session);
