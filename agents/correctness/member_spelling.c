#include "agents/correctness/member_spelling.h"

#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/correctness/twins.h"
#include "agents/correctness/uses.h"
#include "agents/job/search.h"

#define RULE "correctness/missing-member"
#define MIN_NAME_BYTES 4
#define MIN_LONG_BYTES 8

void report_member(struct inspection *in, const struct form *field, const char *lack,
		   struct symbol owner, const struct spelling *spelling, bool is_certain)
{
	const struct runtime *runtime = in->runtime;
	bool is_static = in->scopes->rules->has_global_functions &&
			 text_starts_with(in->source->code + form_object(field)->end, "::");
	bool fails = scopes_is_called(in->scopes, field) || is_static ||
		     (in->scopes->rules->declares_exports && is_dereferenced(in->scopes, field));
	bool is_instance_variable = field->name[0] == '@' && field->name[1] != '@';
	struct finding *found = bug(in, RULE, field, field->name, "%s, so this line %s.", lack,
				    is_instance_variable ? "reads `nil`"
				    : fails              ? runtime->on_missing_method
							 : runtime->on_missing_field);
	if (!is_certain || (!fails && runtime->missing_field_is_empty))
		found->severity = SEVERITY_MEDIUM;
	bug_has_one_cause(found);
	if (owner.kind == SYMBOL_CLASS)
		bug_show(found, owner.source, owner.form, "`%s` is defined here", owner.form->name);
	else if (owner.kind == SYMBOL_MODULE)
		bug_show(found, owner.source, form_none(), "the module");
	bug_spell(in, found, field, spelling);
}

static bool is_defined_in_file(struct inspection *in, const struct form *field)
{
	/* Each other mention must be a use as a member, too. */
	const char *code = in->source->code, *end = code + source_size(in->source);
	for (const char *at = code; (at = find_word(at, (size_t)(end - at), field->name)); at++) {
		const char *after = at + strlen(field->name);
		after += strspn(after, " ");
		if (at == code || (*at != '@' && !strchr(".>:@", at[-1])) ||
		    (after[0] == '=' && after[1] != '=') ||
		    (at[-1] == ':' && (at < code + 2 || !strchr(":&", at[-2]))))
			return true;
	}
	return false;
}

/* The names of the fields that a file reads, to one form each. A dot before one says that it is
 * read from the receiver. */
struct fields_read {
	const struct scopes *scopes;
	struct map names;
};

static bool note_field(const struct form *form, void *context)
{
	struct fields_read *read = context;
	if (form->kind != FORM_FIELD || scopes_is_written(read->scopes, form))
		return true;
	struct map_entry *entry = map_insert(&read->names, form->name, strlen(form->name));
	entry->value = entry->value ? entry->value : (void *)form;
	if (scopes_receiver(read->scopes, form_object(form)))
		map_put(&read->names, scopes_method_key("", form->name), (void *)form);
	return true;
}

static const struct map *fields_read(struct inspection *in)
{
	struct fields_read *read = in->state;
	if (!read) {
		in->state = read = arena_alloc(in->arena, sizeof(*read));
		read->scopes = in->scopes;
		form_walk(source_form(in->source), note_field, read);
	}
	return &read->names;
}

void member_spelling_finish(struct inspection *in)
{
	struct fields_read *read = in->state;
	if (read)
		map_release(&read->names);
}

struct macro_search {
	const char *declaration;
	bool found;
};

static bool may_declare(struct source *source, void *context)
{
	return !((struct macro_search *)context)->found && source_language(source);
}

static void find_macro(struct source *source, const char *text, void *context)
{
	struct macro_search *search = context;
	search->found |= strstr(text, search->declaration) != NULL;
}

/* Whether a macro gets the name first, as in `scope :present, ...`. */
static bool is_given_to_macro(struct inspection *in, const char *name)
{
	struct macro_search search = {arena_format(in->arena, " :%s,", name), false};
	view_search_name(in->source->view, name, may_declare, find_macro, &search);
	return search.found;
}

