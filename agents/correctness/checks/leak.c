/* A resource or a lock that some path out of the function neither releases nor hands over. */
#include "agents/code/role.h"
#include "agents/correctness/shapes.h"
#include "agents/flow/cfg.h"

#define MAX_WRAPPERS 4
/* Only functions named so are looked into, which keeps most calls from being resolved. */
#define OPENING_WORDS "open opened create connect connection dial file stream reader writer fetch"

struct holding {
	struct inspection *in;
	const struct cfg_node *start;
	const struct form *held, *error;
	const char *releasers;
	const struct form *exit;
};

static bool is_release(const struct holding *holding, const struct form *form)
{
	return form->kind == FORM_FIELD && words_contain(holding->releasers, form->name);
}

static bool returns_name(struct inspection *in, const struct form *form, const void *name)
{
	return form->kind == FORM_RETURN && same_code(in, first_of(form_value(form)), name);
}

/* A decoder that leaves the function may go on reading. */
static bool is_returned(struct inspection *in, const struct form *call)
{
	const struct form *user = parent_of(in, call), *name = first_of(form_target(user));
	return user->kind == FORM_RETURN ||
	       (name->kind == FORM_NAME && !is_error_name(name) &&
		exists(find_form(in, function_around(in, call), returns_name, name)));
}

/* Whether this mention closes the resource, or may give it another owner. */
static bool ends_holding(struct inspection *in, const struct form *form, const void *context)
{
	const struct holding *holding = context;
	if (!same_code(in, form, holding->held) || scopes_is_written(in->scopes, form))
		return false;
	const struct form *parent = parent_of(in, form);
	if (parent->kind == FORM_FIELD &&
	    words_contain(pitfalls_of(in)->resource_member, parent->name))
		parent = parent_of(in, parent);
	if (parent->kind == FORM_FIELD)
		/* Rows that are read to their end close themselves. */
		return is_release(holding, parent) || words_contain("Next Fd fileno", parent->name);
	if (call_fits(pitfalls_of(in)->borrowing_calls, parent))
		return call_fits("*.Decode *.New*", parent) && is_returned(in, parent);
	return parent->kind != FORM_EACH && !exists(null_tested(in, parent));
}

static int follow(const struct cfg_node *from, const struct cfg_edge *edge, int state,
		  void *context)
{
	struct holding *holding = context;
	struct inspection *in = holding->in;
	const struct form *form = from->form, *tested = null_tested(in, form);
	if (edge->kind == EDGE_EXCEPTION || edge->kind == EDGE_SUPPRESSED || holding->exit)
		return CFG_STOP;
	if (from == holding->start)
		return state;
	/* State 1: the error is now that of some later call. */
	if (from->kind == CFG_TEST && !state && exists(holding->error) &&
	    exists(find_code(in, form, holding->error)))
		return (edge->kind == EDGE_TRUE) == exists(tested) ? state : CFG_STOP;
	if (from->kind == CFG_TEST && same_code(in, tested, holding->held))
		return edge->kind == EDGE_TRUE ? CFG_STOP : state;
	if (from->kind == CFG_STEP) {
		bool is_whole = form->kind == FORM_FUNCTION || form->kind == FORM_DEFER ||
				form->kind == FORM_GO;
		if (is_whole ? exists(find_code(in, form, holding->held))
			     : ends_holding(in, form, holding))
			return CFG_STOP;
	}
	if (from->kind == CFG_STEP && exists(holding->error) &&
	    overwrites(in, form, holding->error))
		state = 1;
	if (edge->to->kind == CFG_EXIT)
		holding->exit = form_none();
	if (from->kind == CFG_STEP && form->kind == FORM_RETURN && !(form->flags & FORM_YIELDS) &&
	    edge->to->kind == CFG_JOIN)
		holding->exit = form;
	return state;
}

static bool releases_later(struct inspection *in, const struct form *form, const void *context)
{
	const struct holding *holding = context;
	return (form->kind == FORM_DEFER || form->kind == FORM_FUNCTION) &&
	       form->start < holding->start->form->start &&
	       exists(find_code(in, form, holding->held));
}

