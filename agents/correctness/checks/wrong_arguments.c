/* A call that does not fit the parameters of what it calls. */
#include "agents/code/definers.h"
#include "agents/code/scope_tables.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/likely_class.h"
#include "agents/correctness/spelling.h"
#include "agents/correctness/stated_class.h"

#define RULE "correctness/wrong-arguments"
#define MAX_ARGUMENTS 64
#define MIN_WORD_BYTES 4

struct call {
	struct inspection *in;
	const struct form *form;
	struct signature signature;
	const char *title;
	uint32_t positional;
	bool spreads, spreads_keywords, has_keywords, is_guessed;
};

static struct finding *report(const struct call *call, const char *fault, const char *outcome)
{
	struct finding *found = bug(call->in, RULE, call->form, call->title,
				    "`%s` %s, so this line %s.", call->title, fault, outcome);
	if (call->is_guessed)
		found->severity = SEVERITY_MEDIUM;
	bug_show(found, call->signature.function.source, call->signature.function.form,
		 "`%s` is defined here", call->title);
	return found;
}

static void count_arguments(struct call *call)
{
	form_each_item (argument, call->form) {
		if (argument->flags & FORM_TAKES_BLOCK || argument->kind == FORM_NONE)
			continue;
		if (argument->kind == FORM_SPREAD)
			*(argument->flags & FORM_KEYWORDS ? &call->spreads_keywords
							  : &call->spreads) = true;
		else if (argument->kind == FORM_PAIR)
			call->has_keywords = true;
		else
			call->positional++;
		/* `...`, which forwards all, or a placeholder that makes a function of the call. */
		call->spreads |= text_starts_with(call->in->source->code + argument->start, "...");
	}
	bool takes_keywords = call->signature.takes_any_keyword;
	for (uint32_t i = 0; i < call->signature.count; i++)
		takes_keywords |= (call->signature.parameters[i]->flags & FORM_KEYWORD_ONLY) != 0;
	if (call->in->does->gathers_keywords && !takes_keywords) {
		call->positional += call->has_keywords;
		call->spreads |= call->spreads_keywords;
		call->has_keywords = false;
	}
}

static const struct form *argument_for(const struct call *call, const struct form *parameter,
				       const struct form *except)
{
	form_each_item (argument, call->form)
		if (argument != except &&
		    signature_parameter(&call->signature, call->form, argument) == parameter)
			return argument;
	return NULL;
}

/* `**options` takes a keyword that is a slip for a parameter which gets no value. */
static bool is_misspelt(const struct call *call, const struct form *key)
{
	for (uint32_t i = 0; i < call->signature.count; i++) {
		const struct form *parameter = call->signature.parameters[i];
		const char *name = form_last_name(form_target(parameter));
		if (name && !(parameter->flags & FORM_REST) && strlen(name) >= MIN_WORD_BYTES &&
		    text_distance(name, key->name) == 1 && !strpbrk(key->name, "0123456789") &&
		    !argument_for(call, parameter, NULL))
			return count_word(call->in, key->name) == 1 &&
			       word_is_only_in(call->in->source, key->name);
	}
	return false;
}

static bool check_keywords(const struct call *call)
{
	struct inspection *in = call->in;
	form_each_item (argument, call->form) {
		const struct form *key = form_key(argument);
		if (!call->has_keywords || argument->kind != FORM_PAIR || key->kind != FORM_TEXT)
			continue;
		const struct form *parameter =
			signature_parameter(&call->signature, call->form, argument);
		bool is_swallowed =
			parameter && parameter->flags & FORM_REST && is_misspelt(call, key);
		parameter = is_swallowed ? NULL : parameter;
		if (parameter &&
		    (parameter->flags & FORM_REST || !argument_for(call, parameter, argument)))
			continue;
		if (!parameter && in->runtime->ignores_extra_arguments &&
		    call->signature.allowed == UINT32_MAX)
			continue;
		struct finding *found =
			report(call,
			       arena_format(in->arena,
					    parameter ? "gets `%s` twice" : "has no parameter `%s`",
					    key->name),
			       is_swallowed ? "passes it as one of the other options"
					    : in->runtime->on_missing_argument);
		found->severity = is_swallowed ? SEVERITY_MEDIUM : found->severity;
		struct spelling spelling = {.name = key->name};
		for (uint32_t i = 0; !parameter && i < call->signature.count; i++) {
			const struct form *name = form_target(call->signature.parameters[i]);
			if (name->kind == FORM_NAME)
				spelling_offer(&spelling, name->name + (*name->name == '$'), NULL,
					       NULL);
		}
		bug_spell(in, found, key, &spelling);
		return true;
	}
	return false;
}

