/* Neighbours of the same shape, where the second renames a word everywhere but once. */
#include <ctype.h>

#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/renamings.h"

#define RULE "correctness/unedited-copy"
/* Such a value is often where another starts from. */
#define STARTING_WORDS "base begin created creation default first initial old original start"
#define MAX_LINKS 32
#define MAX_DISTANCE 4 /* in siblings, between the original and its copy */
#define MAX_SPAN 2     /* siblings that are copied together */

static bool pair_siblings(struct pairing *pairing, const struct form *parent, uint32_t a,
			  uint32_t b, uint32_t span)
{
	pairing->count = 0;
	for (uint32_t i = 0; i < span; i++)
		if (!pair_up(pairing, parent->kids[a + i], parent->kids[b + i]))
			return false;
	return true;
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

/* A renaming that a copy makes everywhere but in one name. */
struct slip {
	const struct copy *copy;
	struct renaming renaming;
	unsigned first, left_at;  /* in the pairing */
	unsigned renamed, others; /* how many names change so, and how many otherwise */
	const struct form *changed, *left, *holder;
	bool is_exact;            /* what was left is the very name that was changed */
	const struct form *meant; /* in the same function */
};

static bool find_slip(struct inspection *in, struct slip *slip)
{
	const struct pairing *pairing = &slip->copy->pairing;
	struct renaming renaming = slip->renaming =
		renaming_of(pairing->old[slip->first]->name, pairing->new[slip->first]->name);
	unsigned kept = 0;
	if (strlen(renaming.from) < strlen(" x ") || strlen(renaming.to) < strlen(" x ") ||
	    isdigit((unsigned char)renaming.from[1]))
		return false;
	for (unsigned i = 0; i < pairing->count; i++) {
		const struct form *old = pairing->old[i], *new = pairing->new[i];
		if (old->name != new->name) {
			bool is_same = strstr(words_of(old->name), renaming.from) &&
				       strstr(words_of(new->name), renaming.to);
			slip->renamed += is_same;
			slip->others += !is_same && new->kind != FORM_TEXT;
		} else if (strstr(words_of(old->name), renaming.from)) {
			kept++;
			slip->left_at = i;
		} else if (strstr(words_of(old->name), renaming.to)) {
			return false; /* the two are used together, as in a swap */
		}
	}
	const struct form *left = slip->left = pairing->new[slip->left_at],
			  *holder = slip->holder = parent_of(in, left);
	slip->changed = pairing->new[slip->first];
	slip->is_exact =
		left->name == pairing->old[slip->first]->name && left->kind == slip->changed->kind;
	/* A key on the way to the changed member says whose it is. */
	bool is_owner = form_key(holder) == left && form_object(parent_of(in, holder)) == holder;
	return kept == 1 && slip->others <= 1 && !is_owner && holder->kind != FORM_IMPORT &&
	       left->kind != FORM_FUNCTION;
}

static bool is_on_same_object(struct inspection *in, const struct slip *slip)
{
	return slip->left->kind == FORM_TEXT
		       ? same_code(in, form_object(slip->holder),
				   form_object(parent_of(in, slip->changed)))
		       : same_code(in, form_object(slip->left), form_object(slip->changed));
}

/* It sets the new field, and then tests the old. */
static bool tests_stale(struct inspection *in, const struct slip *slip)
{
	const struct copy *copy = slip->copy;
	return slip->is_exact && copy->span + (copy->parent->kind == FORM_SWITCH) > 1 &&
	       slip->left_at > slip->first && scopes_is_written(in->scopes, slip->changed) &&
	       !scopes_is_written(in->scopes, slip->left) &&
	       slip->left->line > slip->changed->line && slip->left->kind == FORM_FIELD;
}

static bool is_outvoted(struct inspection *in, const struct slip *slip)
{
	return slip->renamed >= 2 && !slip->others && exists(slip->meant) && slip->is_exact &&
	       form_object(slip->holder) != slip->left && is_on_same_object(in, slip);
}

/* `if (a == 0) a = 1; if (b == 0) a = 2` */
static bool sets_other(struct inspection *in, const struct slip *slip)
{
	const struct form *choice = slip->copy->parent->kids[slip->copy->at];
	const struct form *place = slip->left->kind == FORM_TEXT ? slip->holder : slip->left;
	return choice->kind == FORM_IF && slip->is_exact && !slip->others &&
	       is_within(slip->changed, form_condition(choice)) &&
	       is_within(slip->left, form_then(choice)) && is_on_same_object(in, slip) &&
	       slip->copy->at == slip->copy->original + 1 &&
	       (scopes_is_written(in->scopes, place) ||
		(place->kind == FORM_FIELD && form_object(slip->holder) != place));
}

/* Two keys often share a value on purpose, so there must be another to take. */
static bool breaks_table(const struct slip *slip)
{
	const struct form *left = slip->left, *holder = slip->holder;
	bool is_next = slip->copy->at == slip->copy->original + slip->copy->span;
	bool has_choice =
		(exists(slip->meant) && (is_next || left->kind == FORM_FIELD)) ||
		(left->kind == FORM_FIELD && form_callee(holder) == left && holder->count == 1);
	return has_choice && left->kind != FORM_TEXT && !slip->others &&
	       slip->left_at > slip->first && form_object(holder) != left &&
	       count_witnesses(slip->copy, slip->first, slip->left_at) >= 2;
}

static bool has_several_words(const char *name)
{
	const char *words = words_of(name);
	return strchr(words + 1, ' ') != strrchr(words, ' ');
}

/* A message names its subject the same way, whichever of its fields is at fault. */
static bool is_in_message(struct inspection *in, const struct form *form)
{
	for (; exists(form) && form->kind < FORM_FUNCTION; form = parent_of(in, form))
		if (form->kind == FORM_CONCAT || is_operation(form, "+") || only_logs(form))
			return true;
	return false;
}

/* With no table to go by, the name that was left must be a longer one that has a twin under the new
 * word. Gives the twin, or NULL. */
static const char *twin_of(struct inspection *in, const struct slip *slip)
{
	const struct form *left = slip->left;
	const struct pairing *pairing = &slip->copy->pairing;
	bool is_next = slip->copy->at == slip->copy->original + slip->copy->span;
	if (slip->is_exact || slip->others || form_object(slip->holder) == left ||
	    !has_several_words(left->name) || !has_several_words(slip->changed->name) ||
	    !same_code(in, form_object(left), form_object(pairing->old[slip->left_at])) ||
	    left->kind != FORM_FIELD || slip->left_at < slip->first ||
	    (slip->renamed < 2 && !is_next) || is_in_message(in, left))
		return NULL;
	return exists(slip->meant) ? slip->meant->name
				   : find_renamed_member(in, left, slip->renaming);
}

/* `a = get("a"); b = get("a")`: only the label differs, and what it named is fetched again. */
static bool repeats_fetch(struct inspection *in, const struct slip *slip)
{
	const struct copy *copy = slip->copy;
	const struct form *left = slip->left, *holder = slip->holder,
			  *unit = last_statement(copy->parent->kids[copy->at]);
	unsigned changes = 0;
	for (unsigned i = 0; i < copy->pairing.count; i++)
		changes += copy->pairing.old[i]->name != copy->pairing.new[i]->name;
	if (changes != 1 || copy->span != 1 || copy->at != copy->original + 1 ||
	    name_has_word(slip->renaming.from, STARTING_WORDS) || slip->left_at < slip->first ||
	    form_object(holder) == left || is_in_message(in, left) ||
	    (unit->kind != FORM_ASSIGN && unit->kind != FORM_PAIR &&
	     (unit->kind != FORM_CALL || copy->parent->kind != FORM_BLOCK)))
		return false;
	/* A table often gives one value under two keys. A statement would reuse what it has. */
	bool has_witness = count_witnesses(copy, slip->first, slip->left_at);
	if (form_callee(holder) == left || left->kind == FORM_TEXT)
		return holder->kind == FORM_CALL
			       ? holder != unit && (unit->kind != FORM_PAIR || has_witness)
			       : holder->kind == FORM_INDEX && unit->kind == FORM_ASSIGN &&
					 form_target(unit)->kind == FORM_NAME;
	bool is_long = has_several_words(left->name) && has_several_words(slip->changed->name) &&
		       (unit->kind != FORM_CALL || slip->changed->kind != FORM_TEXT);
	return (is_long || (has_witness && left->kind == FORM_FIELD)) &&
	       (exists(slip->meant) || find_renamed_member(in, left, slip->renaming));
}

/* The very member that the copy renames elsewhere, on an object that has the new one too: in
 * `if (a.y) b.x = a.y`, or in `a.x == b.x && a.y == b.x`. */
static bool is_left_behind(struct inspection *in, const struct slip *slip)
{
	const struct copy *copy = slip->copy;
	const struct form *left = slip->left, *unit = copy->parent->kids[copy->at],
			  *place = left->kind == FORM_TEXT ? slip->holder : left;
	/* A chain has no line. Each `else if` often falls back on another source for one thing. */
	bool is_chain = !copy->parent->line;
	return slip->is_exact && !slip->others && copy->at == copy->original + 1 &&
	       copy->span == 1 &&
	       (unit->kind == FORM_IF
			? slip->renamed >= 2 && !is_chain && is_within(left, form_then(unit))
			: is_chain) &&
	       exists(form_object(place)) && form_object(slip->holder) != left &&
	       !scopes_is_called(in->scopes, left) && !is_in_message(in, left) &&
	       !name_has_word(slip->renaming.from, STARTING_WORDS) &&
	       !exists(find_code(in, form_object(place), slip->changed)) &&
	       (exists(slip->meant) || find_renamed_member(in, left, slip->renaming));
}

static bool check_renaming(struct inspection *in, const struct copy *copy, unsigned first)
{
	struct slip slip = {.copy = copy, .first = first};
	if (!find_slip(in, &slip))
		return false;
	const struct form *left = slip.left, *function = function_around(in, left),
			  *original = copy->pairing.old[first];
	slip.meant =
		find_renamed(in, exists(function) ? function : copy->parent, left, slip.renaming);
	/* One enumeration need not have the members of another. */
	if (left->kind == FORM_FIELD && name_fits("[A-Z]*", form_last_name(form_object(left))) &&
	    !same_code(in, form_object(left), form_object(slip.meant)))
		slip.meant = form_none();
	/* `a = f(a)` is no row of a table. */
	bool is_update =
		slip.is_exact && left->kind == FORM_NAME && scopes_is_written(in->scopes, original);
	const char *twin = twin_of(in, &slip);
	bool is_place =
		left->kind != FORM_TEXT || (slip.holder->kind == FORM_INDEX && slip.is_exact);
	if (!((is_place &&
	       (twin || tests_stale(in, &slip) || is_outvoted(in, &slip) || sets_other(in, &slip) ||
		is_left_behind(in, &slip) || breaks_table(&slip))) ||
	      repeats_fetch(in, &slip)) ||
	    is_update || source_is_test(in->source))
		return false;
	if (bugs_have(in->bugs, RULE, left->line))
		return true;
	struct finding *found =
		bug(in, RULE, left, NULL,
		    "This repeats the code above with `%s` for `%s`, but still uses `%s`.",
		    slip.changed->name, original->name, left->name);
	bug_show(found, in->source, copy->pairing.old[slip.left_at], "the original");
	if ((twin || exists(slip.meant)) && left->kind != FORM_TEXT)
		bug_suggest_name(in, found, left, twin ?: slip.meant->name);
	return true;
}

static bool check_copy(struct inspection *in, struct copy *copy)
{
	/* A method of one statement is often another name for its twin; see twin_method.c. */
	const struct form *unit = copy->parent->kids[copy->at];
	if (unit->kind == FORM_FUNCTION && statement_count(form_body(unit)) == 1)
		return false;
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

static void check_items(struct inspection *in, const struct form *parent)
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

/* The operands of `a && b && c`, or the links of `if ... else if ...`, as the items of a list. */
static void check_chain(struct inspection *in, const struct form *head)
{
	const struct form *parent = parent_of(in, head), *link = head;
	if (parent->kind == head->kind && (form_left(parent) == head || form_else(parent) == head))
		return;
	struct form *items[MAX_LINKS];
	struct form list = {.kind = FORM_LIST, .start = head->start, .end = head->end};
	if (head->kind == FORM_IF) {
		for (; link->kind == FORM_IF && list.count < MAX_LINKS; link = form_else(link)) {
			struct form *branch = items[list.count++] =
				arena_alloc(in->arena, sizeof(*branch));
			*branch = *link;
			branch->count = form_slots[FORM_IF][PART_then];
		}
		list.kids = items;
	} else {
		for (; link->kind == head->kind && list.count < MAX_LINKS - 1;
		     link = form_left(link))
			items[MAX_LINKS - ++list.count] = (struct form *)form_right(link);
		items[MAX_LINKS - ++list.count] = (struct form *)link;
		list.kids = items + MAX_LINKS - list.count;
	}
	check_items(in, &list);
}

static void visit(struct inspection *in, const struct form *form)
{
	bool is_chain = form->kind == FORM_IF || form->kind == FORM_AND || form->kind == FORM_OR;
	(is_chain ? check_chain : check_items)(in, form);
}

const struct check check_unedited_copy = {
	.kinds = KIND(FORM_BLOCK) | KIND(FORM_MAP) | KIND(FORM_CALL) | KIND(FORM_LIST) |
		 KIND(FORM_SWITCH) | KIND(FORM_IF) | KIND(FORM_AND) | KIND(FORM_OR),
	.visit = visit};
