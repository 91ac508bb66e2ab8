/* Builds backwards: each function is given where control goes afterwards, and gives where it
 * enters. */
#include "agents/flow/cfg.h"

#include "agents/job/words.h"
#include "agents/syntax/scoping.h"
#include "base/map.h"
#include "base/text.h"

#define MAX_NODES 200000
#define MAX_DEPTH 2000

struct cleanup_copy {
	struct cfg_node *entry, *next;
	struct cleanup_copy *other;
};

/* A construct that a jump or an exception may have to leave. */
struct enclosure {
	const struct form *form;
	struct enclosure *outer;
	const char *label;
	struct cfg_node *broken, *continued, *caught;
	bool cleans_up;
	struct cleanup_copy *copies;
	struct cfg_node *suppressed;
};

struct graph_builder {
	struct cfg *cfg;
	const struct language *language;
	unsigned options, depth;
	bool too_large;
	struct enclosure *inner;
	struct cfg_node *returned, *thrown; /* before the deferred calls */
	struct map labels;
	VEC(const struct form *) deferred; /* the last first */
};

static struct cfg_node *build(struct graph_builder *b, const struct form *form,
			      struct cfg_node *next);

static struct cfg_node *add_edge(struct cfg_node *from, struct cfg_node *to,
				 enum cfg_edge_kind kind)
{
	if (to && from->edge_count < COUNT_OF(from->edges))
		from->edges[from->edge_count++] = (struct cfg_edge){to, kind};
	return from;
}

static struct cfg_node *node_new(struct graph_builder *b, enum cfg_kind kind,
				 const struct form *form, struct cfg_node *next)
{
	struct cfg_node *node = arena_alloc(&b->cfg->arena, sizeof(*node));
	*node = (struct cfg_node){
		.kind = kind, .id = (uint32_t)b->cfg->nodes.len, .form = form ? form : form_none()};
	vec_push(&b->cfg->nodes, node);
	b->too_large |= b->cfg->nodes.len > MAX_NODES;
	return add_edge(node, next, EDGE_ALWAYS);
}

static struct cfg_node *branch_new(struct graph_builder *b, enum cfg_kind kind,
				   const struct form *form, struct cfg_node *yes,
				   struct cfg_node *no)
{
	return add_edge(add_edge(node_new(b, kind, form, NULL), yes, EDGE_TRUE), no, EDGE_FALSE);
}

static struct cfg_node *clean_up(struct graph_builder *b, struct enclosure *enclosure,
				 struct cfg_node *next)
{
	if (!enclosure->cleans_up || b->too_large)
		return next;
	for (struct cleanup_copy *copy = enclosure->copies; copy; copy = copy->other)
		if (copy->next == next)
			return copy->entry;
	struct enclosure *inner = b->inner;
	b->inner = enclosure->outer;
	struct cfg_node *entry = enclosure->form->kind == FORM_WITH
					 ? node_new(b, CFG_RELEASE, enclosure->form, next)
					 : build(b, form_finally(enclosure->form), next);
	b->inner = inner;
	struct cleanup_copy *copy = arena_alloc(&b->cfg->arena, sizeof(*copy));
	*copy = (struct cleanup_copy){entry, next, enclosure->copies};
	enclosure->copies = copy;
	return entry;
}

/* The way to `to`, through the cleanups from `from` out to `until`. */
static struct cfg_node *leave(struct graph_builder *b, struct enclosure *from,
			      const struct enclosure *until, struct cfg_node *to)
{
	return from == until ? to : clean_up(b, from, leave(b, from->outer, until, to));
}

static struct cfg_node *catcher(struct graph_builder *b, struct enclosure *from)
{
	if (!from)
		return b->thrown;
	if (!from->caught) {
		struct cfg_node *onwards = catcher(b, from->outer);
		if (from->suppressed)
			onwards = add_edge(node_new(b, CFG_JOIN, NULL, onwards), from->suppressed,
					   EDGE_SUPPRESSED);
		from->caught = clean_up(b, from, onwards);
	}
	return from->caught;
}

static struct cfg_node *failing(struct graph_builder *b, struct cfg_node *node)
{
	return add_edge(node, catcher(b, b->inner), EDGE_EXCEPTION);
}

