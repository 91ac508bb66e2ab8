/* `/bulkhead ...` in a pull request's comments. */
#pragma once
#include "server/review/publish/publish.h"

/* What is left for the workflow once a command has been answered. */
enum comment_action {
	COMMENT_ACTION_NONE,
	COMMENT_ACTION_REVIEW, /* review the current head, as `requested` */
	COMMENT_ACTION_CANCEL, /* stop a running scan; its check is settled already */
	COMMENT_ACTION_ASK,    /* only put comment_question to the model, and then comment_answer */
};

/* Whether a comment is worth a step. Makes no request. */
bool comment_has_command(const char *body);

/* Checks the sender's access, carries out the commands in an event's text, and replies once. Our
 * own comments are ignored. Repeating it for one comment changes nothing and gives the same action.
 * `publisher->pull` must be freshly read from the forge. */
MUST_CHECK int comment_handle(const struct publisher *publisher, const struct forge_event *event,
			      enum comment_action *action, struct error *err);

/* Sends the replies that were held back while posting was stopped. */
MUST_CHECK int comments_send_held(const struct publisher *publisher, struct error *err);

/* Gives the caller that comment's question, whatever its action, or NULL if none is open. */
MUST_CHECK int comment_question(char **out, const struct publisher *publisher,
				const struct forge_event *event, struct error *err);
/* Replies with the "model" of a result of consult_ask, once however often it is repeated. */
MUST_CHECK int comment_answer(const struct publisher *publisher, const struct forge_event *event,
			      const json_t *model, const char *commit, struct error *err);
