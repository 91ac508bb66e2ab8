/* The members and ancestors of classes. */
#include <ctype.h>

#include "agents/code/decorators.h"
#include "agents/code/definers.h"
#include "agents/code/lookup.h"
#include "agents/code/role.h"

#define MAX_ANCESTORS 64
#define MAX_SUBTYPE_FILES 32

struct ancestry {
	symbols *classes;
	size_t first;
	size_t certain; /* how many come before the first unknown base */
	unsigned gaps;
	const char *sought; /* a member, or NULL */
	bool library_has_it;
};

bool is_undecorated(const struct scoping *rules, const struct form *definition)
{
	form_each_item (decorator, form_decorators(definition)) {
		const char *name = form_last_name(decorator);
		if (!name || !words_contain(rules->plain_decorators, name))
			return false;
	}
	return true;
}

/* Whether `path_part` is the name in snake case. */
static bool is_named_after(const char *path_part, const char *name)
{
	for (; *path_part && (*path_part == '_' || *path_part == tolower((unsigned char)*name));
	     path_part++)
		name += *path_part != '_';
	return !*path_part && !*name;
}

/* One that is not in a file of its own name may be adding to a library's. */
static bool is_at_home(struct source *source, const char *class)
{
	return is_named_after(source_stem(source), class) &&
	       !path_folder_among(source->path, "initializers core_ext patches");
}

static bool may_be_reopened(struct symbol class, enum family family)
{
	const struct definer *definer = view_definers(class.source->view, family, class.form->name);
	return !is_at_home(class.source, class.form->name) ||
	       view_assigns_constant(class.source->view, family, class.form->name) ||
	       (definer && (definer->next || definer->source != class.source));
}

static bool is_open(struct symbol class, const struct scopes *scopes)
{
	const struct scoping *rules = scopes->rules;
	const struct region *region = scopes_inside(scopes, class.form);
	const char *cursor = rules->catch_all_members ? rules->catch_all_members : "", *word = NULL;
	for (size_t len; (len = words_next(&cursor, &word));)
		if (scopes_find(scopes, region,
				scopes_function_key(scopes, name_of_bytes(word, len))))
			return true;
	const struct variable *declared =
		scopes_find(scopes, scopes_around(scopes, class.form), class.form->name);
	/* A stub of compiled code often lists only what its authors needed. */
	const char *stub = source_conventions(class.source)->interface_suffix;
	return region->is_open || decorators_may_add_members(class) ||
	       (stub && rules->passes_receiver && text_ends_with(class.source->path, stub)) ||
	       (declared && declared->site_count > 1) ||
	       (rules->reopens_classes && (words_contain(rules->builtins, class.form->name) ||
					   class.form->flags & FORM_QUALIFIED ||
					   may_be_reopened(class, scopes->language->family)));
}

static bool find_definition(const struct form *form, void *context)
{
	struct symbol *class = context;
	if (form->kind == FORM_CLASS && form->name == class->name)
		class->form = form;
	return !class->form && form->kind != FORM_FUNCTION;
}

/* Many files open the `Shop` of `Shop::Base`, so the class is known by its place: shop/base.rb. */
static struct symbol find_by_path(struct source *source, const struct form *base)
{
	const char *outer = form_last_name(form_object(base));
	struct symbol class = {.kind = SYMBOL_CLASS, .name = base->name};
	auto_vec sources files = {0};
	if (outer)
		source_find_name(source, source_language(source)->family, outer, base->name,
				 &files);
	if (files.len != 1 || !is_at_home(files.items[0], base->name) ||
	    !is_named_after(path_name(source_folder(files.items[0])), outer) ||
	    !source_scopes(files.items[0]))
		return UNKNOWN_SYMBOL;
	class.source = files.items[0];
	form_walk(source_form(class.source), find_definition, &class);
	return class.form ? class : UNKNOWN_SYMBOL;
}

const struct library_base *library_base_of(struct source *source, struct symbol base)
{
	const struct scoping *rules = source_scopes(source)->rules;
	/* Where classes are found by name alone, one that is not found is the language's own. */
	bool is_named = base.kind == SYMBOL_LIBRARY || base.kind == SYMBOL_BUILTIN ||
			(rules->finds_classes && base.is_unseen);
	for (const struct library_base *known = rules->library_bases;
	     is_named && base.name && known && known->names; known++)
		if (patterns_match(known->names, base.name))
			return known;
	return NULL;
}

static void add_ancestors(struct ancestry *ancestry, struct symbol class);

