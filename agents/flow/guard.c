/* What a test shows about the data in it, when it passes and when it fails. */
#include "agents/flow/engine.h"
#include "base/text.h"

/* The result of a search such as indexOf, which means something once it is compared. */
struct search {
	const struct value *subject, *other;
};

const struct fact *facts_for(struct engine *e, const struct value *subject, flaw_set safe)
{
	const struct fact *facts = NULL;
	const struct taints *taints = safe ? value_all_taints(e->arena, subject) : NULL;
	taints_each (taint, taints) {
		facts = facts_add(e->arena, facts, taint->id, safe);
		if (taint->whole)
			facts = facts_add(e->arena, facts, taint->whole, safe & taint->whole_flaws);
	}
	return facts;
}

/* Data that equals `other`, or is found in it, is as safe as `other` is. A parameter is trusted,
 * unless it is where the data came from. */
static flaw_set trust_in(struct engine *e, const struct value *other, const struct value *subject)
{
	flaw_set safe = e->rules->data_flaws;
	const struct taints *taints = value_all_taints(e->arena, other);
	taints_each (taint, taints)
		if (taint->origin != FROM_PARAMETER ||
		    (subject->taints && subject->taints->count == 1 &&
		     path_root(taint->id) == path_root(subject->taints->items[0].id)))
			safe &= taint->safe;
	return safe;
}

/* PHP's patterns come between delimiters. */
static const char *pattern_text(struct engine *e, const struct value *pattern)
{
	const char *text = pattern->kind == VALUE_MODULE ? NULL : pattern->text;
	const char *end =
		text && *text && e->family == FAMILY_PHP ? strrchr(text + 1, *text) : NULL;
	return end ? arena_copy(e->arena, text + 1, (size_t)(end - text - 1)) : text;
}

flaw_set flaws_excluded(struct engine *e, const struct value *pattern, bool regex)
{
	flaw_set safe = 0;
	for (size_t i = 0; i < pattern->count; i++)
		safe |= pattern->members[i].key
				? rules_marked(e->rules, pattern->members[i].key)
				: flaws_excluded(e, pattern->members[i].value, regex);
	if (pattern->path && !pattern->text && wildcard_matches("*sep*", pattern->path->name))
		return rules_marked(e->rules, "/");
	if (!pattern->text || pattern->kind == VALUE_MODULE || pattern->taints)
		return safe;
	if (regex || pattern->kind == VALUE_REGEX)
		return regex_refuses(e->rules, pattern_text(e, pattern));
	/* A long constant such as a URL only happens to hold a marker. */
	bool marker = strlen(pattern->text) <= 4 || pattern->text[0] == '_';
	return marker ? rules_marked(e->rules, pattern->text) : 0;
}

static bool is_scalar(const struct value *value)
{
	return value->flags & VALUE_EXACT && value->kind <= VALUE_NULL;
}

static const struct value *compare_position(struct engine *e, const struct search *search,
					    const struct value *constant)
{
	if (constant->kind == VALUE_NUMBER && constant->number == 0 && e->family != FAMILY_C)
		return test_values(e, TEST_PREFIX, search->subject, search->other);
	return value_not(e, test_values(e, TEST_CONTAINS, search->subject, search->other));
}

