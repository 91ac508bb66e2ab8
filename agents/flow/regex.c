/* What text lacks when a regular expression matches it and when it does not, and whether the
 * matching can be slow. */
#include <ctype.h>

#include "agents/flow/automaton.h"
#include "agents/flow/backtracking.h"
#include "agents/flow/guard.h"
#include "agents/flow/sink.h"
#include "base/text.h"

#define MAX_MATCH_STEPS 10000

static int match(const pcre2_code *code, const char *text, uint32_t options)
{
	CLEANUP(pcre2_match_data_free) pcre2_match_data *data = pcre2_match_data_create(1, NULL);
	CLEANUP(pcre2_match_context_free)
	pcre2_match_context *limits = pcre2_match_context_create(NULL);
	pcre2_set_match_limit(limits, MAX_MATCH_STEPS);
	return pcre2_match(code, (PCRE2_SPTR)text, strlen(text), 0, options, data, limits);
}

/* Tries the fragment in several surroundings, so that it is not they that match. */
static bool is_always_matched(const struct fragment *fragment, const void *code)
{
	static const char *const fillers[] = {"", "0", "q"};
	for (size_t i = 0; i < (fragment->is_name ? 1 : COUNT_OF(fillers)); i++) {
		auto_free char *probe = xformat("%s%s%s", fragment->at_start ? "" : fillers[i],
						fragment->text, fillers[i]);
		/* A pattern such as `\s*` matches everywhere, and takes nothing out. */
		if (match(code, probe, PCRE2_NOTEMPTY) < 0)
			return false;
	}
	return true;
}

static flaw_set refused_by(const struct rules *rules, const char *pattern, size_t len,
			   uint32_t options)
{
	CLEANUP(pcre2_code_free) pcre2_code *code = pattern_compile(pattern, len, options);
	return code ? lacking(rules, is_always_matched, code) : 0;
}

/* Which characters can occur in a match, and which can follow each, in either case. */
struct spelling {
	characters all, after[ASCII];
};

static characters read_by(const struct automaton *automaton, states some)
{
	characters set = 0;
	each_member (state, some)
		each_member (c, automaton->reads[state] & ~set)
			set |= BIT_OF(tolower((int)c)) | BIT_OF(toupper((int)c));
	return set;
}

static struct spelling spelling_of(const struct automaton *automaton, bool captures)
{
	struct spelling spelling = {.all = read_by(automaton, captures && automaton->captured
								      ? automaton->captured
								      : ~(states)0)};
	for (unsigned state = 1; state < automaton->count; state++) {
		characters next = read_by(automaton, automaton->next[state]);
		each_member (c, read_by(automaton, BIT_OF(state)))
			spelling.after[c] |= next;
	}
	return spelling;
}

static bool cannot_occur(const struct fragment *fragment, const void *context)
{
	const struct spelling *spelling = context;
	characters possible = spelling->all;
	for (const unsigned char *at = (const unsigned char *)fragment->text; *at && *at < ASCII;
	     at++) {
		if (!(possible >> *at & 1))
			return true;
		possible = spelling->after[*at];
	}
	return false;
}

static bool cannot_start(const struct fragment *fragment, const void *code)
{
	return fragment->at_start &&
	       match(code, fragment->text, PCRE2_PARTIAL_HARD) == PCRE2_ERROR_NOMATCH;
}

/* Whether the pattern spells out the end of a URL's host, or starts a path of this site. */
static bool spells_host(const char *pattern, bool ends)
{
	auto_buf struct buf plain = BUF_INIT(MAX_PATTERN_BYTES);
	for (const char *at = pattern; *at; at++)
		if (*at != '\\' || at[1] != '/')
			buf_add_char(&plain, *at);
	const char *text = buf_text(&plain), *host = strstr(text, "//");
	text += text_starts_with(text, "\\A") ? 2 : *text == '^';
	if (text[0] == '/' && isalnum((unsigned char)text[1]))
		return true;
	bool named = false, in_class = false;
	for (const char *at = host ? host + 2 : text; *at; at++) {
		if (*at == '/' && !in_class)
			return named;
		/* Any text at all could end the host early, unless it is a host that is matched. */
		if (host && (text_starts_with(at, ".*") || text_starts_with(at, ".+") ||
			     text_starts_with(at, "\\S") || (*at == '/' && at[-1] != '^')))
			return false;
		named |= !in_class &&
			 ((*at == '.' && isalpha((unsigned char)at[1 + (at[1] == '(')])) ||
			  text_starts_with(at, "localhost"));
		in_class = *at == '[' || (in_class && *at != ']');
		at += *at == '\\' && at[1] && at[1] != '.';
	}
	return named && ends;
}

