/* A check looks at one side of a changed file. What it also finds in the base is not reported. */
#pragma once
#include "agents/ecosystem/lockfile.h"
#include "agents/job/job.h"

/* What the findings of one rule share. */
struct supply_rule {
	const char *name;
	uint32_t cwe;
	const char *fix;
};

struct side {
	struct job *job;
	struct samples *samples;
	const struct tree_file *file;
	const char *path;
	const char *text; /* followed by a NUL */
	size_t len;
	const struct side *base; /* the head's other side; NULL for the base, and for a new file */
	bool is_head;
	struct arena arena;
	const struct yaml_value *documents; /* once side_yaml has been called */
	struct lockfile lock;               /* opened from the start, and read by side_lockfile */
	bool lock_is_read;
	VEC(struct finding) findings;
	/* Where side_line_at last stood. */
	const char *cursor;
	uint32_t cursor_line;
};

/* `tokens` tells this finding from the rule's others in the file. The result lasts until the next.
 */
struct finding *side_note(struct side *side, const struct supply_rule *rule, enum severity severity,
			  uint32_t line, const char *tokens, const char *format, ...)
	PRINTF_LIKE(6, 7);
/* Past some thousands of findings a file is left unread, and loops must stop. */
bool side_is_full(struct side *side);
/* Names the file as not read, when this is the head. */
void side_skip(struct side *side, bool blocking, const char *reason);
uint32_t side_line_at(struct side *side, const char *place);
/* Where `needle` first stands from line `from` on, or else `from`. */
uint32_t side_line_of(struct side *side, uint32_t from, const char *needle);
/* The file's last document, or NULL after side_skip. */
const struct yaml_value *side_yaml(struct side *side, bool blocking);
/* What the file pins; nothing after side_skip. NULL for any other kind of file. */
struct lockfile *side_lockfile(struct side *side);
/* Whether a manifest that does not parse leaves the review incomplete. */
bool side_must_parse(const struct side *side);
/* `patterns` holds gitignore-style patterns, separated by spaces. */
bool side_is(const struct side *side, const char *patterns);
bool side_is_sample(const struct side *side);

#define WORKFLOW_FILES \
	"/.github/workflows/*.y*ml /.gitea/workflows/*.y*ml /.forgejo/workflows/*.y*ml"
#define ACTION_FILES "action.yml action.yaml"

void check_actions(struct side *side);
void check_permissions(struct side *side);
void check_patterns(struct side *side);
void check_manifest(struct side *side);
void check_lockfile_hosts(struct side *side);
void check_hidden_characters(struct side *side);
void check_advisories(struct side *side);

/* Shared by the checks of dependencies. `spec` is where one comes from. */
void note_url_dependency(struct side *side, uint32_t line, const char *spec);
/* Whether a workflow runs with the repository's secrets on an event that an outsider can cause. */
bool workflow_is_privileged(const struct yaml_value *workflow);
