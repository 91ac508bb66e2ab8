#include "server/cli/pull_url.h"

static const char usage[] =
	"Usage: bulkhead review [OPTIONS] [PULL_REQUEST_URL]\n\n"
	"Reviews what the head has added since its merge base with the base. Only commits\n"
	"are read, not the work tree. With a URL it reviews that pull request and posts\n"
	"nothing; a private one needs its forge in --config.\n\n"
	"  --repo DIR          the repository, which may be bare (default: the current folder)\n"
	"  --base REV          the target (default: the default branch)\n"
	"  --all               review every file, as if all were new\n"
	"  --head REV          the change (default: HEAD)\n" REVIEWER_USAGE
	"  --sandbox local --trust-code\n"
	"                      no VM, for writing rules on code that you trust\n\n"
	"Exits 2 on an error, else 3 when the review is incomplete, else 1 when a finding reaches\n"
	"--fail-on, else 0.\n";

static const struct option options[] = {
	{"repo", required_argument, NULL, 'r'},
	{"base", required_argument, NULL, 'b'},
	{"head", required_argument, NULL, 'h'},
	{"all", no_argument, NULL, 'A'},
	{"trust-code", no_argument, NULL, 't'},
	REVIEWER_OPTIONS,
	{0},
};

static int parse_options(struct reviewer *reviewer, struct git_local *local, bool *all,
			 const char **url, int argc, char **argv, struct error *err)
{
	int option;
	while ((option = command_next_option(argc, argv, options, err)) > 0) {
		if (option == 'r')
			local->path = optarg;
		else if (option == 'b')
			local->base = optarg;
		else if (option == 'h')
			local->head = optarg;
		else if (option == 'A')
			*all = true;
		else if (option == 't')
			reviewer->trust_code = true;
		else if (reviewer_take_option(reviewer, option, optarg, err) < 0)
			return -1;
	}
	if (option < 0)
		return -1;
	if (*all && local->base)
		return error_set(err, ERR_INPUT, "give either --base or --all");
	if (optind < argc && strstr(argv[optind], "://"))
		*url = argv[optind++];
	if (*url && (local->path || local->base || local->head || *all))
		return error_set(
			err, ERR_INPUT,
			"a pull request's URL goes without --repo, --base, --head and --all");
	if (optind < argc)
		return error_set(err, ERR_INPUT,
				 "unexpected argument '%s'; see `bulkhead review --help`",
				 argv[optind]);
	return 0;
}

static int review_url(struct report **out, struct reviewer *reviewer, const char *url,
		      struct error *err)
{
	auto_remote struct remote remote = {0};
	auto_forge_pull struct forge_pull pull = {0};
	if (remote_open_pull(&remote, reviewer, url, err) < 0 ||
	    forge_get_pull(&remote.target, &pull, err) < 0)
		return -1;
	return remote_review(out, &remote, reviewer, &pull, err);
}

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	auto_reviewer struct reviewer reviewer = REVIEWER_INIT;
	auto_report struct report *report = NULL;
	struct git_local local = {0};
	struct git_request request = {.local = &local};
	const char *url = NULL;
	if (parse_options(&reviewer, &local, &request.all, &url, argc, argv, err) < 0 ||
	    reviewer_open(&reviewer, launcher, err) < 0)
		return -1;
	if (!local.path)
		local.path = ".";
	int result =
		url ? review_url(&report, &reviewer, url, err)
		    : reviewer_run(&report, &reviewer, request, (struct review_subject){0}, err);
	if (result < 0 || report_print(report, reviewer.format, err) < 0)
		return -1;
	return reviewer_exit_status(&reviewer, report);
}

const struct command command_review = {"review", "review a branch, a commit or a pull request",
				       usage, run};
