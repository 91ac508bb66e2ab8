/* What each forge's set-up code shares. Private to server/forge/. */
#pragma once
#include "server/forge/api.h"
#include "server/forge/setup.h"

/* "OWNER/NAME: the gate on BRANCH " and then `standing`. */
void health_gate(struct forge_health *health, enum forge_health_level level, target_ref target,
		 const struct forge_gate *gate, const char *fix, const char *standing);
/* Says what is amiss, given which of our two checks the branch requires. True when it gates and
 * requires its own, of which nothing has been said. `place` is where the forge keeps such rules. */
bool health_check_required(target_ref target, const struct forge_gate *gate, bool for_commit,
			   bool for_branch, const char *place, struct forge_health *health);

/* `expires_ms` is 0 for never. */
void health_check_expiry(struct forge_health *health, int64_t expires_ms);
/* Checks the clock against an answer's date. */
void health_check_clock(struct forge_health *health, const struct rest_response *response);

struct repo_checks {
	/* Whether our account can write to the repository. */
	int (*can_write)(target_ref target, bool *out, struct error *err);
	/* Why one of our hooks is not delivering, or NULL. */
	const char *(*hook_trouble)(const json_t *hook);
	const char *owner_path; /* "/orgs" or "/groups" */
};

/* Checks the first few repositories, and their hooks and their owners'. */
MUST_CHECK int health_check_repos(target_ref target, const struct repo_checks *checks,
				  struct forge_health *health, struct error *err);
/* Asks for /user, and notes the account and the clock. */
MUST_CHECK int health_check_login(target_ref target, struct api_call *call,
				  struct forge_health *health, struct error *err);
/* From `permissions.push`, on GitHub and Gitea. */
MUST_CHECK int health_can_push(target_ref target, bool *out, struct error *err);

/* Adds `hook` to the collection at `path`, in place of any that has its URL. With no
 * `edit_method`, the old one is deleted afterwards. */
MUST_CHECK int hook_put(target_ref target, const char *path, json_t *hook, const char *edit_method,
			struct error *err);
/* The hooks of an organisation or a repository on GitHub and Gitea, and a sentence on what they
 * cover. The caller frees both. */
char *hook_path_of_owner(const char *owner);
char *hook_outcome(const char *owner);

MUST_CHECK int github_check_health(target_ref target, struct forge_health *health,
				   struct error *err);
MUST_CHECK int gitlab_check_health(target_ref target, struct forge_health *health,
				   struct error *err);
MUST_CHECK int gitea_check_health(target_ref target, struct forge_health *health,
				  struct error *err);
MUST_CHECK int github_register_hook(target_ref target, const struct hook_order *order,
				    char **outcome, struct error *err);
MUST_CHECK int gitlab_register_hook(target_ref target, const struct hook_order *order,
				    char **outcome, struct error *err);
MUST_CHECK int gitea_register_hook(target_ref target, const struct hook_order *order,
				   char **outcome, struct error *err);