static void add_bases(struct ancestry *ancestry, struct source *source, const struct form *bases)
{
	const struct scoping *rules = source_scopes(source)->rules;
	form_each_item (base, bases) {
		/* A keyword, such as `metaclass`, can do anything. */
		if (base->kind == FORM_PAIR) {
			ancestry->gaps |= text_equal(form_last_name(form_value(base)), "ABCMeta")
						  ? 0
						  : CLASS_IS_OPEN;
			continue;
		}
		struct symbol found = module_as_value(
			symbol_of(source, base->kind == FORM_INDEX ? form_object(base) : base));
		if (found.kind == SYMBOL_UNKNOWN && rules->reopens_classes &&
		    base->kind == FORM_FIELD)
			found = find_by_path(source, base);
		const char *name = form_last_name(base);
		const struct library_base *known = library_base_of(source, found);
		if (found.kind == SYMBOL_CLASS) {
			add_ancestors(ancestry, found);
		} else if (known) {
			if (ancestry->sought && (patterns_match(known->members, ancestry->sought) ||
						 text_starts_with(ancestry->sought, "__"))) {
				ancestry->library_has_it = true;
				ancestry->certain =
					MIN_OF(ancestry->certain, ancestry->classes->len);
			}
		} else if (!name || !words_contain(rules->empty_bases, name) ||
			   (found.kind == SYMBOL_LIBRARY && rules->passes_receiver &&
			    !patterns_match("typing.* typing_extensions.* abc.*", found.name))) {
			ancestry->gaps |= CLASS_HAS_UNKNOWN_BASE;
			ancestry->certain = MIN_OF(ancestry->certain, ancestry->classes->len);
		}
	}
}

static void add_ancestors(struct ancestry *ancestry, struct symbol class)
{
	auto_step struct lookup_step step = lookup_enter();
	for (size_t i = ancestry->first; i < ancestry->classes->len; i++) {
		/* A base that two share comes after both, so the order found so far may be wrong.
		 */
		if (ancestry->classes->items[i].form == class.form) {
			ancestry->certain =
				MIN_OF(ancestry->certain, MAX_OF(i, ancestry->first + 1));
			return;
		}
	}
	if (!step.allowed || ancestry->classes->len - ancestry->first >= MAX_ANCESTORS) {
		ancestry->gaps |= CLASS_HAS_UNKNOWN_BASE;
		return;
	}
	const struct scopes *scopes = source_scopes(class.source);
	vec_push(ancestry->classes, class);
	ancestry->gaps |= is_open(class, scopes) ? CLASS_IS_OPEN : 0;
	const struct variable *included =
		scopes_find(scopes, scopes_inside(scopes, class.form), NAME("*"));
	for (const struct binding_site *site = included ? included->sites : NULL; site;
	     site = site->next)
		if (site->form->kind == FORM_CALL)
			add_bases(ancestry, class.source, site->form);
	/* An interface gives way to the superclass, and a trait does not. */
	bool has_traits = false;
	form_each_item (mixin, form_mixins(class.form))
		has_traits |= mixin->start > form_body(class.form)->start;
	add_bases(ancestry, class.source, (has_traits ? form_mixins : form_bases)(class.form));
	add_bases(ancestry, class.source, (has_traits ? form_bases : form_mixins)(class.form));
}

static struct ancestry ancestry_of(struct symbol class, const char *sought, symbols *out)
{
	struct ancestry ancestry = {
		.classes = out, .first = out->len, .certain = SIZE_MAX, .sought = sought};
	if (class.kind == SYMBOL_CLASS)
		add_ancestors(&ancestry, class);
	else
		ancestry.gaps = CLASS_HAS_UNKNOWN_BASE;
	return ancestry;
}

unsigned class_ancestry(struct symbol class, symbols *out)
{
	return ancestry_of(class, NULL, out).gaps;
}

unsigned class_gaps(struct symbol class)
{
	auto_vec symbols classes = {0};
	return class_ancestry(class, &classes);
}

static struct symbol own_member(struct symbol class, const char *name, bool called)
{
	const struct scopes *scopes = source_scopes(class.source);
	const struct region *region = scopes_inside(scopes, class.form);
	const char *method = scopes_function_key(scopes, name);
	const struct variable *variable = scopes_find(scopes, region, called ? method : name);
	if (!variable)
		variable = scopes_find(scopes, region, called ? name : method);
	if (variable)
		return symbol_of_variable(class.source, variable);
	if (scopes->rules->folder_is_scope)
		return find_in_folder(class.source, scopes_method_key(class.form->name, name),
				      name);
	return (struct symbol){.kind = SYMBOL_UNDEFINED};
}

