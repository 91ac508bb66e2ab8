#include "server/store/audit_verify.h"

#include <openssl/sha.h>

#include "base/map.h"
#include "base/text.h"
#include "server/store/audit_format.h"

#define MIN_ANCHOR_DIGITS 16
#define tampered(err, ...) error_set(err, ERR_DENIED, __VA_ARGS__)

struct chain {
	long long first, last;
	uint8_t hash[SHA256_DIGEST_LENGTH];
	bool has_head;
};

struct anchor {
	long long review, seq;
	const char *hash;
	bool found, accepts_rewind;
};

struct audit_verifier {
	struct audit_summary summary;
	bool has_key, started, ended;
	struct arena arena;
	struct map chains;
	VEC(struct anchor) anchors;
	struct audit_digest digest;
	long long first_checkpoint, last_checkpoint, oldest;
	char *checkpoint_hash;
	long long expected_checkpoint; /* 0 once it is accounted for */
	char *expected_hash;
	strings rewinds; /* the anchors of those that were not accepted */
};

struct audit_verifier *audit_verifier_create(const uint8_t *public_key)
{
	struct audit_verifier *verifier = xcalloc(1, sizeof(*verifier));
	verifier->has_key = public_key != NULL;
	if (public_key)
		memcpy(verifier->summary.public_key, public_key, AUDIT_KEY_BYTES);
	return verifier;
}

void audit_verifier_free(struct audit_verifier *verifier)
{
	if (!verifier)
		return;
	free(audit_digest_finish(&verifier->digest));
	free(verifier->checkpoint_hash);
	free(verifier->expected_hash);
	strings_release(&verifier->rewinds);
	vec_release(&verifier->anchors);
	map_release(&verifier->chains);
	arena_release(&verifier->arena);
	free(verifier);
}

int audit_verifier_expect(struct audit_verifier *verifier, const char *anchor, struct error *err)
{
	char *rest = arena_copy(&verifier->arena, anchor, strlen(anchor));
	const char *review_text = strsep(&rest, ":"), *seq_text = strsep(&rest, ":");
	int64_t review, seq;
	if (!rest || !text_to_int(review_text, &review) || !text_to_int(seq_text, &seq) ||
	    strlen(rest) < MIN_ANCHOR_DIGITS || rest[strspn(rest, "0123456789abcdef")])
		return error_set(err, ERR_INPUT,
				 "an anchor is REVIEW:SEQ:HASH, as a review's summary shows it");
	vec_push(&verifier->anchors, (struct anchor){.review = review, .seq = seq, .hash = rest});
	return 0;
}

int audit_verifier_accept_rewind(struct audit_verifier *verifier, const char *anchor,
				 struct error *err)
{
	if (audit_verifier_expect(verifier, anchor, err) < 0)
		return -1;
	verifier->anchors.items[verifier->anchors.len - 1].accepts_rewind = true;
	return 0;
}

void audit_verifier_expect_checkpoint(struct audit_verifier *verifier, const json_t *seen)
{
	verifier->expected_checkpoint = json_int(seen, "number");
	verifier->expected_hash = audit_checkpoint_hash(seen);
}

static struct chain *find_chain(const struct audit_verifier *verifier, long long review)
{
	struct map_entry *entry = map_find(&verifier->chains, &review, sizeof(review));
	return entry ? entry->value : NULL;
}

static bool ends_with_hash(const struct chain *chain, const char *hash)
{
	auto_free char *last = hex_encode(chain->hash, sizeof(chain->hash));
	return text_equal(last, hash);
}

static int take_start(struct audit_verifier *verifier, const json_t *record, struct error *err)
{
	uint8_t named[AUDIT_KEY_BYTES];
	if (!text_equal(json_text(record, "record"), "start") ||
	    json_int(record, "version") != AUDIT_FORMAT_VERSION ||
	    !hex_decode(json_text_or(record, "public_key", ""), named, sizeof(named)))
		return error_set(err, ERR_INPUT,
				 "this is not the start of an audit export of version %d",
				 AUDIT_FORMAT_VERSION);
	if (verifier->has_key && memcmp(named, verifier->summary.public_key, sizeof(named)) != 0)
		return tampered(err, "the record is signed with another key");
	memcpy(verifier->summary.public_key, named, sizeof(named));
	verifier->started = true;
	return 0;
}

