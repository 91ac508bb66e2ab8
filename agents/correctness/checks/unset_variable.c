/* A local variable that is read before it has a value. */
#include <limits.h>

#include "agents/code/role.h"
#include "agents/correctness/nulls.h"
#include "agents/flow/cfg.h"

#define RULE "correctness/unset-variable"
#define RETURNING_CALLS "*.append *.add *.close *.rollback *.sleep *.print_exc *.remove *.write"
#define SURE_CALLS "os.umask *.getLogger *.getenv"
#define MAX_EXPLORED_VARIABLES 64

enum {
	UNSET,
	SET
};

struct search {
	struct inspection *in;
	const struct variable *variable;
	struct map states; /* of each read: a bit for each state that reaches it */
};

static bool is_site(const struct variable *variable, const struct form *form)
{
	for (const struct binding_site *site = variable->sites; site; site = site->next)
		if (site->form == form)
			return true;
	return false;
}

static int follow(const struct cfg_node *from, const struct cfg_edge *edge, int state,
		  void *context)
{
	struct search *search = context;
	const struct form *form = from->form;
	if (edge->kind == EDGE_SUPPRESSED)
		return CFG_STOP;
	if (!form || from->kind == CFG_STATEMENT)
		return state;
	if (from->kind == CFG_STEP && form->kind == FORM_NAME &&
	    form->name == search->variable->name) {
		struct map_entry *entry =
			map_insert(&search->states, &form->start, sizeof(form->start));
		entry->value = (void *)((uintptr_t)entry->value | 1U << state);
		if (state == UNSET && !scopes_is_written(search->in->scopes, form))
			return CFG_STOP;
	}
	bool binds = edge->kind != EDGE_EXCEPTION &&
		     (edge->kind != EDGE_FALSE || form->kind == FORM_ASSIGN);
	return binds && is_site(search->variable, form) ? SET : state;
}

/* The statement of `block` that holds a form; NULL if a branch or a function comes between. */
static const struct form *statement_in(struct inspection *in, const struct form *block,
				       const struct form *form)
{
	for (const struct form *parent; (parent = scopes_parent(in->scopes, form)) != block;
	     form = parent) {
		bool is_branch =
			(parent->kind == FORM_IF || parent->kind == FORM_LOOP)
				? form_condition(parent) != form
			: (parent->kind == FORM_AND || parent->kind == FORM_OR)
				? form_left(parent) != form
			: parent->kind == FORM_EACH
				? form_collection(parent) != form
				: parent->kind == FORM_FUNCTION || parent->kind == FORM_CASE ||
					  (parent->kind == FORM_TRY && form_body(parent) != form);
		if (is_branch || parent == form_none())
			return NULL;
	}
	return form;
}

static bool find_jump(const struct form *form, void *context)
{
	bool *found = context;
	*found |= form->kind == FORM_RETURN || form->kind == FORM_THROW ||
		  form->kind == FORM_BREAK || form->kind == FORM_CONTINUE ||
		  form->kind == FORM_GOTO;
	return !*found;
}

static bool may_jump(const struct form *form)
{
	bool found = false;
	form_walk(form, find_jump, &found);
	return found;
}

static bool sets(const struct variable *variable, const struct form *form)
{
	for (const struct binding_site *site = variable->sites; site; site = site->next)
		if (form_holds(form, site->form))
			return true;
	return false;
}

/* Whether a branch goes on without setting the variable. */
static bool falls_through(struct inspection *in, const struct variable *variable,
			  const struct form *branch)
{
	if (sets(variable, branch) || may_jump(branch) || may_leave(in, branch))
		return false;
	/* Any other call that comes last may be one that never returns. */
	const struct form *last = last_statement(branch);
	form_each_item (statement, branch)
		if (statement->kind >= FORM_IF)
			return false;
	return (last->kind != FORM_CALL || only_logs(last) || call_fits(RETURNING_CALLS, last));
}

/* `except Failure as e: if e.code == 404: break`, which lets every other failure go on. */
static bool leaves_only_for_some(struct inspection *in, const struct variable *variable,
				 const struct form *handler)
{
	const struct form *choice = last_statement(form_body(handler)),
			  *error = form_target(handler);
	return statement_count(form_body(handler)) == 1 && choice->kind == FORM_IF &&
	       !(choice->flags & FORM_IMPLIED) && !exists(form_else(choice)) &&
	       !sets(variable, handler) && exists(find_code(in, form_condition(choice), error));
}

