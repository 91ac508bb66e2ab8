#include "agents/security/dataflow/text_uses.h"

#include <ctype.h>

#include "agents/code/mentions.h"
#include "agents/code/templates.h"
#include "agents/job/words.h"
#include "agents/security/dataflow/built_markup.h"
#include "agents/security/dataflow/escapers.h"
#include "agents/security/lost/escapes.h"
#include "agents/web/vocabulary.h"
#include "base/text.h"

#define MAX_DEPTH 24
#define MAX_STEPS 400
#define MAX_WRITTEN_BYTES 200
#define TEXT_FIELDS                                                                            \
	"name names title subject description desc summary message msg comment note notes "    \
	"username "                                                                            \
	"nickname realname fullname displayname firstname lastname email author filename bio " \
	"reason caption branch query keyword content body text slug alias user-agent "         \
	"useragent hostname referer referrer"
#define OTHER_FIELDS                                                                              \
	"html markup safe escaped rendered formatted sanitized id ids count class css icon node " \
	"tag-name type date time size length is has url link error-code"
/* Whose text is mostly the project's own. */
#define OWN_OBJECTS                                                                             \
	"form config settings conf option options opts lang language locale i18n "              \
	"theme field col tab menu type constructor class strings messages labels translations " \
	"l10n class-name meta plugin module"
/* These give their receiver's or their operands' text, changed in no way that protects. */
#define PASSING_CALLS                                                                            \
	"String str strval toString to_s valueOf trim strip rtrim ltrim truncate substr "        \
	"substring "                                                                             \
	"mb_substr slice nl2br ucfirst ucwords capitalize titleize strtolower strtoupper lower " \
	"upper downcase upcase toLowerCase toUpperCase join implode presence concat sprintf "    \
	"Sprintf format formatted"
#define TRANSLATING_CALLS "t $t tr Tr trans translate _ __ gettext $gettext ngettext _t $tc"
#define FORMATTING_CALLS "sprintf Sprintf Fprintf printf format formatted"
#define WRITING_CALLS "append write print println Append Write WriteString"
#define TEXT_SETTERS "text createTextNode setText __escape"
#define TEXT_PROPERTIES "textContent innerText"
/* What is given markup in order to escape the values in it, or not to show it in a page. */
#define OTHER_TAKERS \
	"html format_html format_html_join log debug info warn warning error Error css sql svg"
#define HTML_TAGS                                                                                  \
	"a b i u p em strong span div li ul ol td th tr h1 h2 h3 h4 h5 h6 img option label input " \
	"button small pre code dt dd textarea"

struct scan {
	struct source *source;
	text_uses *out;
	struct map given; /* a function's variables to their one value, or to form_none() */
	struct map pages; /* those of them that markup is written to */
	bool is_template;
	bool is_page;          /* of any engine */
	uint32_t joined_until; /* the end of the last string that is built */
	unsigned steps;
};

struct way {
	enum text_handling handling;
	const char *taker;
	unsigned depth;
};

bool names_text_field(const char *text)
{
	return name_has_word(text, TEXT_FIELDS);
}

static const char *one_spelling(const char *name)
{
	bool is_getter = text_starts_with(name, "get") &&
			 (isupper((unsigned char)name[3]) || name[3] == '_');
	auto_free char *lower = xstrdup(name);
	char *end = lower;
	for (const char *at = name + (is_getter ? 3 : 0); *at; at++)
		if (isalnum((unsigned char)*at))
			*end++ = (char)tolower((unsigned char)*at);
	return name_of_bytes(lower, (size_t)(end - lower));
}

static bool is_joined(const struct form *form)
{
	return form->kind == FORM_CONCAT ||
	       (form->kind == FORM_BINARY && words_contain("+ . % <<", form->name));
}

static bool has_html_tag(const char *text)
{
	for (const char *at = text; (at = strchr(at, '<'));) {
		at += 1 + (at[1] == '/');
		size_t len = strspn(at, "abcdefghijklmnopqrstuvwxyz123456");
		if (len && (at[len] == '>' || at[len] == ' ') &&
		    words_contain_n(HTML_TAGS, at, len))
			return true;
	}
	return false;
}

static bool is_markup(const struct form *form)
{
	for (uint32_t i = 0; is_joined(form) && i < form->count; i++)
		if (is_markup(form->kids[i]))
			return true;
	return form->kind == FORM_TEXT && has_html_tag(form->name);
}

/* As in `sprintf("<b>%s</b>", name)` and `out.append("<b>").append(name)`. */
static bool formats_markup(const struct form *call, const char *name)
{
	const struct form *receiver = form_object(form_callee(call));
	if (name == NAME("append") && receiver->kind == FORM_CALL && receiver->count == 2)
		return final_name(receiver) == name && is_markup(receiver->kids[1]);
	bool has_markup = is_markup(receiver);
	for (uint32_t i = 1; i < MIN_OF(call->count, 3); i++)
		has_markup |= is_markup(call->kids[i]);
	return has_markup && words_contain(FORMATTING_CALLS, name);
}

