/* A promise that is used as if it were the value that it will give. */
#include <ctype.h>

#include "agents/code/definers.h"
#include "agents/code/role.h"
#include "agents/correctness/likely_class.h"
#include "agents/job/search.h"

#define RULE "correctness/missing-await"
#define MAX_DEFINERS 4
#define MIN_HABIT 2

static bool count_return(const struct form *form, void *count)
{
	*(unsigned *)count += form->kind == FORM_RETURN;
	return form->kind != FORM_FUNCTION;
}

/* Its only result is `new Promise(...)`, or a chain that ends in `then` or `catch`. */
static bool returns_promise(const struct form *function)
{
	const struct form *body = form_body(function);
	const struct form *last = last_statement(body),
			  *value = last->kind == FORM_RETURN ? form_value(last) : body;
	unsigned returns = 0;
	if (value->kind != FORM_CALL || form_callee(value)->kind == FORM_CALL ||
	    !words_contain(value->flags & FORM_NEW ? "Promise" : "then catch",
			   form_last_name(value) ?: ""))
		return false;
	form_walk(body, count_return, &returns);
	return returns <= 1;
}

static bool gives_promise(const struct scoping *rules, const struct form *function)
{
	const struct form *results = form_results(function);
	const struct form *type = results->count ? form_annotation(results->kids[0]) : form_none();
	return function->kind == FORM_FUNCTION &&
	       !(function->flags & (FORM_GENERATOR | FORM_ACCESSOR)) &&
	       is_undecorated(rules, function) &&
	       (function->flags & FORM_ASYNC ||
		(rules->declares_exports && returns_promise(function)) ||
		(type->kind == FORM_TYPE && text_starts_with(type->name, "Promise<") &&
		 text_ends_with(type->name, ">") && !strpbrk(type->name, "|&"))) &&
	       !(type->kind == FORM_TYPE &&
		 (strstr(type->name, "AsyncIter") || strstr(type->name, "AsyncGenerator")));
}

struct method_search {
	const struct scoping *rules;
	const char *name;
	const struct form *found;
	bool is_mixed;
};

static bool search_method(const struct form *form, void *context)
{
	struct method_search *search = context;
	if (form->kind == FORM_FUNCTION && form->name == search->name) {
		search->is_mixed |= !gives_promise(search->rules, form);
		search->found = form;
	}
	return true;
}

/* A method of an unknown object: the project's own by its long name, and async wherever defined. */
static struct symbol find_by_name(struct inspection *in, const char *name,
				  const struct form *caller)
{
	struct method_search search = {.rules = in->scopes->rules, .name = name};
	struct symbol found = UNKNOWN_SYMBOL;
	unsigned words = 1, count = 0;
	for (const char *at = name + 1; *name && *at; at++)
		words += *at == '_' || isupper((unsigned char)*at);
	const struct definer *definer =
		words > 1 && !is_library_member(in, name)
			? view_definers(in->source->view, in->scopes->language->family, name)
			: NULL;
	for (; definer; definer = definer->next) {
		if (++count > MAX_DEFINERS || !strstr(source_text(definer->source), "async ") ||
		    !source_form(definer->source))
			return UNKNOWN_SYMBOL;
		form_walk(source_form(definer->source), search_method, &search);
		if (search.found)
			found = (struct symbol){.kind = SYMBOL_FUNCTION,
						.source = definer->source,
						.form = STEAL(search.found)};
	}
	/* A plain function is not called through an unknown object. */
	const struct scopes *scopes = found.source ? source_scopes(found.source) : NULL;
	bool is_plain = scopes && scopes_around(scopes, found.form)->kind == REGION_FILE &&
			scopes_parent(scopes, found.form)->kind == FORM_BLOCK;
	return search.is_mixed || is_plain || found.form == caller ? UNKNOWN_SYMBOL : found;
}

struct awaiting_search {
	const char *call;
	bool found;
};

static bool may_await(struct source *source, void *context)
{
	return !((struct awaiting_search *)context)->found && source_language(source);
}

static void find_awaiting(struct source *source, const char *text, void *context)
{
	struct awaiting_search *search = context;
	for (const char *at = text; !search->found && (at = strstr(at, search->call)); at++) {
		const char *start = at;
		while (start > text && (is_word_byte(start[-1]) || start[-1] == '.'))
			start--;
		search->found = start >= text + strlen("await ") &&
				text_starts_with(start - strlen("await "), "await ");
	}
}

/* A library's class, or the project's blocking twin, may have a method of the same name. So the
 * object must be named after the method's home, or have such a call awaited somewhere. */
