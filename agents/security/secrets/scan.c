#include "agents/security/secrets/scan.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <ctype.h>
#include <pcre2.h>

#include "agents/job/hash.h"
#include "agents/security/secrets/formats.h"
#include "base/text.h"

struct secret_scanner {
	uint8_t starts[256][256 / 8]; /* the pairs of bytes that start some prefix */
	bool in_word[256];
	pcre2_code **compiled;
	pcre2_match_data *match;
};

static bool matches_any(const char *path, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (path_matches(*patterns, path))
			return true;
	return false;
}

bool path_is_sample(const char *path)
{
	/* clang-format off */
	static const char *const samples[] = {
		"test", "tests", "testing", "testdata", "__tests__", "__mocks__", "spec", "specs", "e2e",
		"fixture", "fixtures", "__fixtures__", "mocks", "example", "examples", "samples", "doc",
		"docs", "fuzz*", "locales", "i18n", "test_*", "*_test.*", "*.test.*", "*.spec.*",
		"*_spec.*", "*Test.*", "*Tests.*", "*.Tests", "conftest.py", "*.md", "*.mdx", "*.rst",
		"*.adoc", "*.example", "*.example.*", "*.sample", "*.template", "*.dist", "*.snap",
		"*.svg", "*.map", "*.min.js", NULL};
	/* clang-format on */
	return matches_any(path, samples);
}

struct secret_context secret_context_of(const char *path)
{
	/* clang-format off */
	static const char *const settings[] = {
		".env*", "*.env", "*.yml", "*.yaml", "*.properties", "*.ini", "*.cfg", "*.conf", "*.cnf",
		"*.sh", "*.bash", ".*rc", "credentials", "Dockerfile*", "Makefile", "*.service", NULL};
	/* clang-format on */
	return (struct secret_context){path_is_sample(path),
				       matches_any(path_name(path), settings)};
}

struct secret_scanner *secret_scanner_create(void)
{
	struct secret_scanner *scanner = xcalloc(1, sizeof(*scanner));
	scanner->compiled = xcalloc(secret_format_count, sizeof(pcre2_code *));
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
	for (size_t i = 0; i < secret_format_count; i++)
		pcre2_code_free(scanner->compiled[i]);
	pcre2_match_data_free(scanner->match);
	free(scanner->compiled);
	free(scanner);
}

/* The length of what follows the prefix, or 0. */
static size_t match_rest(struct secret_scanner *scanner, size_t index, struct slice rest)
{
	if (!scanner->compiled[index]) {
		auto_free char *pattern =
			xformat("(?>%s)(?![A-Za-z0-9])", secret_formats[index].rest);
		int code = 0;
		size_t offset = 0;
		scanner->compiled[index] =
			pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
				      PCRE2_ANCHORED | PCRE2_NO_AUTO_CAPTURE, &code, &offset, NULL);
	}
	if (pcre2_match(scanner->compiled[index], (PCRE2_SPTR)rest.data, rest.len, 0, 0,
			scanner->match, NULL) < 0)
		return 0;
	return pcre2_get_ovector_pointer(scanner->match)[1];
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
		struct slice body = {text.data + start, text.len - start};
		body.len = match_rest(scanner, i, body);
		if (body.len == 0 || (context.is_sample && format->common_in_samples) ||
		    is_within_base64(text, at))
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
static void keep(secret_list *found, size_t first, struct slice text, struct secret secret)
{
	if (!secret.hash)
		secret.hash =
			hash_add(HASH_START, text.data + secret.start, secret.end - secret.start);
	struct secret *last = found->len > first ? &found->items[found->len - 1] : NULL;
	if (last && secret.start < last->end)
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
			if (scanner->starts[c][next / 8] & 1 << next % 8 &&
			    find_format(&secret, scanner, context, text, at)) {
				keep(found, first, text, secret);
				at = secret.end;
			}
			while (scanner->in_word[data[at]])
				at++;
			continue;
		}
		if (c == '-' && next == '-' && find_private_key(&secret, context, text, at)) {
			keep(found, first, text, secret);
			at = secret.end;
			continue;
		}
		if ((c == ':' && find_url_password(&secret, context, text, at)) ||
		    ((c == ':' || c == '=') && find_assignment(&secret, context, text, at)))
			keep(found, first, text, secret);
		/* The letter of an escaped line break belongs to no word. */
		at += c == '\\' && next == 'n' ? 2 : 1;
	}
}