struct need_search {
	const struct scopes *scopes;
	const struct variable *variable;
	bool is_needed, is_doubted;
};

static bool is_conditional(const struct scopes *scopes, const struct form *form)
{
	for (const struct form *parent;
	     (parent = scopes_parent(scopes, form))->kind != FORM_FUNCTION && parent != form_none();
	     form = parent)
		if (parent->kind == FORM_AND || parent->kind == FORM_OR ||
		    parent->kind == FORM_CASE || parent->kind == FORM_HANDLER ||
		    (parent->kind == FORM_IF && form_condition(parent) != form))
			return true;
	return false;
}

static bool search_need(const struct form *form, void *context)
{
	struct need_search *search = context;
	if (search->is_needed || search->is_doubted)
		return false;
	search->is_doubted = form->kind == FORM_RETURN && is_conditional(search->scopes, form);
	if (form->kind == FORM_NAME && form->name == search->variable->name) {
		const struct form *user = scopes_parent(search->scopes, form);
		const struct pitfalls *pitfalls = search->scopes->language->pitfalls;
		search->is_needed =
			is_dereferenced(search->scopes, form) &&
			!(user->kind == FORM_FIELD
				  ? name_fits(pitfalls->null_members, user->name) ||
					    (pitfalls->null_probes && pitfalls->null_has_keys &&
					     !scopes_is_called(search->scopes, user))
				  : pitfalls->null_has_keys) &&
			!is_conditional(search->scopes, form);
		search->is_doubted = !search->is_needed;
	}
	return form->kind != FORM_FUNCTION;
}

/* Where a parameter may be left out, the function must go straight to using it as an object. */
static bool is_needed(const struct call *call, const struct form *parameter)
{
	struct symbol function = call->signature.function;
	struct need_search search = {.scopes = source_scopes(function.source)};
	if (form_target(parameter)->kind != FORM_NAME)
		return true;
	search.variable = scopes_variable(search.scopes, form_target(parameter));
	if (search.variable && search.variable->site_count == 1)
		form_walk(form_body(function.form), search_need, &search);
	return search.is_needed;
}

static bool is_probed(struct inspection *in, const struct form *form, const void *name)
{
	return form->kind == FORM_NAME && form->name == name &&
	       (scopes_is_written(in->scopes, form)
			? parent_of(in, form)->kind != FORM_PARAMETER
			: call_fits("typeof is* *.is*", parent_of(in, form)) ||
				  is_operation(parent_of(in, form), "instanceof"));
}

/* The last argument is named as the parameter that gets none, and the function does not sort its
 * arguments out. */
static bool is_shifted(const struct call *call, uint32_t missing)
{
	const struct form *given = call->form->kids[call->form->count - 1],
			  *last = given->kind == FORM_ASSIGN ? form_target(given) : given,
			  *name = form_target(call->signature.parameters[missing]);
	if (!missing || missing != call->positional || !is_location(last) ||
	    !form_last_name(last) || name->kind != FORM_NAME ||
	    !names_one_thing(form_last_name(last), name->name))
		return false;
	struct symbol function = call->signature.function;
	struct inspection there = inspection_of(call->in, function.source);
	const struct form *body = form_body(function.form),
			  *taker = form_target(call->signature.parameters[missing - 1]);
	return call->signature.allowed != UINT32_MAX &&
	       !exists(find_form(&there, body, is_probed, name->name)) &&
	       !exists(find_form(&there, body, is_probed, taker->name));
}

static bool is_other_use(struct inspection *in, const struct form *form, const void *name)
{
	return same_code(in, form, name) &&
	       (is_tested(in->scopes, form) || parent_of(in, form)->flags & FORM_OPTIONAL);
}

static bool is_object_use(struct inspection *in, const struct form *form, const void *name)
{
	return same_code(in, form, name) && is_dereferenced(in->scopes, form);
}

