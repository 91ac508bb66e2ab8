#include "agents/security/lost/purpose.h"

#include <ctype.h>

#include "agents/code/mentions.h"
#include "agents/job/words.h"
#include "agents/security/lost/escapes.h"
#include "agents/web/guards.h"
#include "base/text.h"

#define MAX_NAME_BYTES 60
#define MAX_COMMENT_LINES 12
#define MAX_CHECK_LINES 12
#define MAX_SAFEGUARD_LINES 120
#define MAX_DEPTH 2
#define ESCAPED_DOTS "\\.\\."
#define SAFEGUARD_WORDS PROTECTING_WORDS " unsafe within inside"
#define CLEANING_WORDS "safe secure sanitize sanitise sanitized"
#define PREVENTING_WORDS                                                                           \
	"prevent prevents preventing prevention avoid avoids protect protects protection against " \
	"guard guards block blocks blocked reject rejects refuse mitigate mitigates mitigation "   \
	"defense defence stop detect detected attempt ensure check security disallow sanitize "    \
	"fix "                                                                                     \
	"escape validate allowed enforce"
#define NARROWING_WORDS CLEANING_WORDS " basename base clean intval absint parse-int"
#define VALIDATING_WORDS "valid validate check verify allowed unsafe invalid"
#define MEMBERSHIP_WORDS "in includes include contains"
#define MAX_ESCAPER_LINES 15
#define MAX_HELPER_LINES 40
#define DOUBTING_WORDS "todo fixme xxx nosec nolint noqa"
#define TESTING_WORDS "if unless return elif elsif"
#define STRIPPING_WORDS "replace sub gsub strip lstrip tr"
/* What asks only whether there is a value, or of which type. */
#define IDLE_WORDS                                                                            \
	"typeof instanceof isinstance is-a is-array is-string empty blank nil null none len " \
	"length size isset exists err error"

static bool names_safeguard(const struct flaw *flaw, const char *name)
{
	return name_has_word(name, flaw->safeguard_names) ||
	       (name_has_word(name, flaw->safeguard_of) && name_has_word(name, PROTECTING_WORDS));
}

bool name_may_protect(const struct rules *rules, const char *name)
{
	flaws_each (flaw, rules)
		if (name_has_word(name, flaw->safeguard_names))
			return true;
	return name_has_word(name, SAFEGUARD_WORDS);
}

bool line_may_protect(const struct rules *rules, const char *line)
{
	if (strstr(line, ESCAPED_DOTS) || name_may_protect(rules, line) ||
	    name_has_word(line, CHECKING_WORDS
			  " htmlspecialchars htmlentities strip-tags html-encode quote"))
		return true;
	bool tests = text_has_word(line, TESTING_WORDS);
	if (tests && name_has_word(line, "match matches test numeric digit starts-with startswith "
					 "start-with has-prefix in-array"))
		return true;
	flaws_each (flaw, rules)
		if (name_has_word(line, flaw->safeguard_attacks) ||
		    (tests && name_has_word(line, flaw->safeguard_values)) ||
		    text_has_word(line, flaw->safeguard_texts) ||
		    text_has_word(line, flaw->safeguard_settings))
			return true;
	return false;
}

bool line_may_endanger(const struct rules *rules, const char *line)
{
	flaws_each (flaw, rules)
		if (name_has_word(line, flaw->safeguard_takers))
			return true;
	return false;
}

struct word_search {
	const char *words;
	bool found;
};

static bool note_word(const struct form *form, void *context)
{
	struct word_search *search = context;
	const char *name = form->kind == FORM_TEXT && !strchr(form->name, ' ') ? form->name
			   : form->kind == FORM_FUNCTION                       ? form->name
									       : name_at(form);
	search->found = search->found || name_has_word(name, search->words);
	return !search->found;
}

static bool has_word(const struct form *form, const char *words)
{
	struct word_search search = {.words = words};
	if (words)
		form_walk(form, note_word, &search);
	return search.found;
}

static bool is_beside(const struct flaw *flaw, const struct measure *measure)
{
	return has_word(measure->function, flaw->safeguard_beside);
}

