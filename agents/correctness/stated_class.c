#include "agents/correctness/stated_class.h"

#include "agents/correctness/stated_types.h"

#define MAX_HOPS 6
#define MAX_VALUES 8
#define PICKING_CALLS "*.get:1 *.pop *.popleft:0 *.shift:0 *.find:1 *.findLast:1 *.at:1"
#define KEEPING_CALLS "*.filter:1 *.slice *.sort *.copy:0"
#define COPYING_CALLS "list:1 sorted reversed:1 tuple:1 set:1"
#define VISITING_CALLS "*.find:1 *.findIndex:1 *.filter:1 *.map:1 *.forEach:1 *.some:1 *.every:1"

/* An object of a class, or a collection of such. */
struct type {
	struct symbol class;
	enum {
		HOLDS_ONE,
		HOLDS_LIST,
		HOLDS_MAP
	} shape;
};

#define NO_TYPE ((struct type){UNKNOWN_SYMBOL, HOLDS_ONE})

static struct type type_of(struct inspection *in, const struct form *value, unsigned room);

static bool is_known(struct type type)
{
	return type.class.kind == SYMBOL_CLASS;
}

static struct type type_named(struct inspection *in, const struct form *at, const char *text)
{
	bool is_map = false;
	const char *item = stated_item_of(in, text, &is_map);
	return (struct type){stated_class(in, at, item ?: text), !item    ? HOLDS_ONE
								 : is_map ? HOLDS_MAP
									  : HOLDS_LIST};
}

static struct type item_of(struct type collection)
{
	return collection.shape == HOLDS_ONE ? NO_TYPE : (struct type){collection.class, HOLDS_ONE};
}

static struct type list_of(struct type item)
{
	return item.shape == HOLDS_ONE ? (struct type){item.class, HOLDS_LIST} : NO_TYPE;
}

static struct type type_in_loop(struct inspection *in, const struct form *loop, const char *name,
				unsigned room)
{
	const struct form *target = form_target(loop), *collection = form_collection(loop);
	if (target->kind == FORM_LIST) {
		const struct form *whole =
			call_fits("*.items:0", collection) ? form_object(form_callee(collection))
			: call_fits("enumerate:1", collection) ? collection->kids[1]
							       : form_none();
		struct type type = type_of(in, whole, room);
		return target->count == 2 && last_of(target)->name == name &&
				       (type.shape == HOLDS_MAP) == (collection->count == 1)
			       ? item_of(type)
			       : NO_TYPE;
	}
	struct type type = type_of(in, collection, room);
	return target->kind == FORM_NAME && type.shape == HOLDS_LIST && is_iterated(in, collection)
		       ? item_of(type)
		       : NO_TYPE;
}

static struct type type_in_callback(struct inspection *in, const struct form *parameter,
				    unsigned room)
{
	const struct form *parameters = parent_of(in, parameter),
			  *call = parent_of(in, parent_of(in, parameters));
	return call_fits(VISITING_CALLS, call) && parameters->kids[0] == parameter
		       ? item_of(type_of(in, form_object(form_callee(call)), room))
		       : NO_TYPE;
}

static struct type type_at_site(struct inspection *in, const struct binding_site *site,
				const char *name, unsigned room)
{
	const struct form *form = site->form, *types = form_type(form);
	if (form->kind == FORM_EACH)
		return type_in_loop(in, form, name, room);
	if (form->kind == FORM_HANDLER)
		return types->count == 1
			       ? (struct type){symbol_of(in->source, types->kids[0]), HOLDS_ONE}
			       : NO_TYPE;
	if (!is_location(form_target(form)) || site->key ||
	    parent_of(in, parent_of(in, form))->kind == FORM_WITH ||
	    type_is_only_pretended(in->source, form))
		return NO_TYPE;
	const char *stated = stated_type_of(in, form);
	return stated                         ? type_named(in, form, stated)
	       : form->kind == FORM_PARAMETER ? type_in_callback(in, form, room)
					      : type_of(in, site->value ?: form_none(), room);
}

static bool is_blank(const struct form *value)
{
	return value->kind == FORM_NULL || (value->kind == FORM_LIST && !value->count) ||
	       (value->kind == FORM_MAP && value->count == 1);
}

/* A member's stated type holds for all its values. Otherwise they must agree. */
static struct type type_of_variable(struct inspection *in, const struct variable *variable,
				    unsigned room)
{
	struct type type = NO_TYPE;
	bool is_mixed = variable->site_count > MAX_VALUES;
	unsigned seen = 0;
	for (const struct binding_site *site = variable->sites; site && seen++ < MAX_VALUES;
	     site = site->next) {
		bool is_stated = site->form->kind == FORM_ASSIGN && stated_type_of(in, site->form);
		if (is_stated && variable->region->kind == REGION_CLASS)
			return type_at_site(in, site, variable->name, room);
		if (is_mixed || (!is_stated && site->value && is_blank(site->value)))
			continue;
		struct type one = type_at_site(in, site, variable->name, room);
		is_mixed = !is_known(one) ||
			   (is_known(type) &&
			    (one.class.form != type.class.form || one.shape != type.shape));
		type = one;
	}
	return is_mixed ? NO_TYPE : type;
}

