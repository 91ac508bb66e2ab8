/* The audit events as they are committed, on any node, as Server-Sent Events; and their export. */
#include <fcntl.h>
#include <microhttpd.h>

#include "base/clock.h"
#include "base/file.h"
#include "server/http/admin/access.h"
#include "server/http/admin/call.h"

#define PAGE 500
#define RECORD_MAX_BYTES (16 * MIB)
#define POLL_MS 200
/* Well within the listener's idle limit. */
#define KEEPALIVE_MS 5000
/* On PostgreSQL a missing id may belong to a transaction that has yet to commit. */
#define GAP_WAIT_MS 3000

struct feed {
	const struct service *service;
	const struct http_request *request; /* lasts until its answer ends */
	int64_t after, review;
	int64_t keepalive_at_ms;
};

static bool may_precede_a_commit(const struct feed *feed, const json_t *event)
{
	return store_address(feed->service->store)->dialect == DB_POSTGRES &&
	       json_int(event, "id") > feed->after + 1 &&
	       clock_wall_ms() - json_int(event, "at") < GAP_WAIT_MS;
}

static bool read_feed(void *context, struct buf *out)
{
	struct feed *feed = context;
	auto_json json_t *events = NULL;
	auto_error struct error err = {0};
	if (STORE_READ(feed->service->store, &err,
		       db_rows(&events, db,
			       "SELECT " AUDIT_EVENT_COLUMNS
			       " FROM events WHERE id > $1 ORDER BY id LIMIT $2",
			       ARGS(feed->after, PAGE), &err)) < 0)
		return false;
	if (json_array_size(events) && !access_still_holds(feed->service, feed->request))
		return false;
	int64_t before = feed->after;
	json_each (event, events) {
		if (may_precede_a_commit(feed, event))
			break;
		feed->after = json_int(event, "id");
		if (feed->review >= 0 && feed->review != json_int(event, "review"))
			continue;
		buf_printf(out, "id: %lld\ndata: ", (long long)feed->after);
		buf_add_json(out, event);
		buf_add_text(out, "\n\n");
	}
	if (clock_now_ms() >= feed->keepalive_at_ms) {
		buf_add_text(out, ":\n\n");
		feed->keepalive_at_ms = clock_now_ms() + KEEPALIVE_MS;
	}
	if (!out->len && feed->after == before)
		usleep(POLL_MS * 1000);
	return true;
}

int admin_stream_events(const struct admin_call *call, struct error *err)
{
	struct feed feed = {
		.service = call->service, .request = call->request, .after = -1, .review = -1};
	if (admin_read_number(&feed.review, "review", http_query(call->request, "review"), err) <
		    0 ||
	    admin_read_number(&feed.after, "after", http_query(call->request, "after"), err) < 0 ||
	    admin_read_number(&feed.after, "Last-Event-ID",
			      http_header(call->request, "Last-Event-ID"), err) < 0)
		return -1;
	if (feed.after < 0 &&
	    STORE_READ(call->service->store, err,
		       db_integer(&feed.after, db, "SELECT MAX(id) FROM events", NO_ARGS, err)) < 0)
		return -1;
	call->response->status = MHD_HTTP_OK;
	call->response->content_type = "text/event-stream";
	call->response->stream = read_feed;
	call->response->stream_context = xmemdup(&feed, sizeof(feed));
	return 0;
}

static int write_record(json_t *record, void *fd, struct error *err)
{
	auto_buf struct buf line = BUF_INIT(RECORD_MAX_BYTES);
	buf_add_json(&line, record);
	buf_add_char(&line, '\n');
	return buf_check(&line, err) < 0 ? -1 : fd_write_all(*(int *)fd, line.data, line.len, err);
}

/* Through a nameless file, so that a slow reader holds no transaction open. */
int admin_export_events(const struct admin_call *call, struct error *err)
{
	const struct service *service = call->service;
	auto_close int fd = open(service->settings->data_dir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
	if (fd < 0)
		return error_errno(err, "preparing the export");
	if (STORE_WRITE(service->store, err, admin_audit(db, call, "admin.export", NULL, err)) <
		    0 ||
	    STORE_WRITE(service->store, err, audit_checkpoint(db, &service->audit_key, err)) < 0 ||
	    STORE_READ(service->store, err,
		       audit_export(db, service->audit_key.public_key, write_record, &fd, err)) < 0)
		return -1;
	call->response->status = MHD_HTTP_OK;
	call->response->content_type = "application/jsonl";
	call->response->file_fd = STEAL_FD(fd);
	return 0;
}
