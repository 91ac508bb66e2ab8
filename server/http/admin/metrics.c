/* /metrics: the workflow's figures, and the forges'. */
#include "server/workflow/metrics.h"

#include <inttypes.h>
#include <microhttpd.h>

#include "base/file.h"
#include "server/http/admin/call.h"
#include "server/store/controls.h"

static void add_heading(struct buf *out, const char *name, const char *type, const char *help)
{
	buf_printf(out, "# HELP bulkhead_%s %s\n# TYPE bulkhead_%s %s\n", name, help, name, type);
}

/* A negative value is unknown. A forge's name needs no escapes. */
static void add_value(struct buf *out, const char *name, const struct forge *forge, int64_t value)
{
	if (value >= 0)
		buf_printf(out, "bulkhead_%s{forge=\"%s\"} %" PRId64 "\n", name, forge_name(forge),
			   value);
}

static void render_usage(const struct forge_set *set, struct buf *out)
{
	add_heading(out, "forge_requests_total", "counter",
		    "API requests that the forge answered.");
	vec_each (forge, &set->forges)
		add_value(out, "forge_requests_total", *forge, forge_usage(*forge).requests);
	add_heading(out, "forge_rate_limited_total", "counter",
		    "API requests that met a rate limit.");
	vec_each (forge, &set->forges)
		add_value(out, "forge_rate_limited_total", *forge,
			  forge_usage(*forge).rate_limited);
	add_heading(out, "forge_quota_remaining", "gauge",
		    "Requests left, as the forge last said.");
	vec_each (forge, &set->forges)
		add_value(out, "forge_quota_remaining", *forge, forge_usage(*forge).remaining);
}

static void render_disks(const struct settings *settings, struct buf *out)
{
	static const char *const folders[] = {"data_dir", "cache_dir"};
	const char *const paths[] = {settings->data_dir, settings->cache_dir};
	add_heading(out, "disk_free_bytes", "gauge", "Free space on the folder's file system.");
	for (size_t i = 0; i < COUNT_OF(folders); i++)
		buf_printf(out, "bulkhead_disk_free_bytes{folder=\"%s\"} %" PRId64 "\n", folders[i],
			   disk_space_at(paths[i]).free_bytes);
}

static int render_store(struct db *db, const struct forge_set *set, struct buf *out,
			struct error *err)
{
	int stopped = posting_is_stopped(db, err);
	if (stopped < 0 || metrics_render_store(db, out, err) < 0)
		return -1;
	add_heading(out, "posting_stopped", "gauge",
		    "Whether the switch that stops all posting is set.");
	buf_printf(out, "bulkhead_posting_stopped %d\n", stopped > 0);
	add_heading(out, "last_webhook_timestamp_seconds", "gauge",
		    "When any node last stored a webhook; 0 if none is kept.");
	vec_each (forge, &set->forges) {
		int64_t received_ms = 0;
		if (db_integer(&received_ms, db,
			       "SELECT COALESCE((SELECT received_at FROM deliveries WHERE forge = "
			       "$1 ORDER BY id DESC LIMIT 1), 0)",
			       ARGS(forge_name(*forge)), err) < 0)
			return -1;
		add_value(out, "last_webhook_timestamp_seconds", *forge, received_ms / 1000);
	}
	return 0;
}

int admin_show_metrics(const struct admin_call *call, struct error *err)
{
	const struct service *service = call->service;
	struct buf *out = &call->response->body;
	metrics_render_process(service->metrics, out);
	render_usage(service->forges, out);
	render_disks(service->settings, out);
	/* The counters matter most while the database is away. */
	auto_error struct error unreachable = {0};
	int status = STORE_READ(service->store, &unreachable,
				render_store(db, service->forges, out, &unreachable));
	add_heading(out, "database_up", "gauge", "Whether the database answered.");
	buf_printf(out, "bulkhead_database_up %d\n", status >= 0);
	call->response->status = MHD_HTTP_OK;
	call->response->content_type = "text/plain; version=0.0.4; charset=utf-8";
	return 0;
}
