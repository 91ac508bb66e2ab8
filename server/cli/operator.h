/* What the commands that work on a service's data share. */
#pragma once
#include "server/cli/command.h"
#include "server/settings/settings.h"
#include "server/store/store.h"

/* For a command whose only option is --config. Its operands then start at argv[optind]. */
MUST_CHECK int operator_read_options(const char **config, int argc, char **argv, struct error *err);
/* `config` may be NULL, which is an error that says what to pass. */
MUST_CHECK int operator_load_settings(struct settings **out, const char *config, struct error *err);

struct installation {
	struct settings *settings;
	struct vault *vault;
	struct store *store; /* not yet connected */
};

/* The caller releases *out, even after an error. */
MUST_CHECK int installation_open(struct installation *out, const char *config, struct error *err);
void installation_release(struct installation *installation);
#define auto_installation __attribute__((cleanup(installation_release)))

/* Who runs this command, for the audit record. The caller frees it. */
char *operator_name(void);

/* Fails if `data_dir` is another user's, unless root's: files made there would be closed to the
 * service. */
MUST_CHECK int operator_require_owner(const struct settings *settings, const char *command,
				      struct error *err);

/* Fails on a kernel without Landlock. The workers run as our own user, so nothing else would keep
 * them from the vault's key. */
MUST_CHECK int operator_require_landlock(struct error *err);
/* Every mistake that the loaded file alone shows. `config check`, `serve` and a reload share it. */
MUST_CHECK int operator_check_settings(const struct settings *settings, const char *config,
				       struct error *err);
