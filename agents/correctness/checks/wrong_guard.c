/* `if (a != null) use(b)`, just after code in which `a` guards itself. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/shapes.h"

#define RULE "correctness/unedited-copy"
#define MAX_DISTANCE 6
#define MIN_MODELS 2

static const struct form *choice_in(const struct form *statement)
{
	if (statement->kind == FORM_ASSIGN || statement->kind == FORM_PAIR)
		statement = form_value(statement);
	return statement->kind == FORM_IF && !(statement->flags & FORM_IMPLIED) ? statement
										: form_none();
}

static const struct form *guarded_by(struct inspection *in, const struct form *choice)
{
	const struct form *test = form_condition(choice);
	const struct form *place = test->kind == FORM_NOT ? presence_tested(in, test) : test;
	return is_location(place) && statement_count(form_then(choice)) == 1 ? place : form_none();
}

/* Finds what `copy` has where `original` has `place`, if the way there is the same. */
static const struct form *counterpart(struct inspection *in, const struct form *original,
				      const struct form *copy, const struct form *place)
{
	if (original->kind != copy->kind || original->count != copy->count)
		return form_none();
	if (same_code(in, original, place))
		return copy;
	for (uint32_t i = form_first_distinct(original); i < original->count; i++) {
		const struct form *found = counterpart(in, original->kids[i], copy->kids[i], place);
		if (exists(found))
			return found;
	}
	return form_none();
}

static bool check_pair(struct inspection *in, const struct form *original, const struct form *copy)
{
	const struct form *guard = guarded_by(in, copy), *model = guarded_by(in, original);
	if (!exists(model) || !same_code(in, form_condition(original), form_condition(copy)) ||
	    exists(find_code(in, form_then(copy), guard)))
		return false;
	const struct form *used = counterpart(in, form_then(original), form_then(copy), model);
	if (!is_location(used) || is_error_name(guard) ||
	    !same_code(in, form_object(used), form_object(guard)) ||
	    scopes_is_written(in->scopes, used) || source_is_test(in->source))
		return false;
	struct finding *found = bug(in, RULE, guard, NULL,
				    "This tests `%s` but uses `%s`, which may be unset, and is "
				    "skipped when only `%s` is.",
				    quote(in, guard), quote(in, used), quote(in, guard));
	bug_show(found, in->source, model, "the original tests what it uses");
	bug_suggest(in, found, guard->start, guard->end,
		    arena_copy(in->arena, in->source->code + used->start, used->end - used->start));
	return true;
}

/* What the copy uses where the original uses what it tests, if the copy never uses what it tests.
 */
static const struct form *used_in_place(struct inspection *in, const struct form *original,
					const struct form *copy)
{
	const struct form *model = guarded_by(in, original);
	return exists(model) && form_condition(original)->kind == form_condition(copy)->kind
		       ? counterpart(in, form_then(original), form_then(copy), model)
		       : form_none();
}

static bool is_read_outside_tests(struct inspection *in, const struct form *form, const void *place)
{
	return same_code(in, form, place) && !scopes_is_written(in->scopes, form) &&
	       !is_tested(in->scopes, form);
}

/* `if (a) use(a); if (b) use(a)`, or a row of such guards of which one uses something else. */
static void check_body(struct inspection *in, const struct form *parent, uint32_t at)
{
	const struct form *copy = choice_in(parent->kids[at]), *guard = guarded_by(in, copy),
			  *used = form_none(), *model = form_none();
	if (is_error_name(guard) || first_statement(form_then(copy))->kind == FORM_THROW ||
	    exists(find_code(in, form_then(copy), guard)))
		return;
	unsigned models = 0;
	bool is_kept = false;
	for (uint32_t i = MAX_OF(at, MAX_DISTANCE) - MAX_DISTANCE;
	     i < MIN_OF(parent->count, at + MAX_DISTANCE); i++) {
		const struct form *original = choice_in(parent->kids[i]),
				  *found =
					  i == at ? form_none() : used_in_place(in, original, copy);
		if (!is_location(found) || scopes_is_written(in->scopes, found) ||
		    !same_code(in, form_object(found), form_object(guard)))
			continue;
		models++;
		used = found;
		model = guarded_by(in, original);
		is_kept |= i + 1 == at && same_code(in, found, model);
	}
	/* A flag is only ever tested, so alone it shows nothing. */
	bool is_odd =
		models >= MIN_MODELS && exists(presence_tested(in, form_condition(copy))) &&
		!exists(find_form(in, function_around(in, copy), is_read_outside_tests, guard));
	if (!(is_kept || is_odd) || bugs_have(in->bugs, RULE, used->line) ||
	    source_is_test(in->source))
		return;
	struct finding *found = bug(in, RULE, used, NULL,
				    "This tests `%s` but uses `%s`, unlike the code beside it.",
				    quote(in, guard), quote(in, used));
	bug_show(found, in->source, model, "this one tests what it uses");
	bug_suggest(
		in, found, used->start, used->end,
		arena_copy(in->arena, in->source->code + guard->start, guard->end - guard->start));
}

static void visit(struct inspection *in, const struct form *parent)
{
	for (uint32_t at = 0; at < parent->count; at++) {
		const struct form *copy = choice_in(parent->kids[at]);
		if (!exists(guarded_by(in, copy)))
			continue;
		for (uint32_t i = MAX_OF(at, MAX_DISTANCE) - MAX_DISTANCE;
		     i < MIN_OF(parent->count, at + MAX_DISTANCE); i++)
			if (i != at && check_pair(in, choice_in(parent->kids[i]), copy))
				break;
		if (!bugs_have(in->bugs, RULE, copy->line))
			check_body(in, parent, at);
	}
}

const struct check check_wrong_guard = {
	.kinds = KIND(FORM_BLOCK) | KIND(FORM_MAP) | KIND(FORM_CALL), .visit = visit};
