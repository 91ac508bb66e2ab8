/* A page as a flat list of assignments and outputs. Every branch counts as taken. */
#include <ctype.h>
#include <string.h>

#include "agents/job/words.h"
#include "agents/lang/template/reader.h"
#include "base/text.h"

#define MAX_NESTING 64
/* See agents/syntax/form.h. */
#define FUNCTION_PARTS 7
#define PARAMETER_PARTS 5

struct page {
	struct template_reading *reading;
	struct parser parser;
	struct markup markup;
	VEC(struct form *) statements;
	bool escapes;
	const char *outer_data[MAX_NESTING]; /* what `.` was outside each of Go's open actions */
	size_t nesting;
	const char *statement_id; /* MyBatis's */
	struct form *macro;       /* the open one, as a function */
	size_t macro_start;       /* among the statements */
};

struct page_tag {
	const char *open, *close;
	void (*read)(struct page *page); /* with the parser on its content; NULL for a comment */
};

static void add(struct page *page, struct form *statement)
{
	vec_push(&page->statements, statement);
}

static void print_as(struct page *page, const char *name, bool is_escaped, const char *markup)
{
	struct parser *parser = &page->parser;
	const char *start = parser->at;
	parser->prints_raw = false;
	struct form *value = parse_expression(parser);
	struct template_output output =
		markup_output(&page->markup, parser->arena, start, parser->end,
			      is_escaped && !parser->prints_raw);
	output.start = (uint32_t)(start - parser->text);
	output.end = (uint32_t)(parser->end - parser->text);
	output.markup = markup ? markup : output.markup;
	vec_push(&page->reading->in_page, output);
	struct form *print = parser_assignment(parser, name, start, value);
	add(page, page->statement_id
			  ? parser_form(parser, FORM_LABEL, page->statement_id, start, print, NULL)
			  : print);
}

static void print_raw(struct page *page)
{
	print_as(page, TEMPLATE_RAW, false, NULL);
}

static void print_escaped(struct page *page)
{
	print_as(page, TEMPLATE_ESCAPED, true, NULL);
}

/* By an engine that knows each place's escaping. */
static void print_safely(struct page *page)
{
	print_as(page, TEMPLATE_ESCAPED, true, "<p>");
}

static struct form *element_of(struct parser *parser, const char *start, struct form *collection)
{
	return parser_form(parser, FORM_INDEX, NULL, start, collection, form_none());
}

static void bind(struct page *page, const char *name, struct form *value)
{
	if (name)
		add(page, parser_assignment(&page->parser, name, page->parser.at, value));
}

static void include(struct page *page, struct form *name, struct form *data)
{
	struct parser *parser = &page->parser;
	const char *start = parser->text + name->start;
	struct form *call = parser_form(parser, FORM_CALL, NULL, start, form_none(), name);
	call->kids = (struct form **)arena_alloc(parser->arena, 3 * sizeof(void *));
	call->kids[0] = parser_form(parser, FORM_NAME, TEMPLATE_INCLUDE, start, NULL, NULL);
	call->kids[1] = name;
	call->kids[2] = data;
	call->count = data ? 3 : 2;
	add(page, call);
}

/* `a = 1, b = 2`, and Django's `a=1 b=2` and `1 as a`. */
static void read_bindings(struct page *page)
{
	struct parser *parser = &page->parser;
	for (const char *before = NULL; before != parser->at; parser_takes(parser, ",")) {
		before = parser->at;
		const char *name = parser_word(parser);
		bool assigns = parser_takes(parser, "=");
		parser->at = assigns ? parser->at : before;
		struct form *value = parse_expression(parser);
		if (assigns && parser_takes(parser, "=") && value->kind == FORM_MIX &&
		    value->count) {
			parser->at = parser->text + value->kids[--value->count]->start;
			parser->at = MAX_OF(parser->at, before + 1);
		}
		bind(page,
		     assigns                      ? name
		     : parser_takes(parser, "as") ? parser_word(parser)
						  : NULL,
		     value);
	}
}

/* A form whose first parts are given, and whose others are absent. */
static struct form *form_with_parts(struct parser *parser, enum form_kind kind, const char *start,
				    struct form *first, uint32_t count)
{
	struct form *form = parser_form(parser, kind, NULL, start, NULL, NULL);
	form->count = count;
	form->kids = (struct form **)arena_alloc(parser->arena, count * sizeof(void *));
	for (uint32_t i = 0; i < count; i++)
		form->kids[i] = i == 0 && first ? first : form_none();
	return form;
}

