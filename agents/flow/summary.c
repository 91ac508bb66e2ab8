/* Calls of the repository's own functions. A function is run once for each shape of operands, with
 * markers in place of their taints; the summary of that run then serves every call of that shape.
 */
#include "agents/flow/assign.h"
#include "agents/flow/class.h"
#include "agents/flow/control.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/module.h"
#include "agents/flow/sink.h"
#include "agents/job/hash.h"

#define MAX_MARKERS 200
/* Past this many, taints that differ only in their traces share a marker. */
#define MAX_TRACED_MARKERS 24
#define FIRST_MARKER '0'
#define MAX_CALL_DEPTH 40
#define MAX_IDLE_DEPTH 3 /* for calls that carry no input */
#define MAX_IDLE_SUMMARIES 4
#define MAX_EXACT_SUMMARIES 32
#define MAX_REBASED_STEPS 100
#define MAX_SUMMARIES ((size_t)256)

struct summary {
	struct summary *next;
	uint64_t shape;
	const struct step **markers;
	struct outcome outcome;
	struct hit *hits;
	size_t hit_count;
};

/* The taints of one call's operands, in order. */
struct marking {
	struct engine *e;
	const struct call *call;
	struct summary *summary;
	VEC(const struct taint *) taints; /* for each marker */
	VEC(uint8_t) uses;                /* the marker of each taint, as they are visited */
	size_t marked;
	uint64_t shape;
	uint64_t number; /* of this use of a summary */
	bool input, interesting, direct;
};

static void marking_release(struct marking *marking)
{
	vec_release(&marking->taints);
	vec_release(&marking->uses);
}

static const struct path *marker_id(size_t number)
{
	static const struct path *ids[MAX_MARKERS];
	if (!ids[number])
		ids[number] = path_child(
			NULL, name_of((char[]){'%', (char)(FIRST_MARKER + number), '\0'}));
	return ids[number];
}

static void mix(struct marking *marking, uint64_t word)
{
	uint64_t product = (marking->shape ^ word) * UINT64_C(0x9e3779b97f4a7c15);
	marking->shape = product ^ product >> 29;
}

static bool is_alike(const struct taint *a, const struct taint *b)
{
	return a->id == b->id && a->whole == b->whole && a->safe == b->safe &&
	       a->whole_flaws == b->whole_flaws && a->origin == b->origin;
}

static size_t marker_for(struct marking *marking, const struct taint *taint)
{
	size_t number = marking->taints.len < MAX_TRACED_MARKERS ? marking->taints.len : 0;
	while (number < marking->taints.len && !is_alike(marking->taints.items[number], taint))
		number++;
	marking->direct |= number == MAX_MARKERS;
	if (number == marking->taints.len && number < MAX_MARKERS)
		vec_push(&marking->taints, taint);
	vec_push(&marking->uses, (uint8_t)number);
	return number;
}

static void add_taints_to_shape(struct marking *marking, const struct taints *taints)
{
	mix(marking, taints ? taints->count : 0);
	taints_each (taint, taints) {
		mix(marking, (uint64_t)taint->safe ^ (uintptr_t)taint->fields);
		mix(marking, (uint64_t)(taint->safe >> 64));
		mix(marking, (uint64_t)taint->place << 24 | (uint64_t)taint->origin << 16 |
				     (uint64_t)taint->flags << 8 | (uint8_t)taint->severity);
		marking->input |= taint->origin != FROM_PARAMETER &&
				  taint->safe != marking->e->rules->data_flaws;
		mix(marking, marker_for(marking, taint));
	}
}

/* Visits the taints in the order of value_edit_taints. */
static void add_to_shape(struct marking *marking, const struct value *value)
{
	bool typed = value->flags & (VALUE_CARRIER | VALUE_TYPED),
	     unread = value->flags & VALUE_RESULT && !marking->e->does->text_is_pointer;
	marking->interesting |= value->flags & VALUE_TAINTED || typed || unread;
	marking->input = marking->input || carries_request(marking->e, value);
	marking->e->fuel--;
	mix(marking, (uint64_t)value->has_exact_class << 40 | (uint64_t)value->kind << 32 |
			     (uint64_t)value->flags << 16 | value->count);
	mix(marking, (uint64_t)value->number ^ (uint64_t)value->truth << 56);
	mix(marking, (uintptr_t)value->class ^ (uintptr_t)value->closure ^
			     (uintptr_t)(unread ? value->unread : NULL));
	for (const struct rival *rival = value->rivals; rival; rival = rival->next)
		mix(marking, (uintptr_t)rival->value->class ^ (uintptr_t)rival->value->closure ^
				     (uintptr_t)rival->value->path);
	mix(marking,
	    value->path && (typed || path_root(value->path)->name != NAME("?")) && !value->taints
		    ? (uintptr_t)value->path
		    : 0);
	if (value->text)
		marking->shape = hash_add(marking->shape, value->text, strlen(value->text));
	add_taints_to_shape(marking, value->taints);
	add_taints_to_shape(marking, value->key_taints);
	for (size_t i = 0; i < value->count; i++) {
		mix(marking, (uintptr_t)value->members[i].key);
		add_to_shape(marking, value->members[i].value);
	}
}

