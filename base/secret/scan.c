#include "base/secret/scan.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>

#include "base/map.h"
#include "base/secret/formats.h"
#include "base/secret/shapes.h"
#include "base/text.h"

struct secret_scanner {
	uint8_t starts[256][256 / 8]; /* the pairs of bytes that start some prefix */
	bool in_word[256];
	struct map compiled; /* by the address of the pattern */
	pcre2_match_data *match;
};

struct secret_scanner *secret_scanner_create(void)
{
	struct secret_scanner *scanner = xcalloc(1, sizeof(*scanner));
	scanner->match = pcre2_match_data_create(1, NULL);
	for (size_t i = 0; i < secret_format_count; i++) {
		const unsigned char *prefix = (const unsigned char *)secret_formats[i].prefix;
		scanner->starts[prefix[0]][prefix[1] / 8] |= (uint8_t)(1 << prefix[1] % 8);
	}
	for (int c = 0; c < 256; c++)
		scanner->in_word[c] = isalnum(c);
	return scanner;
}

void secret_scanner_free(struct secret_scanner *scanner)
{
	if (!scanner)
		return;
	map_each (entry, &scanner->compiled)
		pcre2_code_free(entry->value);
	pcre2_match_data_free(scanner->match);
	map_release(&scanner->compiled);
	free(scanner);
}

size_t scanner_match(struct secret_scanner *scanner, const char *pattern, struct slice text,
		     size_t start)
{
	struct map_entry *entry =
		map_insert(&scanner->compiled, (const void *)&pattern, sizeof(pattern));
	int code = 0;
	size_t offset = 0;
	if (!entry->value)
		entry->value = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
					     PCRE2_ANCHORED | PCRE2_NO_AUTO_CAPTURE |
						     PCRE2_NO_START_OPTIMIZE,
					     &code, &offset, NULL);
	/* A pattern that does not compile would let secrets through. */
	if (!entry->value)
		abort();
	if (pcre2_match(entry->value, (PCRE2_SPTR)text.data, text.len, start, 0, scanner->match,
			NULL) < 0)
		return 0;
	return pcre2_get_ovector_pointer(scanner->match)[1] - start;
}

static bool checksum_fits(struct slice body)
{
	char expected[SECRET_CHECKSUM_BYTES];
	size_t len = body.len - sizeof(expected);
	secret_checksum(expected, body.data, len);
	return memcmp(expected, body.data + len, sizeof(expected)) == 0;
}

/* Inside base64, as in an inlined image, a short prefix turns up by chance. */
static bool is_within_base64(struct slice text, size_t start)
{
	const size_t enough = 48;
	size_t run = 0;
	while (run < start && run < enough &&
	       (isalnum((unsigned char)text.data[start - run - 1]) ||
		text.data[start - run - 1] == '+' || text.data[start - run - 1] == '/'))
		run++;
	return run == enough;
}

static bool find_format(struct secret *out, struct secret_scanner *scanner,
			struct secret_context context, struct slice text, size_t at)
{
	for (size_t i = 0; i < secret_format_count; i++) {
		const struct secret_format *format = &secret_formats[i];
		if (format->prefix[0] != text.data[at] ||
		    !text_starts_with(text.data + at, format->prefix))
			continue;
		size_t start = at + strlen(format->prefix);
		struct slice body = {text.data + start,
				     scanner_match(scanner, format->rest, text, start)};
		if (body.len == 0 || scanner->in_word[(unsigned char)body.data[body.len]] ||
		    (context.is_sample && format->common_in_samples) || is_within_base64(text, at))
			continue;
		bool verified = format->checksummed && checksum_fits(body);
		bool doubtful = format->checksummed && !verified;
		if ((!verified && value_is_placeholder(body)) || (doubtful && context.is_sample))
			continue;
		*out = (struct secret){
			.kind = format->name,
			.severity = doubtful ? SEVERITY_LOW : format->severity,
			.start = start,
			.end = start + body.len,
			.remark = doubtful ? "Its checksum is wrong, so it may be made up." : NULL};
		return true;
	}
	return false;
}

/* A format says more than the assignment or URL around it, and so takes its place. */
static void keep(secret_list *found, size_t first, struct secret_context context,
		 struct secret secret)
{
	struct secret *last = found->len > first ? &found->items[found->len - 1] : NULL;
	if (last && secret.start < last->end && last->start < secret.end && !context.for_masking)
		*last = secret;
	else
		vec_push(found, secret);
}

void secret_scan(secret_list *found, struct secret_scanner *scanner, struct secret_context context,
		 struct slice text, size_t from, size_t to)
{
	const unsigned char *data = (const unsigned char *)text.data;
	size_t first = found->len;
	for (size_t at = from; at < to;) {
		struct secret secret;
		unsigned char c = data[at], next = data[at + 1];
		if (scanner->in_word[c]) {
			size_t word = at;
			if (scanner->starts[c][next / 8] & 1 << next % 8 &&
			    find_format(&secret, scanner, context, text, at)) {
				keep(found, first, context, secret);
				at = secret.end;
			}
			while (scanner->in_word[data[at]])
				at++;
			if ((!is_name_byte(text.data[at]) &&
			     find_named_value(&secret, scanner, context, text, at)) ||
			    (!context.is_sample && !context.for_masking &&
			     find_random_placed(&secret, scanner, text, word, at - word)))
				keep(found, first, context, secret);
			continue;
		}
		if (c == '-' && next == '-' && find_private_key(&secret, context, text, at)) {
			keep(found, first, context, secret);
			at = secret.end;
			continue;
		}
		if (c == ':' && find_url_password(&secret, context, text, at))
			keep(found, first, context, secret);
		/* The letter of an escaped line break belongs to no word. */
		at += c == '\\' && next == 'n' ? 2 : 1;
	}
}
