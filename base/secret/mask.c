#include "base/secret/mask.h"

#include <ctype.h>

#include "base/log.h"
#include "base/secret/shapes.h"
#include "base/text.h"

#define KEY_LEAST_BYTES 16
#define KEY_NUMBERS 3 /* separate runs of digits, which few names have */
#define BLOCK_RUN_BYTES 8
#define BLOCK_TAIL_BYTES 120
#define RECURRING_LEAST_BYTES 6
#define VALUE_ENDS " \t\r\n\"'`\\,;:=()<>[]{}"

/* Each pass reads `text`, and masks the same bytes of `out`. */
struct masking {
	struct slice text;
	char *out;
	struct secret_scanner *scanner;
	struct map *known;
};

static void hide(const struct masking *masking, size_t start, size_t end)
{
	const unsigned char *text = (const unsigned char *)masking->text.data;
	while ((text[end] & 0xc0) == 0x80)
		end++;
	for (size_t at = start; at < end; at++)
		if (!isspace(text[at]))
			masking->out[at] = '*';
}

static size_t run_length(const char *text, const char *others)
{
	size_t len = 0;
	while (isalnum((unsigned char)text[len]) || (text[len] && strchr(others, text[len])))
		len++;
	return len;
}

/* The lines may carry numbers or a diff's signs, which stay. The last one may be short. */
static void hide_block(const struct masking *masking, const struct secret *secret)
{
	const char *text = masking->text.data;
	size_t rest = MIN_OF(masking->text.len - secret->end, BLOCK_TAIL_BYTES);
	const char *closing = memmem(text + secret->end, rest, "-----END", strlen("-----END"));
	size_t end = closing ? (size_t)(closing - text) : secret->end;
	for (size_t at = secret->start, len; at < end; at += len ? len : 1) {
		len = run_length(text + at, "+/=");
		if (len >= BLOCK_RUN_BYTES)
			hide(masking, at, at + len);
	}
}

/* Only what could be no word of the code, or a change could hide its calls from a model. */
static void hide_value(const struct masking *masking, size_t start, size_t end)
{
	struct slice value = {masking->text.data + start, end - start};
	hide(masking, start, end);
	if (value.len >= RECURRING_LEAST_BYTES && value_has_digit(value))
		map_insert(masking->known, value.data, value.len);
}

/* In `password = typed`, the word is a variable if the text also has it where no secret stands. */
static void hide_unless_variables(const struct masking *masking, const secret_list *found)
{
	const char *text = masking->text.data;
	auto_map struct map words = {0};
	auto_free char *rest = xstrdup(text);
	vec_each (secret, found) {
		if (secret->may_be_variable)
			map_insert(&words, text + secret->start, secret->end - secret->start);
		memset(rest + secret->start, ' ', secret->end - secret->start);
	}
	for (size_t at = 0, len; words.entries.len && rest[at]; at += len ? len : 1) {
		len = run_length(rest + at, "_");
		struct map_entry *word = len ? map_find(&words, rest + at, len) : NULL;
		if (word)
			word->value = word;
	}
	vec_each (secret, found)
		if (secret->may_be_variable &&
		    !map_find(&words, text + secret->start, secret->end - secret->start)->value)
			hide(masking, secret->start, secret->end);
}

static void hide_scanned(const struct masking *masking)
{
	auto_vec secret_list found = {0};
	secret_scan(&found, masking->scanner, (struct secret_context){.for_masking = true},
		    masking->text, 0, masking->text.len);
	vec_each (secret, &found) {
		if (secret->is_block)
			hide_block(masking, secret);
		else if (!secret->may_be_variable)
			hide_value(masking, secret->start, secret->end);
	}
	hide_unless_variables(masking, &found);
}

static void hide_placed(const struct masking *masking)
{
	const char *text = masking->text.data;
	for (size_t at = 0, len; text[at]; at += len ? len : 1) {
		len = run_length(text + at, "");
		auto_vec secret_list found = {0};
		if (len || strchr("\"'`", text[at]))
			find_placed_passwords(&found, masking->scanner, masking->text, at, len);
		vec_each (secret, &found)
			hide_value(masking, secret->start, secret->end);
	}
}