static bool is_its_object(struct inspection *in, const struct form *call, struct symbol method)
{
	const struct form *callee = form_callee(call), *object = form_object(callee);
	const struct region *home = scopes_around(source_scopes(method.source), method.form);
	const char *name = form_last_name(object);
	if (!name || symbol_of(in->source, place_root(object)).kind == SYMBOL_LIBRARY)
		return false;
	if (name == NAME("this") || names_one_thing(name, home->form->name ?: "") ||
	    likely_class_of(in, callee).class.form == home->form)
		return true;
	struct awaiting_search search = {
		.call = arena_format(in->arena, "%s.%s(", name, callee->name)};
	view_search_name(in->source->view, callee->name, may_await, find_awaiting, &search);
	return search.found;
}

/* How the value of `form` is misused, as the end of a sentence; NULL if it is not. */
static const char *misuse(struct inspection *in, const struct form *form, bool tests_count)
{
	const struct form *parent = scopes_parent(in->scopes, form);
	if (form->flags & FORM_AWAITED)
		return NULL;
	switch (parent->kind) {
	case FORM_FIELD:
		return patterns_match(in->runtime->promise_members, parent->name) ||
				       scopes_is_written(in->scopes, parent)
			       ? NULL
			       : arena_format(in->arena, "has no `%s`", parent->name);
	case FORM_INDEX:
		return form_object(parent) == form ? "cannot be indexed" : NULL;
	case FORM_EACH:
	case FORM_SPREAD:
		return form_body(parent) == form || parent->flags & FORM_ASYNC ? NULL
									       : "has no items";
	case FORM_CALL:
		return form_callee(parent) != form && words_contain(in->runtime->value_calls,
								    callee_title(in, parent))
			       ? arena_format(in->arena, "`%s` cannot use",
					      callee_title(in, parent))
			       : NULL;
	case FORM_CONCAT:
		return "is not text";
	case FORM_BINARY: {
		const struct form *other =
			form_left(parent) == form ? form_right(parent) : form_left(parent);
		bool asks_identity = words_contain("instanceof in", parent->name) ||
				     (parent->name == NAME("==") && other->kind != FORM_TEXT &&
				      other->kind != FORM_NUMBER && other->kind != FORM_BOOL &&
				      !(other->kind == FORM_NULL && tests_count));
		return asks_identity ? NULL : "is compared or computed with";
	}
	case FORM_ASSIGN:
		return form_value(parent) == form && (form_target(parent)->kind == FORM_MAP ||
						      form_target(parent)->kind == FORM_LIST)
			       ? "cannot be taken apart"
			       : NULL;
	default:
		return tests_count && is_tested(in->scopes, form) ? "is always true" : NULL;
	}
}

/* The first misuse of the local variable that takes the call's result, unless it is awaited. */
static const struct form *misused_read(struct inspection *in, const struct form *call,
				       const char **how)
{
	const struct form *assignment = scopes_parent(in->scopes, call),
			  *name = form_target(assignment);
	const struct variable *variable = assignment->kind == FORM_ASSIGN && name->kind == FORM_NAME
						  ? scopes_variable(in->scopes, name)
						  : NULL;
	auto_vec form_list reads = {0};
	const struct form *list = parent_of(in, assignment);
	if (!variable || variable->region->kind == REGION_CLASS ||
	    form_resources(parent_of(in, list)) == list || !variable_reads(in, variable, &reads))
		return NULL;
	const struct form *found = NULL;
	uint32_t until = UINT32_MAX; /* where it surely gets another value */
	for (const struct binding_site *site = variable->sites; site; site = site->next)
		if (site->form->start > call->end &&
		    form_holds(scopes_parent(in->scopes, site->form), call))
			until = MIN_OF(until, site->form->end);
	vec_each (read, &reads) {
		const struct form *parent = scopes_parent(in->scopes, *read);
		if ((*read)->start < call->end || (*read)->start > until)
			continue;
		if ((*read)->flags & FORM_AWAITED ||
		    (parent->kind == FORM_FIELD &&
		     patterns_match(in->runtime->promise_members, parent->name)))
			return found && variable->site_count == 1 && !is_tested(in->scopes, found)
				       ? found
				       : NULL;
		if (!found && (*how = misuse(in, *read, variable->site_count == 1)))
			found = *read;
	}
	return found;
}

