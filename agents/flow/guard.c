/* What a test shows about the data in it, when it passes and when it fails. */
#include <ctype.h>

#include "agents/flow/class.h"
#include "agents/flow/eval.h"
#include "agents/flow/guard.h"
#include "agents/flow/sink.h"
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

const struct fact *facts_add_for_items(struct engine *e, const struct fact *facts,
				       const struct path *list, flaw_set safe)
{
	facts = facts_add(e->arena, facts, list, safe);
	if (!safe || !list->parent || !name_has_word(list->name, "split parts"))
		return facts;
	if (safe == e->rules->data_flaws)
		return facts_add(e->arena, facts, list->parent, safe);
	/* A path none of whose segments is ".." cannot climb. */
	return safe & lacking_start(e->rules, "../")
		       ? facts_add(e->arena, facts, list->parent, lacking_text(e->rules, ".."))
		       : facts;
}

bool is_input_as_given(const struct taint *taint)
{
	bool has_returned = false;
	for (const struct step *step = taint->trace; step; step = step->previous) {
		if (step->kind == STEP_BUILD || (has_returned && step->kind == STEP_PARAMETER))
			return false;
		has_returned |= step->kind == STEP_RETURN;
	}
	return !(taint->flags & TAINT_ASSUMED) && taint->id->name != NAME("[]");
}

/* That an error or a message about some input is missing says nothing of the input. */
static const struct fact *facts_of_null(struct engine *e, const struct value *value)
{
	const char *space = value->text ? strchr(value->text, ' ') : NULL;
	bool is_message = space && space > value->text && isalpha((unsigned char)space[-1]);
	const struct fact *facts = NULL;
	taints_each (taint, value->taints)
		if (e->does->returns_status_last ? is_input_as_given(taint) : !is_message)
			facts = facts_add(e->arena, facts, taint->id, e->rules->data_flaws);
	/* A URL with no host stays on this site. */
	taints_each (taint, value->taints)
		if (taint->whole)
			facts = facts_add(e->arena, facts, taint->whole, taint->whole_flaws);
	return facts;
}

