/* Fields that are copied to their namesakes, but for one that gets its neighbour's value. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/likely_class.h"

#define RULE "correctness/unedited-copy"
#define MAX_ENTRIES 100

/* `to` gets a field or a getter's result. */
struct entry {
	const char *to;
	const struct form *from;
};

static const struct form *field_in(struct inspection *in, const struct form *value)
{
	if (value->kind == FORM_CALL && value->count == 2 &&
	    symbol_of(in->source, form_callee(value)).kind == SYMBOL_BUILTIN)
		value = value->kids[1]; /* a conversion */
	if (value->kind == FORM_CALL && value->count == 1)
		value = form_callee(value);
	return value->kind == FORM_FIELD && is_location(form_object(value)) ? value : form_none();
}

static struct entry entry_of(struct inspection *in, const struct form *form)
{
	const struct form *key = form_key(form->kind == FORM_ASSIGN ? form_target(form) : form),
			  *value = form_value(form);
	if (form->kind == FORM_ASSIGN && form->flags & FORM_COMPOUND)
		value = form_right(value);
	if (form->kind == FORM_PAIR || form->kind == FORM_ASSIGN)
		return (struct entry){key->kind == FORM_TEXT ? key->name
				      : form_target(form)->kind == FORM_FIELD
					      ? form_target(form)->name
					      : NULL,
				      field_in(in, value)};
	if (call_fits("*.[sS]et[A-Z]*:1", form))
		return (struct entry){form_last_name(form), field_in(in, form->kids[1])};
	if (call_fits("*.[sS]et:2 *.put:2", form) && form->kids[1]->kind == FORM_TEXT)
		return (struct entry){form->kids[1]->name, field_in(in, form->kids[2])};
	return (struct entry){NULL, form_none()};
}

static const char *noun(const char *name)
{
	return name + (name_fits("[GS]et[A-Z]*", name) ? strlen("Get") : 0);
}

static bool is_home(const char *to, const char *from)
{
	return names_one_thing(noun(to), noun(from));
}

static bool reads_namesake(struct inspection *in, const struct form *form, const void *context)
{
	const struct entry *entry = context;
	return form->kind == FORM_FIELD && is_home(entry->to, form->name) &&
	       same_code(in, form_object(form), form_object(entry->from));
}

/* The member that the object has for this entry, by its class or by another use; or NULL. */
static const char *namesake_for(struct inspection *in, const struct entry *entry)
{
	auto_vec symbols classes = {0};
	class_ancestry(class_of(in->source, form_object(entry->from)), &classes);
	bool is_called = scopes_is_called(in->scopes, entry->from);
	vec_each (class, &classes)
		for (const struct variable *member =
			     scopes_inside(source_scopes(class->source), class->form)->variables;
		     member; member = member->next) {
			const char *name = name_of_bytes(member->name, strcspn(member->name, "("));
			if (member->sites && is_home(entry->to, name) && !name_fits("set*", name) &&
			    (member->sites->form->kind == FORM_FUNCTION) == is_called)
				return name;
		}
	return classes.len || source_size(in->source) > MAX_SEARCHED_BYTES
		       ? NULL
		       : find_form(in, source_form(in->source), reads_namesake, entry)->name;
}

/* `min: from.max, max: from.min` */
static void check_crossed(struct inspection *in, const struct entry *first,
			  const struct entry *second)
{
	const struct form *function = function_around(in, first->from),
			  *store = parent_of(in, first->from);
	struct span remarks = remarks_on(in, first->from);
	if (!is_home(first->to, second->from->name) || !is_home(second->to, first->from->name) ||
	    is_home(first->to, second->to) || !is_compound_name(first->from->name) ||
	    !same_code(in, form_object(first->from), form_object(second->from)) ||
	    same_code(in, form_object(form_target(store)), form_object(first->from)) ||
	    name_has_word(function->name, EXCHANGING_WORDS) ||
	    name_has_word(first->to, SYMMETRIC_WORDS " local remote source src client") ||
	    has_comment(in, remarks.start, remarks.end) || source_is_test(in->source))
		return;
	bug_show(bug(in, RULE, first->from, NULL, "`%s` gets `%s`, and `%s` gets `%s`.", first->to,
		     first->from->name, second->to, second->from->name),
		 in->source, second->from, "the other");
}

static void visit(struct inspection *in, const struct form *parent)
{
	struct entry entries[MAX_ENTRIES];
	unsigned count = 0;
	form_each_item (item, parent) {
		struct entry entry = entry_of(in, item);
		if (entry.to && exists(entry.from) && count < MAX_ENTRIES)
			entries[count++] = entry;
	}
	/* A copy is made of the line next to it. */
	for (unsigned i = 0; count > 1 && i < count; i++) {
		const struct entry *entry = &entries[i], *model = NULL;
		if (i)
			check_crossed(in, &entries[i - 1], entry);
		for (unsigned j = i ? i - 1 : 1; j < MIN_OF(count, i + 2); j += 2)
			if (same_code(in, entries[j].from, entry->from) &&
			    is_home(entries[j].to, entry->from->name))
				model = &entries[j];
		if (!model || is_home(entry->to, entry->from->name) ||
		    exists(find_form(in, parent, reads_namesake, entry)) ||
		    bugs_have(in->bugs, RULE, entry->from->line))
			continue;
		const char *meant = namesake_for(in, entry);
		struct span remarks = remarks_on(in, entry->from);
		if (!meant || has_comment(in, remarks.start, remarks.end) ||
		    source_is_test(in->source))
			continue;
		struct finding *found = bug(
			in, RULE, entry->from, NULL,
			"`%s` gets `%s` as its neighbour does, though `%s` has a `%s`.", entry->to,
			entry->from->name, quote(in, form_object(entry->from)), meant);
		bug_show(found, in->source, model->from, "the neighbour");
		bug_suggest_name(in, found, entry->from, meant);
	}
}

const struct check check_stray_field = {
	.kinds = KIND(FORM_BLOCK) | KIND(FORM_MAP) | KIND(FORM_CALL), .visit = visit};
