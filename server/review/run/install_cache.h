/* What a repository's set-up installs is kept for its other pull requests, as a VM that was saved
 * after the base had run. The sandbox saves none that has run the change's code. */
#pragma once
#include "sandbox/sandbox.h"
#include "server/review/plan/plan.h"
#include "server/settings/settings.h"

struct install_cache {
	struct sandbox_snapshot snapshot; /* points into the rest */
	char *folder, *path, *owner;
	/* For the results of this base in the VM as it is now saved; NULL while there is none. */
	char *results_path;
	uint8_t key[SANDBOX_KEY_BYTES];
};

/* One for each repository, target branch, toolchain and policy. Release *cache either way. */
MUST_CHECK int install_cache_open(struct install_cache *cache, const struct settings *settings,
				  const struct plan *plan, const json_t *fetched,
				  const struct sandbox_spec *spec, struct error *err);
/* Writes them to `results_path`, and says whether that worked. */
bool install_cache_keep(const struct install_cache *cache, const json_t *results);
void install_cache_release(struct install_cache *cache);
#define auto_install_cache __attribute__((cleanup(install_cache_release)))
