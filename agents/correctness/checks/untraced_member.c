/* A member of one of the project's own objects, which nothing in the repository could define. This
 * needs no full list of the owner's members, only that no library makes them. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/mentions.h"
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/shapes.h"
#include "agents/correctness/spelling.h"
#include "agents/correctness/traces.h"

#define RULE "correctness/missing-member"
#define MIN_NEAR_BYTES 5
#define MIN_FITTING_USES 4
/* Words by which a file gives an object the members of another. */
#define INHERITING_WORDS "inherits inherit extend mixin __proto__ setPrototypeOf assign"
/* A library or a loop may make these from the names of others. */
#define DERIVED_NAMES "*Async *Sync $* __* get_*_display"
#define STANDARD_BASES "typing* abc.* collections.* contextlib.* threading.* events* node:events*"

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
		const struct form *name = base->kind == FORM_INDEX ? form_object(base) : base;
		struct symbol found = module_as_value(symbol_of(class.source, name));
		const char *word = base->kind == FORM_CALL ? NULL : form_last_name(name);
		bool is_known =
			word &&
			(words_contain(scopes->language->runtime->known_bases, word) ||
			 words_contain(scopes->rules->empty_bases, word)) &&
			(found.kind != SYMBOL_LIBRARY || name_fits(STANDARD_BASES, found.name));
		if (found.kind != SYMBOL_CLASS && !is_known)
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
		maker = MAKER_LIBRARY;
	vec_each (ancestor, &classes) {
		const struct scopes *scopes = source_scopes(ancestor->source);
		const char *text = source_text(ancestor->source);
		if (text_has_word(text, rules->catch_all_members) || strstr(text, "new Proxy"))
			return MAKER_UNKNOWN;
		if (!has_plain_bases(*ancestor) || !is_undecorated(rules, ancestor->form))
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

static enum maker maker_of_object(struct inspection *in, const struct form *object)
{
	const struct form *value = value_behind(in, object);
	if (!in->does->has_dynamic_this ||
	    !(value->kind == FORM_NAME && value->name == NAME("this")
		      ? is_method_or_constructor(in, function_around(in, value))
		      : is_plain_object(in, value)))
		return MAKER_UNKNOWN;
	const char *code = in->source->code;
	return text_has_word(code, INHERITING_WORDS) || strstr(code, "Object.create") ||
			       strstr(code, "prototype = new")
		       ? MAKER_LIBRARY
		       : MAKER_DATA;
}

static bool is_library_member(const struct inspection *in, const char *name)
{
	const struct runtime *runtime = in->runtime;
	for (const struct core_type *type = runtime->core_types; type->name; type++)
		if (words_contain(type->members, name))
			return true;
	return words_contain(runtime->known_base_members, name) ||
	       words_contain(runtime->common_members, name) ||
	       words_contain(in->scopes->rules->object_members, name) ||
	       words_contain(in->scopes->rules->builtins, name) || name_fits(DERIVED_NAMES, name);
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
	       count_word(in, name + (*name == '@')) == 1 && word_is_only_in(in->source, name);
}

struct use_search {
	const struct form *field;
	struct symbol class;
	unsigned fitting, others;
};

static bool note_use(const struct form *form, void *context)
{
	struct use_search *search = context;
	if (form->kind == FORM_FIELD && form->name != search->field->name &&
	    form_object(form)->kind == form_object(search->field)->kind &&
	    form_object(form)->name == form_object(search->field)->name)
		++*(class_find(search->class, form->name, true).kind > SYMBOL_BUILTIN
			    ? &search->fitting
			    : &search->others);
	return true;
}

/* "_line_item" and "lineItem" both give "LineItem". */
static const char *as_class_name(struct inspection *in, const char *name)
{
	char *title = arena_format(in->arena, "%s", name), *out = title;
	for (bool starts = true; *name; name++) {
		if (isalnum((unsigned char)*name))
			*out++ = (char)(starts ? toupper((unsigned char)*name) : *name);
		starts = !isalnum((unsigned char)*name);
	}
	*out = '\0';
	return name_of(title);
}

/* The class that an object is named after, if that has all else that the file asks of the object.
 * This costs a scan, so it is only for a name that is new to the file. */
static struct symbol class_by_name(struct inspection *in, const struct form *field)
{
	const struct form *object = form_object(field);
	struct source *other_side = source_counterpart(in->source);
	if ((object->kind != FORM_NAME && object->kind != FORM_FIELD) ||
	    source_size(in->source) > MAX_SEARCHED_BYTES || !scopes_is_called(in->scopes, field) ||
	    (other_side && text_has_word(source_text(other_side), field->name)) ||
	    symbol_of(in->source, object).kind == SYMBOL_LIBRARY ||
	    class_of(in->source, object).kind != SYMBOL_UNKNOWN ||
	    name_has_trace(in->source, field->name))
		return UNKNOWN_SYMBOL;
	const char *title = as_class_name(in, object->name);
	/* A library may well have its own `App` or `Headers`. */
	bool is_distinct = *title && strpbrk(title + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
	if (!is_distinct && object->kind != FORM_NAME)
		return UNKNOWN_SYMBOL;
	const struct definer *definer =
		view_definers(in->source->view, in->scopes->language->family, title);
	const struct scopes *scopes =
		definer && !definer->next ? source_scopes(definer->source) : NULL;
	const struct variable *variable = scopes ? scopes_find(scopes, scopes->file, title) : NULL;
	struct use_search search = {
		.field = field,
		.class = variable ? symbol_of_variable(definer->source, variable) : UNKNOWN_SYMBOL};
	if (search.class.kind == SYMBOL_CLASS)
		form_walk(source_form(in->source), note_use, &search);
	return search.fitting >= (is_distinct ? 1 : MIN_FITTING_USES) && !search.others
		       ? search.class
		       : UNKNOWN_SYMBOL;
}

static void visit(struct inspection *in, const struct form *field)
{
	const struct form *object = form_object(field), *user = parent_of(in, field);
	if (!in->runtime->on_missing_method || field->flags & (FORM_IMPLIED | FORM_OPTIONAL) ||
	    scopes_is_written(in->scopes, field) || isupper((unsigned char)*field->name) ||
	    user->flags & FORM_OPTIONAL || object->name == NAME("super") ||
	    bugs_have(in->bugs, RULE, field->line) || is_library_member(in, field->name))
		return;
	if (symbol_of(in->source, field).kind != SYMBOL_UNKNOWN)
		return;
	struct symbol owner = owner_of(in, object);
	if (owner.kind != SYMBOL_CLASS && owner.kind != SYMBOL_MODULE)
		owner = class_by_name(in, field);
	enum maker maker = owner.kind == SYMBOL_CLASS ? maker_of_class(in, owner)
						      : maker_of_object(in, object);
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
	if (!(is_missing || is_near(in, &spelling)) || name_has_trace(in->source, field->name) ||
	    source_is_test(in->source))
		return;
	struct finding *found =
		bug(in, RULE, field, field->name,
		    "Nothing in the repository defines `%s`, so this line %s.", field->name,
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
