/* What a call gives when neither its code nor a rule says. */
#include <ctype.h>

#include "agents/code/scopes.h"
#include "agents/code/templates.h"
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/job/words.h"
#include "base/text.h"

#define TEXT_KEYWORDS "text string s value content source input"

/* A field that is declared with a class, which may be the repository's; or NULL. */
static const struct value *declared_service(struct engine *e, const struct call *call,
					    const char *field)
{
	const struct value *owner = call->receiver.value;
	const struct value *declared = owner->class && !(owner->flags & VALUE_TAINTED)
					       ? class_member(e, owner->class, field, -1)
					       : NULL;
	return declared && declared->kind <= VALUE_OBJECT && (declared->class || declared->unread)
		       ? declared
		       : NULL;
}

/* Accessors that a library or a compiler would have written. */
const struct value *call_accessor(struct engine *e, const struct call *call)
{
	const char *name = call->path->name;
	bool sets = text_starts_with(name, "set") && call->count == 1;
	if (!call->receiver.value || (!sets && (!text_starts_with(name, "get") || call->count)) ||
	    !isupper((unsigned char)name[3]))
		return NULL;
	const char *field =
		name_of(arena_format(e->arena, "%c%s", tolower((unsigned char)name[3]), name + 4));
	if (!sets)
		return value_member(call->receiver.value, field)
			       ?: declared_service(e, call, field);
	write_field(e, call->receiver.value, field, call->operands[0].value, call->at);
	if (call->operands[0].value->flags & VALUE_TAINTED ||
	    value_member(call->receiver.value, field))
		store_back(e, call->receiver.form,
			   value_with_member(e->arena, call->receiver.value, field,
					     call->operands[0].value));
	return NULL;
}

/* A module or a class, whose functions work on their arguments. */
bool is_namespace(const struct operand *receiver)
{
	const struct value *value = receiver->value;
	return value && !value->taints &&
	       (value->kind == VALUE_MODULE ||
		(value->kind == VALUE_UNKNOWN && value->path && receiver->form &&
		 is_place(receiver->form) && receiver->form->name == value->path->name &&
		 isupper((unsigned char)*value->path->name)));
}

/* As in a view's `$this->form->text("name", $values)`. It is the project's or its framework's, and
 * is there to make safe markup. */
static bool is_view_helper(struct engine *e, const struct call *call)
{
	const struct form *root = call->receiver.form;
	while (root && root->kind == FORM_FIELD)
		root = form_object(root);
	return root && root->name == NAME("this") && !e->frame->scope->class &&
	       source_template(current_file(e));
}

static bool is_from_library(const struct call *call)
{
	const struct value *receiver = call->receiver.value;
	const struct link *link = call->callee->unread;
	return call->path && !(link && (!link->resolved || link->count)) &&
	       !(receiver && (receiver->class || receiver->flags & VALUE_CARRIER ||
			      receiver->kind == VALUE_LIST)) &&
	       path_root(call->path)->name != NAME("?");
}

const struct taints *assumed_taints(struct engine *e, const struct call *call)
{
	if (!is_from_library(call) || is_view_helper(e, call))
		return NULL;
	bool plain = !call->receiver.value || is_namespace(&call->receiver);
	const struct taints *taints = NULL;
	for (const struct operand *at = call->operands; at < call->operands + call->count; at++) {
		/* A client's options and keywords mostly say what to look up. */
		bool is_text = at->keyword
				       ? plain || words_contain(TEXT_KEYWORDS, at->keyword)
				       : at->value->kind != VALUE_OBJECT ||
						 (plain && at->form && at->form->kind == FORM_MAP);
		if (is_text && (!at->keyword || at->value->kind != VALUE_OBJECT))
			taints = taints_union(e->arena, taints,
					      value_all_taints(e->arena, at->value));
	}
	taints = taints_without(e->arena, taints, FROM_PARAMETER);
	return taints_mark(e->arena, taints, 0, TAINT_ASSUMED, TAINT_NORMAL | TAINT_WHOLE);
}

