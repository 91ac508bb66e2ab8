/* A forge's REST API: credentials, errors, rate limits and paging. Paths start at the API's root.
 */
#pragma once
#include <inttypes.h>

#include "server/forge/driver.h"
#include "server/forge/rest.h"

/* What a GitHub App's token may do. Other accounts have one token for everything. */
enum api_scope {
	API_SCOPE_REVIEW,
	API_SCOPE_FETCH,
	API_SCOPE_RESOLVE,
	API_SCOPE_ISSUES,
	API_SCOPE_COUNT,
};

struct api_call {
	const char *method; /* NULL is GET */
	const char *path;
	const char *url; /* instead of `path`, for what lies outside the API's root */
	const json_t *body;
	enum api_scope scope;
	const char *token;      /* instead of the account's own; "" for none */
	const char *unless_tag; /* an ETag; while it holds, the answer is an empty 304 */
	/* Results, which api_call_release frees. */
	struct rest_response response;
	json_t *reply; /* NULL for an empty answer */
};

/* Any status but 2xx is an error, with the forge's own words in it. */
MUST_CHECK int api_send(target_ref target, struct api_call *call, struct error *err);
void api_call_release(struct api_call *call);
#define auto_api_call __attribute__((cleanup(api_call_release)))

/* The caller owns *out. */
MUST_CHECK int api_get(target_ref target, const char *path, json_t **out, struct error *err);
/* Leaves *out alone where the plan, the release or our role has no such thing. */
MUST_CHECK int api_get_if_shown(target_ref target, const char *path, json_t **out,
				struct error *err);
/* Takes `body`. Both it and `out` may be NULL. */
MUST_CHECK int api_write(target_ref target, const char *method, const char *path, json_t *body,
			 json_t **out, struct error *err);

/* "" with no account. The caller frees *out with secret_free. */
MUST_CHECK int api_token(target_ref target, enum api_scope scope, char **out, struct error *err);

/* A path below the repository's, and one below the pull request's. The caller frees them. */
char *api_repo_path(target_ref target, const char *format, ...) PRINTF_LIKE(2, 3);
char *api_pull_path(target_ref target, const char *suffix);
char *api_branch_path(target_ref target, const char *branch);

/* After a draft failed to post: marks it and clears `err` if it was the draft that was refused. */
MUST_CHECK int api_reject_draft(struct forge_draft *draft, struct error *err);

/* Walks a collection. Set the first fields and zero the rest. */
struct api_pages {
	target_ref target;
	const char *path;
	const char *query;      /* or NULL */
	const char *key;        /* of the array, where each page is an object */
	const char *token;      /* as in api_call */
	const char *unless_tag; /* likewise, for the first page */

	char *tag;        /* the ETag of a collection that fits one page */
	bool unchanged;   /* `unless_tag` holds, and no item is given */
	json_t *envelope; /* the last page, where `key` is set */
	json_t *items;
	size_t index, pages, received;
	char *next_query;
	struct map seen;
};

/* 1 with an item that is borrowed until the next call, 0 at the end, or -1. An item that shifts
 * onto a later page is given once. */
MUST_CHECK int api_next(struct api_pages *pages, const json_t **item, struct error *err);
void api_pages_release(struct api_pages *pages);
#define auto_api_pages __attribute__((cleanup(api_pages_release)))