/* `empty` for `empty?`: the language's own predicates have no twin without the mark. */
static bool lacks_mark(struct inspection *in, const struct form *field,
		       const struct spelling *spelling)
{
	const char *object = form_last_name(form_object(field));
	return spelling->nearest && !spelling->form && text_ends_with(spelling->nearest, "?") &&
	       text_starts_with(spelling->nearest, field->name) && field->name != NAME("include") &&
	       !(object && isupper((unsigned char)*object)) &&
	       !view_definers(in->source->view, in->scopes->language->family, field->name) &&
	       !view_provides_member(in->source->view, in->scopes->language, field->name) &&
	       !is_given_to_macro(in, field->name);
}

/* `responds_to?` for `respond_to?`: the language's own predicates are not conjugated. */
static bool check_conjugation(struct inspection *in, const struct form *field)
{
	int verb = (int)strcspn(field->name, "_?");
	const char *rest = field->name + verb;
	if (!in->does->calls_without_parentheses || verb < 2 || rest[-1] != 's' || !*rest)
		return false;
	struct spelling spelling = {.name = field->name,
				    .nearest = arena_format(in->arena, "%.*s%.*s?", verb - 1,
							    field->name, (int)strcspn(rest, "?"),
							    rest),
				    .distance = 1};
	if (!words_contain(in->runtime->common_members, spelling.nearest) ||
	    view_definers(in->source->view, in->scopes->language->family, field->name) ||
	    is_defined_in_file(in, field) || !word_is_only_in(in->source, field->name) ||
	    failure_is_expected(in, field, field->name))
		return false;
	report_member(
		in, field,
		arena_format(in->arena, "Nothing in the repository defines `%s`", field->name),
		UNKNOWN_SYMBOL, &spelling, false);
	return true;
}

void check_member_spelling(struct inspection *in, const struct form *field, struct symbol owner)
{
	struct spelling spelling = {.name = field->name};
	spelling_offer_members(&spelling, owner);
	bool is_own = spelling.nearest;
	for (const struct core_type *type = in->runtime->core_types; type->name; type++) {
		if (words_contain(type->members, field->name))
			return;
		spelling_offer_words(&spelling, type->members);
	}
	if (words_contain(in->runtime->common_members, field->name) || check_conjugation(in, field))
		return;
	spelling_offer_words(&spelling, in->runtime->common_members);
	struct spelling twin = {.name = field->name};
	if (find_member_twin(in, field, owner, &twin) && !is_defined_in_file(in, field) &&
	    !failure_is_expected(in, field, field->name) &&
	    !spelling_is_kept_as_nearest(in, &twin)) {
		report_member(in, field,
			      arena_format(in->arena, "Nothing in the repository defines `%s`",
					   field->name),
			      owner, &twin, false);
		return;
	}
	bool differs_in_case =
		spelling.nearest && scopes_is_called(in->scopes, field) &&
		(is_own ? !spelling.distance && *spelling.nearest == *field->name
			: !in->scopes->rules->functions_ignore_case && in->does->has_dynamic_this &&
				  !strcasecmp(spelling.nearest + 1, field->name + 1) &&
				  *spelling.nearest == *field->name);
	/* A library's base seldom has a member so like one of the class's own. */
	bool is_near_own =
		is_own && spelling.nearest && spelling.form && spelling.distance <= 1 &&
		scopes_receiver(in->scopes, form_object(field)) &&
		!strpbrk(field->name, "0123456789") && strlen(field->name) >= MIN_NAME_BYTES &&
		!strpbrk(spelling.nearest, "?!=") && !strpbrk(field->name, "?!=") &&
		(field->name[1] == spelling.nearest[1] && *field->name == *spelling.nearest) &&
		!(owner.form->flags & (FORM_MIXIN | FORM_INEXACT));
	/* ... nor a hidden twin of one of its fields. */
	is_near_own |= is_own && spelling.nearest && spelling.form &&
		       spelling.form->kind == FORM_ASSIGN &&
		       scopes_receiver(in->scopes, form_object(field)) &&
		       strlen(field->name) > MIN_LONG_BYTES &&
		       text_equal(field->name + strspn(field->name, "_"),
				  spelling.nearest + strspn(spelling.nearest, "_"));
	if (!spelling.nearest)
		map_each (entry, fields_read(in))
			if (*entry->key == *field->name)
				spelling_offer(&spelling, entry->key, in->source, entry->value);
	/* Of two spellings that are only used, the rarer is the slip. */
	if (spelling.form && spelling.form->kind == FORM_FIELD &&
	    count_word(in, spelling.nearest) <= count_word(in, field->name))
		return;
	if (!spelling.nearest || failure_is_expected(in, field, field->name) ||
	    spelling_is_kept_as_nearest(in, &spelling))
		return;
	/* A letter more or less makes another word of a short one. */
	if (lacks_mark(in, field, &spelling) ||
	    ((is_own || strlen(field->name) > MIN_NAME_BYTES) && !is_defined_in_file(in, field) &&
	     (differs_in_case || is_near_own ? word_is_only_in(in->source, field->name)
					     : spelling_is_slip(&spelling, in->source))))
		report_member(in, field,
			      arena_format(in->arena, "Nothing in the repository defines `%s`",
					   field->name),
			      owner, &spelling, false);
}

