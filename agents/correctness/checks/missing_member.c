/* An attribute, method or export that its class, module or type lacks. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/traits.h"
#include "agents/correctness/core_types.h"
#include "agents/correctness/member_spelling.h"
#include "agents/correctness/outsiders.h"
#include "agents/correctness/spelling.h"
#include "agents/correctness/uses.h"
#include "agents/ecosystem/layout.h"
#include "agents/job/search.h"

#define RULE "correctness/missing-member"
#define MAX_MAKER_SCANS 50

static const char *lack_of(struct inspection *in, struct symbol owner, const char *name)
{
	if (owner.kind == SYMBOL_CLASS && (!owner.form->name || !*owner.form->name))
		return arena_format(in->arena, "Its class has no `%s`", name);
	return arena_format(in->arena, "`%s` has no `%s`",
			    owner.kind == SYMBOL_CLASS ? owner.form->name : owner.source->path,
			    name);
}

static bool check_core_type(struct inspection *in, const struct form *field)
{
	bool is_certain = true;
	const struct core_type *module = core_module_of(in, form_object(field)),
			       *type = module ? module
					      : core_type_of(in, form_object(field), &is_certain);
	if (!type)
		return false;
	if (words_contain(type->members, field->name) || *field->name == '_' ||
	    (words_contain(in->scopes->rules->object_members, field->name) &&
	     !words_contain(in->runtime->core_types[0].members, field->name)) ||
	    is_tested(in->scopes, field) || failure_is_expected(in, field, field->name) ||
	    (in->runtime->missing_field_is_empty &&
	     view_provides_member(in->source->view, in->scopes->language, field->name)))
		return true;
	if (!module && core_type_may_vary(in, form_object(field)))
		return false;
	struct spelling spelling = {.name = field->name};
	spelling_offer_words(&spelling, type->members);
	/* This script, or another of the page, may extend the type. */
	if (in->scopes->rules->declares_exports &&
	    (strstr(in->source->code, arena_format(in->arena, "%s: ", field->name)) ||
	     strstr(in->source->code, arena_format(in->arena, "%s:function", field->name)) ||
	     (!in->scopes->is_module && !word_is_only_in(in->source, field->name))))
		return true;
	report_member(in, field,
		      module ? arena_format(in->arena, "`%s` has no `%s`", type->name, field->name)
			     : arena_format(in->arena,
					    "`%s` is of the type `%s`, which has no `%s`",
					    quote(in, form_object(field)), type->name, field->name),
		      UNKNOWN_SYMBOL, &spelling, is_certain);
	return true;
}

/* A class's own method that is called on an object, or the reverse. */
static void check_side(struct inspection *in, const struct form *field, struct symbol method)
{
	const struct form *object = form_object(field), *caller = function_around(in, field);
	while (caller->flags & FORM_ARROW)
		caller = function_around(in, caller);
	struct symbol owner = module_as_value(symbol_of(in->source, object));
	bool on_self = object->name == NAME("this") && caller->kind == FORM_FUNCTION &&
		       scopes_receiver(in->scopes, object);
	bool on_class = on_self ? caller->flags & FORM_STATIC : owner.kind == SYMBOL_CLASS;
	if ((!on_self && !on_class) || on_class == ((method.form->flags & FORM_STATIC) != 0) ||
	    scopes_around(source_scopes(method.source), method.form)->kind != REGION_CLASS ||
	    method.form->flags & FORM_LAMBDA ||
	    scopes_parent(source_scopes(method.source), method.form)->kind != FORM_BLOCK)
		return;
	owner = owner_of(in, object);
	auto_vec symbols classes = {0};
	if (class_ancestry(owner, &classes) || classes.len > 1 ||
	    words_contain(in->scopes->rules->object_members, field->name) ||
	    instance_may_have(owner, field->name))
		return;
	struct finding *found =
		bug(in, RULE, field, NULL, "`%s` is %s, and is called on %s, so this line %s.",
		    field->name, on_class ? "not static" : "static",
		    on_class ? "the class" : "an object", in->runtime->on_missing_method);
	bug_show(found, method.source, method.form, "`%s` is defined here", field->name);
}

