#include "agents/security/lost/placements.h"

#include "agents/code/edits.h"
#include "agents/code/mentions.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/code/trim.h"
#include "agents/job/words.h"
#include "agents/security/dataflow/built_markup.h"
#include "agents/security/lost/escapes.h"
#include "agents/security/lost/measures.h"
#include "agents/web/vocabulary.h"
#include "base/text.h"
#include "schema/catalogue.h"

#define MAX_VALUE_BYTES 60
#define MAX_LINE_BYTES 400
#define TEXT_TAKERS \
	"text textContent innerText createTextNode setText attr setAttribute val content_tag"
#define FORMATTERS "format sprintf Sprintf Format"
#define QUERY_CALLS "where and or having order order-by joins query execute exec raw literal expr"
#define SQL_WORDS "select where update delete like and"
/* What is markup already, or is the project's own text. */
#define HARMLESS_WORDS                                                                            \
	"html markup rendered sanitized escaped safe clean svg icon template tpl css style i18n " \
	"lang locale translation translations options opts count total length size index"

enum placement {
	ELSEWHERE,
	APART,   /* an argument or an entry of its own */
	AS_TEXT, /* of an element */
	BUILT,   /* into any other string */
	IN_MARKUP,
	AS_HTML,
	IN_SQL,
	ASSIGNED,
};

struct uses {
	unsigned placements; /* a bit for each */
	const struct form *at;
	enum placement placement; /* of `at`, which is the first dangerous one */
};

struct side {
	struct source *source;
	struct map values; /* "FUNCTION VALUE" to its uses on the edited lines */
};

/* Where the walk stands. */
struct way {
	const char *function;
	const struct form *parameters; /* of that function, or NULL */
	enum placement placement;
	bool in_query;
};

static bool is_edited(const struct side *side, const struct form *form)
{
	return (side->source->view->tree == TREE_BASE ? change_removes : change_adds)(
		source_change(side->source), form->line, form->end_line);
}

static bool is_variable(const struct form *form)
{
	const char *name = final_name(form);
	bool is_getter = form->kind == FORM_CALL && form->count == 1 &&
			 form_callee(form)->kind == FORM_FIELD;
	return (form->kind == FORM_NAME || form->kind == FORM_FIELD || form->kind == FORM_INDEX ||
		is_getter) &&
	       name && strpbrk(name, "abcdefghijklmnopqrstuvwxyz") &&
	       form->end - form->start <= MAX_VALUE_BYTES;
}

static bool is_declared_number(const struct source *source, const struct form *parameters,
			       const struct form *value)
{
	if (!parameters || value->kind != FORM_NAME)
		return false;
	form_each_item (parameter, parameters)
		if (final_name(form_target(parameter)) == value->name)
			return text_has_word(name_of_bytes(source->code + parameter->start,
							   parameter->end - parameter->start),
					     "int long float number int64 Integer Long");
	return false;
}

static void note_use(struct side *side, struct way way, const struct form *value)
{
	auto_buf struct buf key = BUF_INIT(MAX_LINE_BYTES);
	buf_printf(&key, "%s ", way.function);
	buf_add_form(&key, value);
	struct map_entry *entry = map_insert(&side->values, buf_text(&key), key.len);
	struct uses *uses = entry->value =
		entry->value ?: arena_alloc(&side->source->view->index->forms, sizeof(*uses));
	uses->placements |= 1U << way.placement;
	if (!uses->at && way.placement >= IN_MARKUP && way.placement <= IN_SQL) {
		uses->at = value;
		uses->placement = way.placement;
	}
}

static bool is_joined(const struct form *form)
{
	return form->kind == FORM_CONCAT || (form->kind == FORM_BINARY && form->name == NAME("+"));
}

/* Whether what follows the text is a value or a column of a statement. */
static bool opens_sql_value(const char *text, size_t len, bool takes_numbers)
{
	static const char *const endings[] = {"*= '",       "*='",        "* like '",
					      "* like '%",  "* in (",     "* in ('",
					      "*order by ", "*values ('", "*, '"};
	auto_free char *tail =
		xmemdup(text + len - MIN_OF(len, MAX_VALUE_BYTES), MIN_OF(len, MAX_VALUE_BYTES));
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		if (wildcard_matches(endings[i], tail))
			return true;
	return takes_numbers && (wildcard_matches("*= ", tail) || wildcard_matches("*id=", tail));
}

struct joining {

	bool is_markup, is_sql;
};

