#include "agents/flow/automaton.h"

#include <ctype.h>

#include "base/text.h"

#define MAX_GROUP_DEPTH 40
#define ANY_CHARACTER (~(characters)0)

struct reading {
	struct automaton *automaton;
	const char *at;
	bool lines; /* ^ and $ match at every line */
	/* How many groups are open, and how many of them capture or look around. */
	unsigned depth, captures, looking;
};

struct piece {
	states first, last;
	bool optional;
	bool starts, ends; /* is anchored there */
};

static characters character(int c)
{
	return c < ASCII ? BIT_OF(c) : 0;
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

static void may_follow(struct automaton *automaton, states before, states next)
{
	each_member (state, before) {
		automaton->twice[state] |= automaton->next[state] & next;
		automaton->next[state] |= next;
	}
}

static struct piece add_state(struct reading *reading, characters set)
{
	struct automaton *automaton = reading->automaton;
	if (reading->looking)
		return (struct piece){0};
	automaton->count += automaton->count < MAX_STATES;
	states state = BIT_OF(automaton->count - 1);
	automaton->reads[automaton->count - 1] |= set;
	automaton->captured |= reading->captures ? state : 0;
	return (struct piece){.first = state, .last = state};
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
	bool captures = *at != '?' || (!looks && (at[1] == '<' || at[1] == 'P'));
	reading->depth++;
	reading->captures += captures;
	reading->looking += looks;
	*piece = read_choice(reading);
	reading->looking -= looks;
	reading->captures -= captures;
	reading->depth--;
	size_t len = (size_t)(reading->at - body);
	struct automaton *automaton = reading->automaton;
	if (looks && leading && at[1] == '!' && !reading->depth &&
	    automaton->refusal_count < MAX_REFUSALS) {
		automaton->refusals[automaton->refusal_count].text = body;
		automaton->refusals[automaton->refusal_count++].len = len;
	}
	reading->at += *reading->at == ')';
	return !looks && len;
}

static bool read_atom(struct reading *reading, bool leading, struct piece *piece)
{
	const char *at = reading->at;
	bool starts = text_starts_with(at, "\\A"),
	     ends = text_starts_with(at, "\\z") || text_starts_with(at, "\\Z");
	if (text_starts_with(at, "\\b") || text_starts_with(at, "\\B")) {
		reading->at += 2;
		return false;
	}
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
	*piece = add_state(reading, set);
	return true;
}

/* `from` is the first state of the piece. */
static void read_repeats(struct reading *reading, struct piece *piece, unsigned from)
{
	const char *at = reading->at;
	size_t len = *at == '{' ? strspn(at + 1, "0123456789,") : 0;
	if (len ? at[len + 1] != '}' : !*at || !strchr("*+?", *at))
		return;
	if (*at != '?')
		may_follow(reading->automaton, piece->last, piece->first);
	bool endless = len ? at[len] == ',' : *at != '?';
	for (unsigned state = from; endless && state < reading->automaton->count; state++)
		reading->automaton->repeated |= BIT_OF(state);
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
		unsigned from = reading->automaton->count;
		if (!read_atom(reading, !whole.first, &next))
			continue;
		read_repeats(reading, &next, from);
		may_follow(reading->automaton, whole.last, next.first);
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
		if (!reading->depth)
			reading->automaton->refusal_count = 0;
	}
	return any;
}

void automaton_read(struct automaton *automaton, const char *pattern, bool lines)
{
	*automaton = (struct automaton){.count = 1};
	struct piece whole = read_choice(
		&(struct reading){.automaton = automaton, .at = pattern, .lines = lines});
	automaton->next[0] = whole.first;
	automaton->starts = whole.starts;
	automaton->ends = whole.ends;
}

pcre2_code *pattern_compile(const char *pattern, size_t len, uint32_t options)
{
	int code = 0;
	size_t offset = 0;
	/* JavaScript and Java write \uXXXX. */
	options |= memmem(pattern, len, "\\u", 2) ? PCRE2_ALT_BSUX : 0;
	return pcre2_compile((PCRE2_SPTR)pattern, len, options, &code, &offset, NULL);
}