/* The branch or handler of a statement that leaves the variable unset, or NULL. */
static const struct form *forgetful_part(struct inspection *in, const struct variable *variable,
					 const struct form *statement, bool *is_chain)
{
	if (statement->kind == FORM_TRY) {
		form_each_item (handler, statement)
			if (falls_through(in, variable, form_body(handler)) ||
			    leaves_only_for_some(in, variable, handler))
				return handler;
		return NULL;
	}
	for (const struct form *test = statement; test->kind == FORM_IF; test = form_else(test)) {
		if (falls_through(in, variable, form_then(test)))
			return test;
		*is_chain = test != statement && form_else(test)->kind == FORM_NONE;
		if (form_else(test)->kind != FORM_IF &&
		    falls_through(in, variable, form_else(test)))
			return test;
		*is_chain = false;
	}
	return NULL;
}

static bool is_in_loop(struct inspection *in, const struct form *form)
{
	while (form != form_none() && form->kind != FORM_FUNCTION && form->kind != FORM_LOOP &&
	       form->kind != FORM_EACH)
		form = scopes_parent(in->scopes, form);
	return form->kind == FORM_LOOP || form->kind == FORM_EACH;
}

/* Conditions are often related, so only one shape counts: a single statement sets the variable on
 * some of its paths, and nothing is asked between that and the read. */
static bool check_some_paths(struct inspection *in, const struct variable *variable,
			     const struct form *read)
{
	const struct form *setter = variable->sites->form,
			  *block = scopes_parent(in->scopes, setter);
	while (block != form_none() && !form_holds(block, read)) {
		setter = block;
		block = scopes_parent(in->scopes, block);
	}
	const struct form *reader =
		block->kind == FORM_BLOCK ? statement_in(in, block, read) : NULL;
	for (const struct binding_site *site = variable->sites; site; site = site->next)
		if (!reader || (site->form->end <= read->start && !form_holds(setter, site->form)))
			return false;
	form_each_item (statement, block)
		if (statement->start >= setter->end && statement->end <= reader->start &&
		    may_jump(statement))
			return false;
	bool is_chain = false;
	const struct form *part = setter->end <= reader->start
					  ? forgetful_part(in, variable, setter, &is_chain)
					  : NULL;
	/* An earlier round may have set it. */
	if (!part || form_mentions(in, form_condition(part), "TYPE_CHECKING") ||
	    (part->kind == FORM_IF && !is_chain && is_in_loop(in, setter)))
		return false;
	struct finding *found = bug(in, RULE, read,
				    arena_format(in->arena, "%s %.40s",
						 function_around(in, read)->name, quote(in, part)),
				    "`%s` is not set %s, and this line then %s.", read->name,
				    part->kind == FORM_HANDLER ? "when the exception is caught"
				    : is_chain                 ? "when none of the conditions holds"
							       : "in one branch",
				    in->runtime->on_unset_variable);
	/* The cases of a chain are often all that there are. */
	found->severity = is_chain ? SEVERITY_LOW : SEVERITY_MEDIUM;
	bug_has_one_cause(found);
	bug_show(found, in->source, variable->sites->form, "it is set here");
	bug_show(found, in->source, part, "... and not on every path from here");
	return true;
}

static bool catches_all(const struct form *handler)
{
	const struct form *types = form_type(handler);
	return handler->kind == FORM_HANDLER &&
	       (!types->count ||
		words_contain("Exception BaseException", form_last_name(types->kids[0]) ?: ""));
}

