/* A collection that loses an item while a loop goes through it, where the loop then fails. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

#define RULE "correctness/changed-collection"

struct removal {
	const struct form *collection, *item;
};

static bool removes(struct inspection *in, const struct form *form, const void *context)
{
	const struct removal *removal = context;
	const struct form *entry =
		form->kind == FORM_DELETE && form->count ? form->kids[0] : form_none();
	if (entry->kind == FORM_INDEX)
		return same_code(in, form_object(entry), removal->collection) &&
		       same_code(in, form_key(entry), removal->item);
	return call_fits("*.remove:1 *.pop:1 *.pop:2 *.discard:1", form) &&
	       same_code(in, form_object(form_callee(form)), removal->collection) &&
	       same_code(in, form->kids[1], removal->item);
}

/* Where some collections allow it, this one must be seen to be of the plain kind. */
static bool is_fragile(struct inspection *in, const struct form *collection)
{
	if (!in->scopes->rules->is_compiled)
		return symbol_of(in->source, collection).kind != SYMBOL_LIBRARY &&
		       class_of(in->source, collection).kind != SYMBOL_CLASS;
	const struct variable *variable = symbol_of(in->source, collection).variable;
	return variable && variable->site_count == 1 && variable->sites->value &&
	       call_fits(pitfalls_of(in)->fragile_collections, variable->sites->value);
}

static bool leaves_loop(struct inspection *in, const struct form *form, const void *removal)
{
	return (form->kind == FORM_BREAK || form->kind == FORM_RETURN ||
		form->kind == FORM_THROW) &&
	       form->end >= ((const struct form *)removal)->end;
}

static void visit(struct inspection *in, const struct form *loop)
{
	struct removal removal = {form_collection(loop), first_of(form_target(loop))};
	if (call_fits("*.items:0 *.keys:0 *.keySet:0", removal.collection))
		removal.collection = form_object(form_callee(removal.collection));
	if (!pitfalls_of(in)->fragile_collections || !is_location(removal.collection) ||
	    changes(in, form_body(loop), removal.collection))
		return;
	const struct form *change = find_form(in, form_body(loop), removes, &removal);
	if (exists(change) && function_around(in, change) == function_around(in, loop) &&
	    !exists(find_form(in, form_body(loop), leaves_loop, change)) &&
	    is_fragile(in, removal.collection) && !source_is_test(in->source))
		bug_show(bug(in, RULE, change, NULL,
			     "This takes an item from `%s` while the loop goes through it, so the "
			     "loop fails or skips the next.",
			     quote(in, removal.collection)),
			 in->source, loop, "the loop");
}

const struct check check_changed_collection = {.kinds = KIND(FORM_EACH), .visit = visit};
