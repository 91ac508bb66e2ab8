/* What text lacks when a regular expression matches it, and when it does not. */
#include <ctype.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "agents/flow/engine.h"
#include "base/text.h"

#define ASCII 128
#define MAX_PATTERN_BYTES (4 * KIB)
#define MAX_GROUP_DEPTH 40
#define MAX_MATCH_STEPS 10000

DEFINE_CLEANUP(pcre2_code *, pcre2_code_free)
DEFINE_CLEANUP(pcre2_match_data *, pcre2_match_data_free)
DEFINE_CLEANUP(pcre2_match_context *, pcre2_match_context_free)

typedef unsigned __int128 characters;
#define ANY_CHARACTER (~(characters)0)

/* NULL for what PCRE2 cannot read, which then shows nothing. */
static pcre2_code *compile(const char *pattern, size_t len, uint32_t options)
{
	int code = 0;
	size_t offset = 0;
	/* JavaScript and Java write \uXXXX. */
	options |= memmem(pattern, len, "\\u", 2) ? PCRE2_ALT_BSUX : 0;
	return pcre2_compile((PCRE2_SPTR)pattern, len, options, &code, &offset, NULL);
}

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
		if (match(code, probe, 0) < 0)
			return false;
	}
	return true;
}

static flaw_set refused_by(const struct rules *rules, const char *pattern, size_t len,
			   uint32_t options)
{
	CLEANUP(pcre2_code_free) pcre2_code *code = compile(pattern, len, options);
	return code ? lacking(rules, is_always_matched, code) : 0;
}

/* Which characters can occur in a match, and which can follow each. */
struct reading {
	const struct rules *rules;
	const char *at;
	bool lines;               /* ^ and $ match at every line */
	unsigned depth, captures; /* how many groups are open, and how many of them capture */
	characters all, captured, after[ASCII];
	flaw_set refused; /* by a negative lookahead at the start */
};

struct piece {
	characters first, last;
	bool optional;
	bool starts, ends; /* is anchored there */
};

static characters character(int c)
{
	if (c >= ASCII)
		return 0;
	return (characters)1 << tolower(c) | (characters)1 << toupper(c);
}

static characters shorthand(int letter)
{
	characters set = 0;
	for (int c = 0; c < ASCII; c++) {
		bool inside = tolower(letter) == 'd'   ? isdigit(c)
			      : tolower(letter) == 's' ? isspace(c)
			      : tolower(letter) == 'h' ? isxdigit(c)
						       : isalnum(c) || c == '_';
		set |= inside ? character(c) : 0;
	}
	return isupper(letter) ? ~set : set;
}

/* A Unicode property or a POSIX class, by the start of its name. */
static characters named_class(const char *name)
{
	static const char *const words[] = {"L",      "N",     "M",     "al",  "digit",
					    "xdigit", "upper", "lower", "word"};
	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (strncasecmp(name, words[i], strlen(words[i])) == 0)
			return shorthand('w');
	return ANY_CHARACTER;
}

/* Reads one character or escape. Sets *code to the character, or to -1 for a class. */
static characters read_character(struct reading *reading, int *code)
{
	int c = (unsigned char)*reading->at++;
	*code = -1;
	if (c == '\\' && *reading->at) {
		c = (unsigned char)*reading->at++;
		const char *rest = reading->at;
		if (strchr("dDsSwWh", c))
			return shorthand(c);
		if (tolower(c) == 'p') {
			reading->at += *rest == '{' ? strcspn(rest, "}") : 0;
			reading->at += *reading->at != '\0';
			return c == 'p' ? named_class(rest + (*rest == '{')) : ANY_CHARACTER;
		}
		if (c == 'x' || c == 'u') {
			char digits[7] = {0};
			size_t braced = *rest == '{';
			memcpy(digits, rest + braced,
			       strnlen(rest + braced, braced     ? 6
						      : c == 'x' ? 2
								 : 4));
			char *end = NULL;
			c = (int)(strtoul(digits, &end, 16) & 0xffffff);
			reading->at += (size_t)(end - digits) + braced;
			reading->at += braced && *reading->at == '}';
		} else if (isalnum(c)) {
			c = c == 'n' ? '\n' : c == 'r' ? '\r' : c == 't' ? '\t' : ASCII;
		}
	}
	*code = c;
	return character(c);
}

static characters read_class(struct reading *reading)
{
	characters set = 0;
	bool negated = *reading->at == '^';
	const char *start = reading->at += negated;
	while (*reading->at && (*reading->at != ']' || reading->at == start)) {
		const char *close =
			text_starts_with(reading->at, "[:") ? strstr(reading->at, ":]") : NULL;
		if (close) {
			set |= named_class(reading->at + 2);
			reading->at = close + 2;
			continue;
		}
		int low = 0, high = 0;
		set |= read_character(reading, &low);
		if (low < 0 || reading->at[0] != '-' || !reading->at[1] || reading->at[1] == ']')
			continue;
		reading->at++;
		set |= read_character(reading, &high);
		for (int c = low; c < MIN_OF(high, ASCII); c++)
			set |= character(c);
	}
	reading->at += *reading->at == ']';
	return negated ? ~set : set;
}

static void may_follow(struct reading *reading, characters before, characters next)
{
	for (int c = 0; c < ASCII; c++)
		reading->after[c] |= before >> c & 1 ? next : 0;
}