/* Moves the statements from `first` on into a block. */
static struct form *take_block(struct page *page, size_t first, const char *start)
{
	struct form *block = form_with_parts(&page->parser, FORM_BLOCK, start, NULL,
					     (uint32_t)(page->statements.len - first));
	for (uint32_t i = 0; i < block->count; i++)
		block->kids[i] = page->statements.items[first + i];
	page->statements.len = first;
	return block;
}

/* `macro name(a, b=1)`, whose head reads as a call. */
static void open_macro(struct page *page, const char *start)
{
	struct parser *parser = &page->parser;
	const struct form *head = parse_expression(parser);
	if (page->macro || form_callee(head)->kind != FORM_NAME)
		return;
	page->macro_start = page->statements.len;
	for (uint32_t i = 1; i < head->count; i++) {
		const struct form *name =
			head->kids[i]->kind == FORM_PAIR ? form_key(head->kids[i]) : head->kids[i];
		if (name->kind == FORM_NAME || name->kind == FORM_TEXT)
			add(page, form_with_parts(parser, FORM_PARAMETER, start,
						  parser_form(parser, FORM_NAME, name->name, start,
							      NULL, NULL),
						  PARAMETER_PARTS));
	}
	page->macro = form_with_parts(parser, FORM_FUNCTION, start,
				      take_block(page, page->macro_start, start), FUNCTION_PARTS);
	page->macro->name = form_callee(head)->name;
}

static void close_macro(struct page *page, const char *start)
{
	page->macro->kids[1] = take_block(page, page->macro_start, start);
	page->macro->end = page->macro->kids[1]->end;
	page->macro->end_line = page->parser.line;
	add(page, STEAL(page->macro));
}

/* `import "file" as name` and `from "file" import a, b`. Including it gives its macros. */
static void read_import(struct page *page, const char *start)
{
	struct parser *parser = &page->parser;
	parser->at += strspn(parser->at, " ");
	const char *quote = parser->at,
		   *end = quote < parser->end && strchr("\"'", *quote)
				  ? memchr(quote + 1, *quote, (size_t)(parser->end - quote - 1))
				  : NULL;
	if (!end)
		return;
	parser->at = end + 1;
	include(page,
		parser_form(parser, FORM_TEXT, name_of_bytes(quote + 1, (size_t)(end - quote - 1)),
			    start, NULL, NULL),
		NULL);
	bool is_whole = parser_word(parser) == NAME("as");
	for (const char *name; (name = parser_word(parser)); parser_takes(parser, ",")) {
		struct form *macros =
			parser_form(parser, FORM_NAME, TEMPLATE_MACROS, start, NULL, NULL);
		bind(page, parser_takes(parser, "as ") ? parser_word(parser) : name,
		     is_whole ? macros
			      : parser_form(parser, FORM_FIELD, name, start, macros, NULL));
	}
}

static void read_jinja_statement(struct page *page)
{
	struct parser *parser = &page->parser;
	const char *start = parser->at, *keyword = parser_word(parser);
	if (keyword == NAME("for")) {
		const char *first = parser_word(parser),
			   *second = parser_takes(parser, ",") ? parser_word(parser) : NULL;
		parser_word(parser);
		struct form *element = element_of(parser, start, parse_expression(parser));
		bind(page, first, element);
		if (second)
			bind(page, second,
			     parser_form(parser, FORM_NAME, first ? first : "", start, NULL, NULL));
	} else if (keyword == NAME("set") || keyword == NAME("with")) {
		read_bindings(page);
	} else if (keyword && words_contain("include extends embed", keyword)) {
		struct form *name = parse_expression(parser), *data = NULL;
		if (parser_takes(parser, "with") && parser->dialect == DIALECT_TWIG)
			data = parse_expression(parser);
		else
			read_bindings(page);
		include(page, name->kind == FORM_MIX && name->count ? name->kids[0] : name, data);
	} else if (keyword == NAME("raw") && parser->at + strspn(parser->at, " -") < parser->end) {
		/* Tornado's. Jinja's has no expression. */
		print_raw(page);
	} else if (keyword == NAME("macro")) {
		open_macro(page, start);
	} else if (keyword == NAME("endmacro") && page->macro) {
		close_macro(page, start);
	} else if (keyword == NAME("import") || keyword == NAME("from")) {
		read_import(page, start);
	} else if (keyword == NAME("autoescape")) {
		const char *setting = parser_word(parser);
		page->escapes = !setting || !words_contain("false False off None", setting);
	} else if (keyword == NAME("endautoescape")) {
		page->escapes = true;
	}
}

