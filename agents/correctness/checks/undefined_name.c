/* A name that no scope, import or built-in defines. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "agents/correctness/hosts.h"
#include "agents/correctness/name_signs.h"
#include "agents/correctness/outsiders.h"

#define RULE "correctness/undefined-name"

/* `isset($a)` is an answer in advance when nothing in the function can set `$a`. */
static bool is_probed_in_vain(struct inspection *in, const struct form *name)
{
	const struct region *region =
		region_enclosing(scopes_around(in->scopes, name), REGION_FUNCTION);
	if (!region || region->is_open || region->form->flags & FORM_ARROW ||
	    !scopes_is_private_name(in->scopes, name->name))
		return false;
	const struct variable *probed = scopes_find(in->scopes, region,
						    scopes_probed_key(name->name)),
			      *passed = scopes_find(in->scopes, region,
						    scopes_passed_key(name->name));
	/* Any other call may take it by reference. */
	for (const struct binding_site *site = passed ? passed->sites : NULL; site;
	     site = site->next)
		if (!words_contain(in->scopes->rules->probes, callee_title(in, site->form)))
			return false;
	return probed && probed->sites->form == name;
}

/* One import mends a whole file, but each function needs its own variables. */
static const char *subject_of(struct inspection *in, const struct form *name)
{
	const char *function = function_around(in, name)->name;
	return function && scopes_is_private_name(in->scopes, name->name)
		       ? scopes_method_key(function, name->name)
		       : name->name;
}

static bool may_be_page_library(struct inspection *in, const struct form *name)
{
	bool is_served = !in->scopes->is_strict &&
			 path_folder_among(in->source->path, "assets static public");
	return in->scopes->rules->declares_exports &&
	       (is_dereferenced(in->scopes, name) || is_served) &&
	       (is_served || text_has_word(in->source->code, "document window")) &&
	       !view_definers(in->source->view, in->scopes->language->family, name->name) &&
	       (isupper((unsigned char)*name->name) || !word_is_only_in(in->source, name->name));
}

static void report(struct inspection *in, const struct form *name, const struct spelling *spelling,
		   bool is_certain)
{
	const struct runtime *runtime = in->runtime;
	bool is_local =
		runtime->on_undefined_variable && scopes_is_private_name(in->scopes, name->name);
	bool is_idle = is_idle_annotation(in, name);
	struct finding *found =
		bug(in, RULE, name, subject_of(in, name), "%s, so this line %s.",
		    arena_format(in->arena,
				 is_certain ? "`%s` is not defined here"
					    : "Nothing in the repository defines `%s` here",
				 name->name),
		    is_idle    ? "has an annotation that no tool can resolve"
		    : is_local ? runtime->on_undefined_variable
			       : runtime->on_undefined_name);
	found->severity = is_idle ? SEVERITY_LOW : is_certain ? found->severity : SEVERITY_MEDIUM;
	bug_has_one_cause(found);
	const struct region *class =
		region_enclosing(scopes_around(in->scopes, name), REGION_CLASS);
	const struct variable *member = class ? scopes_find(in->scopes, class, name->name) : NULL;
	const struct form *namesake = namesake_in(in->source, name->name, NULL);
	/* A page may load a library by a tag of its own. */
	if (!namesake && !lost_import(in, name) && !is_member_here(in, name) &&
	    (!spelling->nearest || *spelling->nearest != name->name[strspn(name->name, "_")] ||
	     strlen(name->name) <= strlen("io")) &&
	    may_be_page_library(in, name))
		found->severity = SEVERITY_LOW;
	/* A runner's set-up may provide anything. */
	if (!namesake && !spelling->nearest && in->scopes->rules->test_globals &&
	    (name_has_word(path_name(in->source->path), "jest vitest mocha") ||
	     source_is_test(in->source)))
		found->severity = SEVERITY_LOW;
	/* A class that is loaded already is found in any case. */
	if (in->scopes->rules->functions_ignore_case && !is_local && spelling->nearest &&
	    !strcasecmp(spelling->nearest, name->name))
		found->severity = SEVERITY_LOW;
	if (member && member->sites)
		bug_show(found, in->source, member->sites->form,
			 "a member, which needs its object");
	else if (namesake)
		bug_show(found, in->source, namesake, "this `%s` is in another scope", name->name);
	if (!spelling->distance || (!member && !namesake))
		bug_spell(in, found, name, spelling);
}

