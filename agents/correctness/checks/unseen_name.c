/* Where classes can be reopened, no class is known in full. Yet a bare name in a method is
 * undefined if the class has no library's base, and nothing that knows the class could define the
 * name. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/hosts.h"
#include "agents/correctness/likely_class.h"
#include "agents/correctness/outsiders.h"
#include "agents/correctness/spelling.h"
#include "agents/correctness/traces.h"

#define RULE "correctness/undefined-name"
#define MIN_NEAR_BYTES 6
/* Any other block may be run on another object. */
#define PLAIN_BLOCK_CALLS "each* *.each* *.map *.select *.reject *.times *.synchronize loop"

/* The class of the method that holds a form, if the form runs on that method's object. */
static struct symbol class_around(struct inspection *in, const struct form *form)
{
	const struct form *function = function_around(in, form);
	for (; function->flags & FORM_ARROW; function = function_around(in, function))
		if (!call_fits(PLAIN_BLOCK_CALLS, parent_of(in, function)))
			return UNKNOWN_SYMBOL;
	const struct region *home = exists(function) ? scopes_around(in->scopes, function) : NULL;
	return home && (!(home->form->flags & FORM_MIXIN) || function->flags & FORM_STATIC)
		       ? symbol_of_region(in->source, home)
		       : UNKNOWN_SYMBOL;
}

static bool has_plain_ancestry(struct symbol class)
{
	auto_vec symbols classes = {0};
	if (class_ancestry(class, &classes) & CLASS_HAS_UNKNOWN_BASE)
		return false;
	bool is_open = false;
	vec_each (ancestor, &classes)
		is_open |= scopes_inside(source_scopes(ancestor->source), ancestor->form)->is_open;
	vec_each (ancestor, &classes) {
		const struct scopes *scopes = source_scopes(ancestor->source);
		const char *text = source_text(ancestor->source);
		/* A macro's names are found as symbols, unless it builds them from parts. */
		if (text_has_word(text, scopes->rules->catch_all_members) ||
		    (is_open &&
		     (strstr(text, "_#{") || strstr(text, "}_") || strstr(text, "prefix:"))) ||
		    words_contain(scopes->rules->builtins, ancestor->form->name))
			return false;
	}
	return true;
}

/* A class of a library that is only added to is not made here. */
static bool is_homemade(struct inspection *in, struct symbol class)
{
	return class.kind == SYMBOL_CLASS &&
	       (class.form->flags & FORM_MIXIN
			? !class_gaps(class)
			: class_find(class, name_of(in->does->constructor), true).kind ==
				  SYMBOL_FUNCTION) &&
	       !path_folder_among(in->source->path, "initializers core_ext patches") &&
	       has_plain_ancestry(class);
}

static bool declares(struct inspection *in, const struct form *form, const void *name)
{
	return (form->kind == FORM_ASSIGN || form->kind == FORM_PARAMETER) &&
	       form_target(form)->kind == FORM_NAME && form_target(form)->name == name;
}

static bool is_unbound(struct inspection *in, const struct form *form, const void *context)
{
	const struct form *name = context;
	return form->kind == FORM_NAME && form->name == name->name &&
	       !scopes_variable(in->scopes, form) &&
	       function_around(in, form) != function_around(in, name);
}

struct stray {
	const struct form *name, *method;
};

static bool is_unbound_outside(struct inspection *in, const struct form *form, const void *context)
{
	const struct stray *stray = context;
	return !form_holds(stray->method, form) && is_unbound(in, form, stray->name);
}

/* Another method of the class has a variable of that name, and no method is so named. A library's
 * base may have any short name, such as `params`. */
static bool is_other_methods_variable(struct inspection *in, const struct form *name,
				      struct symbol class)
{
	return class.kind == SYMBOL_CLASS && !scopes_is_called(in->scopes, name) &&
	       source_size(in->source) <= MAX_SEARCHED_BYTES &&
	       exists(find_form(in, class.form, declares, name->name)) &&
	       !exists(find_form(in, class.form, is_unbound, name)) &&
	       (is_compound_name(name->name) || has_plain_ancestry(class)) &&
	       !name_may_be_method(in->source, name->name);
}

static bool is_unread(struct inspection *in, const struct form *form, const void *name)
{
	const struct form *target = form_target(form);
	const struct variable *variable =
		(form->kind == FORM_ASSIGN || form->kind == FORM_PARAMETER) &&
				target->kind == FORM_NAME &&
				!(form->flags & (FORM_TAKES_BLOCK | FORM_REST)) &&
				(name ? target->name == name
				      : *target->name != '_' && form->kind == FORM_ASSIGN)
			? scopes_variable(in->scopes, target)
			: NULL;
	auto_vec form_list reads = {0};
	return variable && variable->site_count == 1 && variable_reads(in, variable, &reads) &&
	       !reads.len;
}