/* The caller has a parameter of that name, and the function uses its own as an object, untested. */
static bool is_withheld(const struct call *call, const struct form *name)
{
	struct inspection *in = call->in,
			  there = inspection_of(in, call->signature.function.source);
	const struct form *body = form_body(call->signature.function.form);
	const struct variable *own =
		name->kind == FORM_NAME
			? scopes_lookup(in->scopes, scopes_around(in->scopes, call->form),
					name->name, call->form->start)
			: NULL;
	return own && own->sites && own->sites->form->kind == FORM_PARAMETER &&
	       form_target(own->sites->form) != name &&
	       !form_mentions(in, call->form, name->name) &&
	       exists(find_form(&there, body, is_object_use, name)) &&
	       !exists(find_form(&there, body, is_other_use, name)) &&
	       !exists(find_form(&there, body, is_probed, name->name));
}

static bool check_missing(const struct call *call)
{
	struct inspection *in = call->in;
	for (uint32_t i = 0, position = 0; i < call->signature.count; i++) {
		const struct form *parameter = call->signature.parameters[i],
				  *name = form_target(parameter);
		if (parameter->flags & (FORM_REST | FORM_TAKES_BLOCK | FORM_OPTIONAL))
			position += !(parameter->flags & (FORM_REST | FORM_KEYWORD_ONLY)) &&
				    call->positional > call->signature.required;
		if (parameter->flags & (FORM_REST | FORM_TAKES_BLOCK | FORM_OPTIONAL))
			continue;
		bool by_position = !(parameter->flags & FORM_KEYWORD_ONLY) &&
				   (call->spreads || call->positional >= call->signature.required ||
				    position++ < call->positional);
		if (by_position || call->spreads_keywords ||
		    (call->spreads && in->does->gathers_keywords) ||
		    (call->has_keywords && argument_for(call, parameter, NULL)) ||
		    (in->runtime->missing_argument_is_empty && !is_needed(call, parameter) &&
		     !is_shifted(call, i) && !is_withheld(call, name)))
			continue;
		if (in->runtime->missing_argument_is_empty && is_shifted(call, i)) {
			report(call,
			       arena_format(in->arena, "gets `%s` one place too early", name->name),
			       "leaves that parameter undefined")
				->severity = SEVERITY_MEDIUM;
			return true;
		}
		struct finding *found = report(
			call,
			name->kind == FORM_NAME
				? arena_format(in->arena, "needs a value for `%s`", name->name)
				: "needs another argument",
			in->runtime->on_missing_argument);
		if (in->runtime->missing_argument_is_empty && !is_needed(call, parameter))
			found->severity = SEVERITY_MEDIUM;
		return true;
	}
	return false;
}

/* A parameter is left at its default of null, which the function goes straight to using. */
static void check_defaults(const struct call *call)
{
	struct inspection *in = call->in;
	for (uint32_t i = call->positional;
	     i < call->signature.count && !call->spreads && !call->spreads_keywords; i++) {
		const struct form *parameter = call->signature.parameters[i],
				  *name = form_target(parameter);
		if (form_default(parameter)->kind == FORM_NULL && name->kind == FORM_NAME &&
		    !argument_for(call, parameter, NULL) && is_needed(call, parameter)) {
			report(call,
			       arena_format(in->arena, "gets no `%s`, and uses it as an object",
					    name->name),
			       pitfalls_of(in)->on_null_use);
			return;
		}
	}
}

/* Where declared types are checked as the call is made: a list for a scalar, or the reverse. */
static void check_literals(const struct call *call)
{
	struct inspection *in = call->in;
	form_each_item (argument, in->runtime->on_wrong_type ? call->form : form_none()) {
		const struct form *parameter = signature_parameter(&call->signature, call->form,
								   argument),
				  *type = parameter ? form_annotation(parameter) : form_none();
		bool is_list = argument->kind == FORM_LIST || argument->kind == FORM_MAP,
		     is_scalar = argument->kind == FORM_TEXT || argument->kind == FORM_NUMBER ||
				 argument->kind == FORM_BOOL;
		if (exists(type) && (is_list || is_scalar) &&
		    words_contain(is_list ? "string int float bool" : "array",
				  type->name + (*type->name == '?'))) {
			report(call,
			       arena_format(in->arena, "takes `%s` as `%s` and gets `%s`",
					    form_target(parameter)->name, type->name,
					    quote(in, argument)),
			       in->runtime->on_wrong_type);
			return;
		}
	}
}

