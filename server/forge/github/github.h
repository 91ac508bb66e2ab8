/* The parts of github_driver. */
#pragma once
#include "server/forge/github/app.h"
#include "server/forge/github/dialect.h"

MUST_CHECK int github_read_webhook(struct forge *forge, const struct forge_webhook *webhook,
				   const char *secret, struct forge_event *out, struct error *err);
MUST_CHECK int github_list_threads(target_ref target, struct forge_comments *out,
				   struct error *err);
MUST_CHECK int github_post_review(target_ref target, const char *commit, const char *body,
				  struct forge_draft *drafts, size_t count, struct error *err);
MUST_CHECK int github_resolve(target_ref target, const struct forge_comment *thread, bool resolved,
			      struct error *err);

/* checks.c */
MUST_CHECK int github_set_check(target_ref target, const struct forge_check *check,
				struct error *err);
MUST_CHECK int github_check_gate(target_ref target, const struct forge_gate *gate,
				 struct forge_health *health, struct error *err);

/* missed.c */
MUST_CHECK int github_list_events(target_ref target, struct forge_events *out, struct error *err);
MUST_CHECK int github_list_merge_groups(target_ref target, struct forge_events *out,
					struct error *err);
MUST_CHECK int github_find_active(target_ref target, int64_t since_ms, strings *names,
				  struct error *err);
