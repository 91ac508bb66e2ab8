#include <stdio.h>

#include "server/cli/command.h"
#include "server/cli/operator.h"
#include "server/doctor/doctor.h"
#include "server/settings/settings.h"

static const char usage[] =
	"Usage: bulkhead doctor [--config FILE]\n\n"
	"Starts a real VM and checks KVM, the VMM and its confinement. With the operator's "
	"settings it\n"
	"also checks the vault, the database, the disks, the clock, certificates, each forge and\n"
	"the model; run it as the service's user. Exits 1 if a check fails; warnings do not "
	"count.\n";

static const struct option options[] = {{"config", required_argument, NULL, 'c'}, {0}};

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	const char *config = NULL;
	int option;
	while ((option = command_next_option(argc, argv, options, err)) > 0)
		config = optarg;
	if (option == OPTIONS_END && optind < argc)
		return error_set(err, ERR_INPUT,
				 "unexpected argument '%s'; see `bulkhead doctor --help`",
				 argv[optind]);
	auto_settings struct settings *settings = NULL;
	if (option < 0 || settings_load(&settings, config, err) < 0 ||
	    (config && operator_require_owner(settings, "doctor", err) < 0))
		return -1;

	auto_vault struct vault *vault = vault_from_settings(settings->json);
	struct doctor doctor = {
		.launcher = launcher, .settings = settings, .config = config, .vault = vault};
	examine_disks(&doctor);
	examine_sandbox(&doctor);
	examine_images(&doctor);
	if (config) {
		examine_clock(&doctor);
		bool has_secrets = examine_vault(&doctor);
		examine_certificate(&doctor, "tls");
		examine_certificate(&doctor, "admin.tls");
		examine_database(&doctor);
		if (has_secrets)
			examine_forges(&doctor);
	}
	printf("\n%u failed, %u warning%s.\n", doctor.counts[VERDICT_FAILED],
	       doctor.counts[VERDICT_WARNING], doctor.counts[VERDICT_WARNING] == 1 ? "" : "s");
	return doctor.counts[VERDICT_FAILED] ? 1 : 0;
}

const struct command command_doctor = {"doctor", "check that this host is fit to review", usage,
				       run};
