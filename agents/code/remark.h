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

/* Findings that wait to be reported, one for each cause. A zeroed one is empty. */
struct causes {
	struct map by_name;
};

/* Takes the finding. The first of a cause stands for it, with its own anchor. Each later one
 * becomes its evidence, and is called `label` in its message, or by its place if that is NULL. */
void causes_add(struct causes *causes, const char *cause, struct finding *finding,
		const char *label);
/* Reports and releases them. */
void causes_send(struct index *index, struct causes *causes);
