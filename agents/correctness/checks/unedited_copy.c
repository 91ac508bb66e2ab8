/* Neighbours of the same shape, where the second renames a word everywhere but once. */
#include <ctype.h>

#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/shapes.h"

#define RULE "correctness/unedited-copy"
#define MAX_LEAVES 64
#define MAX_DISTANCE 4 /* in siblings, between the original and its copy */
#define MAX_SPAN 2     /* siblings that are copied together */
#define MAX_NAME_BYTES 60

/* The names and texts of two pieces of code, side by side. */
struct pairing {
	const struct form *old[MAX_LEAVES], *new[MAX_LEAVES];
	unsigned count;
};

static bool pair_up(struct pairing *pairing, const struct form *a, const struct form *b)
{
	if (a->kind != b->kind || a->count != b->count ||
	    (a->kind == FORM_BINARY && a->name != b->name) || a->kind == FORM_FUNCTION ||
	    a->kind == FORM_CLASS)
		return false;
	for (uint32_t i = form_first_distinct(a); i < a->count; i++)
		if (!pair_up(pairing, a->kids[i], b->kids[i]))
			return false;
	if ((a->kind != FORM_NAME && a->kind != FORM_FIELD && a->kind != FORM_TEXT) ||
	    a->flags & FORM_IMPLIED || !a->name || !b->name)
		return true;
	if (pairing->count == MAX_LEAVES)
		return false;
	pairing->old[pairing->count] = a;
	pairing->new[pairing->count++] = b;
	return true;
}

static bool pair_siblings(struct pairing *pairing, const struct form *parent, uint32_t a,
			  uint32_t b, uint32_t span)
{
	pairing->count = 0;
	for (uint32_t i = 0; i < span; i++)
		if (!pair_up(pairing, parent->kids[a + i], parent->kids[b + i]))
			return false;
	return true;
}

/* "userId" and "USER_ID" both give " user id ". */
static const char *words_of(const char *name)
{
	char text[2 * MAX_NAME_BYTES + 3] = " ";
	size_t len = 1;
	for (size_t i = 0; name[i] && i < MAX_NAME_BYTES; i++) {
		unsigned char c = (unsigned char)name[i];
		if ((!isalnum(c) || (i && !islower(c) && islower((unsigned char)name[i - 1]))) &&
		    text[len - 1] != ' ')
			text[len++] = ' ';
		if (isalnum(c))
			text[len++] = (char)tolower(c);
	}
	if (text[len - 1] != ' ')
		text[len++] = ' ';
	return name_of_bytes(text, len);
}

/* The words in which two names differ, each between spaces. */
struct renaming {
	const char *from, *to;
};

static struct renaming renaming_of(const char *old, const char *new)
{
	const char *a = words_of(old), *b = words_of(new);
	size_t start = 0, a_end = strlen(a), b_end = strlen(b);
	for (size_t i = 0; a[i] && a[i] == b[i]; i++)
		start = a[i] == ' ' ? i : start;
	for (size_t i = a_end, j = b_end; i > start && j > start && a[i - 1] == b[j - 1]; i--, j--)
		if (a[i - 1] == ' ') {
			a_end = i;
			b_end = j;
		}
	return (struct renaming){name_of_bytes(a + start, a_end - start),
				 name_of_bytes(b + start, b_end - start)};
}

struct wanted {
	const char *words;
	const struct form *left;
};

static bool is_wanted(struct inspection *in, const struct form *form, const void *context)
{
	const struct wanted *wanted = context;
	return form->kind == wanted->left->kind && form->name &&
	       words_of(form->name) == wanted->words &&
	       !isupper((unsigned char)*form->name) == !isupper((unsigned char)*wanted->left->name);
}

/* The name that the copy should have, if the code around has it. */
static const struct form *find_renamed(struct inspection *in, const struct form *around,
				       const struct form *left, struct renaming renaming)
{
	const char *words = words_of(left->name), *at = strstr(words, renaming.from);
	struct wanted wanted = {
		name_of(arena_format(in->arena, "%.*s%s%s", (int)(at - words), words, renaming.to,
				     at + strlen(renaming.from))),
		left};
	return find_form(in, around, is_wanted, &wanted);
}

struct copy {
	const struct form *parent;
	uint32_t original, at, span;
	struct pairing pairing;
};

/* How many other neighbours rename both leaves; none if any leaves the same one alone. */
static unsigned count_witnesses(const struct copy *copy, unsigned renamed, unsigned left)
{
	const struct form *parent = copy->parent;
	unsigned count = 0;
	struct pairing other;
	for (uint32_t i =
		     MAX_OF(copy->original, form_first_item(parent) + MAX_DISTANCE) - MAX_DISTANCE;
	     i + copy->span <= parent->count && i <= copy->at + MAX_DISTANCE; i++) {
		if (i == copy->original || i == copy->at ||
		    !pair_siblings(&other, parent, copy->original, i, copy->span) ||
		    other.count != copy->pairing.count)
			continue;
		if (other.old[left]->name == other.new[left]->name)
			return 0;
		count +=
			renaming_of(other.old[left]->name, other.new[left]->name).to ==
				renaming_of(other.old[renamed]->name, other.new[renamed]->name)
					.to ||
			strstr(words_of(other.new[left]->name), words_of(other.new[renamed]->name));
	}
	return count;
}

