/* What each command does to the ledger, and says. No request is made here. */
#pragma once
#include "server/review/commands/commands.h"
#include "server/review/commands/parse.h"
#include "server/review/publish/posting.h"

struct request {
	struct posting *posting;
	const struct forge_user *sender; /* known to have write access */
	const struct comment_command *command;
	struct tracked_finding *subject; /* of the thread that it was written in, or NULL */
	const char *thread_so_far;       /* for the model, or NULL */

	struct buf reply; /* Markdown; left empty when the result speaks for itself */
	enum comment_action action;
	const char *question; /* for the model, or NULL; the ledger owns it */
};

void verb_run(struct request *request);
/* Whether the threads, the summary or the check may need updating afterwards. */
bool verb_changes_verdict(const char *verb);
