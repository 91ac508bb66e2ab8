/* Decides what in a call's operands has reached a sink. */
#include "agents/flow/sink.h"
#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/function.h"
#include "agents/flow/guard.h"
#include "agents/flow/library.h"
#include "agents/flow/module.h"
#include "agents/flow/probe.h"
#include "agents/flow/template.h"
#include "agents/job/words.h"
#include "base/text.h"

#define MANY_HITS 256
#define MAX_HITS 4000
#define MAX_UNFOLLOWED 200000
#define NEAR_STEPS 4
#define NEAR_LINES 5
#define ADDRESS_WORDS "ip ips ipaddress ipaddr inet netip host hostname getaddrinfo"
#define CHECKING_WORDS "is assert ensure check validate verify safe allowed"

/* Among many hits, those from one source count as one, whatever their ways. */
static bool is_same_way(struct engine *e, const struct step *a, const struct step *b,
			bool among_many)
{
	if (!a || !b)
		return !b;
	return among_many ? first_step(a)->at == first_step(b)->at &&
				    !changed_step(a) == !changed_step(b)
			  : a->at == b->at && a->length == b->length && a->previous == b->previous;
}

void add_hit(struct engine *e, struct hit hit)
{
	if (hit.taint.trace && is_harmless(e->rules, &hit.taint, hit.flaw))
		hit.taint.safe |= hit.flaw->bit;
	bool among_many = e->hits->len > MANY_HITS;
	/* Loops and callbacks meet the same flow again, and soon. */
	for (size_t i = e->hits->len, seen = 0; i > 0 && seen < (among_many ? MANY_HITS : 32);
	     i--, seen++) {
		const struct hit *old = &e->hits->items[i - 1];
		if (old->at == hit.at && old->flaw == hit.flaw && old->sink == hit.sink &&
		    old->taint.id == hit.taint.id && old->taint.origin == hit.taint.origin &&
		    !((old->taint.safe ^ hit.taint.safe) & hit.flaw->bit) &&
		    is_same_way(e, old->taint.trace, hit.taint.trace, among_many))
			return;
	}
	bool minor = hit.taint.trace &&
		     (hit.taint.origin == FROM_PARAMETER || hit.taint.safe & hit.flaw->bit);
	if (e->hits->len < (minor ? MAX_HITS : 2 * MAX_HITS))
		vec_push(e->hits, hit);
	else if (!minor)
		e->outcome.exhausted = true;
}

void note_unfollowed(struct engine *e, const struct call *call)
{
	struct hit hit = {.file = current_file(e),
			  .at = call->at,
			  .sink = call->path ? call->path->name : NAME(""),
			  .symbol = call->callee && call->callee->closure
					    ? call->callee->closure->scope->module->file->path
					    : NULL};
	const struct taints *taints =
		call_taints(e, call, &(struct selector){.positions = UINT32_MAX, .receiver = true});
	size_t before = e->unfollowed.len;
	e->outcome.skipped_calls = true;
	e->outcome.exhausted |= before > MAX_UNFOLLOWED;
	if (before > MAX_UNFOLLOWED)
		return;
	taints_each (taint, taints) {
		hit.taint = *taint;
		if (taint->origin < FROM_LOCAL && taint->safe != e->rules->data_flaws)
			vec_push(&e->unfollowed, hit);
	}
	hit.taint = (struct taint){0};
	for (size_t i = 0; i < call->count && e->unfollowed.len == before; i++)
		if (call->operands[i].value->flags & (VALUE_CARRIER | VALUE_RESULT))
			vec_push(&e->unfollowed, hit);
}

static struct hit hit_at(struct engine *e, const struct rule *rule, const struct call *call)
{
	return (struct hit){.rule = rule,
			    .flaw = rule->flaw,
			    .file = current_file(e),
			    .at = call->at,
			    .symbol = e->frame->scope->symbol,
			    .sink = call->path->name};
}

bool add_hits(struct engine *e, struct hit hit, const struct taints *taints, unsigned needs,
	      unsigned lacks)
{
	bool any = false;
	taints_each (taint, taints) {
		bool relevant =
			hit.flaw->from[taint->origin] >= 0 ||
			(taint->origin == FROM_PARAMETER && hit.flaw->from[FROM_REQUEST] >= 0);
		int role = hit.rule ? hit.rule->role : ROLE_DANGER;
		relevant &= role == ROLE_DANGER || taint->origin == FROM_PARAMETER;
		if (!relevant || (taint->flags & needs) != needs || taint->flags & lacks)
			continue;
		hit.taint = *taint;
		hit.taint.safe |= facts_about(current(e)->facts, taint->id);
		hit.taint.safe |= role == ROLE_SAFE_WAY ? hit.flaw->bit : 0;
		add_hit(e, hit);
		any = true;
	}
	return any;
}

