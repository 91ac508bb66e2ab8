/* What a thread has said so far, for the model that is asked a question in it. */
#pragma once
#include "server/forge/forge.h"

/* The caller frees it. Leaves out the `question` itself, and the oldest of a long thread. */
char *thread_recount(const struct forge_comments *threads, const struct forge_comment *thread,
		     int64_t question);
