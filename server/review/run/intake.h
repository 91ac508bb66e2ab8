/* Takes in an agent's report one line at a time. Every line is hostile: only well-formed records of
 * the agent's own rules are kept, and only their known fields. */
#pragma once
#include "base/json.h"

#define INTAKE_MAX_RECORDS 50000

struct intake {
	const char *agent; /* borrowed */
	/* The type of a record that this step alone may send, which is kept whole under that name.
	 */
	const char *own_record;
	json_t *kept; /* {"findings", "skipped", "dependencies", "stats"} */
	size_t records;
	void (*transcribe)(void *context, const json_t *entry); /* or NULL */
	void *context;
	bool from_model, done;
};

struct intake intake_begin(const char *agent);
/* For a model's job. It also keeps "model"; "doubts", a reason for each fingerprint; "finished",
 * by path; "rechecked", a verdict for each index; and "proofs", likewise. */
struct intake intake_begin_model(const char *agent);
/* `intake` is a struct intake. */
MUST_CHECK int intake_line(void *intake, const char *line, size_t len, struct error *err);
/* Adds a note of the host's own. */
void intake_add_note(struct intake *intake, const char *text);
void intake_release(struct intake *intake);
#define auto_intake __attribute__((cleanup(intake_release)))