/* Text of no length holds no attack. */
static const struct fact *facts_of_no_length(struct engine *e, const struct value *length,
					     const struct value *zero)
{
	const struct taint *taint =
		length->taints && length->taints->count == 1 ? length->taints->items : NULL;
	return taint && zero->kind == VALUE_NUMBER && zero->flags & VALUE_EXACT && !zero->number &&
			       taint->id->parent && !(taint->flags & TAINT_ASSUMED) &&
			       words_contain("len length Length strlen", taint->id->name)
		       ? facts_add(e->arena, NULL, taint->id->parent, e->rules->data_flaws)
		       : NULL;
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

const char *pattern_text(struct engine *e, const struct value *pattern, unsigned *mode)
{
	const char *text = pattern->kind == VALUE_MODULE ? NULL : pattern->text;
	*mode |= e->does->anchors_match_lines ? REGEX_LINES : 0;
	if (!text || !*text || !e->does->delimits_patterns)
		return text;
	const char *pair = strchr("(){}[]", *text),
		   *end = strrchr(text + 1, pair && pair[1] ? pair[1] : *text);
	*mode |= end && strchr(end, 'm') ? REGEX_LINES : 0;
	return end ? arena_copy(e->arena, text + 1, (size_t)(end - text - 1)) : text;
}

static bool is_multiline_flag(const struct value *value)
{
	bool any = value->path &&
		   (value->path->name == NAME("MULTILINE") || value->path->name == NAME("M"));
	for (size_t i = 0; value->kind == VALUE_LIST && i < value->count; i++)
		any |= is_multiline_flag(value->members[i].value);
	return any;
}

const struct value *with_pattern_flags(struct engine *e, const struct call *call,
				       const struct value *pattern)
{
	if (!pattern || !pattern->text || call->count < 2 ||
	    !is_multiline_flag(call->operands[call->count - 1].value))
		return pattern;
	return value_of_text(e->arena, arena_format(e->arena, "(?m)%s", pattern->text));
}

const char *value_text(const struct value *value)
{
	if (value->kind == VALUE_MODULE || value->text || !value->path)
		return value->kind == VALUE_MODULE ? NULL : value->text;
	if (value->path->name == NAME("pardir"))
		return "..";
	return name_has_word(value->path->name, "sep altsep separator") ? "/" : NULL;
}

flaw_set lacking_matches(struct engine *e, const struct value *pattern, bool regex)
{
	if (pattern->among)
		return lacking_matches(e, value_characters(e->arena, pattern->among), regex);
	flaw_set safe = 0;
	for (size_t i = 0; i < pattern->count; i++)
		safe |= pattern->members[i].key
				? lacking_text(e->rules, pattern->members[i].key)
				: lacking_matches(e, pattern->members[i].value, regex);
	unsigned mode = 0;
	if (!value_text(pattern) || pattern->taints)
		return safe;
	if (!pattern->text || !(regex || pattern->kind == VALUE_REGEX))
		return lacking_text(e->rules, value_text(pattern));
	const char *text = pattern_text(e, pattern, &mode);
	return regex_shows(e->rules, text, mode);
}

/* That data differs from some constants matters only for a key, a character, or a path's segment.
 */
static const struct fact *facts_of_difference(struct engine *e, const struct value *subject,
					      const struct value *constants)
{
	const struct taints *taints = value_all_taints(e->arena, subject);
	flaw_set lacks = taints ? lacking_matches(e, constants, false) : 0;
	const struct fact *facts = NULL;
	taints_each (taint, taints) {
		bool element = taint->id->name == NAME("[]");
		facts = facts_add(
			e->arena, facts, taint->id,
			lacks & (element ? ~(flaw_set)0 : flaws_needing(e->rules, "__proto__")));
	}
	return facts;
}

static bool is_scalar(const struct value *value)
{
	return value->flags & VALUE_EXACT && value->kind <= VALUE_NULL;
}

static const struct value *compare_position(struct engine *e, const struct search *search,
					    const struct value *constant)
{
	if (constant->kind == VALUE_NUMBER && constant->number == 0 && !e->does->text_is_pointer)
		return test_values(e, TEST_PREFIX, search->subject, search->other);
	return value_not(e, test_values(e, TEST_CONTAINS, search->subject, search->other));
}

/* As in `url[0] == '/' && url[1] != '/'`. */
static void compare_character(struct engine *e, struct value *result, const struct value *character,
			      const char *text)
{
	bool is_slash = text_equal(text, "/");
	taints_each (taint, character->taints) {
		const struct path *whole = taint->id->parent;
		if (is_slash && whole && taint->id->name == NAME("0"))
			result->when_true = facts_add(e->arena, result->when_true, whole,
						      lacking_other_starts(e->rules, "/"));
		if (is_slash && whole && taint->id->name == NAME("1"))
			result->when_false = facts_add(e->arena, result->when_false, whole,
						       lacking_start(e->rules, "//"));
	}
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
				? flaws_needing(e->rules, "$ne") & ~flaws_needing(e->rules, "$")
				: 0;
		result->when_true = facts_for(e, a, safe);
		return result;
	}
	if (is_scalar(b) && b->kind == VALUE_NULL) {
		result->when_true = facts_union(e->arena, result->when_true, facts_of_null(e, a));
		return result;
	}
	result->when_true = facts_union(e->arena, result->when_true, facts_of_no_length(e, a, b));
	/* A library's status says nothing of what it was given. */
	if (is_scalar(b) && b->kind >= VALUE_NUMBER && a->taints &&
	    a->taints->items[0].flags & TAINT_ASSUMED)
		return result;
	result->when_true =
		facts_union(e->arena, result->when_true, facts_for(e, a, trust_in(e, b, a)));
	result->when_true =
		facts_union(e->arena, result->when_true, facts_for(e, b, trust_in(e, a, b)));
	if (b->kind != VALUE_TEXT || !b->text)
		return result;
	result->when_false =
		facts_union(e->arena, result->when_false, facts_of_difference(e, a, b));
	compare_character(e, result, a, b->text);
	return result;
}

static bool is_quote(const char *text)
{
	return text_equal(text, "'") || text_equal(text, "\\'");
}

/* What a true prefix check shows. `by_segments` is for a check that "/a/bc" is not within "/a/b".
 */
