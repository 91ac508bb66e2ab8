/* Logging in as a GitHub App. Each token is narrowed to one repository and one purpose. */
#pragma once
#include "server/forge/api.h"

/* Checks the private key. The caller owns *out. */
MUST_CHECK int github_app_create(const struct forge *forge, struct github_app **out,
				 struct error *err);
void github_app_free(struct github_app *app);

/* Sends a call as the App itself. */
MUST_CHECK int github_app_send(target_ref target, struct api_call *call, struct error *err);
/* The account that the App's comments come from. The caller owns *out. */
MUST_CHECK int github_app_user(target_ref target, json_t **out, struct error *err);
MUST_CHECK int github_app_list_repos(target_ref target, struct forge_repos *out, struct error *err);

/* A token with several minutes left. The caller frees *out with secret_free. */
MUST_CHECK int github_app_token(target_ref target, enum api_scope scope, char **out,
				struct error *err);
/* One that reads the pull requests of every repository of the target's installation. */
MUST_CHECK int github_app_search_token(target_ref target, char **out, struct error *err);
void github_app_forget_tokens(target_ref target);
/* Saves looking up the installation that a webhook has just named. */
void github_app_note_installation(target_ref target, int64_t installation);
