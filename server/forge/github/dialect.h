/* The parts of GitHub's API and webhooks that Gitea copies. */
#pragma once
#include "server/forge/api.h"

char *dialect_repo_path(const struct forge_repo *repo);
char *dialect_comment_path(target_ref target, int64_t id);
MUST_CHECK int dialect_read_pull(target_ref target, const json_t *object, struct forge_pull *out,
				 struct error *err);
MUST_CHECK int dialect_list_comments(target_ref target, struct forge_comments *out,
				     struct error *err);
MUST_CHECK int dialect_get_access(target_ref target, const struct forge_user *user,
				  enum forge_access *out, struct error *err);
/* Without gating it is "success", since any other state can block. */
MUST_CHECK int dialect_set_status(target_ref target, const struct forge_check *check,
				  const char *name, const struct forge_verdict *verdict,
				  struct error *err);
typedef int check_sender(target_ref target, const struct forge_check *check, const char *name,
			 const struct forge_verdict *verdict, struct error *err);
/* Sends those that are wanted of the check's two. One that is refused does not stop the other. */
MUST_CHECK int dialect_send_checks(target_ref target, const struct forge_check *check,
				   check_sender *send, bool for_commit, bool for_branch,
				   struct error *err);
/* The events of the main conversation and of reviews, and those of the comments at `path`. */
MUST_CHECK int dialect_list_events(target_ref target, struct forge_events *out, struct error *err);
MUST_CHECK int dialect_add_comment_events(target_ref target, const char *path,
					  struct forge_events *out, struct error *err);
/* Appends the repositories on every page. */
MUST_CHECK int dialect_add_repos(struct api_pages *pages, struct forge_repos *out,
				 struct error *err);

/* The JSON within a form-encoded webhook, or NULL for any other body. The caller frees it. */
char *dialect_form_payload(const struct forge_webhook *webhook);
/* Reads the repository and the pull request of an event, and gives it `kind`. */
MUST_CHECK int dialect_pull_event(const json_t *payload, enum forge_event_kind kind,
				  struct forge_event *out, struct error *err);
/* The same for an event that holds only the pull request's number. */
MUST_CHECK int dialect_numbered_event(const json_t *payload, int64_t number,
				      enum forge_event_kind kind, struct forge_event *out,
				      struct error *err);
MUST_CHECK int dialect_issue_comment_event(const json_t *payload, struct forge_event *out,
					   struct error *err);