static bool looks_like_sql(const char *text)
{
	static const char *const shapes[] = {
		"*select *from*", "*select\t*from*", "select *",        "*insert *into *",
		"*update *set *", "*delete from*",   "*drop table*",    "*create table*",
		"*alter table*",  "* where *",       "*order by *",     "*call *(*",
		"*exec *",        "*truncate *",     "*select\n*from*", "*select*\nfrom *",
		"*= ?*",          "* like ?*",       "replace into *",  "merge into *",
		"with * as (*",   "call *",          "{call *",         "match (*",
	};
	for (size_t i = 0; text && i < COUNT_OF(shapes); i++)
		if (wildcard_matches(shapes[i], text))
			return true;
	return false;
}

static bool check_filter(struct engine *e, struct hit hit, const struct value *filter)
{
	bool any = add_hits(e, hit, filter->taints, 0, TAINT_TEXT);
	for (size_t i = 0; i < filter->count && !value_member(filter, NAME("where")); i++) {
		const char *key = filter->members[i].key;
		if (!key || key[0] != '$' || words_contain("$or $and $nor $match", key))
			any |= check_filter(e, hit, filter->members[i].value);
	}
	return any;
}

/* Request data that starts an address can choose its scheme. */
static bool check_link(struct engine *e, struct hit hit, const struct value *address)
{
	bool any = false;
	taints_each (taint, address->taints)
		if (taint->origin == FROM_REQUEST && !(taint->place & PLACE_TAIL) &&
		    ~taint->safe & e->rules->url_flaws)
			any |= add_hits(e, hit, taints_of(e->arena, *taint), 0, TAINT_ASSUMED);
	return any;
}

static bool check_starts(struct engine *e, struct hit hit, const struct value *value)
{
	bool any = false;
	const struct taints *taints = value_all_taints(e->arena, value);
	taints_each (taint, taints)
		if (taint->origin == FROM_REQUEST && !(taint->place & PLACE_TAIL))
			any |= add_hits(e, hit, taints_of(e->arena, *taint), 0, 0);
	return any;
}

/* After ORDER BY, an attack needs a subquery, a string or another statement. */
static bool check_order(struct engine *e, struct hit hit, const struct value *value)
{
	flaw_set needed =
		ALL_FRAGMENTS & (lacking_text(e->rules, "(") | lacking_text(e->rules, ";") |
				 lacking_text(e->rules, "'"));
	bool any = false;
	taints_each (taint, value->taints) {
		struct taint checked = *taint;
		flaw_set lacks = taint->safe | facts_about(current(e)->facts, taint->id);
		checked.safe |= (lacks & needed) == needed ? hit.flaw->bit : 0;
		any |= add_hits(e, hit, taints_of(e->arena, checked), 0, 0);
	}
	return any;
}

static bool check_operand(struct engine *e, struct hit hit, const struct value *value)
{
	bool structured = value->kind == VALUE_OBJECT || value->kind == VALUE_LIST;
	switch (hit.rule->shape) {
	case SHAPE_DEEP:
		return add_hits(e, hit, value_all_taints(e->arena, value), 0, 0);
	case SHAPE_START:
		return check_starts(e, hit, value);
	case SHAPE_ORDER:
		return check_order(e, hit, value);
	case SHAPE_BUILT:
		return add_hits(e, hit,
				value->kind == VALUE_LIST && value->count
					? value->members[0].value->taints
					: value->taints,
				TAINT_BUILT, 0);
	case SHAPE_SQL:
		return looks_like_sql(value->text) && add_hits(e, hit, value->taints, 0, 0);
	case SHAPE_FORMAT:
	case SHAPE_HTML:
		return !structured &&
		       add_hits(e, hit, value->taints, 0, TAINT_WHOLE | TAINT_ASSUMED);
	case SHAPE_MARKUP:
		return value->text && wildcard_matches("*<*>*", value->text) &&
		       add_hits(e, hit, value->taints, 0, 0);
	case SHAPE_LINK:
		return !structured && check_link(e, hit, value);
	case SHAPE_FILTER:
		return check_filter(e, hit, value);
	default:
		/* What a library makes for a redirect is mostly a route of this site. */
		return add_hits(e, hit, value->taints, 0,
				hit.flaw->at_start && hit.flaw->severity < SEVERITY_HIGH
					? TAINT_ASSUMED
					: 0);
	}
}