static void read_jinja_output(struct page *page)
{
	struct parser *parser = &page->parser;
	const char *start = parser->at;
	/* Handlebars' blocks and partials. */
	if (parser_takes(parser, "#each")) {
		bind(page, "this", element_of(parser, start, parse_expression(parser)));
	} else if (parser_takes(parser, ">")) {
		const char *name = parser_word(parser);
		include(page, parser_form(parser, FORM_TEXT, name ? name : "", start, NULL, NULL),
			NULL);
	} else if (parser->at < parser->end && !strchr("#/!^", *parser->at)) {
		(page->escapes ? print_escaped : print_raw)(page);
	}
}

static void read_go_action(struct page *page)
{
	struct parser *parser = &page->parser;
	const char *start = parser->at, *keyword = parser_word(parser);
	if (keyword == NAME("end")) {
		page->nesting -= page->nesting > 0;
		parser->data = page->outer_data[MIN_OF(page->nesting, MAX_NESTING - 1)];
		return;
	}
	if (keyword == NAME("template")) {
		struct form *both = parse_expression(parser);
		if (both->kind == FORM_MIX && both->count == 2)
			include(page, both->kids[0], both->kids[1]);
		return;
	}
	bool opens = keyword && words_contain("if range with define block", keyword);
	parser->at = opens ? parser->at : start;
	const char *value_start = parser->at, *name = parser_word(parser);
	name = parser_takes(parser, ",") ? parser_word(parser) : name;
	bool assigns = parser_takes(parser, ":=") || parser_takes(parser, "=");
	parser->at = assigns ? parser->at : value_start;
	if (!opens && !assigns) {
		if (keyword != NAME("else"))
			print_safely(page);
		return;
	}
	struct form *value = parse_expression(parser);
	value = keyword == NAME("range") ? element_of(parser, start, value) : value;
	if (assigns)
		bind(page, name, value);
	if (opens && page->nesting++ < MAX_NESTING)
		page->outer_data[page->nesting - 1] = parser->data;
	if (keyword == NAME("range") || keyword == NAME("with")) {
		parser->data = name_of(arena_format(parser->arena, ".%zu", page->nesting));
		bind(page, parser->data, value);
	}
}

static void read_blade_loop(struct page *page)
{
	struct parser *parser = &page->parser;
	const char *start = parser->at;
	parser_takes(parser, "(");
	struct form *element = element_of(parser, start, parse_expression(parser));
	parser_word(parser);
	const char *name = parser_word(parser);
	bind(page, parser_takes(parser, "=>") ? parser_word(parser) : name, element);
}

static void read_blade_include(struct page *page)
{
	struct parser *parser = &page->parser;
	parser_takes(parser, "(");
	struct form *name = parse_expression(parser);
	include(page, name, parser_takes(parser, ",") ? parse_expression(parser) : NULL);
}

/* The value of one of the attributes that the parser stands on; it moves there. */
static bool seek_attribute(struct parser *parser, const char *name)
{
	const char *at = parser->at;
	for (; (at = memmem(at, (size_t)(parser->end - at), name, strlen(name))); at++) {
		const char *quote = at + strlen(name) + 1;
		if (!isspace((unsigned char)at[-1]) || quote >= parser->end || quote[-1] != '=')
			continue;
		const char *close = memchr(quote + 1, *quote, (size_t)(parser->end - quote - 1));
		parser->at = quote + 1;
		parser->end = close ? close : parser->end;
		return true;
	}
	return false;
}

static const char *attribute(const struct page *page, const char *name)
{
	struct parser copy = page->parser;
	return seek_attribute(&copy, name) ? name_of_bytes(copy.at, (size_t)(copy.end - copy.at))
					   : NULL;
}

static void read_jsp_out(struct page *page)
{
	bool is_raw = text_equal(attribute(page, "escapeXml"), "false");
	if (seek_attribute(&page->parser, "value"))
		(is_raw ? print_raw : print_escaped)(page);
}

/* An expression in any other library's tag is that tag's to escape. */
static void read_jsp_tag(struct page *page)
{
	struct parser *parser = &page->parser;
	const char *start = parser->at, *name = attribute(page, "var"),
		   *file = attribute(page, "page") ?: attribute(page, "file");
	if (file)
		include(page, parser_form(parser, FORM_TEXT, file, start, NULL, NULL), NULL);
	else if (seek_attribute(parser, "items"))
		bind(page, name, element_of(parser, start, parse_expression(parser)));
	else if (name && seek_attribute(parser, "value"))
		bind(page, name, parse_expression(parser));
}