/* It stands in the place of a variable that nothing reads: one with nearly its name, or any, if
 * another method has a variable with its very name. */
static bool displaces_variable(struct inspection *in, const struct form *name,
			       const struct spelling *spelling)
{
	const struct form *method = function_around(in, name), *file = source_form(in->source);
	while (method->flags & FORM_ARROW && exists(function_around(in, method)))
		method = function_around(in, method);
	bool is_near = spelling->nearest && spelling->form && spelling->distance <= 1 &&
		       form_holds(method, spelling->form) && *spelling->nearest != '_';
	return exists(method) && !scopes_is_called(in->scopes, name) &&
	       source_size(in->source) <= MAX_SEARCHED_BYTES &&
	       !form_mentions(in, method, "super") &&
	       exists(find_form(in, method, is_unread, is_near ? spelling->nearest : NULL)) &&
	       (is_near || exists(find_form(in, file, declares, name->name))) &&
	       !words_contain(in->runtime->framework_names, name->name) &&
	       !exists(find_form(in, file, is_unbound_outside, &(struct stray){name, method})) &&
	       !name_may_be_method(in->source, name->name);
}

static bool is_own_variable(struct inspection *in, const struct form *name,
			    const struct spelling *spelling)
{
	return spelling->form && spelling->form->kind != FORM_FUNCTION &&
	       spelling->source == in->source && !scopes_is_called(in->scopes, name) &&
	       text_starts_with(name->name, spelling->nearest) &&
	       !words_contain(in->runtime->framework_names, name->name);
}

static void visit(struct inspection *in, const struct form *name)
{
	if (!in->scopes->rules->reopens_classes || name->flags & FORM_IMPLIED ||
	    scopes_variable(in->scopes, name) || !symbol_of(in->source, name).is_unseen ||
	    bugs_have(in->bugs, RULE, name->line) || failure_is_expected(in, name, name->name))
		return;
	struct spelling spelling = {.name = name->name};
	if (islower((unsigned char)name->name[*name->name == '_'])) {
		struct symbol class = class_around(in, name);
		spelling_offer_members(&spelling, class);
		for (const struct region *region = scopes_around(in->scopes, name);
		     region->kind == REGION_FUNCTION; region = region->parent)
			spelling_offer_region(&spelling, in->source, region);
		/* A library's method is seldom so like one of the project's names. */
		bool is_near = spelling.nearest && spelling.distance <= 1 &&
			       strlen(name->name) >= MIN_NEAR_BYTES &&
			       !strpbrk(name->name, "0123456789?!") &&
			       !strpbrk(spelling.nearest, "?!=@") &&
			       name->name[*name->name == '_'] == spelling.nearest[0] &&
			       (strchr(name->name, '_') || !spelling.distance ||
				is_own_variable(in, name, &spelling) ||
				!(text_starts_with(name->name, spelling.nearest) ||
				  text_starts_with(spelling.nearest, name->name))) &&
			       count_word(in, name->name) == 1;
		if (!is_other_methods_variable(in, name, class) &&
		    !displaces_variable(in, name, &spelling) &&
		    (!(is_homemade(in, class) ||
		       (is_near && word_is_only_in(in->source, name->name))) ||
		     name_has_trace(in->source, name->name) ||
		     (!is_near && outsider_may_give_method(in, name, class))))
			return;
	} else {
		/* A misspelt error of the language's own. */
		spelling_offer_words(&spelling, in->runtime->common_constants);
		if (spelling.distance != 1 || !text_ends_with(spelling.nearest, "Error") ||
		    view_definers(in->source->view, in->scopes->language->family, name->name) ||
		    !word_is_only_in(in->source, name->name))
			return;
	}
	/* Last, since it may read all of the product. */
	if (host_may_supply(in, name) || source_is_test(in->source))
		return;
	struct finding *found = bug(in, RULE, name, name->name,
				    "Nothing in the repository defines `%s` here, so this line %s.",
				    name->name, in->runtime->on_undefined_name);
	found->severity = SEVERITY_MEDIUM;
	bug_spell(in, found, name, &spelling);
}

const struct check check_unseen_name = {.kinds = KIND(FORM_NAME), .visit = visit};
