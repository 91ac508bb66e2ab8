#include "server/review/publish/posting.h"

#include "base/log.h"
#include "base/secret/mask.h"
#include "base/text.h"

/* What is not known to be ungated must not pass. */
static void read_conduct(struct posting *posting, bool unsure)
{
	posting->conduct = conduct_read(posting->publisher->operator_settings, posting->settings);
	posting->presumed = unsure && !posting->conduct.gating;
	posting->conduct.gating |= unsure;
}

void posting_recall(struct posting *out, const struct publisher *publisher, json_t *stored)
{
	*out = (struct posting){
		.publisher = publisher,
		.target = &publisher->target,
		.pull = publisher->pull,
	};
	struct ledger *ledger = &out->ledger;
	ledger_from_json(ledger, stored);
	if (json_is_object(publisher->settings)) {
		json_decref(ledger->settings);
		ledger->settings = json_deep_copy(publisher->settings);
	}
	if (publisher->audit_head)
		ledger->audit_head = publisher->audit_head;
	out->settings = ledger->settings ? ledger->settings : publisher->operator_settings;
	read_conduct(out, ledger->unsure || publisher->settings_unknown);
	out->silent = publisher->muted || out->conduct.shadow;
}

int posting_open(struct posting *out, const struct publisher *publisher, struct error *err)
{
	json_t *stored = NULL;
	if (publisher->store.load(publisher->store.context, &stored, err) < 0)
		return error_wrap(err, "loading what was posted");
	posting_recall(out, publisher, stored);
	return 0;
}

/* Another layer below makes another change of the same commit. */
static void follow_layer(struct posting *posting)
{
	struct ledger *ledger = &posting->ledger;
	if (text_equal(ledger->head.layer_below, posting->pull->layer_below))
		return;
	ledger->head.layer_below = posting->pull->layer_below;
	ledger->result.branch = NULL;
	ledger->override.commit = NULL;
}

void posting_take_up(struct posting *posting, const char *commit, enum head_phase phase)
{
	struct ledger *ledger = &posting->ledger;
	follow_layer(posting);
	ledger->head.commit = commit;
	ledger->head.branch = posting->pull->target_branch;
	ledger->head.phase = phase;
	ledger->unsure = posting->publisher->settings_unknown;
	read_conduct(posting, ledger->unsure);
}

int posting_save(struct posting *posting, struct error *err)
{
	const struct publish_store *store = &posting->publisher->store;
	auto_json json_t *state = ledger_to_json(&posting->ledger);
	if (store->save(store->context, state, err) < 0)
		return error_wrap(err, "saving what is to be posted");
	return 0;
}

void posting_release(struct posting *posting)
{
	ledger_release(&posting->ledger);
}

bool posting_may_retry(const struct error *err)
{
	return err->kind == ERR_UNAVAILABLE || err->kind == ERR_TIMEOUT ||
	       err->kind == ERR_CANCELLED || err->kind == ERR_CONFLICT || err->kind == ERR_SYSTEM;
}

int posting_tolerate(const char *what, struct error *err)
{
	if (posting_may_retry(err))
		return error_wrap(err, "%s", what);
	log_warning("%s: %s", what, err->message);
	error_clear(err);
	return 0;
}

bool posting_is_overridden(const struct posting *posting, const char *commit)
{
	const struct ledger *ledger = &posting->ledger;
	return ledger->override.commit && text_equal(ledger->override.commit, commit) &&
	       text_equal(ledger->override.branch, posting->pull->target_branch);
}

void posting_record(const struct posting *posting, const char *type, json_t *details)
{
	const struct publish_store *store = &posting->publisher->store;
	if (store->record)
		store->record(store->context, type, details);
	json_decref(details);
}

static json_t *decision_event(const char *who, const char *reason)
{
	json_t *details = json_object();
	json_set_text(details, "by", who);
	json_set_text(details, "reason", reason);
	return details;
}

static void record_finding(const struct posting *posting, const char *type,
			   const struct tracked_finding *finding, json_t *details)
{
	json_set_text(details, "fingerprint", finding->fingerprint);
	json_set_text(details, "rule", finding->rule);
	posting_record(posting, type, details);
}

static struct decision decide(struct ledger *ledger, const char *who, const char *reason)
{
	return (struct decision){ledger_keep(ledger, who ? who : "unknown"),
				 ledger_keep(ledger, reason)};
}

void posting_dismiss(struct posting *posting, struct tracked_finding *finding,
		     const struct forge_user *who, const char *reason)
{
	finding->dismissal = decide(&posting->ledger, who->login, reason);
	finding->dismissed_by_author = who->id == posting->pull->author.id;
	record_finding(posting, "finding.dismissed", finding, decision_event(who->login, reason));
}

void posting_remember(const struct posting *posting, const struct tracked_finding *finding)
{
	const struct publish_store *store = &posting->publisher->store;
	auto_free char *reason = xstrdup(finding->dismissal.reason);
	mask_in_place(&reason);
	auto_json json_t *dismissal = decision_event(finding->dismissal.by, reason);
	json_set_text(dismissal, "fingerprint", finding->fingerprint);
	json_set_text(dismissal, "rule", finding->rule);
	json_set_text(dismissal, "path", finding->path);
	json_set_text(dismissal, "message", finding->message);
	if (store->remember)
		store->remember(store->context, dismissal);
}

void posting_restore(struct posting *posting, struct tracked_finding *finding, const char *who)
{
	finding->dismissal = (struct decision){0};
	finding->dismissed_by_author = false;
	posting_remember(posting, finding);
	record_finding(posting, "finding.restored", finding, decision_event(who, NULL));
}

void posting_override(struct posting *posting, const char *who, const char *reason)
{
	struct ledger *ledger = &posting->ledger;
	follow_layer(posting);
	ledger->override.commit = posting->pull->head;
	ledger->override.branch = posting->pull->target_branch;
	ledger->override.decision = decide(ledger, who, reason);

	json_t *details = decision_event(who, reason);
	json_set_text(details, "commit", posting->pull->head);
	posting_record(posting, "gate.overridden", details);
}
