/* The consolidated outcome of one review. It owns all that it points to. Its text is valid UTF-8
 * but comes from the repository or a guest, so it must be made inert wherever it is shown. */
#pragma once
#include "base/wire/finding.h"

enum report_status {
	REPORT_CLEAN,
	REPORT_FINDINGS,
	REPORT_INCOMPLETE
};
enum agent_status {
	AGENT_OK,
	AGENT_FAILED,
	AGENT_TIMEOUT,
	AGENT_SKIPPED
};

/* Where a comment can go. All lines are the head's, and lie in one hunk of the diff. */
struct placement {
	bool in_diff;
	uint32_t first_line, last_line;
	uint32_t old_first_line, old_last_line; /* the same lines in the base; 0 when added */
	bool exact; /* covers exactly the finding's lines, so its suggestion fits */
	char *path;
	char *old_path; /* in the base; equals `path` unless renamed */
};

struct reported_finding {
	struct finding finding;
	char *agent;
	char *fingerprint; /* 32 hex digits */
	char *identity;    /* the same without the path, to follow a rename that a force-push hid */
	struct placement placement;
	bool summary_only; /* low, or set so: never inline */
	bool suppressed; /* by a comment that the change adds: it stands until a maintainer accepts
			  */
	char *excerpt;   /* the first few of its lines, secrets masked, or NULL */
	char *doubt;     /* why a model thinks that it is wrong, or NULL; it changes nothing */
	strings evidence_code; /* the masked line of each piece of evidence, or "" */
};

struct agent_outcome {
	char *name;
	enum agent_status status;
	int64_t ms;
	char *error;                   /* why it is not AGENT_OK, else NULL */
	char *backend, *accel, *nonce; /* NULL when no sandbox started */
	int64_t start_ms;
	bool resumed;
	json_t *stats;    /* an object of integers, or NULL */
	json_t *notes;    /* an array of sentences on what it did, or NULL */
	json_t *packages; /* an array of {"path", "name", "change", "from", "to"}, or NULL */
	json_t *model; /* {"tokens"}, perhaps with "missed" and "walkthrough"; NULL without one */
};

struct skipped_file {
	char *path; /* "" when it is not about one file */
	char *reason;
	bool blocking;
};

/* The folder, "" or ending in a slash, of a project that the behavior agent could not compare with
 * its base. NULL for any other skip. */
const char *skipped_uncompared_folder(const char *path, const char *reason);

enum dependency_change {
	DEPENDENCY_KEPT,
	DEPENDENCY_ADDED,
	DEPENDENCY_REMOVED
};

struct dependency {
	char *from, *to;
	enum dependency_change change;
};

/* Something that the change adds and that would keep findings from being reported. */
struct suppression {
	char *path;
	uint32_t line;
	char *kind; /* "ignore" for a comment, ours or another tool's, or "generated" */
	char *rule; /* with "ignore", else NULL */
};

struct settings_problem {
	char *message;  /* starts with "FILE:LINE: " or "FILE: " */
	bool in_change; /* in the version that the change proposes, not on the target branch */
};

struct report {
	enum report_status status;
	char *target_id, *base_id, *head_id; /* the base's is "" when it is empty */
	size_t changed_files;
	size_t unread_files;                   /* of those */
	VEC(struct reported_finding) findings; /* the most severe first */
	VEC(struct agent_outcome) agents;
	VEC(struct skipped_file) skipped; /* the blocking ones first */
	VEC(struct dependency) dependencies;
	VEC(struct suppression) suppressions;
	VEC(struct settings_problem) problems;
	json_t *settings; /* the repository's, with every layer applied */
};

const char *report_status_name(enum report_status status);
bool report_status_parse(const char *name, enum report_status *out);
const char *agent_status_name(enum agent_status status);
bool agent_status_parse(const char *name, enum agent_status *out);
const char *dependency_change_name(enum dependency_change change);
bool dependency_change_parse(const char *name, enum dependency_change *out);

/* Ends a verdict, as in " in 3 files; 2 not read". Adds nothing if all were read. */
void report_write_unread(struct buf *out, size_t changed_files, size_t unread_files);

/* A new object, as schema/report.schema.json describes; it is also the stored form. */
json_t *report_to_json(const struct report *report);
/* The caller owns *out. */
MUST_CHECK int report_from_json(struct report **out, const json_t *stored, struct error *err);
/* Each appends one part from its stored form. */
void report_add_agent(struct report *report, const json_t *stored);
void report_add_skipped(struct report *report, const json_t *stored);
void report_add_dependency(struct report *report, const json_t *stored);
void report_add_problem(struct report *report, const json_t *stored);

void reported_finding_release(struct reported_finding *reported);
void report_free(struct report *report);
DEFINE_CLEANUP(struct report *, report_free)
#define auto_report CLEANUP(report_free)