/* Several flaws have a safeguard of an address, so the code around it decides. */
static struct purpose by_name(const struct rules *rules, const struct measure *measure)
{
	struct purpose best = {0};
	int best_score = 0;
	const char *owner = name_at(form_object(form_callee(measure->at)));
	/* A name as general as `sanitize` says less than its package's does. */
	if (!owner && name_has_word(measure->name, CLEANING_WORDS))
		vec_each (import, source_imports(measure->source))
			owner = text_equal(import->local, measure->name) ? path_name(import->module)
									 : owner;
	flaws_each (flaw, rules) {
		bool is_named = name_has_word(measure->name, flaw->safeguard_names) ||
				name_has_word(owner, flaw->safeguard_names);
		if (!is_named && !names_safeguard(flaw, measure->name) &&
		    !(name_has_word(owner, CLEANING_WORDS) && names_safeguard(flaw, owner) &&
		      name_has_word(measure->name, CLEANING_WORDS)))
			continue;
		int score = 1 + is_named + 2 * is_beside(flaw, measure);
		if (score > best_score)
			best = (struct purpose){CLUE_NAME, flaw, measure->name};
		best_score = MAX_OF(score, best_score);
	}
	return best;
}

static const char *plain_text(const struct form *text)
{
	return strstr(text->name, ESCAPED_DOTS) ? NAME("..") : text->name;
}

static bool is_among(const struct form *text, const void *words)
{
	return words_contain(words, plain_text(text));
}

/* A text counts only where it is tested for or taken out; a setting, wherever it is passed. */
static struct purpose by_text(const struct rules *rules, const struct measure *measure)
{
	bool is_looked_for = measure->source->view->tree == TREE_HEAD ||
			     measure->name == NAME("==") ||
			     (measure->check && measure->check->kind != FORM_CALL) ||
			     name_has_word(measure->name, STRIPPING_WORDS);
	flaws_each (flaw, rules) {
		const struct form *text = flaw->safeguard_texts && is_looked_for
						  ? measure_find_text(measure, is_among,
								      flaw->safeguard_texts)
						  : NULL,
				  *setting = flaw->safeguard_settings
						     ? measure_find_text(measure, is_among,
									 flaw->safeguard_settings)
						     : NULL;
		if (text)
			return (struct purpose){CLUE_TEXT, flaw, plain_text(text)};
		/* A mere sign may mean anything. */
		if (setting && (strlen(setting->name) > 2 || is_beside(flaw, measure)))
			return (struct purpose){CLUE_SETTING, flaw, setting->name};
	}
	return (struct purpose){0};
}

static bool is_word(const struct form *text, const void *context)
{
	return text->kind == FORM_TEXT && isalpha((unsigned char)text->name[*text->name == '/']);
}

static bool is_short(const struct form *form)
{
	return form->end_line - form->line <= MAX_CHECK_LINES;
}

static bool has_operand(const struct measure *measure, const char *words)
{
	const struct form *callee = form_callee(measure->at);
	form_each (operand, measure->at)
		if (operand->kind != FORM_FUNCTION &&
		    has_word(operand == callee ? form_object(callee) : operand, words))
			return true;
	return false;
}

bool is_taker(const struct flaw *flaw, const struct form *call)
{
	if (!call || call->kind != FORM_CALL || !final_name(call))
		return false;
	auto_free char *name =
		xformat("%s %s", name_at(form_object(form_callee(call))) ?: "", final_name(call));
	return name_has_word(name, flaw->safeguard_takers);
}

struct taking {
	const struct flaw *flaw;
	const struct measure *measure;
	const char *subject;
	bool found;
};

static bool note_taker(const struct form *form, void *context)
{
	struct taking *taking = context;
	bool is_later = form->start >= (taking->measure->check ?: taking->measure->at)->end;
	if (is_later && is_taker(taking->flaw, form))
		form_each_item (argument, form)
			taking->found |= !taking->subject || (argument->kind == FORM_NAME &&
							      argument->name == taking->subject);
	return !taking->found && form->end >= taking->measure->at->end;
}

/* Whether its result, or later the variable that it looks at, goes where the flaw would be. */
static bool feeds_taker(const struct flaw *flaw, const struct measure *measure)
{
	struct taking taking = {flaw, measure, measure_subject(measure->at),
				is_taker(flaw, measure->taker)};
	if (flaw->safeguard_takers && taking.subject && measure->check)
		form_walk(measure->function, note_taker, &taking);
	return taking.found;
}

struct purpose purpose_by_surroundings(const struct rules *rules, const struct measure *measure)
{
	flaws_each (flaw, rules) {
		struct taking taking = {.flaw = flaw, .measure = measure};
		if (flaw->safeguard_takers && measure->function->kind == FORM_FUNCTION &&
		    name_has_word(measure->name, "sanitize sanitise") &&
		    !names_escaper(measure->name, NULL))
			form_walk(measure->function, note_taker, &taking);
		if (taking.found)
			return (struct purpose){CLUE_SHAPE, flaw, measure->name};
	}
	return (struct purpose){0};
}

