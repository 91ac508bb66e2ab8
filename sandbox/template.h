/* Guests that were frozen before they saw any job: built on demand, kept on disk for every process
 * and in sealed memory for this one. */
#pragma once
#include <pthread.h>

#include "sandbox/backend/backend.h"

struct loaded_template {
	uint32_t memory_mib, cpus;
	char *key;
	struct template files;
	bool proven; /* built by this process, or a clone of it has answered */
};

/* Safe from any thread. */
struct template_cache {
	pthread_mutex_t lock;
	VEC(struct loaded_template) loaded;
};

#define TEMPLATE_CACHE_INIT ((struct template_cache){.lock = PTHREAD_MUTEX_INITIALIZER})

/* A digest of all that a frozen guest depends on. The caller frees it. */
char *template_key(const struct platform *platform, const struct policy_limits *limits);

/* The caller releases *out. */
MUST_CHECK int template_get(struct template *out, struct template_cache *cache,
			    const struct platform *platform, const struct policy_limits *limits,
			    const struct cancel *cancel, struct error *err);
/* Wakes one clone, to show that this VMM can. The caller frees *version, which may be NULL. */
MUST_CHECK int template_try(char **version, struct template_cache *cache,
			    const struct platform *platform, const struct policy_limits *limits,
			    struct error *err);
/* Records whether a clone answered. If none ever has, the file may be damaged, and is dropped. */
void template_judge(struct template_cache *cache, const struct platform *platform,
		    const struct policy_limits *limits, bool answered);
void template_cache_release(struct template_cache *cache);

/* An empty drive of `size` bytes that takes no room; only the scratch drive's is writable. */
MUST_CHECK int placeholder_drive(int *out, enum drive drive, off_t size, struct error *err);
