#include <inttypes.h>

#include "base/file.h"
#include "base/log.h"
#include "base/text.h"
#include "server/cli/pull_url.h"

#define DEFAULT_COUNT 10
#define MAX_COUNT 1000
#define MAX_OUTPUT_BYTES (256 * MIB)

static const char usage[] =
	"Usage: bulkhead replay [OPTIONS] REPOSITORY\n\n"
	"Shows what Bulkhead would have said about a repository's latest pull requests,\n"
	"open or not, and posts nothing. REPOSITORY is its URL, or OWNER/NAME when\n"
	"--config has one forge. The formats are text and json.\n\n"
	"  --last N            how many, by their last update (default: 10)\n" REVIEWER_USAGE
	"\nExits 2 when one could not be reviewed, else as `bulkhead review` does for the worst.\n";

static const struct option options[] = {
	{"last", required_argument, NULL, 'n'}, REVIEWER_OPTIONS, {0}};

struct replay {
	struct reviewer *reviewer;
	const struct remote *remote;
	json_t *pulls; /* an entry for each pull request so far */
	json_t *rules; /* findings by rule */
	size_t clean, with_findings, incomplete, failed;
	int status;
};

static int parse_options(struct reviewer *reviewer, int64_t *count, int argc, char **argv,
			 struct error *err)
{
	int option;
	while ((option = command_next_option(argc, argv, options, err)) > 0) {
		if (option == 'n' &&
		    (!text_to_int(optarg, count) || *count < 1 || *count > MAX_COUNT))
			return error_set(err, ERR_INPUT, "--last takes a number from 1 to %d",
					 MAX_COUNT);
		if (option != 'n' && reviewer_take_option(reviewer, option, optarg, err) < 0)
			return -1;
	}
	if (option < 0)
		return -1;
	if (reviewer->format != FORMAT_TEXT && reviewer->format != FORMAT_JSON)
		return error_set(err, ERR_INPUT, "replay writes text or json");
	if (argc - optind != 1)
		return error_set(err, ERR_INPUT,
				 "name one repository; see `bulkhead replay --help`");
	return 0;
}

static int print(const struct buf *page, struct error *err)
{
	return buf_check(page, err) < 0 ? -1
					: fd_write_all(STDOUT_FILENO, page->data, page->len, err);
}

static int print_entry(const json_t *entry, const struct report *report, struct error *err)
{
	auto_free char *title = text_printable(json_text(entry, "title"));
	auto_free char *problem = text_printable(json_text_or(entry, "error", ""));
	auto_buf struct buf page = BUF_INIT(MAX_OUTPUT_BYTES);
	buf_printf(&page, "== #%" PRId64 " %s\n   %s\n\n", json_int(entry, "number"), title,
		   json_text(entry, "url"));
	if (report)
		report_write_text(&page, report, false);
	else
		buf_printf(&page, "Not reviewed: %s\n", problem);
	buf_add_char(&page, '\n');
	return print(&page, err);
}

static void count_report(struct replay *replay, const struct report *report)
{
	replay->clean += report->status == REPORT_CLEAN;
	replay->with_findings += report->status == REPORT_FINDINGS;
	replay->incomplete += report->status == REPORT_INCOMPLETE;
	replay->status = MAX_OF(replay->status, reviewer_exit_status(replay->reviewer, report));
	vec_each (reported, &report->findings) {
		const char *rule = reported->finding.rule;
		json_set_int(replay->rules, rule,
			     json_integer_value(json_object_get(replay->rules, rule)) + 1);
	}
}

/* Fails only when the whole replay must stop. */
static int replay_one(struct replay *replay, const struct forge_pull *listed, struct error *err)
{
	struct forge_target target = replay->remote->target;
	target.number = listed->number;
	auto_free char *url = forge_pull_url(&target);
	json_t *entry = json_pack("{sI ss so}", "number", (json_int_t)listed->number, "url", url,
				  "title", json_clean_string(listed->title));
	json_array_append_new(replay->pulls, entry);

	/* A list leaves out the base on GitLab, and may be old by now. */
	auto_forge_pull struct forge_pull pull = {0};
	auto_report struct report *report = NULL;
	if (forge_get_pull(&target, &pull, err) == 0 &&
	    remote_review(&report, replay->remote, replay->reviewer, &pull, err) == 0) {
		count_report(replay, report);
		json_object_set_new(entry, "report", report_to_json(report));
	} else if (err->kind == ERR_CANCELLED) {
		return -1;
	} else {
		auto_free char *message = log_mask(err->message);
		json_set_text(entry, "error", message);
		replay->failed++;
		error_clear(err);
	}
	return replay->reviewer->format == FORMAT_TEXT ? print_entry(entry, report, err) : 0;
}

struct tally {
	const char *rule;
	int64_t count;
};

static int compare_tallies(const void *a, const void *b)
{
	const struct tally *first = a, *second = b;
	if (first->count != second->count)
		return first->count < second->count ? 1 : -1;
	return strcmp(first->rule, second->rule);
}

static void write_totals(struct buf *page, const struct replay *replay)
{
	size_t total = json_array_size(replay->pulls);
	buf_printf(
		page, "%zu %s%s: %zu clean, %zu with findings, %zu incomplete, %zu not reviewed\n",
		total, forge_traits(replay->remote->target.forge)->pull_noun, total == 1 ? "" : "s",
		replay->clean, replay->with_findings, replay->incomplete, replay->failed);
	auto_vec VEC(struct tally) tallies = {0};
	const char *rule;
	json_t *count;
	json_object_foreach (replay->rules, rule, count)
		vec_push(&tallies, (struct tally){rule, json_integer_value(count)});
	vec_sort(&tallies, compare_tallies);
	vec_each (tally, &tallies)
		buf_printf(page, "%6" PRId64 "  %s\n", tally->count, tally->rule);
}

static int print_totals(const struct replay *replay, struct error *err)
{
	auto_buf struct buf page = BUF_INIT(MAX_OUTPUT_BYTES);
	if (replay->reviewer->format == FORMAT_TEXT) {
		write_totals(&page, replay);
	} else {
		auto_json json_t *document = json_pack("{sO sO}", "pull_requests", replay->pulls,
						       "rules", replay->rules);
		auto_free char *text = json_dumps(document, JSON_INDENT(2) | JSON_ENSURE_ASCII);
		buf_printf(&page, "%s\n", text);
	}
	return print(&page, err);
}

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	auto_reviewer struct reviewer reviewer = REVIEWER_INIT;
	auto_remote struct remote remote = {0};
	auto_forge_pulls struct forge_pulls list = {0};
	int64_t count = DEFAULT_COUNT;
	if (parse_options(&reviewer, &count, argc, argv, err) < 0 ||
	    reviewer_open(&reviewer, launcher, err) < 0 ||
	    remote_open_repo(&remote, &reviewer, argv[optind], err) < 0 ||
	    forge_list_pulls(&remote.target, (struct forge_pull_query){.limit = (size_t)count},
			     &list, err) < 0)
		return -1;

	auto_json json_t *pulls = json_array(), *rules = json_object();
	struct replay replay = {
		.reviewer = &reviewer, .remote = &remote, .pulls = pulls, .rules = rules};
	vec_each (pull, &list.pulls)
		if (replay_one(&replay, pull, err) < 0)
			return -1;
	if (print_totals(&replay, err) < 0)
		return -1;
	return replay.failed ? EXIT_ERROR : replay.status;
}

const struct command command_replay = {
	"replay", "review a repository's latest pull requests, posting nothing", usage, run};
