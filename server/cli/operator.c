#include "server/cli/operator.h"

#include <sys/stat.h>

#include <pwd.h>

#include "base/process/confine.h"
#include "server/forge/forge.h"
#include "server/http/address.h"
#include "server/review/run/sandbox_settings.h"
#include "server/settings/rule_names.h"
#include "server/settings/settings.h"
#include "server/store/location.h"
#include "vault/vault.h"

int operator_read_options(const char **config, int argc, char **argv, struct error *err)
{
	static const struct option options[] = {{"config", required_argument, NULL, 'c'}, {0}};
	int option;
	while ((option = command_next_option(argc, argv, options, err)) > 0)
		*config = optarg;
	return option;
}

int operator_load_settings(struct settings **out, const char *config, struct error *err)
{
	if (!config)
		return error_set(err, ERR_INPUT, "name the operator's settings with --config FILE");
	return settings_load(out, config, err);
}

static int check_rule_names(const struct settings *settings, struct error *err)
{
	auto_strings strings unknown = {0};
	const char *pattern;
	json_t *layer;
	rule_names_check(&unknown, settings->defaults.json, NULL);
	json_object_foreach (settings->repositories, pattern, layer)
		rule_names_check(&unknown, layer, NULL);
	return unknown.len ? error_set(err, ERR_INPUT, "%s", unknown.items[0]) : 0;
}

int operator_check_settings(const struct settings *settings, const char *config, struct error *err)
{
	CLEANUP(forge_set_free) struct forge_set *forges = NULL;
	if (address_check(settings->listen, settings->admin.listen, err) < 0 ||
	    forge_set_open(&forges, settings->forges, (struct forge_secrets){0}, err) < 0 ||
	    store_check_settings(settings, err) < 0 || sandbox_settings_check(settings, err) < 0 ||
	    check_rule_names(settings, err) < 0)
		return error_wrap(err, "%s", config);
	return 0;
}

int installation_open(struct installation *out, const char *config, struct error *err)
{
	if (operator_load_settings(&out->settings, config, err) < 0)
		return -1;
	out->vault = vault_from_settings(out->settings->json);
	return store_from_settings(&out->store, out->settings, out->vault, err);
}

void installation_release(struct installation *installation)
{
	store_free(installation->store);
	if (installation->vault)
		vault_free(installation->vault);
	settings_free(installation->settings);
}

char *operator_name(void)
{
	const struct passwd *user = getpwuid(getuid());
	return user ? xformat("user %s", user->pw_name) : xformat("uid %u", getuid());
}

int operator_require_owner(const struct settings *settings, const char *command, struct error *err)
{
	const char *dir = settings->data_dir;
	struct stat status;
	if (stat(dir, &status) == 0 && status.st_uid != 0 && status.st_uid != geteuid())
		return error_set(err, ERR_DENIED,
				 "run this as the user that owns %s: sudo -u '#%u' bulkhead %s ...",
				 dir, status.st_uid, command);
	return 0;
}

int operator_require_landlock(struct error *err)
{
	if (confine_landlock_abi() > 0)
		return 0;
	return error_set(err, ERR_DENIED,
			 "this kernel has no Landlock, which keeps the workers from the vault's "
			 "key; use Linux 5.13 or later with `landlock` in its `lsm=` list, and let "
			 "a container make Landlock's system calls");
}
