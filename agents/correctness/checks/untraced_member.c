/* A member of one of the project's own objects, which nothing in the repository could define. This
 * needs no full list of the owner's members, only that no library makes them. */
#include <ctype.h>

#include "agents/code/decorators.h"
#include "agents/code/definers.h"
#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/likely_class.h"
#include "agents/correctness/outsiders.h"
#include "agents/correctness/spelling.h"
#include "agents/correctness/traces.h"

#define RULE "correctness/missing-member"
#define MIN_NEAR_BYTES 5
#define MIN_SPELT_FIELDS 4
/* Words by which a file gives an object the members of another. */
#define INHERITING_WORDS "inherits inherit extend mixin __proto__ setPrototypeOf assign"
/* A library or a loop may make these from the names of others. */
#define DERIVED_NAMES "*Async *Sync $* __* get_*_display _[A-Z]*__*"
#define STANDARD_BASES "typing* abc.*"
#define TYPE_TESTS "instanceof isinstance is_a kind_of typeof"
#define MAX_SUBTYPE_FILES 8

enum maker {
	MAKER_UNKNOWN,
	MAKER_LIBRARY, /* the project's class, but a library adds to it */
	MAKER_DATA,    /* the project, though its fields may be named at run time */
	MAKER_PROJECT,
};

static bool has_plain_bases(struct symbol class)
{
	const struct scopes *scopes = source_scopes(class.source);
	form_each_item (base, form_bases(class.form)) {
		/* A metaclass of the project's adds nothing that its text does not name. */
		const struct form *name = base->kind == FORM_INDEX  ? form_object(base)
					  : base->kind == FORM_PAIR ? form_value(base)
								    : base;
		struct symbol found = module_as_value(symbol_of(class.source, name));
		const char *word = base->kind == FORM_CALL ? NULL : form_last_name(name);
		bool is_known =
			word &&
			(base->kind == FORM_PAIR ||
			 words_contain(scopes->rules->empty_bases, word)) &&
			(found.kind != SYMBOL_LIBRARY || name_fits(STANDARD_BASES, found.name));
		if (found.kind != SYMBOL_CLASS && !is_known && !is_literal(name) &&
		    !library_base_of(class.source, found))
			return false;
	}
	/* An interface adds nothing to a class that can be made. */
	form_each_item (mixin, form_mixins(class.form))
		if (symbol_of(class.source, mixin).kind != SYMBOL_CLASS &&
		    (class.form->flags & FORM_INEXACT ||
		     mixin->start > form_body(class.form)->start))
			return false;
	const struct variable *included =
		scopes_find(scopes, scopes_inside(scopes, class.form), NAME("*"));
	return !included || !(class_gaps(class) & CLASS_HAS_UNKNOWN_BASE);
}

static bool catches_all(const struct scopes *scopes, struct symbol class)
{
	const char *cursor = scopes->rules->catch_all_members ?: "", *word = NULL;
	const char *code = source_text(class.source) + class.form->start;
	size_t size = class.form->end - class.form->start;
	for (size_t len; (len = words_next(&cursor, &word));)
		if (find_word(code, size, name_of_bytes(word, len)))
			return true;
	return strstr(source_text(class.source), "new Proxy");
}

struct subtype_search {
	struct source *source;
	const struct form *base;
	unsigned plain, others;
};

static bool note_subtype(const struct form *form, void *context)
{
	struct subtype_search *search = context;
	auto_vec symbols classes = {0};
	unsigned gaps = form->kind == FORM_CLASS && form != search->base
				? class_ancestry(symbol_of(search->source, form), &classes)
				: 0;
	vec_each (ancestor, &classes)
		if (ancestor->form == search->base)
			++*(gaps & CLASS_HAS_UNKNOWN_BASE ? &search->others : &search->plain);
	return true;
}

/* Whether it has subclasses, and none of them has a library's class for another base. */
static bool has_plain_subtypes(struct symbol class)
{
	auto_vec sources files = {0};
	struct subtype_search search = {.base = class.form};
	view_subtypes(class.source->view, source_language(class.source)->family, class.form->name,
		      &files);
	vec_each (file, &files) {
		search.source = *file;
		if (files.len <= MAX_SUBTYPE_FILES && source_scopes(*file))
			form_walk(source_form(*file), note_subtype, &search);
	}
	return search.plain && !search.others;
}