/* `try: a = f()`, and then `a` in what runs when `f` fails. */
static bool check_after_failure(struct inspection *in, const struct variable *variable,
				const struct form *read)
{
	const struct form *setter = variable->sites->form, *body = setter, *part = read;
	while (scopes_parent(in->scopes, body)->kind == FORM_BLOCK)
		body = scopes_parent(in->scopes, body);
	const struct form *attempt = scopes_parent(in->scopes, body);
	while (part != form_none() && scopes_parent(in->scopes, part) != attempt)
		part = scopes_parent(in->scopes, part);
	if (!in->runtime->handler_unsets_variable || attempt->kind != FORM_TRY ||
	    form_body(attempt) != body || form_value(setter)->kind != FORM_CALL ||
	    form_value(setter)->count < 2 || call_fits(SURE_CALLS, form_value(setter)) ||
	    call_fits(pitfalls_of(in)->pure_calls, form_value(setter)) ||
	    (part != form_finally(attempt) && !catches_all(part)) ||
	    !statement_in(in, part, read) || sets(variable, part) || is_in_loop(in, attempt) ||
	    source_is_test(in->source))
		return false;
	form_each_item (handler, attempt)
		if (sets(variable, handler))
			return false;
	struct finding *found =
		bug(in, RULE, read, read->name,
		    "`%s` is not set when `%s` fails, and this line then %s.", read->name,
		    quote(in, form_callee(form_value(setter))), in->runtime->on_unset_variable);
	found->severity = SEVERITY_MEDIUM;
	bug_show(found, in->source, setter, "it is set here");
	return true;
}

static bool is_candidate(struct inspection *in, const struct variable *variable)
{
	if (!variable->sites || variable->redirect || variable->site_count > MAX_SITES ||
	    strchr("?&*", *variable->name) ||
	    (*variable->name == '$' &&
	     words_contain(in->scopes->rules->builtins, variable->name)) ||
	    scopes_find(in->scopes, variable->region, scopes_probed_key(variable->name)) ||
	    is_filled_by_call(in->source, scopes_find(in->scopes, variable->region,
						      scopes_passed_key(variable->name))))
		return false;
	for (const struct binding_site *site = variable->sites; site; site = site->next) {
		const struct form *form = site->form;
		if ((form->kind != FORM_ASSIGN && form->kind != FORM_EACH &&
		     form->kind != FORM_HANDLER) ||
		    form->flags & (FORM_AMBIENT | FORM_HOISTED | FORM_STATIC) ||
		    form_target(form)->kind == FORM_INDEX ||
		    function_around(in, form) != variable->region->form)
			return false;
	}
	return true;
}

/* An inner function or a comprehension reads it later, or in another order. */
static bool runs_in_place(struct inspection *in, const struct form *read,
			  const struct region *region)
{
	const struct region *around = scopes_around(in->scopes, read);
	while (around != region && around->kind == REGION_BLOCK)
		around = around->parent;
	return around == region;
}

static void report_never_set(struct inspection *in, const struct variable *variable,
			     const struct form *read, const char *when)
{
	struct finding *found = bug(in, RULE, read, read->name, "`%s` is read %s, so this line %s.",
				    read->name, when, in->runtime->on_unset_variable);
	bug_show(found, in->source, variable->sites ? variable->sites->form : NULL,
		 "it is set here");
}

static bool check_after_handler(struct inspection *in, const struct variable *variable,
				const struct form *read)
{
	for (const struct binding_site *site = variable->sites; site; site = site->next)
		if (site->form->kind != FORM_HANDLER || form_holds(site->form, read))
			return false;
	if (in->runtime->handler_unsets_variable)
		report_never_set(in, variable, read, "outside the handler that has it");
	return true;
}

struct function_search {
	struct inspection *in;
	const struct region *region;
	struct cfg cfg;
	unsigned explored;
	struct map doubted; /* variables that some read is not plainly after */
};

/* The usual case: its first assignment is a statement, and the read comes later in that block. */
static bool is_plainly_set(struct inspection *in, const struct variable *variable,
			   const struct form *read)
{
	for (const struct binding_site *site = variable->sites; site; site = site->next) {
		const struct form *parent = scopes_parent(in->scopes, site->form);
		if (site->form->kind != FORM_ASSIGN
			    ? form_holds(form_body(site->form), read)
			    : parent->kind == FORM_BLOCK && site->form->end <= read->start &&
				      form_holds(parent, read))
			return true;
	}
	return false;
}

static bool is_made_by_index(struct inspection *in, const struct form *form)
{
	while (form_object(scopes_parent(in->scopes, form)) == form &&
	       scopes_parent(in->scopes, form)->kind == FORM_INDEX)
		form = scopes_parent(in->scopes, form);
	return in->scopes->rules->index_declares &&
	       (scopes_is_written(in->scopes, form) || form->flags & FORM_BY_REFERENCE);
}

