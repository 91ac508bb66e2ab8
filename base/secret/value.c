#include "base/secret/value.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/cleanup.h"

#define WORD_LETTERS 4

static bool starts_with(struct slice text, size_t at, const char *word)
{
	size_t len = strlen(word);
	return len <= text.len - at && strncasecmp(text.data + at, word, len) == 0;
}

bool slice_mentions(struct slice text, const char *const *words)
{
	for (; *words; words++)
		for (size_t at = 0; at < text.len; at++)
			if (tolower((unsigned char)text.data[at]) == **words &&
			    starts_with(text, at, *words))
				return true;
	return false;
}

bool slice_is_one_of(struct slice text, const char *const *words)
{
	for (; text.len && *words; words++)
		if (tolower((unsigned char)*text.data) == **words && strlen(*words) == text.len &&
		    starts_with(text, 0, *words))
			return true;
	return false;
}

bool value_is_placeholder(struct slice value)
{
	static const char *const words[] = {
		"example",  "sample",    "dummy",     "fake",    "mock",     "placeholder",
		"changeme", "change_me", "change-me", "replace", "redacted", "insecure",
		"invalid",  "your",      "test",      "xxxxx",   "*****",    "...",
		"deadbeef", "foobar",    "notreal",   "s3cr3t",  "s3cret",   "passw",
		"p@ssw",    "secret",    "qwerty",    NULL};
	size_t predictable = 0;
	for (size_t at = 1; at < value.len; at++) {
		int step = value.data[at] - value.data[at - 1];
		int stride = at > 1 ? value.data[at] - value.data[at - 2] : -1;
		/* "aaaa" and "1234", and "a1b2c3" when the character before strode too. */
		bool interleaved = at > 2 && (stride == 0 || stride == 1) &&
				   value.data[at - 1] - value.data[at - 3] == stride;
		predictable += step == 0 || step == 1 || interleaved;
	}
	/* A long random value spells a short word too often for all of it to count. */
	struct slice start = {value.data, MIN_OF(value.len, 100)};
	return predictable * 2 >= value.len || slice_mentions(start, words);
}

bool value_is_reference(struct slice value)
{
	static const char *const starts[] = {
		"$",      "%",    "<",    "[",      "{",       "(",    "/",    "./",
		"../",    "~/",   "@",    "!",      "#",       "&",    "*",    "arn:",
		"vault:", "env:", "enc[", "enc(",   "pk_",     "pk.",  "sha1", "sha2",
		"sha3",   "sha5", "md5",  "pbkdf2", "scrypt:", "ssh-", "urn:", NULL};
	static const char *const parts[] = {"${", "{{",  "#{", "%s", "%(",
					    "$(", "://", "::", "\\", NULL};
	for (const char *const *start = starts; *start; start++)
		if (starts_with(value, 0, *start))
			return true;
	bool is_chain_address = value.len == 42 && starts_with(value, 0, "0x");
	return is_chain_address || slice_mentions(value, parts);
}

int value_classes(struct slice value)
{
	unsigned seen = 0;
	for (size_t at = 0; at < value.len; at++) {
		unsigned char c = (unsigned char)value.data[at];
		seen |= islower(c) ? 1 : isupper(c) ? 2 : isdigit(c) ? 4 : 8;
	}
	return __builtin_popcount(seen);
}

bool value_has_digit(struct slice value)
{
	for (size_t at = 0; at < value.len; at++)
		if (isdigit((unsigned char)value.data[at]))
			return true;
	return false;
}

/* The length of the run of letters at `at` that could be one word of an identifier. */
static size_t word_length(struct slice value, size_t at)
{
	const unsigned char *text = (const unsigned char *)value.data;
	size_t end = at + 1;
	bool capitals = end < value.len && isupper(text[at]) && isupper(text[end]);
	while (isalpha(text[at]) && end < value.len &&
	       (capitals ? isupper(text[end]) : islower(text[end])))
		end++;
	return end - at;
}

static bool is_pronounceable(const char *word, size_t len)
{
	size_t vowels = 0, consonants_in_a_row = 0;
	for (size_t at = 0; at < len; at++) {
		bool is_vowel = strchr("aeiouy", tolower((unsigned char)word[at]));
		vowels += is_vowel;
		consonants_in_a_row = is_vowel ? 0 : consonants_in_a_row + 1;
		if (consonants_in_a_row > 4)
			return false;
	}
	return len >= WORD_LETTERS && vowels * 5 >= len;
}

bool value_looks_random(struct slice value)
{
	bool seen[256] = {0}, has_digit = value_has_digit(value), has_letter = false;
	size_t distinct = 0, in_words = 0, separators = 0;
	for (size_t at = 0; at < value.len; at++) {
		unsigned char c = (unsigned char)value.data[at];
		if (!isgraph(c))
			return false;
		distinct += !seen[c];
		seen[c] = true;
		has_letter |= isalpha(c) != 0;
		separators += strchr("._-/:,", c) != NULL;
	}
	for (size_t at = 0, len = 0; at < value.len; at += len) {
		len = word_length(value, at);
		in_words += is_pronounceable(value.data + at, len) ? len : 0;
	}
	/* Without a digit it is more often an identifier, so it must be less like words still. */
	size_t share = has_digit ? 2 : 4;
	return has_letter && value_classes(value) > 1 && distinct >= MIN_OF(value.len / 2, 10) &&
	       (in_words + separators) * share < value.len;
}
