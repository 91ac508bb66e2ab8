#include "server/review/consolidate/identity.h"

#include <openssl/sha.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"

#define DIGEST_BYTES 16
#define KEY_MAX_BYTES (128 * KIB)

char *identity_digest(const char *const *parts)
{
	auto_buf struct buf joined = BUF_INIT(KEY_MAX_BYTES);
	for (; *parts; parts++)
		buf_add(&joined, *parts, strlen(*parts) + 1);
	unsigned char digest[SHA256_DIGEST_LENGTH];
	SHA256((const unsigned char *)buf_text(&joined), joined.len, digest);
	return hex_encode(digest, DIGEST_BYTES);
}

/* A finding as the head sees it. */
struct candidate {
	const struct finding *finding;
	const char *path; /* followed through a rename */
	uint32_t line;    /* 0 for a base finding whose line is gone */
	bool touched;     /* the change added it, or removed it */
	bool settled;
	struct candidate *next; /* with the same key */
};

typedef VEC(struct candidate) candidates;

/* A head finding is old if a base finding agrees on the rule, the tokens and these. */
static const struct likeness {
	bool line, path, symbol;
} likenesses[] = {
	{.path = true, .line = true},
	{.path = true, .symbol = true},
	/* The rest is code that moved, so one must have been removed and the other added. */
	{.symbol = true},
	{.path = true},
	{0},
};

static struct candidate make_candidate(const struct finding *finding, const struct changeset *set)
{
	struct candidate candidate = {
		.finding = finding, .path = finding->path, .line = finding->line};
	if (finding->side == SIDE_BASE) {
		const struct change *change = changeset_change_from(set, finding->path);
		candidate.path = change ? change->path : finding->path;
		candidate.line = change_new_line(change, finding->line);
		candidate.touched =
			change && change_removes(change, finding->line, finding->end_line);
	} else {
		const struct change *change = changeset_change(set, finding->path);
		candidate.touched = change && change_adds(change, finding->line, finding->end_line);
	}
	return candidate;
}

static bool can_match(const struct candidate *candidate, const struct likeness *likeness)
{
	bool in_place = likeness->path && (likeness->line || likeness->symbol);
	return !candidate->settled && (in_place || candidate->touched);
}

static struct map_entry *entry_for(struct map *map, const struct candidate *candidate,
				   const struct likeness *likeness)
{
	const struct finding *finding = candidate->finding;
	auto_free char *key = xformat(
		"%s %s %u %zu %s%s", finding->rule, finding->tokens,
		likeness->line ? candidate->line : 0, likeness->path ? strlen(candidate->path) : 0,
		likeness->path ? candidate->path : "", likeness->symbol ? finding->symbol : "");
	return map_insert(map, key, strlen(key));
}

/* Each base finding accounts for one head finding at most, and for none graver than itself. */
static void pair_off(candidates *all, const struct likeness *likeness, enum severity severity)
{
	auto_map struct map waiting = {0};
	vec_each (old, all) {
		if (old->finding->side != SIDE_BASE || old->finding->severity < severity ||
		    !can_match(old, likeness))
			continue;
		struct map_entry *entry = entry_for(&waiting, old, likeness);
		old->next = entry->value;
		entry->value = old;
	}
	vec_each (new, all) {
		if (new->finding->side != SIDE_HEAD || new->finding->severity != severity ||
		    !can_match(new, likeness))
			continue;
		struct map_entry *entry = entry_for(&waiting, new, likeness);
		struct candidate *old = entry->value;
		if (old) {
			entry->value = old->next;
			old->settled = new->settled = true;
		}
	}
}

/* What a commit held is worth telling only once, and only if neither side has it. */
static void settle_commits(candidates *all)
{
	static const struct likeness anywhere = {0};
	auto_map struct map seen = {0};
	vec_each (candidate, all)
		if (candidate->finding->side != SIDE_COMMIT)
			entry_for(&seen, candidate, &anywhere)->value = candidate;
	vec_each (candidate, all) {
		if (candidate->finding->side != SIDE_COMMIT)
			continue;
		struct map_entry *entry = entry_for(&seen, candidate, &anywhere);
		candidate->settled |= entry->value != NULL;
		entry->value = candidate;
	}
}

static int compare_numbers(uint32_t a, uint32_t b)
{
	return (a > b) - (a < b);
}

static int compare_places(const struct finding *a, const struct finding *b)
{
	int order = strcmp(a->path, b->path);
	order = order ? order : compare_numbers(a->line, b->line);
	order = order ? order : compare_numbers(a->side, b->side);
	return order ? order : strcmp(a->rule, b->rule);
}

/* Leaves no ties, so that the outcome does not depend on the order of arrival. */
static int compare_findings(const void *left, const void *right)
{
	const struct finding *a = &((const struct reported_finding *)left)->finding;
	const struct finding *b = &((const struct reported_finding *)right)->finding;
	int order = compare_places(a, b);
	order = order ? order : strcmp(a->tokens, b->tokens);
	order = order ? order : compare_numbers(b->severity, a->severity);
	return order ? order : strcmp(a->message, b->message);
}

static bool repeats(const struct candidate *previous, const struct finding *finding)
{
	return compare_places(previous->finding, finding) == 0 &&
	       text_equal(previous->finding->tokens, finding->tokens);
}

static char *next_name(struct map *counts, const struct finding *finding, const char *path)
{
	auto_free char *key = identity_digest(
		(const char *[]){finding->rule, path, finding->symbol, finding->tokens, NULL});
	struct map_entry *count = map_insert(counts, key, strlen(key));
	count->value = (void *)((uintptr_t)count->value + 1);
	auto_free char *occurrence = xformat("%zu", (size_t)(uintptr_t)count->value);
	return identity_digest((const char *[]){key, occurrence, NULL});
}

static void name_findings(struct report *report, const struct changeset *set)
{
	auto_map struct map counts = {0};
	vec_each (reported, &report->findings) {
		const struct finding *finding = &reported->finding;
		const struct change *change = changeset_change(set, finding->path);
		reported->fingerprint =
			next_name(&counts, finding, change ? change->first_path : finding->path);
		reported->identity = next_name(&counts, finding, "");
	}
}

void identity_keep_new(struct report *report, const struct changeset *set)
{
	vec_sort(&report->findings, compare_findings);
	auto_vec candidates all = {0};
	vec_each (reported, &report->findings) {
		struct candidate candidate = make_candidate(&reported->finding, set);
		candidate.settled = all.len && repeats(&all.items[all.len - 1], &reported->finding);
		vec_push(&all, candidate);
	}
	for (size_t i = 0; i < COUNT_OF(likenesses); i++)
		for (int severity = SEVERITY_CRITICAL; severity >= SEVERITY_LOW; severity--)
			pair_off(&all, &likenesses[i], (enum severity)severity);
	settle_commits(&all);

	size_t kept = 0;
	for (size_t i = 0; i < all.len; i++) {
		struct reported_finding *reported = &report->findings.items[i];
		if (all.items[i].settled || reported->finding.side == SIDE_BASE)
			reported_finding_release(reported);
		else
			report->findings.items[kept++] = *reported;
	}
	report->findings.len = kept;
	name_findings(report, set);
}
