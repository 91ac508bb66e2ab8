/* What the host does at a guest's request: egress, and leave to run a command. */
#pragma once
#include "base/wire/egress.h"
#include "sandbox/broker/broker.h"

struct sandbox;

struct services {
	struct broker *broker; /* NULL without grants */
	int64_t commands, refusals;
	enum egress_phase phase;
};

MUST_CHECK int services_start(struct sandbox *sandbox, struct error *err);
void services_stop(struct sandbox *sandbox);
/* The descriptor to join to a stream that the guest opened, or -1 to refuse it. */
int services_accept(struct sandbox *sandbox, const json_t *request);
/* ERR_INPUT for a message that the guest's policy gives it no reason to send. */
MUST_CHECK int services_take_message(struct sandbox *sandbox, const json_t *message,
				     struct error *err);
