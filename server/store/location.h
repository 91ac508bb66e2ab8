/* Which database the operator's settings name. */
#pragma once
#include "server/settings/settings.h"
#include "server/store/store.h"

struct vault;

/* The SQLite file of a data folder. The caller frees it. */
char *store_default_file(const struct settings *settings);

/* Connects to nothing yet. The caller owns *out. */
MUST_CHECK int store_from_settings(struct store **out, const struct settings *settings,
				   struct vault *vault, struct error *err);
/* ERR_NOT_FOUND unless the service has created its tables, and ERR_CONFLICT for another version. */
MUST_CHECK int store_check_current(struct store *store, struct error *err);

/* Keeps every other service away from the data folder until the returned descriptor is closed. */
MUST_CHECK int data_dir_lock(const struct settings *settings, struct error *err);
/* Checks the form of `database`, and connects to nothing. */
MUST_CHECK int store_check_settings(const struct settings *settings, struct error *err);