void check_member_write(struct inspection *in, const struct form *field)
{
	const struct region *class = scopes_receiver(in->scopes, form_object(field));
	if (!class || class->form->kind != FORM_CLASS ||
	    map_get(fields_read(in), scopes_method_key("", field->name)))
		return;
	const struct variable *own = scopes_find(in->scopes, class, field->name);
	struct symbol owner = symbol_of_region(in->source, class);
	struct spelling spelling = {.name = field->name};
	spelling_offer_members(&spelling, owner);
	if (!own || form_target(own->sites->form)->kind == FORM_NAME ||
	    own->sites->form->kind == FORM_FUNCTION || !spelling.nearest ||
	    spelling.form->kind != FORM_ASSIGN || spelling.distance > 1 ||
	    function_around(in, spelling.form) == function_around(in, field) ||
	    class_find_inherited(owner, field->name, false).kind > SYMBOL_UNDEFINED)
		return;
	size_t hidden = strspn(field->name, "_@#");
	bool is_suspect =
		*field->name == *spelling.nearest &&
		(*field->name == '@' || !in->does->calls_without_parentheses) &&
		hidden == strspn(spelling.nearest, "_@#") && !strpbrk(field->name, "0123456789") &&
		(!spelling.distance ||
		 (*field->name == '_' && strlen(field->name) != strlen(spelling.nearest) &&
		  !map_get(fields_read(in), field->name) &&
		  map_get(fields_read(in), scopes_method_key("", spelling.nearest)) &&
		  !text_ends_with(field->name, "s") && !text_ends_with(spelling.nearest, "s")) ||
		 spelling_is_slip(&spelling, in->source) ||
		 (strlen(field->name) > MIN_LONG_BYTES && !text_ends_with(field->name, "s") &&
		  !text_ends_with(spelling.nearest, "s") &&
		  count_word(in, field->name + hidden) == 1 &&
		  word_is_only_in(in->source, field->name)));
	if (!is_suspect)
		return;
	struct finding *found =
		bug(in, RULE, field, field->name,
		    "This sets `%s`, which the class never reads, so `%s` keeps its old value.",
		    field->name, spelling.nearest);
	found->severity = SEVERITY_MEDIUM;
	bug_has_one_cause(found);
	bug_spell(in, found, field, &spelling);
}