static enum maker find_maker(struct inspection *in, struct symbol class)
{
	auto_vec symbols classes = {0};
	class_ancestry(class, &classes);
	const struct scoping *rules = in->scopes->rules;
	enum maker maker = MAKER_PROJECT;
	/* One with no state may be mixed into a library's class, or be a library's, reopened. */
	if (class.form->flags & FORM_MIXIN || strstr(class.form->name, "Mixin") ||
	    ((rules->passes_receiver || rules->reopens_classes) &&
	     class_find(class, name_of(in->does->constructor), true).kind != SYMBOL_FUNCTION))
		maker = !rules->reopens_classes && has_plain_subtypes(class) ? maker
									     : MAKER_LIBRARY;
	vec_each (ancestor, &classes) {
		const struct scopes *scopes = source_scopes(ancestor->source);
		if (catches_all(scopes, *ancestor))
			return MAKER_UNKNOWN;
		if (!has_plain_bases(*ancestor) || decorators_may_add_members(*ancestor))
			maker = MAKER_LIBRARY;
		else if (scopes_inside(scopes, ancestor->form)->is_open)
			maker = MIN_OF(maker, rules->reopens_classes ? MAKER_LIBRARY : MAKER_DATA);
	}
	return maker;
}

static enum maker maker_of_class(struct inspection *in, struct symbol class)
{
	struct map *memo = &class.source->view->memo;
	const char *key =
		arena_format(in->arena, "maker:%s:%u", class.source->path, class.form->start);
	if (!map_find(memo, key, strlen(key)))
		map_put(memo, key, (void *)(uintptr_t)find_maker(in, class));
	return (enum maker)(uintptr_t)map_get(memo, key);
}

/* The value of a variable that is set once, or else the form itself. */
static const struct form *value_behind(struct inspection *in, const struct form *form)
{
	const struct variable *variable =
		form->kind == FORM_NAME ? scopes_variable(in->scopes, form) : NULL;
	return variable && variable->site_count == 1 && variable->sites->value &&
			       !variable->sites->key &&
			       !exists(form_annotation(variable->sites->form))
		       ? variable->sites->value
		       : form;
}

static bool is_plain_object(struct inspection *in, const struct form *map)
{
	form_each_item (entry, map)
		if (form_key(entry)->kind != FORM_TEXT)
			return false;
	return map->kind == FORM_MAP && map->count > 1 && parent_of(in, map)->kind == FORM_ASSIGN;
}

/* Whether its `this` is an object of this file: it is a constructor, or a method of a prototype or
 * of a literal. */
static bool is_method_or_constructor(struct inspection *in, const struct form *function)
{
	while (function->flags & FORM_ARROW)
		function = function_around(in, function);
	const struct form *holder = parent_of(in, function), *target = form_target(holder),
			  *owner = form_object(target);
	const char *name = target->kind == FORM_NAME ? target->name : function->name;
	if (owner->kind == FORM_FIELD && owner->name == NAME("prototype"))
		return form_object(owner)->kind == FORM_NAME &&
		       symbol_of(in->source, form_object(owner)).kind == SYMBOL_FUNCTION;
	if (holder->kind == FORM_PAIR)
		return is_plain_object(in, parent_of(in, holder));
	return name && isupper((unsigned char)*name);
}

static bool is_exports(const struct form *form)
{
	return form->kind == FORM_ASSIGN
		       ? is_exports(form_target(form))
		       : is_location(form) && form_last_name(form) == NAME("exports");
}

static bool may_inherit(const char *code)
{
	return text_has_word(code, INHERITING_WORDS) || strstr(code, "Object.create") ||
	       strstr(code, "prototype = new");
}

/* A module that others add to is still the project's, unless it passes on what it has loaded. */
static enum maker maker_of_module(struct inspection *in, struct symbol module)
{
	const struct scopes *scopes = source_scopes(module.source);
	if (!scopes || !in->does->has_dynamic_this || scopes->is_strict || !scopes->is_module ||
	    source_role(module.source) != FILE_ROLE_PRODUCTION)
		return MAKER_UNKNOWN;
	struct inspection there = inspection_of(in, module.source);
	const struct variable *whole = scopes_find(scopes, scopes->exports, WHOLE_MODULE);
	for (const struct binding_site *site = whole ? whole->sites : NULL; site;
	     site = site->next) {
		const struct form *value = value_behind(&there, site->value ?: form_none());
		if (value->kind != FORM_FUNCTION && !is_plain_object(&there, value) &&
		    !(value->kind == FORM_MAP && value->count == 1))
			return MAKER_UNKNOWN;
	}
	const char *code = source_text(module.source);
	return may_inherit(code) || strstr(code, "] = ") ? MAKER_LIBRARY : MAKER_DATA;
}