static void add_field(struct scan *scan, const struct form *whole, struct way way)
{
	const struct form *field = whole->kind == FORM_CALL ? form_callee(whole) : whole;
	const char *name = field->kind == FORM_FIELD            ? field->name
			   : form_key(field)->kind == FORM_TEXT ? form_key(field)->name
								: NULL;
	if (!name || !names_text_field(name) || name_has_word(name, OTHER_FIELDS) ||
	    whole->end - whole->start > MAX_WRITTEN_BYTES)
		return;
	const struct form *object = form_object(field);
	while (object->kind == FORM_INDEX && !final_name(object))
		object = form_object(object);
	const char *owner = final_name(object) ?: "";
	if (name_has_word(owner, OWN_OBJECTS) || words_contain("this self", owner))
		return;
	vec_push(scan->out,
		 (struct text_use){.handling = way.handling,
				   .field = one_spelling(name),
				   .owner = one_spelling(*owner == '.' ? "" : owner),
				   .written = name_of_bytes(scan->source->code + whole->start,
							    whole->end - whole->start),
				   .name = name,
				   .taker = way.taker,
				   .line = whole->line});
}

/* What a page is handed by name is a field of no record. */
static void add_variable(struct scan *scan, const struct form *variable, struct way way)
{
	const char *name = variable->name + (*variable->name == '$' || *variable->name == '@');
	if (names_text_field(name) && !name_has_word(name, OTHER_FIELDS " " OWN_OBJECTS))
		vec_push(scan->out, (struct text_use){.handling = way.handling,
						      .field = one_spelling(name),
						      .owner = NAME(""),
						      .written = variable->name,
						      .name = name_of(name),
						      .is_variable = true,
						      .line = variable->line});
}

static void add_fields(struct scan *scan, const struct form *form, struct way way);

static void add_fields_from(struct scan *scan, const struct form *form, uint32_t first,
			    struct way way)
{
	for (uint32_t i = first; i < form->count; i++)
		add_fields(scan, form->kids[i], way);
}

static bool is_escaping_call(const struct form *call)
{
	if (call->kind != FORM_CALL || call->count < 2)
		return false;
	const char *name = final_name(call) ?: "",
		   *owner = final_name(form_object(form_callee(call)));
	/* As in `Html::encode`. */
	auto_free char *whole =
		owner && isupper((unsigned char)*owner) ? xformat("%s_%s", owner, name) : NULL;
	return words_contain(TEXT_SETTERS, name) || names_escaper(name, owner) ||
	       names_escaper(whole, owner);
}

/* A helper that a template prints the result of may escape, or leave that to its callers. */
static void add_taken_fields(struct scan *scan, const struct form *call, struct way way)
{
	const char *name = final_name(call);
	for (uint32_t i = 1; name && i < call->count; i++) {
		auto_free char *taker = xformat("%s %u", name, i);
		const struct form *operand = call->kids[i];
		struct way inner = {way.handling, name_of(taker), way.depth};
		if (operand->kind == FORM_PAIR)
			operand = form_value(operand);
		if (is_escaping_call(operand)) {
			inner.handling = TEXT_ESCAPED;
			operand = operand->kids[1];
		}
		size_t first = scan->out->len;
		if (operand->kind != FORM_MAP && operand->kind != FORM_LIST)
			add_fields(scan, operand, inner);
		if (scan->out->len > first && i == 1 && call->count <= 3 &&
		    inner.handling != TEXT_ESCAPED && is_own_escaper(scan->source, name))
			for (size_t j = first; j < scan->out->len; j++)
				scan->out->items[j].handling = TEXT_ESCAPED;
	}
}

static void add_fields_of_call(struct scan *scan, const struct form *call, struct way way)
{
	const char *name = final_name(call) ?: "";
	const struct form *key = call->count > 1 ? call->kids[1] : form_none();
	/* Where nothing escapes by default, translating may. Rails does if the key ends so. */
	if (words_contain(TRANSLATING_CALLS, name) && way.handling <= TEXT_MARKED) {
		if (key->kind != FORM_TEXT || !text_ends_with(key->name, "html"))
			add_fields_from(scan, call, 1, way);
	} else if (words_contain(PASSING_CALLS, name)) {
		add_fields(scan, form_object(form_callee(call)), way);
		add_fields_from(scan, call, 1, way);
	} else if (call->count == 1 && form_callee(call)->kind == FORM_FIELD) {
		add_field(scan, call, way);
	} else if (way.handling >= TEXT_PRINTED && !way.taker && !is_escaping_call(call)) {
		add_taken_fields(scan, call, way);
	}
}