static bool is_named_result(struct inspection *in, const struct form *name)
{
	return local_variable(in, name)->sites->form->kind == FORM_PARAMETER;
}

/* A response that a function of the project has just got, and passes on unread. */
static bool takes_response(struct inspection *in, const struct form *assignment)
{
	const struct form *held = first_of(form_target(assignment));
	struct signature signature;
	if (!pitfalls_of(in)->resource_member || held->kind != FORM_NAME ||
	    !name_has_word(held->name, "resp res response") ||
	    !call_signature(in->source, form_value(assignment), &signature))
		return false;
	const struct form *function = signature.function.form,
			  *type = form_annotation(first_statement(form_results(function)));
	struct inspection there = inspection_of(in, signature.function.source);
	return exists(type) && *type->name == '*' && form_results(function)->count == 2 &&
	       words_contain(pitfalls_of(in)->resource_types, type->name) &&
	       form_mentions(&there, function, "Do") &&
	       !form_mentions(&there, function, pitfalls_of(in)->resource_member);
}

static void check_resource(struct inspection *in, const struct cfg *cfg,
			   const struct cfg_node *node, const struct form *function)
{
	const struct form *target = form_target(node->form), *call = form_value(node->form);
	struct holding holding = {.in = in,
				  .start = node,
				  .held = first_of(target),
				  .error =
					  target->kind == FORM_LIST ? last_of(target) : form_none(),
				  .releasers = pitfalls_of(in)->closing_methods};
	if (!local_variable(in, holding.held) || is_named_result(in, holding.held) ||
	    !is_statement(in, node->form) || holding.held->name == NAME("_") ||
	    function->name == NAME("main") ||
	    exists(find_form(in, form_body(function), releases_later, &holding)))
		return;
	/* A client of another kind gives no response to close. */
	struct signature signature;
	if (call_fits("*[cC]lient.*", call) && !takes_response(in, node->form) &&
	    (call_signature(in->source, call, &signature) ||
	     !name_has_word(holding.held->name, "resp res response") ||
	     !strstr(in->source->code, "net/http")))
		return;
	cfg_explore(cfg, node, 0, follow, &holding);
	if (!holding.exit || source_is_test(in->source))
		return;
	const struct form *release = find_form(in, form_body(function), ends_holding, &holding);
	if (exists(release) && !exists(holding.exit))
		return;
	struct finding *found =
		bug(in, "correctness/leak", exists(release) ? holding.exit : node->form,
		    holding.held->name,
		    exists(release) ? "This returns with `%s` still open, so each such call leaks "
				      "what `%s` opened."
				    : "`%s` is never closed, so each call leaks what `%s` opened.",
		    holding.held->name, quote(in, form_callee(call)));
	/* A command that fails ends its process, which closes everything. */
	if ((pitfalls_of(in)->lasting_calls && !call_fits(pitfalls_of(in)->lasting_calls, call)) ||
	    (exists(release) &&
	     (in->scopes->namespace == NAME("main") || path_folder_among(in->source->path, "cmd"))))
		found->severity = SEVERITY_LOW;
	if (exists(release)) {
		bug_show(found, in->source, node->form, "it is opened here");
		bug_show(found, in->source, release, "another path closes it or hands it over");
	}
}

static bool unlocks(struct inspection *in, const struct form *form, const void *context)
{
	const struct holding *holding = context;
	return is_release(holding, form) && form->start > holding->start->form->start &&
	       same_code(in, form_object(form), holding->held);
}

/* `mu.RLock(); defer mu.Unlock()`, and `defer mu.Lock()`. */
static void check_deferred_unlock(struct inspection *in, const struct form *lock)
{
	const struct form *next = statement_after(in, lock),
			  *callee = form_callee(form_value(next)), *own = form_callee(lock);
	const char *right = own->name == NAME("RLock") ? "RUnlock" : "Unlock";
	if (next->kind != FORM_DEFER || callee->kind != FORM_FIELD ||
	    !words_contain("Lock RLock Unlock RUnlock", callee->name) ||
	    !same_code(in, form_object(callee), form_object(own)) ||
	    text_equal(callee->name, right))
		return;
	struct finding *found = bug(in, "correctness/leak", callee, NULL,
				    "`%s` does not undo `%s`, so `%s` is never released.",
				    callee->name, own->name, quote(in, form_object(own)));
	bug_show(found, in->source, lock, "it is locked here");
	bug_suggest_name(in, found, callee, right);
}

