#include "server/review/commands/commands.h"

#include <inttypes.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "server/review/commands/answers.h"
#include "server/review/commands/thread_recount.h"
#include "server/review/commands/verbs.h"
#include "server/review/publish/inert.h"
#include "server/review/publish/marker.h"
#include "server/review/publish/sync.h"
#include "server/review/publish/threads.h"
#include "server/review/publish/wording.h"

#define MAX_REMEMBERED 500
#define MAX_COMMANDS 20

struct exchange {
	struct posting posting;
	const struct forge_event *event;
	struct forge_comments threads;
	const struct forge_comment *thread; /* the one that the command was written in, or NULL */
};

static void exchange_release(struct exchange *exchange)
{
	posting_release(&exchange->posting);
	forge_comments_release(&exchange->threads);
}

/* `id` may be NULL. */
static int find_thread(struct exchange *exchange, const char *id, struct error *err)
{
	forge_comments_release(&exchange->threads);
	exchange->threads = (struct forge_comments){0};
	exchange->thread = NULL;
	if (!id)
		return 0;
	if (forge_list_threads(exchange->posting.target, &exchange->threads, err) < 0)
		return posting_tolerate("finding a command's thread", err);
	vec_each (thread, &exchange->threads.comments)
		if (text_equal(thread->thread, id))
			exchange->thread = thread;
	return 0;
}

static struct answer *find_answer(const struct ledger *ledger, int64_t comment_id)
{
	vec_each (answer, &ledger->answers)
		if (answer->comment_id == comment_id)
			return answer;
	return NULL;
}

static struct answer *remember(struct ledger *ledger, struct answer answer)
{
	if (ledger->answers.len >= MAX_REMEMBERED)
		memmove(ledger->answers.items, ledger->answers.items + 1,
			--ledger->answers.len * sizeof(struct answer));
	return vec_push(&ledger->answers, answer);
}

/* Each person is told once, so that nobody can make us flood a pull request. */
static void refuse(struct request *request, const char *doubt)
{
	struct ledger *ledger = &request->posting->ledger;
	vec_each (user, &ledger->refused_users)
		if (*user == request->sender->id)
			return;
	if (ledger->refused_users.len >= MAX_REMEMBERED)
		return;
	vec_push(&ledger->refused_users, request->sender->id);
	buf_add_text(&request->reply, "Commands need write access to this repository, which ");
	inert_code(&request->reply, request->sender->login);
	buf_add_text(&request->reply,
		     doubt ? " may have, but the forge would not say: " : " does not have.");
	write_brief(&request->reply, doubt ? doubt : "", KIB);
}

static void run_each(const struct exchange *exchange, struct request *request, bool allowed)
{
	const char *text = exchange->event->comment;
	for (int count = 0; text && count < MAX_COMMANDS; count++) {
		auto_comment_command struct comment_command command = {0};
		if (!comment_command_parse(&command, text))
			return;
		text = command.rest;
		json_t *details = json_object();
		json_set_text(details, "command", command.verb);
		json_set_text(details, "by", request->sender->login);
		json_set_int(details, "comment", exchange->event->comment_id);
		posting_record(request->posting, allowed ? "command.accepted" : "command.refused",
			       details);
		if (!allowed)
			return;
		size_t before = request->reply.len;
		request->command = &command;
		verb_run(request);
		request->command = NULL;
		if (request->reply.len > before)
			buf_add_text(&request->reply, "\n\n");
	}
	if (text)
		buf_printf(&request->reply, "Only the first %d commands of a comment are run.",
			   MAX_COMMANDS);
}

static int carry_out(struct exchange *exchange, struct request *request, struct error *err)
{
	struct posting *posting = &exchange->posting;
	enum forge_access access = FORGE_ACCESS_NONE;
	auto_free char *doubt = NULL;
	if (forge_get_access(posting->target, request->sender, &access, err) < 0) {
		doubt = log_mask(err->message);
		if (posting_tolerate("asking for a commenter's access", err) < 0)
			return -1;
	}
	bool allowed = !doubt && access >= FORGE_ACCESS_WRITE;
	request->subject = exchange->thread ? thread_finding(posting, exchange->thread) : NULL;
	auto_free char *so_far = exchange->thread
					 ? thread_recount(&exchange->threads, exchange->thread,
							  exchange->event->comment_id)
					 : NULL;
	request->thread_so_far = so_far;
	run_each(exchange, request, allowed);
	if (!allowed)
		refuse(request, doubt);
	request->thread_so_far = NULL;
	return 0;
}

/* Carries the commands out, and saves their effect together with the intent to reply. */
static int decide(struct exchange *exchange, struct answer **out, struct error *err)
{
	struct posting *posting = &exchange->posting;
	struct request request = {
		.posting = posting,
		.sender = &exchange->event->actor,
		.reply = BUF_INIT(forge_traits(posting->target->forge)->max_body_bytes - KIB),
	};
	int result = carry_out(exchange, &request, err);
	trim_body(&request.reply);
	auto_free char *reply = buf_detach(&request.reply);
	if (result < 0)
		return -1;
	struct answer answer = {
		.comment_id = exchange->event->comment_id,
		.action = request.question && !request.action ? COMMENT_ACTION_ASK : request.action,
		.thread = ledger_keep(&posting->ledger, exchange->event->thread),
		.question = request.question,
		.reply = *reply && !posting->conduct.shadow ? ledger_keep(&posting->ledger, reply)
							    : NULL,
	};
	*out = remember(&posting->ledger, answer);
	return posting_save(posting, err);
}

