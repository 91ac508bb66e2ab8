/* The parts of gitlab_driver. */
#pragma once
#include "server/forge/api.h"

/* Reads the fields that the API and webhooks share; `out->repo` must be set. */
void gitlab_fill_pull(const json_t *request, struct forge_pull *out);

MUST_CHECK int gitlab_read_webhook(struct forge *forge, const struct forge_webhook *webhook,
				   const char *secret, struct forge_event *out, struct error *err);
MUST_CHECK int gitlab_list_comments(target_ref target, struct forge_comments *out,
				    struct error *err);
MUST_CHECK int gitlab_list_threads(target_ref target, struct forge_comments *out,
				   struct error *err);
MUST_CHECK int gitlab_post_review(target_ref target, const char *commit, const char *body,
				  struct forge_draft *drafts, size_t count, struct error *err);
MUST_CHECK int gitlab_reply(target_ref target, const struct forge_comment *thread, const char *body,
			    struct error *err);
MUST_CHECK int gitlab_resolve(target_ref target, const struct forge_comment *thread, bool resolved,
			      struct error *err);
MUST_CHECK int gitlab_list_events(target_ref target, struct forge_events *out, struct error *err);

/* approval.c. `request` is the merge request. Gives 1 when one of its rules waits for us.
 * Sets *waived when one names only us, and GitLab does not enforce it. */
MUST_CHECK int gitlab_set_approval(target_ref target, const json_t *request,
				   const struct forge_check *check, bool *waived,
				   struct error *err);
MUST_CHECK int gitlab_check_gate(target_ref target, const struct forge_gate *gate,
				 struct forge_health *health, struct error *err);
/* status.c */
MUST_CHECK int gitlab_set_check(target_ref target, const struct forge_check *check,
				struct error *err);