/* The fields whose text the value holds as it is. */
static void add_fields(struct scan *scan, const struct form *form, struct way way)
{
	if (way.depth++ > MAX_DEPTH || scan->steps++ > MAX_STEPS)
		return;
	switch (form->kind) {
	case FORM_FIELD:
	case FORM_INDEX:
		add_field(scan, form, way);
		break;
	case FORM_CALL:
		add_fields_of_call(scan, form, way);
		break;
	case FORM_NAME: {
		const struct form *given = map_get(&scan->given, form->name);
		if (given && given->end <= form->start)
			add_fields(scan, given, way);
		else if (scan->is_page && !way.taker)
			add_variable(scan, form, way);
		break;
	}
	case FORM_MIX:
		/* A page's call may have no brackets, as in `.i18n.Tr "key" .Name`. */
		if (form->count > 1 && form->kids[0]->kind == FORM_FIELD &&
		    form->kids[1]->kind == FORM_TEXT)
			add_fields_of_call(scan,
					   &(struct form){.kind = FORM_CALL,
							  .count = form->count,
							  .kids = form->kids},
					   way);
		else
			add_fields_from(scan, form, 0, way);
		break;
	case FORM_IF:
	case FORM_AND:
	case FORM_PAIR:
	case FORM_MAP:
		add_fields_from(scan, form, 1, way);
		break;
	case FORM_BLOCK:
		add_fields_from(scan, form, form->count - !!form->count, way);
		break;
	default:
		if (is_joined(form) || form->kind == FORM_OR || form->kind == FORM_LIST)
			add_fields_from(scan, form, 0, way);
	}
}

static void add_operands(struct scan *scan, const struct form *form, enum text_handling handling)
{
	struct way way = {.handling = handling};
	scan->steps = 0;
	if (form->kind == FORM_CALL && form->count > 1)
		add_fields_from(scan, form, 1, way);
	else if (form->kind == FORM_CALL)
		add_fields(scan, form_object(form_callee(form)), way);
	else
		add_fields(scan, is_joined(form) ? form : form_value(form), way);
}

/* The variable that a call writes to, or NULL. */
static const char *written_to(const struct form *call)
{
	const struct form *object = form_object(form_callee(call));
	return form_callee(call)->kind == FORM_FIELD && object->kind == FORM_NAME &&
			       call->count == 2 &&
			       words_contain(WRITING_CALLS, form_callee(call)->name)
		       ? object->name
		       : NULL;
}

static bool note_variable(const struct form *form, void *context)
{
	struct scan *scan = context;
	struct map *given = &scan->given;
	if (written_to(form) && is_markup(form->kids[1]))
		map_put(&scan->pages, written_to(form), scan);
	const struct form *target = form_target(form);
	if (target->kind == FORM_NAME)
		map_put(given, target->name,
			(void *)(form->kind != FORM_ASSIGN || map_get(given, target->name)
					 ? form_none()
					 : form_value(form)));
	return form->kind != FORM_FUNCTION || !form->name;
}

/* As in JSX's `<p>{post.title}</p>`. */
static bool is_element_text(const struct scan *scan, const struct form *field)
{
	const char *code = scan->source->code, *at = code + field->start;
	if (at == code || *--at != '{' || code[field->end] != '}')
		return false;
	while (at > code && isspace((unsigned char)at[-1]))
		at--;
	return at > code + 1 && at[-1] == '>' && at[-2] != '=' &&
	       field->start >= scan->joined_until;
}

/* As in PHP's `out($user->name)`. */
static bool prints_escaped(const struct scan *scan, const struct form *call, const char *name)
{
	return call->count == 2 && form_callee(call)->kind == FORM_NAME &&
	       names_text_field(final_name(call->kids[1])) &&
	       template_is_possible(scan->source->path) && is_own_escaper(scan->source, name);
}

/* What a call does with its operands: an enum text_handling, or -1 if nothing of note. */
static int handling_by_call(const struct scan *scan, const struct form *call, const char *name)
{
	if (scan->is_template && words_contain("echo print", name))
		return TEXT_PRINTED;
	if (is_escaping_call(call) || prints_escaped(scan, call, name))
		return TEXT_ESCAPED;
	if (takes_html(call) || (name == NAME("raw") && form_callee(call)->kind == FORM_NAME))
		return words_contain("send end", name) ? -1 : TEXT_MARKED;
	return formats_markup(call, name) ||
			       (written_to(call) && map_get(&scan->pages, written_to(call)))
		       ? TEXT_BUILT
		       : -1;
}