static bool shares_word(struct inspection *in, const struct form *argument, const char *name)
{
	const char *text = quote(in, argument);
	for (size_t len; *text; text += len + !len) {
		len = strspn(text, "abcdefghijklmnopqrstuvwxyz");
		if (len >= MIN_WORD_BYTES && name_has_word(name, name_of_bytes(text, len)))
			return true;
	}
	return form_mentions(in, argument, name);
}

static void check_extra(const struct call *call)
{
	struct inspection *in = call->in;
	uint32_t allowed = call->signature.allowed;
	/* A function with no parameters is often a stub, or a handler that needs no event. */
	if (call->positional <= allowed || (!allowed && in->runtime->ignores_extra_arguments))
		return;
	struct finding *found =
		report(call,
		       arena_format(in->arena, "takes %u argument%s and gets %u", allowed,
				    allowed == 1 ? "" : "s", call->positional),
		       in->runtime->on_extra_argument);
	if (!in->runtime->ignores_extra_arguments)
		return;
	/* A value at the end is only left over; one before the others has moved them all. */
	found->severity = SEVERITY_LOW;
	for (uint32_t i = 0; i < allowed; i++) {
		const char *name = form_last_name(form_target(call->signature.parameters[i]));
		const struct form *next = call->form->kids[i + 2];
		if (name && shares_word(in, next, name) &&
		    !shares_word(in, call->form->kids[i + 1], name))
			found->severity = SEVERITY_MEDIUM;
	}
}

/* A subclass's own method may be the one that runs. */
static bool is_placeholder(const struct form *function)
{
	form_each_item (statement, form_body(function))
		if (statement->kind != FORM_TEXT && statement->kind != FORM_THROW &&
		    statement->kind != FORM_NONE && statement->kind != FORM_UNKNOWN &&
		    !text_equal(form_last_name(statement), "raise"))
			return false;
	return form_body(function)->kind == FORM_BLOCK || form_body(function)->kind == FORM_NONE ||
	       form_body(function)->kind == FORM_NULL;
}

static bool is_receiver(struct inspection *in, const struct form *form)
{
	return form->kind == FORM_NAME && form->name != NAME("super") &&
	       scopes_receiver(in->scopes, form);
}

/* `Base.method(x)` with no receiver, and `super().method(self)` with one, for any base. */
static bool check_base_call(struct inspection *in, const struct form *call)
{
	const struct form *callee = form_callee(call), *object = form_object(callee),
			  *caller = function_around(in, call),
			  *first = call->count > 1 ? call->kids[1] : form_none();
	while (function_around(in, caller)->kind == FORM_FUNCTION &&
	       scopes_around(in->scopes, caller)->kind != REGION_CLASS)
		caller = function_around(in, caller);
	const struct form *parameters = form_parameters(caller);
	if (!in->scopes->rules->passes_receiver || callee->kind != FORM_FIELD ||
	    caller->name != callee->name || !parameters->count ||
	    form_target(parameters->kids[0])->name != NAME("self") ||
	    form_decorators(caller)->count)
		return false;
	const struct region *class = scopes_around(in->scopes, caller);
	bool is_base = false;
	form_each_item (base, form_bases(class->form))
		is_base |= text_equal(quote(in, base), quote(in, object));
	bool passes_on =
		first->kind == FORM_NONE || first->kind == FORM_SPREAD ||
		first->kind == FORM_PAIR ||
		(first->kind == FORM_NAME && symbol_of(in->source, first).kind == SYMBOL_PARAMETER);
	/* A handler may try the call as an older library had it. */
	const struct form *handler = call;
	while (exists(handler) && handler->kind != FORM_HANDLER)
		handler = parent_of(in, handler);
	if (is_base && passes_on && !exists(handler) && !is_receiver(in, first) &&
	    symbol_of(in->source, callee).kind != SYMBOL_FUNCTION) {
		bug(in, RULE, call, callee->name,
		    "`%s` is called through its class without `self`, so its arguments are one "
		    "place off.",
		    quote(in, callee))
			->severity = SEVERITY_MEDIUM;
		return true;
	}
	if (object->name != NAME("super") || !is_receiver(in, first) ||
	    call->count - 1 < parameters->count)
		return false;
	struct signature signature = {0};
	if (call_signature(in->source, call, &signature) ||
	    (parameters->count == 1 && call->count > 2))
		return false;
	bug(in, RULE, call, callee->name,
	    "`super()` passes `self` by itself, so `%s` gets it twice, and its other arguments one "
	    "place off.",
	    callee->name)
		->severity = SEVERITY_MEDIUM;
	return true;
}

