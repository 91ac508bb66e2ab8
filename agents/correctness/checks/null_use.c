/* Follows a value from where it is known to be null to where a member of it is used. A path through
 * an unrelated test may be one that never runs, so it counts only inside the branch that proves the
 * null. */
#include <ctype.h>

#include "agents/code/role.h"
#include "agents/correctness/bugs.h"
#include "agents/correctness/nulls.h"
#include "agents/correctness/shapes.h"
#include "agents/flow/cfg.h"
#include "base/text.h"

enum knowledge {
	IS_NULL,
	MAY_BE_NULL, /* its error has not been tested yet */
	PASSED_TEST, /* null, on a path that some other condition chose */
};

struct search {
	struct inspection *in;
	const struct form *place, *origin;
	const struct form *error;  /* the result that says whether the place is set, or none */
	const struct form *branch; /* what runs only when it is null, or none */
	bool only_false;           /* it may be another false value */
	bool is_interface;         /* so no method takes it as null */
	bool is_local, leaves_branch;
	const struct form *use;
	int state_at_use;
};

static bool is_probed(struct inspection *in, const struct form *use)
{
	const struct form *parent = parent_of(in, use);
	while (form_object(parent) == use) {
		use = parent;
		parent = parent_of(in, use);
	}
	return call_fits(pitfalls_of(in)->null_probes, parent) ||
	       (pitfalls_of(in)->null_probes && parent->kind == FORM_OR &&
		parent->flags & FORM_STRICT);
}

static bool fails_on_null(const struct search *search, const struct form *form)
{
	struct inspection *in = search->in;
	const struct pitfalls *pitfalls = pitfalls_of(in);
	if (!search->only_false && same_code(in, form, search->place) && is_iterated(in, form))
		return true;
	if (!exists(form_object(form)) || form->flags & FORM_OPTIONAL ||
	    !same_code(in, form_object(form), search->place) || is_probed(in, form))
		return false;
	if (form->kind == FORM_INDEX && pitfalls->null_has_keys)
		return in->does->enforces_declared_types && form_key(form)->kind == FORM_NUMBER;
	if (form->kind == FORM_INDEX)
		return !search->only_false || in->does->zero_is_true;
	bool is_read = pitfalls->null_receives && !scopes_is_called(in->scopes, form);
	return (is_read || search->is_interface ||
		!name_fits(pitfalls->null_members, form->name)) &&
	       !(search->only_false && name_fits(pitfalls->false_members, form->name)) &&
	       !may_be_extension(in, form);
}

static int follow_test(struct search *search, const struct form *test, bool passes, int state)
{
	struct inspection *in = search->in;
	const struct form *tested = null_tested(in, test);
	if (same_code(in, test, search->place))
		return passes ? CFG_STOP : state;
	if (exists(tested) && same_code(in, tested, search->place))
		return passes && !exists(search->error) && exists(search->branch) ? state
										  : CFG_STOP;
	if (exists(tested) && same_code(in, tested, search->error)) {
		const struct form *choice = parent_of(in, parent_of(in, test));
		if (passes || choice->kind != FORM_IF)
			return CFG_STOP;
		search->branch = form_then(choice);
		return IS_NULL;
	}
	if (exists(find_code(in, test, search->place)) ||
	    exists(find_code(in, test, search->error)))
		return CFG_STOP;
	if (state == MAY_BE_NULL)
		return state;
	return is_within(test, search->branch) ? PASSED_TEST : CFG_STOP;
}

static bool is_in_logging(struct inspection *in, const struct form *form)
{
	for (; exists(form) && form->kind != FORM_BLOCK; form = parent_of(in, form))
		if (only_logs(form))
			return true;
	return false;
}

/* Any other call may set a field, or never return. */
static int follow_call(const struct search *search, const struct form *call, int state)
{
	struct inspection *in = search->in;
	if (is_in_logging(in, call))
		return state;
	form_each_item (argument, call)
		if (exists(find_code(in, argument, search->error)) ||
		    same_code(in, argument, search->place))
			return CFG_STOP;
	if (!search->is_local)
		return CFG_STOP;
	return is_within(call, search->branch) && state == IS_NULL ? PASSED_TEST : state;
}