static void suggest_await(struct inspection *in, struct finding *found, const struct form *call)
{
	const struct form *parent = scopes_parent(in->scopes, call);
	bool wraps = form_object(parent) == call;
	if (function_around(in, call)->flags & FORM_ASYNC && parent->kind != FORM_SPREAD)
		bug_suggest(in, found, call->start, call->end,
			    arena_format(in->arena, wraps ? "(await %.*s)" : "await %.*s",
					 (int)(call->end - call->start),
					 in->source->code + call->start));
}

/* How a file treats the calls of one callee. */
struct habit {
	unsigned awaited, others;
	const struct form *example;
};

static bool note_call(const struct form *form, void *context)
{
	struct inspection *in = context;
	if (form->kind != FORM_CALL || !*callee_title(in, form))
		return true;
	const char *title = callee_title(in, form);
	struct map_entry *entry = map_insert(in->state, title, strlen(title));
	struct habit *habit = entry->value =
		entry->value ? entry->value : arena_alloc(in->arena, sizeof(*habit));
	habit->awaited += (form->flags & FORM_AWAITED) != 0;
	habit->others += !(form->flags & FORM_AWAITED) &&
			 scopes_parent(in->scopes, form)->kind != FORM_RETURN;
	habit->example = form->flags & FORM_AWAITED ? form : habit->example;
	return true;
}

/* Another call of the same method, if all others in the file are awaited. */
static const struct form *awaited_by_habit(struct inspection *in, const struct form *call)
{
	if (!in->state) {
		in->state = arena_alloc(in->arena, sizeof(struct map));
		form_walk(source_form(in->source), note_call, in);
	}
	const struct habit *habit = map_get(in->state, callee_title(in, call));
	return habit && habit->awaited >= MIN_HABIT && habit->others == 1 &&
			       function_around(in, call)->flags & FORM_ASYNC
		       ? habit->example
		       : NULL;
}

static void finish(struct inspection *in)
{
	if (in->state)
		map_release(in->state);
}

static void check_predicate(struct inspection *in, const struct form *call)
{
	const struct form *callee = form_callee(call),
			  *callback = call->count == 2 ? call->kids[1] : form_none();
	if (callee->kind == FORM_FIELD &&
	    words_contain(in->runtime->predicate_calls, callee->name) &&
	    callback->kind == FORM_FUNCTION && callback->flags & FORM_ASYNC &&
	    symbol_of(in->source, callee).kind == SYMBOL_UNKNOWN)
		bug(in, RULE, callback, callee->name,
		    "`%s` does not await its callback, so it tests a %s, which is always true.",
		    callee->name, in->runtime->promise)
			->severity = SEVERITY_MEDIUM;
}

/* `await items.forEach(async ...)` */
static void check_awaited_loop(struct inspection *in, const struct form *call)
{
	if (call_fits("*.forEach:1 *.map:1", call) && call->kids[1]->kind == FORM_FUNCTION &&
	    call->kids[1]->flags & FORM_ASYNC && is_location(form_object(form_callee(call))) &&
	    !name_has_word(quote(in, form_callee(call)), "promise bluebird async cursor stream") &&
	    symbol_of(in->source, form_callee(call)).kind == SYMBOL_UNKNOWN)
		bug(in, RULE, call, form_last_name(call),
		    "`%s` gives no %s, so this `await` does not wait for the callbacks.",
		    form_last_name(call), in->runtime->promise)
			->severity = SEVERITY_MEDIUM;
}

/* A promise that is returned from a `try` settles after that has ended. */
static bool escapes_try(struct inspection *in, const struct form *call)
{
	const struct form *leave = parent_of(in, call), *attempt = parent_of(in, leave);
	while (attempt->kind == FORM_BLOCK)
		attempt = parent_of(in, attempt);
	return leave->kind == FORM_RETURN && attempt->kind == FORM_TRY &&
	       first_statement(form_body(attempt)) == leave &&
	       (attempt->count > 2 || !only_logs(last_statement(form_finally(attempt)))) &&
	       function_around(in, call)->flags & FORM_ASYNC && !in->runtime->promises_are_lazy;
}

static void check_dropped(struct inspection *in, const struct form *call)
{
	if (!source_conventions(in->source)->marks_discards || !is_statement(in, call) ||
	    !(function_around(in, call)->flags & FORM_ASYNC))
		return;
	struct symbol function = symbol_of(in->source, form_callee(call));
	const struct form *results =
		function.kind == SYMBOL_FUNCTION ? form_results(function.form) : NULL;
	if (results ? !(function.form->flags & FORM_ASYNC) || !results->count ||
			      form_annotation(results->kids[0])->name == NAME("void")
		    : !call_fits(in->runtime->async_calls, call))
		return;
	struct finding *found =
		bug(in, RULE, call, form_last_name(call),
		    "`%s` is not awaited, so the code goes on without it, and its failure is lost.",
		    quote(in, form_callee(call)));
	found->severity = SEVERITY_MEDIUM;
	suggest_await(in, found, call);
}