static enum maker maker_of_object(struct inspection *in, const struct form *object)
{
	const struct form *value = value_behind(in, object);
	if (is_exports(value))
		return maker_of_module(
			in, (struct symbol){.kind = SYMBOL_MODULE, .source = in->source});
	if (!in->does->has_dynamic_this ||
	    !(value->kind == FORM_NAME && value->name == NAME("this")
		      ? is_method_or_constructor(in, function_around(in, value))
		      : is_plain_object(in, value)))
		return MAKER_UNKNOWN;
	return may_inherit(in->source->code) ? MAKER_LIBRARY : MAKER_DATA;
}

struct sibling_search {
	struct inspection *in;
	const struct form *field;
	struct spelling *spelling;
};

static bool offer_sibling(const struct form *form, void *context)
{
	struct sibling_search *search = context;
	if (form->kind == FORM_FIELD && (scopes_is_written(search->in->scopes, form) ||
					 (*form->name == '@' && *search->field->name == '@')))
		spelling_offer(search->spelling, form->name, search->in->source, form);
	else if (form->kind == FORM_PAIR && form_key(form)->kind == FORM_TEXT &&
		 form_value(form)->kind == FORM_FUNCTION)
		spelling_offer(search->spelling, form_key(form)->name, search->in->source, form);
	return true;
}

/* A library's member is seldom so like one of the project's, and is seldom used only once. */
static bool is_near(struct inspection *in, const struct spelling *spelling)
{
	const char *name = spelling->name, *other = spelling->nearest;
	return other && spelling->distance <= 1 && strlen(name) >= MIN_NEAR_BYTES &&
	       *name == *other && !strpbrk(name, "0123456789?!") && !strpbrk(other, "?!=") &&
	       !spelling_is_kept_as_nearest(in, spelling) &&
	       count_word(in, name + (*name == '@')) == 1 && word_is_only_in(in->source, name);
}

/* With no base of its own, a class's `super` is whatever it is mixed with. */
static struct symbol class_with_base(struct inspection *in, const struct form *super)
{
	struct symbol class = symbol_of_region(in->source, scopes_receiver(in->scopes, super));
	return class.form && form_bases(class.form)->count ? class : UNKNOWN_SYMBOL;
}

/* A long name that is read once, from an object whose class spells out its many fields. */
static bool is_odd_one_out(struct inspection *in, const struct form *field, struct symbol class)
{
	if (class.kind != SYMBOL_CLASS || !is_compound_name(field->name) ||
	    !scopes_receiver(in->scopes, form_object(field)))
		return false;
	unsigned fields = 0;
	for (const struct variable *member = scopes_inside(in->scopes, class.form)->variables;
	     member; member = member->next)
		fields += member->sites && member->sites->form->kind == FORM_ASSIGN;
	return fields >= MIN_SPELT_FIELDS && count_word(in, field->name) == 1;
}

/* What other classes define is of no use to this one, if it names nothing of the kind itself. Data
 * may give it a field by any name, but hardly a method or a private one. */
static bool is_foreign_to(struct inspection *in, const struct form *field, struct symbol class)
{
	auto_vec symbols classes = {0};
	if (!in->scopes->rules->passes_receiver ||
	    !scopes_receiver(in->scopes, form_object(field)) ||
	    !(*field->name == '_' ||
	      (scopes_is_called(in->scopes, field) && is_compound_name(field->name))) ||
	    class_ancestry(class, &classes) & CLASS_HAS_UNKNOWN_BASE || classes.len < 2)
		return false;
	vec_each (ancestor, &classes)
		if (file_has_trace(ancestor->source, field->name))
			return false;
	return true;
}

/* An abstract class, or one that fills its objects as it makes them. */
static bool names_only_a_type(struct inspection *in, struct symbol class)
{
	form_each_item (base, form_bases(class.form))
		if (name_fits("[A-Z]*", form_last_name(base)) &&
		    words_contain(in->scopes->rules->empty_bases, form_last_name(base)))
			return true;
	return class_find(class, NAME("__new__"), true).kind > SYMBOL_BUILTIN;
}

