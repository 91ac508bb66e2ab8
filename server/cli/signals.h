/* The service's signals, taken on a thread of their own. SIGTERM and SIGINT stop it. SIGHUP reads
 * the settings again and, only if they are valid, stops it so that it can start on them. */
#pragma once
#include "base/cancel.h"
#include "server/settings/settings.h"

struct signals;

/* Call it before any other thread starts. Borrows `config`. The caller owns *out. */
MUST_CHECK int signals_start(struct signals **out, const char *config, struct error *err);
void signals_stop(struct signals *signals);
DEFINE_CLEANUP(struct signals *, signals_stop)

/* Borrows what to cancel, until it is called with NULL. A signal that came earlier counts. */
void signals_attach(struct signals *signals, struct cancel *stopping);
/* Gives the caller the settings to start on, or NULL when the service is to stay stopped. */
struct settings *signals_take_reload(struct signals *signals);