static bool has_declarations(struct source *module)
{
	const char *suffix = source_conventions(module)->interface_suffix;
	int stem = (int)(strlen(module->path) - strlen(path_extension(module->path)));
	return suffix && source_does(module)->has_default_exports &&
	       view_findf(module->view, "%.*s%s", stem, module->path, suffix + 1);
}

/* A module may export in two ways at once, have its types in a file beside it, or hand itself to a
 * function that adds to it. */
static bool is_open_module(struct source *module)
{
	const struct scopes *scopes = source_scopes(module);
	form_each_item (statement, scopes ? source_form(module) : form_none())
		if (statement->kind == FORM_CALL && statement->count > 1 &&
		    statement->kids[1]->kind == FORM_NAME &&
		    statement->kids[1]->name == NAME("__name__"))
			return true;
	return !scopes || has_declarations(module) ||
	       source_traits(module, NULL) & TRAITS_FOREIGN ||
	       (scopes->is_strict && strstr(source_text(module), WHOLE_MODULE));
}

/* An abstract class only names a type. */
static bool may_have_more(struct inspection *in, const struct form *field, struct symbol owner)
{
	if (owner.kind == SYMBOL_MODULE)
		return is_open_module(owner.source);
	/* It may fill its objects before any method has them. */
	if (class_find(owner, NAME("__new__"), true).kind > SYMBOL_BUILTIN)
		return true;
	form_each_item (base, form_bases(owner.form))
		if (form_last_name(base) &&
		    words_contain(in->scopes->rules->empty_bases, form_last_name(base)) &&
		    isupper((unsigned char)*form_last_name(base)))
			return !scopes_receiver(in->scopes, form_object(field));
	return false;
}

/* Some object is given such a member from outside, but by no file that knows this class. */
static bool is_never_given(struct inspection *in, const struct form *field, struct symbol owner)
{
	const struct form *object = form_object(field);
	const struct variable *variable =
		object->kind == FORM_NAME ? scopes_variable(in->scopes, object) : NULL;
	bool is_made_here = variable && variable->site_count == 1 &&
			    form_value(variable->sites->form)->flags & FORM_NEW;
	return owner.kind == SYMBOL_CLASS && *field->name != '@' &&
	       (scopes_receiver(in->scopes, object) ||
		symbol_of(in->source, object).kind != SYMBOL_CLASS) &&
	       is_undecorated(in->scopes->rules, function_around(in, field)) &&
	       (is_dereferenced(in->scopes, field) || !in->runtime->missing_field_is_empty ||
		!is_tested(in->scopes, field)) &&
	       class_find(owner, field->name, false).kind == SYMBOL_UNDEFINED &&
	       !class_is_given_member(owner, field->name) &&
	       (is_made_here || !subtype_may_have(owner, field->name));
}

struct maker_search {
	struct symbol class;
	bool found;
};

static bool may_make(struct source *source, void *context)
{
	const struct maker_search *search = context;
	return !search->found && source_is(source, source_language(search->class.source)->family);
}

static void find_maker(struct source *source, const char *text, void *context)
{
	struct maker_search *search = context;
	const char *name = search->class.form->name, *end = text + source_size(source);
	const size_t keyword = strlen("class ");
	for (const char *at = text; (at = find_word(at, (size_t)(end - at), name)); at++)
		search->found |= at[strlen(name)] == '(' &&
				 (at < text + keyword || !text_starts_with(at - keyword, "class "));
}