static struct piece read_choice(struct reading *reading);

/* False for what matches no text of its own. */
static bool read_group(struct reading *reading, bool leading, struct piece *piece)
{
	const char *at = reading->at;
	bool looks = at[0] == '?' && at[1] && strchr("=!", at[1 + (at[1] == '<')]);
	if (*at == '?') {
		size_t len = strcspn(at, looks ? "=!" : ":>)");
		reading->lines |= !strpbrk((char[]){at[1], '\0'}, "<P=!") && memchr(at, 'm', len);
		reading->at += len + (at[len] && at[len] != ')');
	}
	const char *body = reading->at;
	struct reading *inner = looks ? xcalloc(1, sizeof(*inner)) : reading;
	if (looks)
		*inner = (struct reading){
			.rules = reading->rules, .at = body, .depth = reading->depth};
	bool captures = *at != '?' || (!looks && (at[1] == '<' || at[1] == 'P'));
	inner->depth++;
	inner->captures += captures;
	*piece = read_choice(inner);
	inner->captures -= captures;
	inner->depth--;
	reading->at = inner->at;
	size_t len = (size_t)(reading->at - body);
	if (looks)
		free(inner);
	if (looks && leading && at[1] == '!' && !reading->depth)
		reading->refused |=
			refused_by(reading->rules, body, len, PCRE2_ANCHORED | PCRE2_DOTALL);
	reading->at += *reading->at == ')';
	return !looks && len;
}

static bool read_atom(struct reading *reading, bool leading, struct piece *piece)
{
	const char *at = reading->at;
	bool starts = text_starts_with(at, "\\A"),
	     ends = text_starts_with(at, "\\z") || text_starts_with(at, "\\Z");
	if (starts || ends || *at == '^' || *at == '$') {
		reading->at += starts || ends ? 2 : 1;
		*piece = (struct piece){.optional = true,
					.starts = starts || (*at == '^' && !reading->lines),
					.ends = ends || (*at == '$' && !reading->lines)};
		return true;
	}
	reading->at += strchr("([.", *at) != NULL;
	if (*at == '(' && reading->depth < MAX_GROUP_DEPTH)
		return read_group(reading, leading, piece);
	int code = 0;
	characters set = *at == '['                 ? read_class(reading)
			 : *at == '.' || *at == '(' ? ANY_CHARACTER
						    : read_character(reading, &code);
	reading->all |= set;
	reading->captured |= reading->captures ? set : 0;
	*piece = (struct piece){.first = set, .last = set};
	return true;
}

static void read_repeats(struct reading *reading, struct piece *piece)
{
	const char *at = reading->at;
	size_t len = *at == '{' ? strspn(at + 1, "0123456789,") : 0;
	if (len ? at[len + 1] != '}' : !*at || !strchr("*+?", *at))
		return;
	if (*at != '?')
		may_follow(reading, piece->last, piece->first);
	if (len ? at[1] == '0' || at[1] == ',' : *at != '+')
		*piece = (struct piece){piece->first, piece->last, .optional = true};
	reading->at += len ? len + 2 : 1;
	reading->at += *reading->at == '?' || *reading->at == '+';
}

static struct piece read_sequence(struct reading *reading)
{
	struct piece whole = {.optional = true};
	while (*reading->at && *reading->at != '|' && (*reading->at != ')' || !reading->depth)) {
		struct piece next;
		if (!read_atom(reading, !whole.first, &next))
			continue;
		read_repeats(reading, &next);
		may_follow(reading, whole.last, next.first);
		whole.starts |= !whole.first && next.starts;
		whole.ends = next.ends;
		whole.first |= whole.optional ? next.first : 0;
		whole.last = next.last | (next.optional ? whole.last : 0);
		whole.optional &= next.optional;
	}
	return whole;
}

static struct piece read_choice(struct reading *reading)
{
	struct piece any = read_sequence(reading);
	while (*reading->at == '|') {
		reading->at++;
		struct piece next = read_sequence(reading);
		any = (struct piece){any.first | next.first, any.last | next.last,
				     any.optional || next.optional, any.starts && next.starts,
				     any.ends && next.ends};
		reading->refused = reading->depth ? reading->refused : 0;
	}
	return any;
}

static bool cannot_occur(const struct fragment *fragment, const void *context)
{
	const struct reading *reading = context;
	characters possible = reading->all;
	for (const unsigned char *at = (const unsigned char *)fragment->text; *at && *at < ASCII;
	     at++) {
		if (!(possible >> *at & 1))
			return true;
		possible = reading->after[*at];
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
	struct reading reading = {.rules = rules, .at = pattern, .lines = mode & REGEX_LINES};
	struct piece whole = read_choice(&reading);
	if (mode & REGEX_CAPTURES) {
		reading.all = reading.captured ? reading.captured : reading.all;
		return lacking(rules, cannot_occur, &reading);
	}
	bool ends = whole.ends || mode & REGEX_TO_END;
	if (!whole.starts && !(mode & REGEX_FROM_START))
		return 0;
	CLEANUP(pcre2_code_free)
	pcre2_code *code = compile(pattern, strlen(pattern), PCRE2_ANCHORED | PCRE2_CASELESS);
	return reading.refused | (ends ? lacking(rules, cannot_occur, &reading) : 0) |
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
