#include "server/workflow/upkeep.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/log.h"
#include "schema/catalogue.h"
#include "server/workflow/catch_up.h"
#include "server/workflow/gates.h"
#include "server/workflow/outages.h"
#include "server/workflow/retention.h"
#include "server/workflow/snapshots.h"

#define MINUTE_MS ((int64_t)60000)
#define DISK_WATCH_MS 5000
/* Scans discard their own files; this is for any that were overlooked. */
#define ABANDONED_SCAN_MS (24 * 60 * MINUTE_MS)

/* Each has a thread, so that a slow forge or disk holds up no other. */
struct chore {
	const struct service *service;
	const char *name;
	int (*run)(const struct chore *chore, struct error *err);
	int64_t interval_ms; /* 0 to run once */
	struct forge *forge;
	bool is_first_round, started;
	pthread_t thread;
};

struct upkeep {
	const struct service *service;
	VEC(struct chore) chores;
};

static int sign_batch(const struct service *service, struct error *err)
{
	auto_json json_t *seen = NULL;
	if (audit_seen_load(&seen, service->settings, err) < 0)
		return -1;
	auto_json json_t *latest = NULL;
	int count =
		STORE_WRITE(service->store, err,
			    audit_checkpoint_after(&latest, db, &service->audit_key, seen, err));
	if (count < 0 || !latest || json_equal(latest, seen))
		return count;
	return audit_seen_save(latest, service->settings, err) < 0 ? -1 : count;
}

static int sign_events(const struct service *service, struct error *err)
{
	if (audit_backlog_flush(service->audit_backlog, service->store, err) < 0)
		return -1;
	int count;
	do
		count = sign_batch(service, err);
	while (count == AUDIT_CHECKPOINT_EVENTS);
	return count;
}

static int run_signing(const struct chore *chore, struct error *err)
{
	return sign_events(chore->service, err);
}

static int run_retention(const struct chore *chore, struct error *err)
{
	return retention_apply(chore->service, err);
}

static int run_quotas(const struct chore *chore, struct error *err)
{
	const struct settings *settings = chore->service->settings;
	snapshots_sweep(chore->service);
	return git_prune(settings->cache_dir,
			 git_limits_from_settings(settings->limits.json).cache_bytes,
			 ABANDONED_SCAN_MS, NULL, err);
}

/* The database may share the disk, and cannot wait for the next round of quotas. */
static int run_disk_watch(const struct chore *chore, struct error *err)
{
	const char *cache_dir = chore->service->settings->cache_dir;
	return git_cache_shortfall(cache_dir) > 0 ? run_quotas(chore, err) : 0;
}

/* Boots the template now, so that the first review need not. */
static int run_warming(const struct chore *chore, struct error *err)
{
	const struct service *service = chore->service;
	auto_policy struct policy policy = {0};
	if (sandbox_settings_policy(&policy, service->settings, catalogue_agents()->name, err) < 0)
		return -1;
	return sandbox_host_prepare(service->host.sandboxes, &policy, service->stopping, err);
}

static int run_catch_up(const struct chore *chore, struct error *err)
{
	return catch_up(chore->service, chore->forge, chore->is_first_round, err);
}

static int run_outage_poll(const struct chore *chore, struct error *err)
{
	return outage_poll(chore->service, chore->forge, err);
}

static int run_gates(const struct chore *chore, struct error *err)
{
	const struct service *service = chore->service;
	int status = STORE_WRITE(service->store, err, gates_follow_operator(db, service, err));
	service_wake(service);
	return status;
}

static void *repeat(void *context)
{
	struct chore *chore = context;
	const struct cancel *stopping = chore->service->stopping;
	for (chore->is_first_round = true; !cancel_requested(stopping);) {
		auto_error struct error err = {0};
		if (chore->run(chore, &err) >= 0)
			chore->is_first_round = false;
		else if (!cancel_requested(stopping))
			log_warning("%s: %s", chore->name, err.message);
		if (!chore->interval_ms)
			break;
		int64_t wait_ms = MAX_OF(chore->interval_ms, err.retry_after_ms);
		auto_error struct error woken = {0};
		if (wait_for_fd(-1, 0, clock_now_ms() + wait_ms, stopping, &woken) < 0 &&
		    woken.kind == ERR_CANCELLED)
			break;
	}
	return NULL;
}

static void add(struct upkeep *upkeep, struct chore chore)
{
	chore.service = upkeep->service;
	vec_push(&upkeep->chores, chore);
}

int upkeep_start(struct upkeep **out, const struct service *service, struct error *err)
{
	CLEANUP(upkeep_stop) struct upkeep *upkeep = xcalloc(1, sizeof(*upkeep));
	upkeep->service = service;
	add(upkeep, (struct chore){.name = "preparing the VM template", .run = run_warming});
	add(upkeep, (struct chore){.name = "signing audit events",
				   .run = run_signing,
				   .interval_ms = service->settings->audit.checkpoint_seconds *
						  MS_A_SECOND});
	add(upkeep, (struct chore){.name = "applying retention",
				   .run = run_retention,
				   .interval_ms = 60 * MINUTE_MS});
	add(upkeep, (struct chore){.name = "keeping to the quotas",
				   .run = run_quotas,
				   .interval_ms = 5 * MINUTE_MS});
	add(upkeep, (struct chore){.name = "applying changed gates", .run = run_gates});
	vec_each (forge, &service->forges->forges)
		add(upkeep, (struct chore){.name = "waiting for a forge's return",
					   .run = run_outage_poll,
					   .interval_ms = outage_poll_ms(service),
					   .forge = *forge});
	add(upkeep, (struct chore){.name = "keeping the disk free",
				   .run = run_disk_watch,
				   .interval_ms = DISK_WATCH_MS});
	/* The database says whose turn it is, and a round that failed is soon tried again. */
	int64_t catch_up_ms =
		MIN_OF(service->settings->workflow.catch_up_seconds * MS_A_SECOND, MINUTE_MS);
	vec_each (forge, &service->forges->forges)
		if (catch_up_ms)
			add(upkeep, (struct chore){.name = "catching up",
						   .run = run_catch_up,
						   .interval_ms = catch_up_ms,
						   .forge = *forge});
	vec_each (chore, &upkeep->chores) {
		errno = pthread_create(&chore->thread, NULL, repeat, chore);
		if (errno)
			return error_errno(err, "starting a thread");
		chore->started = true;
	}
	*out = STEAL(upkeep);
	return 0;
}

void upkeep_stop(struct upkeep *upkeep)
{
	if (!upkeep)
		return;
	cancel_request(upkeep->service->stopping);
	vec_each (chore, &upkeep->chores)
		if (chore->started)
			pthread_join(chore->thread, NULL);
	auto_error struct error err = {0};
	if (sign_events(upkeep->service, &err) < 0)
		log_warning("the last audit events are left for the next start to sign: %s",
			    err.message);
	vec_release(&upkeep->chores);
	free(upkeep);
}
