/* GitHub's manifest flow: a page of ours hands the browser to GitHub, which sends it back with a
 * code that is worth the new App's key. */
#include <poll.h>
#include <pthread.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "server/cli/init/init.h"
#include "server/forge/signature.h"
#include "server/http/server.h"

#define WAIT_MS ((int64_t)60 * 60 * 1000) /* as long as GitHub's code lasts */

struct handover {
	char *state; /* unguessable, so no other user of this host can plant an App of their own */
	pthread_mutex_t lock;
	char *form, *code;
	struct cancel *arrived;
};

static void add_escaped(struct buf *page, const char *text)
{
	for (; *text; text++) {
		if (strchr("&<>\"'", *text))
			buf_printf(page, "&#%d;", *text);
		else
			buf_add_char(page, *text);
	}
}

static char *form_html(const char *action, const json_t *manifest)
{
	auto_free char *fields = json_dumps(manifest, JSON_COMPACT);
	struct buf page = BUF_INIT(MIB);
	buf_add_text(&page, "<p>GitHub will show the App's name and ask you to confirm.</p>\n<form "
			    "method=\"post\" action=\"");
	add_escaped(&page, action);
	buf_add_text(&page, "\">\n<input type=\"hidden\" name=\"manifest\" value=\"");
	add_escaped(&page, fields);
	buf_add_text(&page, "\">\n<button autofocus>Create the App on GitHub</button>\n</form>");
	return buf_detach(&page);
}

static void handle(void *context, const struct http_request *request,
		   struct http_response *response)
{
	struct handover *handover = context;
	if (!signature_secret_matches(http_query(request, "state"), handover->state)) {
		http_reply_problem(response, 404, "use the address that `bulkhead init` printed");
		return;
	}
	const char *code = http_query(request, "code");
	pthread_mutex_lock(&handover->lock);
	if (code && !handover->code)
		handover->code = xstrdup(code);
	response->status = 200;
	response->content_type = "text/html; charset=utf-8";
	buf_printf(&response->body,
		   "<!doctype html>\n<html "
		   "lang=\"en\">\n<title>Bulkhead</title>\n<h1>Bulkhead</h1>\n%s\n",
		   handover->code ? "<p>The App is created. Carry on in the terminal.</p>"
				  : handover->form);
	pthread_mutex_unlock(&handover->lock);
	if (code)
		cancel_request(handover->arrived);
}

static void admit_all(void *context, const struct http_request *request,
		      struct http_response *response)
{
}

static int wait_for_code(struct handover *handover, const struct init_choices *choices,
			 struct forge *forge, const char *hook_url, struct error *err)
{
	struct http_routes routes = {
		.admit = admit_all, .handle = handle, .context = handover, .max_body_bytes = KIB};
	CLEANUP(http_server_stop) struct http_server *server = NULL;
	struct http_endpoint endpoint = {.address = choices->app_listen ? choices->app_listen
									: "127.0.0.1:0"};
	if (http_server_start(&server, &endpoint, &routes, err) < 0)
		return -1;
	const char *address = http_server_address(server), *port = strrchr(address, ':') + 1;
	const char *owner = choices->owners.len ? choices->owners.items[0] : NULL;
	auto_free char *redirect = xformat("http://%s/", address);
	/* Names are unique across GitHub, and at most 34 characters. */
	auto_free char *usual_name = xformat("Bulkhead for %.21s", owner ? owner : "me");
	auto_json json_t *manifest = github_app_manifest(
		choices->app_name ? choices->app_name : usual_name, hook_url, redirect);
	auto_free char *action = github_app_form_url(forge, owner, handover->state);
	pthread_mutex_lock(&handover->lock);
	handover->form = form_html(action, manifest);
	pthread_mutex_unlock(&handover->lock);

	printf("Open this in a browser that is signed in to GitHub:\n\n    %s?state=%s\n\n"
	       "From another computer, first run: ssh -L %s:%s THIS_HOST\n",
	       redirect, handover->state, port, address);
	fflush(stdout);
	if (wait_for_fd(cancel_fd(handover->arrived), POLLIN, clock_now_ms() + WAIT_MS, NULL, err) <
	    0)
		return error_wrap(err, "waiting for the browser");
	return 0;
}

int init_create_app(const struct init_choices *choices, const json_t *entry, const char *hook_url,
		    json_t **app, struct error *err)
{
	CLEANUP(forge_set_free) struct forge_set *set = NULL;
	struct forge *forge = NULL;
	if (forge_set_open(&set, NULL, (struct forge_secrets){0}, err) < 0 ||
	    forge_set_add_public(set, entry, &forge, err) < 0)
		return -1;
	if (choices->app_code)
		return github_app_convert(forge, choices->app_code, app, err);

	struct handover handover = {.state = random_hex(16), .lock = PTHREAD_MUTEX_INITIALIZER};
	int result = cancel_create(&handover.arrived, err);
	if (result == 0)
		result = wait_for_code(&handover, choices, forge, hook_url, err);
	if (result == 0 && github_app_convert(forge, handover.code, app, err) < 0)
		result = error_wrap(err, "within the hour, run this again with --app-code and the "
					 "code in the browser's address bar");
	cancel_free(handover.arrived);
	secret_free(handover.code);
	free(handover.form);
	free(handover.state);
	return result;
}
