#include "agents/correctness/name_signs.h"

#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/edits.h"
#include "agents/code/role.h"
#include "agents/correctness/hosts.h"
#include "agents/job/search.h"

#define MAX_FILE_SEARCHES 200
#define MIN_LOCAL_BYTES 5
#define USUAL_LOCALS "callback cb e err error ex item next req res resp response result that"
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

void name_signs_finish(struct inspection *in)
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

struct spelling nearest_name(struct inspection *in, const struct form *name)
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

const struct form *namesake_in(struct source *source, const char *name, const char *function)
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

bool lost_import(struct inspection *in, const struct form *name)
{
	const struct scopes *before =
		in->source->view->tree == TREE_HEAD && is_on_removed_line(in, name->name)
			? source_scopes(source_counterpart(in->source))
			: NULL;
	const struct variable *variable =
		before ? scopes_find(before, before->file, name->name) : NULL;
	return variable && variable->sites && variable->sites->value &&
	       variable->sites->value->kind == FORM_IMPORT;
}

bool is_member_here(struct inspection *in, const struct form *name)
{
	const char *field = arena_format(in->arena, "this.%s", name->name);
	return find_word(in->source->code, source_size(in->source), field);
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
	return (spelling->form && spelling->distance <= 1 &&
		strlen(name->name) >= MIN_LOCAL_BYTES) ||
	       words_contain(USUAL_LOCALS, name->name) ||
	       namesake_in(in->source, name->name, NULL) || is_member_here(in, name) ||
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

/* The project's own class, whose name is only like those of a browser's. */
static bool is_unimported_class(struct inspection *in, const struct form *name)
{
	const struct scoping *rules = in->scopes->rules;
	return rules->declares_exports && in->scopes->is_module && !in->scopes->file->is_open &&
	       isupper((unsigned char)*name->name) && is_dereferenced(in->scopes, name) &&
	       count_name_words(name->name) > 1 &&
	       !words_contain(rules->maybe_provided, name->name) &&
	       patterns_match(rules->maybe_provided, name->name) &&
	       !scopes_find(in->scopes, in->scopes->file, scopes_probed_key(name->name)) &&
	       (source_runs_on_server(in->source) || lost_import(in, name)) &&
	       view_definers(in->source->view, in->scopes->language->family, name->name) &&
	       !source_is_given_global(in->source, name->name);
}

/* `_`, which some programs make a built-in name, in one whose other files import it. */
static bool is_unimported_translator(struct inspection *in, const struct form *name)
{
	return in->scopes->rules->passes_receiver && name->name == NAME("_") &&
	       scopes_is_called(in->scopes, name) && !in->scopes->file->is_open &&
	       !scopes_find(in->scopes, in->scopes->file, NAME("*")) && translator_is_imported(in);
}

/* A file that a function includes may set any variable, but hardly one so like the function's. */
static bool is_hidden_by_inclusion(struct inspection *in, const struct form *name)
{
	const struct form *function = function_around(in, name);
	if (!in->scopes->rules->has_global_functions || !exists(function) ||
	    !scopes_is_private_name(in->scopes, name->name) ||
	    !scopes_inside(in->scopes, function)->is_open || count_word(in, name->name + 1) > 1)
		return false;
	struct spelling spelling = nearest_name(in, name);
	return spelling.form && spelling.distance <= 1 && strlen(name->name) >= MIN_LOCAL_BYTES &&
	       word_is_only_in(in->source, name->name);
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

bool is_surely_missing(struct inspection *in, const struct form *name,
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
	    !(is_variable && lost_declaration(in, name)) && !(is_script && lost_import(in, name)) &&
	    !(is_script && is_stray_value(in, name)) &&
	    !(is_script && is_meant_as_own(in, name, spelling)))
		return false;
	if (is_script)
		return !source_is_given_global(in->source, name->name);
	/* A macro may define what it is given as a symbol. */
	return !strstr(in->source->code, arena_format(in->arena, ":%s", name->name)) &&
	       word_is_only_in(in->source, name->name);
}

bool is_suspect_name(struct inspection *in, const struct form *name)
{
	return is_misplaced_global(in, name) || is_hidden_by_wildcard(in, name) ||
	       is_unimported_class(in, name) || is_unimported_translator(in, name) ||
	       is_hidden_by_inclusion(in, name);
}
