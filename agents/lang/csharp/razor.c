/* The code of a Razor view, page or component, as a program with the same line numbers. */
#include <ctype.h>
#include <string.h>

#include "agents/lang/csharp/csharp.h"
#include "agents/lang/template/reader.h"
#include "base/text.h"

#define MAX_DEPTH 100
#define SPACE " \t\r\n"
#define DIRECTIVES                                                                      \
	"model using page namespace inherits implements attribute addTagHelper layout " \
	"removeTagHelper tagHelperPrefix typeparam rendermode preservewhitespace"
#define VOID_ELEMENTS "area base br col embed hr img input link meta param source track wbr"

struct razor {
	struct template_reading *reading;
	const char *at;
	struct markup markup;
	struct buf code;
	unsigned depth;
	bool has_parameters; /* as a component does */
};

/* Takes the text up to `end` as code, or else keeps only its line ends. */
static void take(struct razor *r, const char *end, bool is_code)
{
	for (const char *at = r->at; at < end; at++)
		if (is_code || *at == '\n')
			buf_add_char(&r->code, *at);
	markup_skip(&r->markup, r->at, end);
	r->at = end;
}

static void take_markup(struct razor *r, const char *end)
{
	markup_add(&r->markup, r->at, end);
	for (; r->at < end; r->at++)
		if (*r->at == '\n')
			buf_add_char(&r->code, '\n');
}

static const char *past(const char *at, const char *mark)
{
	const char *found = strstr(at, mark);
	return found ? found + strlen(mark) : at + strlen(at);
}

static const char *past_word(const char *at)
{
	while (is_word_byte(*at))
		at++;
	return at;
}

static bool word_is(const char *at, const char *words)
{
	return is_word_byte(*at) && words_contain_n(words, at, (size_t)(past_word(at) - at));
}

/* A string, a character, a comment, or else one byte. */
static const char *past_token(const char *at)
{
	if (at[0] == '/' && (at[1] == '/' || at[1] == '*'))
		return at[1] == '/' ? strchrnul(at, '\n') : past(at + 2, "*/");
	if (at[0] == '\'' && at[1] && at[2] && at[2 + (at[1] == '\\')] == '\'')
		return at + 3 + (at[1] == '\\');
	return csharp_scan_string(NULL, at) ?: at + 1;
}

static const char *past_brackets(const char *at)
{
	int depth = 0;
	do {
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		at = past_token(at);
	} while (*at && depth > 0);
	return at;
}

/* `a.B(c)?.D[e]`, which ends where the markup can go on. */
static const char *past_expression(const char *at)
{
	if (*at == '(')
		return past_brackets(at);
	at = past_word(word_is(at, "await")
			       ? at + strlen("await") + strspn(at + strlen("await"), " ")
			       : at);
	for (;;) {
		const char *next = at + (*at == '?' || *at == '!');
		if (*next == '.' && is_word_byte(next[1]))
			at = past_word(next + 1);
		else if (*next == '[' || *at == '(')
			at = past_brackets(next);
		else
			return at;
	}
}

static void read_output(struct razor *r)
{
	const char *end = past_expression(r->at), *start = r->at + strspn(r->at, "( ");
	bool is_cast = text_starts_with(start, "MarkupString)");
	bool is_raw = is_cast || text_starts_with(past_word(start), ".Raw(") ||
		      text_starts_with(start, "new MarkupString(");
	bool is_call = is_raw && !is_cast && start == r->at;
	const char *inner = is_call   ? strchr(start, '(') + 1
			    : is_cast ? strchr(start, ')') + 1
				      : r->at;
	inner = MIN_OF(inner, end);
	struct template_output output =
		markup_output(&r->markup, r->reading->arena, inner,
			      end - (inner > r->at && inner < end && end[-1] == ')'), !is_raw);
	output.start = (uint32_t)r->code.len;
	/* The rules know the calls that print raw text, wherever they stand. */
	buf_add_text(&r->code, is_cast ? TEMPLATE_RAW "=" : is_raw ? "_=" : TEMPLATE_ESCAPED "=");
	take(r, end, true);
	buf_add_char(&r->code, ';');
	output.end = (uint32_t)r->code.len;
	vec_push(&r->reading->in_code, output);
}

