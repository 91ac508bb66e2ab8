#include "server/http/webhooks.h"

#include <microhttpd.h>
#include <stdatomic.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "server/http/listener.h"
#include "server/http/verdicts.h"
#include "server/store/nodes.h"
#include "server/workflow/intake.h"
#include "server/workflow/metrics.h"

#define WEBHOOK_PREFIX "/webhooks/"
#define HEALTH_PATH "/healthz"
#define READY_PATH "/readyz"
#define WRITABLE_FOR_MS 1000
#define LOGGED_UNSIGNED_PER_MINUTE 20

static struct forge *forge_for(const struct service *service, const char *path)
{
	return text_starts_with(path, WEBHOOK_PREFIX)
		       ? forge_find(service->forges, path + strlen(WEBHOOK_PREFIX))
		       : NULL;
}

static atomic_llong writable_until_ms;

/* Anyone may ask, so an answer lasts a while, or until a delivery cannot be stored. */
static bool database_takes_writes(const struct service *service)
{
	auto_error struct error err = {0};
	if (clock_now_ms() < writable_until_ms)
		return true;
	if (STORE_WRITE(service->store, &err, node_try_writing(db, service->node, &err)) < 0)
		return false;
	writable_until_ms = clock_now_ms() + WRITABLE_FOR_MS;
	return true;
}

/* Why this node should get no webhooks now, or NULL. */
static const char *unreadiness(const struct service *service)
{
	auto_error struct error err = {0};
	if (cancel_requested(service->stopping))
		return "the service is stopping";
	int drained = STORE_READ(service->store, &err, node_is_drained(db, service->node, &err));
	if (drained)
		return drained < 0 ? "the database does not answer" : "this node is drained";
	return database_takes_writes(service)
		       ? NULL
		       : "the database takes no writes; its disk may be full";
}

static void reply_to_probe(const struct service *service, const struct http_request *request,
			   struct http_response *response)
{
	const char *problem = text_equal(request->path, READY_PATH) ? unreadiness(service) : NULL;
	auto_json json_t *health = json_pack("{ss}", "status", "ok");
	if (!text_equal(request->method, "GET") && !text_equal(request->method, "HEAD"))
		http_reply_wrong_method(response, "GET, HEAD");
	else if (problem)
		http_reply_problem(response, MHD_HTTP_SERVICE_UNAVAILABLE, problem);
	else
		http_reply_json(response, MHD_HTTP_OK, health);
}

static void admit(void *service, const struct http_request *request, struct http_response *response)
{
	if (text_equal(request->path, HEALTH_PATH) || text_equal(request->path, READY_PATH)) {
		reply_to_probe(service, request, response);
	} else if (text_starts_with(request->path, VERDICT_PREFIX)) {
		verdict_reply(service, request, response);
	} else if (!forge_for(service, request->path)) {
		http_reply_problem(response, MHD_HTTP_NOT_FOUND,
				   "webhooks go to " WEBHOOK_PREFIX
				   "NAME, with the name of a forge in the settings");
	} else if (!text_equal(request->method, "POST")) {
		http_reply_wrong_method(response, "POST");
	}
}

static const char *find_header(void *request, const char *name)
{
	return http_header(request, name);
}

static int accept_webhook(const struct service *service, struct forge *forge,
			  const struct http_request *request, struct http_response *response,
			  struct error *err)
{
	struct forge_webhook webhook = {find_header, (void *)request, buf_text(&request->body),
					request->body.len};
	auto_forge_event struct forge_event event = {0};
	const char *outcome = NULL;
	if (forge_read_webhook(forge, &webhook, &event, err) < 0 ||
	    intake_accept(&outcome, service, forge, &event, err) < 0)
		return -1;
	auto_json json_t *answer = json_pack("{so}", "outcome", json_clean_string(outcome));
	http_reply_json(response, MHD_HTTP_ACCEPTED, answer);
	return 0;
}

/* Anyone can send a wrong signature, and must not fill the disk by it. */
static bool may_log_unsigned(void)
{
	static atomic_llong minute, count;
	int64_t now = clock_now_ms() / 60000;
	if (atomic_exchange(&minute, now) != now)
		count = 0;
	return ++count <= LOGGED_UNSIGNED_PER_MINUTE;
}

static void handle(void *context, const struct http_request *request,
		   struct http_response *response)
{
	const struct service *service = context;
	struct forge *forge = forge_for(service, request->path);
	auto_error struct error err = {0};
	if (accept_webhook(service, forge, request, response, &err) < 0) {
		if (err.kind != ERR_DENIED || may_log_unsigned())
			log_warning("refused a webhook for %s: %s", forge_name(forge), err.message);
		/* What is wrong on our side is not for whoever can reach this port. */
		if (err.kind == ERR_INPUT || err.kind == ERR_DENIED || err.kind == ERR_LIMIT) {
			http_reply_error(response, &err);
		} else {
			writable_until_ms = 0;
			http_reply_problem(
				response, MHD_HTTP_SERVICE_UNAVAILABLE,
				"the delivery could not be stored; the service's log says why");
		}
	}
	auto_free char *status = xformat("%u", response->status);
	metrics_count(service->metrics, METRIC_WEBHOOKS, status);
}

int webhooks_start(struct http_server **out, struct service *service, struct error *err)
{
	struct http_routes routes = {admit, handle, service, FORGE_MAX_WEBHOOK_BYTES};
	return listener_start(out, service, service->settings->json, &routes, err);
}
