/* Maven splits a version into numbers and words. A hyphen, or a change between the two, starts a
 * group, which ranks between them. Zeros and "release" at a group's end mean nothing. */
#include "agents/ecosystem/jvm/version.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "agents/job/words.h"
#include "base/vec.h"

#define RELEASE_RANK 5

enum part_kind {
	PART_WORD,
	PART_GROUP,
	PART_NUMBER
};

struct part {
	enum part_kind kind;
	const char *text; /* a number's has no leading zeros */
	size_t len;
	int rank; /* of a word */
};

typedef VEC(struct part) part_list;

static int rank_word(const char *text, size_t len, bool before_digit)
{
	static const char *const ranks[] = {
		"alpha", "beta", "milestone", "rc cr", "snapshot", "ga final release", "sp"};
	auto_free char *word = xmemdup(text, len);
	for (char *at = word; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	int rank = 0;
	while (rank < (int)COUNT_OF(ranks) && !words_contain(ranks[rank], word) &&
	       !(before_digit && len == 1 && rank < 3 && *word == *ranks[rank]))
		rank++;
	return rank;
}

/* Against a version that has ended. */
static int sign_of(const struct part *part)
{
	return part->kind == PART_WORD ? part->rank - RELEASE_RANK : part->len > 0;
}

static void trim(part_list *parts, bool groups_too)
{
	while (parts->len && sign_of(&parts->items[parts->len - 1]) == 0 &&
	       (groups_too || parts->items[parts->len - 1].kind != PART_GROUP))
		parts->len--;
}

static void start_group(part_list *parts)
{
	trim(parts, false);
	vec_push(parts, (struct part){.kind = PART_GROUP, .text = ""});
}

static void split(part_list *parts, const char *at)
{
	while (*at) {
		size_t digits = strspn(at, "0123456789");
		size_t len = digits ? digits : strcspn(at, "0123456789.-");
		bool is_word = len && !digits, is_separated = at[len] == '.' || at[len] == '-';
		if (is_word && !is_separated && parts->len &&
		    parts->items[parts->len - 1].kind != PART_GROUP)
			start_group(parts);
		size_t zeros = strspn(at, "0");
		vec_push(parts,
			 is_word ? (struct part){PART_WORD, at, len,
						 rank_word(at, len, at[len] && !is_separated)}
				 : (struct part){PART_NUMBER, at + zeros, len - zeros, 0});
		at += len;
		if (*at && *at != '.')
			start_group(parts);
		at += is_separated;
	}
	trim(parts, true);
}

static int compare_parts(const struct part *a, const struct part *b)
{
	if (a->kind != b->kind)
		return (int)a->kind - (int)b->kind;
	int by_length = (a->len > b->len) - (a->len < b->len);
	int by_text = strncasecmp(a->text, b->text, MIN_OF(a->len, b->len));
	if (a->kind != PART_WORD)
		return by_length ? by_length : by_text;
	bool are_unknown = a->rank == b->rank && a->rank > RELEASE_RANK + 1;
	return are_unknown ? (by_text ? by_text : by_length) : a->rank - b->rank;
}

int maven_compare_versions(const char *a, const char *b)
{
	auto_vec part_list left = {0}, right = {0};
	split(&left, a);
	split(&right, b);
	int order = 0;
	for (size_t i = 0; order == 0 && i < MAX_OF(left.len, right.len); i++)
		order = i >= left.len    ? -sign_of(&right.items[i])
			: i >= right.len ? sign_of(&left.items[i])
					 : compare_parts(&left.items[i], &right.items[i]);
	return order;
}
