/* A listener's certificate and key. */
#pragma once
#include "base/json.h"
#include "server/settings/settings.h"
#include "vault/vault.h"

/* Fails unless the pair at `key` of the settings can be read and belongs together. Returns 1, with
 * the whole days until it expires (negative once it has) in *days_left, which may be NULL; or 0 if
 * `key` is not set. */
MUST_CHECK int tls_check(int *days_left, const struct settings *settings, const char *key,
			 struct vault *vault, struct error *err);
