#include "server/review/publish/check.h"

#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "server/review/publish/summary.h"
#include "server/review/publish/verdict.h"
#include "server/review/publish/wording.h"

#define ANCHOR_DIGITS 16
#define MAX_ROUNDS 3

/* A check, and what it borrows. */
struct worded_check {
	struct forge_check check;
	struct buf title, summary;
	struct arena strings;
};

static void worded_check_release(struct worded_check *worded)
{
	buf_release(&worded->title);
	buf_release(&worded->summary);
	arena_release(&worded->strings);
}
#define auto_worded_check __attribute__((cleanup(worded_check_release)))

/* A commit status has only a title, and after a clean review it is all that the forge holds. */
static void write_short_anchor(struct buf *title, const char *anchor)
{
	const char *hash = anchor ? strrchr(anchor, ':') : NULL;
	if (hash)
		buf_printf(title, DOT "audit %.*s", (int)(hash - anchor) + 1 + ANCHOR_DIGITS,
			   anchor);
}

static bool is_settled(enum forge_check_state state)
{
	return state > FORGE_CHECK_RUNNING;
}

static void word_own(struct worded_check *out, const struct posting *posting, const char *commit)
{
	const struct ledger *ledger = &posting->ledger;
	out->title = (struct buf)BUF_INIT(KIB);
	out->summary = (struct buf)BUF_INIT(forge_traits(posting->target->forge)->max_body_bytes);
	enum forge_check_state state = verdict_judge(posting, commit, &out->title);
	bool reported = is_settled(state) && verdict_has_result(posting, commit);
	if (reported) {
		summary_write(&out->summary, posting);
		write_short_anchor(&out->title, ledger->audit_head);
	} else if (posting_is_overridden(posting, commit)) {
		buf_add_text(&out->summary, "Overridden ");
		write_decision(&out->summary, &ledger->override.decision);
	}
	const char *url = posting->publisher->details_url;
	struct forge_verdict own = {state, posting->conduct.gating, buf_text(&out->title)};
	out->check = (struct forge_check){
		.commit = commit,
		.branch = posting->pull->target_branch,
		.for_commit = own,
		.for_branch = own,
		.presumed = posting->presumed,
		.was_gating = text_equal(ledger->gated_commit, commit),
		.summary = out->summary.len ? out->summary.data : NULL,
		.url = !url && reported ? ledger->summary_url : url,
	};
}

/* Higher is worse. Any verdict that gates outweighs one that does not. */
static int weight(const struct forge_verdict *verdict)
{
	static const int weights[] = {
		[FORGE_CHECK_SKIPPED] = 1, [FORGE_CHECK_SUCCESS] = 2, [FORGE_CHECK_QUEUED] = 3,
		[FORGE_CHECK_RUNNING] = 3, [FORGE_CHECK_NEUTRAL] = 4, [FORGE_CHECK_FAILURE] = 4,
	};
	return verdict->gating ? weights[verdict->state] : 0;
}

static struct forge_verdict verdict_of(struct arena *arena, const json_t *gate)
{
	const char *name = json_text(gate, "state");
	enum forge_check_state state = FORGE_CHECK_SUCCESS;
	if (text_equal(name, "blocked"))
		state = FORGE_CHECK_FAILURE;
	else if (text_equal(name, "pending") || text_equal(name, "draft"))
		state = FORGE_CHECK_QUEUED;
	else if (text_equal(name, "skipped"))
		state = FORGE_CHECK_SKIPPED;
	return (struct forge_verdict){state, json_flag(gate, "enabled"),
				      arena_format(arena, "Number %lld has the same commit: %s",
						   (long long)json_int(gate, "number"),
						   json_text(gate, "title"))};
}