static const struct value *test_equality(struct engine *e, const struct value *a,
					 const struct value *b)
{
	if (is_scalar(a) && is_scalar(b) &&
	    (a->kind == b->kind || (a->kind == VALUE_TEXT && b->kind == VALUE_NULL)))
		return value_of_number(e->arena, VALUE_BOOL,
				       a->kind == b->kind && a->number == b->number &&
					       text_equal(a->text, b->text));
	if (is_scalar(a) && !is_scalar(b))
		return test_equality(e, b, a);
	if (a->search && is_scalar(b))
		return compare_position(e, a->search, b);

	struct value *result = value_of_kind(e->arena, VALUE_BOOL);
	if (is_scalar(b) && b->kind >= VALUE_NUMBER) {
		/* Comparing a test's result with true, false, 0 or null. */
		result->when_true = b->number > 0 ? a->when_true : a->when_false;
		result->when_false = b->number > 0 ? a->when_false : a->when_true;
	}
	if (is_scalar(b) && b->kind == VALUE_TEXT && a->path && a->path->name == NAME("typeof")) {
		flaw_set safe =
			text_equal(b->text, "number") || text_equal(b->text, "boolean")
				? e->rules->data_flaws
			: text_equal(b->text, "string")
				? rules_marked(e->rules, "$ne") & ~rules_marked(e->rules, "$")
				: 0;
		result->when_true = facts_for(e, a, safe);
		return result;
	}
	result->when_true =
		facts_union(e->arena, result->when_true, facts_for(e, a, trust_in(e, b, a)));
	result->when_true =
		facts_union(e->arena, result->when_true, facts_for(e, b, trust_in(e, a, b)));
	/* Refusing one whole value matters only for a key or a part of a path. */
	if (b->kind == VALUE_TEXT && b->text && strlen(b->text) > 1)
		result->when_false = facts_union(e->arena, result->when_false,
						 facts_for(e, a, flaws_excluded(e, b, false)));
	return result;
}

static void test_prefix(struct engine *e, struct value *result, const struct value *subject,
			const struct value *prefix)
{
	const char *text = prefix->flags & VALUE_CONSTANT && prefix->text ? prefix->text : NULL;
	flaw_set safe = trust_in(e, prefix, subject), paths = rules_marked(e->rules, "..");
	bool normal = subject->taints && subject->taints->items[0].flags & TAINT_NORMAL;
	bool only_scheme = text && (!strchr(text, '.') && text[0] != '/');
	bool only_slash = text_equal(text, "/");
	safe &= (normal && !only_slash && !text_equal(text, "..") ? paths : 0) |
		(only_scheme || only_slash ? 0 : e->rules->url_flaws);
	result->when_true = facts_for(e, subject, safe);
	if (prefix->text && (text_starts_with(prefix->text, "..") ||
			     text_starts_with(prefix->text, "//") || prefix->text[0] == '_'))
		result->when_false =
			facts_for(e, subject,
				  prefix->text[0] == '/'   ? e->rules->url_flaws
				  : prefix->text[0] == '.' ? paths
							   : rules_marked(e->rules, "__proto__"));
}

static void test_pattern(struct engine *e, struct value *result, enum guard_test test,
			 const struct value *subject, const struct value *pattern)
{
	const char *text = pattern_text(e, pattern);
	if (!text) {
		/* A pattern from elsewhere is given the benefit of the doubt. */
		result->when_true = facts_for(e, subject, trust_in(e, pattern, subject));
		result->unread = pattern->unread;
		return;
	}
	result->when_true = facts_for(
		e, subject,
		regex_admits(e->rules, text, test != TEST_PATTERN, test == TEST_WHOLE_PATTERN));
	if (*text != '^' || strstr(text, "\\.\\.") || strstr(text, "__proto__"))
		result->when_false = facts_for(e, subject,
					       test == TEST_PATTERN || strstr(text, ".*")
						       ? regex_refuses(e->rules, text)
						       : 0);
}

const struct value *test_values(struct engine *e, enum guard_test test, const struct value *subject,
				const struct value *other)
{
	if (test == TEST_EQUALS)
		return test_equality(e, subject, other);
	if (test == TEST_DIFFERS)
		return value_not(e, test_equality(e, subject, other));
	if (test == TEST_CONTAINS && subject->flags & other->flags & VALUE_EXACT &&
	    subject->kind == VALUE_TEXT && other->kind == VALUE_TEXT)
		return value_of_number(e->arena, VALUE_BOOL,
				       strstr(subject->text, other->text) != NULL);
	struct value *result = value_of_kind(e->arena, VALUE_BOOL);
	if (!((subject->flags | other->flags) & VALUE_TAINTED))
		return result;
	if (test == TEST_CONTAINS) {
		result->when_true = facts_for(e, other, trust_in(e, subject, other));
		result->when_false = facts_union(
			e->arena, facts_for(e, subject, flaws_excluded(e, other, false)),
			facts_for(e, other, flaws_excluded(e, subject, false)));
	} else if (test == TEST_PREFIX) {
		test_prefix(e, result, subject, other);
	} else {
		test_pattern(e, result, test, subject, other);
	}
	return result;
}

