/* The data-flow engine: runs each function of a file on abstract values, and reports what reaches a
 * sink. It reads another file only after a pass has shown that the file matters.
 *
 * Fields, constant keys and list positions are kept apart, and a change to an object shows under
 * its other names. Constants are folded, and dead branches are not run. The project's functions are
 * run once for each shape of arguments; callbacks, promises and exceptions are followed. A library
 * call that no rule describes returns its input, unless its name says that it looks up, answers or
 * protects. Stored data is matched by the names of the model and the field.
 *
 * Callers of changed code are found by name, and only their functions that lead to it are run,
 * first as a probe (see probe.h).
 * In Go and Java, a request that is handed to an interface with many implementations is followed
 * from each of them instead. */
#pragma once
#include "agents/code/dependents.h"
#include "agents/flow/link.h"
#include "agents/flow/value.h"

/* Starts the name of a source that is only a value of unknown origin. */
#define UNKNOWN_VALUE_MARK "? "

struct hit {
	const struct rule *rule; /* NULL for a sink by name */
	const struct flaw
		*flaw; /* NULL for a call into which a limit kept input from being followed */
	struct source *file;
	const struct form *at;
	const struct form *operand; /* or NULL */
	const char *symbol; /* for a call that was not followed, the callee's file, if known */
	const char *sink;   /* the last name of what was called or assigned */
	const char *text; /* what an unsafe call was given, if it is written in the code; or NULL */
	const struct slow_input *slow_input; /* for a regular expression, or NULL */
	/* An unsafe call has no trace. Data that is safe for the flaw is reported too, so that a
	 * change that takes its protection away can be told. */
	struct taint taint;
};

/* Whether it is a request's password, as it was typed. */
bool taint_is_password(const struct taint *taint);

struct flow_outcome {
	bool skipped_calls; /* some calls were not followed, for lack of time */
	bool exhausted;     /* some of the file was not analysed */
	bool returns_input; /* one of its functions gives request data to its callers */
};

/* Lends `report` each hit of flows that start in the file or pass through it. Unless `only`
 * is NULL, flows start in those of its functions and at its top level. */
struct flow_outcome flow_analyse(struct project *project, struct source *file,
				 const dependents *only,
				 void (*report)(const struct hit *hit, void *context),
				 void *context);

/* Interned. */
const char *constructor_name(const struct semantics *does);
/* NULL for NULL. */
const struct step *first_step(const struct step *step);
/* Whether the head adds one of these lines, or removes some between them. */
bool lines_changed(const struct job *job, const char *path, uint32_t first, uint32_t last);
/* The last step of a trace in the head that is on a changed line, or NULL. */
const struct step *changed_step(const struct step *step);
/* Links a step that others may follow, and notes both answers so that no trace is walked. */
void step_follow(struct step *step, const struct step *previous);

/* For data that was read from a database, the start of its id, which is named for the model; else
 * NULL. */
const struct path *record_of(const struct path *id);
/* Whether such data comes from the field, which is named as in a hit of `rules->storing`. */
bool record_reads(const struct path *id, const char *field);
/* Whether what the data lacks is enough for the place where it stands. */
bool is_harmless(const struct rules *rules, const struct taint *taint, const struct flaw *flaw);
