/* One request to the admin API, and what its handlers share. A handler that returns an error has it
 * sent as a problem. */
#pragma once
#include "server/http/server.h"
#include "server/store/reviews.h"
#include "server/workflow/service.h"

/* Borrows everything. */
struct admin_call {
	const struct service *service;
	const struct http_request *request;
	struct http_response *response;
	const char *actor; /* the token's name */
	bool may_write;
	int64_t id;         /* what stood for '#' in the route's path */
	const char *name;   /* ... and for '@' */
	const json_t *body; /* an object; empty when none was sent */
};

/* Leaves *out alone when `text` is NULL. */
MUST_CHECK int admin_read_number(int64_t *out, const char *name, const char *text,
				 struct error *err);
/* From the query: state, forge, repository, number, before and limit. */
MUST_CHECK int admin_read_filter(struct review_filter *filter, const struct admin_call *call,
				 struct error *err);
/* Lends a text of the body that must be there, and not empty. */
MUST_CHECK int admin_read_text(const char **out, const struct admin_call *call, const char *key,
			       size_t max_bytes, struct error *err);

/* Both take over `body` or `rows`, and return 0. */
int admin_reply(const struct admin_call *call, unsigned status, json_t *body);
/* With a filter, "next_before" leads to the next page. Times are given in RFC 3339. */
int admin_reply_list(const struct admin_call *call, const char *key, json_t *rows,
		     const struct review_filter *filter);

/* Records who did it, in a review's chain or the service's. Takes over `details`. */
MUST_CHECK int admin_audit(struct db *db, const struct admin_call *call, const char *type,
			   json_t *details, struct error *err);

typedef int admin_handler(const struct admin_call *call, struct error *err);

/* reviews.c */
admin_handler admin_list_reviews, admin_show_review, admin_list_findings, admin_show_transcript;
admin_handler admin_retry_review, admin_rerun_review, admin_cancel_review, admin_override_review;
/* overview.c */
admin_handler admin_list_deliveries, admin_list_repositories, admin_list_sandboxes,
	admin_list_nodes;
admin_handler admin_list_review_events, admin_list_transcripts;
/* tallies.c */
admin_handler admin_list_rules, admin_list_days;
admin_handler admin_list_dismissals, admin_delete_dismissal;
/* metrics.c */
admin_handler admin_show_metrics;
/* controls.c */
admin_handler admin_show_status, admin_set_posting, admin_list_tokens, admin_create_token,
	admin_revoke_token;
admin_handler admin_list_secrets, admin_set_secret, admin_remove_secret;
/* events.c */
admin_handler admin_stream_events, admin_export_events;
