#include <ctype.h>
#include <string.h>

#include "agents/job/words.h"
#include "agents/lang/template/reader.h"

#define MAX_DEPTH 40
#define MAX_LINKS 200

/* What filters, and Go's functions, do to text. Any other makes a value of its own. */
#define RAW_FILTERS                                                                             \
	"safe raw safeseq Safe safeHTML SafeHTML safeHtml noescape unescape unescaped rawHTML " \
	"htmlSafe HTML"
#define ESCAPING_FILTERS "e escape forceescape force_escape striptags html escapeXml htmlEscape"
#define PASSING_FILTERS                                                                            \
	"default d default_if_none upper lower title capitalize capfirst trim truncate "           \
	"truncatechars truncatewords replace join format first last reverse sort slice string "    \
	"list "                                                                                    \
	"indent center wordwrap cut add linebreaks linebreaksbr markdown trans items batch split " \
	"print printf index or"
#define TESTS "in is not eq ne lt gt le ge matches empty"

typedef VEC(struct form *) forms;

static struct form *form_of_all(struct parser *parser, enum form_kind kind, const char *start,
				struct form *const *kids, size_t count)
{
	struct form *form = arena_alloc(parser->arena, sizeof(*form));
	*form = (struct form){
		.kind = (uint8_t)kind,
		.count = (uint32_t)count,
		.line = parser->line,
		.end_line = parser->line,
		.start = (uint32_t)(start - parser->text),
		.end = (uint32_t)(parser->at - parser->text),
		.kids = (struct form **)arena_alloc(parser->arena, count * sizeof(void *))};
	for (size_t i = 0; kids && i < count; i++)
		form->kids[i] = kids[i];
	return form;
}

struct form *parser_form(struct parser *parser, enum form_kind kind, const char *name,
			 const char *start, struct form *first, struct form *second)
{
	struct form *form = form_of_all(parser, kind, start, (struct form *[]){first, second},
					(size_t) !!first + !!second);
	form->name = name ? name_of(name) : NULL;
	return form;
}

struct form *parser_assignment(struct parser *parser, const char *name, const char *start,
			       struct form *value)
{
	struct form *kids[] = {parser_form(parser, FORM_NAME, name, start, NULL, NULL), value,
			       form_none(), form_none()};
	struct form *assignment = form_of_all(parser, FORM_ASSIGN, start, kids, COUNT_OF(kids));
	assignment->flags = FORM_DECLARES;
	return assignment;
}

static char peek(struct parser *parser)
{
	while (parser->at < parser->end && isspace((unsigned char)*parser->at))
		parser->at++;
	return (char)(parser->at < parser->end ? *parser->at : '\0');
}

/* With no white space before it. */
static bool touches(struct parser *parser, const char *sign)
{
	size_t len = strlen(sign);
	bool found =
		(size_t)(parser->end - parser->at) >= len && memcmp(parser->at, sign, len) == 0;
	parser->at += found ? len : 0;
	return found;
}

bool parser_takes(struct parser *parser, const char *sign)
{
	const char *before = parser->at;
	peek(parser);
	if (touches(parser, sign))
		return true;
	parser->at = before;
	return false;
}

const char *parser_word(struct parser *parser)
{
	peek(parser);
	const char *start = parser->at;
	while (parser->at < parser->end &&
	       (isalnum((unsigned char)*parser->at) || *parser->at == '_' || *parser->at & 0x80 ||
		(*parser->at == '$' && parser->at == start)))
		parser->at++;
	return parser->at > start ? name_of_bytes(start, (size_t)(parser->at - start)) : NULL;
}

static struct form *parse_text(struct parser *parser)
{
	const char *start = parser->at++;
	while (parser->at < parser->end && *parser->at != *start)
		parser->at += *parser->at == '\\' && parser->at + 1 < parser->end ? 2 : 1;
	const char *text = name_of_bytes(start + 1, (size_t)(parser->at - start - 1));
	parser->at += parser->at < parser->end;
	return parser_form(parser, FORM_TEXT, text, start, NULL, NULL);
}