/* A class with no base, of which nothing makes an object. Past a budget of scans, any may be. */
static bool may_be_mixin(struct symbol class)
{
	auto_vec symbols classes = {0};
	class_ancestry(class, &classes);
	if (classes.len != 1)
		return false;
	struct view *view = class.source->view;
	auto_free char *key = xformat("made:%s", class.form->name);
	uintptr_t scans = (uintptr_t)map_get(&view->memo, "made:");
	if (!map_get(&view->memo, key) && scans < MAX_MAKER_SCANS) {
		struct maker_search search = {.class = class};
		view_search_name(view, class.form->name, may_make, find_maker, &search);
		map_put(&view->memo, "made:", (void *)(scans + 1));
		map_put(&view->memo, key, search.found ? "yes" : "no");
	}
	return !text_equal(map_get(&view->memo, key), "yes");
}

/* `e.message`, which an earlier version of the language had, of an error of its own. */
static bool check_caught(struct inspection *in, const struct form *field)
{
	const struct form *object = form_object(field), *handler = field;
	if (!in->runtime->handler_unsets_variable || field->name != NAME("message"))
		return false;
	while (handler != form_none() &&
	       !(handler->kind == FORM_HANDLER && form_target(handler)->name == object->name))
		handler = scopes_parent(in->scopes, handler);
	form_each_item (type, form_type(handler))
		if (!library_base_of(in->source, symbol_of(in->source, type)))
			return false;
	if (object->kind != FORM_NAME || !form_type(handler)->count ||
	    failure_is_expected(in, field, field->name))
		return false;
	report_member(in, field,
		      arena_format(in->arena, "`%s` has no `message`",
				   quote(in, form_type(handler)->kids[0])),
		      UNKNOWN_SYMBOL, &(struct spelling){0}, false);
	return true;
}

static bool has_library_base(struct symbol class)
{
	form_each_item (base, class.kind == SYMBOL_CLASS ? form_bases(class.form) : form_none())
		if (library_base_of(class.source,
				    symbol_of(class.source,
					      base->kind == FORM_INDEX ? form_object(base) : base)))
			return true;
	return false;
}

static void check_field(struct inspection *in, const struct form *field)
{
	const struct form *parent = scopes_parent(in->scopes, field);
	if (scopes_is_written(in->scopes, field)) {
		check_member_write(in, field);
		return;
	}
	/* `import()` gives a promise of the module, and `_A__b` is how `A` keeps its `__b`. */
	if (field->flags & FORM_IMPLIED || name_fits("_[A-Z]*__*", field->name) ||
	    (form_object(field)->kind == FORM_IMPORT &&
	     patterns_match(in->runtime->promise_members, field->name)) ||
	    (parent->flags & FORM_OPTIONAL && form_callee(parent) == field) ||
	    check_core_type(in, field))
		return;
	if (check_caught(in, field))
		return;
	/* `A::$$name` reads the member that the variable names. */
	if (is_from_top(in, field) ||
	    text_starts_with(in->source->code + form_object(field)->end, "::$$"))
		return;
	struct symbol member = symbol_of(in->source, field);
	if (member.kind == SYMBOL_FUNCTION && in->runtime->statics_are_apart &&
	    scopes_is_called(in->scopes, field))
		check_side(in, field, member);
	if (member.kind > SYMBOL_UNDEFINED && member.kind != SYMBOL_LIBRARY)
		return;
	struct symbol owner = owner_of(in, form_object(field));
	bool is_known = owner.kind == SYMBOL_CLASS || owner.kind == SYMBOL_MODULE;
	bool is_certain = member.kind == SYMBOL_UNDEFINED;
	if (!is_known || may_have_more(in, field, owner) ||
	    (!is_certain && !is_never_given(in, field, owner))) {
		check_member_spelling(in, field, owner);
		return;
	}
	struct spelling spelling = {.name = field->name};
	spelling_offer_members(&spelling, owner);
	bool is_optional = in->runtime->missing_field_is_empty && !spelling.nearest &&
			   (is_tested(in->scopes, field) || parent->flags & FORM_OPTIONAL);
	/* A class that has no state of its own may be there to be mixed in, too. */
	if (in->scopes->rules->passes_receiver && !spelling.nearest && !has_library_base(owner) &&
	    scopes_receiver(in->scopes, form_object(field)))
		is_optional |= (!scopes_is_called(in->scopes, field) &&
				class_find(owner, name_of(in->does->constructor), true).kind ==
					SYMBOL_BUILTIN) ||
			       may_be_mixin(owner);
	if (!is_optional && !failure_is_expected(in, field, field->name) &&
	    (spelling.nearest || !outsider_may_give(in, field, owner)) &&
	    parses_whole(owner.source))
		report_member(in, field, lack_of(in, owner, field->name), owner, &spelling,
			      is_certain);
}