static bool is_web_scheme(const struct form *text, const void *context)
{
	return text_starts_with(text->name + strspn(text->name, "/#~^\\A(?:"), "http");
}

/* As `if (!url.startsWith("https://")) throw` does. */
static bool demands_web_address(const struct measure *measure)
{
	return measure->is_demanded && measure_find_text(measure, is_web_scheme, NULL);
}

/* A test for one word, such as "/api", chooses among ways to go on. */
static bool tests_with(const struct measure *measure, const char *words)
{
	return measure->is_tested && is_short(form_then(measure->check)) &&
	       name_has_word(measure->name, words) &&
	       (name_has_word(measure->name, MEMBERSHIP_WORDS) || demands_web_address(measure) ||
		!measure_find_text(measure, is_word, NULL));
}

bool measure_narrows_value(const struct measure *measure)
{
	return measure->at->kind == FORM_CALL &&
	       !name_has_word(measure->name, IDLE_WORDS " login auth user") &&
	       (name_has_word(measure->name, NARROWING_WORDS) ||
		(measure->check && name_has_word(measure->name, VALIDATING_WORDS)) ||
		tests_with(measure, MEMBERSHIP_WORDS
			   " match matches fullmatch test numeric digit isdigit isalnum ctype"));
}

/* A test of a path's prefix, or of whether a list holds the column to sort by. */
static struct purpose by_shape(const struct rules *rules, const struct measure *measure)
{
	bool cleans = name_has_word(measure->name, CLEANING_WORDS);
	flaws_each (flaw, rules) {
		bool fits = cleans || tests_with(measure, flaw->safeguard_tests);
		if ((fits &&
		     (has_operand(measure, flaw->safeguard_values) ||
		      (demands_web_address(measure) &&
		       name_has_word("scheme", flaw->safeguard_values))) &&
		     is_beside(flaw, measure)) ||
		    ((fits || measure_narrows_value(measure)) && feeds_taker(flaw, measure)))
			return (struct purpose){CLUE_SHAPE, flaw, measure->name};
	}
	return (struct purpose){0};
}

/* As in `name = escape(name)`. Where an escaped value is handed on, escapes.c can tell more. */
static struct purpose by_escaping(const struct rules *rules, const struct measure *measure)
{
	bool counts = measure->source->view->tree == TREE_HEAD ||
		      measure->at->kind == FORM_FUNCTION ||
		      (measure->check && measure->check->kind == FORM_ASSIGN);
	return counts && names_escaper(measure->name,
				       name_at(form_object(form_callee(measure->at))))
		       ? (struct purpose){CLUE_NAME, rules_flaw(rules, "xss"), measure->name}
		       : (struct purpose){0};
}

static bool is_comment(const char *line)
{
	line += strspn(line, " \t");
	return *line == '#' || *line == '*' || text_starts_with(line, "//") ||
	       text_starts_with(line, "/*");
}

static const char *line_start(const char *code, const char *at)
{
	const char *newline = memrchr(code, '\n', (size_t)(at - code));
	return newline ? newline + 1 : code;
}

/* The attack that the comment above a form, or its own lines up to `end`, say that it prevents. */
static const struct flaw *attack_named(const struct rules *rules, const struct source *source,
				       const struct form *form, uint32_t end)
{
	const char *code = source->code, *at = line_start(code, code + form->start);
	for (int i = 0; i < MAX_COMMENT_LINES && at > code && is_comment(line_start(code, at - 1));
	     i++)
		at = line_start(code, at - 1);
	const struct flaw *named = NULL;
	bool prevents = false;
	for (size_t len; at < code + end && *at; at += len + (at[len] != '\0')) {
		len = strcspn(at, "\n");
		auto_free char *line = xmemdup(at, len);
		if (name_has_word(line, DOUBTING_WORDS))
			return NULL;
		prevents |= name_has_word(line, PREVENTING_WORDS " throw raise error");
		flaws_each (flaw, rules)
			named = !named && name_has_word(line, flaw->safeguard_attacks) ? flaw
										       : named;
	}
	return prevents ? named : NULL;
}

static bool tells_of_refusal(const struct measure *measure)
{
	return measure->statement->kind == FORM_THROW ||
	       name_has_word(measure->name, "log warn warning error errorf debug info exception");
}

