#include "server/review/commands/verbs.h"

#include <string.h>
#include <strings.h>

#include "base/secret/mask.h"
#include "base/text.h"
#include "server/review/commands/answers.h"
#include "server/review/publish/inert.h"
#include "server/review/publish/wording.h"

#define MIN_ID_DIGITS 6
#define MIN_COMMIT_DIGITS 7
#define MAX_TYPO_DISTANCE 2

static void say(struct request *request, const char *markdown)
{
	buf_add_text(&request->reply, markdown);
}

/* How many hex digits `text` starts with, if they are a whole word of at least `least`. */
static size_t hex_word(const char *text, size_t least)
{
	size_t len = strspn(text, "0123456789abcdefABCDEF");
	return len >= least && (!text[len] || strchr(" \t:,", text[len])) ? len : 0;
}

static const char *after_word(const char *text, size_t len)
{
	return text + len + strspn(text + len, " \t:,");
}

/* The finding that the arguments name, else the thread's. Says why when there is none. */
static struct tracked_finding *choose_finding(struct request *request, const char **rest)
{
	const char *arguments = request->command->arguments;
	size_t len = hex_word(arguments, MIN_ID_DIGITS), matches = 0;
	struct tracked_finding *named = NULL;
	vec_each (finding, &request->posting->ledger.findings) {
		if (len && strncasecmp(finding->fingerprint, arguments, len) == 0) {
			named = finding;
			matches++;
		}
	}
	*rest = after_word(arguments, matches ? len : 0);
	if (matches == 1)
		return named;
	/* A mistyped id must not act on the thread's finding instead. */
	if (!matches && len < FINDING_ID_DIGITS && request->subject)
		return request->subject;

	if (matches)
		say(request, "Several findings have that id. Give more of the fingerprint.");
	else if (len)
		say(request, "No finding here has that id.");
	else
		say(request, "Which finding? Give its id, which ends each of my comments, as in "
			     "`/bulkhead dismiss 1a2b3c4d REASON`.");
	return NULL;
}

static bool is_barred_author(const struct request *request)
{
	const struct posting *posting = request->posting;
	return !posting->conduct.author_may_dismiss &&
	       request->sender->id == posting->pull->author.id;
}

static bool require_open(struct request *request)
{
	if (request->posting->pull->state == FORGE_PULL_OPEN)
		return true;
	say(request, "Only an open pull request can be reviewed.");
	return false;
}

static void run_review(struct request *request)
{
	if (!require_open(request))
		return;
	request->action = COMMENT_ACTION_REVIEW;
	say(request, "Reviewing ");
	write_commit(&request->reply, request->posting->target, request->posting->pull->head);
	say(request, ".");
}

static void run_pause(struct request *request)
{
	struct ledger *ledger = &request->posting->ledger;
	ledger->paused_by = ledger_keep(ledger, request->sender->login);
	/* The scan that this stops may not have marked its commit yet. */
	const char *head = request->posting->pull->head;
	if (ledger->head.phase == HEAD_RUNNING || ledger->head.phase == HEAD_QUEUED ||
	    ledger->generation < request->posting->publisher->generation ||
	    !text_equal(ledger->head.commit, head))
		posting_take_up(request->posting, head, HEAD_PAUSED);
	request->action = COMMENT_ACTION_CANCEL;
	say(request, "Paused: pushes are not reviewed until `/bulkhead resume`.");
	if (request->posting->conduct.gating)
		say(request, " A commit that was not reviewed does not pass the merge gate.");
}

static void run_resume(struct request *request)
{
	struct posting *posting = request->posting;
	struct ledger *ledger = &posting->ledger;
	if (!ledger->paused_by) {
		say(request, "Reviews are not paused.");
		return;
	}
	ledger->paused_by = NULL;
	say(request, "Resumed. ");
	bool reviewed = !ledger->result.partial &&
			text_equal(ledger->result.commit, posting->pull->head) &&
			text_equal(ledger->result.branch, posting->pull->target_branch);
	if (!reviewed && posting->pull->state == FORGE_PULL_OPEN)
		run_review(request);
}

static void say_about(struct request *request, const char *what,
		      const struct tracked_finding *finding)
{
	say(request, what);
	inert_code(&request->reply, finding->rule);
	say(request, " at ");
	write_place(&request->reply, request->posting->target, finding->commit, finding->path,
		    (uint32_t)finding->line, 0);
	say(request, ".");
}

static void run_dismiss(struct request *request)
{
	const char *reason = NULL;
	struct tracked_finding *finding = choose_finding(request, &reason);
	if (!finding)
		return;
	/* Judged by severity alone, or it could be dismissed just before gating is switched on. */
	if (is_barred_author(request) && conduct_is_severe(&request->posting->conduct, finding)) {
		say(request, "An author cannot dismiss a finding this severe here. Ask another "
			     "maintainer to.");
	} else if (!*reason) {
		buf_printf(&request->reply,
			   "Please give a reason: `/bulkhead dismiss %.*s REASON`.",
			   FINDING_ID_DIGITS, finding->fingerprint);
	} else {
		posting_dismiss(request->posting, finding, request->sender, reason);
		posting_remember(request->posting, finding);
		say_about(request, "Dismissed ", finding);
	}
}

static void run_restore(struct request *request)
{
	const char *rest = NULL;
	struct tracked_finding *finding = choose_finding(request, &rest);
	if (finding && !finding->dismissal.by) {
		say(request, "That finding is not dismissed.");
	} else if (finding) {
		posting_restore(request->posting, finding, request->sender->login);
		say_about(request, "Restored ", finding);
	}
}

