/* Whether what data is known to lack is enough for the place where it is put. */
#include <ctype.h>

#include "agents/flow/guard.h"
#include "agents/job/words.h"
#include "base/text.h"

#define PLACE_QUOTES (PLACE_SINGLE_QUOTES | PLACE_DOUBLE_QUOTES)

bool is_harmless(const struct rules *rules, const struct taint *taint, const struct flaw *flaw)
{
	unsigned place = taint->place & (taint->flags & TAINT_RESTARTS ? ~PLACE_TAIL : ~0);
	for (const struct harmless *way = rules->harmless; way; way = way->next)
		if (way->flaws & flaw->bit && (place & way->in) == way->in &&
		    !(place & way->outside) && (taint->safe & way->without) == way->without)
			return true;
	return false;
}

/* The last character before `end` that is no space, or NULL. */
static const char *last_before(const char *text, const char *end)
{
	while (end > text && end[-1] == ' ')
		end--;
	return end > text ? end - 1 : NULL;
}

static unsigned quoting_after(const char *text)
{
	const char *open = NULL, *end = text + strlen(text);
	for (const char *at = text; at < end; at++) {
		if (open && *at == '\\')
			at++;
		else if (open ? *at == *open : *at == '\'' || *at == '"')
			open = open ? NULL : at;
	}
	/* A piece such as `' and b = '` starts within quotes that another piece opened. */
	const char *sign = end > text && strchr("'\"", end[-1]) ? last_before(text, end - 1) : NULL;
	if (!open && sign && strchr("=(,", *sign))
		open = end - 1;
	return !open ? 0 : *open == '"' ? PLACE_DOUBLE_QUOTES : PLACE_SINGLE_QUOTES;
}

/* As a shell reads it, for which quoting starts afresh within `$(`. */
static bool ends_in_shell_quotes(const char *text)
{
	char open = '\0';
	unsigned substitutions = 0; /* that began within double quotes */
	/* A piece such as `' -o ` closes what another piece opened. */
	for (const char *at = text + (*text && strchr("'\"", *text) && text[1] == ' '); *at; at++) {
		if (*at == '\\' && open != '\'' && at[1]) {
			at++;
		} else if (open == '"' && text_starts_with(at, "$(")) {
			substitutions++;
			open = '\0';
		} else if (!open && substitutions && *at == ')') {
			substitutions--;
			open = '"';
		} else if (open ? *at == open : *at == '\'' || *at == '"') {
			open = (char)(open ? '\0' : *at);
		}
	}
	return open;
}

/* The `=` of the attribute whose value starts where the tag's text ends, or NULL. */
static const char *attribute_start(const char *tag)
{
	const char *end = tag + strlen(tag),
		   *sign = last_before(tag, end - !!strchr("'\"", end[-1]));
	return sign && *sign == '=' ? sign : NULL;
}

static bool awaits_link(const char *tag)
{
	const char *sign = attribute_start(tag), *name = sign;
	while (name && isalpha((unsigned char)name[-1]))
		name--;
	return sign && name[-1] == ' ' &&
	       words_contain_n("href action formaction", name, (size_t)(sign - name));
}

static bool is_in_handler(const char *tag)
{
	const char *name = NULL, *open = NULL;
	for (const char *at = tag; *at; at++) {
		if (!open && *at == ' ')
			name = at + 1;
		else if (open ? *at == *open : (*at == '"' || *at == '\'') && at[-1] == '=')
			open = open ? NULL : at;
	}
	return open && name && text_starts_with(name, "on");
}

struct placing placing_after(const struct rules *rules, const char *text)
{
	const char *tag = NULL, *script = NULL;
	unsigned place = PLACE_TAIL;
	for (const char *at = text; (at = strpbrk(at, "<>")); at++) {
		if (*at == '<' && (isalpha((unsigned char)at[1]) || at[1] == '/')) {
			script =
				at[1] == '/' && strncasecmp(at, "</script", 8) == 0 ? NULL : script;
			tag = script ? NULL : at;
			place |= PLACE_MARKUP;
		} else if (*at == '>' && tag) {
			script = strncasecmp(tag, "<script", 7) == 0 ? at : NULL;
			tag = NULL;
		}
	}
	/* A browser undoes the escaping of a handler's text before it runs it. */
	if (tag && is_in_handler(tag))
		return (struct placing){rules, place | PLACE_SCRIPT, false, false};
	place |= quoting_after(tag      ? tag
			       : script ? script
					: text) |
		 (script ? PLACE_SCRIPT : 0) | (tag ? PLACE_TAG : 0) |
		 (tag && awaits_link(tag) ? PLACE_LINK : 0);
	return (struct placing){rules, place, tag && attribute_start(tag),
				ends_in_shell_quotes(text)};
}