static bool is_in_try(const struct graph_builder *b)
{
	const struct enclosure *enclosure = b->inner;
	while (enclosure && enclosure->form->kind != FORM_TRY)
		enclosure = enclosure->outer;
	return enclosure;
}

static struct cfg_node *build_test(struct graph_builder *b, const struct form *form,
				   struct cfg_node *yes, struct cfg_node *no)
{
	if (form->kind == FORM_NOT)
		return build_test(b, form_value(form), no, yes);
	if (form->kind == FORM_AND)
		return build_test(b, form_left(form), build_test(b, form_right(form), yes, no), no);
	if (form->kind == FORM_OR && !(form->flags & FORM_STRICT))
		return build_test(b, form_left(form), yes,
				  build_test(b, form_right(form), yes, no));
	return build(b, form, branch_new(b, CFG_TEST, form, yes, no));
}

static struct cfg_node *build_aside(struct graph_builder *b, const struct form *form,
				    struct cfg_node *next)
{
	return form->aside && !(form->aside->flags & FORM_AMBIENT) ? build(b, form->aside, next)
								   : next;
}

static struct cfg_node *build_children(struct graph_builder *b, const struct form *form,
				       struct cfg_node *next)
{
	next = build_aside(b, form, next);
	for (uint32_t i = form->count; i > form_first_distinct(form); i--)
		next = build(b, form->kids[i - 1], next);
	return next;
}

/* What a target reads: the objects and keys in it. A store to a field or index is a step too. */
static struct cfg_node *build_target(struct graph_builder *b, const struct form *target,
				     struct cfg_node *next)
{
	if (target->kind == FORM_FIELD || target->kind == FORM_INDEX)
		return build(b, target, next);
	if (target->kind == FORM_PAIR || target->kind == FORM_CAST || target->kind == FORM_SPREAD)
		return build_target(b, form_value(target), next);
	for (uint32_t i = target->count; i > form_first_item(target); i--)
		next = build_target(b, target->kids[i - 1], next);
	return next;
}

static struct cfg_node *build_loop(struct graph_builder *b, const struct form *form,
				   struct cfg_node *next)
{
	struct enclosure loop = {
		.form = form, .outer = b->inner, .label = form->name, .broken = next};
	struct cfg_node *done = build(b, form_else(form), next),
			*head = node_new(b, CFG_JOIN, NULL, NULL);
	b->inner = &loop;
	loop.continued = build(b, form_step(form), head);
	struct cfg_node *body = build(b, form_body(form), loop.continued);
	b->inner = loop.outer;

	const struct form *condition = form_condition(form);
	bool endless = condition->kind == FORM_NONE ||
		       ((condition->kind == FORM_BOOL || condition->kind == FORM_NUMBER) &&
			condition->number);
	if (form->kind == FORM_EACH)
		body = branch_new(b, CFG_NEXT, form, build_target(b, form_target(form), body),
				  done);
	else if (!endless)
		body = build_test(b, condition, body, done);
	return build(b, form_collection(form), add_edge(head, body, EDGE_ALWAYS));
}

static struct cfg_node *build_switch(struct graph_builder *b, const struct form *form,
				     struct cfg_node *next)
{
	struct enclosure choice = {.form = form,
				   .outer = b->inner,
				   .broken = b->language->does->break_leaves_switch ? next : NULL};
	struct cfg_node *unmatched = node_new(b, CFG_JOIN, NULL, NULL), *tests = unmatched,
			*following = next, *fallback = next;
	b->inner = &choice;
	for (uint32_t i = form->count; i > form_first_item(form); i--) {
		const struct form *clause = form->kids[i - 1], *labels = form_labels(clause),
				  *guard = form_guard(clause);
		struct cfg_node *body = following =
			build(b, form_body(clause), clause->flags & FORM_FALLS ? following : next);
		if (guard->kind != FORM_NONE)
			body = build_test(b, guard, body, tests);
		if (!labels->count && guard->kind != FORM_NONE)
			tests = body;
		else if (!labels->count)
			fallback = fallback == next ? body
						    : add_edge(node_new(b, CFG_JOIN, NULL, body),
							       fallback, EDGE_ALWAYS);
		for (uint32_t j = labels->count; j > 0; j--) {
			const struct form *label = labels->kids[j - 1];
			tests = form_subject(form)->kind == FORM_NONE
					? build_test(b, label, body, tests)
					: build(b, label,
						branch_new(b, CFG_CASE, label, body, tests));
		}
	}
	b->inner = choice.outer;
	add_edge(unmatched, fallback, EDGE_ALWAYS);
	return build(b, form_subject(form), tests);
}

