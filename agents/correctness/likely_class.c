#include "agents/correctness/likely_class.h"

#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/occurrences.h"
#include "agents/correctness/spelling.h"
#include "agents/correctness/stated_class.h"

#define MAX_MEMBERS 24
#define MAX_ASKED_MEMBERS 4
#define MAX_DEFINERS 3
#define MAX_FILE_BYTES (256 * KIB)
#define MAX_GUESSES 2000
#define MIN_WORD_BYTES 4
#define MAX_WORD_BYTES 32
/* How much a sign counts. A plain member's name counts one. */
#define COMPOUND_WEIGHT 3
#define LIKE_NAME_WEIGHT 2
#define SAME_NAME_WEIGHT 3
#define LIKELY_WEIGHT 5
#define FIRM_WEIGHT 8

struct guess {
	struct inspection *in;
	const struct form *field;
	const struct variable *root; /* that the object is reached from, or NULL */
	const struct form *members[MAX_MEMBERS];
	unsigned count, weight;
	struct symbol class;
	bool is_mixed;
};

bool is_compound_name(const char *name)
{
	name += strspn(name, "_$@#");
	for (const char *at = name; *at && at[1]; at++)
		if (islower((unsigned char)*at) && (at[1] == '_' || isupper((unsigned char)at[1])))
			return true;
	return false;
}

static const struct variable *root_of(struct inspection *in, const struct form *object)
{
	const struct form *root = place_root(object);
	return root->kind == FORM_NAME && !scopes_receiver(in->scopes, root)
		       ? scopes_variable(in->scopes, root)
		       : NULL;
}

static bool note_member(const struct form *form, void *context)
{
	struct guess *guess = context;
	struct inspection *in = guess->in;
	if (form->kind != FORM_FIELD || form->flags & FORM_IMPLIED || guess->count == MAX_MEMBERS ||
	    !same_code(in, form_object(form), form_object(guess->field)) ||
	    root_of(in, form_object(form)) != guess->root ||
	    words_contain(in->scopes->rules->object_members, form->name))
		return true;
	for (unsigned i = 0; i < guess->count; i++)
		if (guess->members[i]->name == form->name)
			return true;
	guess->members[guess->count++] = form;
	return true;
}

static const char *object_name(const struct guess *guess)
{
	const char *name = form_last_name(form_object(guess->field));
	name = name ? name + strspn(name, "_$@#") : "";
	return name_fits("get[A-Z_]*", name) ? name + strlen("get") + (name[3] == '_') : name;
}

/* "line_item" and "lineItem" both give "LineItem". */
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

static unsigned weight_of_name(const struct guess *guess, const char *class)
{
	const char *title = as_class_name(guess->in, object_name(guess));
	if (strlen(title) < MIN_WORD_BYTES)
		return 0;
	if (!strcasecmp(title, class))
		return is_compound_name(title) ? SAME_NAME_WEIGHT + 1 : LIKE_NAME_WEIGHT;
	return text_ends_with(class, title) || text_ends_with(title, class) ? LIKE_NAME_WEIGHT : 0;
}

static bool descends_from(struct symbol class, struct symbol base)
{
	auto_vec symbols classes = {0};
	class_ancestry(class, &classes);
	vec_each (ancestor, &classes)
		if (ancestor->form == base.form)
			return true;
	return false;
}

/* How many of a name's words the other has. */
static unsigned count_shared_words(const char *name, const char *other)
{
	unsigned count = 0;
	for (const char *at = name; *at;) {
		char word[MAX_WORD_BYTES] = {0};
		size_t len = 0;
		do
			word[len++] = (char)tolower((unsigned char)*at++);
		while (len + 1 < sizeof(word) && islower((unsigned char)*at) && *word != '_');
		count += len > 2 && !words_contain("get set", word) && name_has_word(other, word);
	}
	return count;
}

/* A name that the class lacks, but that is made of the words of one of its members. */
static bool has_like_member(struct symbol class, const char *name)
{
	const struct region *region = scopes_inside(source_scopes(class.source), class.form);
	struct spelling spelling = {.name = name};
	if (!is_compound_name(name) || class_find(class, name, true).kind > SYMBOL_UNDEFINED)
		return false;
	spelling_offer_region(&spelling, class.source, region);
	for (const struct variable *member = region->variables; member && !spelling.nearest;
	     member = member->next)
		if (count_shared_words(name, member->name) > 1)
			return true;
	return spelling.nearest;
}

static bool calls_namesake(struct inspection *in, const struct form *form, const void *name)
{
	const struct form *object = form_object(form_callee(form));
	return form->kind == FORM_CALL && form_last_name(form) == name && exists(object) &&
	       !scopes_receiver(in->scopes, object);
}