static void print_thymeleaf_raw(struct page *page)
{
	print_as(page, TEMPLATE_RAW, false, "<p>");
}

static void print_thymeleaf_link(struct page *page)
{
	print_as(page, TEMPLATE_ESCAPED, true, "<a href=\"");
}

static void read_thymeleaf_loop(struct page *page)
{
	struct parser *parser = &page->parser;
	const char *start = parser->at, *name = parser_word(parser);
	if (parser_takes(parser, ","))
		parser_word(parser);
	if (parser_takes(parser, ":"))
		bind(page, name, element_of(parser, start, parse_expression(parser)));
}

static void read_statement_id(struct page *page)
{
	page->statement_id = attribute(page, "id") ?: NAME("");
}

static void print_sql(struct page *page)
{
	print_as(page, TEMPLATE_SQL, false, "");
}

static void bind_sql(struct page *page)
{
	print_as(page, TEMPLATE_ESCAPED, true, "");
}

static const struct page_tag jinja_tags[] = {
	{"{#", "#}", NULL},
	{"{% raw %}", "{% endraw %}", NULL},
	{"{% verbatim %}", "{% endverbatim %}", NULL},
	{"{% comment %}", "{% endcomment %}", NULL},
	{"{{!--", "--}}", NULL},
	{"{{{", "}}}", print_raw},
	{"{{", "}}", read_jinja_output},
	{"{%", "%}", read_jinja_statement},
	{0},
};
static const struct page_tag blade_tags[] = {
	{"{{--", "--}}", NULL},
	{"@{{", "}}", NULL},
	{"@verbatim", "@endverbatim", NULL},
	{"<?", "?>", NULL},
	{"{!!", "!!}", print_raw},
	{"{{", "}}", print_escaped},
	{"@foreach", ")", read_blade_loop},
	{"@forelse", ")", read_blade_loop},
	{"@include", ")", read_blade_include},
	{"@extends", ")", read_blade_include},
	{"@if", ")", NULL},
	{0},
};
static const struct page_tag go_tags[] = {{"{{/*", "}}", NULL}, {"{{", "}}", read_go_action}, {0}};
static const struct page_tag jsp_tags[] = {
	{"<%--", "--%>", NULL},    {"<%@", "%>", read_jsp_tag},
	{"<%", "%>", NULL},        {"<c:out", ">", read_jsp_out},
	{"<:", ">", read_jsp_tag}, /* any other with a prefix */
	{"${", "}", print_raw},    {0},
};
static const struct page_tag thymeleaf_tags[] = {
	{"th:utext=\"", "\"", print_thymeleaf_raw},
	{"th:text=\"", "\"", print_safely},
	{"th:href=\"", "\"", print_thymeleaf_link},
	{"th:each=\"", "\"", read_thymeleaf_loop},
	{"th:with=\"", "\"", read_bindings},
	{"[(", ")]", print_raw},
	{"[[", "]]", print_safely},
	{0},
};
static const struct page_tag mybatis_tags[] = {
	{"<!--", "-->", NULL},
	{"<select", ">", read_statement_id},
	{"<insert", ">", read_statement_id},
	{"<update", ">", read_statement_id},
	{"<delete", ">", read_statement_id},
	{"<sql", ">", read_statement_id},
	{"${", "}", print_sql},
	{"#{", "}", bind_sql},
	{0},
};

static const struct {
	const char *patterns;
	enum language_id renderer;
	const struct page_tag *tags;
} dialects[] = {
	[DIALECT_JINJA] = {"*.jinja *.jinja2 *.j2 *.njk *.hbs *.handlebars *.mustache",
			   LANGUAGE_PYTHON, jinja_tags},
	[DIALECT_TWIG] = {"*.twig", LANGUAGE_PHP, jinja_tags},
	[DIALECT_BLADE] = {"*.blade.php", LANGUAGE_PHP, blade_tags},
	[DIALECT_GO] = {"*.tmpl *.gohtml *.gotmpl", LANGUAGE_GO, go_tags},
	[DIALECT_JSP] = {"*.jsp *.jspf *.tag", LANGUAGE_JAVA, jsp_tags},
	[DIALECT_THYMELEAF] = {"", LANGUAGE_JAVA, thymeleaf_tags},
	[DIALECT_MYBATIS] = {"", LANGUAGE_JAVA, mybatis_tags},
};