static void report_export(struct inspection *in, const struct form *name, struct source *module)
{
	struct symbol owner = {.kind = SYMBOL_MODULE, .source = module};
	struct spelling spelling = {.name = name->name};
	if (failure_is_expected(in, name, NULL) || is_open_module(module) || !parses_whole(module))
		return;
	spelling_offer_members(&spelling, owner);
	struct finding *found = bug(in, RULE, name, name->name, "%s, so this import %s.",
				    lack_of(in, owner, name->name), in->runtime->on_missing_export);
	bug_has_one_cause(found);
	bug_show(found, module, form_none(), "the module");
	/* One name of a long statement. */
	bug_suggest_name(in, found, name, name->name);
	free(STEAL(found->suggestion));
	bug_spell(in, found, name, &spelling);
}

static bool is_asked_for(struct inspection *in, const struct form *import)
{
	for (const struct form *form = import; form != form_none();
	     form = scopes_parent(in->scopes, form))
		if (form_mentions(in, form_condition(form), form_member(import)->name))
			return true;
	return false;
}

static bool wraps_built_module(struct inspection *in, const struct form *import,
			       struct source *module)
{
	const struct layout *layout = source_layout(in->source);
	return form_member(import)->name == NAME("default") && layout->wraps_when_built &&
	       layout->wraps_when_built(in->source, module);
}

/* An example's folder is often named after the library that it shows. */
static bool is_example_for(struct inspection *in, const struct form *import, struct source *module)
{
	return *import->name != '.' &&
	       text_equal(source_folder(module), source_folder(in->source)) &&
	       path_folder_among(module->path, "example examples");
}

static void check_import(struct inspection *in, const struct form *import)
{
	const struct form *target = form_target(scopes_parent(in->scopes, import));
	/* With a query, a bundler makes a module of its own. */
	if (strchr(import->name, '?'))
		return;
	if (form_member(import)->kind == FORM_NAME) {
		struct symbol found = symbol_of(in->source, import);
		/* A package's optional module, such as its local settings, is asked for first. */
		if (found.kind == SYMBOL_UNDEFINED && found.source && !is_asked_for(in, import) &&
		    !wraps_built_module(in, import, found.source) &&
		    !is_example_for(in, import, found.source))
			report_export(in, form_member(import), found.source);
	}
	if (target->kind != FORM_MAP)
		return;
	struct symbol module = symbol_of(in->source, import);
	form_each_item (entry, target)
		if (form_key(entry)->kind == FORM_TEXT && !form_value(entry)->aside &&
		    module_find(module, form_key(entry)->name).kind == SYMBOL_UNDEFINED &&
		    !view_provides_member(in->source->view, in->scopes->language,
					  form_key(entry)->name))
			report_export(in, form_key(entry), module.source);
}

static void visit(struct inspection *in, const struct form *form)
{
	if (form->kind == FORM_FIELD && in->runtime->on_missing_method)
		check_field(in, form);
	else if (form->kind == FORM_IMPORT && in->runtime->on_missing_export)
		check_import(in, form);
}

const struct check check_missing_member = {.kinds = KIND(FORM_FIELD) | KIND(FORM_IMPORT),
					   .visit = visit,
					   .finish = member_spelling_finish};