/* What a bound on this length protects from. */
static const struct fact *facts_of_length(struct engine *e, const struct value *length)
{
	const struct fact *facts = NULL;
	taints_each (taint, length->taints)
		if (taint->whole)
			facts = facts_add(e->arena, facts, taint->whole,
					  taint->whole_flaws & ~e->rules->url_flaws);
	return facts_union(e->arena, facts, facts_for(e, length, rules_marked(e->rules, "length")));
}

const struct value *test_order(struct engine *e, const char *sign, const struct value *left,
			       const struct value *right)
{
	bool less = sign[0] == '<', or_equal = sign[1] == '=';
	if (is_scalar(left) && is_scalar(right) && left->kind == VALUE_NUMBER &&
	    right->kind == VALUE_NUMBER)
		return value_of_number(e->arena, VALUE_BOOL,
				       left->number == right->number
					       ? or_equal
					       : (left->number < right->number) == less);
	if (left->search && is_scalar(right)) {
		const struct value *found =
			test_values(e, TEST_CONTAINS, left->search->subject, left->search->other);
		return less ? value_not(e, found) : found;
	}
	struct value *result = value_of_kind(e->arena, VALUE_BOOL);
	result->when_true = facts_of_length(e, less ? left : right);
	result->when_false = facts_of_length(e, less ? right : left);
	return result;
}

const struct value *apply_guard(struct engine *e, const struct rule *rule, const struct call *call,
				const struct value *result)
{
	struct state *state = current(e);
	if (rule->test == TEST_HARDENS) {
		state->facts = facts_add(e->arena, state->facts, NULL, rule->flaws);
		/* A response's type may be set after its body. */
		for (size_t i = e->hits->len;
		     rule->event == ON_ASSIGN && i > 0 &&
		     e->hits->items[i - 1].symbol == e->frame->scope->symbol && --e->fuel > 0;
		     i--)
			e->hits->items[i - 1].taint.safe |= rule->flaws;
		return result;
	}
	const struct value *subject = call_operand(call, &rule->subject).value,
			   *other = call_operand(call, &rule->other).value;
	if (!subject || (rule->test > TEST_HARDENS && !other))
		return result;
	if (rule->test == TEST_RETURNS || rule->test == TEST_ASSERTS) {
		state->facts = facts_union(e->arena, state->facts,
					   rule->test == TEST_ASSERTS
						   ? subject->when_true
						   : facts_for(e, subject, rule->flaws));
		return result;
	}
	struct value *tested = value_copy(e->arena, result);
	const struct value *test = &value_unknown;
	if (rule->test == TEST_PASSES || rule->test == TEST_FAILS) {
		const struct fact *facts = facts_for(e, subject, rule->flaws);
		test = value_copy(
			e->arena,
			&(struct value){.when_true = rule->test == TEST_PASSES ? facts : NULL,
					.when_false = rule->test == TEST_FAILS ? facts : NULL});
	} else if (rule->test == TEST_POSITION) {
		struct search *search = arena_alloc(e->arena, sizeof(*search));
		*search = (struct search){subject, other};
		tested->search = search;
		test = e->family == FAMILY_PHP || e->family == FAMILY_C
			       ? value_loosen(e->arena,
					      test_values(e, TEST_CONTAINS, subject, other))
			       : test;
	} else {
		test = test_values(e, rule->test, subject, other);
	}
	if (test->flags & VALUE_EXACT)
		return test;
	tested->when_true = facts_union(e->arena, tested->when_true, test->when_true);
	tested->when_false = facts_union(e->arena, tested->when_false, test->when_false);
	return tested;
}