/* Likewise. */
static int handling_by_assignment(const struct scan *scan, const struct form *form)
{
	const char *name = final_name(form_target(form)) ?: "";
	if (name == NAME(TEMPLATE_ESCAPED) || words_contain(TEXT_PROPERTIES, name))
		return TEXT_ESCAPED;
	if (name == NAME(TEMPLATE_RAW))
		return scan->is_template ? TEXT_PRINTED : TEXT_MARKED;
	return takes_html(form) ? TEXT_MARKED : -1;
}

static void scan_body(const struct scan *outer, const struct form *body);

static bool note_use(const struct form *form, void *context)
{
	struct scan *scan = context;
	if (form->kind == FORM_FUNCTION && form->name) {
		scan_body(scan, form_body(form));
		return false;
	}
	if (form->kind == FORM_CONCAT)
		scan->joined_until = MAX_OF(scan->joined_until, form->end);
	if (form->kind == FORM_FIELD && is_element_text(scan, form))
		add_field(scan, form, (struct way){.handling = TEXT_ESCAPED});
	bool is_call = form->kind == FORM_CALL;
	const char *name = (is_call ? final_name(form) : NULL) ?: "";
	int handling = is_call ? handling_by_call(scan, form, name)
		       : form->kind == FORM_ASSIGN || form->kind == FORM_PAIR
			       ? handling_by_assignment(scan, form)
		       : is_joined(form) && is_markup(form) ? TEXT_BUILT
							    : -1;
	if (handling >= 0)
		add_operands(scan, form, (enum text_handling)handling);
	if (handling < 0)
		return !words_contain(OTHER_TAKERS, name);
	/* What an engine would escape may be marked as safe further in. */
	return handling != TEXT_ESCAPED || final_name(form_target(form)) == NAME(TEMPLATE_ESCAPED);
}

static void scan_body(const struct scan *outer, const struct form *body)
{
	struct scan scan = {.source = outer->source,
			    .out = outer->out,
			    .is_template = outer->is_template,
			    .is_page = outer->is_page};
	form_walk(body, note_variable, &scan);
	form_walk(body, note_use, &scan);
	map_release(&scan.given);
	map_release(&scan.pages);
}

/* A component's escaped output is no part of its code, so only a plain `post.title` is taken. */
static void add_escaped_output(const struct template_output *output, text_uses *out)
{
	const char *start = output->expression + strspn(output->expression, " \t\n"), *end = start,
		   *owner = NULL, *field = start;
	for (; is_word_byte(*end) || *end == '.'; end++)
		if (*end == '.') {
			owner = field;
			field = end + 1;
		}
	const char *name = name_of_bytes(field, (size_t)(end - field));
	if (owner && !end[strspn(end, " \t\n")] && names_text_field(name))
		vec_push(out,
			 (struct text_use){.handling = TEXT_ESCAPED,
					   .field = one_spelling(name),
					   .owner = one_spelling(
						   name_of_bytes(owner, (size_t)(field - owner))),
					   .written = name_of_bytes(start, (size_t)(end - start)),
					   .name = name,
					   .line = output->line});
}

static int compare_uses(const void *left, const void *right)
{
	const struct text_use *a = left, *b = right;
	return a->line != b->line ? (a->line > b->line) - (a->line < b->line)
				  : strcmp(a->written, b->written)
					    ?: (int)a->handling - (int)b->handling ?: !a->taker - !b->taker;
}

void text_uses_find(struct source *source, text_uses *out)
{
	const struct template_file *template = source_template(source);
	auto_vec text_uses all = {0};
	bool escapes_by_default = false;
	for (size_t i = 0; template && i < template->reading.in_code.len; i++) {
		const struct template_output *output = &template->reading.in_code.items[i];
		escapes_by_default |= output->is_escaped;
		if (output->is_escaped)
			add_escaped_output(output, &all);
	}
	escapes_by_default |= words_match_path("*.vue *.svelte", source->path);
	if (template && template->page && !template->reading.is_sql)
		scan_body(&(struct scan){.source = template->page,
					 .out = &all,
					 .is_page = true,
					 .is_template = words_match_path("*.jsp *.jspf *.tag",
									 source->path)},
			  template->page->form);
	if (source_code_language(source) && source_form(source))
		scan_body(&(struct scan){.source = source,
					 .out = &all,
					 .is_page = template != NULL,
					 .is_template = template && !escapes_by_default},
			  source->form);
	if (all.len)
		qsort(all.items, all.len, sizeof(*all.items), compare_uses);
	/* Markup that is built and then printed is one use. */
	for (size_t i = 0; i < all.len; i++)
		if (!i || all.items[i].line != all.items[i - 1].line ||
		    all.items[i].written != all.items[i - 1].written ||
		    (all.items[i].handling && !all.items[i - 1].handling))
			vec_push(out, all.items[i]);
}
