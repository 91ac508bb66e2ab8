/* What the commands that review from a terminal share: their options, and a host to review on. */
#pragma once
#include "server/cli/command.h"
#include "server/review/format/format.h"
#include "server/review/review.h"
#include "server/review/run/sandbox_settings.h"
#include "server/settings/settings.h"
#include "vault/vault.h"

/* Put these in a command's option table, and pass what it does not know to reviewer_take_option. */
/* clang-format off */
#define REVIEWER_OPTIONS \
	{"config", required_argument, NULL, 'c'}, {"agents", required_argument, NULL, 'a'}, \
	{"format", required_argument, NULL, 'f'}, {"fail-on", required_argument, NULL, 'F'}, \
	{"sandbox", required_argument, NULL, 's'}, {"quiet", no_argument, NULL, 'q'}, \
	{"verbose", no_argument, NULL, 'v'}, {"allow-registries", no_argument, NULL, 'R'}
/* clang-format on */

#define REVIEWER_USAGE                                                                    \
	"  --agents A,B        the agents to run (default: the repository's settings)\n"  \
	"  --allow-registries  let a project's set-up read the package registries\n"      \
	"  --config FILE       the operator's settings\n"                                 \
	"  --format FORMAT     text (default), json, sarif, markdown, github or gitlab\n" \
	"  --fail-on SEVERITY  critical, high (default), medium, low or never\n"          \
	"  --sandbox BACKEND   auto (default), firecracker or qemu\n"                     \
	"  --quiet             no progress or warnings, and no text for a clean review\n" \
	"  --verbose           more progress on stderr\n"

/* Owns what it points to. */
struct reviewer {
	const char *config; /* borrowed from argv */
	json_t *agents;     /* or NULL */
	enum report_format format;
	enum severity fail_on;
	bool never_fail, backend_chosen, trust_code;
	bool quiet, allow_registries, tries_settings;
	bool fix; /* puts the suggestions into a local work tree */
	enum sandbox_backend backend;

	struct settings *settings;
	struct vault *vault;
	struct sandbox_settings sandbox;
	struct review_host host;
	struct cancel *interrupt; /* by SIGINT or SIGTERM */
};

#define REVIEWER_INIT ((struct reviewer){.fail_on = SEVERITY_HIGH})

MUST_CHECK int reviewer_take_option(struct reviewer *reviewer, int option, const char *value,
				    struct error *err);
/* Loads the settings. */
MUST_CHECK int reviewer_open(struct reviewer *reviewer, struct launcher *launcher,
			     struct error *err);
/* Fetches and reviews one change, and leaves none of its files. The caller owns *out. */
MUST_CHECK int reviewer_run(struct report **out, struct reviewer *reviewer,
			    struct git_request request, struct review_subject subject,
			    struct error *err);
/* 3 when incomplete, else 1 when a finding reaches --fail-on, else 0. */
int reviewer_exit_status(const struct reviewer *reviewer, const struct report *report);
void reviewer_release(struct reviewer *reviewer);
#define auto_reviewer __attribute__((cleanup(reviewer_release)))
