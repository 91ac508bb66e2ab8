/* A variable that nothing reads, while its neighbour, a constant or its own name in quotes
 * stands where it belongs. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"

#define RULE "correctness/unedited-copy"
#define SETTERS "set[A-Z_]*"

struct census {
	struct inspection *in;
	const struct form *function;
	struct map reads; /* names, to how often they are read */
	VEC(const struct form *) unread;
};

static uintptr_t reads_of(const struct census *census, const struct form *name)
{
	return (uintptr_t)map_get(&census->reads, name->name);
}

static bool count_read(const struct form *form, void *context)
{
	struct census *census = context;
	if (form->kind == FORM_NAME && !scopes_is_written(census->in->scopes, form))
		map_put(&census->reads, form->name, (void *)(reads_of(census, form) + 1));
	return true;
}

static bool declares_field(struct inspection *in, const struct form *parameter)
{
	return parameter->kind == FORM_PARAMETER &&
	       (form_mentions(in, parameter, "private") ||
		form_mentions(in, parameter, "protected") ||
		form_mentions(in, parameter, "public") || form_mentions(in, parameter, "readonly"));
}

static bool note_unread(const struct form *form, void *context)
{
	struct census *census = context;
	const struct form *name = form_target(form);
	if ((form->kind != FORM_PARAMETER && form->kind != FORM_ASSIGN &&
	     form->kind != FORM_EACH) ||
	    name->kind != FORM_NAME || *name->name == '_' || reads_of(census, name) ||
	    census->unread.len >= MAX_FOLLOWED)
		return form == census->function ||
		       (form->kind != FORM_FUNCTION && form->kind != FORM_CLASS);
	const struct variable *variable = local_variable(census->in, name);
	if (variable && variable->site_count == 1 && !(form->flags & FORM_BY_REFERENCE) &&
	    !declares_field(census->in, form))
		vec_push(&census->unread, form);
	return true;
}

static void report(const struct census *census, const struct form *used, const struct form *site)
{
	const char *meant = form_target(site)->name;
	struct finding *found =
		bug(census->in, RULE, used, meant, "This uses `%s` again, and nothing reads `%s`.",
		    used->name, meant);
	bug_show(found, census->in->source, site, "`%s` is set here", meant);
	bug_suggest_name(census->in, found, used, meant);
}

/* The field, key, setter or parameter that takes a value; NULL for none. */
static const char *destination_of(struct inspection *in, const struct form *value)
{
	const struct form *parent = parent_of(in, value);
	if (form_value(parent) == value)
		return form_key(parent)->kind == FORM_TEXT ? form_key(parent)->name
							   : form_last_name(form_target(parent));
	if (parent->kind != FORM_CALL || form_callee(parent) == value)
		return NULL;
	if (parent->count == 2 && name_fits(SETTERS, form_last_name(parent)))
		return form_last_name(parent);
	struct signature signature;
	const struct form *parameter = call_signature(in->source, parent, &signature)
					       ? signature_parameter(&signature, parent, value)
					       : NULL;
	return parameter ? form_last_name(form_target(parameter)) : NULL;
}

static bool goes_to(struct inspection *in, const struct form *value, const char *name)
{
	const char *destination = destination_of(in, value);
	return destination && names_one_thing(destination, name);
}

static bool goes_home(struct inspection *in, const struct form *form, const void *name)
{
	return same_code(in, form, name) && goes_to(in, form, form->name);
}

struct vacancy {
	const struct census *census;
	const struct form *site, *before; /* the unread variable's, and the parameter before it */
};

/* `this.b = a` beside `this.a = a`, or `f(a, a)` where the parameters are `a, b`. */
static bool takes_place(struct inspection *in, const struct form *form, const void *context)
{
	const struct vacancy *vacancy = context;
	if (form->kind != FORM_NAME || form->start < vacancy->site->end ||
	    reads_of(vacancy->census, form) < 2 || !local_variable(in, form) ||
	    names_one_thing(form->name, form_target(vacancy->site)->name))
		return false;
	const struct form *call = parent_of(in, form);
	for (uint32_t i = 2; call->kind == FORM_CALL && i < MIN_OF(call->count, MAX_FOLLOWED); i++)
		if (call->kids[i] == form && same_code(in, call->kids[i - 1], form) &&
		    !(vacancy->census->function->flags & FORM_LAMBDA) &&
		    same_code(in, form_target(vacancy->before), form))
			return true;
	/* Another function's name for its parameter says little, unless one call has both. */
	bool is_argument = call->kind == FORM_CALL && !name_fits(SETTERS, form_last_name(call));
	unsigned times = 0;
	form_each_item (argument, is_argument ? call : form_none())
		times += same_code(in, argument, form);
	return (!is_argument || times > 1) && goes_to(in, form, form_target(vacancy->site)->name) &&
	       exists(find_form(in, is_argument ? call : vacancy->census->function, goes_home,
				form));
}

static bool are_made_alike(const struct form *a, const struct form *b)
{
	return a->kind == b->kind && a->count == b->count &&
	       (a->kind == FORM_INDEX ||
		(a->kind == FORM_CALL && form_last_name(a) == form_last_name(b)));
}

