/* What a guest may reach. The host's broker and the guest's supervisor both decide with this code.
 * The policy is a JSON object:
 *
 *   destinations  [{"name", "port", "kind": "tls" | "http"}], each with what only the host needs:
 *                 "address", "allow_addresses", and for "http" the fields of an endpoint's
 * settings, or "registry", "url" (the origin), "scope" (the start of every path) and "index" the
 * rest      limits and the proxy, as in the `egress` settings; for the host alone
 *
 * The guest asks for a stream with an egress_opening in hex, which it may forge like all else. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "base/json.h"

#define EGRESS_MAX_DESTINATIONS 200
#define EGRESS_ENDPOINT_PORT 80
#define EGRESS_REGISTRY_DOMAIN ".registry.internal"
#define EGRESS_MAX_HELLO_BYTES (32 * KIB)
#define EGRESS_MAX_DNS_BYTES 512
/* A guest reports this many of its own refusals, and one more to say that it stops. */
#define EGRESS_MAX_GUEST_REFUSALS 1000

enum egress_kind {
	EGRESS_DNS = 'D',  /* one query, a half-close, one reply */
	EGRESS_TLS = 'T',  /* forwarded untouched once the ClientHello passes */
	EGRESS_HTTP = 'H', /* one plain request, which the host sends on with a credential */
	/* Never streams: attempts that the guest saw and nothing answered, for the record. */
	EGRESS_TCP = 'C',
	EGRESS_UDP = 'U',
};

/* What the command that now runs is doing. */
enum egress_phase {
	EGRESS_OTHER_WORK,
	EGRESS_TARGET_SETUP,
	EGRESS_CHANGE_SETUP, /* any set-up once the change's files have been checked out */
};

struct egress_opening {
	uint32_t address; /* where the guest's program connected; both in network order */
	uint16_t port;
	uint8_t kind;
	uint8_t phase; /* the host overwrites it */
};

/* Lower-case labels of letters, digits and '-', the last not a number: never an address. */
bool egress_is_name(const char *name);
/* A new policy with only the names, ports, kinds and "commands"; NULL for NULL. */
json_t *egress_for_guest(const json_t *policy);
enum egress_kind egress_destination_kind(const json_t *destination);
/* Else it is for the agent alone. */
bool egress_is_for_commands(const json_t *destination);
/* The loopback address that stands for `name` in the guest, in network order; 0 if not granted. */
uint32_t egress_address(const json_t *policy, const char *name);

/* A decision. `name` is hostile text unless the verdict allows. */
struct egress_verdict {
	const json_t *destination; /* borrowed from the policy, with an allowed connection */
	const char *refusal;       /* static; NULL when allowed */
	char *name;                /* owned; NULL when none could be read */
};

void egress_verdict_release(struct egress_verdict *verdict);
#define auto_verdict __attribute__((cleanup(egress_verdict_release)))

/* Decides on a connection that asked for `verdict->name`, which may be NULL. */
void egress_judge_name(struct egress_verdict *verdict, const json_t *policy,
		       const struct egress_opening *opening);
/* Decides on the first bytes of a TLS connection, or returns false when it needs more of them. */
bool egress_judge_hello(struct egress_verdict *verdict, const json_t *policy,
			const struct egress_opening *opening, const void *data, size_t len);
/* Decides on a DNS query and appends the reply, if it deserves one. No name is ever looked up. */
void egress_judge_query(struct egress_verdict *verdict, const json_t *policy, const void *query,
			size_t len, struct buf *reply);
/* A new object for the record: "kind", "name", "port", "allowed" and, when refused, "reason". */
json_t *egress_describe(const struct egress_opening *opening, const char *name,
			const char *refusal);