static void read_markup(struct razor *r, bool is_element, bool is_line);
static void read_transition(struct razor *r);

/* Reads on from an opening brace to its partner, and leaves that. */
static void read_code_block(struct razor *r)
{
	bool starts_statement = true;
	for (int depth = 0; *r->at && (depth += (*r->at == '{') - (*r->at == '}')) >= 0;) {
		const char *at = r->at;
		if (at[0] == '@' && at[1] == '*') {
			take(r, past(at + 2, "*@"), false);
		} else if (starts_statement && at[0] == '<' &&
			   (isalpha((unsigned char)at[1]) || at[1] == '!')) {
			read_markup(r, true, false);
		} else if (at[0] == '@' && at[1] == ':') {
			take(r, at + 2, false);
			read_markup(r, false, true);
		} else if (at[0] == '@' && at[1] == '<') {
			take(r, at + 1, false);
			buf_add_text(&r->code, "item=>{");
			read_markup(r, true, false);
			buf_add_char(&r->code, '}');
		} else if (starts_statement && at[0] == '@' && at[1] != '"' && at[1] != '$') {
			read_transition(r);
		} else {
			take(r, past_token(at), true);
			if (!strchr(SPACE, *at) && !(*at == '/' && r->at > at + 1))
				starts_statement = strchr(";{}:", *at);
		}
	}
	if (!*r->at)
		r->reading->problem = "one of its blocks is not closed";
}

static void read_braces(struct razor *r, bool keeps_them)
{
	take(r, r->at + (*r->at != '\0'), keeps_them);
	read_code_block(r);
	take(r, r->at + (*r->at != '\0'), keeps_them);
}

/* `if (a) { ... } else { ... }` and its like. */
static void read_statement(struct razor *r)
{
	bool ends_with_test = word_is(r->at, "do");
	for (bool goes_on = true; goes_on;) {
		const char *end = r->at;
		while (*end && *end != '{')
			end = *end == '(' ? past_brackets(end) : end + 1;
		take(r, end, true);
		read_braces(r, true);
		goes_on = word_is(r->at + strspn(r->at, SPACE), "else catch finally");
	}
	if (ends_with_test)
		take(r, past(r->at, ";"), true);
}

/* A component's `@page "/orders/{Name}"` fills its parameter of that name, unless a constraint
 * follows. */
static void bind_route(struct razor *r)
{
	const char *end = strchrnul(r->at, '\n');
	for (const char *at = r->at; (at = memchr(at, '{', (size_t)(end - at)));) {
		const char *name = at + 1 + (at[1] == '*');
		at = past_word(name);
		if (at > name && *at && strchr("?}", *at))
			buf_printf(&r->code, "var %.*s=Request.RouteValues;", (int)(at - name),
				   name);
	}
}

/* The value of an attribute of the tag at `at`, past its quote; or NULL. */
static const char *attribute_of(const char *at, const char *opening)
{
	const char *found = memmem(at, strcspn(at + 1, "<>"), opening, strlen(opening));
	return found && strchr(SPACE, found[-1]) ? found + strlen(opening) : NULL;
}

/* `<partial name="_Row" model="a.B">` is a call. */
static void call_partial(struct razor *r)
{
	const char *name = attribute_of(r->at, "name=\""), *model = attribute_of(r->at, "model=\""),
		   *member = model ? NULL : attribute_of(r->at, "for=\"");
	const char *value = model ?: member ?: "Model\"";
	value += *value == '@';
	int name_len = name ? (int)strcspn(name, "\"@\\<>\r\n") : 0,
	    len = (int)strcspn(value, "\"<>()[]{} \r\n");
	if (name && name[name_len] == '"' && len && value[len] == '"' &&
	    past_expression(value) == value + len)
		buf_printf(&r->code, "Html.Partial(\"%.*s\",%s%.*s);", name_len, name,
			   member ? "Model." : "", len, value);
}