static int match_anchors(struct audit_verifier *verifier, long long review, long long seq,
			 const char *hash, struct error *err)
{
	vec_each (anchor, &verifier->anchors) {
		if (anchor->review != review || anchor->seq != seq)
			continue;
		if (!text_starts_with(hash, anchor->hash))
			return tampered(err,
					"event %lld of review %lld is not the one that the anchor "
					"names: the chain was rewritten",
					seq, review);
		anchor->found = true;
	}
	return 0;
}

static void take_rewind(struct audit_verifier *verifier, const json_t *event)
{
	long long review = json_int(event, "review"), seq = json_int(event, "seq");
	auto_free char *lost = audit_checkpoint_hash(json_at(event, "data"));
	if (text_equal(lost, verifier->expected_hash))
		verifier->expected_checkpoint = 0;
	verifier->summary.rewinds++;
	vec_each (anchor, &verifier->anchors)
		if (anchor->accepts_rewind && anchor->review == review && anchor->seq == seq)
			return;
	vec_push(&verifier->rewinds, xformat("%lld:%lld:%.*s", review, seq, MIN_ANCHOR_DIGITS,
					     json_text(event, "hash")));
}

static int take_event(struct audit_verifier *verifier, const json_t *event, struct error *err)
{
	long long review = json_int(event, "review"), seq = json_int(event, "seq");
	auto_free char *hash = audit_event_hash(event);
	if (!text_equal(hash, json_text(event, "hash")))
		return tampered(err, "event %lld of review %lld was edited", seq, review);

	struct chain *chain = find_chain(verifier, review);
	if (!chain) {
		chain = arena_alloc(&verifier->arena, sizeof(*chain));
		chain->first = seq;
		map_insert(&verifier->chains, &review, sizeof(review))->value = chain;
	} else if (chain->last == INT64_MAX || seq != chain->last + 1) {
		return tampered(err,
				"event %lld of review %lld follows event %lld: events were removed "
				"or reordered",
				seq, review, chain->last);
	} else if (!ends_with_hash(chain, json_text(event, "prev"))) {
		return tampered(err,
				"event %lld of review %lld does not follow from the one before, "
				"which was replaced",
				seq, review);
	}
	chain->last = seq;
	hex_decode(hash, chain->hash, sizeof(chain->hash));
	audit_digest_add(&verifier->digest, event);
	verifier->summary.events++;
	if (text_equal(json_text(event, "type"), AUDIT_REWOUND))
		take_rewind(verifier, event);
	return match_anchors(verifier, review, seq, hash, err);
}

static int take_checkpoint(struct audit_verifier *verifier, const json_t *checkpoint,
			   struct error *err)
{
	long long number = json_int(checkpoint, "number"), events = verifier->digest.events;
	auto_free char *digest = audit_digest_finish(&verifier->digest);
	if (!audit_checkpoint_is_signed(checkpoint, verifier->summary.public_key))
		return tampered(err, "checkpoint %lld has a bad signature", number);
	if (verifier->checkpoint_hash &&
	    !text_equal(verifier->checkpoint_hash, json_text(checkpoint, "prev")))
		return tampered(err,
				"checkpoint %lld does not follow checkpoint %lld: checkpoints were "
				"removed or reordered",
				number, verifier->last_checkpoint);
	if (events != json_int(checkpoint, "events"))
		return tampered(err,
				"checkpoint %lld signed %lld events, and %lld are there: events "
				"were removed or added",
				number, (long long)json_int(checkpoint, "events"), events);
	if (!text_equal(digest, json_text(checkpoint, "digest")))
		return tampered(err, "the events under checkpoint %lld were rewritten or reordered",
				number);

