/* A built-in function where a variable of that name was meant, as `id` for `video_id`. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

/* Hardly ever passed as functions. */
#define DATA_LIKE "id input dir hash format"

/* How the function is treated as data, to end "This line ..."; NULL if it may not be. */
static const char *misuse(struct inspection *in, const struct form *name)
{
	const struct form *user = parent_of(in, name), *outer = parent_of(in, user);
	if (user->kind == FORM_CONCAT || is_operation(user, "+ %") ||
	    (user->kind == FORM_LIST && is_operation(outer, "%")) ||
	    (call_fits("*.format str:1", user) && form_callee(user) != name))
		return "takes it for text";
	if (user->kind == FORM_INDEX && form_object(user) == name &&
	    form_key(user)->kind == FORM_TEXT &&
	    !words_contain("type list dict set tuple", name->name))
		return "indexes it";
	if (is_operation(user, "==") &&
	    (form_right(user)->kind == FORM_TEXT || form_right(user)->kind == FORM_NUMBER))
		return "compares it with data";
	if (!words_contain(DATA_LIKE, name->name))
		return NULL;
	if (user->kind == FORM_INDEX ||
	    (user->kind == FORM_PAIR && form_value(user) == name &&
	     form_key(user)->kind == FORM_TEXT && outer->kind == FORM_CALL &&
	     name_has_word(form_key(user)->name, name->name)))
		return "passes it as data";
	struct signature signature;
	const struct form *parameter = user->kind == FORM_CALL && form_callee(user) != name &&
						       call_signature(in->source, user, &signature)
					       ? signature_parameter(&signature, user, name)
					       : NULL;
	return parameter && name_has_word(form_last_name(form_target(parameter)), name->name) &&
			       !name_has_word(form_last_name(form_target(parameter)),
					      "fn func function")
		       ? "passes it as data"
		       : NULL;
}

static void visit(struct inspection *in, const struct form *name)
{
	if (!in->scopes->rules->passes_receiver || name->flags & FORM_IMPLIED ||
	    !words_contain(DATA_LIKE
			   " type filter list dict set min max sum next range len bytes object",
			   name->name) ||
	    scopes_is_written(in->scopes, name) || in->scopes->file->is_open ||
	    scopes_find(in->scopes, in->scopes->file, NAME("*")) ||
	    symbol_of(in->source, name).kind != SYMBOL_BUILTIN)
		return;
	const char *fault = misuse(in, name);
	if (fault && !source_is_test(in->source))
		bug(in, "correctness/undefined-name", name, NULL,
		    "No variable is named `%s` here, so this is the built-in, and the line %s.",
		    name->name, fault)
			->severity = SEVERITY_MEDIUM;
}

const struct check check_builtin_value = {.kinds = KIND(FORM_NAME), .visit = visit};