static void mark(struct taint *taint, void *context)
{
	struct marking *marking = context;
	const struct call *call = marking->call;
	size_t number = marking->uses.items[marking->marked++];
	const struct step **marker = &marking->summary->markers[number];
	taint->trace = *marker = *marker
					 ?: step_new(marking->e, taint->trace, STEP_CALL, call->at,
						     call->path ? call->path->name : NULL);
	taint->id = marker_id(number);
	taint->whole = NULL;
}

static const struct path *rebase_id(const struct marking *marking, const struct path *id)
{
	if (!id || path_root(id)->name[0] != '%')
		return id;
	if (id->parent)
		return path_child(rebase_id(marking, id->parent), id->name);
	size_t number = (size_t)((unsigned char)id->name[1] - FIRST_MARKER);
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a list with a length has items */
	return number < marking->taints.len ? marking->taints.items[number]->id : id;
}

static const struct step *rebase_trace(const struct marking *marking, const struct step *step);

static const struct step *rebase_step(const struct marking *marking, const struct step *step)
{
	const struct call *call = marking->call;
	for (size_t i = 0; step->kind == STEP_CALL && i < marking->taints.len; i++)
		if (step == marking->summary->markers[i])
			return step_new(marking->e, marking->taints.items[i]->trace, STEP_CALL,
					call->at, call->path ? call->path->name : NULL);
	const struct step *previous = step->previous ? rebase_trace(marking, step->previous) : NULL;
	/* A long trace keeps its ends. */
	if (!previous || previous->length >= MAX_REBASED_STEPS)
		return previous;
	struct step *copy = arena_alloc(marking->e->arena, sizeof(*copy));
	*copy = *step;
	step_follow(copy, previous);
	return copy;
}

/* Copies the callee's steps onto this caller's, each once for all the traces that share it. NULL
 * when the trace began inside the callee. */
static const struct step *rebase_trace(const struct marking *marking, const struct step *step)
{
	if (step->rebased_in != marking->number) {
		struct step *cache = (struct step *)step;
		cache->rebased = rebase_step(marking, step);
		cache->rebased_in = marking->number;
	}
	return step->rebased;
}

static void rebase(struct taint *taint, void *context)
{
	const struct marking *marking = context;
	const struct step *trace = marking->taints.len ? rebase_trace(marking, taint->trace) : NULL;
	marking->e->fuel -= taint->trace->length / 4;
	taint->trace = trace ? trace : taint->trace;
	taint->id = rebase_id(marking, taint->id);
	taint->whole = rebase_id(marking, taint->whole);
}

static const struct fact *rebase_facts(const struct marking *marking, const struct fact *facts)
{
	const struct fact *rebased = NULL;
	for (; facts; facts = facts->next) {
		const struct path *id = rebase_id(marking, facts->id);
		rebased = facts_add(marking->e->arena, rebased, id, facts->safe);
		for (size_t i = 0; i < marking->taints.len; i++)
			if (marking->taints.items[i]->id == id && marking->taints.items[i]->whole)
				rebased = facts_add(
					marking->e->arena, rebased, marking->taints.items[i]->whole,
					facts->safe & marking->taints.items[i]->whole_flaws);
	}
	return rebased;
}

static const struct value *rebase_value(struct marking *marking, const struct value *value)
{
	struct arena *arena = marking->e->arena;
	if (!value)
		return NULL;
	value = value_edit_taints(arena, value, rebase, marking);
	const struct value *old = value_status(value);
	if (!value->when_true && !value->when_false && !old->when_true && !old->when_false)
		return value;
	struct value *copy = value_copy(arena, value);
	copy->when_true = rebase_facts(marking, value->when_true);
	copy->when_false = rebase_facts(marking, value->when_false);
	if (!old->when_true && !old->when_false)
		return copy;
	struct value *status = value_copy(arena, old);
	status->when_true = rebase_facts(marking, old->when_true);
	status->when_false = rebase_facts(marking, old->when_false);
	return value_with_status(arena, copy, status);
}

