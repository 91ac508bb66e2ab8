/* `size = 1,`: a comma at the end of an assignment, where that makes a tuple. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

/* Names for what is meant to hold several. */
static bool is_plural(const char *name)
{
	return !name || name_fits("*s *S __*__", name) ||
	       name_has_word(name, "tuple list shape ordering");
}

static void visit(struct inspection *in, const struct form *assignment)
{
	const struct form *tuple = form_value(assignment), *target = form_target(assignment);
	const char *code = in->source->code;
	if (!pitfalls_of(in)->joins_adjacent_texts || tuple->kind != FORM_LIST ||
	    tuple->count != 1 || code[tuple->end - 1] != ',' || assignment->flags & FORM_COMPOUND ||
	    !is_location(target) || tuple->kids[0]->kind == FORM_SPREAD ||
	    is_plural(form_key(target)->kind == FORM_TEXT ? form_key(target)->name
							  : form_last_name(target)) ||
	    source_is_test(in->source))
		return;
	struct finding *found =
		bug(in, "correctness/wrong-type", assignment, NULL,
		    "The comma at the end makes `%s` a tuple of one value.", quote(in, target));
	found->severity = SEVERITY_MEDIUM;
	bug_suggest(in, found, tuple->end - 1, tuple->end, "");
}

const struct check check_stray_comma = {.kinds = KIND(FORM_ASSIGN), .visit = visit};
