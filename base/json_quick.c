#include "base/json_quick.h"

#include <ctype.h>
#include <string.h>

#define MAX_DEPTH 32
#define MAX_PLAIN_DIGITS 18

struct cursor {
	const char *at, *end;
};

static json_t *read_value(struct cursor *in, int depth);

/* The next byte that is not white space, or 0. */
static char peek(struct cursor *in)
{
	while (in->at < in->end &&
	       (*in->at == ' ' || *in->at == '\n' || *in->at == '\t' || *in->at == '\r'))
		in->at++;
	return in->at < in->end ? *in->at : '\0';
}

static bool take(struct cursor *in, char expected)
{
	bool found = peek(in) == expected;
	in->at += found;
	return found;
}

/* Escapes, other scripts, fractions and whatever is malformed stay jansson's to judge. */
static json_t *ask_jansson(const char *start, const char *end)
{
	return json_loadb(start, (size_t)(end - start), JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
}

/* Whether the bytes are all printable ASCII, with no backslash. Eight at a time. */
static bool is_plain(const char *text, size_t len)
{
	const uint64_t ones = UINT64_MAX / 0xff;
	uint64_t odd = 0;
	for (uint64_t word; len >= sizeof(word); text += sizeof(word), len -= sizeof(word)) {
		memcpy(&word, text, sizeof(word));
		odd |= word | (word - ones * ' ') | ((word ^ (ones * '\\')) - ones);
	}
	for (; len > 0; text++, len--)
		if ((signed char)*text < ' ' || *text == '\\')
			return false;
	return !(odd & (ones * 0x80));
}

/* Takes a string that stands for its own bytes, and gives those; else takes nothing. */
static const char *take_plain_string(struct cursor *in, size_t *len)
{
	const char *text = in->at + 1;
	const char *close = memchr(text, '"', (size_t)(in->end - text));
	if (!close || !is_plain(text, (size_t)(close - text)))
		return NULL;
	*len = (size_t)(close - text);
	in->at = close + 1;
	return text;
}

static json_t *read_string(struct cursor *in)
{
	size_t len = 0;
	const char *start = in->at, *plain = take_plain_string(in, &len);
	if (plain)
		return json_stringn_nocheck(plain, len);
	for (in->at++; in->at < in->end; in->at++) {
		if (*in->at == '"')
			return ask_jansson(start, ++in->at);
		in->at += *in->at == '\\' && in->at + 1 < in->end;
	}
	return NULL;
}

static bool is_word(const char *start, size_t len, const char *word)
{
	return len == strlen(word) && memcmp(start, word, len) == 0;
}

static json_t *read_scalar(struct cursor *in)
{
	const char *start = in->at;
	json_int_t number = 0;
	for (; in->at < in->end && in->at - start < MAX_PLAIN_DIGITS &&
	       isdigit((unsigned char)*in->at);
	     in->at++)
		number = number * 10 + (*in->at - '0');
	size_t digits = (size_t)(in->at - start);
	while (in->at < in->end && (isalnum((unsigned char)*in->at) || *in->at == '-' ||
				    *in->at == '+' || *in->at == '.'))
		in->at++;
	size_t len = (size_t)(in->at - start);
	if (len && len == digits && (len == 1 || *start != '0'))
		return json_integer(number);
	if (is_word(start, len, "true") || is_word(start, len, "false"))
		return json_boolean(*start == 't');
	return is_word(start, len, "null") ? json_null() : ask_jansson(start, in->at);
}

static bool read_member(json_t *object, struct cursor *in, int depth)
{
	size_t len = 0, before = json_object_size(object);
	const char *key = peek(in) == '"' ? take_plain_string(in, &len) : NULL;
	return key && take(in, ':') &&
	       json_object_setn_new_nocheck(object, key, len, read_value(in, depth)) == 0 &&
	       json_object_size(object) > before;
}

static json_t *read_container(struct cursor *in, int depth)
{
	bool is_object = *in->at++ == '{';
	char close = is_object ? '}' : ']';
	auto_json json_t *container = is_object ? json_object() : json_array();
	if (take(in, close))
		return STEAL(container);
	do {
		if (is_object ? !read_member(container, in, depth)
			      : json_array_append_new(container, read_value(in, depth)) < 0)
			return NULL;
	} while (take(in, ','));
	return take(in, close) ? STEAL(container) : NULL;
}

static json_t *read_value(struct cursor *in, int depth)
{
	char first = peek(in);
	if (first == '{' || first == '[')
		return depth < MAX_DEPTH ? read_container(in, depth + 1) : NULL;
	return first == '"' ? read_string(in) : read_scalar(in);
}

json_t *json_quick_load(const char *text, size_t len)
{
	struct cursor in = {text, text + len};
	auto_json json_t *value = peek(&in) == '{' ? read_value(&in, 0) : NULL;
	peek(&in);
	return in.at == in.end ? STEAL(value) : NULL;
}
