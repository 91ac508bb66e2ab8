/* A call of what cannot be called so, and a method that is used in place of its result. */
#include "agents/code/role.h"
#include "agents/correctness/core_types.h"
#include "agents/correctness/shapes.h"
#include "agents/ecosystem/layout.h"

#define RULE "correctness/wrong-type"

static void check_method(struct inspection *in, const struct form *call)
{
	const struct form *callee = form_callee(call), *object = form_object(callee),
			  *user = parent_of(in, call);
	bool is_certain = true;
	const struct core_type *type =
		callee->kind == FORM_FIELD ? core_type_of(in, object, &is_certain) : NULL;
	if (!type)
		return;
	bool changes_it = words_contain(type->changers, callee->name);
	unsigned given = 0;
	form_each_item (argument, call)
		given += exists(argument) && argument->kind != FORM_SPREAD;
	if (changes_it && given > 1 && !core_type_may_vary(in, object))
		bug(in, "correctness/wrong-arguments", call, callee->name,
		    "`%s` takes 1 argument and gets %u, so this line %s.", callee->name, given,
		    in->runtime->on_extra_argument);
	else if (changes_it && user->kind == FORM_ASSIGN && form_value(user) == call &&
		 !core_type_may_vary(in, object))
		bug(in, "correctness/dropped-result", call, NULL,
		    "`%s` gives no result, so `%s` becomes %s.", callee->name,
		    quote(in, form_target(user)), pitfalls_of(in)->null);
	else if (words_contain(pitfalls_of(in)->size_members, callee->name) &&
		 words_contain(type->members, callee->name) && !core_type_may_vary(in, object))
		bug(in, RULE, call, NULL, "`%s` is a number, so calling it is a `TypeError`.",
		    quote(in, callee));
}

static void check_call(struct inspection *in, const struct form *call)
{
	const struct form *callee = form_callee(call);
	if (call->flags & (FORM_IMPLIED | FORM_OPTIONAL) || failure_is_expected(in, call, NULL))
		return;
	check_method(in, call);
	bool is_certain = true;
	const struct core_type *type =
		is_location(callee) ? core_type_of(in, callee, &is_certain) : NULL;
	struct symbol found = symbol_of(in->source, callee);
	if (type && !core_type_may_vary(in, callee)) {
		bug(in, RULE, call, NULL,
		    "`%s` is of the type `%s`, so calling it is a `TypeError`.", quote(in, callee),
		    type->name);
	} else if (in->scopes->rules->passes_receiver &&
		   (found.kind == SYMBOL_MODULE
			    ? !strstr(source_text(found.source), "sys.modules") &&
				      !text_equal(source_stem(found.source),
						  in->scopes->rules->package_stem) &&
				      callee->kind == FORM_NAME &&
				      !text_equal(path_extension(found.source->path),
						  source_layout(found.source)->stub_extension)
			    : core_module_of(in, callee) && !strchr(found.name, '.'))) {
		bug(in, RULE, call, NULL, "`%s` is a module, so calling it is a `TypeError`.",
		    quote(in, callee));
	} else if (in->does->has_dynamic_this && found.kind == SYMBOL_CLASS &&
		   !(call->flags & FORM_NEW) && callee->name != NAME("super") &&
		   !(found.form->flags & FORM_INEXACT) && is_location(callee) &&
		   is_undecorated(in->scopes->rules, found.form) &&
		   !source_only_declares(found.source)) {
		struct finding *finding =
			bug(in, RULE, call, NULL,
			    "`%s` is a class, so calling it without `new` is a `TypeError`.",
			    quote(in, callee));
		bug_show(finding, found.source, found.form, "it is defined here");
		bug_suggest(in, finding, call->start, call->start, "new ");
	}
}

static bool is_method(struct inspection *in, const struct form *field, struct symbol *member)
{
	*member = symbol_of(in->source, field);
	return member->kind == SYMBOL_FUNCTION
		       ? !form_decorators(member->form)->count && !is_property(member->form) &&
				 !(member->form->flags & FORM_LAMBDA)
		       : member->kind == SYMBOL_UNKNOWN &&
				 words_contain(pitfalls_of(in)->method_names, field->name);
}

/* `name.lower == "a"`, and `self.size > 0`. */
static void check_operand(struct inspection *in, const struct form *operation)
{
	const struct form *field = form_left(operation), *other = form_right(operation);
	struct symbol member;
	if (field->kind != FORM_FIELD || !is_operation(operation, "== < > <= >=") ||
	    (other->kind != FORM_TEXT && other->kind != FORM_NUMBER) ||
	    !is_method(in, field, &member) ||
	    (other->kind == FORM_NUMBER && member.kind != SYMBOL_FUNCTION) ||
	    view_provides_member(in->source->view, in->scopes->language, field->name))
		return;
	struct finding *found =
		bug(in, "correctness/constant-condition", operation, NULL,
		    "`%s` is not called, so this compares the method itself with `%s`.",
		    field->name, quote(in, other));
	bug_show(found, member.source, member.form, "it is defined here");
	bug_suggest(in, found, field->end, field->end, "()");
}

/* `for key, value in table`, which gives the keys alone. */
static void check_loop(struct inspection *in, const struct form *loop)
{
	const struct form *table = form_collection(loop);
	bool is_certain = true;
	const struct core_type *type = in->scopes->rules->passes_receiver &&
						       form_target(loop)->kind == FORM_LIST &&
						       form_target(loop)->count == 2
					       ? core_type_of(in, table, &is_certain)
					       : NULL;
	if (!type || *type->openers != '{' ||
	    !name_fits("k key name", form_last_name(first_of(form_target(loop)))) ||
	    !name_fits("v val value", form_last_name(last_of(form_target(loop)))) ||
	    core_type_may_vary(in, table))
		return;
	struct finding *found =
		bug(in, RULE, table, NULL, "A loop over `%s` gives its keys alone, and no pairs.",
		    quote(in, table));
	found->severity = SEVERITY_MEDIUM;
	bug_suggest(in, found, table->end, table->end, ".items()");
}

/* `super.run()`, where `super` is a function. */
static void check_super(struct inspection *in, const struct form *call)
{
	const struct form *object = form_object(form_callee(call));
	if (in->scopes->rules->passes_receiver && object->name == NAME("super") &&
	    text_starts_with(in->source->code + object->start, "super."))
		bug_suggest(in,
			    bug(in, RULE, call, NULL,
				"`super` is not called, so this does not reach the base's `%s`.",
				form_last_name(call)),
			    object->end, object->end, "()");
}

static void visit(struct inspection *in, const struct form *form)
{
	if (!pitfalls_of(in)->reads_call_nothing || source_is_named_for_tests(in->source))
		return;
	if (form->kind == FORM_CALL) {
		check_super(in, form);
		check_call(in, form);
	} else {
		(form->kind == FORM_EACH ? check_loop : check_operand)(in, form);
	}
}

const struct check check_wrong_callee = {
	.kinds = KIND(FORM_CALL) | KIND(FORM_BINARY) | KIND(FORM_EACH), .visit = visit};
