/* A member that the change takes from its class, while code in a changed file still uses it. That
 * it was there shows that no library's base provides it. */
#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/likely_class.h"
#include "agents/correctness/traces.h"

#define RULE "correctness/missing-member"

static bool find_namesake(const struct form *form, void *context)
{
	struct symbol *class = context;
	if (form->kind == FORM_CLASS && form->name == class->name)
		class->form = form;
	return !class->form && form->kind != FORM_FUNCTION;
}

static struct symbol class_in_base(struct symbol class)
{
	struct symbol old = {.kind = SYMBOL_CLASS,
			     .name = class.form->name,
			     .source = source_counterpart(class.source)};
	if (old.source && source_scopes(old.source))
		form_walk(source_form(old.source), find_namesake, &old);
	return old.form ? old : UNKNOWN_SYMBOL;
}

static bool has_same_part(struct symbol class, struct symbol old,
			  const struct form *(*part)(const struct form *))
{
	auto_buf struct buf now = BUF_INIT(8 * KIB), before = BUF_INIT(8 * KIB);
	form_each_item (item, part(class.form))
		buf_add_form(&now, item);
	form_each_item (item, part(old.form))
		buf_add_form(&before, item);
	return text_equal(buf_text(&now), buf_text(&before));
}

/* Whether its text could make the member in a way that was not understood. */
static bool names_otherwise(struct symbol class, const char *name)
{
	const char *code = source_text(class.source), *end = code + class.form->end;
	for (const char *at = code + class.form->start;
	     (at = find_word(at, (size_t)(end - at), name)); at++)
		if (strchr("'\":", at[-1]))
			return true;
	return false;
}

static bool opens_more(struct symbol class, struct symbol old)
{
	return class_gaps(class) & ~class_gaps(old);
}

static void visit(struct inspection *in, const struct form *field)
{
	const struct form *object = form_object(field);
	if (!in->runtime->on_missing_method || in->source->view->tree != TREE_HEAD ||
	    field->flags & FORM_IMPLIED || scopes_is_written(in->scopes, field) ||
	    bugs_have(in->bugs, RULE, field->line) ||
	    symbol_of(in->source, field).kind != SYMBOL_UNKNOWN)
		return;
	struct symbol class = owner_of(in, object);
	if (class.kind != SYMBOL_CLASS || !source_change(class.source))
		return;
	struct symbol old = class_in_base(class);
	const struct scopes *scopes = old.form ? source_scopes(old.source) : NULL;
	const struct region *region = scopes ? scopes_inside(scopes, old.form) : NULL;
	bool is_called = scopes_is_called(in->scopes, field);
	const struct variable *lost =
		region ? scopes_find(scopes, region,
				     is_called ? scopes_function_key(scopes, field->name)
					       : field->name)
		       : NULL;
	const char *word = field->name + strspn(field->name, "@#");
	if (!lost || !lost->sites || opens_more(class, old) ||
	    !has_same_part(class, old, form_bases) || !has_same_part(class, old, form_mixins) ||
	    !has_same_part(class, old, form_decorators) || names_otherwise(class, word))
		return;
	struct symbol now = class_find(class, field->name, is_called);
	if (now.kind != SYMBOL_UNDEFINED && !now.is_unseen)
		return;
	/* A method or a setting in the class's body may only have overridden the base's. */
	const struct form *site = lost->sites->form;
	if (class_gaps(class) & CLASS_HAS_UNKNOWN_BASE &&
	    (!(*field->name == '_' || *field->name == '@' ||
	       (form_target(site)->kind == FORM_FIELD && is_compound_name(word))) ||
	     name_has_trace(in->source, field->name)))
		return;
	if (class_is_given_member(class, word) || subtype_may_have(class, field->name) ||
	    failure_is_expected(in, field, field->name) || source_is_test(in->source))
		return;
	struct finding *found = bug(in, RULE, field, field->name,
				    "This change takes `%s` from `%s`, so this line %s.",
				    field->name, class.form->name,
				    *field->name == '@' ? "reads `nil`"
				    : is_called         ? in->runtime->on_missing_method
							: in->runtime->on_missing_field);
	found->severity = SEVERITY_MEDIUM;
	bug_has_one_cause(found);
	bug_show(found, class.source, class.form, "`%s` is defined here", class.form->name);
}

const struct check check_lost_member = {.kinds = KIND(FORM_FIELD), .visit = visit};
