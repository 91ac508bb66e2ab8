#include "server/forge/pauses.h"

#include "base/clock.h"

#define FIRST_WAIT_MS 60000
#define MAX_WAIT_MS ((int64_t)60 * 60 * 1000)
/* How long after a limit has ended we stay careful. */
#define WARY_MS ((int64_t)10 * 60 * 1000)
#define WRITE_SPACING_MS 1000
#define RESERVED_QUOTA 1000

/* Times are monotonic. */
struct pause {
	int64_t until_ms; /* 0 before the first limit */
	int64_t wait_ms;  /* the last that we chose ourselves */
	int64_t next_write_ms;
};

char *forge_account(const struct forge_target *target)
{
	const char *name = target->forge->app && target->repo.name ? target->repo.name : "";
	return xformat("%s:%.*s", target->forge->name, (int)strcspn(name, "/"), name);
}

/* Locks the forge. */
static struct pause *lock_pause(target_ref target)
{
	struct forge *forge = target->forge;
	auto_free char *account = forge_account(target);
	pthread_mutex_lock(&forge->lock);
	struct map_entry *entry = map_insert(&forge->pauses, account, strlen(account));
	if (!entry->value)
		entry->value = arena_alloc(&forge->pauses.keys, sizeof(struct pause));
	return entry->value;
}

static void unlock_pause(target_ref target)
{
	pthread_mutex_unlock(&target->forge->lock);
}

static bool is_wary(const struct pause *pause, int64_t now_ms)
{
	return pause->until_ms && now_ms < pause->until_ms + WARY_MS;
}

int64_t forge_pause_left_ms(const struct forge_target *target)
{
	int64_t left = lock_pause(target)->until_ms - clock_now_ms();
	unlock_pause(target);
	return MAX_OF(left, 0);
}

void forge_pause(const struct forge_target *target, int64_t wait_ms)
{
	struct pause *pause = lock_pause(target);
	pause->until_ms = MAX_OF(pause->until_ms, clock_now_ms() + wait_ms);
	unlock_pause(target);
}

int64_t pauses_begin(target_ref target, int64_t requested_ms)
{
	struct pause *pause = lock_pause(target);
	int64_t now = clock_now_ms();
	/* Requests that were under way together meet one limit, not several. */
	if (!requested_ms && (now >= pause->until_ms || !pause->wait_ms))
		pause->wait_ms =
			is_wary(pause, now)
				? MIN_OF(2 * MAX_OF(pause->wait_ms, (int64_t)FIRST_WAIT_MS),
					 MAX_WAIT_MS)
				: FIRST_WAIT_MS;
	int64_t wait_ms = requested_ms ? requested_ms : pause->wait_ms;
	pause->until_ms = MAX_OF(pause->until_ms, now + wait_ms);
	target->forge->usage.rate_limited++;
	unlock_pause(target);
	return wait_ms;
}

static int await_turn(target_ref target, struct error *err)
{
	struct pause *pause = lock_pause(target);
	int64_t now = clock_now_ms(), turn = MAX_OF(now, pause->next_write_ms);
	if (is_wary(pause, now))
		pause->next_write_ms = turn + WRITE_SPACING_MS;
	unlock_pause(target);
	if (turn > now && wait_for_fd(-1, 0, turn, target->cancel, err) < 0 &&
	    err->kind == ERR_CANCELLED)
		return -1;
	error_clear(err);
	return 0;
}

int pauses_admit(target_ref target, bool is_write, struct error *err)
{
	int64_t left = forge_pause_left_ms(target);
	if (!left)
		return is_write ? await_turn(target, err) : 0;
	error_record(err, ERR_UNAVAILABLE, "waiting for the forge's rate limit");
	err->retry_after_ms = left;
	return -1;
}

bool forge_quota_is_low(struct forge *forge)
{
	int64_t remaining = forge_usage(forge).remaining;
	return forge_is_rationed(forge) && remaining >= 0 && remaining < RESERVED_QUOTA;
}