/* A push that slips in behind the command must not inherit it. */
static bool means_head(const struct request *request, size_t named)
{
	const struct posting *posting = request->posting;
	const char *head = posting->pull->head, *known = posting->publisher->head_at_receipt;
	if (named)
		return strncasecmp(request->command->arguments, head, named) == 0;
	return !known || !*known || text_equal(known, head);
}

/* Nor must a new target branch. */
static bool means_target(const struct posting *posting)
{
	const char *known = posting->publisher->target_at_receipt;
	return !known || text_equal(known, posting->pull->target_branch);
}

static void run_override(struct request *request)
{
	struct posting *posting = request->posting;
	const char *arguments = request->command->arguments, *head = posting->pull->head;
	size_t named = hex_word(arguments, MIN_COMMIT_DIGITS);
	const char *reason = after_word(arguments, named);
	/* Before the first plan, we do not know whether the repository gates. */
	if (!posting->conduct.gating && posting->ledger.settings) {
		say(request, "Merge gating is off here, so there is nothing to override.");
	} else if (is_barred_author(request)) {
		say(request, "An author cannot override the gate here. Ask another maintainer to.");
	} else if (!*reason) {
		say(request, "Please give a reason: `/bulkhead override REASON`.");
	} else if (!means_head(request, named)) {
		say(request, "Nothing was overridden, because the head is now ");
		write_commit(&request->reply, posting->target, head);
		say(request, ".");
	} else if (!means_target(posting)) {
		say(request, "Nothing was overridden, because the target branch may have changed "
			     "since. It is now ");
		inert_code(&request->reply, posting->pull->target_branch);
		say(request, ".");
	} else {
		posting_override(posting, request->sender->login, reason);
		say(request, "The check on ");
		write_commit(&request->reply, posting->target, head);
		say(request, " passes, overridden ");
		write_decision(&request->reply, &posting->ledger.override.decision);
	}
}

static void run_explain(struct request *request)
{
	const char *rest = NULL;
	if (!request->subject && !*request->command->arguments) {
		answer_verdict(&request->reply, request->posting);
		return;
	}
	const struct tracked_finding *finding = choose_finding(request, &rest);
	if (finding)
		answer_finding(&request->reply, request->posting, finding);
}

static const char *question_with_thread(const struct request *request)
{
	const struct tracked_finding *about = request->subject;
	auto_buf struct buf text = BUF_INIT(MIB);
	buf_add_text(&text, request->command->text);
	if (about)
		buf_printf(&text, "\n\nThat is a reply to this finding, at %s:%d: %s", about->path,
			   (int)about->line, about->message);
	buf_add_text(&text, request->thread_so_far ? request->thread_so_far : "");
	auto_free char *masked = mask_secrets(buf_text(&text));
	return ledger_keep(&request->posting->ledger, masked);
}

static void run_ask(struct request *request)
{
	struct posting *posting = request->posting;
	const char *question = request->command->text;
	if (!posting->publisher->has_model) {
		say(request, "There is no model to ask: the operator has not set one up. "
			     "`/bulkhead explain` needs none.");
	} else if (!*question) {
		say(request, "Please give a question: `/bulkhead ask QUESTION`.");
	} else if (posting->pull->state != FORGE_PULL_OPEN) {
		say(request, "Only an open pull request can be asked about.");
	} else if (request->question) {
		say(request, "Please ask one question in a comment. Only the first is answered.");
	} else if (!posting->conduct.shadow) {
		request->question = question_with_thread(request);
	}
}

static void run_config(struct request *request)
{
	answer_settings(&request->reply, request->posting);
}

static void run_help(struct request *request);

static const struct verb {
	const char *name, *arguments, *purpose;
	void (*run)(struct request *request);
} verbs[] = {
	{"review", "", "Review the head now, even if it is a draft or paused", run_review},
	{"pause", "", "Stop reviewing pushes", run_pause},
	{"resume", "", "Review pushes again", run_resume},
	{"dismiss", " [ID] REASON", "Set a finding aside for good", run_dismiss},
	{"restore", " [ID]", "Take a dismissal back", run_restore},
	{"override", " [COMMIT] REASON", "Pass the head through the merge gate", run_override},
	{"explain", " [ID]", "Explain a finding, or else the check", run_explain},
	{"ask", " QUESTION", "Ask the model about the change", run_ask},
	{"config", "", "Show the settings in force", run_config},
	{"help", "", "Show this list", run_help},
};

static void run_help(struct request *request)
{
	say(request, "| Command | What it does |\n|---|---|\n");
	for (size_t i = 0; i < COUNT_OF(verbs); i++)
		buf_printf(&request->reply, "| `/bulkhead %s%s` | %s |\n", verbs[i].name,
			   verbs[i].arguments, verbs[i].purpose);
	say(request, "\nCommands need write access. A finding's id ends its comment.");
}

void verb_run(struct request *request)
{
	const char *name = *request->command->verb ? request->command->verb : "help";
	const char *nearest = "help";
	for (size_t i = 0; i < COUNT_OF(verbs); i++) {
		if (text_equal(name, verbs[i].name)) {
			verbs[i].run(request);
			return;
		}
		if (text_distance(name, verbs[i].name) <= MAX_TYPO_DISTANCE)
			nearest = verbs[i].name;
	}
	say(request, "There is no command ");
	inert_code(&request->reply, name);
	buf_printf(&request->reply, ". Try `/bulkhead %s`.", nearest);
}

bool verb_changes_verdict(const char *verb)
{
	static const char *const changing[] = {"pause", "dismiss", "restore", "override"};
	return text_index(verb, changing, COUNT_OF(changing)) >= 0;
}