static int follow(const struct cfg_node *from, const struct cfg_edge *edge, int state,
		  void *context)
{
	struct search *search = context;
	const struct form *form = from->form;
	if (search->use || edge->kind == EDGE_EXCEPTION || edge->kind == EDGE_SUPPRESSED)
		return CFG_STOP;
	if (from->kind == CFG_JOIN || from->kind == CFG_STATEMENT)
		return state;
	bool is_outside = !is_within(form, search->branch);
	if (is_outside && (state == PASSED_TEST || !search->leaves_branch))
		return CFG_STOP;
	if (overwrites(search->in, form, search->place) ||
	    (exists(search->error) && overwrites(search->in, form, search->error)))
		return CFG_STOP;
	if (from->kind == CFG_TEST)
		return follow_test(search, form, edge->kind == EDGE_TRUE, state);
	if (from->kind != CFG_STEP)
		return is_outside || from->kind != CFG_NEXT ? CFG_STOP : PASSED_TEST;
	if (fails_on_null(search, form)) {
		search->use = form;
		search->state_at_use = state;
	}
	if (form->flags & FORM_AWAITED && !search->is_local)
		return CFG_STOP;
	return form->kind == FORM_CALL ? follow_call(search, form, state) : state;
}

static bool is_in_try(struct inspection *in, const struct form *form)
{
	for (; exists(form) && form->kind != FORM_FUNCTION; form = parent_of(in, form))
		if (parent_of(in, form)->kind == FORM_TRY && form == form_body(parent_of(in, form)))
			return true;
	return false;
}

static void report(struct search *search, const char *why, const char *proof, bool is_certain)
{
	struct inspection *in = search->in;
	if (!search->use || failure_is_expected(in, search->use, NULL) ||
	    source_is_test(in->source) ||
	    bugs_have(in->bugs, "correctness/null-use", search->use->line))
		return;
	struct finding *found =
		bug(in, "correctness/null-use", search->use, NULL,
		    "`%s` is %s %s, and this line then %s.", quote(in, search->place),
		    pitfalls_of(in)->null, why, pitfalls_of(in)->on_null_use);
	bug_show(found, in->source, search->origin, "%s", proof);
	if (!is_certain)
		found->severity = SEVERITY_MEDIUM;
}

/* The code that runs only when `test` has this outcome. */
static const struct form *branch_of(struct inspection *in, const struct form *test, bool outcome)
{
	const struct form *parent = parent_of(in, test);
	if (parent->kind == FORM_NOT)
		return branch_of(in, parent, !outcome);
	if (parent->kind == (outcome ? FORM_AND : FORM_OR)) {
		const struct form *outer = branch_of(in, parent, outcome),
				  *right = form_right(parent);
		if (test == right)
			return outer;
		/* The rest of the condition, and what it leads to if that comes next. */
		struct form *both = arena_alloc(in->arena, sizeof(*both));
		*both = (struct form){.kind = FORM_BLOCK, .start = right->start, .end = right->end};
		if (outcome && exists(outer) && outer->start >= right->end &&
		    parent_of(in, parent)->kind != FORM_NOT)
			both->end = outer->end;
		return both;
	}
	if (test != form_condition(parent))
		return form_none();
	if (parent->kind == FORM_LOOP)
		return outcome ? form_body(parent) : form_none();
	const struct form *branch = outcome ? form_then(parent) : form_else(parent),
			  *leave = last_statement(outcome ? form_else(parent) : form_then(parent)),
			  *block = parent_of(in, parent);
	if (exists(branch) || leave->kind < FORM_RETURN || leave->kind > FORM_CONTINUE ||
	    leave->flags & FORM_YIELDS || block->kind != FORM_BLOCK || parent->flags & FORM_IMPLIED)
		return branch;
	/* The other outcome leaves, so the rest of the block is this one's. */
	struct form *rest = arena_alloc(in->arena, sizeof(*rest));
	*rest = (struct form){.kind = FORM_BLOCK, .start = parent->end, .end = block->end};
	return rest;
}