static void visit(struct inspection *in, const struct form *field)
{
	const struct form *object = form_object(field), *user = parent_of(in, field);
	if (!in->runtime->on_missing_method || field->flags & (FORM_IMPLIED | FORM_OPTIONAL) ||
	    scopes_is_written(in->scopes, field) || isupper((unsigned char)*field->name) ||
	    user->flags & FORM_OPTIONAL || bugs_have(in->bugs, RULE, field->line) ||
	    is_library_member(in, field->name) || name_fits(DERIVED_NAMES, field->name) ||
	    is_from_top(in, field))
		return;
	/* What a class with no gaps asks of itself has been judged in full. */
	enum symbol_kind kind = symbol_of(in->source, field).kind;
	if (kind > SYMBOL_UNDEFINED ||
	    (kind == SYMBOL_UNDEFINED && scopes_receiver(in->scopes, object)))
		return;
	struct symbol owner =
		object->name == NAME("super") ? class_with_base(in, object) : owner_of(in, object);
	struct likely_class likely = {0};
	if (owner.kind != SYMBOL_CLASS && owner.kind != SYMBOL_MODULE) {
		likely = likely_class_of(in, field);
		owner = likely.class;
	}
	if (owner.kind == SYMBOL_CLASS &&
	    class_find(owner, field->name, scopes_is_called(in->scopes, field)).kind >
		    SYMBOL_UNDEFINED)
		return;
	enum maker maker = owner.kind == SYMBOL_CLASS    ? maker_of_class(in, owner)
			   : owner.kind == SYMBOL_MODULE ? maker_of_module(in, owner)
							 : maker_of_object(in, object);
	/* Something that is only said to be of a class with no gaps can have no more than that. */
	bool is_closed = likely.is_stated && !class_gaps(owner) && !names_only_a_type(in, owner);
	/* A module that is named is mixed into nothing. */
	bool is_plain_module = in->scopes->rules->reopens_classes && owner.kind == SYMBOL_CLASS &&
			       symbol_of(in->source, object).form == owner.form &&
			       !scopes_receiver(in->scopes, object) &&
			       owner.form->flags & FORM_MIXIN && !class_gaps(owner);
	maker = is_closed || is_plain_module ? MAKER_PROJECT : maker;
	if (!maker || failure_is_expected(in, field, field->name))
		return;
	struct spelling spelling = {.name = field->name};
	if (owner.kind == SYMBOL_CLASS)
		spelling_offer_members(&spelling, owner);
	if ((owner.kind != SYMBOL_CLASS || *field->name == '@') &&
	    source_size(in->source) <= MAX_SEARCHED_BYTES)
		form_walk(source_form(in->source), offer_sibling,
			  &(struct sibling_search){in, field, &spelling});
	bool is_variable = *field->name == '@',
	     is_called = scopes_is_called(in->scopes, field) && !is_variable,
	     fails = is_called || !(in->runtime->missing_field_is_empty || is_variable) ||
		     (is_dereferenced(in->scopes, field) && !in->scopes->rules->index_declares);
	bool is_missing =
		maker == MAKER_PROJECT
			? fails || !is_tested(in->scopes, field)
			: maker == MAKER_DATA && (is_called || is_dereferenced(in->scopes, field));
	if (!is_missing && !(maker >= MAKER_DATA && is_odd_one_out(in, field, owner)) &&
	    !is_near(in, &spelling))
		return;
	bool is_of_others =
		fails && owner.kind == SYMBOL_CLASS &&
		(likely.is_stated ? is_closed
		 : likely.is_firm ? maker == MAKER_PROJECT && !class_gaps(owner) &&
					    !text_has_word(in->source->code, TYPE_TESTS)
				  : maker >= MAKER_DATA && is_foreign_to(in, field, owner)) &&
		!instance_may_have(owner, field->name);
	if ((!is_of_others && name_has_trace(in->source, field->name)) ||
	    source_is_test(in->source) ||
	    (!spelling.nearest && outsider_may_give(in, field, owner)))
		return;
	struct finding *found =
		bug(in, RULE, field, field->name, "%s, so this line %s.",
		    is_of_others && !likely.class.form ? arena_format(in->arena, "`%s` has no `%s`",
								      owner.form->name, field->name)
		    : is_of_others
			    ? arena_format(in->arena, "`%s` is used as a `%s`, which has no `%s`",
					   quote(in, object), owner.form->name, field->name)
			    : arena_format(in->arena, "Nothing in the repository defines `%s`",
					   field->name),
		    fails         ? in->runtime->on_missing_method
		    : is_variable ? "reads `nil`"
				  : in->runtime->on_missing_field);
	found->severity = SEVERITY_MEDIUM;
	bug_has_one_cause(found);
	if (owner.kind == SYMBOL_CLASS)
		bug_show(found, owner.source, owner.form, "`%s` is defined here", owner.form->name);
	bug_spell(in, found, field, &spelling);
}

const struct check check_untraced_member = {.kinds = KIND(FORM_FIELD), .visit = visit};