static struct cfg_node *build_statements(struct graph_builder *b, const struct form *block,
					 uint32_t from, uint32_t to, struct cfg_node *next)
{
	for (uint32_t i = to; i > from; i--) {
		const struct form *statement = block->kids[i - 1];
		next = build(b, statement, next);
		if (statement->kind != FORM_NONE)
			next = node_new(b, CFG_STATEMENT, statement, next);
	}
	return next;
}

static struct cfg_node *build_try(struct graph_builder *b, const struct form *form,
				  struct cfg_node *next)
{
	const struct form *body = form_body(form);
	struct enclosure whole = {.form = form,
				  .outer = b->inner,
				  .cleans_up = form_finally(form)->kind != FORM_NONE};
	struct enclosure guarded = {.form = form, .outer = &whole};
	next = clean_up(b, &whole, next);
	b->inner = &whole;
	guarded.caught = catcher(b, &whole);
	for (uint32_t i = form->count; i > form_first_item(form); i--) {
		const struct form *handler = form->kids[i - 1];
		guarded.caught =
			branch_new(b, CFG_CATCH, handler, build(b, form_body(handler), next),
				   form_type(handler)->count ? guarded.caught : NULL);
	}
	bool has_else = body->kind == FORM_BLOCK && body->count &&
			body->kids[body->count - 1]->flags & FORM_UNGUARDED;
	if (has_else)
		next = build_statements(b, body, body->count - 1, body->count, next);
	b->inner = &guarded;
	next = failing(b, node_new(b, CFG_JOIN, NULL,
				   has_else ? build_statements(b, body, 0, body->count - 1, next)
					    : build(b, body, next)));
	b->inner = whole.outer;
	return next;
}

static struct cfg_node *build_with(struct graph_builder *b, const struct form *form,
				   struct cfg_node *next)
{
	/* Java's resources, which have a scope, cannot swallow an exception. */
	struct enclosure with = {.form = form,
				 .outer = b->inner,
				 .cleans_up = true,
				 .suppressed = form->flags & FORM_SCOPE ? NULL : next};
	next = clean_up(b, &with, next);
	b->inner = &with;
	next = failing(b, node_new(b, CFG_JOIN, NULL, build(b, form_body(form), next)));
	b->inner = with.outer;
	return build(b, form_resources(form), next);
}

static struct cfg_node *label_node(struct graph_builder *b, const char *name)
{
	struct map_entry *entry = map_insert(&b->labels, name, strlen(name));
	if (!entry->value)
		entry->value = node_new(b, CFG_JOIN, NULL, NULL);
	return entry->value;
}

static struct cfg_node *build_label(struct graph_builder *b, const struct form *form,
				    struct cfg_node *next)
{
	struct enclosure labelled = {
		.form = form, .outer = b->inner, .label = form->name, .broken = next};
	b->inner = &labelled;
	struct cfg_node *entry = build(b, form_body(form), next);
	b->inner = labelled.outer;
	add_edge(label_node(b, form->name), entry, EDGE_ALWAYS);
	return entry;
}

/* One that finds no loop, as in a Ruby block, leaves the function. */
static struct cfg_node *jump_target(struct graph_builder *b, const struct form *jump)
{
	long levels = jump->name ? strtol(jump->name, NULL, 10) : 1;
	struct enclosure *loop = NULL;
	for (struct enclosure *at = b->inner; at; at = at->outer) {
		bool breaks = jump->kind != FORM_CONTINUE;
		loop = at->continued ? at : loop;
		if (!levels && at->label == jump->name && (breaks || loop))
			return breaks ? leave(b, b->inner, at, at->broken)
				      : leave(b, b->inner, loop, loop->continued);
		bool counts = at->form->kind != FORM_LABEL &&
			      (breaks || jump->name ? at->broken : at->continued);
		if (levels && counts && --levels == 0)
			return leave(b, b->inner, at,
				     breaks || !at->continued ? at->broken : at->continued);
	}
	return leave(b, b->inner, NULL, b->returned);
}

