/* A name that no scope, import or built-in defines. */
#include "agents/correctness/check.h"

static void visit(struct inspection *in, const struct form *name)
{
	if (scopes_is_written(in->scopes, name) || scopes_variable(in->scopes, name) ||
	    symbol_of(in->source, name).kind != SYMBOL_UNDEFINED)
		return;
	bug_has_one_cause(bug(in, "correctness/undefined-name", name, name->name,
			      "`%s` is not defined, so this line fails when it runs.", name->name));
}

const struct check check_undefined_name = {
	.kinds = KIND(FORM_NAME), .visit = visit, .visits_untouched = true};