/* Whether the function itself shows that the variable can be null, so that a test is not idle. */
static bool is_nullable(struct inspection *in, const struct variable *variable)
{
	if (!variable || variable->site_count != 1)
		return false;
	const struct form *site = variable->sites->form;
	return form_default(site)->kind == FORM_NULL || site->flags & FORM_OPTIONAL ||
	       call_fits(pitfalls_of(in)->lookup_calls, form_value(site));
}

static void check_test(struct inspection *in, const struct cfg *cfg, const struct cfg_node *node)
{
	const struct form *test = node->form, *tested = null_tested(in, test);
	bool is_explicit = exists(tested);
	const struct form *place = is_explicit ? tested : test;
	const struct variable *variable = local_variable(in, place);
	bool is_found = variable && variable->site_count == 1 &&
			call_fits(pitfalls_of(in)->lookup_calls, form_value(variable->sites->form));
	if (!is_location(place) || (!is_explicit && !pitfalls_of(in)->false_members && !is_found) ||
	    node->edge_count < 2)
		return;
	struct search search = {.in = in,
				.place = place,
				.origin = test,
				.error = form_none(),
				.branch = branch_of(in, test, is_explicit),
				.only_false = !is_explicit && !is_found,
				.is_local = variable};
	const struct form *last = last_statement(search.branch);
	const struct form *whole =
		parent_of(in, test)->kind == FORM_NOT ? parent_of(in, test) : test;
	bool is_alone = whole == form_condition(parent_of(in, whole));
	search.leaves_branch =
		only_logs(last) || (is_alone && is_nullable(in, variable) && !exists(last));
	cfg_explore(cfg, node->edges[!is_explicit].to, IS_NULL, follow, &search);
	bool is_certain = search.use && is_within(search.use, search.branch);
	report(&search, is_certain ? "in this branch" : "on one path from its test", "the test",
	       is_certain && !search.only_false);
}

static bool returns_null_at(struct inspection *in, const struct form *form, const void *position)
{
	const struct form *values = form_value(form);
	uint32_t at = *(const uint32_t *)position;
	return form->kind == FORM_RETURN && values->kind == FORM_LIST && at < values->count &&
	       values->kids[at]->kind == FORM_NULL && last_of(values)->kind != FORM_NULL;
}

/* A function of the same package that was not found may well give a struct. */
static bool is_from_library(const struct form *call)
{
	const char *name = form_last_name(call);
	return name && isupper((unsigned char)*name);
}

/* Of an interface's method, whose types are all that is known. */
static bool gives_struct(const struct form *function, uint32_t at)
{
	const struct form *results = form_results(function),
			  *type = at < results->count ? form_annotation(results->kids[at])
						      : form_none();
	return exists(type) && name_fits("time.* uuid.* netip.* sql.Null*", type->name);
}

static void check_results(struct inspection *in, const struct cfg *cfg, const struct cfg_node *node)
{
	const struct form *targets = form_target(node->form), *call = form_value(node->form);
	struct signature signature;
	bool is_known = call_signature(in->source, call, &signature);
	struct search success = {.in = in,
				 .place = last_of(targets),
				 .origin = node->form,
				 .error = form_none(),
				 .branch = form_none(),
				 .is_local = true,
				 .leaves_branch = true};
	cfg_explore(cfg, node->edges[0].to, IS_NULL, follow, &success);
	report(&success,
	       arena_format(in->arena, "when `%s` succeeds", quote(in, form_callee(call))),
	       "it is set here", false);
	for (uint32_t i = 0; i + 1 < targets->count; i++) {
		struct search search = {.in = in,
					.place = targets->kids[i],
					.origin = node->form,
					.error = last_of(targets),
					.branch = form_none(),
					.is_local = true,
					.leaves_branch = true};
		if (!local_variable(in, search.place))
			continue;
		bool is_null = is_known && statement_count(form_body(signature.function.form))
				       ? exists(find_form(in, form_body(signature.function.form),
							  returns_null_at, &i))
				       : is_from_library(call) &&
						 !call_fits(pitfalls_of(in)->value_calls, call);
		if (!is_null || (is_known && gives_struct(signature.function.form, i)))
			continue;
		cfg_explore(cfg, node->edges[0].to, MAY_BE_NULL, follow, &search);
		report(&search,
		       arena_format(in->arena, "when `%s` fails", quote(in, form_callee(call))),
		       search.state_at_use == IS_NULL ? "the test of this error does not leave"
						      : "this error has not been tested yet",
		       false);
	}
}