bool has_word_near(struct engine *e, const struct form *form, const char *words, uint32_t first,
		   uint32_t last)
{
	bool named = form->kind == FORM_NAME || form->kind == FORM_FIELD ||
		     form->kind == FORM_TEXT || form->kind == FORM_FUNCTION;
	if (form->kind != FORM_NONE && form->line && (form->line > last || form->end_line < first))
		return false;
	if (named && name_has_word(form->name, words))
		return true;
	for (uint32_t i = 0; i < form->count && --e->fuel > 0; i++)
		if (has_word_near(e, form->kids[i], words, first, last))
			return true;
	return false;
}

/* Whether the code around a call shows that the flaw matters there. */
static bool is_sensitive_here(struct engine *e, const struct flaw *flaw, const struct form *at)
{
	const struct form *function = e->frame->scope->form, *root = current_file(e)->form;
	const char *symbol = e->frame->scope->symbol;
	uint32_t first = at->line > NEAR_LINES ? at->line - NEAR_LINES : 1,
		 last = at->end_line + NEAR_LINES;
	if (has_word_near(e, at, flaw->near, 0, UINT32_MAX))
		return true;
	if (flaw->not_near && (name_has_word(symbol, flaw->not_near) ||
			       has_word_near(e, root, flaw->not_near, at->line, at->end_line)))
		return false;
	return name_has_word(symbol, flaw->near) ||
	       (function ? has_word_near(e, function, flaw->near, 0, UINT32_MAX)
			 : has_word_near(e, root, flaw->near, first, last));
}

/* Whether the function reads a request, and has no word for a harmless use. */
static bool may_serve_request(struct engine *e, const struct flaw *flaw)
{
	const struct form *function = e->frame->scope->form;
	return function && has_word_near(e, function, "request req", 0, UINT32_MAX) &&
	       !has_word_near(e, function, flaw->not_near, 0, UINT32_MAX);
}

/* A flaw's `not_near` without `near` or `names` has the words of the check that an attack must
 * pass, such as one that tells private addresses from public ones. */
bool speaks_of_safeguard(struct engine *e, const struct form *function, const struct flaw *flaw)
{
	if (!flaw->not_near || flaw->near || flaw->names)
		return false;
	/* A post or a repository may be private too. */
	return has_word_near(e, function, flaw->not_near, 0, UINT32_MAX) ||
	       (flaw->at_start &&
		has_word_near(e, function, "is-private is-global", 0, UINT32_MAX) &&
		has_word_near(e, function, ADDRESS_WORDS, 0, UINT32_MAX));
}

void credit_safeguard(struct engine *e, const struct form *function, const struct call *call)
{
	const struct value *checked = call->count ? call->operands[0].value : &value_unknown;
	if (!checked->taints || !name_has_word(function->name, CHECKING_WORDS))
		return;
	for (size_t i = 0; i < e->rules->flaw_count; i++) {
		const struct flaw *flaw = &e->rules->flaws[i];
		if (name_has_word(function->name, flaw->safeguard_of) &&
		    speaks_of_safeguard(e, function, flaw))
			current(e)->facts = facts_union(e->arena, current(e)->facts,
							facts_for(e, checked, flaw->bit));
	}
}

void check_decorators(struct engine *e, struct scope *scope, const struct form *definition)
{
	form_each_item (decorator, form_decorators(definition)) {
		const char *name = form_callee(decorator)->name;
		if (decorator->kind != FORM_CALL || !name)
			continue;
		for (const struct rule *const *rule = rules_matching(e->rules, path_unowned(name));
		     *rule; rule++) {
			if ((*rule)->kind != RULE_UNSAFE || (*rule)->event != ON_DECORATOR)
				continue;
			struct call call = describe_call(e, scope, decorator);
			if (call.path && rule_applies(e, *rule, &call))
				check_sink(e, *rule, &call);
		}
	}
}

static const struct value *formatted(struct engine *e, const struct call *call,
				     const struct operand *template)
{
	size_t first = 0;
	while (first < call->count && call->operands[first++].form != template->form)
		continue;
	return first < call->count ? value_format(e, template->value, call, first)
				   : template->value;
}

/* The text that an unsafe call was found to be given, or NULL. */
static const char *text_given(const struct rule *rule, const struct call *call)
{
	struct operand operand = call_operand(
		call, rule->when ? &rule->when->operand : &(struct selector){.positions = 1});
	const char *text = operand.value ? written_text(&operand) : NULL;
	return text ? name_of(text) : NULL;
}

