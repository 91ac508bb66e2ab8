#include "server/cli/signals.h"

#include <pthread.h>
#include <signal.h>

#include "base/alloc.h"
#include "base/log.h"
#include "server/cli/operator.h"
#include "server/http/tls.h"
#include "server/settings/settings.h"

struct signals {
	const char *config;
	sigset_t awaited;
	pthread_t thread;
	pthread_mutex_t lock;
	struct cancel *stopping;
	struct settings *reload;
	bool terminated;
};

/* Certificates are checked now: the old settings name the same files, so they are no way back. */
static int load_for_reload(struct settings **out, const char *config, struct error *err)
{
	auto_settings struct settings *settings = NULL;
	if (settings_load(&settings, config, err) < 0 ||
	    operator_check_settings(settings, config, err) < 0)
		return -1;
	auto_vault struct vault *vault = vault_from_settings(settings->json);
	if (tls_check(NULL, settings, "tls", vault, err) < 0 ||
	    tls_check(NULL, settings, "admin.tls", vault, err) < 0)
		return -1;
	*out = STEAL(settings);
	return 0;
}

static void *await_signals(void *context)
{
	struct signals *signals = context;
	for (int number = SIGHUP; number == SIGHUP && sigwait(&signals->awaited, &number) == 0;) {
		auto_error struct error err = {0};
		struct settings *settings = NULL;
		if (number == SIGHUP && load_for_reload(&settings, signals->config, &err) < 0) {
			log_error("not reloading: %s", err.message);
			continue;
		}
		if (settings)
			log_info("reloading the settings");
		pthread_mutex_lock(&signals->lock);
		settings_free(signals->reload);
		signals->reload = settings;
		signals->terminated = !settings;
		cancel_request(signals->stopping);
		pthread_mutex_unlock(&signals->lock);
	}
	return NULL;
}

int signals_start(struct signals **out, const char *config, struct error *err)
{
	auto_free struct signals *signals = xmalloc(sizeof(*signals));
	*signals = (struct signals){.config = config, .lock = PTHREAD_MUTEX_INITIALIZER};
	sigemptyset(&signals->awaited);
	sigaddset(&signals->awaited, SIGTERM);
	sigaddset(&signals->awaited, SIGINT);
	sigaddset(&signals->awaited, SIGHUP);
	pthread_sigmask(SIG_BLOCK, &signals->awaited, NULL);
	errno = pthread_create(&signals->thread, NULL, await_signals, signals);
	if (errno)
		return error_errno(err, "starting a thread");
	*out = STEAL(signals);
	return 0;
}

void signals_stop(struct signals *signals)
{
	kill(getpid(), SIGTERM); /* ends the thread, if it is still waiting */
	pthread_join(signals->thread, NULL);
	settings_free(signals->reload);
	free(signals);
}

void signals_attach(struct signals *signals, struct cancel *stopping)
{
	pthread_mutex_lock(&signals->lock);
	signals->stopping = stopping;
	if (signals->terminated || signals->reload)
		cancel_request(stopping);
	pthread_mutex_unlock(&signals->lock);
}

struct settings *signals_take_reload(struct signals *signals)
{
	pthread_mutex_lock(&signals->lock);
	struct settings *settings = STEAL(signals->reload);
	pthread_mutex_unlock(&signals->lock);
	return settings;
}
