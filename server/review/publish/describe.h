/* A report's parts in Markdown. Each ends with a blank line, or writes nothing. */
#pragma once
#include "server/forge/forge.h"
#include "server/review/report.h"

struct description {
	struct buf *out;
	const struct report *report;
	const struct forge_target *target; /* for links, or NULL */
	bool abridged;                     /* cuts long lists, to fit a comment */
};

/* The commit that a finding's path and lines refer to. */
const char *reported_commit(const struct report *report, const struct reported_finding *reported);

/* The evidence, the fix and the suggestion, which can be applied with a click when there is a
 * `suggestion_tag`. */
void describe_details(const struct description *page, const struct reported_finding *reported,
		      const char *suggestion_tag);

/* Why the review is incomplete, errors in the settings, and a row for each agent. */
void describe_overview(const struct description *page);
/* The suppressions that the change adds, and the files that no agent covers. */
void describe_notes(const struct description *page);
/* A Mermaid diagram of the dependencies that the change adds or removes. */
void describe_dependencies(const struct description *page);