static bool never_returns(const struct graph_builder *b, const struct form *callee)
{
	const struct scoping *rules = b->language->scoping;
	const struct form *owner = form_object(callee);
	if (!rules ||
	    (callee->kind != FORM_NAME && (callee->kind != FORM_FIELD || owner->kind != FORM_NAME)))
		return false;
	if (callee->kind == FORM_NAME && words_contain(rules->raising_calls, callee->name))
		return true;
	if (!(b->options & CFG_STOP_AT_EXITS))
		return false;
	auto_free char *name = callee->kind == FORM_NAME
				       ? xstrdup(callee->name)
				       : xformat("%s.%s", owner->name, callee->name);
	return words_contain(rules->exiting_calls, name);
}

static struct cfg_node *build_call(struct graph_builder *b, const struct form *form,
				   struct cfg_node *next)
{
	const struct form *callee = form_callee(form);
	next = failing(b, node_new(b, CFG_STEP, form, never_returns(b, callee) ? NULL : next));
	if (callee->kind != FORM_NAME || form->flags & FORM_COMPOUND)
		return build_children(b, form, next);
	for (uint32_t i = form->count; i > form_first_item(form); i--)
		next = build(b, form->kids[i - 1], next);
	return node_new(b, CFG_STEP, callee, next);
}

static struct cfg_node *build_operation(struct graph_builder *b, const struct form *form,
					struct cfg_node *next)
{
	bool raises = form->kind == FORM_NAME && b->language->does->calls_without_parentheses &&
		      b->language->scoping &&
		      words_contain(b->language->scoping->raising_calls, form->name);
	/* Java's `yield` leaves its switch. */
	if (form->kind == FORM_UNKNOWN && form->name == NAME("yield_statement"))
		next = jump_target(b, &(struct form){.kind = FORM_BREAK});
	struct cfg_node *step = node_new(b, CFG_STEP, form, raises ? NULL : next);
	bool may_fail = form->kind == FORM_FIELD || form->kind == FORM_INDEX ||
			form->kind == FORM_BINARY || form->kind == FORM_IMPORT ||
			form->flags & FORM_AWAITED;
	if (raises || (may_fail && is_in_try(b)))
		failing(b, step);
	if (form->kind == FORM_ASSIGN || form->kind == FORM_MATCH)
		return build(b, form_value(form),
			     form->flags & FORM_COMPOUND
				     ? step
				     : build_target(b, form_target(form), step));
	if (form->kind == FORM_CAST)
		return build(b, form_value(form), step);
	bool is_whole = form->kind == FORM_FUNCTION || form->kind == FORM_CLASS ||
			form->kind == FORM_IMPORT || form->kind == FORM_GLOBAL ||
			form->kind == FORM_NONLOCAL;
	return is_whole ? step : build_children(b, form, step);
}

