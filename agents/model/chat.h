/* One conversation with the model, in OpenAI's protocol or Anthropic's. The host fills in the
 * model's name and the limit on output. */
#pragma once
#include "base/json.h"

struct chat {
	const json_t *model; /* the job's "model" */
	int64_t deadline_ms;
	bool anthropic;
	json_t *request;
	size_t bytes; /* of all that has been said */
};

/* `tools` is [{"name", "description", "parameters"}], or NULL. */
struct chat chat_start(const json_t *model, int64_t deadline_ms, const char *system,
		       const char *question, const json_t *tools);
/* Gives the caller the next turn: {"text", "calls": [{"id", "name", "arguments"}], "cut"}, the last
 * if it met the limit on output. Arguments that are not a JSON object are null. Waits out rate
 * limits and outages while there is time. */
MUST_CHECK int chat_next(struct chat *chat, json_t **turn, struct error *err);
/* Answers that turn's calls, once each has been given a "result". */
void chat_answer(struct chat *chat, const json_t *calls);
void chat_release(struct chat *chat);
#define auto_chat __attribute__((cleanup(chat_release)))