static flaw_set starting_with(struct engine *e, const struct value *subject,
			      const struct value *prefix, bool by_segments)
{
	if (prefix->kind == VALUE_LIST && prefix->count) {
		flaw_set safe = e->rules->data_flaws;
		for (size_t i = 0; i < prefix->count; i++)
			safe &= starting_with(e, subject, prefix->members[i].value, by_segments);
		return safe;
	}
	const char *text = value_text(prefix);
	text = text && *text ? text : (char[]){TEXT_HOLE, '\0'};
	char last = text[strlen(text) - 1];
	bool root = text_equal(text, "/"), unknown_end = last == TEXT_HOLE;
	bool separated =
		by_segments || last == '/' || last == '\\' || (unknown_end && !prefix->trimmed);
	bool normal = subject->taints && subject->taints->items[0].flags & TAINT_NORMAL;
	flaw_set safe = strchr(text, TEXT_HOLE) ? 0 : lacking_other_starts(e->rules, text);
	if (!root && normal && separated && !text_starts_with(text, ".."))
		safe |= flaws_needing(e->rules, "..");
	/* See "unquoted" in harmless.yml. */
	if (is_quote(text))
		safe |= lacking_text(e->rules, "unquoted");
	if (unknown_end || settles_host(text))
		safe |= e->rules->url_flaws;
	/* Under a given folder, data cannot choose the root. */
	if (!root && (unknown_end || text[0] == '/' || text[0] == TEXT_HOLE))
		safe |= lacking_start(e->rules, "/");
	return safe & trust_in(e, prefix, subject);
}

static flaw_set not_starting_with(struct engine *e, const struct value *subject,
				  const struct value *prefix)
{
	flaw_set safe = 0;
	prefix = prefix->among ? prefix->among : prefix;
	for (size_t i = 0; i < prefix->count; i++)
		safe |= not_starting_with(e, subject, prefix->members[i].value);
	const char *text = value_text(prefix);
	if (!text)
		return safe;
	/* In a normalised path, ".." can stand only at the start. */
	if (text_starts_with(text, "..") && subject->taints &&
	    subject->taints->items[0].flags & TAINT_NORMAL)
		return subject->taints->items[0].flags & TAINT_RELATIVE
			       ? flaws_needing(e->rules, "..")
			       : lacking_text(e->rules, "..");
	return lacking_start(e->rules, text);
}

/* A host that ends in a dot and a domain belongs to that domain. */
static const struct fact *facts_of_suffix(struct engine *e, const struct value *subject,
					  const struct value *suffix)
{
	const char *text = value_text(suffix->count ? suffix->members[0].value : suffix);
	bool domain = !text || (text[0] == '.' && (text[1] == TEXT_HOLE || strchr(text + 1, '.')));
	bool host = subject->taints && subject->taints->items[0].whole;
	return facts_for(e, subject,
			 domain && host ? e->rules->url_flaws & trust_in(e, suffix, subject) : 0);
}

const struct value *value_captured(struct engine *e, const struct value *subject,
				   const struct value *pattern)
{
	unsigned mode = REGEX_MATCHES | REGEX_CAPTURES;
	const char *text = pattern_text(e, pattern, &mode);
	if (!text || !subject->taints)
		return NULL;
	const struct taints *taints = taints_refine(e->arena, subject->taints, NAME("match"));
	return value_with_taints(e->arena, &value_unknown,
				 taints_mark(e->arena, taints, regex_shows(e->rules, text, mode),
					     TAINT_TEXT, TAINT_NORMAL));
}

unsigned pattern_mode(enum guard_test test)
{
	return (test != TEST_PATTERN ? REGEX_FROM_START : 0) |
	       (test == TEST_WHOLE_PATTERN ? REGEX_TO_END : 0);
}

flaw_set rule_ensures(struct engine *e, const struct rule *rule, const struct call *call)
{
	if (rule->test < TEST_PATTERN)
		return rule->flaws;
	const struct value *pattern = call_operand(call, &rule->other).value;
	unsigned mode = REGEX_MATCHES | pattern_mode(rule->test);
	const char *text = pattern ? pattern_text(e, pattern, &mode) : NULL;
	/* A pattern from elsewhere is given the benefit of the doubt. */
	return text ? regex_shows(e->rules, text, mode) : pattern ? e->rules->data_flaws : 0;
}

static void test_pattern(struct engine *e, struct value *result, enum guard_test test,
			 const struct value *subject, const struct value *pattern)
{
	unsigned mode = pattern_mode(test);
	const char *text = pattern_text(e, pattern, &mode);
	if (!text) {
		/* A pattern from elsewhere is given the benefit of the doubt. */
		result->when_true = facts_for(e, subject, trust_in(e, pattern, subject));
		result->unread = pattern->unread;
		return;
	}
	result->when_true =
		facts_for(e, subject, regex_shows(e->rules, text, mode | REGEX_MATCHES));
	result->when_false = facts_for(e, subject, regex_shows(e->rules, text, mode));
	const struct value *captured =
		e->rules->keeps_last_match ? value_captured(e, subject, pattern) : NULL;
	if (captured)
		scope_set(e, e->frame->scope, LAST_MATCH, captured);
}