static void weigh_others(struct worded_check *worded, const struct posting *posting,
			 const json_t *gates)
{
	struct forge_check *check = &worded->check;
	bool by_approval = forge_traits(posting->target->forge)->gates_by_approval;
	/* A pull request that has left the commit speaks only where no other does. */
	bool has_left =
		posting->publisher->ended || !text_equal(check->commit, posting->pull->head);
	int commit_weight = has_left ? 0 : weight(&check->for_commit),
	    branch_weight = commit_weight;
	json_each (gate, gates) {
		struct forge_verdict other = verdict_of(&worded->strings, gate);
		if (by_approval &&
		    !text_equal(json_text(gate, "source_branch"), posting->pull->source_branch))
			continue;
		if (weight(&other) > commit_weight) {
			commit_weight = weight(&other);
			check->for_commit = other;
			check->presumed = false;
		}
		if (weight(&other) > branch_weight && !by_approval &&
		    text_equal(json_text(gate, "target_branch"), check->branch)) {
			branch_weight = weight(&other);
			check->for_branch = other;
		}
	}
}

static int load_others(json_t **gates, const struct posting *posting, const char *commit,
		       struct error *err)
{
	const struct publish_store *store = &posting->publisher->store;
	json_decref(*gates);
	*gates = json_array();
	return store->load_sharing ? store->load_sharing(store->context, commit, *gates, err) : 0;
}

/* The others post too, each after saving. So whoever finds them unchanged after posting was right.
 */
static int send_worst(const struct posting *posting, const char *commit, struct error *err)
{
	auto_json json_t *before = NULL;
	auto_json json_t *after = NULL;
	if (load_others(&after, posting, commit, err) < 0)
		return -1;
	for (int round = 0; round < MAX_ROUNDS; round++) {
		json_decref(before);
		before = STEAL(after);
		auto_worded_check struct worded_check worded = {0};
		word_own(&worded, posting, commit);
		weigh_others(&worded, posting, before);
		if (forge_set_check(posting->target, &worded.check, err) < 0 ||
		    load_others(&after, posting, commit, err) < 0)
			return -1;
		if (json_equal(before, after))
			return 0;
	}
	return error_set(err, ERR_UNAVAILABLE, "others with this commit keep changing");
}

int check_update(struct posting *posting, const char *commit, struct error *err)
{
	struct ledger *ledger = &posting->ledger;
	if (posting->silent)
		return 0;
	bool is_head = text_equal(commit, posting->pull->head);
	const char *earlier_refusal = is_head ? STEAL(ledger->refusal) : NULL;
	auto_free char *refusal = NULL;
	if (send_worst(posting, commit, err) < 0) {
		refusal = log_mask(err->message);
		if (posting_tolerate("setting the check", err) < 0) {
			ledger->refusal = is_head ? earlier_refusal : ledger->refusal;
			return -1;
		}
	}
	bool changed = is_head && !text_equal(refusal, earlier_refusal);
	if (is_head)
		ledger->refusal = ledger_keep(ledger, refusal);
	if (is_head && posting->conduct.gating && !text_equal(ledger->gated_commit, commit)) {
		ledger->gated_commit = commit;
		changed = true;
	}
	auto_buf struct buf title = BUF_INIT(KIB);
	if (text_equal(ledger->pending_commit, commit) &&
	    is_settled(verdict_judge(posting, commit, &title))) {
		ledger->pending_commit = NULL;
		changed = true;
	}
	return changed ? posting_save(posting, err) : 0;
}

int check_copy(struct posting *posting, const char *commit, const char *queued, struct error *err)
{
	if (posting->silent)
		return 0;
	struct forge_target repository = *posting->target;
	repository.number = 0;
	auto_worded_check struct worded_check worded = {0};
	word_own(&worded, posting, commit);
	worded.check.commit = queued;
	if (forge_set_check(&repository, &worded.check, err) < 0)
		return error_wrap(err, "setting the merge queue's check");
	if (!is_settled(worded.check.for_branch.state))
		return error_set(err, ERR_UNAVAILABLE, "the queued pull request is being reviewed");
	return 0;
}