/* `a = f(1); g(a); b = f(2); g(a)` */
static const struct form *stale_use(struct inspection *in, const struct form *site)
{
	const struct form *block = parent_of(in, site), *next = statement_after(in, site);
	if (block->kind != FORM_BLOCK || block->count > MAX_FOLLOWED || !is_within(next, block))
		return form_none();
	const struct form *stale = form_none();
	for (uint32_t i = 0; block->kids[i] != site && i + 1 < block->count; i++) {
		const struct form *original = last_statement(block->kids[i]),
				  *name = form_target(original),
				  *user = first_statement(block->kids[i + 1]);
		if (original->kind == FORM_ASSIGN && name->kind == FORM_NAME &&
		    are_made_alike(form_value(original), form_value(site)) && user != site &&
		    user->kind == next->kind && form_last_name(user) == form_last_name(next) &&
		    exists(find_code(in, user, name)) && !exists(find_code(in, site, name)))
			stale = find_code(in, next, name);
	}
	return stale;
}

/* `this.b = false`, or `f(b=None)`, where `b` was passed in. */
static bool is_constant_for(struct inspection *in, const struct form *form, const void *name)
{
	const struct form *holder = parent_of(in, form);
	bool is_stored = holder->kind == FORM_ASSIGN &&
			 scopes_receiver(in->scopes, form_object(form_target(holder))),
	     is_passed = holder->kind == FORM_PAIR && parent_of(in, holder)->kind == FORM_CALL;
	/* A call may well need another setting than its caller's, but seldom none. */
	return (form->kind == FORM_NULL
			? is_stored || is_passed
			: is_stored && is_literal(form) && form->kind != FORM_TEXT) &&
	       form_value(holder) == form && goes_to(in, form, name);
}

/* `cookies.get("name")`, where both were passed in. */
static bool is_name_in_quotes(struct inspection *in, const struct form *form, const void *name)
{
	const struct form *call = parent_of(in, form);
	return form->kind == FORM_TEXT &&
	       text_equal(form->name, (const char *)name + strspn(name, "$")) &&
	       call_fits("*.get:1 *.pop:1 *.fetch:1", call) &&
	       symbol_of(in->source, form_object(form_callee(call))).kind == SYMBOL_PARAMETER;
}

/* Another's signature may have forced the parameter on the function. */
static bool chooses_parameters(struct inspection *in, const struct form *function)
{
	const struct region *home = scopes_around(in->scopes, function);
	if (function->flags & FORM_LAMBDA || !function->name ||
	    !is_undecorated(in->scopes->rules, function))
		return false;
	if (home->form->kind != FORM_CLASS || function->flags & FORM_STATIC ||
	    text_equal(function->name, in->does->constructor) || function->name == home->form->name)
		return true;
	struct symbol class = symbol_of_region(in->source, home);
	return !(class_gaps(class) & CLASS_HAS_UNKNOWN_BASE) &&
	       class_find_inherited(class, function->name, true).kind <= SYMBOL_UNDEFINED;
}

static void check_constants(const struct census *census, const struct form *site)
{
	struct inspection *in = census->in;
	const struct form *body = form_body(census->function), *name = form_target(site);
	const struct form *constant = find_form(in, body, is_constant_for, name->name);
	if (!exists(constant))
		constant = find_form(in, body, is_name_in_quotes, name->name);
	struct span remarks = remarks_on(in, constant);
	if (!exists(constant) || has_comment(in, remarks.start, remarks.end) ||
	    form_mentions(in, body, "locals") || form_mentions(in, body, "compact") ||
	    form_mentions(in, body, "super") ||
	    (constant->kind == FORM_TEXT && !chooses_parameters(in, census->function)) ||
	    source_is_test(in->source))
		return;
	struct finding *found = bug(in, RULE, constant, name->name,
				    "This passes the constant `%s`, and nothing reads `%s`.",
				    quote(in, constant), name->name);
	bug_show(found, in->source, site, "`%s` is set here", name->name);
	bug_suggest(in, found, constant->start, constant->end, name->name);
}

/* A variable that only an earlier loop sets. */
static bool is_left_over(struct inspection *in, const struct form *form, const void *loop)
{
	const struct variable *variable = local_variable(in, form);
	const struct form *site =
		variable && variable->site_count == 1 ? variable->sites->form : form_none();
	return site->kind == FORM_EACH && site->end <= ((const struct form *)loop)->start &&
	       form_target(site)->kind == FORM_NAME && !exists(form_else(site)) &&
	       !form_mentions(in, site, "break");
}

static void visit(struct inspection *in, const struct form *function)
{
	struct census census = {.in = in, .function = function};
	const struct region *region = scopes_inside(in->scopes, function);
	if (function->end - function->start > MAX_SEARCHED_BYTES || !region ||
	    region->reads_any_arguments)
		return;
	form_walk(function, count_read, &census);
	form_walk(function, note_unread, &census);
	vec_each (site, &census.unread) {
		struct vacancy vacancy = {&census, *site, form_none()};
		const struct form *parameters = form_parameters(function);
		for (uint32_t i = 1; i < parameters->count; i++)
			if (parameters->kids[i] == *site)
				vacancy.before = parameters->kids[i - 1];
		const struct form *used =
			(*site)->kind == FORM_EACH
				? find_form(in, form_body(*site), is_left_over, *site)
				: find_form(in, form_body(function), takes_place, &vacancy);
		if (!exists(used) && (*site)->kind == FORM_ASSIGN)
			used = stale_use(in, *site);
		if (exists(used) && !source_is_test(in->source))
			report(&census, used, *site);
		else if ((*site)->kind == FORM_PARAMETER && !((*site)->flags & FORM_TAKES_BLOCK))
			check_constants(&census, *site);
	}
	map_release(&census.reads);
	vec_release(&census.unread);
}

const struct check check_unread_variable = {.kinds = KIND(FORM_FUNCTION), .visit = visit};
