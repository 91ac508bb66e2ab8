/* What an agent reports, as JSON Lines. Each record has a "type":
 *
 *   finding     the fields of struct finding, by finding_to_json
 *   skipped     {"path", "reason", "blocking"}; blocking when changed source was left unread
 *   dependency  {"from", "to", "change": "added" | "removed" | "kept"} between two components
 *   package     {"path", "name", "from", "to", "change": "added" | "removed" | "major" |
 *               "downgraded" | "total"}; a total has no name, and counts a lock file's packages
 *   stats       {"values": {NAME: integer}}, such as bytes_parsed
 *   doubt       {"fingerprint", "reason"}: a model's, about a finding that the host showed it
 *   finished    {"path"}: a model has read all that is new in that file
 *   rechecked   {"finding", "stands"}: its verdict on one of the briefing's "standing", by index
 *   model       {"tool_calls"} and perhaps "unread", "missed", "walkthrough" or "answer": ends a
 * model's job command     {"command", "output", "note"}: something that was run, for the transcript
 *   note        {"text"}: a sentence for the summary, on what was chosen or run
 *   toolchain   what sandbox/toolchain/toolchain.h calls a wish; only from a job with "plan_only"
 *   base_results  {"results"}: see agents/behavior/base.h; only from a job with "base_only"
 *   done        the last record; a report without it is a failure
 *
 * The host drops each head finding that a base finding with the same anchor accounts for, so an
 * agent reports both sides alike. An agent that has compared the sides itself reports the head
 * only. */
#pragma once
#include "base/json.h"
#include "base/vec.h"

#define FINDING_MAX_RECORD_BYTES (60 * KIB)
#define FINDING_MAX_MESSAGE_BYTES 2000
#define FINDING_MAX_NOTE_BYTES 500
#define FINDING_MAX_PATH_BYTES 4096
#define FINDING_MAX_ANCHOR_BYTES 2000
#define FINDING_MAX_SUGGESTION_BYTES 8000
#define FINDING_MAX_TEST_BYTES 4000
#define FINDING_MAX_ANSWER_BYTES 8000
#define FINDING_MAX_EVIDENCE 32

/* Starts the reason of a skipped project whose base gave nothing to compare with. */
#define FINDING_NOT_COMPARED "not compared: "
/* Starts the reason of a skipped file whose language no agent reads. */
#define FINDING_UNSUPPORTED "unsupported language"

enum severity {
	SEVERITY_LOW,
	SEVERITY_MEDIUM,
	SEVERITY_HIGH,
	SEVERITY_CRITICAL
};

enum finding_side {
	SIDE_HEAD,
	SIDE_BASE,
	SIDE_COMMIT, /* in one of the pull request's commits, and gone from the head */
};

enum finding_origin {
	ORIGIN_ANALYSER,
	ORIGIN_MODEL
};

struct evidence {
	char *path;
	uint32_t line;
	char *note;
};

enum finding_mark {
	MARK_NONE,
	MARK_COMMENT,
	MARK_GENERATED, /* a generated-code header */
};

/* Owns its strings. Messages and notes are plain text, with code between backticks. */
struct finding {
	char *rule; /* "AGENT/lower-case-name" */
	enum severity severity;
	uint32_t cwe; /* or 0 */
	enum finding_side side;
	char *commit; /* with SIDE_COMMIT, else NULL */
	enum finding_origin origin;
	char *path;
	uint32_t line, end_line; /* from 1; a finding about a whole file has 1 */
	char *message;           /* what is wrong */
	char *fix;               /* how to mend it, or NULL */
	char *suggestion; /* text to replace line..end_line, with no final newline, or NULL */
	char *test; /* a shell script that failed on the head and passed on the base, or NULL */
	VEC(struct evidence) evidence;
	/* The anchor: the enclosing symbol ("" at the top level) and normalised tokens. Neither may
	 * hold a line number, the file's own path or a secret; hash a secret. */
	char *symbol, *tokens;
	/* Set when the lines hold a secret: the host then shows only their first `mask_from` bytes.
	 */
	bool masked;
	uint32_t mask_from;
	/* Another tool's mark, which the change itself adds, would silence it. The host lists that,
	 * and reports the finding only if it is severe enough to gate. */
	enum finding_mark waived;
};

const char *severity_name(enum severity severity);
bool severity_parse(const char *name, enum severity *out);

/* The tokens of a model's finding: its line without white space. The caller frees them. */
char *finding_quote_anchor(const char *line);

/* Copies its arguments; evidence past FINDING_MAX_EVIDENCE replaces the last item. */
void finding_add_evidence(struct finding *finding, const char *path, uint32_t line,
			  const char *note);
/* A new object. Text past a limit is shortened, and a suggestion past its limit is left out. */
json_t *finding_to_json(const struct finding *finding);
/* Checks every type and size, since the record may be hostile. The caller releases *out. */
MUST_CHECK int finding_from_json(struct finding *out, const json_t *record, struct error *err);
void finding_release(struct finding *finding);
#define auto_finding __attribute__((cleanup(finding_release)))
