/* The findings about one file, until they are sent. */
#pragma once
#include "agents/correctness/check.h"

#define MAX_BUGS_PER_FILE 500

struct bug_list {
	VEC(struct finding) found;
};

bool bugs_have(const struct bug_list *bugs, const char *rule, uint32_t line);
/* Drops all but the first `kept`. */
void bugs_withdraw(struct bug_list *bugs, size_t kept);
/* Merges those with one cause, reports all and empties the list. */
void bugs_send(struct bug_list *bugs, struct source *source);