static struct summary *summarise(struct engine *e, struct closure *closure,
				 const struct value *self, struct marking *marking)
{
	struct summary *summary = marking->summary = arena_alloc(e->arena, sizeof(*summary));
	struct call marked = *marking->call;
	summary->markers = arena_alloc(e->arena, marking->taints.len * sizeof(void *));
	if (marking->interesting) {
		self = self ? value_edit_taints(e->arena, self, mark, marking) : NULL;
		for (size_t i = 0; i < marked.count; i++)
			marked.operands[i].value = value_edit_taints(
				e->arena, marked.operands[i].value, mark, marking);
	} else {
		marked = (struct call){.at = marked.at};
	}

	auto_vec hits found = {0};
	hits *outer = e->hits;
	e->hits = &found;
	summary->outcome = run_function(e, closure, self, &marked, false);
	e->hits = outer;
	summary->hits = arena_alloc(e->arena, found.len * sizeof(struct hit));
	/* An unsafe call is found where it stands, whoever calls the function. */
	vec_each (hit, &found)
		if (hit->taint.trace || (marking->interesting && hit->file == e->file))
			summary->hits[summary->hit_count++] = *hit;
	summary->shape = marking->shape;
	summary->next = closure->summaries;
	closure->summaries = summary;
	return summary;
}

static struct outcome apply(struct marking *marking)
{
	struct engine *e = marking->e;
	const struct summary *summary = marking->summary;
	static uint64_t uses;
	marking->number = ++uses;
	for (size_t i = 0; i < summary->hit_count && --e->fuel > 0; i++) {
		struct hit hit = summary->hits[i];
		if (hit.taint.trace) {
			rebase(&hit.taint, marking);
			hit.taint.safe |= facts_about(current(e)->facts, hit.taint.id);
		}
		add_hit(e, hit);
	}
	struct outcome outcome = summary->outcome;
	outcome.result = rebase_value(marking, outcome.result);
	outcome.self = rebase_value(marking, outcome.self);
	outcome.thrown = rebase_value(marking, outcome.thrown);
	outcome.facts = rebase_facts(marking, outcome.facts);
	for (size_t i = 0; i < marking->call->count; i++)
		outcome.operands[i] = rebase_value(marking, outcome.operands[i]);
	return outcome;
}

static struct summary *find_summary(const struct closure *closure, uint64_t shape, size_t *count)
{
	*count = 0;
	for (struct summary *summary = closure->summaries; summary;
	     summary = summary->next, ++*count)
		if (summary->shape == shape)
			return summary;
	return NULL;
}

/* Gives up on the operands, and keeps only the receiver's class. */
static const struct value *generalise(struct marking *marking, const struct value *self)
{
	marking->interesting = marking->direct = false;
	marking->taints.len = 0;
	marking->shape = self ? (uintptr_t)self->class : 0;
	if (!self || !(self->flags & VALUE_TAINTED || self->class))
		return self;
	return self->class && self->kind != VALUE_CLASS
		       ? value_copy(marking->e->arena, &(struct value){.kind = VALUE_OBJECT,
								       .class = self->class,
								       .path = self->path})
	       : self->class ? self
			     : NULL;
}

/* So that the many calls of a logger, say, have few shapes. False if there were none. */
static bool forget_constants(struct call *call)
{
	bool any = false;
	for (size_t i = 0; i < call->count; i++) {
		const struct value *value = call->operands[i].value;
		if (value == &value_unknown || value->flags & (VALUE_TAINTED | VALUE_CARRIER) ||
		    value->kind >= VALUE_FUNCTION)
			continue;
		call->operands[i].value = &value_unknown;
		any = true;
	}
	return any;
}

/* What a function that makes a function gives depends on every operand. */
static bool makes_function(const struct form *function)
{
	const struct form *body = form_body(function);
	if (body->kind != FORM_BLOCK || !body->count)
		return body->kind == FORM_FUNCTION || form_value(body)->kind == FORM_FUNCTION;
	const struct form *last = body->kids[body->count - 1];
	return last->kind == FORM_RETURN &&
	       (form_value(last)->kind == FORM_FUNCTION ||
		(body->count > 1 && body->kids[body->count - 2]->kind == FORM_FUNCTION));
}