static size_t count_numbers(struct slice word)
{
	size_t numbers = 0;
	for (size_t at = 0; at < word.len; at++)
		numbers += isdigit((unsigned char)word.data[at]) &&
			   (at == 0 || isalpha((unsigned char)word.data[at - 1]));
	return numbers;
}

static bool run_is_key(struct slice run)
{
	static const char *const algorithms[] = {"hmac",  "pbkdf",  "sha256",    "sha512",
						 "25519", "chacha", "tripledes", NULL};
	size_t numbers = count_numbers(run);
	return run.len >= KEY_LEAST_BYTES &&
	       (numbers >= KEY_NUMBERS ||
		((numbers || run.len >= 2 * KEY_LEAST_BYTES) && value_looks_random(run) &&
		 !slice_mentions(run, algorithms)));
}

/* Base64 has separators, which may cut it into runs that are too short to judge. */
static bool word_is_key(struct slice word)
{
	for (size_t at = 0, len; at < word.len; at += len + 1) {
		len = run_length(word.data + at, "");
		if (run_is_key((struct slice){word.data + at, len}))
			return true;
	}
	return word.len >= 2 * KEY_LEAST_BYTES && value_classes(word) == 4 &&
	       count_numbers(word) >= KEY_NUMBERS && value_looks_random(word);
}

/* A commit or a digest that says what it is, as in `checkout@HEX` or `sha256:HEX`. */
static bool is_digest(struct slice text, size_t at, size_t len)
{
	static const char *const labels[] = {"@", "#", "sha256:", "sha256=", "commit ", "commit `"};
	for (size_t i = 0; i < COUNT_OF(labels); i++)
		if (at >= strlen(labels[i]) &&
		    text_starts_with(text.data + at - strlen(labels[i]), labels[i]))
			return strspn(text.data + at, "0123456789abcdef") == len;
	return false;
}

static void hide_keys(const struct masking *masking)
{
	const char *text = masking->text.data;
	for (size_t at = 0, len; text[at]; at += len ? len : 1) {
		len = run_length(text + at, "+/_-");
		if (len < KEY_LEAST_BYTES || is_digest(masking->text, at, len) ||
		    !word_is_key((struct slice){text + at, len}))
			continue;
		/* Plain words stay, such as the folders of a path or a provider's prefix. */
		for (size_t part = at, size; part < at + len; part += size + 1) {
			size = run_length(text + part, "");
			if (strspn(text + part, "abcdefghijklmnopqrstuvwxyz") < size)
				hide(masking, part, part + size);
		}
	}
}

static void hide_known(const struct masking *masking)
{
	const char *text = masking->text.data;
	for (size_t at = 0, len; masking->known->entries.len && text[at]; at += len ? len : 1) {
		len = strcspn(text + at, VALUE_ENDS);
		size_t bare = len - (len && text[at + len - 1] == '.');
		if (bare >= RECURRING_LEAST_BYTES && text[at + len] != '(' &&
		    map_find(masking->known, text + at, bare))
			hide(masking, at, at + bare);
	}
}

char *mask_secrets_with(struct map *known, const char *text)
{
	const struct masking masking = {
		{text, strlen(text)}, log_mask(text), secret_scanner_create(), known};
	hide_scanned(&masking);
	hide_placed(&masking);
	hide_keys(&masking);
	hide_known(&masking);
	secret_scanner_free(masking.scanner);
	return masking.out;
}

char *mask_secrets(const char *text)
{
	auto_map struct map known = {0};
	return mask_secrets_with(&known, text);
}

bool mask_in_place(char **text)
{
	auto_free char *raw = *text;
	*text = raw ? mask_secrets(raw) : NULL;
	return !text_equal(raw, *text);
}

bool mask_matches(const char *shown, const char *text)
{
	for (; *shown && *text; shown++, text++)
		if (*shown != *text && *shown != '*')
			return false;
	return *shown == *text;
}
