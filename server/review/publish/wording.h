/* Phrases that the comments, the summary and the replies share. */
#pragma once
#include "server/forge/forge.h"
#include "server/review/publish/ledger.h"

/* How much of a fingerprint names a finding in a command. */
#define FINDING_ID_DIGITS 8
#define DOT " \u00b7 "
#define MODEL_LABEL "*a model's finding*"
#define DOUBT_LABEL "*A model doubts this:* "
#define FOLD_END "\n\n</details>"
#define SEVERITY_COUNT (SEVERITY_CRITICAL + 1)

/* "1 finding", "2 findings". */
void write_count(struct buf *out, size_t count, const char *noun);
void write_severity(struct buf *out, enum severity severity);
/* Plain text, such as "2 findings (1 high, 1 low)"; `clean` when there is nothing to say. */
void write_outcome(struct buf *out, const size_t by_severity[SEVERITY_COUNT], bool incomplete,
		   const char *clean);
/* Two paragraphs: the severity and rule, then the message. */
void write_finding_head(struct buf *out, const struct finding *finding);
/* Both link where there is a `target`. `line` and `end_line` may be 0. */
void write_commit(struct buf *out, const struct forge_target *target, const char *commit);
void write_place(struct buf *out, const struct forge_target *target, const char *commit,
		 const char *path, uint32_t line, uint32_t end_line);
/* "by `someone`: reason". */
void write_decision(struct buf *out, const struct decision *decision);
/* Prose, cut to about `max_bytes`. */
void write_brief(struct buf *out, const char *text, size_t max_bytes);
/* A model's doubt, if there is one, as a last paragraph of one line. */
void write_doubt(struct buf *out, const char *doubt);
/* The two ways to silence a finding, in one sentence. */
void write_silencing(struct buf *out, const struct tracked_finding *finding);
/* `summary` is ours, and plain. */
void write_fold_start(struct buf *out, const char *summary);
void write_fold_end(struct buf *out);
/* Forges trim a body, and we compare theirs with ours. */
void trim_body(struct buf *out);
