/* A call that does not fit the constructor which is written for a class from its fields. */
#include "agents/correctness/shapes.h"
#include "agents/correctness/spelling.h"

#define RULE "correctness/wrong-arguments"
#define MAX_FIELDS 100

struct record {
	struct record_field {
		const char *name;
		struct source *source;
		const struct form *form;
	} fields[MAX_FIELDS];
	unsigned count;
	bool is_reordered; /* some fields are only taken by name, or not at all */
};

static bool is_among(struct source *source, const struct form *list, const char *names)
{
	form_each_item (item, list) {
		struct symbol found =
			symbol_of(source, item->kind == FORM_CALL ? form_callee(item) : item);
		if (found.kind == SYMBOL_LIBRARY && words_contain(names, found.name))
			return true;
	}
	return false;
}

static bool add_fields(struct inspection *in, struct record *record, struct symbol class)
{
	const struct form *decorators = form_decorators(class.form);
	struct inspection there = inspection_of(in, class.source);
	if (!is_among(class.source, decorators, in->runtime->record_makers) &&
	    !is_among(class.source, form_bases(class.form), in->runtime->record_makers))
		return true;
	if (decorators->count > 1 || form_mentions(&there, decorators, "init"))
		return false;
	record->is_reordered |= form_mentions(&there, class.form, "kw_only") ||
				form_mentions(&there, decorators, "kw_only") ||
				form_mentions(&there, class.form, "KW_ONLY") ||
				form_mentions(&there, class.form, "init");
	form_each_item (statement, form_body(class.form)) {
		const struct form *name = form_target(statement),
				  *type = form_annotation(statement);
		if (statement->kind == FORM_IF || record->count == MAX_FIELDS)
			return false;
		if (statement->kind != FORM_ASSIGN || name->kind != FORM_NAME || !exists(type) ||
		    strstr(type->name, "ClassVar") || strstr(type->name, "KW_ONLY"))
			continue;
		unsigned at = 0;
		while (at < record->count && record->fields[at].name != name->name)
			at++;
		/* One that is declared again keeps its place, and the default that it had. */
		if (at == record->count || exists(form_value(statement)))
			record->fields[at] =
				(struct record_field){name->name, class.source, statement};
		record->count += at == record->count;
	}
	return true;
}

static bool read_record(struct inspection *in, struct record *record, struct symbol class)
{
	auto_vec symbols classes = {0};
	if (class_ancestry(class, &classes) & CLASS_HAS_UNKNOWN_BASE ||
	    class_find(class, name_of(in->does->constructor), true).kind != SYMBOL_BUILTIN ||
	    class_find(class, NAME("__new__"), true).kind != SYMBOL_BUILTIN)
		return false;
	for (size_t i = classes.len; i--;) {
		record->is_reordered |= form_bases(classes.items[i].form)->count > 1;
		if (!add_fields(in, record, classes.items[i]))
			return false;
	}
	return record->count;
}

static bool names(const struct form *call, const char *field)
{
	form_each_item (argument, call)
		if (argument->kind == FORM_PAIR && form_key(argument)->name == field)
			return true;
	return false;
}

static struct finding *report(struct inspection *in, const struct form *call, struct symbol class,
			      const char *fault)
{
	struct finding *found = bug(in, RULE, call, class.form->name, "`%s` %s, so this line %s.",
				    class.form->name, fault, in->runtime->on_missing_argument);
	bug_show(found, class.source, class.form, "`%s` is defined here", class.form->name);
	return found;
}

static bool check_keyword(struct inspection *in, const struct form *call, struct symbol class,
			  const struct record *record, const struct form *key)
{
	struct spelling spelling = {.name = key->name};
	for (unsigned i = 0; i < record->count; i++) {
		const struct record_field *field = &record->fields[i];
		if (field->name == key->name)
			return false;
		spelling_offer(&spelling, field->name, field->source, field->form);
	}
	bug_spell(in,
		  report(in, call, class, arena_format(in->arena, "has no field `%s`", key->name)),
		  key, &spelling);
	return true;
}

static void visit(struct inspection *in, const struct form *call)
{
	struct symbol class = in->runtime->record_makers && !(call->flags & FORM_IMPLIED)
				      ? symbol_of(in->source, form_callee(call))
				      : UNKNOWN_SYMBOL;
	struct record record = {0};
	if (class.kind != SYMBOL_CLASS || call->count > MAX_FIELDS ||
	    !read_record(in, &record, class) || failure_is_expected(in, call, NULL))
		return;
	unsigned positional = 0;
	bool spreads = false;
	form_each_item (argument, call) {
		spreads |= argument->kind == FORM_SPREAD;
		positional += exists(argument) && argument->kind != FORM_PAIR;
		if (argument->kind == FORM_PAIR && form_key(argument)->kind == FORM_TEXT &&
		    check_keyword(in, call, class, &record, form_key(argument)))
			return;
	}
	if (spreads || (record.is_reordered && positional))
		return;
	if (positional > record.count)
		report(in, call, class,
		       arena_format(in->arena, "takes %u and gets %u", record.count, positional));
	for (unsigned i = positional; i < record.count; i++) {
		const struct record_field *field = &record.fields[i];
		if (!exists(form_value(field->form)) && !names(call, field->name) &&
		    class_find(class, field->name, false).form == field->form) {
			report(in, call, class,
			       arena_format(in->arena, "needs a value for `%s`", field->name));
			return;
		}
	}
}

const struct check check_record_arguments = {.kinds = KIND(FORM_CALL), .visit = visit};
