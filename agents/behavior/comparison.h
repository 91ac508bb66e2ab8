/* One project's base and head, side by side, for the checks to report on. */
#pragma once
#include "agents/behavior/logic.h"
#include "agents/behavior/trial.h"

struct comparison {
	struct job *job;
	struct index *index;
	const json_t *project;
	const char *prefix;
	const json_t *base; /* as agents/behavior/base.h describes it */
	const struct trial *head;
	struct logic *logic;
	size_t projects_left; /* which need time and commands too */
};

/* A finding that is anchored to the project and `subject`. Takes the message. */
struct finding comparison_draft(const struct comparison *sides, const char *rule,
				enum severity severity, const char *subject, char *message);
/* Adds what `script` printed, and reports. Unless it has a place, it gets one by `clue`. */
MUST_CHECK int comparison_report(const struct comparison *sides, struct finding *finding,
				 const char *clue, const char *script, const char *excerpt,
				 struct error *err);
/* A sentence for the summary. */
PRINTF_LIKE(3, 4)
void project_note(struct job *job, const json_t *project, const char *format, ...);
