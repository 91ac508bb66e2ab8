/* The steps of a review, from fetching to one report. Each takes and gives JSON that can be stored,
 * may be repeated, and is safe from any thread. The caller owns every output.
 *
 * Later steps read the files that the fetch left on this node. When those are gone they fail with
 * ERR_NOT_FOUND: fetch again with "target_id" and "head_id" pinned, and keep the other results. */
#pragma once
#include "git/git.h"
#include "sandbox/sandbox.h"
#include "server/review/plan/plan.h"
#include "server/review/report.h"
#include "server/review/run/token_ledger.h"
#include "server/settings/settings.h"

/* Borrows everything. */
struct review_host {
	struct launcher *launcher;
	const struct settings *settings; /* the operator's whole file */
	struct sandbox_host *sandboxes;  /* needed only to run agents */
	bool trust_code;                 /* `review --trust-code`, and nothing else */
};

/* Whose change it is. A local review has only its folder, as the URL. */
struct review_subject {
	const char *forge;      /* its name in the settings */
	const char *repository; /* "OWNER/NAME" */
	const char *repository_url;
	bool trusted; /* the author can write to the repository, or a maintainer asked */
	/* An earlier plan's "repository_settings", in force while the target's file is broken. */
	const json_t *last_valid_settings;
	const json_t *agents; /* names to run instead of those in the settings, or NULL */
	json_t *intent;       /* for the model, as forge_read_intent gives it, or NULL */
	const char *fail_on;  /* the severity that gates, in place of the settings', or NULL */
	bool tries_settings;  /* `review --try-settings`: `behavior` comes from the head */
};

/* The request's cache folder and limits come from the settings. *fetched has "target_id", "base_id"
 * and "head_id". Errors are those of git_snapshot_create. */
MUST_CHECK int review_fetch(json_t **fetched, const struct review_host *host,
			    struct git_request request, struct error *err);
/* Deletes the fetch's files. Accepts NULL. */
void review_discard(const json_t *fetched);

/* *plan is the stored form, which plan_view reads. */
MUST_CHECK int review_plan(json_t **plan, const struct review_host *host,
			   const struct review_subject *subject, const json_t *fetched,
			   struct error *err);

struct review_run {
	const char *agent;
	const struct cancel *cancel;
	void *job_context; /* for the sandbox's callbacks */
	/* With `sandbox.lifecycle: pause`: resume from here if the file exists, and save here. */
	const struct sandbox_snapshot *snapshot;
	/* Each of these is optional. */
	bool in_background;       /* as in struct sandbox_spec */
	json_t *registry_charges; /* likewise */
	struct token_ledger ledger;
	int64_t *model_tokens; /* gets what was spent, even if the run is cancelled */
	/* Lent the {"role", "text"} of each command and its log, which are hostile. */
	void (*transcribe)(void *job_context, const json_t *entry);
	const json_t *briefing; /* for consult.h: the model runs instead of the analyser */
};

/* An agent that fails, crashes or times out is no error: *result says so in "status" ("ok",
 * "failed" or "timeout") and "error", and keeps what was found until then. It also has "name",
 * "ms", "sandbox", "paused" and "has_model". The errors are ERR_CANCELLED and ERR_NOT_FOUND. */
MUST_CHECK int review_run_agent(json_t **result, const struct review_host *host,
				const json_t *fetched, const struct plan *plan,
				const struct review_run *run, struct error *err);
/* A new result for an agent that could not be run at all. */
json_t *review_failed_agent(const char *agent, const char *reason);

/* `results` is an array of agents' results. A planned agent without one makes it incomplete. */
MUST_CHECK int review_consolidate(struct report **out, const struct review_host *host,
				  const json_t *fetched, const struct plan *plan,
				  const json_t *results, struct error *err);

/* All the steps in this process, the agents side by side, with progress in the log. */
MUST_CHECK int review_whole(struct report **out, const struct review_host *host,
			    const struct review_subject *subject, const json_t *fetched,
			    const struct cancel *cancel, struct error *err);