/* Escaping for HTML removes only brackets and quotes, which a bare attribute, a link's scheme and
 * a script do not need. */
static void weaken_html_escape(struct taint *taint, const struct rules *rules)
{
	flaw_set markup = flaws_needing(rules, "<");
	if (!(taint->safe & markup) || taint->safe & rules->url_flaws)
		return;
	taint->safe &= ~markup;
	for (const char *at = "<>'\""; *at; at++)
		taint->safe |= lacking_text(rules, (char[]){*at, '\0'});
}

void place_taint(struct taint *taint, void *context)
{
	const struct placing *placing = context;
	/* Its own quotes would close those that it is put in. */
	if (taint->place & PLACE_SHELL_WORD && placing->in_shell_quotes) {
		const struct flaw *command = rules_flaw(placing->rules, "command-injection");
		taint->safe &= ~(command ? command->bit : 0);
		taint->place &= (uint8_t)~PLACE_SHELL_WORD;
	}
	unsigned old = taint->place, place = placing->place | (old & PLACE_SHELL_WORD);
	if (old & PLACE_MARKUP)
		return;
	place &= old & PLACE_TAIL ? ~PLACE_LINK : ~0;
	taint->place = (uint8_t)(place | (place & PLACE_QUOTES ? 0 : old & PLACE_QUOTES));
	const struct flaw *as_code = rules_flaw(placing->rules, "code-injection");
	bool runs = place & PLACE_SCRIPT && !(taint->place & PLACE_QUOTES) && as_code &&
		    !(taint->safe & as_code->bit);
	if (place & PLACE_LINK || runs ||
	    (placing->starts_attribute && !(taint->place & PLACE_QUOTES)))
		weaken_html_escape(taint, placing->rules);
}

flaw_set lacking(const struct rules *rules, fragment_test *lacks, const void *context)
{
	flaw_set safe = 0;
	for (size_t i = 0; i < rules->fragment_count; i++) {
		const struct fragment *fragment = &rules->fragments[i];
		safe |= lacks(fragment, context) ? fragment->bit | fragment->needed_by : 0;
	}
	return safe;
}

static bool holds_text(const struct fragment *fragment, const void *text)
{
	return strstr(fragment->text, text);
}

flaw_set lacking_text(const struct rules *rules, const char *text)
{
	text = text_equal(text, "\\n") ? "\n" : text;
	/* A letter in a fragment stands for any, so the lack of one says nothing. */
	return !*text || (isalpha((unsigned char)*text) && !text[1])
		       ? 0
		       : lacking(rules, holds_text, text);
}

static bool starts_with_text(const struct fragment *fragment, const void *text)
{
	return (fragment->at_start || fragment->is_name) && text_starts_with(fragment->text, text);
}

flaw_set lacking_start(const struct rules *rules, const char *text)
{
	return *text ? lacking(rules, starts_with_text, text) : 0;
}

static bool starts_otherwise(const struct fragment *fragment, const void *text)
{
	return fragment->at_start && !text_starts_with(fragment->text, text) &&
	       !text_starts_with(text, fragment->text);
}

flaw_set lacking_other_starts(const struct rules *rules, const char *text)
{
	return lacking(rules, starts_otherwise, text);
}

bool settles_host(const char *text)
{
	if (strpbrk(text, "?#") || (text[0] == TEXT_HOLE && !text[1]))
		return true;
	const char *slash = strchr(text, '/');
	if (slash && slash[1] == '/')
		return slash[2] && strchr(slash + 3, '/');
	return slash && (slash != text || slash[1]);
}
