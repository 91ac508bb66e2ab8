/* A name that no scope, import or built-in defines. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/edits.h"
#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "agents/correctness/hosts.h"
#include "agents/correctness/outsiders.h"
#include "agents/correctness/spelling.h"
#include "agents/job/search.h"

#define RULE "correctness/undefined-name"
#define MAX_HABIT_FILES 4
#define MAX_HABIT_SCANS 50
#define MAX_FILE_SEARCHES 200
#define MIN_LOCAL_BYTES 5
#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LOOK_LOCAL "self parent top event location history origin open close screen clients"

struct progress {
	unsigned searches;
	bool knows_removed_words;
	struct map removed_words;
};

static struct progress *progress_of(struct inspection *in)
{
	return in->state = in->state ? in->state : arena_alloc(in->arena, sizeof(struct progress));
}

static void finish(struct inspection *in)
{
	if (in->state)
		map_release(&progress_of(in)->removed_words);
}

static bool may_search_file(struct inspection *in)
{
	return ++progress_of(in)->searches <= MAX_FILE_SEARCHES;
}

static bool is_on_removed_line(struct inspection *in, const char *name)
{
	struct progress *progress = progress_of(in);
	if (!progress->knows_removed_words && source_counterpart(in->source))
		edits_add_words(&progress->removed_words, source_counterpart(in->source));
	progress->knows_removed_words = true;
	name += strspn(name, "$");
	return map_find(&progress->removed_words, name, strlen(name));
}

static struct spelling nearest_name(struct inspection *in, const struct form *name)
{
	struct spelling spelling = {.name = name->name};
	const struct scoping *rules = in->scopes->rules;
	bool is_private_name = scopes_is_private_name(in->scopes, name->name),
	     is_private = is_private_name && !rules->methods_see_members;
	for (const struct region *region = scopes_around(in->scopes, name); region;
	     region = region->parent) {
		if (region->kind != REGION_CLASS)
			spelling_offer_region(&spelling, in->source, region);
		else if (rules->methods_see_members)
			spelling_offer_members(&spelling, symbol_of_region(in->source, region));
		if (is_private && region->kind == REGION_FUNCTION &&
		    !(region->form->flags & FORM_ARROW))
			break;
	}
	spelling_offer_words(&spelling, rules->builtins);
	/* Constants come from anywhere, so the file's own words stand in for them. */
	if (!spelling.nearest && rules->reopens_classes && !is_private_name &&
	    may_search_file(in)) {
		spelling_offer_words(&spelling, in->runtime->common_constants);
		tokens_each (token, source_tokens(in->source))
			if (token->kind == TOKEN_NAME && *token->text == *name->name)
				spelling_offer(&spelling, name_of_bytes(token->text, token->len),
					       NULL, NULL);
	}
	return spelling;
}

struct namesake_search {
	const struct scopes *scopes;
	const char *name, *function;
	const struct form *found;
};

static bool find_namesake(const struct form *form, void *context)
{
	struct namesake_search *search = context;
	const struct region *region =
		form->kind == FORM_NONE ? NULL : scopes_inside(search->scopes, form);
	const struct variable *variable =
		region && region->kind != REGION_CLASS
			? scopes_find(search->scopes, region, search->name)
			: NULL;
	const struct region *function = region_enclosing(region, REGION_FUNCTION);
	if (variable && variable->sites && !search->found &&
	    (!search->function || (function && function->form->name == search->function)))
		search->found = variable->sites->form;
	return !search->found;
}

/* A variable of that name in the file, or with `function`, in a function of that name. */
static const struct form *namesake_in(struct source *source, const char *name, const char *function)
{
	struct namesake_search search = {source ? source_scopes(source) : NULL, name, function,
					 NULL};
	if (search.scopes)
		form_walk(source_form(source), find_namesake, &search);
	return search.found;
}