static bool has_other_definer(struct inspection *in, const char *name, const struct source *home)
{
	const struct definer *definer =
		view_definers(in->source->view, in->scopes->language->family, name);
	return definer && (definer->next || definer->source != home);
}

/* The language's own functions have no capitals. Failing those, it is a long name that is
 * otherwise only called on an object. */
static bool is_no_builtin_function(struct inspection *in, const struct form *name)
{
	const char *code = in->source->code, *end = code + source_size(in->source);
	unsigned on_object = 0, bare = 0;
	if (strpbrk(name->name, CAPITALS))
		return true;
	for (const char *at = code; (at = find_word(at, (size_t)(end - at), name->name)); at++)
		if (at > code && at[strlen(name->name)] == '(')
			++*(strchr(">:", at[-1]) ? &on_object : &bare);
	/* One of the bare ones is its definition. */
	return on_object && bare <= 2 && count_name_words(name->name) > 1 &&
	       !patterns_match(in->runtime->function_families, name->name) &&
	       word_is_only_in(in->source, name->name);
}

/* Where extensions may define any function or constant: one that is a variable but for its sigil,
 * or a method but for its object. */
static bool check_forgotten_part(struct inspection *in, const struct form *name)
{
	const struct form *parent = scopes_parent(in->scopes, name);
	const struct region *around = scopes_around(in->scopes, name),
			    *function = region_enclosing(around, REGION_FUNCTION);
	if (!in->scopes->rules->has_global_functions || !function || name->flags & FORM_QUALIFIED ||
	    !islower((unsigned char)*name->name) || parent->kind == FORM_IMPORT ||
	    (form_object(parent) == name &&
	     !text_starts_with(in->source->code + name->end, "->")) ||
	    text_starts_with(in->source->code + name->start - 2, "${") ||
	    parent->flags & FORM_NEW || !form_holds(form_body(function->form), name))
		return false;
	const char *right = name_of(
		arena_format(in->arena, "%s%s", in->scopes->rules->local_initials, name->name));
	const struct variable *meant = scopes_find(in->scopes, function, right);
	struct source *home = in->source;
	if (scopes_is_called(in->scopes, name)) {
		const struct region *class = region_enclosing(around, REGION_CLASS);
		struct symbol method =
			class && is_no_builtin_function(in, name)
				? class_find(symbol_of_region(in->source, class), name->name, true)
				: UNKNOWN_SYMBOL;
		meant = method.kind == SYMBOL_FUNCTION ? method.variable : NULL;
		home = method.source;
		if (!meant || meant->sites->form == function->form ||
		    has_other_definer(in, name->name, home))
			return false;
		right = arena_format(in->arena, "%s%s",
				     meant->sites->form->flags & FORM_STATIC ? "self::" : "$this->",
				     name->name);
	}
	if (meant && meant->sites)
		report(in, name, &(struct spelling){name->name, right, 0, home, meant->sites->form},
		       true);
	return meant;
}

/* A test suite loads its own classes in its own way. */
static bool names_test_class(struct inspection *in, const struct form *name)
{
	const char *file =
		arena_format(in->arena, "%s.%s", name->name, path_extension(in->source->path));
	const struct source_link *link =
		in->scopes->rules->finds_classes ? view_named(in->source->view, file) : NULL;
	while (link && !source_is_in_test_suite(link->source))
		link = link->next;
	return link;
}