static void read_transition(struct razor *r)
{
	take(r, r->at + 1, false);
	const char *at = r->at, *after = past_word(at), *next = after + strspn(after, SPACE);
	bool in_text = !r->markup.in_tag;
	if (++r->depth > MAX_DEPTH) {
		r->reading->problem = "it is nested too deeply";
		take(r, at + strlen(at), false);
	} else if (*at == '*') {
		take(r, past(at + 1, "*@"), false);
	} else if (*at == '{') {
		read_braces(r, false);
	} else if ((word_is(at, "if for foreach while switch lock using") && *next == '(') ||
		   (word_is(at, "try do") && *next == '{')) {
		read_statement(r);
	} else if (word_is(at, "code functions") && *next == '{') {
		take(r, next, false);
		buf_add_text(&r->code, "class Page");
		read_braces(r, true);
	} else if (in_text && *after == ' ' && word_is(at, "inject")) {
		take(r, after, false);
		take(r, after + strcspn(after, ";\r\n"), true);
		buf_add_char(&r->code, ';');
	} else if (in_text && strchr(SPACE, *after) && word_is(at, DIRECTIVES " section")) {
		if (r->has_parameters && word_is(at, "page"))
			bind_route(r);
		take(r, at + strcspn(at, word_is(at, "section") ? "{\n" : "\n"), false);
	} else if (*at == '(' ||
		   (after > at && (in_text || r->markup.quote || !strchr("=:-", *after)))) {
		/* What is left out here is a component's attribute, such as `@onclick`. */
		read_output(r);
	}
	r->depth--;
}

/* Counts the tags of one name, to find the end of the element that markup in code starts with. */
struct element {
	const char *name;
	size_t len;
	int depth;
	bool in_opening, in_closing;
};

static bool element_ends(struct element *element, const struct markup *markup, const char *at)
{
	if (*at == '<') {
		const char *name = at + 1 + (at[1] == '/');
		bool is_own = strncasecmp(name, element->name, element->len) == 0 &&
			      strchr(SPACE "/>", name[element->len]);
		element->in_opening |= is_own && at[1] != '/';
		element->in_closing |= is_own && at[1] == '/';
		return false;
	}
	if (*at != '>' || markup->quote)
		return false;
	bool is_void = at[-1] == '/' || words_contain_n(VOID_ELEMENTS, element->name, element->len);
	element->depth += (element->in_opening && !is_void) - element->in_closing;
	element->in_opening = element->in_closing = false;
	return element->depth <= 0;
}

static void read_markup(struct razor *r, bool is_element, bool is_line)
{
	if (is_element && text_starts_with(r->at, "<!--")) {
		take_markup(r, r->at + strlen("<!--"));
		is_element = false;
		is_line = true;
	}
	struct element element = {.name = r->at + is_element};
	element.len = strcspn(element.name, SPACE "/>");
	while (*r->at) {
		take_markup(r, r->at + strcspn(r->at, "@<>\n"));
		const char *at = r->at;
		bool is_address = at > r->reading->text && isalnum((unsigned char)at[-1]) &&
				  *at == '@' && isalnum((unsigned char)at[1]);
		if (*at == '@' && at[1] != '@' && !is_address) {
			read_transition(r);
		} else if (*at) {
			if (*at == '<' && word_is(at + 1, "partial"))
				call_partial(r);
			bool ends = is_element ? element_ends(&element, &r->markup, at)
					       : is_line && *at == '\n';
			take_markup(r, at + 1 + (at[0] == '@' && at[1] == '@'));
			if (ends)
				return;
		}
	}
}

void csharp_read_razor(struct template_reading *reading)
{
	/* No output grows to ten times its length, so the limit is never met. */
	struct razor r = {reading,
			  reading->text,
			  markup_start(),
			  BUF_INIT(10 * strlen(reading->text) + KIB),
			  0,
			  strstr(reading->text, "[Parameter")};
	read_markup(&r, false, false);
	reading->code = arena_copy(reading->arena, buf_text(&r.code), r.code.len);
	buf_release(&r.code);
	markup_release(&r.markup);
}