/* Whether the change took the name's declaration out of this very function. */
static bool lost_declaration(struct inspection *in, const struct form *name)
{
	const struct region *region = scopes_around(in->scopes, name);
	while (region && (region->kind != REGION_FUNCTION || region->form->flags & FORM_LAMBDA))
		region = region->parent;
	return region && in->source->view->tree == TREE_HEAD &&
	       is_on_removed_line(in, name->name) &&
	       namesake_in(source_counterpart(in->source), name->name, region->form->name);
}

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
	if (!namesake &&
	    (!spelling->nearest || *spelling->nearest != *name->name ||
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

/* Whether it stands where `variable` was just tested, as in `opts && opt[:a]`. */
static bool is_guarded_by(struct inspection *in, const struct form *name, const char *variable)
{
	for (const struct form *form = name; form != form_none() && form->kind != FORM_FUNCTION;
	     form = scopes_parent(in->scopes, form)) {
		const struct form *test = form->kind == FORM_AND  ? form_left(form)
					  : form->kind == FORM_IF ? form_condition(form)
								  : form_none();
		if (test->kind == FORM_NAME && text_equal(test->name, variable))
			return true;
	}
	return false;
}

/* A bare name that could be an inherited method, but reads as a variable of this function. */
static bool is_meant_as_local(struct inspection *in, const struct form *name,
			      const struct spelling *spelling)
{
	const struct form *handler = name;
	while (handler != form_none() && handler->kind != FORM_HANDLER)
		handler = scopes_parent(in->scopes, handler);
	bool is_error = handler != form_none() && words_contain("e ex exc err", name->name);
	bool is_near = spelling->form && spelling->form->kind != FORM_FUNCTION &&
		       spelling->distance == 1 && !strpbrk(name->name, "0123456789?!") &&
		       scopes_is_private_name(in->scopes, spelling->nearest) &&
		       !strstr(name->name, spelling->nearest);
	/* A singular may well be a method, so it needs a second sign. */
	if (is_near && strstr(spelling->nearest, name->name))
		is_near = count_word(in, name->name) == 1 &&
			  is_guarded_by(in, name, spelling->nearest);
	else if (is_near)
		is_near = strlen(name->name) >= MIN_LOCAL_BYTES &&
			  form_holds(function_around(in, name), spelling->form);
	return (is_error || is_near) &&
	       !view_definers(in->source->view, in->scopes->language->family, name->name) &&
	       !source_is_test(in->source);
}

/* A class with no import is looked for in the file's own namespace, and nowhere else. */
static bool is_missing_from_namespace(struct inspection *in, const struct form *name)
{
	const struct form *parent = scopes_parent(in->scopes, name);
	bool loads = (parent->kind == FORM_FIELD && parent->name != NAME("class")) ||
		     (parent->flags & FORM_NEW && form_callee(parent) == name);
	const char *namespace = in->scopes->namespace;
	return in->scopes->rules->has_global_functions && namespace && *namespace && loads &&
	       isupper((unsigned char)*name->name) && !(name->flags & FORM_QUALIFIED) &&
	       !find_word(in->source->code, source_size(in->source), "class_alias") &&
	       !view_named(in->source->view, arena_format(in->arena, "%s.%s", name->name,
							  path_extension(in->source->path))) &&
	       !source_is_test(in->source);
}

struct other_search {
	const struct source *home;
	const char *name;
	bool found;
};

static bool is_other(struct source *source, void *context)
{
	const struct other_search *search = context;
	return !search->found && source != search->home;
}

static void find_mention(struct source *source, const char *text, void *context)
{
	struct other_search *search = context;
	search->found |= find_word(text, source_size(source), search->name) != NULL;
}

static bool is_named_elsewhere(struct inspection *in, const struct form *name)
{
	struct other_search search = {in->source, name->name, false};
	view_search_name(in->source->view, name->name, is_other, find_mention, &search);
	return search.found;
}

/* A library is called or has members, and a page's own value is named by whatever writes the page.
 * So a plain value that no other file names comes from nowhere. */
static bool is_stray_value(struct inspection *in, const struct form *name)
{
	if (!islower((unsigned char)*name->name) || is_dereferenced(in->scopes, name) ||
	    function_around(in, name)->kind == FORM_NONE || source_is_test(in->source) ||
	    strstr(in->source->code, arena_format(in->arena, "%s.", name->name)) ||
	    !may_search_file(in))
		return false;
	return !is_named_elsewhere(in, name);
}

/* A page's global is seldom also a variable or a method of this file, or so like one in scope. */
static bool is_meant_as_own(struct inspection *in, const struct form *name,
			    const struct spelling *spelling)
{
	if (!islower((unsigned char)*name->name) || !exists(function_around(in, name)) ||
	    !may_search_file(in) || source_is_test(in->source))
		return false;
	const char *code = in->source->code;
	return (spelling->form && spelling->distance <= 1 &&
		strlen(name->name) >= MIN_LOCAL_BYTES) ||
	       namesake_in(in->source, name->name, NULL) ||
	       strstr(code, arena_format(in->arena, "this.%s(", name->name)) ||
	       (count_word(in, name->name) == 1 && strpbrk(name->name, CAPITALS "_") &&
		!is_named_elsewhere(in, name));
}

/* A browser's global in a server's code, or `self` where other functions make it their `this`. */
static bool is_misplaced_global(struct inspection *in, const struct form *name)
{
	const struct scoping *rules = in->scopes->rules;
	if (!rules->declares_exports || !words_contain(LOOK_LOCAL, name->name) ||
	    scopes_find(in->scopes, in->scopes->file, scopes_probed_key(name->name)) ||
	    in->scopes->file->is_open || !exists(function_around(in, name)) ||
	    !may_search_file(in) || source_is_test(in->source))
		return false;
	return name->name == NAME("self") ? strstr(in->source->code, "self = this") &&
						    is_dereferenced(in->scopes, name)
					  : source_runs_on_server(in->source);
}

/* A library's wildcard import may bring any name, but hardly one that is a variable here. */
static bool is_hidden_by_wildcard(struct inspection *in, const struct form *name)
{
	const struct scoping *rules = in->scopes->rules;
	if (!rules->passes_receiver || !islower((unsigned char)*name->name) ||
	    !(in->scopes->file->is_open || scopes_find(in->scopes, in->scopes->file, NAME("*"))) ||
	    scopes_is_called(in->scopes, name) || !exists(function_around(in, name)) ||
	    parent_of(in, name)->kind == FORM_IMPORT || !may_search_file(in))
		return false;
	struct spelling spelling = nearest_name(in, name);
	return (name->name == NAME("self") || lost_declaration(in, name) ||
		(spelling.form && spelling.distance <= 1 && strlen(name->name) >= MIN_LOCAL_BYTES &&
		 form_holds(function_around(in, name), spelling.form)) ||
		(namesake_in(in->source, name->name, NULL) &&
		 !is_dereferenced(in->scopes, name))) &&
	       !source_is_given_global(in->source, name->name);
}

/* With the page's scripts or an unknown base, any name may exist. So a second sign is needed. */
static bool is_surely_missing(struct inspection *in, const struct form *name,
			      const struct spelling *spelling)
{
	bool is_script = in->scopes->rules->declares_exports;
	bool is_variable = is_script || (scopes_is_private_name(in->scopes, name->name) &&
					 !scopes_is_called(in->scopes, name));
	if (is_missing_from_namespace(in, name) ||
	    (is_variable && in->scopes->rules->methods_see_members &&
	     is_meant_as_local(in, name, spelling)))
		return true;
	if (!spelling_is_slip(spelling, in->source) &&
	    !(is_variable && lost_declaration(in, name)) &&
	    !(is_script && is_stray_value(in, name)) &&
	    !(is_script && is_meant_as_own(in, name, spelling)))
		return false;
	if (is_script)
		return !source_is_given_global(in->source, name->name);
	/* A macro may define what it is given as a symbol. */
	return !strstr(in->source->code, arena_format(in->arena, ":%s", name->name)) &&
	       word_is_only_in(in->source, name->name);
}

struct habit_search {
	struct source *source;
	const char *name;
	sources others;
	unsigned neighbours; /* how many of them are in its folder */
	bool is_used;
};

static bool is_neighbour(const struct habit_search *search, const struct source *source)
{
	return text_equal(source_folder(source), source_folder(search->source));
}

static bool is_unchanged_relative(struct source *source, void *context)
{
	struct habit_search *search = context;
	size_t taken = is_neighbour(search, source) ? search->neighbours
						    : search->others.len - search->neighbours;
	return taken < MAX_HABIT_FILES && source != search->source &&
	       (!source_change(source) || !source->view->index->base.count) &&
	       source_is(source, source_language(search->source)->family);
}

static void note_mention(struct source *source, const char *text, void *context)
{
	struct habit_search *search = context;
	if (!is_unchanged_relative(source, search) ||
	    !find_word(text, source_size(source), search->name))
		return;
	vec_push(&search->others, source);
	search->neighbours += is_neighbour(search, source);
}

static bool find_free_use(const struct form *form, void *context)
{
	struct habit_search *search = context;
	search->is_used |= form->kind == FORM_NAME && form->name == search->name &&
			   symbol_of(search->source, form).kind == SYMBOL_UNDEFINED;
	return !search->is_used;
}

/* Files that the change leaves alone get by with no definition either, so something provides it. A
 * review of a whole tree takes any other files. */
static bool is_global_by_habit(struct inspection *in, const struct form *name)
{
	struct view *view = in->source->view;
	const char *key = arena_format(in->arena, "habit:%d:%s:%s", in->scopes->language->family,
				       name->name, source_folder(in->source));
	uintptr_t scans = (uintptr_t)map_get(&view->memo, "habit:");
	if (!map_get(&view->memo, key) && scans < MAX_HABIT_SCANS &&
	    !scopes_is_private_name(in->scopes, name->name)) {
		struct habit_search search = {.source = in->source, .name = name->name};
		size_t users = 0;
		view_search_name(view, name->name, is_unchanged_relative, note_mention, &search);
		vec_each (other, &search.others) {
			search.source = *other;
			search.is_used = false;
			if (source_scopes(*other))
				form_walk(source_form(*other), find_free_use, &search);
			users += search.is_used;
		}
		map_put(&view->memo, "habit:", (void *)(scans + 1));
		map_put(&view->memo, key, users > 1 ? "yes" : "no");
		vec_release(&search.others);
	}
	return text_equal(map_get(&view->memo, key), "yes");
}

static bool has_other_definer(struct inspection *in, const char *name, const struct source *home)
{
	const struct definer *definer =
		view_definers(in->source->view, in->scopes->language->family, name);
	return definer && (definer->next || definer->source != home);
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
		/* The language's own functions have no capitals. */
		struct symbol method =
			class && strpbrk(name->name, CAPITALS)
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
	bool is_suspect = symbol.kind == SYMBOL_UNKNOWN && !symbol.is_unseen &&
			  (is_misplaced_global(in, name) || is_hidden_by_wildcard(in, name));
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

const struct check check_undefined_name = {
	.kinds = KIND(FORM_NAME), .visit = visit, .visits_untouched = true, .finish = finish};