/* Only presence is certain: code that is not followed may have added to the list. */
static bool lists_constant(const struct value *list, const struct value *item)
{
	for (size_t i = 0; list->kind == VALUE_LIST && list->flags & VALUE_EXACT &&
			   is_scalar(item) && i < list->count;
	     i++) {
		const struct value *member = list->members[i].value;
		if (is_scalar(member) && member->kind == item->kind &&
		    member->number == item->number && text_equal(member->text, item->text))
			return true;
	}
	return false;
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
	if ((test == TEST_PREFIX || test == TEST_SUFFIX) &&
	    subject->flags & other->flags & VALUE_EXACT && subject->kind == VALUE_TEXT &&
	    other->kind == VALUE_TEXT)
		return value_of_number(e->arena, VALUE_BOOL,
				       (test == TEST_PREFIX ? text_starts_with : text_ends_with)(
					       subject->text, other->text));
	if (test == TEST_CONTAINS && lists_constant(subject, other))
		return value_of_number(e->arena, VALUE_BOOL, true);
	struct value *result = value_of_kind(e->arena, VALUE_BOOL);
	if (!((subject->flags | other->flags) & VALUE_TAINTED))
		return result;
	if (test == TEST_CONTAINS) {
		result->when_true = facts_for(e, other, trust_in(e, subject, other));
		result->when_false = facts_union(
			e->arena, facts_for(e, subject, lacking_matches(e, other, false)),
			facts_of_difference(e, other, value_characters(e->arena, subject)));
		/* A path none of whose segments is ".." cannot climb. */
		const struct taints *segments = value_all_taints(e->arena, subject);
		/* What is cut from text that starts with a quote is taken for its inside. */
		flaw_set quoted = lacking_text(e->rules, "unquoted");
		taints_each (taint, segments)
			if (taint->id->name == NAME("[]") && (taint->safe & quoted) == quoted &&
			    is_quote(other->text))
				result->when_false =
					facts_add(e->arena, result->when_false, taint->id->parent,
						  lacking_text(e->rules, "'"));
			else if (text_equal(other->text, "..") && taint->id->parent &&
				 name_has_word(taint->id->name, "split parts"))
				result->when_false =
					facts_add(e->arena, result->when_false, taint->id->parent,
						  lacking_text(e->rules, ".."));
	} else if (test == TEST_PREFIX || test == TEST_WITHIN) {
		result->when_true = facts_for(
			e, subject, starting_with(e, subject, other, test == TEST_WITHIN));
		result->when_false = facts_for(e, subject, not_starting_with(e, subject, other));
	} else if (test == TEST_SUFFIX) {
		result->when_true = facts_of_suffix(e, subject, other);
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
	return facts_union(e->arena, facts,
			   facts_for(e, length, flaws_needing(e->rules, "length")));
}

struct range {
	char low, high;
};

static bool leaves_range(const struct fragment *fragment, const void *context)
{
	const struct range *range = context;
	for (const char *at = fragment->text; *at; at++)
		if (*at < range->low || *at > range->high)
			return true;
	return false;
}

static bool is_character(const struct value *value)
{
	return is_scalar(value) && value->kind == VALUE_TEXT &&
	       isalnum((unsigned char)*value->text) && !value->text[1];
}

/* What is known of one of a text's characters that is on this side of a bound. */
static const struct fact *facts_of_range(struct engine *e, const struct value *character,
					 char bound, bool below)
{
	if (!character->taints || character->taints->items[0].id->name != NAME("[]"))
		return NULL;
	struct range range = {below ? '\0' : bound, below ? bound : '\x7f'};
	return facts_for(e, character, lacking(e->rules, leaves_range, &range));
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
	if (is_character(left) || is_character(right)) {
		const struct value *bound = is_character(right) ? right : left,
				   *character = bound == right ? left : right;
		bool below = less == (bound == right);
		result->when_true = facts_of_range(e, character, *bound->text, below);
		result->when_false = facts_of_range(e, character, *bound->text, !below);
		return result;
	}
	result->when_true = facts_of_length(e, less ? left : right);
	result->when_false = facts_of_length(e, less ? right : left);
	if (sign == NAME(">"))
		result->when_false = facts_union(e->arena, result->when_false,
						 facts_of_no_length(e, left, right));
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
	if (rule->test == TEST_EQUALS) {
		check_comparison(e, subject, other,
				 call_operand(call, &rule->subject).form ?: call->at);
		check_comparison(e, other, subject,
				 call_operand(call, &rule->other).form ?: call->at);
	}
	other = rule->any_of && other ? value_characters(e->arena, other)
				      : with_pattern_flags(e, call, other);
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
		test = e->does->failed_search_is_false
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