/* Where a bare name may be a method, and the class is known in full. */
static bool may_be_outside_method(struct inspection *in, const struct form *name,
				  const struct spelling *spelling)
{
	return in->scopes->rules->reopens_classes && !spelling->nearest &&
	       scopes_is_private_name(in->scopes, name->name) &&
	       !namesake_in(in->source, name->name, NULL) &&
	       outsider_may_give_method(
		       in, name,
		       symbol_of_region(
			       in->source,
			       region_enclosing(scopes_around(in->scopes, name), REGION_CLASS)));
}

static void check_receiver(struct inspection *in, const struct form *name)
{
	const struct form *method = function_around(in, name);
	if (in->scopes->rules->has_global_functions &&
	    text_starts_with(in->source->code + name->start, "this->"))
		report(in, name, &(struct spelling){.name = name->name, .nearest = "$this"}, true);
	if (in->scopes->rules->has_global_functions && in->source->code[name->start] == '$' &&
	    method->flags & FORM_STATIC && !(method->flags & FORM_LAMBDA) &&
	    !failure_is_expected(in, name, "$this"))
		bug_show(bug(in, RULE, name, subject_of(in, name),
			     "A static method has no `$this`, so this line %s.",
			     in->runtime->on_undefined_name),
			 in->source, method, "the method");
}

static void visit(struct inspection *in, const struct form *name)
{
	if (name->name == NAME("this"))
		check_receiver(in, name);
	/* The grammar may read `await (a).b()` as a call of that name. */
	if (name->name == NAME("await"))
		return;
	if (!in->runtime->on_undefined_name || name->flags & FORM_IMPLIED ||
	    scopes_variable(in->scopes, name))
		return;
	/* Only in a module does an assignment fail to make the variable. */
	const struct form *parent = scopes_parent(in->scopes, name);
	if (scopes_is_written(in->scopes, name) &&
	    (in->does->assignment_declares || parent->flags & (FORM_DECLARES | FORM_EXPORT) ||
	     form_target(parent) != name))
		return;
	/* The grammar reads `(int) $a = b` as an assignment to the cast. */
	if (in->scopes->rules->index_declares &&
	    text_starts_with(in->source->code + name->end, " = "))
		return;
	struct symbol symbol = symbol_of(in->source, name);
	if (symbol.kind == SYMBOL_UNKNOWN && check_forgotten_part(in, name))
		return;
	bool is_certain = symbol.kind == SYMBOL_UNDEFINED;
	bool is_probed = symbol.kind == SYMBOL_UNKNOWN && is_probed_in_vain(in, name);
	bool is_suspect =
		symbol.kind == SYMBOL_UNKNOWN && !symbol.is_unseen && is_suspect_name(in, name);
	if ((!is_certain && !is_probed && !is_suspect && !symbol.is_unseen) ||
	    failure_is_expected(in, name, NULL))
		return;
	struct spelling spelling = nearest_name(in, name);
	if (is_probed) {
		struct finding *found = bug(in, RULE, name, subject_of(in, name),
					    "Nothing in this function sets `%s`, so this test "
					    "always has the same outcome.",
					    name->name);
		found->severity = SEVERITY_MEDIUM;
		bug_has_one_cause(found);
		bug_show(found, in->source, namesake_in(in->source, name->name, NULL),
			 "this `%s` is in another scope", name->name);
		bug_spell(in, found, name, &spelling);
	} else if ((is_certain || is_suspect || is_surely_missing(in, name, &spelling)) &&
		   !is_vouched_for(in, name) && !names_test_class(in, name) &&
		   !host_may_supply(in, name) && !is_global_by_habit(in, name) &&
		   !(is_certain && may_be_outside_method(in, name, &spelling))) {
		report(in, name, &spelling, is_certain);
	}
}

const struct check check_undefined_name = {.kinds = KIND(FORM_NAME),
					   .visit = visit,
					   .visits_untouched = true,
					   .finish = name_signs_finish};