/* Then another class has a method of that name too. */
static bool passes_call_on(struct inspection *in, struct symbol method)
{
	if (method.kind != SYMBOL_FUNCTION)
		return false;
	struct inspection there = inspection_of(in, method.source);
	return exists(find_form(&there, form_body(method.form), calls_namesake, method.form->name));
}

/* A wrapper has the methods of what it wraps, so the class around the use is no candidate. */
static void weigh_class(const struct form *form, struct guess *guess, struct source *source)
{
	struct inspection *in = guess->in;
	if (form->kind != FORM_CLASS || !form->name || form == guess->class.form ||
	    (source == in->source && form_holds(form, guess->field)))
		return;
	struct symbol class = symbol_of(source, form);
	unsigned weight = weight_of_name(guess, form->name);
	for (unsigned i = 0; i < guess->count; i++) {
		const struct form *member = guess->members[i];
		struct symbol found =
			class_find(class, member->name, scopes_is_called(in->scopes, member));
		if (found.kind > SYMBOL_BUILTIN)
			weight += passes_call_on(in, found)        ? 0
				  : is_compound_name(member->name) ? COMPOUND_WEIGHT
								   : 1;
		else if (member->name != guess->field->name)
			return;
	}
	if (weight >= COMPOUND_WEIGHT && weight < LIKELY_WEIGHT &&
	    has_like_member(class, guess->field->name))
		weight += LIKE_NAME_WEIGHT;
	if (weight < LIKELY_WEIGHT || (guess->class.form && descends_from(class, guess->class)))
		return;
	guess->is_mixed |= guess->class.form && !descends_from(guess->class, class);
	guess->class = class;
	guess->weight = weight;
}

struct file_search {
	struct guess *guess;
	struct source *source;
};

static bool search_classes(const struct form *form, void *context)
{
	struct file_search *search = context;
	weigh_class(form, search->guess, search->source);
	return form->kind != FORM_FUNCTION;
}

/* False if so many files define the name that it tells nothing. */
static bool weigh_definers(struct guess *guess, const char *name)
{
	const struct definer *first =
		view_definers(guess->in->source->view, guess->in->scopes->language->family, name);
	unsigned count = 0;
	for (const struct definer *definer = first; definer; definer = definer->next)
		if (++count > MAX_DEFINERS)
			return false;
	for (const struct definer *definer = first; definer; definer = definer->next)
		if (source_scopes(definer->source))
			form_walk(source_form(definer->source), search_classes,
				  &(struct file_search){guess, definer->source});
	return first;
}

static bool is_worth_guessing(struct inspection *in, const struct form *field)
{
	const struct form *object = form_object(field);
	const struct change *change = source_change(in->source);
	if ((object->kind != FORM_NAME && !exists(form_object(object)) &&
	     object->kind != FORM_CALL) ||
	    source_size(in->source) > MAX_FILE_BYTES || in->scopes->rules->is_compiled ||
	    (in->source->view->tree == TREE_HEAD &&
	     !(change && change_adds(change, field->line, field->end_line))) ||
	    object->name == NAME("this") || object->name == NAME("super"))
		return false;
	enum symbol_kind kind = symbol_of(in->source, object).kind;
	if (kind == SYMBOL_LIBRARY || kind == SYMBOL_BUILTIN || kind > SYMBOL_FUNCTION ||
	    symbol_of(in->source, place_root(object)).kind == SYMBOL_LIBRARY ||
	    class_of(in->source, object).kind != SYMBOL_UNKNOWN)
		return false;
	struct map *memo = &in->source->view->memo;
	uintptr_t guesses = (uintptr_t)map_get(memo, "guesses:") + 1;
	map_put(memo, "guesses:", (void *)guesses);
	return guesses <= MAX_GUESSES;
}

static struct likely_class guess_class(struct inspection *in, const struct form *field)
{
	struct guess guess = {.in = in, .field = field, .root = root_of(in, form_object(field))};
	const struct region *scope =
		guess.root ? guess.root->region
			   : region_enclosing(scopes_around(in->scopes, field), REGION_CLASS);
	form_walk(scope ? scope->form : source_form(in->source), note_member, &guess);
	/* The class has every member, so the definers of any one of them hold it. */
	bool is_weighed = false;
	for (unsigned i = 0, asked = 0; i < guess.count && asked < MAX_ASKED_MEMBERS && !is_weighed;
	     i++)
		if (is_compound_name(guess.members[i]->name) &&
		    (guess.members[i]->name != field->name || guess.count == 1) &&
		    scopes_is_called(in->scopes, guess.members[i]) && ++asked)
			is_weighed = weigh_definers(&guess, guess.members[i]->name);
	if (!guess.class.form && strlen(object_name(&guess)) >= MIN_WORD_BYTES)
		weigh_definers(&guess, as_class_name(in, object_name(&guess)));
	if (guess.is_mixed)
		return (struct likely_class){0};
	return (struct likely_class){.class = guess.class, .is_firm = guess.weight >= FIRM_WEIGHT};
}