static void check_assignment(struct inspection *in, const struct cfg *cfg,
			     const struct cfg_node *node)
{
	const struct form *target = form_target(node->form), *value = form_value(node->form);
	if (value->kind == FORM_NULL && target->kind == FORM_LIST &&
	    pitfalls_of(in)->null_cannot_be_unpacked) {
		bug(in, "correctness/null-use", node->form, NULL,
		    "%s cannot be unpacked, so this line %s.", quote(in, value),
		    pitfalls_of(in)->on_null_use);
		return;
	}
	if (in->does->returns_status_last && target->kind == FORM_LIST &&
	    value->kind == FORM_CALL && is_error_name(last_of(target))) {
		check_results(in, cfg, node);
		return;
	}
	struct search search = {.in = in,
				.place = first_of(target),
				.origin = node->form,
				.error = form_none(),
				.branch = form_none(),
				.is_local = true,
				.leaves_branch = true};
	const struct form *type = form_annotation(node->form);
	bool is_unset_pointer =
		in->does->copies_structs && !exists(value) && exists(type) && *type->name == '*';
	bool is_null = (value->kind == FORM_NULL || is_unset_pointer) && target->kind == FORM_NAME;
	if ((!is_null && !call_fits(pitfalls_of(in)->nullable_calls, value)) ||
	    !local_variable(in, search.place) || is_in_try(in, node->form))
		return;
	cfg_explore(cfg, node->edges[0].to, IS_NULL, follow, &search);
	report(&search,
	       is_null ? "here"
		       : arena_format(in->arena, "when `%s` finds nothing",
				      quote(in, form_callee(value))),
	       "it is set here", false);
}

static bool tests_for_null(struct inspection *in, const struct form *form, const void *name)
{
	return same_code(in, null_tested(in, form), name) ||
	       (same_code(in, form, name) && is_condition(in->scopes, form));
}

static void check_parameters(struct inspection *in, const struct cfg *cfg,
			     const struct form *function)
{
	const struct form *parameters = form_parameters(function);
	bool walks = call_fits(pitfalls_of(in)->walking_calls, parent_of(in, function));
	for (uint32_t i = 0; i < MIN_OF(parameters->count, MAX_FOLLOWED); i++) {
		const struct form *parameter = parameters->kids[i];
		bool is_entry = walks && i + 2 == parameters->count;
		struct search search = {.in = in,
					.place = form_target(parameter),
					.origin = parameter,
					.is_interface = is_entry,
					.error = is_entry ? form_target(parameters->kids[i + 1])
							  : form_none(),
					.branch = form_none(),
					.is_local = true,
					.leaves_branch = true};
		if ((!is_entry && form_default(parameter)->kind != FORM_NULL) ||
		    !local_variable(in, search.place))
			continue;
		cfg_explore(cfg, cfg->entry, is_entry ? MAY_BE_NULL : IS_NULL, follow, &search);
		/* A default that every caller replaces does no harm. A test shows that some do not.
		 */
		if (search.use &&
		    (is_entry || exists(find_form(in, function, tests_for_null, search.place))))
			report(&search, is_entry ? "when the walk fails" : "by default",
			       "the parameter", false);
	}
}

static void visit(struct inspection *in, const struct form *function)
{
	auto_cfg struct cfg cfg = {0};
	if (!cfg_build(&cfg, in->scopes->language, function, CFG_STOP_AT_EXITS))
		return;
	check_parameters(in, &cfg, function);
	unsigned followed = 0;
	vec_each (at, &cfg.nodes) {
		const struct cfg_node *node = *at;
		if (!node->is_reachable || !node->edge_count || followed > 10 * MAX_FOLLOWED)
			continue;
		followed += node->kind == CFG_TEST || node->form->kind == FORM_ASSIGN;
		if (node->kind == CFG_TEST)
			check_test(in, &cfg, node);
		else if (node->kind == CFG_STEP && node->form->kind == FORM_ASSIGN)
			check_assignment(in, &cfg, node);
	}
}

const struct check check_null_use = {.kinds = KIND(FORM_FUNCTION), .visit = visit};
