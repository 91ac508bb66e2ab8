/* A guard that was copied with its code, and still asks about the original's value. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/shapes.h"

#define RULE "correctness/unedited-copy"
#define MAX_DISTANCE 4
#define KEY_TESTS "*.has:1 *.containsKey:1 *.hasOwnProperty:1 *.has_key:1 *.key?:1 *.has_key?:1"

/* A literal key, and what it is a key of. */
struct entry {
	const struct form *holder, *key;
};

static struct entry entry_read(const struct form *form)
{
	if (form->kind == FORM_INDEX && form_key(form)->kind == FORM_TEXT)
		return (struct entry){form_object(form), form_key(form)};
	if (call_fits("*.get*:1 *.fetch:1", form) && form->kids[1]->kind == FORM_TEXT)
		return (struct entry){form_object(form_callee(form)), form->kids[1]};
	return (struct entry){form_none(), form_none()};
}

static struct entry entry_tested(const struct form *test)
{
	if (is_operation(test, "in") && form_left(test)->kind == FORM_TEXT)
		return (struct entry){form_right(test), form_left(test)};
	if (call_fits(KEY_TESTS, test) && test->kids[1]->kind == FORM_TEXT)
		return (struct entry){form_object(form_callee(test)), test->kids[1]};
	return entry_read(call_fits("isset:1", test) ? test->kids[1] : form_none());
}

static bool reads_other_key(struct inspection *in, const struct form *form, const void *context)
{
	const struct entry *tested = context, read = entry_read(form);
	return exists(read.key) && same_code(in, read.holder, tested->holder) &&
	       !scopes_is_written(in->scopes, form);
}

static bool is_text(struct inspection *in, const struct form *form, const void *text)
{
	return form->kind == FORM_TEXT && form->name == text;
}

static const struct form *choice_in(const struct form *statement)
{
	const struct form *value = statement->kind == FORM_IF ? statement : form_value(statement);
	return value->kind == FORM_IF ? value : form_none();
}

/* `if "a" in d: use(d["b"])`, beside code that tests one of the two keys and uses the same. */
static void check_key(struct inspection *in, const struct form *block, uint32_t at)
{
	const struct form *choice = choice_in(block->kids[at]), *body = form_then(choice);
	struct entry tested = entry_tested(form_condition(choice));
	if (!exists(tested.key) || statement_count(body) != 1 ||
	    first_statement(body)->kind == FORM_IF ||
	    exists(find_form(in, body, is_text, tested.key->name)))
		return;
	struct entry used = entry_read(find_form(in, body, reads_other_key, &tested));
	for (uint32_t i = MAX_OF(at, MAX_DISTANCE) - MAX_DISTANCE;
	     exists(used.key) && i < MIN_OF(block->count, at + MAX_DISTANCE); i++) {
		const struct form *other = choice_in(block->kids[i]);
		struct entry model = entry_tested(form_condition(other));
		if (!same_code(in, model.holder, tested.holder) ||
		    (model.key->name != tested.key->name && model.key->name != used.key->name) ||
		    !exists(find_form(in, form_then(other), is_text, model.key->name)) ||
		    source_is_test(in->source))
			continue;
		bug_show(bug(in, RULE, used.key, NULL,
			     "This tests for the key `%s` but reads `%s`, which may be absent.",
			     tested.key->name, used.key->name),
			 in->source, other, "the original reads the key that it tests");
		return;
	}
}

/* `a = f(); if (a == null) return; b = g(); if (a == null) return` */
static void check_repeated(struct inspection *in, const struct form *block, uint32_t at)
{
	const struct form *choice = block->kids[at], *test = form_condition(choice),
			  *place =
				  test->kind == FORM_NOT ? form_value(test) : null_tested(in, test),
			  *before = at ? last_statement(block->kids[at - 1]) : form_none(),
			  *fresh = first_of(form_target(before));
	if (choice->kind != FORM_IF || before->kind != FORM_ASSIGN || fresh->kind != FORM_NAME ||
	    !local_variable(in, place) || is_error_name(place))
		return;
	for (uint32_t i = at; i-- && at - i <= 2 * MAX_DISTANCE;) {
		const struct form *earlier = block->kids[i],
				  *leave = last_statement(form_then(earlier));
		if (changes(in, earlier, place))
			return;
		if (earlier->kind != FORM_IF || !same_code(in, form_condition(earlier), test) ||
		    leave->kind < FORM_RETURN || leave->kind > FORM_CONTINUE ||
		    leave->flags & FORM_YIELDS || source_is_test(in->source))
			continue;
		struct finding *found = bug(
			in, RULE, test, NULL,
			"This tests `%s` again, which cannot fail now, and leaves `%s` untested.",
			place->name, fresh->name);
		bug_show(found, in->source, earlier, "the original");
		bug_suggest_name(in, found, place, fresh->name);
		return;
	}
}

static void visit(struct inspection *in, const struct form *parent)
{
	for (uint32_t at = 0; at < parent->count; at++) {
		check_key(in, parent, at);
		if (parent->kind == FORM_BLOCK)
			check_repeated(in, parent, at);
	}
}

const struct check check_stale_guard = {.kinds = KIND(FORM_BLOCK) | KIND(FORM_MAP), .visit = visit};