/* What is said of an object is in doubt if it is named after another class, which has the member.
 */
static struct symbol stated_class_for(struct inspection *in, const struct form *field)
{
	struct symbol stated = stated_class_of(in, form_object(field));
	const char *name = as_class_name(in, object_name(&(struct guess){.field = field}));
	const struct definer *definer =
		stated.form && *name && name != stated.form->name
			? view_definers(in->source->view, in->scopes->language->family, name)
			: NULL;
	struct symbol other = definer ? class_named(in, definer->source, name) : UNKNOWN_SYMBOL;
	return class_find(other, field->name, true).kind > SYMBOL_BUILTIN ? UNKNOWN_SYMBOL : stated;
}

struct likely_class likely_class_of(struct inspection *in, const struct form *field)
{
	/* A guess walks all of its variable's scope, so one that fails for a file's is made once.
	 */
	const struct form *object = form_object(field);
	const struct variable *root = object->kind == FORM_NAME ? root_of(in, object) : NULL;
	const char *key = root && root->region->kind == REGION_FILE
				  ? arena_format(in->arena, "%s.%s", object->name, field->name)
				  : NULL;
	if ((key && *file_memo(in->source, "no likely class", key)) ||
	    !is_worth_guessing(in, field))
		return (struct likely_class){0};
	struct likely_class likely = {.class = stated_class_for(in, field)};
	likely.is_stated = likely.class.form;
	if (!likely.class.form && object->kind != FORM_INDEX)
		likely = guess_class(in, field);
	if (key && !likely.class.form)
		*file_memo(in->source, "no likely class", key) = in->source;
	return likely;
}

struct method_search {
	struct source *source;
	const char *name;
	struct symbol found;
	bool is_mixed;
};

static bool have_same_parameters(const struct form *a, const struct form *b)
{
	a = form_parameters(a);
	b = form_parameters(b);
	for (uint32_t i = 0; a->count == b->count && i < a->count; i++)
		if (form_target(a->kids[i])->name != form_target(b->kids[i])->name ||
		    a->kids[i]->flags != b->kids[i]->flags)
			return false;
	return a->count == b->count;
}

static bool search_methods(const struct form *form, void *context)
{
	struct method_search *search = context;
	if (form->kind != FORM_FUNCTION || form->name != search->name)
		return true;
	const struct scopes *scopes = source_scopes(search->source);
	const struct region *home = scopes_around(scopes, form);
	struct symbol method =
		home->kind == REGION_CLASS
			? class_find(symbol_of_region(search->source, home), form->name, true)
		: scopes_parent(scopes, form)->kind == FORM_PAIR ? symbol_of(search->source, form)
								 : UNKNOWN_SYMBOL;
	search->is_mixed |= method.kind != SYMBOL_FUNCTION ||
			    (search->found.form && !have_same_parameters(search->found.form, form));
	search->found = method;
	return true;
}

struct symbol likely_method(struct inspection *in, const struct form *field)
{
	struct symbol found = symbol_of(in->source, field);
	if (found.kind != SYMBOL_UNKNOWN || field->kind != FORM_FIELD ||
	    !(form_object(field)->name == NAME("this") ? !found.is_unseen
						       : is_worth_guessing(in, field)))
		return found;
	struct symbol class = stated_class_for(in, field);
	if (class.form)
		return class_find(class, field->name, true);
	struct method_search search = {.name = field->name};
	const struct definer *first =
		is_compound_name(field->name) && !is_library_member(in, field->name)
			? view_definers(in->source->view, in->scopes->language->family, field->name)
			: NULL;
	unsigned count = 0;
	for (const struct definer *definer = first; definer; definer = definer->next)
		search.is_mixed |= ++count > MAX_DEFINERS;
	for (; first && !search.is_mixed; first = first->next) {
		search.source = first->source;
		if (source_scopes(first->source))
			form_walk(source_form(first->source), search_methods, &search);
	}
	/* A wrapper has the methods of what it wraps. */
	return search.is_mixed || !search.found.form ||
			       (search.found.source == in->source &&
				form_holds(search.found.form, field))
		       ? UNKNOWN_SYMBOL
		       : search.found;
}

bool likely_signature(struct inspection *in, const struct form *call, struct signature *out)
{
	if (call_signature(in->source, call, out))
		return true;
	return !(call->flags & FORM_NEW) && !in->scopes->rules->is_compiled &&
	       call_signature_to(in->source, call, likely_method(in, form_callee(call)), out);
}
