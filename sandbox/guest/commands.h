/* Runs commands for the agent, one at a time, each only after the host has allowed it. */
#pragma once
#include "base/wire/policy.h"
#include "sandbox/guest/relay.h"

#define COMMANDS_POLL_COUNT 3

struct commands;

/* Borrows all three for the life of the guest. The functions below accept NULL. */
MUST_CHECK int commands_create(struct commands **out, const struct policy *policy,
			       const struct buf *filter, struct relay *relay, struct error *err);
/* Gives the caller the agent's end of a new link (base/wire/command_link.h), or -1 for NULL. */
MUST_CHECK int commands_begin_run(struct commands *commands, int *agent_end, struct error *err);
/* After the agent has exited, and every process has been killed. */
void commands_end_run(struct commands *commands);

/* Fills in what to poll, and gives the deadline. */
int64_t commands_wish(const struct commands *commands, struct pollfd polls[COMMANDS_POLL_COUNT]);
void commands_serve(struct commands *commands, const struct pollfd polls[COMMANDS_POLL_COUNT],
		    struct channel *channel);
void commands_take_verdict(struct commands *commands, const json_t *verdict);
void commands_child_ended(struct commands *commands, pid_t pid, int status,
			  struct channel *channel);