static bool check_renaming(struct inspection *in, const struct copy *copy, unsigned first)
{
	const struct pairing *pairing = &copy->pairing;
	const struct form *changed = pairing->new[first];
	struct renaming renaming = renaming_of(pairing->old[first]->name, changed->name);
	unsigned renamed = 0, kept = 0, left_at = 0, others = 0;
	if (strlen(renaming.from) < strlen(" x ") || strlen(renaming.to) < strlen(" x ") ||
	    isdigit((unsigned char)renaming.from[1]))
		return false;
	for (unsigned i = 0; i < pairing->count; i++) {
		const struct form *old = pairing->old[i], *new = pairing->new[i];
		if (old->name != new->name) {
			bool is_same = strstr(words_of(old->name), renaming.from) &&
				       strstr(words_of(new->name), renaming.to);
			renamed += is_same;
			others += !is_same && new->kind != FORM_TEXT;
		} else if (strstr(words_of(old->name), renaming.from)) {
			kept++;
			left_at = i;
		} else if (strstr(words_of(old->name), renaming.to)) {
			return false; /* the two are used together, as in a swap */
		}
	}
	const struct form *left = pairing->new[left_at], *holder = parent_of(in, left);
	/* A key on the way to the changed member says whose it is. */
	bool is_owner = form_key(holder) == left && form_object(parent_of(in, holder)) == holder;
	if (kept != 1 || left->kind == FORM_TEXT || others > 1 || is_owner ||
	    holder->kind == FORM_IMPORT)
		return false;
	const struct form *function = function_around(in, left),
			  *meant = find_renamed(in, exists(function) ? function : copy->parent,
						left, renaming);
	/* One enumeration need not have the members of another. */
	if (left->kind == FORM_FIELD && name_fits("[A-Z]*", form_last_name(form_object(left))) &&
	    !same_code(in, form_object(left), form_object(meant)))
		meant = form_none();
	bool is_exact = left->name == pairing->old[first]->name && left->kind == changed->kind;
	bool tests_stale = is_exact && copy->span + (copy->parent->kind == FORM_SWITCH) > 1 &&
			   left_at > first && scopes_is_written(in->scopes, changed) &&
			   !scopes_is_written(in->scopes, left) && left->line > changed->line &&
			   left->kind == FORM_FIELD;
	bool is_outvoted = renamed >= 2 && !others && exists(meant) && is_exact &&
			   form_object(holder) != left &&
			   same_code(in, form_object(left), form_object(changed));
	/* Two keys often share a value on purpose, so there must be another to take. */
	bool is_next = copy->at == copy->original + copy->span;
	bool has_choice =
		(exists(meant) && (is_next || left->kind == FORM_FIELD)) ||
		(left->kind == FORM_FIELD && form_callee(holder) == left && holder->count == 1);
	/* `a = f(a)` is no row of a table. */
	bool is_update = is_exact && left->kind == FORM_NAME &&
			 scopes_is_written(in->scopes, pairing->old[first]);
	bool breaks_table = has_choice && !others && left_at > first &&
			    form_object(holder) != left &&
			    count_witnesses(copy, first, left_at) >= 2;
	/* With no table to go by, the name that was left must be a longer one, and have its twin.
	 */
	bool has_twin = left->kind == FORM_FIELD && exists(meant) && is_next && !others &&
			left_at > first && !is_exact && form_object(holder) != left &&
			!scopes_is_written(in->scopes, left) &&
			same_code(in, form_object(left), form_object(pairing->old[left_at])) &&
			count_name_words(left->name) > 1 && count_name_words(changed->name) > 1;
	if (!(tests_stale || is_outvoted || breaks_table || has_twin) || is_update ||
	    source_is_test(in->source))
		return false;
	if (bugs_have(in->bugs, RULE, left->line))
		return true;
	struct finding *found =
		bug(in, RULE, left, NULL,
		    "This repeats the code above with `%s` for `%s`, but still uses `%s`.",
		    changed->name, pairing->old[first]->name, left->name);
	bug_show(found, in->source, pairing->old[left_at], "the original");
	if (exists(meant))
		bug_suggest_name(in, found, left, meant->name);
	return true;
}

static bool check_copy(struct inspection *in, struct copy *copy)
{
	/* Two rows of one table are no unit. */
	if (copy->span > 1 &&
	    pair_siblings(&copy->pairing, copy->parent, copy->at, copy->at + 1, 1))
		return false;
	if (!pair_siblings(&copy->pairing, copy->parent, copy->original, copy->at, copy->span))
		return false;
	for (unsigned i = 0; i < copy->pairing.count; i++)
		if (copy->pairing.old[i]->name != copy->pairing.new[i]->name &&
		    check_renaming(in, copy, i))
			return true;
	return false;
}

static void visit(struct inspection *in, const struct form *parent)
{
	struct copy copy = {.parent = parent};
	uint32_t first = form_first_item(parent);
	for (copy.at = first + 1; copy.at < parent->count; copy.at++) {
		bool is_reported = false;
		for (copy.span = 1; copy.span <= (parent->kind == FORM_BLOCK ? MAX_SPAN : 1) &&
				    copy.at + copy.span <= parent->count && !is_reported;
		     copy.span++)
			for (uint32_t distance = copy.span;
			     distance <= MIN_OF(MAX_DISTANCE, copy.at - first) && !is_reported;
			     distance++) {
				copy.original = copy.at - distance;
				is_reported = check_copy(in, &copy);
			}
		copy.at += is_reported;
	}
}

const struct check check_unedited_copy = {.kinds = KIND(FORM_BLOCK) | KIND(FORM_MAP) |
						   KIND(FORM_CALL) | KIND(FORM_LIST) |
						   KIND(FORM_SWITCH),
					  .visit = visit};