static bool has_go_action(const char *text)
{
	for (const char *at = text; (at = strstr(at, "{{")); at += 2) {
		const char *word = at + 2 + strspn(at + 2, " -");
		if (*word == '.' || words_contain_n("define range end", word, strcspn(word, " }")))
			return true;
	}
	return false;
}

enum dialect dialect_of_page(const char *path, const char *text)
{
	const char *extension = strrchr(path_name(path), '.');
	for (enum dialect dialect = DIALECT_JINJA; extension && dialect < COUNT_OF(dialects);
	     dialect++)
		if (strstr(dialects[dialect].patterns, extension) &&
		    words_match_path(dialects[dialect].patterns, path))
			return dialect;
	if (text && text_equal(extension, ".xml"))
		return strstr(text, "<mapper ") ? DIALECT_MYBATIS : DIALECT_NONE;
	if (!text || !extension || !words_contain(".html .htm", extension))
		return DIALECT_NONE;
	return strstr(text, " th:")  ? DIALECT_THYMELEAF
	       : strstr(text, "{%")  ? DIALECT_JINJA
	       : has_go_action(text) ? DIALECT_GO
	       : strstr(text, "{{")  ? DIALECT_JINJA
				     : DIALECT_NONE;
}

/* The length of the tag's opening at `at`, or 0. */
static size_t opening(const struct page_tag *tag, const char *at)
{
	if (text_equal(tag->open, "<:")) {
		size_t prefix = *at == '<' ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz") : 0;
		return prefix && at[prefix + 1] == ':' ? prefix + 2 : 0;
	}
	if (!text_starts_with(at, tag->open))
		return 0;
	const char *rest = at + strlen(tag->open);
	/* Brackets and braces are also a script's or a style's. */
	bool is_other =
		(*at == '[' && !text_starts_with(rest + strspn(rest, " "), "${")) ||
		(text_equal(tag->close, ")") && rest[strspn(rest, " ")] != '(') ||
		(text_equal(tag->open, "{#") && at[2] != ' ' && at[2] != '-' && at[2] != '\n');
	return is_other ? 0 : strlen(tag->open);
}

/* A closer of one character does not count in quotes or in nested brackets. */
static const char *find_close(const struct page_tag *tag, const char *at)
{
	if (tag->close[1] || *tag->close == '"')
		return strstr(at, tag->close);
	int depth = *tag->close == ')' ? -1 : 0;
	for (char quote = '\0'; *at; at++) {
		if (quote ? *at == quote : *at == '"' || *at == '\'')
			quote = quote ? '\0' : *at;
		else if (!quote && *at == *tag->close && depth <= 0)
			return at;
		else if (!quote)
			depth += !!strchr("({", *at) - !!strchr(")}", *at);
	}
	return NULL;
}

/* Returns where the text goes on, or NULL. */
static const char *read_tag(struct page *page, const struct page_tag *tag, const char *at)
{
	const char *inside = at + opening(tag, at), *close = find_close(tag, inside);
	if (!close)
		return NULL;
	struct parser *parser = &page->parser;
	parser->at = inside + (inside < close && strchr("-~+", *inside));
	parser->end = close - (parser->at < close && strchr("-~+", close[-1]));
	parser->line = page->markup.line;
	if (tag->read)
		tag->read(page);
	markup_skip(&page->markup, at, close);
	return close + strlen(tag->close);
}

void read_page(struct template_reading *reading, enum dialect dialect)
{
	const char *text = reading->text;
	struct page page = {.reading = reading,
			    .parser = {reading->arena, dialect, text, text, text, TEMPLATE_DATA},
			    .markup = markup_start(),
			    .outer_data = {TEMPLATE_DATA},
			    .escapes = true};
	for (const char *at = text; at && (at = strpbrk(at, "{<@$#[t"));) {
		const struct page_tag *tag = dialects[dialect].tags;
		while (tag->open && (*tag->open != *at || !opening(tag, at)))
			tag++;
		if (!tag->open) {
			at++;
			continue;
		}
		markup_add(&page.markup, text, at);
		at = text = read_tag(&page, tag, at);
		if (!at)
			reading->problem = "one of its tags is not closed";
	}
	if (page.parser.is_too_deep)
		reading->problem = "one of its expressions is too long, or nested too deeply";
	struct form *block = take_block(&page, 0, reading->text);
	block->line = 1;
	reading->page = block;
	reading->renderer = languages[dialects[dialect].renderer];
	reading->is_sql = dialect == DIALECT_MYBATIS;
	vec_release(&page.statements);
	markup_release(&page.markup);
}