static void read_texts(const struct form *form, struct joining *joining)
{
	for (uint32_t i = 0; is_joined(form) && i < form->count; i++)
		read_texts(form->kids[i], joining);
	if (form->kind != FORM_TEXT)
		return;
	joining->is_markup |= strstr(form->name, "</") || wildcard_matches("<*=\"*", form->name);
	joining->is_sql |= text_has_word(form->name, "SELECT WHERE AND LIKE ORDER VALUES") ||
			   wildcard_matches("*select * from *", form->name) ||
			   wildcard_matches("* where *=*", form->name);
}

static void walk(struct side *side, struct way way, const struct form *form);

static enum placement placement_after(const struct side *side, struct way way,
				      const struct joining *joining, const char *text, size_t len)
{
	if (joining->is_markup)
		return IN_MARKUP;
	if ((joining->is_sql || way.in_query) &&
	    opens_sql_value(text, len,
			    !source_does(side->source)->enforces_declared_types && joining->is_sql))
		return IN_SQL;
	return way.placement == AS_HTML ? IN_MARKUP : way.placement == AS_TEXT ? AS_TEXT : BUILT;
}

static void walk_parts(struct side *side, struct way way, const struct form *form,
		       const struct joining *joining, const char **before)
{
	if (is_joined(form)) {
		form_each (part, form)
			walk_parts(side, way, part, joining, before);
		return;
	}
	way.placement = placement_after(side, way, joining, *before, strlen(*before));
	walk(side, way, form);
	*before = form->kind == FORM_TEXT ? form->name : "";
}

/* The values of `"'%s'" % a`, `sprintf("'%s'", a)` and `"'{}'".format(a)`, from `first` on. */
static void walk_format(struct side *side, struct way way, const struct form *text,
			const struct form *values, uint32_t first)
{
	struct joining joining = {0};
	read_texts(text, &joining);
	const char *hole = text->name;
	for (uint32_t i = first; i < MAX_OF(values->count, first + 1); i++) {
		while (*hole && !(*hole == '%' && hole[1] && strchr("svdq", hole[1])) &&
		       *hole != '{')
			hole++;
		struct way inner = way;
		inner.placement = *hole && hole[1] != 'd'
					  ? placement_after(side, way, &joining, text->name,
							    (size_t)(hole - text->name))
					  : APART;
		walk(side, inner,
		     values->kind == FORM_LIST || first ? form_child(values, i) ?: form_none()
							: values);
		hole += *hole != '\0';
	}
}

static bool walk_built(struct side *side, struct way way, const struct form *form)
{
	const struct form *receiver = form_object(form_callee(form));
	bool formats = form->kind == FORM_CALL && form->count > 1 &&
		       words_contain(FORMATTERS, final_name(form) ?: "");
	if (is_joined(form)) {
		struct joining joining = {0};
		read_texts(form, &joining);
		walk_parts(side, way, form, &joining, &(const char *){""});
	} else if (form->kind == FORM_BINARY && form->name == NAME("%") &&
		   form_left(form)->kind == FORM_TEXT) {
		walk_format(side, way, form_left(form), form_right(form), 0);
	} else if (formats && receiver->kind == FORM_TEXT) {
		walk_format(side, way, receiver, form, 1);
	} else if (formats && form->kids[1]->kind == FORM_TEXT) {
		walk_format(side, way, form->kids[1], form, 2);
	} else {
		return false;
	}
	return true;
}

static enum placement placement_within(const struct form *form, const struct form *child,
				       enum placement outer)
{
	const char *taker = final_name(form->kind == FORM_PAIR     ? form_key(form)
				       : form->kind == FORM_ASSIGN ? form_target(form)
								   : form);
	if (form->kind == FORM_ASSIGN && child == form_target(form))
		return ASSIGNED;
	if (child == form_callee(form) || child == form_key(form) || child == form_condition(form))
		return ELSEWHERE;
	if (form->kind == FORM_OR || form->kind == FORM_IF)
		return outer;
	if (form->kind != FORM_CALL && form->kind != FORM_PAIR && form->kind != FORM_ASSIGN)
		return form->kind == FORM_LIST || form->kind == FORM_CAST || form->kind == FORM_MIX
			       ? APART
			       : ELSEWHERE;
	if (takes_html(form))
		return AS_HTML;
	return taker && (words_contain(TEXT_TAKERS, taker) || names_escaper(taker, NULL)) ? AS_TEXT
											  : APART;
}