static struct cfg_node *build_by_kind(struct graph_builder *b, const struct form *form,
				      struct cfg_node *next)
{
	switch (form->kind) {
	case FORM_NONE:
	case FORM_TEXT:
	case FORM_REGEX:
	case FORM_NUMBER:
	case FORM_BOOL:
	case FORM_NULL:
		return build_aside(b, form, next);
	case FORM_BLOCK:
		return build_statements(b, form, 0, form->count, next);
	case FORM_IF:
		return build_test(b, form_condition(form), build(b, form_then(form), next),
				  build(b, form_else(form), next));
	case FORM_AND:
		return build_test(b, form_left(form), build(b, form_right(form), next), next);
	case FORM_OR:
		if (form->flags & FORM_STRICT)
			return build(b, form_left(form),
				     branch_new(b, CFG_NULL_TEST, form_left(form), next,
						build(b, form_right(form), next)));
		return build_test(b, form_left(form), next, build(b, form_right(form), next));
	case FORM_LOOP:
	case FORM_EACH:
		return build_loop(b, form, next);
	case FORM_SWITCH:
		return build_switch(b, form, next);
	case FORM_TRY:
		return build_try(b, form, next);
	case FORM_WITH:
		return build_with(b, form, next);
	case FORM_LABEL:
		return build_label(b, form, next);
	case FORM_GOTO:
		return node_new(b, CFG_STEP, form, label_node(b, form->name));
	case FORM_BREAK:
	case FORM_CONTINUE:
		return build_children(b, form, node_new(b, CFG_STEP, form, jump_target(b, form)));
	case FORM_RETURN:
		return build_operation(
			b, form,
			form->flags & FORM_YIELDS ? next : leave(b, b->inner, NULL, b->returned));
	case FORM_THROW:
		return build_children(b, form, failing(b, node_new(b, CFG_STEP, form, NULL)));
	case FORM_DEFER:
		vec_push(&b->deferred, form);
		__attribute__((fallthrough));
	case FORM_GO:
		return build_children(b, form_value(form), node_new(b, CFG_STEP, form, next));
	case FORM_CALL:
		return build_call(b, form, next);
	default:
		return build_operation(b, form, next);
	}
}

static struct cfg_node *build(struct graph_builder *b, const struct form *form,
			      struct cfg_node *next)
{
	b->too_large |= b->depth >= MAX_DEPTH;
	if (b->too_large)
		return next;
	b->depth++;
	next = build_by_kind(b, form, next);
	b->depth--;
	return next;
}

static void run_deferred(struct graph_builder *b, struct cfg_node *from, struct cfg_node *end)
{
	for (size_t i = b->deferred.len; i > 0; i--)
		end = node_new(b, CFG_DEFERRED, b->deferred.items[i - 1], end);
	add_edge(from, end, EDGE_ALWAYS);
}

static int mark_reachable(const struct cfg_node *from, const struct cfg_edge *edge, int state,
			  void *context)
{
	edge->to->is_reachable = true;
	return state;
}

bool cfg_build(struct cfg *cfg, const struct language *language, const struct form *function,
	       unsigned options)
{
	*cfg = (struct cfg){0};
	struct graph_builder b = {.cfg = cfg, .language = language, .options = options};
	cfg->exit = node_new(&b, CFG_EXIT, NULL, NULL);
	cfg->unwind = node_new(&b, CFG_UNWIND, NULL, NULL);
	b.returned = node_new(&b, CFG_JOIN, NULL, NULL);
	b.thrown = node_new(&b, CFG_JOIN, NULL, NULL);
	cfg->entry = build(&b, function->kind == FORM_FUNCTION ? form_body(function) : function,
			   b.returned);
	run_deferred(&b, b.returned, cfg->exit);
	run_deferred(&b, b.thrown, cfg->unwind);
	map_release(&b.labels);
	vec_release(&b.deferred);
	cfg->entry->is_reachable = true;
	cfg_explore(cfg, cfg->entry, 0, mark_reachable, NULL);
	return !b.too_large;
}

void cfg_release(struct cfg *cfg)
{
	vec_release(&cfg->nodes);
	arena_release(&cfg->arena);
}

void cfg_explore(const struct cfg *cfg, const struct cfg_node *start, int state, cfg_follow *follow,
		 void *context)
{
	struct arrival {
		const struct cfg_node *node;
		int state;
	};
	auto_vec VEC(struct arrival) pending = {0};
	auto_free uint64_t *seen = xcalloc(cfg->nodes.len, sizeof(*seen));
	vec_push(&pending, (struct arrival){start, state});
	while (pending.len) {
		struct arrival at = pending.items[--pending.len];
		if (at.state < 0 || at.state >= CFG_STATES || seen[at.node->id] >> at.state & 1)
			continue;
		seen[at.node->id] |= UINT64_C(1) << at.state;
		for (const struct cfg_edge *edge = at.node->edges;
		     edge < at.node->edges + at.node->edge_count; edge++)
			vec_push(&pending, (struct arrival){edge->to, follow(at.node, edge,
									     at.state, context)});
	}
}
