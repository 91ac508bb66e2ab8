/* The parts of gitea_driver, which also serves Forgejo. */
#pragma once
#include "server/forge/github/dialect.h"

/* Whether a title has one of the default prefixes that mark work in progress. */
bool gitea_title_is_draft(const char *title);

MUST_CHECK int gitea_read_webhook(struct forge *forge, const struct forge_webhook *webhook,
				  const char *secret, struct forge_event *out, struct error *err);
MUST_CHECK int gitea_list_threads(target_ref target, struct forge_comments *out, struct error *err);
MUST_CHECK int gitea_post_review(target_ref target, const char *commit, const char *body,
				 struct forge_draft *drafts, size_t count, struct error *err);
MUST_CHECK int gitea_reply(target_ref target, const struct forge_comment *thread, const char *body,
			   struct error *err);
MUST_CHECK int gitea_resolve(target_ref target, const struct forge_comment *thread, bool resolved,
			     struct error *err);
MUST_CHECK int gitea_set_check(target_ref target, const struct forge_check *check,
			       struct error *err);
MUST_CHECK int gitea_check_gate(target_ref target, const struct forge_gate *gate,
				struct forge_health *health, struct error *err);