static bool is_awaited(struct inspection *in, const struct form *form, const void *context)
{
	return form->flags & FORM_AWAITED;
}

/* Work that is handed in, and whose resource is then released, is there to be waited for. */
static bool outlives_cleanup(struct inspection *in, const struct form *call, struct symbol callee)
{
	const struct form *attempt = call;
	if (callee.kind != SYMBOL_PARAMETER || !escapes_try(in, call))
		return false;
	while (attempt->kind != FORM_TRY)
		attempt = parent_of(in, attempt);
	return exists(find_form(in, form_finally(attempt), is_awaited, NULL));
}

static void visit(struct inspection *in, const struct form *call)
{
	const struct runtime *runtime = in->runtime;
	if (runtime->predicate_calls && call->flags & FORM_AWAITED)
		check_awaited_loop(in, call);
	/* The grammar gives the `await` of `await f<T>().g()` to the first call. */
	if (!runtime->promise || text_starts_with(in->source->code + call->start, "await ") ||
	    call->flags & (FORM_AWAITED | FORM_IMPLIED | FORM_NEW))
		return;
	check_predicate(in, call);
	check_dropped(in, call);
	const struct form *callee = form_callee(call), *use = call;
	const char *how = runtime->promises_are_lazy && is_statement(in, call) ? "never runs"
			  : escapes_try(in, call) ? "fails too late for this `try` to see"
						  : misuse(in, call, true);
	if (!how && scopes_parent(in->scopes, call)->kind != FORM_ASSIGN)
		return;
	struct symbol function = symbol_of(in->source, callee);
	bool is_certain = function.kind == SYMBOL_FUNCTION;
	if (function.kind == SYMBOL_UNKNOWN && callee->kind == FORM_FIELD && !function.is_unseen &&
	    class_of(in->source, form_object(callee)).kind == SYMBOL_UNKNOWN &&
	    strstr(in->source->code, "async ")) {
		struct symbol method = find_by_name(in, callee->name, function_around(in, call));
		function = method.form && is_its_object(in, call, method) ? method : UNKNOWN_SYMBOL;
	}
	bool is_known =
		(function.kind == SYMBOL_LIBRARY &&
		 patterns_match(runtime->async_calls, function.name)) ||
		(function.kind != SYMBOL_LIBRARY &&
		 symbol_of(in->source, callee->kind == FORM_NAME ? callee : form_object(callee))
				 .kind == SYMBOL_BUILTIN &&
		 words_contain(runtime->async_calls, callee_title(in, call)));
	is_known |= outlives_cleanup(in, call, function);
	is_known |= function.kind != SYMBOL_FUNCTION && call_fits(runtime->async_methods, call) &&
		    function_around(in, call)->flags & FORM_ASYNC && !source_is_test(in->source);
	const struct form *example = !is_known && function.kind != SYMBOL_PARAMETER &&
						     (function.kind != SYMBOL_FUNCTION ||
						      (function.form->flags & FORM_ASYNC &&
						       form_decorators(function.form)->count))
					     ? awaited_by_habit(in, call)
					     : NULL;
	if (!is_known && !example &&
	    (function.kind != SYMBOL_FUNCTION || !gives_promise(in->scopes->rules, function.form)))
		return;
	if ((!how && !(use = misused_read(in, call, &how))) || failure_is_expected(in, call, NULL))
		return;
	/* A library's promise may have methods of its own, as a query does. */
	const struct form *user = scopes_parent(in->scopes, use);
	if (example && ((user->kind == FORM_FIELD && scopes_is_called(in->scopes, user)) ||
			user->kind == FORM_CALL))
		return;
	struct finding *found = bug(in, RULE, call, form_last_name(call),
				    "`%s` is not awaited, so it gives a %s, which %s.",
				    quote(in, callee), runtime->promise, how);
	found->severity = (is_certain || is_known) && !escapes_try(in, call) ? found->severity
									     : SEVERITY_MEDIUM;
	bug_show(found, in->source, example, "it is awaited here");
	bug_show(found, is_known || example ? NULL : function.source, function.form,
		 "it is asynchronous");
	bug_show(found, use == call ? NULL : in->source, use, "its result is used here");
	suggest_await(in, found, call);
}

const struct check check_missing_await = {
	.kinds = KIND(FORM_CALL), .visit = visit, .finish = finish};