static void check_variable(struct function_search *outer, const struct variable *variable)
{
	struct inspection *in = outer->in;
	auto_vec form_list reads = {0};
	if (!is_candidate(in, variable) || outer->explored >= MAX_EXPLORED_VARIABLES)
		return;
	if (!outer->explored++ &&
	    !cfg_build(&outer->cfg, in->scopes->language, outer->region->form, CFG_STOP_AT_EXITS))
		outer->explored = UINT_MAX;
	if (outer->explored == UINT_MAX || !variable_reads(in, variable, &reads))
		return;
	vec_each (read, &reads)
		if (is_made_by_index(in, *read))
			return;
	struct search search = {.in = in, .variable = variable};
	cfg_explore(&outer->cfg, outer->cfg.entry, UNSET, follow, &search);
	vec_each (each, &reads) {
		const struct form *read = *each;
		const struct map_entry *entry =
			map_find(&search.states, &read->start, sizeof(read->start));
		uintptr_t states = entry ? (uintptr_t)entry->value : 0;
		if (!runs_in_place(in, read, outer->region) ||
		    failure_is_expected(in, read, NULL) ||
		    (scopes_parent(in->scopes, read)->kind == FORM_DELETE))
			continue;
		if (check_after_handler(in, variable, read))
			break;
		if (states == 1U << UNSET)
			report_never_set(in, variable, read, "before anything sets it");
		if (states == 1U << UNSET ||
		    (states & 1U << UNSET && check_some_paths(in, variable, read)) ||
		    check_after_failure(in, variable, read))
			break;
	}
	map_release(&search.states);
}

static bool find_doubt(const struct form *form, void *context)
{
	struct function_search *search = context;
	struct inspection *in = search->in;
	const struct variable *variable =
		form->kind == FORM_NAME && !scopes_is_written(in->scopes, form)
			? scopes_variable(in->scopes, form)
			: NULL;
	if (variable && variable->region == search->region && variable->site_count <= MAX_SITES &&
	    variable->sites && variable->sites->form->kind != FORM_PARAMETER &&
	    !map_get(&search->doubted, form->name) && !is_plainly_set(in, variable, form)) {
		map_put(&search->doubted, form->name, search);
		check_variable(search, variable);
	}
	return form->kind != FORM_FUNCTION;
}

/* Where declarations make variables, it is their place in the text that counts. */
static void check_declared_later(struct inspection *in, const struct form *read)
{
	const struct variable *variable =
		read->flags & FORM_IMPLIED ||
				scopes_parent(in->scopes, read)->kind == FORM_IMPORT ||
				scopes_is_written(in->scopes, read)
			? NULL
			: scopes_variable(in->scopes, read);
	if (!variable || !variable->sites)
		return;
	const struct form *first = variable->sites->form;
	if (first->kind == FORM_ASSIGN && first->flags & FORM_DECLARES &&
	    !(first->flags & (FORM_HOISTED | FORM_AMBIENT)) &&
	    !(form_value(first)->kind == FORM_IMPORT && variable->region->kind == REGION_FILE) &&
	    read->end <= first->end && !form_holds(form_target(first), read) &&
	    !(scopes_parent(in->scopes, read)->flags & FORM_EXPORT) &&
	    variable->region->kind != REGION_CLASS && runs_in_place(in, read, variable->region) &&
	    !failure_is_expected(in, read, NULL))
		report_never_set(in, variable, read, "before its declaration");
}

static void visit(struct inspection *in, const struct form *form)
{
	if (!in->runtime->on_unset_variable)
		return;
	if (form->kind == FORM_NAME && !in->does->assignment_declares)
		check_declared_later(in, form);
	if (form->kind != FORM_FUNCTION || !in->does->assignment_declares)
		return;
	struct function_search search = {.in = in, .region = scopes_inside(in->scopes, form)};
	if (!search.region->is_open && !(form->flags & FORM_ARROW))
		form_walk(form_body(form), find_doubt, &search);
	cfg_release(&search.cfg);
	map_release(&search.doubted);
}

const struct check check_unset_variable = {.kinds = KIND(FORM_FUNCTION) | KIND(FORM_NAME),
					   .visit = visit};
