/* How a conversation is written for each kind of server. For chat.c. */
#pragma once
#include "agents/model/chat.h"

struct protocol {
	const char *name;    /* as in the setting model.protocol */
	const char *headers; /* each ended by CRLF */
	const char *history; /* the request's key for what has been said */
	/* A new request with no question yet, and a new declaration of a tool. */
	json_t *(*new_request)(const char *system);
	json_t *(*declare_tool)(const json_t *tool);
	/* Fills `turn`, and appends the model's turn to `history`. That is built anew, since a
	 * server may refuse its own malformed output, but reasoning goes back as it came: servers
	 * sign it. */
	int (*read_turn)(struct turn *turn, json_t *history, const json_t *reply,
			 struct error *err);
	/* Appends the "result" of each call. */
	void (*add_results)(json_t *history, const json_t *calls);
};

extern const struct protocol protocol_openai, protocol_anthropic, protocol_responses;

/* Adds a call to the turn, and lends it. `arguments` is an object, or the JSON text of one. */
const json_t *turn_add_call(struct turn *turn, const char *id, const char *name, json_t *arguments);
/* Takes the server's word for why the model stopped, or NULL. ERR_LIMIT unless it had finished, or
 * met the limit on output. */
MUST_CHECK int turn_end(struct turn *turn, const char *reason, struct error *err);