static struct symbol find_from(struct symbol class, size_t from, const char *name, bool called)
{
	auto_step struct lookup_step step = lookup_enter();
	if (class.kind != SYMBOL_CLASS || !step.allowed)
		return UNKNOWN_SYMBOL;
	struct symbol found =
		from ? (struct symbol){.kind = SYMBOL_UNDEFINED} : own_member(class, name, called);
	if (found.kind != SYMBOL_UNDEFINED)
		return found;
	auto_vec symbols classes = {0};
	struct ancestry ancestry = ancestry_of(class, name, &classes);
	for (size_t i = 1; i < classes.len; i++) {
		found = own_member(classes.items[i], name, called);
		if (found.kind != SYMBOL_UNDEFINED)
			return i < ancestry.certain ? found : UNKNOWN_SYMBOL;
	}
	if (ancestry.library_has_it ||
	    words_contain(source_scopes(class.source)->rules->object_members, name) ||
	    (text_starts_with(name, "__") && text_ends_with(name, "__")))
		return (struct symbol){.kind = SYMBOL_BUILTIN, .name = name};
	class.kind = ancestry.gaps ? SYMBOL_UNKNOWN : SYMBOL_UNDEFINED;
	class.name = name;
	class.is_unseen = ancestry.gaps;
	return class;
}

struct symbol class_find(struct symbol class, const char *name, bool called)
{
	return find_from(class, 0, name, called);
}

struct symbol class_find_inherited(struct symbol class, const char *name, bool called)
{
	struct symbol found = find_from(class, 1, name, called);
	/* A subclass may put another base next. */
	return found.kind == SYMBOL_UNDEFINED &&
			       (!form_bases(class.form)->count ||
				source_scopes(class.source)->rules->passes_receiver)
		       ? UNSEEN_SYMBOL
		       : found;
}

struct subtype_search {
	struct source *source;
	const struct form *base;
	const char *name;
	bool found;
};

/* A gap that it only inherits from `base` is no reason to think so. */
static bool may_add(struct symbol class, struct symbol base, const char *name, bool called)
{
	struct symbol found = class_find(class, name, called);
	if (!found.is_unseen)
		return found.kind != SYMBOL_UNDEFINED;
	return class_gaps(class) != class_gaps(base) || form_bases(class.form)->count != 1 ||
	       form_mixins(class.form)->count || is_open(class, source_scopes(class.source));
}

static bool search_subtype(const struct form *form, void *context)
{
	struct subtype_search *search = context;
	if (form->kind != FORM_CLASS || search->found || form == search->base)
		return !search->found;
	auto_vec symbols classes = {0};
	struct symbol class = symbol_of(search->source, form);
	/* A base that was not found, as among a page's scripts, may be the one. */
	if (class_ancestry(class, &classes) & CLASS_HAS_UNKNOWN_BASE &&
	    class_find(class, search->name, true).kind > SYMBOL_BUILTIN)
		search->found = true;
	vec_each (ancestor, &classes)
		if (ancestor->form == search->base)
			search->found = may_add(class, *ancestor, search->name, true) ||
					may_add(class, *ancestor, search->name, false);
	return true;
}

bool instance_may_have(struct symbol class, const char *name)
{
	return view_provides_member(class.source->view, source_language(class.source), name) ||
	       subtype_may_have(class, name);
}

/* A class of the same name may extend this one under an alias. */
static bool namesake_may_have(struct symbol class, const char *name)
{
	const struct definer *namesake = view_definers(
		class.source->view, source_language(class.source)->family, class.form->name);
	auto_free char *alias = xformat("%s as ", class.form->name);
	for (; namesake; namesake = namesake->next) {
		const char *text = source_text(namesake->source);
		if (namesake->source != class.source &&
		    (strstr(text, alias) || find_word(text, source_size(namesake->source), name)))
			return true;
	}
	return false;
}

bool subtype_may_have(struct symbol class, const char *name)
{
	const struct language *language = source_language(class.source);
	/* A mixin relies on the class that takes it in. */
	if (class.form->flags & (FORM_MIXIN | FORM_INEXACT) || strstr(class.form->name, "Mixin") ||
	    namesake_may_have(class, name) ||
	    view_rebinds_methods(class.source->view, language, class.form->name))
		return true;
	/* The search for subtypes passes over the tests. */
	if (source_is_in_test_suite(class.source))
		return true;
	auto_vec sources files = {0};
	vec_push(&files, class.source);
	view_subtypes(class.source->view, language->family, class.form->name, &files);
	struct subtype_search search = {
		.base = class.form, .name = name, .found = files.len > MAX_SUBTYPE_FILES};
	vec_each (file, &files) {
		search.source = *file;
		if (!search.found && source_scopes(*file))
			form_walk(source_form(*file), search_subtype, &search);
	}
	return search.found;
}