static bool speaks_of_lock(struct inspection *in, const struct form *form, const void *lock)
{
	return form->start > ((const struct form *)lock)->end &&
	       (form->kind == FORM_GO ||
		((form->kind == FORM_NAME || form->kind == FORM_FIELD) &&
		 (name_has_word(form->name, "unlock runlock unlocked release locked") ||
		  same_code(in, form, form_object(form_callee(lock))))));
}

/* A mutex that is locked as a function starts its work, and that nothing after it could take over.
 */
static bool is_never_released(struct inspection *in, const struct form *lock,
			      const struct form *function)
{
	const struct form *mutex = form_object(form_callee(lock));
	struct span remarks = remarks_on(in, lock);
	const struct form *holder = parent_of(in, lock);
	while (holder->kind == FORM_BLOCK)
		holder = parent_of(in, holder);
	return in->does->returns_status_last && function->name && is_location(mutex) &&
	       holder == function && exists(statement_after(in, lock)) &&
	       name_has_word(form_last_name(mutex), "mu mutex mtx mux lock") &&
	       !name_has_word(function->name, "lock rlock acquire begin start pause freeze hold") &&
	       !has_comment(in, remarks.start, remarks.end) &&
	       !exists(find_form(in, function, speaks_of_lock, lock)) &&
	       !source_is_test(in->source);
}

static bool is_in_handler(struct inspection *in, const struct form *form)
{
	while (exists(form) && form->kind != FORM_HANDLER && form->kind != FORM_FUNCTION)
		form = parent_of(in, form);
	return form->kind == FORM_HANDLER;
}

static bool unlocks_on_success(struct inspection *in, const struct form *form, const void *holding)
{
	return unlocks(in, form, holding) && !is_in_handler(in, form);
}

static void check_lock(struct inspection *in, const struct cfg *cfg, const struct cfg_node *node,
		       const struct form *function)
{
	struct holding holding = {.in = in,
				  .start = node,
				  .held = form_object(form_callee(node->form)),
				  .error = form_none(),
				  .releasers = "Unlock RUnlock unlock release"};
	check_deferred_unlock(in, node->form);
	const struct form *release = find_form(in, form_body(function), unlocks, &holding);
	if (!exists(release) && is_never_released(in, node->form, function))
		bug(in, "correctness/leak", node->form, quote(in, holding.held),
		    "Nothing in this function unlocks `%s`, so the next caller waits for ever.",
		    quote(in, holding.held));
	/* One that is released only on failure is the caller's to release. */
	if (!exists(find_form(in, form_body(function), unlocks_on_success, &holding)))
		return;
	/* A lock that is taken under a condition is released under the same one. */
	if (!exists(release) || !is_location(holding.held) || !is_statement(in, node->form) ||
	    !is_within(release, parent_of(in, node->form)) ||
	    (function->name && name_has_word(function->name, "lock acquire begin")) ||
	    exists(find_form(in, form_body(function), releases_later, &holding)))
		return;
	cfg_explore(cfg, node, 0, follow, &holding);
	if (!holding.exit || !exists(holding.exit) || source_is_test(in->source))
		return;
	/* An earlier branch may unlock too, so the release that counts is the block's own. */
	form_each_item (statement, parent_of(in, node->form))
		if (release->start < holding.exit->start &&
		    unlocks(in, form_callee(statement), &holding))
			release = statement;
	if (holding.exit->start > release->start)
		return;
	struct finding *found =
		bug(in, "correctness/leak", holding.exit, quote(in, holding.held),
		    "This returns with `%s` still locked, so the next caller waits for ever.",
		    quote(in, holding.held));
	bug_show(found, in->source, node->form, "it is locked here");
	bug_show(found, in->source, release, "another path unlocks it");
}

static bool is_lock(const struct form *form)
{
	return call_fits("*.Lock:0 *.RLock:0 *.lock:0 *.acquire:0", form);
}

