/* Values that are secret because of the name that they are given. */
#include <ctype.h>

#include "base/secret/shapes.h"
#include "base/text.h"

#define MAX_NAME_BYTES 64
#define MAX_ENDING_BYTES 16
#define TOKEN_LEAST_BYTES 16
#define MASKED_LEAST_BYTES 3

enum link {
	LINK_PAIR,     /* name: PASSWORD, value: VALUE */
	LINK_ELEMENT,  /* <password>VALUE */
	LINK_TIGHT,    /* password=VALUE, as in a shell, a query or a connection string */
	LINK_ASSIGNED, /* password = VALUE, and password: VALUE */
	LINK_ARGUMENT, /* define("PASSWORD", "VALUE") and setPassword("VALUE") */
	LINK_BLANK,    /* --password VALUE */
	LINK_COUNT
};

#define NAME "[\\w-]++"
#define QUOTE "(?:\\\\{0,3}[\"'`])"
#define BLANKS "[ \\t]{0,80}+"
/* It may cross a line, which a diff starts with a sign and a number. */
#define GAP "[\\s\\d,+{-]{0,120}+"
#define TYPE "(?::?" BLANKS "&?(?i:str|string|bytes)\\??" BLANKS ")"

/* Each matches from the name up to its value. */
static const char *const link_patterns[LINK_COUNT] = {
	[LINK_PAIR] = NAME "(?:" QUOTE "?" GAP QUOTE "?(?i:value|default)" QUOTE "?" BLANKS
			   "[:=]" BLANKS "|</(?:key|name)>" GAP
			   "<(?:value|string)>|\"(?: [^<>]{0,80})?>" GAP "<value>)",
	[LINK_ELEMENT] = "(?:(?<=[<:.])" NAME "|" NAME
			 "\")(?: [^<>]{0,80})?>(?:<!\\[CDATA\\[)?(?=[^<\\n]{1,256}</)",
	[LINK_TIGHT] = NAME "(?:=|:-)(?![=> \\t])",
	[LINK_ASSIGNED] = NAME QUOTE "?(?:\\[\\d*)?\\]?" BLANKS TYPE "?"
				     "(?:=>|<-|[:?!]?={1,3}|\\|\\|=|:(?!:))" BLANKS,
	[LINK_ARGUMENT] =
		"(?:" NAME "[\"']" BLANKS ",|" NAME "[\"']?[)\\]]?" BLANKS "(?:\\|\\||\\?\\?|or )|"
		"(?i:set|with)" NAME "\\(|(?i:password)\\()" BLANKS "(?=[\"'])",
	[LINK_BLANK] = NAME "[ \\t]{1,80}+(?![`-])",
};

struct named_value {
	struct slice name, value;
	enum link link;
	bool quoted; /* or otherwise surely a literal */
};

bool is_name_byte(char c)
{
	return isalnum((unsigned char)c) || c == '_' || c == '-';
}

/* Compares the end of a name, ignoring case and separators. Every word of a text comes here. */
static bool name_ends_with(struct slice name, const struct slice *endings)
{
	char tail[MAX_ENDING_BYTES], *end = tail + sizeof(tail), *start = end;
	for (size_t at = name.len; at > 0 && start > tail; at--)
		if (name.data[at - 1] != '_' && name.data[at - 1] != '-')
			*--start = (char)tolower((unsigned char)name.data[at - 1]);
	for (; endings->len; endings++)
		if (endings->len <= (size_t)(end - start) &&
		    *(end - endings->len) == *endings->data &&
		    memcmp(end - endings->len, endings->data, endings->len) == 0)
			return true;
	return false;
}

#define ENDING(text)                   \
	{                              \
		text, sizeof(text) - 1 \
	}
static const struct slice passwords[] = {ENDING("password"), ENDING("passwd"), ENDING("passphrase"),
					 ENDING("pwd"),      ENDING("dbpass"), {0}};