/* A class and its objects may each have a method of one name, and a metaclass's object is a class.
 */
static bool may_be_namesake(struct inspection *in, const struct form *callee,
			    const struct form *function)
{
	const struct form *object = form_object(callee);
	if (in->scopes->rules->passes_receiver)
		return object->name == NAME("cls") && !form_decorators(function)->count;
	if (!in->scopes->rules->reopens_classes || callee->name == NAME("new"))
		return false;
	/* Outside a method, a bare name is one of the class's own macros. */
	if (callee->kind != FORM_FIELD) {
		const struct form *caller = function_around(in, callee);
		while (caller->flags & FORM_ARROW)
			caller = function_around(in, caller);
		return caller->kind == FORM_NONE &&
		       region_enclosing(scopes_around(in->scopes, callee), REGION_CLASS) &&
		       !(function->flags & FORM_STATIC);
	}
	bool on_class = is_receiver(in, object)
				? function_around(in, callee)->flags & FORM_STATIC
				: symbol_of(in->source, object).kind == SYMBOL_CLASS;
	return on_class != ((function->flags & FORM_STATIC) != 0);
}

static bool check_builtin(struct inspection *in, const struct form *call)
{
	const struct form *callee = form_callee(call);
	const char *cursor = in->runtime->arities, *word = NULL;
	if (callee->kind != FORM_NAME || call->flags & FORM_NEW || !cursor)
		return false;
	form_each_item (argument, call)
		if (argument->kind == FORM_PAIR ||
		    text_starts_with(in->source->code + argument->start, "...") ||
		    argument->kind == FORM_SPREAD)
			return false;
	uint32_t given = call->count - 1;
	for (size_t len; (len = words_next(&cursor, &word));) {
		uint32_t fewest = (uint32_t)(word[len - 2] - '0'),
			 most = (uint32_t)(word[len - 1] - '0');
		if (*word != *callee->name || (given >= fewest && given <= most) ||
		    name_of_bytes(word, len - strlen(":00")) != callee->name)
			continue;
		enum symbol_kind kind = symbol_of(in->source, callee).kind;
		if (scopes_variable(in->scopes, callee) || failure_is_expected(in, call, NULL) ||
		    kind != (in->scopes->rules->has_global_functions ? SYMBOL_UNKNOWN
								     : SYMBOL_BUILTIN))
			return false;
		bug(in, RULE, call, callee->name,
		    "`%s` takes at %s %u and gets %u, so this line %s.", callee->name,
		    given < fewest ? "least" : "most", given < fewest ? fewest : most, given,
		    in->runtime->on_missing_argument);
		return true;
	}
	return false;
}

/* `def method():`, which gets its object all the same. */
static bool check_receiver(const struct call *call)
{
	struct symbol method = call->signature.function;
	if (!call->in->scopes->rules->passes_receiver || form_parameters(method.form)->count ||
	    form_decorators(method.form)->count || method.form->flags & FORM_LAMBDA ||
	    !is_receiver(call->in, form_object(form_callee(call->form))) ||
	    scopes_around(source_scopes(method.source), method.form)->kind != REGION_CLASS)
		return false;
	return report(call, "has no parameter for `self`", call->in->runtime->on_extra_argument);
}

/* `if (!function_exists("f")) { function f() ... }` is seldom the one that runs. */
static bool is_stand_in(struct symbol function)
{
	const struct scopes *scopes = source_scopes(function.source);
	const struct form *holder = scopes_parent(scopes, function.form);
	while (holder->kind == FORM_BLOCK)
		holder = scopes_parent(scopes, holder);
	return scopes->rules->has_global_functions && holder->kind == FORM_IF;
}

static bool is_tagged_template(struct inspection *in, const struct form *call)
{
	return call->end && in->source->code[call->end - 1] == '`';
}