static bool opens(struct inspection *in, const struct form *call, unsigned room);

struct wrapper {
	const struct form *function;
	unsigned room;
};

/* Whether this returns what the function has just opened, and has kept nowhere. */
static bool returns_opened(struct inspection *in, const struct form *form, const void *context)
{
	const struct wrapper *wrapper = context;
	if (form->kind != FORM_RETURN || function_around(in, form) != wrapper->function)
		return false;
	const struct form *value = first_of(form_value(form));
	const struct variable *variable = local_variable(in, value);
	auto_vec form_list reads = {0};
	if (!variable)
		return opens(in, value, wrapper->room);
	if (variable->site_count != 1 || !variable_reads(in, variable, &reads))
		return false;
	vec_each (read, &reads)
		if (*read != value && parent_of(in, *read)->kind != FORM_FIELD)
			return false;
	return opens(in, form_value(variable->sites->form), wrapper->room);
}

/* A library's call, a wrapper around its result, or a function of the project that returns it. */
static bool opens(struct inspection *in, const struct form *call, unsigned room)
{
	if (call->kind != FORM_CALL || !room ||
	    last_statement(call->kids[call->count - 1])->kind == FORM_FUNCTION)
		return false;
	if (call_fits(pitfalls_of(in)->opening_calls, call))
		return room == MAX_WRAPPERS || !call_fits("*[cC]lient.*", call) ||
		       strstr(in->source->code, "(*http.Response, error)");
	if (call_fits(pitfalls_of(in)->wrapping_calls, call))
		return call->count > 1 && (opens(in, call->kids[1], room - 1) ||
					   (call->kids[1]->kind == FORM_TEXT &&
					    call_fits(pitfalls_of(in)->path_readers, call)));
	struct signature signature;
	if (!form_last_name(call) || !name_has_word(form_last_name(call), OPENING_WORDS) ||
	    !call_signature(in->source, call, &signature) || signature.is_wrapped)
		return false;
	const struct form *results = form_results(signature.function.form),
			  *type = form_annotation(first_statement(results));
	/* An interface's method has only its type to tell. */
	if (results->count == 2 && exists(type) &&
	    words_contain(pitfalls_of(in)->resource_types, type->name) &&
	    (*type->name != '*' || !statement_count(form_body(signature.function.form))))
		return true;
	struct inspection there = inspection_of(in, signature.function.source);
	return exists(find_form(&there, form_body(signature.function.form), returns_opened,
				&(struct wrapper){signature.function.form, room - 1}));
}

/* What a call named `Open` gives is a resource if the function closes it on some path. */
static bool is_closed_later(struct inspection *in, const struct form *assignment)
{
	struct holding holding = {.start = &(struct cfg_node){.form = assignment},
				  .held = first_of(form_target(assignment)),
				  .releasers = pitfalls_of(in)->closing_methods};
	return call_fits("*.Open:1 *.OpenFile *.Create:1", form_value(assignment)) &&
	       exists(find_form(in, function_around(in, assignment), unlocks, &holding));
}

static bool acquires(struct inspection *in, const struct form *form, const void *context)
{
	return is_lock(form) || (form->kind == FORM_ASSIGN && pitfalls_of(in)->opening_calls &&
				 (opens(in, form_value(form), MAX_WRAPPERS) ||
				  is_closed_later(in, form) || takes_response(in, form)));
}

static void visit(struct inspection *in, const struct form *function)
{
	auto_cfg struct cfg cfg = {0};
	unsigned followed = 0;
	if (!exists(find_form(in, form_body(function), acquires, NULL)) ||
	    !cfg_build(&cfg, in->scopes->language, function, CFG_STOP_AT_EXITS))
		return;
	vec_each (node, &cfg.nodes)
		if ((*node)->kind == CFG_STEP && (*node)->is_reachable &&
		    acquires(in, (*node)->form, NULL) && followed++ < MAX_FOLLOWED)
			(is_lock((*node)->form) ? check_lock : check_resource)(in, &cfg, *node,
									       function);
}

const struct check check_leak = {.kinds = KIND(FORM_FUNCTION), .visit = visit};