static const struct slice tokens[] = {
	ENDING("secret"),      ENDING("token"),         ENDING("apikey"),
	ENDING("secretkey"),   ENDING("secretkeybase"), ENDING("accesskey"),
	ENDING("privatekey"),  ENDING("authkey"),       ENDING("masterkey"),
	ENDING("signingkey"),  ENDING("encryptionkey"), ENDING("credential"),
	ENDING("credentials"), ENDING("authorization"), {0}};

/* By its last three letters, which rules out most words at little cost. */
static bool may_have_an_ending(struct slice name)
{
	static _Thread_local uint32_t last_letters[32][32];
	static _Thread_local bool filled;
	const struct slice *lists[] = {passwords, tokens};
	for (size_t i = 0; !filled && i < COUNT_OF(lists); i++)
		for (const struct slice *ending = lists[i]; ending->len; ending++) {
			const char *end = ending->data + ending->len;
			last_letters[end[-3] & 31][end[-2] & 31] |= UINT32_C(1) << (end[-1] & 31);
		}
	filled = true;
	if (name.len < 3)
		return false;
	const char *end = name.data + name.len;
	for (const char *at = end - 3; at < end; at++)
		if (*at == '_' || *at == '-')
			return true;
	return last_letters[end[-3] & 31][end[-2] & 31] >> (end[-1] & 31) & 1;
}

/* How long a value of this name must be to be reported, or 0 when the name is harmless. */
static size_t least_length(struct slice name)
{
	static const char *const harmless[] = {
		"public", "publishable", "csrf",    "xsrf",      "page",   "next", "continuation",
		"cancel", "sync",        "hash",    "encrypted", "search", "test", "fake",
		"dummy",  "mock",        "example", "sample",    NULL};
	size_t least = name_ends_with(name, passwords) ? PASSWORD_LEAST_BYTES
		       : name_ends_with(name, tokens)  ? TOKEN_LEAST_BYTES
						       : 0;
	return least && !slice_mentions(name, harmless) ? least : 0;
}

/* The last word of `db_pass` or `dbPass`, but not of `bypass`. */
static struct slice last_word(struct slice name)
{
	const unsigned char *data = (const unsigned char *)name.data;
	size_t start = name.len;
	while (start > 0 && isalpha(data[start - 1]) &&
	       !(start < name.len && isupper(data[start]) && islower(data[start - 1])))
		start--;
	return (struct slice){name.data + start, name.len - start};
}

static bool may_name_a_secret(struct slice name)
{
	static const char *const words[] = {"pass", "pw", "psk", "pin", "auth", "bearer", NULL};
	static const char *const parts[] = {"passw",   "secret", "token_", "apikey",
					    "api_key", "pwd",    NULL};
	static const char *const about[] = {"url",  "uri",   "file",    "path",  "dir",    "name",
					    "type", "field", "length",  "error", "header", "label",
					    "ref",  "hint",  "message", "id",    NULL};
	while (name.len && isdigit((unsigned char)name.data[name.len - 1]))
		name.len--;
	return name_ends_with(name, passwords) || name_ends_with(name, tokens) ||
	       slice_is_one_of(last_word(name), words) ||
	       (slice_mentions(name, parts) && !slice_is_one_of(last_word(name), about));
}

/* Up to the closing quote, which is escaped just as the opening one was. */
static struct slice quoted_value(const char *opening, size_t escapes)
{
	const char *start = opening + escapes + 1;
	size_t len = 0;
	while (len <= MAX_VALUE_BYTES && start[len] && start[len] != '\n' &&
	       strncmp(start + len, opening, escapes + 1) != 0)
		len += !escapes && start[len] == '\\' && start[len + 1] ? 2 : 1;
	return (struct slice){start, len};
}

static struct slice bare_value(const char *at, struct slice text, const struct named_value *named)
{
	if (named->link == LINK_ELEMENT || at[-1] == '>')
		return (struct slice){at, span_until(at, "<]\r\n")};
	bool in_query = named->name.data > text.data && strchr("?&", named->name.data[-1]);
	size_t len = span_until(at, in_query ? " \t\r\n\"'`\\(&#" : " \t\r\n\"'`\\(;");
	while (len && strchr(",)]}:.", at[len - 1]))
		len--;
	return (struct slice){at, len};
}

