/* Reading what any forge sends. It is authenticated, but much of it was typed by strangers. */
#pragma once
#include "server/forge/forge.h"

/* As json_parse, but the last of a repeated key wins, as in the forges' own parsers. */
MUST_CHECK int payload_parse(json_t **out, const char *text, size_t len, struct error *err);

/* Each accepts NULL. */
bool payload_is_commit(const char *text);
bool payload_is_repo_name(const char *text);
/* Not empty, and only visible ASCII: safe in a header. */
bool payload_is_token(const char *text);

/* RFC 3339, or GitLab's "2024-01-31 12:00:00 UTC", in milliseconds since the epoch; else 0. */
int64_t payload_time(const char *text);
/* A copy in `arena`; NULL for NULL. */
const char *payload_copy(struct arena *arena, const char *text);
/* A line number, or 0 for anything else. */
uint32_t payload_line(const json_t *object, const char *path);

struct forge_user payload_user(struct arena *arena, const json_t *user);
MUST_CHECK int payload_repo(struct arena *arena, const json_t *repo, struct forge_repo *out,
			    struct error *err);
/* Appends the repository unless it is archived. */
void payload_add_repo(struct forge_repos *list, const json_t *repo);
/* Refuses a pull request whose number, commit or branch is missing or malformed. */
MUST_CHECK int payload_check_pull(const struct forge_pull *pull, struct error *err);
/* Appends a comment with its id, body and link. */
struct forge_comment *payload_add_comment(struct forge_comments *list, const json_t *comment,
					  int64_t self_id);
/* Turns the comment that was appended last into a reply. `thread` lives in the list's arena. */
void payload_make_reply(struct forge_comments *list, const char *thread);
void payload_set_resolver(struct forge_comments *list, struct forge_comment *thread,
			  const json_t *user, int64_t self_id);

/* The text of a file, which the API gives in base64. The caller frees *text. */
MUST_CHECK int payload_file_text(const json_t *file, char **text, struct error *err);
/* Appends an event of the target, by `user`. */
struct forge_event *payload_add_event(struct forge_events *list, const struct forge_target *target,
				      enum forge_event_kind kind, const json_t *user,
				      const char *time);
/* The same for a comment; NULL when it was edited. */
struct forge_event *payload_add_comment_event(struct forge_events *list,
					      const struct forge_target *target,
					      const json_t *comment);

/* Sets the event's name, and its delivery id: `delivery` if that is usable, else the body's digest.
 */
void event_begin(struct forge_event *event, const struct forge_webhook *webhook,
		 const char *delivery, const char *type, const char *action);
/* Returns 0, for `return event_ignore(...)`. */
int event_ignore(struct forge_event *event, const char *reason);
void event_set_comment(struct forge_event *event, int64_t id, const char *text);
/* A review's text may hold commands too. */
void event_set_review_text(struct forge_event *event, int64_t review, const char *text);

static inline const char *webhook_header(const struct forge_webhook *webhook, const char *name)
{
	return webhook->header(webhook->context, name);
}

/* One line of at most `max` bytes, without the four-byte characters that statuses refuse. */
json_t *payload_title(const char *text, size_t max);
/* A new object {"body": text}. */
json_t *payload_body(const char *text);