/* After the opening bracket. `first` is a callee or a type, or NULL. */
static struct form *parse_items(struct parser *parser, enum form_kind kind, const char *start,
				struct form *first)
{
	auto_vec forms items = {0};
	if (first)
		vec_push(&items, first);
	for (char next; (next = peek(parser)) && !strchr(")]}", next);) {
		const char *from = parser->at;
		struct form *item = parse_expression(parser);
		if (parser_takes(parser, "=>") || parser_takes(parser, "=") ||
		    parser_takes(parser, ":")) {
			if (item->kind == FORM_NAME)
				item->kind = FORM_TEXT;
			item = parser_form(parser, FORM_PAIR, NULL, from, item,
					   parse_expression(parser));
			if (kind == FORM_LIST && !items.len)
				vec_push(&items, form_none());
			kind = kind == FORM_LIST && items.items[0] == form_none() ? FORM_MAP : kind;
		}
		vec_push(&items, item);
		parser->at += !parser_takes(parser, ",") && parser->at == from;
	}
	parser->at += parser->at < parser->end;
	return form_of_all(parser, kind, start, items.items, items.len);
}

static struct form *apply_filter(struct parser *parser, const char *name, const char *start,
				 struct form *value)
{
	if (words_contain(RAW_FILTERS, name)) {
		parser->prints_raw = true;
		return parser_assignment(parser, TEMPLATE_RAW, start, value);
	}
	if (words_contain(ESCAPING_FILTERS, name))
		return parser_form(parser, FORM_CALL, NULL, start,
				   parser_form(parser, FORM_NAME, "__escape", start, NULL, NULL),
				   value);
	return words_contain(PASSING_FILTERS, name)
		       ? value
		       : parser_form(parser, FORM_NOT, NULL, start, value, NULL);
}

static struct form *parse_primary(struct parser *parser)
{
	char next = peek(parser);
	const char *start = parser->at;
	if (next && strchr("\"'`", next))
		return parse_text(parser);
	if (touches(parser, "(") || touches(parser, "${") || touches(parser, "*{")) {
		struct form *group = parse_items(parser, FORM_MIX, start, NULL);
		return group->count == 1 ? group->kids[0] : group;
	}
	/* Thymeleaf's links and messages. */
	if (touches(parser, "@{") || touches(parser, "#{"))
		return parser_form(parser, FORM_NOT, NULL, start,
				   parse_items(parser, FORM_MIX, start, NULL), NULL);
	if (touches(parser, "["))
		return parse_items(parser, FORM_LIST, start, NULL);
	if (touches(parser, "{"))
		return parse_items(parser, FORM_MAP, start, form_none());
	if (next == '.' && parser->dialect == DIALECT_GO)
		return parser_form(parser, FORM_NAME, parser->data, start, NULL, NULL);
	const char *word = parser_word(parser);
	if (word == NAME("fn") && touches(parser, ":") && (word = parser_word(parser)) &&
	    touches(parser, "("))
		return apply_filter(parser, word, start,
				    parse_items(parser, FORM_MIX, start, NULL));
	if (word && parser->dialect == DIALECT_MYBATIS)
		return parser_form(parser, FORM_FIELD, word, start,
				   parser_form(parser, FORM_NAME, TEMPLATE_DATA, start, NULL, NULL),
				   NULL);
	return word ? parser_form(parser, FORM_NAME, word == NAME("$") ? TEMPLATE_DATA : word,
				  start, NULL, NULL)
		    : NULL;
}

static struct form *parse_operand(struct parser *parser)
{
	peek(parser);
	const char *start = parser->at;
	struct form *form = parse_primary(parser);
	for (unsigned links = 0; form; links++) {
		bool is_php = parser->dialect == DIALECT_BLADE;
		if (is_php ? touches(parser, "->") || touches(parser, "?->") ||
				     touches(parser, "::")
			   : touches(parser, ".") || touches(parser, "?.")) {
			const char *name =
				parser->at < parser->end && !isspace((unsigned char)*parser->at)
					? parser_word(parser)
					: NULL;
			form = name ? parser_form(parser, FORM_FIELD, name, start, form, NULL)
				    : form;
		} else if (touches(parser, "(")) {
			form = parse_items(parser, FORM_CALL, start, form);
		} else if (touches(parser, "[")) {
			struct form *key = parse_items(parser, FORM_MIX, start, NULL);
			form = parser_form(parser, FORM_INDEX, NULL, start, form,
					   key->count == 1 ? key->kids[0] : form_none());
		} else {
			break;
		}
		parser->is_too_deep |= links == MAX_LINKS;
		form = links < MAX_LINKS ? form
					 : parser_form(parser, FORM_MIX, NULL, start, NULL, NULL);
	}
	return form;
}