static void walk(struct side *side, struct way way, const struct form *form)
{
	if (form->kind != FORM_BLOCK && form->kind != FORM_NONE && form->line &&
	    !is_edited(side, form))
		return;
	if (form->kind == FORM_FUNCTION && form->name) {
		way.function = form->name;
		way.parameters = form_parameters(form);
	}
	if (form->kind == FORM_CALL && form->count == 1 && takes_html(form)) {
		way.placement = AS_HTML;
		walk(side, way, form_object(form_callee(form)));
		return;
	}
	if (is_variable(form) && !is_declared_number(side->source, way.parameters, form))
		note_use(side, way, form);
	if (walk_built(side, way, form))
		return;
	form_each (child, form) {
		struct way inner = way;
		inner.placement = placement_within(form, child, way.placement);
		if (form->kind == FORM_CALL)
			inner.in_query = name_has_word(final_name(form), QUERY_CALLS);
		walk(side, inner, child);
	}
}

static bool is_new(const struct uses *now, const struct uses *before, const char *value)
{
	unsigned was = before->placements;
	if (now->placements & 1U << ASSIGNED && !(was & 1U << ASSIGNED))
		return false;
	if (now->placement == IN_SQL)
		return was & 1U << APART && !(was & (1U << IN_SQL | 1U << BUILT));
	if (was & (1U << IN_MARKUP | 1U << AS_HTML | 1U << BUILT) ||
	    name_has_word(value, HARMLESS_WORDS))
		return false;
	return was & 1U << AS_TEXT || (now->placement == AS_HTML && is_text_field(now->at));
}

static void report(struct source *source, const struct uses *uses)
{
	bool is_sql = uses->placement == IN_SQL;
	const struct form *at = uses->at;
	const char *text = name_of_bytes(source->code + at->start, at->end - at->start);
	const struct rule_entry *rule =
		catalogue_rule(is_sql ? "security/sql-injection" : "security/xss");
	struct finding finding =
		remark(rule->name, SEVERITY_MEDIUM, source, at->line, at->line, text);
	finding.cwe = rule->cwe;
	finding.fix = xstrdup(is_sql ? "Pass it as a bound parameter."
				     : "Escape it, or set it as an element's text.");
	finding.message =
		xformat("`%s` was %s before this change, and is now %s. Whoever can set it can %s.",
			strpbrk(text, "`\n") ? final_name(at) : text,
			is_sql ? "kept apart from the statement" : "used as text",
			is_sql ? "built into it" : "read as HTML",
			is_sql ? "change the query" : "run a script in the reader's browser");
	remark_send(source->view->index, &finding);
}

static void glance_at_line(const char *text, size_t len, uint32_t line, void *found)
{
	auto_free char *start = *(bool *)found ? NULL : xmemdup(text, MIN_OF(len, MAX_LINE_BYTES));
	*(bool *)found = !start || strcasestr(start, "html") || strstr(start, "</") ||
			 text_has_word(start, "mark_safe Markup") ||
			 (strpbrk(start, "'\"") && strpbrk(start, "+{$%") &&
			  name_has_word(start, SQL_WORDS " order"));
}

static bool has_placed(const struct side *side)
{
	map_each (entry, &side->values)
		if (((const struct uses *)entry->value)->at)
			return true;
	return false;
}

static void compare(struct source *source, bool escaping_moved)
{
	struct side now = {.source = source}, before = {.source = source_counterpart(source)};
	walk(&now, (struct way){.function = ""}, source->form);
	if (has_placed(&now) && source_form(before.source))
		walk(&before, (struct way){.function = ""}, before.source->form);
	map_each (entry, &now.values) {
		const struct uses *uses = entry->value, *old = map_get(&before.values, entry->key);
		if (!uses->at || !old || (escaping_moved && uses->placement != IN_SQL) ||
		    !is_new(uses, old, strchr(entry->key, ' ')))
			continue;
		if (source_role(source) == FILE_ROLE_PRODUCTION)
			report(source, uses);
		break;
	}
	map_release(&now.values);
	map_release(&before.values);
}

void report_new_placements(struct index *index, const struct map *reported, bool escaping_moved)
{
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *source = change->new_file && change->old_file &&
							change_removes(change, 1, UINT32_MAX) &&
							!job_ignores(index->job, change->path)
						? view_find(&index->head, change->path)
						: NULL;
		bool may_place = false;
		if (!source || !source_code_language(source) || !is_written_to_ship(source) ||
		    !source_counterpart(source) || file_has_finding(reported, source))
			continue;
		index_trim_for(index, source);
		edits_each_line(source, glance_at_line, &may_place);
		if (may_place && source_form(source))
			compare(source, escaping_moved);
	}
}