static struct purpose by_remark(const struct rules *rules, const struct measure *measure)
{
	const struct form *whole = measure->check ?: measure->statement;
	if (tells_of_refusal(measure) || (!measure->is_tested && !is_short(whole)))
		return (struct purpose){0};
	const struct flaw *flaw = attack_named(rules, measure->source, whole,
					       is_short(whole) ? whole->end : measure->at->end);
	return (struct purpose){flaw ? CLUE_REMARK : CLUE_NONE, flaw, measure->name};
}

struct purpose purpose_in_sight(const struct rules *rules, const struct measure *measure)
{
	static struct purpose (*const ways[])(const struct rules *, const struct measure *) = {
		by_name, by_text, by_shape, by_escaping, by_remark};
	struct purpose purpose = {0};
	for (size_t i = 0; i < COUNT_OF(ways) && !purpose.clue; i++)
		purpose =
			strlen(measure->name) <= MAX_NAME_BYTES ? ways[i](rules, measure) : purpose;
	return purpose;
}

static const struct flaw *flaw_of_callee(const struct rules *rules, const struct measure *measure,
					 unsigned depth);

static const struct flaw *flaw_of_function(const struct rules *rules, struct source *source,
					   const struct form *function, unsigned depth)
{
	if (function->kind != FORM_FUNCTION ||
	    function->end_line - function->line > MAX_SAFEGUARD_LINES)
		return NULL;
	const struct flaw *flaw = attack_named(rules, source, function, function->end);
	auto_vec measures parts = {0};
	measures_of_function(source, function, &parts);
	vec_each (part, &parts)
		flaw = flaw ?: purpose_in_sight(rules, part).flaw;
	vec_each (part, &parts)
		if (!flaw && function->end_line - function->line <= MAX_ESCAPER_LINES &&
		    part->statement->kind != FORM_CALL &&
		    names_escaper(part->name, name_at(form_object(form_callee(part->at)))))
			flaw = rules_flaw(rules, "xss");
	vec_each (part, &parts)
		if (!flaw && depth < MAX_DEPTH && part->check &&
		    name_has_word(part->name, CHECKING_WORDS))
			flaw = flaw_of_callee(rules, part, depth + 1);
	return flaw;
}

static const struct flaw *flaw_of_callee(const struct rules *rules, const struct measure *measure,
					 unsigned depth)
{
	struct definition callee = measure->at->kind == FORM_CALL
					   ? find_definition_named(measure->source, measure->name)
					   : (struct definition){0};
	/* A long function that is not named as a check does much else. */
	if (!callee.form || (!name_has_word(measure->name, CHECKING_WORDS) &&
			     callee.form->end_line - callee.form->line > MAX_HELPER_LINES))
		return NULL;
	return flaw_of_function(rules, callee.source, callee.form, depth);
}

struct purpose purpose_of_callee(const struct rules *rules, const struct measure *measure)
{
	const struct flaw *flaw = flaw_of_callee(rules, measure, 1);
	return (struct purpose){flaw ? CLUE_DEFINITION : CLUE_NONE, flaw, measure->name};
}

static bool is_not_empty(const struct form *text, const void *context)
{
	return *text->name;
}

struct purpose purpose_as_part(const struct rules *rules, const struct measure *measure)
{
	const struct form *function = measure->function;
	bool has_text = measure_find_text(measure, is_not_empty, NULL),
	     compares = measure->name == NAME("==") && form_left(measure->at)->kind > FORM_NULL &&
			form_right(measure->at)->kind > FORM_NULL,
	     works = measure->is_tested ? has_text || compares ||
						  name_has_word(measure->name, "is has match test")
					: has_text && name_has_word(measure->name, STRIPPING_WORDS);
	if (!works || function->kind != FORM_FUNCTION ||
	    !name_may_protect(rules, measure->function_name) || has_word(measure->at, IDLE_WORDS))
		return (struct purpose){0};
	struct measure whole = {.source = measure->source,
				.at = function,
				.function = function,
				.name = measure->function_name};
	/* A function that checks many things, such as a form, is no safeguard as a whole. */
	const struct flaw *flaw =
		name_has_word(measure->function_name, SAFEGUARD_WORDS)
			? flaw_of_function(rules, measure->source, function, MAX_DEPTH)
			: NULL;
	flaw = flaw ?: by_name(rules, &whole).flaw;
	if (!flaw && name_has_word(measure->function_name, "html xml"))
		flaw = by_escaping(rules, &whole).flaw;
	return (struct purpose){flaw ? CLUE_PART : CLUE_NONE, flaw, measure->function_name};
}
