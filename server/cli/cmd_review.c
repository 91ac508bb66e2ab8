#include "base/log.h"
#include "server/cli/pull_url.h"
#include "server/review/plan/fetch.h"

static const char usage[] =
	"Usage: bulkhead review [OPTIONS] [PULL_REQUEST_URL]\n\n"
	"Reviews what the head has added since its merge base with the base. With a URL it\n"
	"reviews that pull request and posts nothing; a private one needs its forge in "
	"--config.\n\n"
	"  --staged            review the index against HEAD\n"
	"  --uncommitted       review the work tree, with new files, against HEAD\n"
	"  --fix               apply the suggestions to the work tree\n"
	"  --try-settings      take the `behavior` settings from the change, not from the base\n"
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
	{"staged", no_argument, NULL, 'S'},
	{"uncommitted", no_argument, NULL, 'U'},
	{"fix", no_argument, NULL, 'X'},
	{"try-settings", no_argument, NULL, 'T'},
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
		else if ((option == 'S' || option == 'U') && local->pending)
			return error_set(err, ERR_INPUT, "give either --staged or --uncommitted");
		else if (option == 'S' || option == 'U')
			local->pending = option == 'S' ? GIT_PENDING_STAGED : GIT_PENDING_ALL;
		else if (option == 'X')
			reviewer->fix = true;
		else if (option == 'T')
			reviewer->tries_settings = true;
		else if (option == 't')
			reviewer->trust_code = true;
		else if (reviewer_take_option(reviewer, option, optarg, err) < 0)
			return -1;
	}
	if (option < 0)
		return -1;
	if (*all && local->base)
		return error_set(err, ERR_INPUT, "give either --base or --all");
	if (local->pending && local->head)
		return error_set(err, ERR_INPUT, "--staged and --uncommitted go without --head");
	if (optind < argc && strstr(argv[optind], "://"))
		*url = argv[optind++];
	if (*url && (local->path || local->base || local->head || *all))
		return error_set(
			err, ERR_INPUT,
			"a pull request's URL goes without --repo, --base, --head and --all");
	if (*url && (local->pending || reviewer->fix))
		return error_set(
			err, ERR_INPUT,
			"a pull request's URL goes without --staged, --uncommitted and --fix");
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

/* Someone who finds nothing to review has most likely not committed or staged it yet. */
static void mention_uncommitted(const struct reviewer *reviewer, const char *path)
{
	const struct git_local local = {.path = path, .pending = GIT_PENDING_ALL};
	auto_error struct error no_work_tree = {0};
	auto_json json_t *fetched = NULL;
	auto_changeset struct changeset *set = NULL;
	size_t count = 0;
	if (review_fetch(&fetched, &reviewer->host,
			 (struct git_request){.local = &local, .cancel = reviewer->interrupt},
			 &no_work_tree) == 0 &&
	    fetched_open(&set, fetched, &no_work_tree) == 0)
		changeset_changes(set, &count);
	review_discard(fetched);
	if (count)
		log_warning("the work tree has changes that this review did not read; run "
			    "`bulkhead review --uncommitted`");
}

static bool has_nothing_to_say(const struct report *report)
{
	return report->status == REPORT_CLEAN && !report->unread_files &&
	       !report->suppressions.len && !report->problems.len;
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
	if (result < 0)
		return -1;
	bool silent =
		reviewer.quiet && reviewer.format == FORMAT_TEXT && has_nothing_to_say(report);
	if (!silent && report_print(report, reviewer.format, err) < 0)
		return -1;
	if (!url && !local.head && local.pending != GIT_PENDING_ALL && !report->changed_files &&
	    !reviewer.quiet)
		mention_uncommitted(&reviewer, local.path);
	return reviewer_exit_status(&reviewer, report);
}

const struct command command_review = {"review", "review a branch, a commit or a pull request",
				       usage, run};
