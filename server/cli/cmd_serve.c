#include <malloc.h>
#include <signal.h>
#include <sys/resource.h>

#include "base/log.h"
#include "base/text.h"
#include "server/cli/operator.h"
#include "server/cli/signals.h"
#include "server/http/address.h"
#include "server/http/admin/admin.h"
#include "server/http/webhooks.h"
#include "server/settings/settings.h"
#include "server/workflow/scheduler.h"
#include "server/workflow/upkeep.h"

static void prepare_process(const struct settings *settings)
{
	static const char *const levels[] = {[LOG_LEVEL_DEBUG] = "debug",
					     [LOG_LEVEL_INFO] = "info",
					     [LOG_LEVEL_WARNING] = "warning",
					     [LOG_LEVEL_ERROR] = "error"};
	log_configure((enum log_level)text_index(settings->log.level, levels, COUNT_OF(levels)),
		      text_equal(settings->log.format, "json") ? LOG_FORMAT_JSON : LOG_FORMAT_TEXT);
	/* A file size limit then fails a write, as a full disk does. */
	signal(SIGXFSZ, SIG_IGN);
	/* Short-lived threads would otherwise each leave a heap behind. */
	mallopt(M_ARENA_MAX, 2);
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

static int serve(struct service *service, struct error *err)
{
	CLEANUP(http_server_stop) struct http_server *webhooks = NULL;
	CLEANUP(http_server_stop) struct http_server *admin = NULL;
	address_mark_unused();
	if (service->settings->admin.json && admin_start(&admin, service, err) < 0)
		return -1;
	if (webhooks_start(&webhooks, service, err) < 0 || scheduler_register(service, err) < 0)
		return -1;
	address_close_unused();
	CLEANUP(upkeep_stop) struct upkeep *upkeep = NULL;
	if (upkeep_start(&upkeep, service, err) < 0)
		return -1;
	if (admin)
		log_info("the admin API is on %s", http_server_address(admin));
	log_info("node %s is listening for webhooks on %s", service->node,
		 http_server_address(webhooks));
	scheduler_run(service);
	return 0;
}

/* Runs until the service is told to stop or to reload. */
static int serve_with(const struct settings *settings, struct launcher *launcher,
		      struct signals *signals, struct error *err)
{
	prepare_process(settings);
	CLEANUP(service_close) struct service *service = NULL;
	if (service_open(&service, settings, launcher, err) < 0)
		return -1;
	signals_attach(signals, service->stopping);
	int status = serve(service, err);
	signals_attach(signals, NULL);
	return status;
}

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	const char *config = NULL;
	auto_settings struct settings *settings = NULL;
	if (operator_read_options(&config, argc, argv, err) < 0)
		return -1;
	if (optind < argc)
		return error_set(err, ERR_INPUT,
				 "unexpected argument %s; see `bulkhead serve --help`",
				 argv[optind]);
	if (operator_load_settings(&settings, config, err) < 0 ||
	    operator_check_settings(settings, config, err) < 0 ||
	    operator_require_landlock(err) < 0)
		return -1;
	CLEANUP(signals_stop) struct signals *signals = NULL;
	if (signals_start(&signals, config, err) < 0)
		return -1;

	auto_settings struct settings *previous = NULL;
	for (;;) {
		if (serve_with(settings, launcher, signals, err) < 0) {
			if (!previous)
				return -1;
			log_error("the new settings do not work, so the old ones stay: %s",
				  err->message);
			settings_free(settings);
			settings = STEAL(previous);
			continue;
		}
		settings_free(previous);
		previous = STEAL(settings);
		settings = signals_take_reload(signals);
		if (!settings)
			break;
	}
	log_info("stopped");
	return 0;
}

const struct command command_serve = {
	.name = "serve",
	.summary = "take webhooks, and review pull requests as they change",
	.usage = "Usage: bulkhead serve --config FILE\n\n"
		 "Runs until SIGTERM or SIGINT. Work that is under way carries on at the next "
		 "start.\n"
		 "SIGHUP reads the settings again, and refuses no connection meanwhile.\n",
	.run = run,
};