/* As in `param(name, raw = false)`, whose flag says whether the input comes back escaped. */
static bool gets_input_by_flag(const struct form *function, const struct value *result)
{
	if (!result || !result->taints || result->taints->items[0].origin != FROM_REQUEST)
		return false;
	form_each_item (parameter, form_parameters(function))
		if (form_default(parameter)->kind == FORM_BOOL)
			return true;
	return false;
}

static struct outcome run_or_recall(struct engine *e, struct closure *closure,
				    const struct value *self, const struct call *call,
				    bool *general)
{
	__attribute__((cleanup(marking_release))) struct marking marking = {
		.e = e,
		.call = call,
		.shape = HASH_START,
		.direct = closure->scope->kind >= SCOPE_FUNCTION ||
			  (call->count && makes_function(closure->form))};
	if (self)
		add_to_shape(&marking, self);
	for (size_t i = 0; i < call->count; i++) {
		mix(&marking, (uintptr_t)call->operands[i].keyword);
		add_to_shape(&marking, call->operands[i].value);
		marking.direct |= call->operands[i].value->kind == VALUE_FUNCTION;
	}
	bool limited = e->fuel < e->low_fuel || e->frame->calls >= MAX_CALL_DEPTH;
	bool blocked = limited || closure->running > (marking.interesting ? 1U : 0U);
	bool idle = !marking.input && e->frame->calls >= MAX_IDLE_DEPTH;

	/* What a closure does depends on the variables around it, so it has no summary. */
	if (marking.direct && !blocked && (!idle || closure->scope == e->frame->scope)) {
		struct call traced = *call;
		for (size_t i = 0; i < call->count && !(closure->form->flags & FORM_LAMBDA); i++)
			traced.operands[i].value = with_step(e, call->operands[i].value, STEP_CALL,
							     call->at, closure->form->name);
		return run_function(e, closure, self, &traced, false);
	}
	size_t known = 0;
	marking.summary = find_summary(closure, marking.shape, &known);
	if (!marking.summary && marking.input && known >= MAX_EXACT_SUMMARIES) {
		struct call vaguer = *call;
		if (forget_constants(&vaguer))
			return run_or_recall(e, closure, self, &vaguer, general);
	}
	if (marking.input &&
	    (marking.direct ? limited
			    : !marking.summary && (limited || known >= MAX_SUMMARIES * e->effort)))
		note_unfollowed(e, call);
	if (!marking.interesting || marking.direct ||
	    (!marking.summary &&
	     (idle || known >= (marking.input ? MAX_SUMMARIES * e->effort : MAX_IDLE_SUMMARIES)))) {
		self = generalise(&marking, self);
		marking.summary = find_summary(closure, marking.shape, &known);
		*general = true;
	}
	if (!marking.summary && (blocked || closure->scope->kind >= SCOPE_FUNCTION))
		return (struct outcome){.result = &value_unknown, .returns = true};
	if (!marking.summary)
		summarise(e, closure, self, &marking);
	if (*general && !blocked &&
	    gets_input_by_flag(closure->form, marking.summary->outcome.result))
		return run_function(e, closure, self, call, false);
	return apply(&marking);
}

const struct value *invoke(struct engine *e, const struct value *function, const struct call *call,
			   const struct value **self)
{
	bool general = false;
	struct outcome outcome = run_or_recall(e, function->closure, *self, call, &general);
	if (outcome.self && *self && (!general || !((*self)->flags & VALUE_TAINTED)) &&
	    (!general || !(*self)->count || call->at->flags & FORM_NEW))
		*self = outcome.self;
	for (size_t i = 0; i < call->count && !general; i++)
		if (outcome.operands[i] && outcome.operands[i]->flags & VALUE_TAINTED)
			store_back(e, call->operands[i].form, outcome.operands[i]);
	current(e)->facts = facts_union(e->arena, current(e)->facts, outcome.facts);
	throw_again(e, outcome.thrown);
	/* A function that only throws ends its caller, unless a subclass is meant to replace it. */
	const struct closure *closure = function->closure;
	if (!outcome.returns && closure->scope->kind == SCOPE_MODULE &&
	    !(closure->form->flags & (FORM_LOOPS | FORM_LAMBDA)))
		current(e)->live = false;
	/* A placeholder's constant result says nothing about its overrides. */
	return general ? value_loosen(e->arena, outcome.result) : outcome.result;
}