void check_sink(struct engine *e, const struct rule *rule, const struct call *call)
{
	struct hit hit = hit_at(e, rule, call);
	if (rule->shape == SHAPE_REGEX) {
		check_pattern(e, hit, call);
		return;
	}
	if (rule->shape == SHAPE_OPTIONS) {
		check_options(e, hit, call);
		return;
	}
	if (rule->kind == RULE_UNSAFE) {
		bool is_sensitive = !rule->flaw->near || is_sensitive_here(e, rule->flaw, call->at);
		hit.taint.flags = is_sensitive ? 0 : TAINT_ASSUMED;
		hit.text = text_given(rule, call);
		if (is_sensitive || may_serve_request(e, rule->flaw))
			add_hit(e, hit);
		return;
	}
	struct operand found[MAX_OPERANDS + 1];
	size_t count = call_select(call,
				   rule->kind == RULE_HANDLER ? &(struct selector){.positions = 1}
							      : &rule->subject,
				   found);
	const struct fact *facts = current(e)->facts;
	const struct form *function = e->frame->scope->form;
	if (function && count && found[0].value->flags & VALUE_TAINTED &&
	    speaks_of_safeguard(e, function, rule->flaw))
		current(e)->facts = facts_add(e->arena, facts, NULL, rule->flaw->bit);
	bool any = rule->shape == SHAPE_ARGV && check_command_line(e, hit, found, count);
	for (size_t i = 0; i < count; i++) {
		const struct value *value = found[i].value;
		unsigned refused = e->files_refused;
		if (rule->role == ROLE_DANGER)
			probe_sink(e, value, call->at);
		if (rule->role == ROLE_DANGER && value->flags & (VALUE_RESULT | VALUE_TAINTED))
			want_files(e, value->unread,
				   value->flags & VALUE_RESULT ? NULL : value->taints, call->at);
		if (e->files_refused != refused)
			note_unfollowed(e, call);
		hit.operand = found[i].form;
		if (rule->shape == SHAPE_FORMAT)
			value = formatted(e, call, &found[i]);
		if (rule->flaw->bit & flaws_needing(e->rules, "<") && rule->shape != SHAPE_LINK)
			value = place_in_page(e, value, call->at);
		any |= rule->shape != SHAPE_ARGV && check_operand(e, hit, value);
	}
	/* Data beside the dangerous operand, such as a bound parameter, has arrived safely. */
	if (!any && count && rule->role == ROLE_DANGER &&
	    (rule->shape == SHAPE_ARGV || looks_like_sql(found[0].value->text)))
		add_hits(e, hit,
			 taints_mark(
				 e->arena,
				 call_taints(e, call, &(struct selector){.positions = UINT32_MAX}),
				 rule->flaw->bit, 0, 0),
			 0, 0);
	current(e)->facts = facts;
}

/* A function that is handed a number does not make it, whatever the function is called. */
static bool only_passes_through(struct engine *e, const struct taints *random,
				const struct form *at)
{
	const struct form *function = e->frame->scope->form;
	if (!function || (at->kind != FORM_RETURN && at != form_body(function)))
		return false;
	for (const struct step *step = random->items[0].trace; step; step = step->previous)
		if (step->kind == STEP_CALL && step->name == function->name)
			return true;
	return false;
}

void check_named_sink(struct engine *e, const char *name, const struct value *value,
		      const struct form *at)
{
	if (at->kind == FORM_ASSIGN)
		check_named_credential(e, name, &(struct operand){value, form_value(at), NULL}, at);
	const struct taints *random = taints_from(e->arena, value->taints, FROM_RANDOM);
	const char *last = random && strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
	for (size_t i = 0; random && i < e->rules->flaw_count; i++) {
		const struct flaw *flaw = &e->rules->flaws[i];
		if (name_has_word(last, flaw->names) && !name_has_word(last, flaw->not_near) &&
		    !only_passes_through(e, random, at))
			add_hits(e,
				 (struct hit){.flaw = flaw,
					      .file = current_file(e),
					      .at = at,
					      .symbol = e->frame->scope->symbol,
					      .sink = name_of(last)},
				 random, 0, 0);
	}
}

/* Keys mostly hand on what has that name already, or what a server answered. So the number must
 * have been made close by. */
void check_named_key(struct engine *e, const char *key, const struct value *value,
		     const struct form *pair)
{
	const struct taints *random = taints_from(e->arena, value->taints, FROM_RANDOM);
	const struct form *given = form_value(pair);
	check_named_credential(e, key, &(struct operand){value, given, NULL}, pair);
	if (random && random->items[0].trace->length <= NEAR_STEPS &&
	    !(given->kind == FORM_NAME && !strcasecmp(given->name, key)))
		check_named_sink(e, key, value, pair);
}