static bool is_of_likely_class(struct inspection *in, const struct form *method)
{
	const struct definer *definer =
		likely_class_of(in, method).class.form
			? view_definers(in->source->view, in->scopes->language->family,
					method->name)
			: NULL;
	return definer && !definer->next;
}

/* Also of a method whose object's class is only likely. */
static bool find_signature(struct call *call)
{
	struct inspection *in = call->in;
	const struct form *callee = form_callee(call->form);
	if (call_signature(in->source, call->form, &call->signature))
		return true;
	/* Through its class, a method takes its object as an argument. */
	if (callee->kind != FORM_FIELD || call->form->flags & FORM_NEW ||
	    call_fits("type:1", form_object(callee)) ||
	    form_object(callee)->name == NAME("__class__"))
		return false;
	call->is_guessed = true;
	/* Failing a class, the name must be too long for a library to share it. */
	bool is_telling =
		(stated_class_of(in, form_object(callee)).form &&
		 likely_class_of(in, callee).is_stated) ||
		(is_compound_name(callee->name) &&
		 (count_name_words(callee->name) > 2 || *callee->name == '_' ||
		  form_object(callee)->name == NAME("this") || is_of_likely_class(in, callee)));
	return is_telling && likely_signature(in, call->form, &call->signature);
}

/* Where a bare name calls a method, it does so with no arguments. */
static void check_bare(struct inspection *in, const struct form *name)
{
	const struct form *caller = function_around(in, name);
	if (!in->does->calls_without_parentheses || scopes_is_called(in->scopes, name) ||
	    name->flags & FORM_IMPLIED || !exists(caller) || caller->flags & FORM_ARROW ||
	    !scopes_is_private_name(in->scopes, name->name))
		return;
	struct symbol method = symbol_of(in->source, name);
	const struct form *first = method.kind == SYMBOL_FUNCTION
					   ? first_statement(form_parameters(method.form))
					   : form_none();
	if (form_target(first)->kind != FORM_NAME || method.form->name != name->name ||
	    is_placeholder(method.form) ||
	    first->flags & (FORM_REST | FORM_OPTIONAL | FORM_TAKES_BLOCK) ||
	    (method.form->flags ^ caller->flags) & FORM_STATIC ||
	    failure_is_expected(in, name, name->name))
		return;
	bug_show(bug(in, RULE, name, name->name, "`%s` needs a value for `%s`, so this line %s.",
		     name->name, form_target(first)->name, in->runtime->on_missing_argument),
		 method.source, method.form, "`%s` is defined here", name->name);
}

static void visit(struct inspection *in, const struct form *form)
{
	if (form->kind == FORM_NAME) {
		check_bare(in, form);
		return;
	}
	struct call call = {.in = in, .form = form};
	if (!in->runtime->on_missing_argument || form->flags & FORM_IMPLIED ||
	    form->count > MAX_ARGUMENTS || form_callee(form)->kind == FORM_FUNCTION ||
	    is_tagged_template(in, form) || check_builtin(in, form) || check_base_call(in, form) ||
	    !find_signature(&call) || !call.signature.keeps_parameters ||
	    call.signature.count > MAX_ARGUMENTS ||
	    (form_callee(form)->kind == FORM_FIELD &&
	     is_placeholder(call.signature.function.form)) ||
	    is_stand_in(call.signature.function) ||
	    may_be_namesake(in, form_callee(form), call.signature.function.form) ||
	    failure_is_expected(in, form,
				in->runtime->missing_field_is_empty ? NULL : form_last_name(form)))
		return;
	call.title = form_last_name(form->flags & FORM_NEW && in->does->constructs_by_method
					    ? form_object(form_callee(form))
					    : form);
	call.title = call.title ? call.title : "The function";
	count_arguments(&call);
	size_t before = in->bugs->found.len;
	if (!check_receiver(&call) && !check_keywords(&call) && !check_missing(&call)) {
		check_extra(&call);
		check_defaults(&call);
		check_literals(&call);
	}
	if (in->bugs->found.len > before && !parses_whole(call.signature.function.source))
		bugs_withdraw(in->bugs, before);
}

const struct check check_wrong_arguments = {.kinds = KIND(FORM_CALL) | KIND(FORM_NAME),
					    .visit = visit};
