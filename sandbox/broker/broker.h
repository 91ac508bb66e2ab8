/* The egress broker: a confined process for each VM that has grants. It parses the guest's DNS, TLS
 * and HTTP, makes every outside connection, and holds the secrets of that VM's endpoints alone. */
#pragma once
#include "base/json.h"
#include "base/process/launcher.h"

#define BROKER_ROLE "broker"
/* Its fields are in sandbox/broker/registry.h. */
#define BROKER_CHARGE_EVENT "registry.charge"

struct broker;

struct broker_hooks {
	/* Gives the value of a `vault:` reference, to be freed with secret_free. */
	int (*secret)(void *context, const char *reference, char **out, struct error *err);
	/* `type` is "egress" for each decision, "model.usage" for the tokens so far,
	 * "model.error" for a provider's "message", "transcript" as sandbox/broker/transcript.h has
	 * it, BROKER_CHARGE_EVENT, and "egress.totals" at the end; `fields` is borrowed. */
	void (*event)(void *context, const char *type, json_t *fields);
	void *context;
};

/* The role's main. It parses hostile input, so it is executed anew. */
int broker_main(int argc, char **argv);

/* `egress` is the object that base/wire/egress.h describes. Gives NULL in *out, and starts nothing,
 * when it grants nothing or is NULL. The functions below accept NULL. */
MUST_CHECK int broker_start(struct broker **out, struct launcher *launcher, const json_t *egress,
			    const struct broker_hooks *hooks, struct error *err);
/* Gives the caller a socket to join to one egress stream of the guest, byte for byte. Never blocks.
 * `opening` is the text of that name in the guest's request. On failure, close that stream and
 * carry on. */
MUST_CHECK int broker_open_stream(struct broker *broker, const char *opening, struct error *err);
/* Borrowed; call broker_deliver when it polls readable. -1 for NULL. */
int broker_fd(const struct broker *broker);
/* Hands waiting events to the hook. Fails if the broker has died. */
MUST_CHECK int broker_deliver(struct broker *broker, struct error *err);
/* Delivers the last events and ends the process. */
void broker_stop(struct broker *broker);
DEFINE_CLEANUP(struct broker *, broker_stop)