static struct type type_of_result(struct inspection *in, struct symbol function,
				  struct symbol receiver)
{
	struct inspection there = inspection_of(in, function.source);
	const struct form *leave = last_statement(form_body(function.form));
	if (!is_undecorated(there.scopes->rules, function.form) ||
	    function.form->flags & FORM_GENERATOR)
		return NO_TYPE;
	const char *stated = stated_result_of(&there, function.form);
	if (!stated && leave->kind == FORM_RETURN && call_fits("cls", form_value(leave)))
		return (struct type){receiver, HOLDS_ONE};
	return type_named(&there, function.form, stated);
}

static struct symbol member_of(struct inspection *in, const struct form *form, unsigned room)
{
	struct symbol found = symbol_of(in->source, form);
	if (found.kind != SYMBOL_UNKNOWN || form->kind != FORM_FIELD)
		return found;
	struct type owner = type_of(in, form_object(form), room);
	return owner.shape == HOLDS_ONE
		       ? class_find(owner.class, form->name, scopes_is_called(in->scopes, form))
		       : found;
}

static struct type type_of_call(struct inspection *in, const struct form *call, unsigned room)
{
	const struct form *callee = form_callee(call), *object = form_object(callee);
	if (call_fits(COPYING_CALLS, call) && call->count > 1) {
		struct type type = type_of(in, call->kids[1], room);
		return type.shape == HOLDS_LIST ? type : NO_TYPE;
	}
	if (call_fits("*.map:1", call) && form_body(call->kids[1])->flags & FORM_NEW)
		return list_of((struct type){class_of(in->source, form_body(call->kids[1])), 0});
	if (call_fits(PICKING_CALLS " *.values:0 " KEEPING_CALLS, call)) {
		struct type type = type_of(in, object, room);
		if (type.shape != HOLDS_ONE)
			return call_fits(PICKING_CALLS, call)   ? item_of(type)
			       : call_fits(KEEPING_CALLS, call) ? type
								: list_of(item_of(type));
	}
	struct symbol function = member_of(in, callee, room);
	return function.kind == SYMBOL_FUNCTION && !is_property(function.form) &&
			       !(call->flags & FORM_NEW) &&
			       (!(function.form->flags & FORM_ASYNC) || call->flags & FORM_AWAITED)
		       ? type_of_result(in, function, symbol_of(in->source, object))
		       : NO_TYPE;
}

static struct type type_of(struct inspection *in, const struct form *value, unsigned room)
{
	if (!room-- || !exists(value))
		return NO_TYPE;
	struct type exact = {class_of(in->source, value), HOLDS_ONE};
	if (is_known(exact))
		return exact;
	if (value->kind == FORM_CALL)
		return type_of_call(in, value, room);
	/* `given or Default()`: what is given is to be like the default. */
	if (value->kind == FORM_OR) {
		struct type given = type_of(in, form_left(value), room),
			    fallback = type_of(in, form_right(value), room);
		return !is_known(given) || given.class.form == fallback.class.form ? fallback
										   : NO_TYPE;
	}
	if (value->kind == FORM_INDEX) {
		struct type whole = type_of(in, form_object(value), room);
		return exists(form_key(value)) ? item_of(whole) : NO_TYPE;
	}
	if (value->kind != FORM_NAME && value->kind != FORM_FIELD)
		return NO_TYPE;
	struct symbol found = member_of(in, value, room);
	if (found.kind == SYMBOL_FUNCTION && is_property(found.form))
		return type_of_result(in, found, UNKNOWN_SYMBOL);
	if ((found.kind != SYMBOL_VARIABLE && found.kind != SYMBOL_PARAMETER) || !found.variable)
		return NO_TYPE;
	struct inspection there = inspection_of(in, found.source);
	/* What a class's body assigns may be a descriptor, which reads as something else. */
	const struct form *first = found.variable->sites->form;
	if (there.scopes->rules->passes_receiver && found.variable->region->kind == REGION_CLASS &&
	    form_target(first)->kind == FORM_NAME && !stated_type_of(&there, first) &&
	    form_value(first)->kind == FORM_CALL)
		return NO_TYPE;
	return type_of_variable(&there, found.variable, room);
}

struct symbol stated_class_of(struct inspection *in, const struct form *value)
{
	struct type type = type_of(in, value, MAX_HOPS);
	return is_known(type) && type.shape == HOLDS_ONE && type.class.form->name ? type.class
										  : UNKNOWN_SYMBOL;
}