static flaw_set admitted_by(const struct rules *rules, const char *pattern, unsigned mode)
{
	struct automaton whole;
	automaton_read(&whole, pattern, mode & REGEX_LINES);
	struct spelling spelling = spelling_of(&whole, mode & REGEX_CAPTURES);
	if (mode & REGEX_CAPTURES)
		return lacking(rules, cannot_occur, &spelling);
	bool ends = whole.ends || mode & REGEX_TO_END;
	if (!whole.starts && !(mode & REGEX_FROM_START))
		return 0;
	CLEANUP(pcre2_code_free)
	pcre2_code *code =
		pattern_compile(pattern, strlen(pattern), PCRE2_ANCHORED | PCRE2_CASELESS);
	flaw_set refused = 0;
	for (size_t i = 0; i < whole.refusal_count; i++)
		refused |= refused_by(rules, whole.refusals[i].text, whole.refusals[i].len,
				      PCRE2_ANCHORED | PCRE2_DOTALL);
	return refused | (ends ? lacking(rules, cannot_occur, &spelling) : 0) |
	       (code ? lacking(rules, cannot_start, code) : 0) |
	       (spells_host(pattern, ends) ? rules->url_flaws : 0);
}

flaw_set regex_shows(struct rules *rules, const char *pattern, unsigned mode)
{
	if (strlen(pattern) > MAX_PATTERN_BYTES)
		return 0;
	const uintptr_t key[] = {(uintptr_t)name_of(pattern), mode};
	struct map_entry *known = map_insert(&rules->regexes, key, sizeof(key));
	if (!known->value) {
		flaw_set *shown = known->value = arena_alloc(&rules->arena, sizeof(*shown));
		*shown =
			mode & REGEX_MATCHES
				? admitted_by(rules, pattern, mode)
				: refused_by(rules, pattern, strlen(pattern),
					     (mode & REGEX_FROM_START ? PCRE2_ANCHORED : 0) |
						     (mode & REGEX_TO_END ? PCRE2_ENDANCHORED : 0));
	}
	return *(flaw_set *)known->value;
}

static const struct slow_input *slow_input_of(struct rules *rules, const char *pattern,
					      unsigned mode, bool exponential)
{
	/* The complement keeps these apart from what regex_shows stores. */
	const uintptr_t key[] = {(uintptr_t)name_of(pattern), ~(uintptr_t)mode, exponential};
	struct map_entry *known = map_insert(&rules->regexes, key, sizeof(key));
	if (!known->value)
		known->value =
			(void *)slow_input_for(&rules->arena, pattern, mode & REGEX_FROM_START,
					       mode & REGEX_TO_END, exponential)
				?: rules;
	return known->value == rules ? NULL : known->value;
}

void check_pattern(struct engine *e, struct hit hit, const struct call *call)
{
	const struct value *pattern = call_operand(call, &hit.rule->other).value;
	bool alone = hit.rule->kind == RULE_UNSAFE;
	const struct taints *taints = alone ? NULL : call_taints(e, call, &hit.rule->subject);
	unsigned mode = hit.rule->test >= TEST_PATTERN ? pattern_mode(hit.rule->test) : 0;
	const char *text = pattern && (alone || taints) ? pattern_text(e, pattern, &mode) : NULL;
	if (!text || strchr(text, TEXT_HOLE))
		return;
	hit.slow_input = slow_input_of(e->rules, text, mode, true);
	if (!hit.slow_input && !alone)
		hit.slow_input = slow_input_of(e->rules, text, mode, false);
	bool exponential = hit.slow_input && hit.slow_input->exponential;
	if (alone && exponential)
		add_hit(e, hit);
	/* A parameter's way to a fast pattern is noted, to tell when a change makes it slow. An
	 * exponential one is reported where it is written, and slow restarts are too common. */
	taints = exponential || (hit.slow_input && hit.slow_input->by_restarts)
			 ? taints_without(e->arena, taints, FROM_PARAMETER)
			 : taints;
	add_hits(e, hit, taints_mark(e->arena, taints, hit.slow_input ? 0 : hit.flaw->bit, 0, 0), 0,
		 0);
}