static struct form *join_operands(struct parser *parser, const char *start, const forms *operands,
				  bool joins_text)
{
	const struct form *first = operands->len > 1 ? operands->items[0] : form_none();
	if (parser->dialect == DIALECT_GO && first->kind == FORM_NAME &&
	    isalpha((unsigned char)*first->name))
		return apply_filter(parser, first->name, start,
				    form_of_all(parser, FORM_MIX, start, operands->items + 1,
						operands->len - 1));
	return operands->len == 1 ? operands->items[0]
				  : form_of_all(parser, joins_text ? FORM_CONCAT : FORM_MIX, start,
						operands->items, operands->len);
}

/* After the bar. */
static struct form *parse_filter(struct parser *parser, const char *start, struct form *value)
{
	const char *name = parser_word(parser);
	struct form *arguments = touches(parser, "(")   ? parse_items(parser, FORM_MIX, start, NULL)
				 : touches(parser, ":") ? parse_operand(parser)
							: NULL;
	if (!name)
		return value;
	/* Twig's `e("js")` and `e("url")` suit their place. */
	if (arguments && words_contain(ESCAPING_FILTERS, name))
		name = "";
	if (arguments)
		value = parser_form(parser, FORM_MIX, NULL, start, value, arguments);
	return apply_filter(parser, name, start, value);
}

static bool ends_expression(struct parser *parser, bool in_choice)
{
	char next = peek(parser);
	bool compares = next == '=' && parser->at + 1 < parser->end && parser->at[1] == '=';
	return !next || (strchr(")]},=", next) && !compares) || (next == ':' && !in_choice);
}

struct form *parse_expression(struct parser *parser)
{
	peek(parser);
	const char *start = parser->at;
	auto_vec forms operands = {0};
	bool joins_text = false, in_test = false, in_choice = false;
	parser->depth++;
	for (unsigned steps = 0; !ends_expression(parser, in_choice); steps++) {
		const char *before = parser->at;
		if (parser->depth > MAX_DEPTH || steps > MAX_LINKS) {
			parser->is_too_deep = true;
			parser->at = parser->end;
		} else if (touches(parser, "||") || touches(parser, "??") ||
			   touches(parser, "?:")) {
			in_test = false;
		} else if (parser->dialect < DIALECT_JSP && operands.len && touches(parser, "|")) {
			/* Go's bar takes all before it; the others, the last operand. */
			if (parser->dialect == DIALECT_GO) {
				operands.items[0] = join_operands(parser, start, &operands, false);
				operands.len = 1;
			}
			struct form **last = &operands.items[operands.len - 1];
			*last = parse_filter(parser, start, *last);
		} else if (touches(parser, "?")) {
			operands.len = 0;
			in_choice = true;
			in_test = joins_text = false;
		} else {
			struct form *operand = parse_operand(parser);
			const char *word =
				operand && operand->kind == FORM_NAME ? operand->name : "";
			if (word == NAME("as") || word == NAME("with")) {
				parser->at = before;
				break;
			}
			bool is_go = parser->dialect == DIALECT_GO;
			bool tests = operand ? !is_go && words_contain(TESTS, word)
					     : !!strchr("=<>!", *before);
			if (!operand) {
				joins_text |= !!strchr("+~.", *before);
				parser->at += 1 + (tests ? strspn(before + 1, "=") : 0);
				parser->at = MIN_OF(parser->at, parser->end);
			}
			operands.len -= tests && !in_test && operands.len;
			if (tests || word == NAME("if") || word == NAME("else"))
				in_test = word != NAME("else");
			else if (operand && !in_test && (is_go || !words_contain("and or", word)))
				vec_push(&operands, operand);
		}
	}
	parser->depth--;
	return join_operands(parser, start, &operands, joins_text);
}