static int send_reply(const struct exchange *exchange, const char *key, const char *body,
		      struct error *err)
{
	const struct forge_target *target = exchange->posting.target;
	vec_each (comment, &exchange->threads.replies)
		if (marker_matches(comment, MARKER_REPLY, key))
			return 0;
	if (exchange->thread)
		return forge_reply(target, exchange->thread, body, err);

	auto_forge_comments struct forge_comments comments = {0};
	if (forge_list_comments(target, &comments, err) < 0)
		return -1;
	vec_each (comment, &comments.comments)
		if (marker_matches(comment, MARKER_REPLY, key))
			return 0;
	return forge_post_comment(target, body, NULL, err);
}

static int reply(struct exchange *exchange, struct answer *answer, struct error *err)
{
	auto_free char *key =
		xformat("%" PRId64 "%s", answer->comment_id, answer->replied ? "-answer" : "");
	auto_buf struct buf body = BUF_INIT(MIB);
	marker_write(&body, MARKER_REPLY, key);
	buf_add_text(&body, answer->reply);
	if (send_reply(exchange, key, body.data, err) < 0)
		return -1;
	answer->reply = NULL;
	answer->replied = true;
	return posting_save(&exchange->posting, err);
}

static bool changes_verdict(const char *text)
{
	bool changes = false;
	for (int count = 0; text && !changes && count < MAX_COMMANDS; count++) {
		auto_comment_command struct comment_command command = {0};
		changes =
			comment_command_parse(&command, text) && verb_changes_verdict(command.verb);
		text = command.rest;
	}
	return changes;
}

int comment_handle(const struct publisher *publisher, const struct forge_event *event,
		   enum comment_action *action, struct error *err)
{
	*action = COMMENT_ACTION_NONE;
	if (!comment_has_command(event->comment))
		return 0;
	bool ours = false;
	if (forge_is_self(&publisher->target, &event->actor, &ours, err) < 0)
		return -1;
	if (ours)
		return 0;

	__attribute__((cleanup(exchange_release))) struct exchange exchange = {.event = event};
	struct posting *posting = &exchange.posting;
	if (posting_open(posting, publisher, err) < 0 ||
	    find_thread(&exchange, event->thread, err) < 0)
		return -1;
	struct answer *answer = find_answer(&posting->ledger, event->comment_id);
	if (!answer && decide(&exchange, &answer, err) < 0)
		return -1;
	*action = (enum comment_action)answer->action;
	if (!answer->reply || posting->silent)
		return 0;
	if (changes_verdict(event->comment) && posting_sync(posting, NULL, err) < 0 &&
	    posting_tolerate("showing a command's effect", err) < 0)
		return -1;
	if (reply(&exchange, answer, err) < 0)
		return posting_tolerate("replying to a command", err);
	return 0;
}

int comments_send_held(const struct publisher *publisher, struct error *err)
{
	__attribute__((cleanup(exchange_release))) struct exchange exchange = {0};
	struct posting *posting = &exchange.posting;
	if (posting_open(posting, publisher, err) < 0)
		return -1;
	vec_each (answer, &posting->ledger.answers)
		if (answer->reply && !posting->silent &&
		    (find_thread(&exchange, answer->thread, err) < 0 ||
		     reply(&exchange, answer, err) < 0) &&
		    posting_tolerate("replying to a command", err) < 0)
			return -1;
	return 0;
}

int comment_question(char **out, const struct publisher *publisher, const struct forge_event *event,
		     struct error *err)
{
	auto_posting struct posting posting = {0};
	if (posting_open(&posting, publisher, err) < 0)
		return -1;
	const struct answer *answer = find_answer(&posting.ledger, event->comment_id);
	*out = answer ? xstrdup(answer->question) : NULL;
	return 0;
}

int comment_answer(const struct publisher *publisher, const struct forge_event *event,
		   const json_t *model, const char *commit, struct error *err)
{
	__attribute__((cleanup(exchange_release))) struct exchange exchange = {.event = event};
	struct posting *posting = &exchange.posting;
	if (posting_open(posting, publisher, err) < 0 ||
	    find_thread(&exchange, event->thread, err) < 0)
		return -1;
	struct answer *answer = find_answer(&posting->ledger, event->comment_id);
	if (answer && answer->question) {
		auto_buf struct buf text = BUF_INIT(MIB);
		if (answer->reply)
			buf_printf(&text, "%s\n\n", answer->reply);
		answer_question(&text, posting, answer->question, model, commit);
		answer->reply = ledger_keep(&posting->ledger, buf_text(&text));
		answer->question = NULL;
		if (posting_save(posting, err) < 0)
			return -1;
	}
	if (answer && answer->reply && !posting->silent && reply(&exchange, answer, err) < 0)
		return posting_tolerate("answering a question", err);
	return 0;
}