/* YAML's block scalar starts on the next line, unless that is no deeper than the key's. */
static const char *past_block_header(struct slice text, const char *at)
{
	size_t header = *at == '>' || *at == '|' ? 1 + (at[1] == '-' || at[1] == '+') : 0;
	if (!header || (at[header] != '\n' && at[header] != '\r'))
		return at;
	const char *first = at + header + strspn(at + header, "\r\n "), *line = at;
	while (line > text.data && line[-1] != '\n')
		line--;
	size_t depth = 0;
	while (*(first - depth - 1) == ' ')
		depth++;
	return depth > strspn(line, " ") ? first : at;
}

static void read_value(struct named_value *named, struct slice text, const char *at)
{
	static const char *const wrappers[] = {"[]byte(", "String::from(", "Buffer.from(",
					       "SecretStr(", "new String("};
	for (size_t i = 0; i < COUNT_OF(wrappers); i++)
		if (text_starts_with(at, wrappers[i]) &&
		    span_until(at, "\"'") == strlen(wrappers[i]))
			at += strlen(wrappers[i]);
	at = past_block_header(text, at);
	at += *at && strchr("bru@", *at) && (at[1] == '"' || at[1] == '\'');
	at += text_starts_with(at, "\"\"\"") || text_starts_with(at, "'''") ? 2 : 0;
	size_t escapes = at[0] == '\\' ? MIN_OF(strspn(at, "\\"), 3) : 0;
	named->quoted = at[escapes] && strchr("\"'`", at[escapes]);
	named->value = named->quoted ? quoted_value(at, escapes) : bare_value(at, text, named);
	static const char *const schemes[] = {"Bearer ", "Basic ", "Token ", "token "};
	for (size_t i = 0; i < COUNT_OF(schemes); i++) {
		if (!text_starts_with(named->value.data, schemes[i]))
			continue;
		const char *rest = named->value.data + strlen(schemes[i]);
		named->value = (struct slice){rest, span_until(rest, " \t\r\n\"'`\\")};
		named->quoted = true;
	}
	named->quoted |= named->link == LINK_ELEMENT || at[-1] == '>';
}

/* `["password", "email"]` is a list; `define("password", "x")` and `"--password", "x"` are pairs.
 */
static bool starts_a_pair(struct slice text, struct slice name)
{
	const char *at = name.data;
	if (*at == '-')
		return true;
	while (at > text.data && name.data - at < MAX_NAME_BYTES &&
	       (is_name_byte(at[-1]) || strchr(".\"'", at[-1])))
		at--;
	return at > text.data && at[-1] == '(';
}

/* `<add value="VALUE" key="PASSWORD">` has them the other way round. */
static bool read_earlier_value(struct named_value *named, struct slice text)
{
	size_t reach = MIN_OF((size_t)(named->name.data - text.data), MAX_VALUE_BYTES);
	const char *tag = memrchr(named->name.data - reach, '<', reach);
	size_t len = tag ? (size_t)(named->name.data - tag) : 0;
	const char *value = len ? memmem(tag, len, " value=\"", strlen(" value=\"")) : NULL;
	if (!value || memchr(tag, '>', len) || named->name.data[named->name.len] != '"')
		return false;
	read_value(named, text, value + strlen(" value="));
	return named->value.data + named->value.len < named->name.data &&
	       !memchr(value, '\n', (size_t)(named->name.data - value));
}

static bool read_named(struct named_value *named, struct secret_scanner *scanner, struct slice text)
{
	size_t start = (size_t)(named->name.data - text.data);
	if (read_earlier_value(named, text))
		return true;
	for (named->link = 0; named->link < LINK_COUNT; named->link++) {
		size_t len = scanner_match(scanner, link_patterns[named->link], text, start);
		if (!len)
			continue;
		if (named->link == LINK_ARGUMENT && memchr(named->name.data, ',', len) &&
		    !starts_a_pair(text, named->name))
			return false;
		read_value(named, text, named->name.data + len);
		return named->value.data[named->value.len] != '(';
	}
	return false;
}

