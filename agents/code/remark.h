/* A finding of an agent that has compared the base and the head itself. */
#pragma once
#include "agents/code/index.h"

/* A finding about lines of the head, to be completed and then given to remark_send. `subject` says
 * what it is about, and is its anchor. */
struct finding remark(const char *rule, enum severity severity, const struct source *source,
		      uint32_t line, uint32_t end_line, const char *subject);
/* Reports and releases it. In a new file that calls itself generated, bloat is waived, and
 * one finding of each kind is enough to gate. */
void remark_send(struct index *index, struct finding *finding);
