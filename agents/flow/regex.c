/* Which characters a regular expression lets through, which is all that guards need to know. */
#include <ctype.h>

#include "agents/flow/engine.h"
#include "agents/job/words.h"
#include "base/text.h"

#define ASCII 128

struct reading {
	bool matches[ASCII];
	bool negated;       /* holds a class such as [^a-z] or \W */
	struct buf literal; /* the characters that it names outright, in order */
};

static bool in_shorthand(int letter, int c)
{
	bool inside = tolower(letter) == 'd'   ? isdigit(c)
		      : tolower(letter) == 's' ? isspace(c)
					       : isalnum(c) || c == '_';
	return inside != (isupper(letter) != 0);
}

/* Reads one character or escape into `set`, and returns what follows it. */
static const char *read_atom(struct reading *reading, bool *set, const char *at, bool named)
{
	unsigned char c = (unsigned char)*at++;
	if (c == '\\' && *at) {
		c = (unsigned char)*at++;
		for (int i = 0; strchr("dDsSwW", c) && i < ASCII; i++)
			set[i] |= in_shorthand(c, i);
		reading->negated |= c == 'W' || c == 'D';
		if ((c == 'p' || c == 'P') && *at == '{')
			at += strcspn(at, "}");
		if (isalnum(c))
			return at;
	}
	if (c < ASCII)
		set[c] = true;
	if (named)
		buf_add_char(&reading->literal, (char)c);
	return at;
}

static const char *read_class(struct reading *reading, const char *at)
{
	bool set[ASCII] = {0}, negated = *at == '^';
	const char *start = at += negated;
	while (*at && (*at != ']' || at == start)) {
		if (at[0] != '\\' && at[1] == '-' && at[2] && at[2] != ']') {
			for (int c = (unsigned char)at[0]; c <= (unsigned char)at[2] && c < ASCII;
			     c++)
				set[c] = true;
			at += 3;
		} else {
			at = read_atom(reading, set, at, !negated);
		}
	}
	for (int c = 0; c < ASCII; c++)
		reading->matches[c] |= set[c] != negated;
	reading->negated |= negated;
	return at + (*at == ']');
}

static struct reading read_pattern(const char *at)
{
	struct reading reading = {.literal = BUF_INIT(4 * KIB)};
	while (*at) {
		if (*at == '[') {
			at = read_class(&reading, at + 1);
		} else if (*at == '{' || (at[0] == '(' && at[1] == '?')) {
			at += strcspn(at + 1, *at == '{' ? "}" : ":=!>)") + 1;
			at += *at != '\0';
		} else if (strchr(".^$|()*+?", *at)) {
			for (int c = 0; *at == '.' && c < ASCII; c++)
				reading.matches[c] = true;
			buf_add_char(&reading.literal, ' ');
			at++;
		} else {
			at = read_atom(&reading, reading.matches, at, true);
		}
	}
	return reading;
}

/* The flaws with a marker that has a character whose entry in `matches` is `wanted`. */
static flaw_set with_marker(const struct rules *rules, const bool *matches, bool wanted)
{
	flaw_set flaws = 0;
	for (size_t i = 0; i < rules->flaw_count; i++)
		for (const char *at = rules->flaws[i].markers; at && *at; at++)
			if (*at != ' ' && (unsigned char)*at < ASCII &&
			    matches[(unsigned char)*at] == wanted)
				flaws |= rules->flaws[i].bit;
	return flaws;
}

flaw_set regex_admits(const struct rules *rules, const char *pattern, bool from_start, bool to_end)
{
	if (text_starts_with(pattern, "(?") && pattern[2 + strspn(pattern + 2, "imsxu")] == ')')
		pattern = strchr(pattern, ')') + 1;
	from_start |= pattern[0] == '^' || text_starts_with(pattern, "\\A");
	to_end |= text_ends_with(pattern, "$") || text_ends_with(pattern, "\\z") ||
		  text_ends_with(pattern, "\\Z");
	if (!from_start)
		return 0;
	struct reading reading = read_pattern(pattern);
	/* A fixed beginning can settle a URL's host. */
	const char *literal = buf_text(&reading.literal) + strspn(buf_text(&reading.literal), " ");
	flaw_set safe = strchr(literal, '/') && (strchr(literal, '.') || *literal == '/')
				? rules->url_flaws
				: 0;
	buf_release(&reading.literal);
	return safe | (to_end ? with_marker(rules, reading.matches, false) : 0);
}

flaw_set regex_refuses(const struct rules *rules, const char *pattern)
{
	struct reading reading = read_pattern(pattern);
	flaw_set safe = rules_marked(rules, buf_text(&reading.literal));
	buf_release(&reading.literal);
	return safe | (reading.negated ? with_marker(rules, reading.matches, true) : 0);
}