	if (!verifier->summary.checkpoints++)
		verifier->first_checkpoint = number;
	verifier->last_checkpoint = number;
	verifier->oldest = json_int(checkpoint, "oldest");
	verifier->summary.pruned = verifier->first_checkpoint > 1;
	free(verifier->checkpoint_hash);
	verifier->checkpoint_hash = audit_checkpoint_hash(checkpoint);
	if (text_equal(verifier->checkpoint_hash, verifier->expected_hash))
		verifier->expected_checkpoint = 0;
	return 0;
}

static int take_head(struct audit_verifier *verifier, const json_t *head, struct error *err)
{
	long long review = json_int(head, "review"), seq = json_int(head, "seq");
	struct chain *chain = find_chain(verifier, review);
	if (!chain && verifier->summary.pruned)
		return 0;
	if (!chain || chain->last != seq || !ends_with_hash(chain, json_text(head, "hash")))
		return tampered(err,
				"review %lld should end with event %lld: its last events were "
				"removed or replaced",
				review, seq);
	if (chain->first != 1 && !verifier->summary.pruned)
		return tampered(err,
				"review %lld starts with event %lld: its first events were removed",
				review, chain->first);
	chain->has_head = true;
	return 0;
}

int audit_verifier_take(json_t *record, void *context, struct error *err)
{
	struct audit_verifier *verifier = context;
	const char *kind = json_text(record, "record");
	if (!verifier->started)
		return take_start(verifier, record, err);
	if (verifier->ended)
		return tampered(err, "records follow the end of the export");
	if (text_equal(kind, "event"))
		return take_event(verifier, record, err);
	if (text_equal(kind, "checkpoint"))
		return take_checkpoint(verifier, record, err);
	if (text_equal(kind, "head"))
		return take_head(verifier, record, err);
	verifier->ended = text_equal(kind, "end");
	return verifier->ended ? 0 : tampered(err, "a record is of an unknown kind");
}

static int check_anchor(const struct audit_verifier *verifier, const struct anchor *anchor,
			struct error *err)
{
	if (anchor->found || anchor->accepts_rewind)
		return 0;
	const struct chain *chain = find_chain(verifier, anchor->review);
	bool may_have_expired = verifier->summary.pruned && (!chain || anchor->seq < chain->first);
	return tampered(err, "event %lld of review %lld, which the anchor names, is missing: %s",
			anchor->seq, anchor->review,
			may_have_expired ? "it was removed, by retention or otherwise"
					 : "the tail was cut");
}

int audit_verifier_finish(struct audit_verifier *verifier, struct audit_summary *out,
			  struct error *err)
{
	if (!verifier->ended)
		return tampered(err, "the export has no end record: it was cut short");
	if (verifier->first_checkpoint > verifier->oldest)
		return tampered(
			err, "the checkpoints from %lld to %lld were removed, and not by retention",
			verifier->oldest, verifier->first_checkpoint - 1);
	vec_each (anchor, &verifier->anchors)
		if (check_anchor(verifier, anchor, err) < 0)
			return -1;
	map_each (entry, &verifier->chains)
		if (!((const struct chain *)entry->value)->has_head)
			return tampered(err, "a chain's head was removed");
	if (verifier->expected_checkpoint >= MAX_OF(verifier->oldest, 1))
		return tampered(err,
				"checkpoint %lld, which this node signed or saw, is gone or "
				"replaced: the record was rewound. If you restored a backup, start "
				"the service, which records that",
				verifier->expected_checkpoint);
	if (verifier->rewinds.len)
		return tampered(err,
				"the record was rewound: signed checkpoints went missing. If you "
				"restored a backup then, add --accept-rewind %s",
				verifier->rewinds.items[0]);
	*out = verifier->summary;
	out->unsigned_events = verifier->digest.events;
	vec_each (anchor, &verifier->anchors)
		out->anchors += !anchor->accepts_rewind;
	return 0;
}
