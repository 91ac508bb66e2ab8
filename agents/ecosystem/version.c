#include "agents/ecosystem/version.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>
#include <strings.h>

#include "base/cleanup.h"

enum rank {
	DEVELOPMENT,
	PRERELEASE,
	SUFFIX,
	END,
	POSTRELEASE,
	NUMBER
};

struct part {
	enum rank rank;
	const char *text;
	size_t len;
};

static enum rank rank_word(const char *word, size_t len)
{
	static const struct {
		const char *word;
		enum rank rank;
	} words[] = {{"dev", DEVELOPMENT}, {"final", END},        {"ga", END},
		     {"release", END},     {"post", POSTRELEASE}, {"sp", POSTRELEASE},
		     {"p", POSTRELEASE},   {"pl", POSTRELEASE},   {"patch", POSTRELEASE}};
	for (size_t i = 0; i < COUNT_OF(words); i++)
		if (strlen(words[i].word) == len && strncasecmp(words[i].word, word, len) == 0)
			return words[i].rank;
	return PRERELEASE;
}

/* Takes the next number or word. What follows a "+" is about the build, and does not count. */
static struct part take_part(const char **cursor, bool semantic, bool *in_suffix)
{
	const char *at = *cursor;
	if (semantic && *at == '-' && !*in_suffix) {
		*in_suffix = true;
		++*cursor;
		return (struct part){SUFFIX, "", 0};
	}
	while (*at && *at != '+' && !isalnum((unsigned char)*at))
		at++;
	if (!*at || *at == '+')
		return (struct part){END, "", 0};
	bool is_number = isdigit((unsigned char)*at);
	const char *end = at;
	while (is_number ? isdigit((unsigned char)*end) : isalpha((unsigned char)*end))
		end++;
	*cursor = end;
	at += is_number ? strspn(at, "0") : 0;
	size_t len = (size_t)(end - at);
	return (struct part){is_number  ? NUMBER
			     : semantic ? POSTRELEASE
					: rank_word(at, len),
			     at, len};
}

static bool is_zero(struct part part)
{
	return part.rank == NUMBER && part.len == 0;
}

static int compare_parts(struct part x, struct part y, bool in_suffixes)
{
	/* In a semantic suffix, more parts and words come later. */
	if (x.rank != y.rank && in_suffixes && x.rank != END && y.rank != END)
		return x.rank == NUMBER ? -1 : 1;
	if (x.rank != y.rank)
		return (int)x.rank - (int)y.rank;
	if (x.rank == END)
		return 0;
	int by_length = (x.len > y.len) - (x.len < y.len);
	int by_text = strncasecmp(x.text, y.text, MIN_OF(x.len, y.len));
	return x.rank == NUMBER ? (by_length ? by_length : by_text)
				: (by_text ? by_text : by_length);
}

static int compare(const char *a, const char *b, bool semantic)
{
	bool a_suffix = false, b_suffix = false;
	a += *a == 'v';
	b += *b == 'v';
	for (;;) {
		struct part x = take_part(&a, semantic, &a_suffix),
			    y = take_part(&b, semantic, &b_suffix);
		bool in_suffixes = a_suffix && b_suffix;
		/* Zeros that only one side spells out mean nothing. */
		while (!in_suffixes && is_zero(x) && y.rank != NUMBER)
			x = take_part(&a, semantic, &a_suffix);
		while (!in_suffixes && is_zero(y) && x.rank != NUMBER)
			y = take_part(&b, semantic, &b_suffix);
		int order = compare_parts(x, y, in_suffixes);
		if (order != 0 || x.rank == END)
			return order;
	}
}

int version_compare_semantic(const char *a, const char *b)
{
	return compare(a, b, true);
}

int version_compare_dotted(const char *a, const char *b)
{
	return compare(a, b, false);
}