static bool is_worth_reporting(const struct named_value *named, struct secret_context context)
{
	struct slice value = named->value;
	bool is_flag = named->link == LINK_BLANK && named->name.data[0] == '-';
	bool is_literal = named->quoted || context.is_settings || is_flag ||
			  (named->link == LINK_TIGHT && !strchr(",)", value.data[value.len]));
	return is_literal && value.len >= least_length(named->name) &&
	       value.len <= MAX_VALUE_BYTES && !value_is_reference(value) &&
	       !value_is_placeholder(value) && value_looks_random(value) &&
	       (value.len >= TOKEN_LEAST_BYTES || value_classes(value) >= 3);
}

/* A variable in a template, or code between the two strings of `"password='" + typed + "'"`. */
#define FILLED_IN                                                                                  \
	"\\$[A-Za-z_]++(?![\\w$!@#%])|\\$\\d\\b|[$#]?\\{|\\$\\(|%[s(v]|<[\\w%?]|\\*{3}|\\\\?[\"']" \
	"|"                                                                                        \
	" *+[+,;)]|\\.\\$| ++[.%&|]"
/* A constant, a type, a placeholder in SQL, or a path through variables. */
#define BARE_CODE                                                                             \
	"(?i:true|false|null|none|nil|undefined|str|string|bytes|int|bool|boolean|any|await|" \
	"new|yes|write|read)\\b|[\\[|>/"                                                      \
	"~]|[$@&*:!]{0,2}[A-Za-z_]\\w*+(?:\\??\\.[A-Za-z_]|->|::|[\\[<])|"                    \
	"[@&*:!][A-Za-z_]++(?!\\w)"

static bool is_plain_word(struct slice value)
{
	for (size_t at = 0; at < value.len; at++)
		if (!isalpha((unsigned char)value.data[at]) && !strchr("_-", value.data[at]))
			return false;
	return true;
}

static bool is_worth_masking(const struct named_value *named, struct secret_scanner *scanner,
			     struct slice text)
{
	struct slice value = named->value;
	size_t start = (size_t)(value.data - text.data);
	if (value.len < MASKED_LEAST_BYTES || scanner_match(scanner, FILLED_IN, text, start))
		return false;
	if (named->quoted)
		return true;
	if (scanner_match(scanner, BARE_CODE, text, start) ||
	    slice_is_one_of(value, (const char *[]){"...", NULL}))
		return false;
	bool is_flag = named->name.data[0] == '-';
	if (named->link == LINK_BLANK && !is_flag)
		return value.len >= 6 && value_has_digit(value) && value_classes(value) > 1;
	if (!is_plain_word(value))
		return true;
	/* A word is a variable in a list of arguments, and prose before other words. */
	const char *rest = value.data + value.len;
	return !may_name_a_secret(value) &&
	       (named->link == LINK_TIGHT || is_flag
			? !*rest || !strchr(",)", *rest)
			: strchr("\r\n#\"'`", rest[strspn(rest, " ")]) != NULL);
}

bool find_named_value(struct secret *out, struct secret_scanner *scanner,
		      struct secret_context context, struct slice text, size_t name_end)
{
	if (!context.for_masking && !may_have_an_ending((struct slice){text.data, name_end}))
		return false;
	size_t start = name_end;
	while (start > 0 && name_end - start < MAX_NAME_BYTES && is_name_byte(text.data[start - 1]))
		start--;
	struct named_value named = {.name = {text.data + start, name_end - start}};
	if (context.is_sample ||
	    !(context.for_masking ? may_name_a_secret(named.name) : least_length(named.name)) ||
	    !read_named(&named, scanner, text) ||
	    !(context.for_masking ? is_worth_masking(&named, scanner, text)
				  : is_worth_reporting(&named, context)))
		return false;
	start = (size_t)(named.value.data - text.data);
	*out = (struct secret){.kind = name_ends_with(named.name, passwords) ? "password"
									     : "secret value",
			       .severity = SEVERITY_MEDIUM,
			       .start = start,
			       .end = start + named.value.len,
			       .may_be_variable = !named.quoted && is_plain_word(named.value)};
	return true;
}