/* Whether a variable of the running function holds an object that it has made, and left empty. */
static bool is_fresh(struct engine *e, const struct operand *operand)
{
	const struct slot *slot = operand->form && operand->form->kind == FORM_NAME
					  ? scope_find(e, e->frame->scope, operand->form->name)
					  : NULL;
	const struct form *made = slot && slot->given ? slot->given : form_none();
	const struct value *value = operand->value;
	if (!slot || value->count || value->flags & (VALUE_CARRIER | VALUE_PLAIN) ||
	    e->frame->scope->kind < SCOPE_FUNCTION)
		return false;
	if (made->kind != FORM_CALL)
		return made->kind == FORM_MAP || made->kind == FORM_LIST;
	const char *maker = form_last_name(made);
	return made->count == 1 &&
	       (made->flags & FORM_NEW ||
		(maker && isupper((unsigned char)*maker) && !e->does->capitalises_members));
}

static void fill_operands(struct engine *e, const struct call *call)
{
	const struct taints *taints = assumed_taints(e, call);
	struct operand all[MAX_OPERANDS + 1];
	size_t count =
		taints ? call_select(call,
				     &(struct selector){.positions = UINT32_MAX, .receiver = true},
				     all)
		       : 0;
	for (const struct operand *at = all; at < all + count; at++) {
		bool is_lent = at->form && at->form->flags & FORM_BY_REFERENCE &&
			       !(at->value->flags & (VALUE_PLAIN | VALUE_CARRIER));
		/* A call whose result is not used must be there for what it changes. */
		if (is_lent || (e->frame->statement == call->at && is_fresh(e, at)))
			store_back(
				e, at->form,
				value_absorb(e->arena, at->value,
					     value_with_taints(e->arena, &value_unknown, taints)));
	}
}

/* As in `db.table("posts").eq("slug", slug).findOne()`, whose rows are other data than its
 * conditions. */
static bool fetches_rows(const struct call *call, const struct taints *held)
{
	if (!held || !(held->items[0].flags & TAINT_ASSUMED) || !call->path ||
	    !name_has_word(call->path->name, "find fetch first all one count execute"))
		return false;
	for (const struct path *at = call->path->parent; at; at = at->parent)
		if (name_has_word(at->name, "db database table query where eq"))
			return true;
	return false;
}

/* A method of untrusted data gives untrusted data, and so does a wrapper around it. */
const struct value *default_result(struct engine *e, const struct call *call, bool is_sink,
				   bool described)
{
	const struct taints *given =
		call_taints(e, call, &(struct selector){.positions = UINT32_MAX});
	const struct taints *taints = taints_from(e->arena, given, FROM_RANDOM);
	const struct value *receiver = call->receiver.value;
	/* A method that no rule describes, such as `.optional()`, leaves a schema as it is. */
	if (receiver && receiver->is_schema && !given)
		return receiver;
	bool constructs = call->at->flags & FORM_NEW;
	if (!is_sink && constructs)
		taints = as_attributes(e, given);
	else if (given && !described)
		taints = taints_union(e->arena, taints, assumed_taints(e, call));
	if (given && !described && !constructs)
		fill_operands(e, call);
	if (!is_sink && receiver) {
		const struct taints *own = receiver->kind == VALUE_LIST
						   ? value_element(e->arena, receiver)->taints
						   : call->callee->taints;
		own = fetches_rows(call, own) ? NULL : own;
		/* A parameter may be any object, whose methods need not return its contents. What
		 * looks like a getter's result is followed, but only a lost protection reports it.
		 */
		own = call->count && !(own && record_of(own->items[0].id))
			      ? taints_without(e->arena, own, FROM_PARAMETER)
			      : taints_mark(e->arena, own, 0, 0, TAINT_EXPORTED);
		const char *key = own ? constant_operand(call) : NULL;
		taints = taints_union(e->arena, key ? taints_refine(e->arena, own, key) : own,
				      taints);
	}
	struct value *result = value_with_taints(
		e->arena, value_of_path(e, call->path, call->callee->unread), taints);
	result->flags |= (constructs ? VALUE_TYPED : 0) | (result->unread ? VALUE_RESULT : 0);
	return result;
}
