/* Lists. */
#include "server/store/overview.h"

#include <microhttpd.h>

#include "server/http/admin/call.h"
#include "server/store/model_memory.h"
#include "server/store/nodes.h"
#include "server/store/transcripts.h"

typedef int page_reader(json_t **out, struct db *db, const struct review_filter *filter,
			struct error *err);

static int list(const struct admin_call *call, const char *key, page_reader *read_page,
		struct error *err)
{
	struct review_filter filter;
	auto_json json_t *rows = NULL;
	if (admin_read_filter(&filter, call, err) < 0 ||
	    STORE_READ(call->service->store, err, read_page(&rows, db, &filter, err)) < 0)
		return -1;
	return admin_reply_list(call, key, STEAL(rows), &filter);
}

int admin_list_deliveries(const struct admin_call *call, struct error *err)
{
	return list(call, "deliveries", deliveries_list, err);
}

int admin_list_repositories(const struct admin_call *call, struct error *err)
{
	return list(call, "repositories", repositories_list, err);
}

int admin_list_dismissals(const struct admin_call *call, struct error *err)
{
	return list(call, "dismissals", dismissals_list, err);
}

static int delete_dismissal(struct db *db, const struct admin_call *call, struct error *err)
{
	/* A call's id is taken for a review's, whose chain the event would join. */
	struct admin_call of_service = *call;
	of_service.id = 0;
	if (dismissal_delete(db, call->id, err) < 0)
		return -1;
	return admin_audit(db, &of_service, "admin.dismissal_deleted",
			   json_pack("{sI}", "id", (json_int_t)call->id), err);
}

int admin_delete_dismissal(const struct admin_call *call, struct error *err)
{
	if (STORE_WRITE(call->service->store, err, delete_dismissal(db, call, err)) < 0)
		return -1;
	return admin_reply(call, MHD_HTTP_OK, json_pack("{sI}", "id", (json_int_t)call->id));
}

static int read_events(json_t **out, struct db *db, const struct review_filter *filter,
		       struct error *err)
{
	auto_json json_t *review = NULL;
	return review_load(&review, db, filter->id, err) < 0
		       ? -1
		       : review_events_list(out, db, filter, err);
}

int admin_list_review_events(const struct admin_call *call, struct error *err)
{
	return list(call, "events", read_events, err);
}

int admin_list_transcripts(const struct admin_call *call, struct error *err)
{
	return list(call, "transcripts", transcripts_list, err);
}

int admin_list_sandboxes(const struct admin_call *call, struct error *err)
{
	struct review_filter filter;
	auto_json json_t *rows = NULL;
	if (admin_read_filter(&filter, call, err) < 0 ||
	    STORE_READ(call->service->store, err, sandboxes_list(&rows, db, filter.limit, err)) < 0)
		return -1;
	return admin_reply_list(call, "sandboxes", STEAL(rows), NULL);
}

int admin_list_nodes(const struct admin_call *call, struct error *err)
{
	auto_json json_t *rows = NULL;
	if (STORE_READ(call->service->store, err, nodes_list(&rows, db, err)) < 0)
		return -1;
	return admin_reply_list(call, "nodes", STEAL(rows), NULL);
}
