#include "agents/security/dataflow/built_markup.h"

#include "agents/code/edits.h"
#include "agents/code/mentions.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/code/traits.h"
#include "agents/code/trim.h"
#include "agents/job/words.h"
#include "agents/security/dataflow/escapers.h"
#include "agents/web/vocabulary.h"
#include "schema/catalogue.h"

#define MAX_QUOTED_BYTES 60
/* What takes text for HTML: fields, and calls. */
#define HTML_FIELDS "innerHTML outerHTML __html"
#define HTML_CALLS "html insertAdjacentHTML bypassSecurityTrustHtml html_safe mark_safe Markup HTML"
/* These do so on an element or a response. */
#define ADDING_CALLS "append prepend send end"
#define TEXT_FIELDS                                                                           \
	"name title username nickname email bio comment description subject author filename " \
	"message"
/* Whose text is mostly the project's own. */
#define OWN_OBJECTS                                                                            \
	"this self form config settings site conf option options opts lang locale i18n theme " \
	"field column columns col cols tab tabs menu type constructor class"

struct search {
	struct source *source;
	struct map *reported;
	struct map old; /* the fields that the base built into markup */
	bool has_sink;
	const struct form *field;
};

/* As in `$("<a>").addClass("link")`. */
static bool is_element(const struct form *form)
{
	while (form_callee(form)->kind == FORM_FIELD)
		form = form_object(form_callee(form));
	return form_callee(form)->kind == FORM_NAME &&
	       words_contain("$ jQuery", form_callee(form)->name);
}

bool takes_html(const struct form *form)
{
	const struct form *callee = form_callee(form), *owner = form_object(callee);
	if (form->kind == FORM_ASSIGN || form->kind == FORM_PAIR)
		return words_contain(
			HTML_FIELDS,
			final_name(form->kind == FORM_PAIR ? form_key(form) : form_target(form))
				?: "");
	const char *name = form->kind == FORM_CALL ? final_name(form) : NULL;
	if (!name || callee->kind == FORM_NAME)
		return name && name != NAME("html") && words_contain(HTML_CALLS, name);
	return words_contain(HTML_CALLS, name) ||
	       (words_contain(ADDING_CALLS, name) && final_name(owner) &&
		(*final_name(owner) == '$' || final_name(owner) == NAME("res") ||
		 is_element(owner)));
}

static bool is_joined(const struct form *form)
{
	return form->kind == FORM_CONCAT || (form->kind == FORM_BINARY && form->name == NAME("+"));
}

static bool has_tag(const struct form *form)
{
	for (uint32_t i = 0; is_joined(form) && i < form->count; i++)
		if (has_tag(form->kids[i]))
			return true;
	return form->kind == FORM_TEXT && strstr(form->name, "</");
}

static const struct form *text_field(const struct form *form)
{
	for (uint32_t i = 0; is_joined(form) && i < form->count; i++) {
		const struct form *found = text_field(form->kids[i]);
		if (found)
			return found;
	}
	bool is_field = form->kind == FORM_FIELD || (form->kind == FORM_CALL && form->count == 1 &&
						     form_callee(form)->kind == FORM_FIELD);
	const struct form *field = form->kind == FORM_CALL ? form_callee(form) : form;
	const struct form *object = form_object(field);
	if (object->kind == FORM_INDEX && form_key(object)->kind != FORM_TEXT)
		object = form_object(object);
	const char *owner = is_field ? final_name(object) : NULL;
	return owner && name_has_word(field->name, TEXT_FIELDS) &&
			       !name_has_word(field->name,
					      "html safe escaped id count class tag icon node") &&
			       !name_has_word(owner, OWN_OBJECTS)
		       ? field
		       : NULL;
}

bool is_text_field(const struct form *form)
{
	return text_field(form);
}

/* jQuery's `$("<b>" + name + "</b>")`, and a table's `formatter: function`, whose result is HTML.
 */
static bool makes_element(const struct form *form)
{
	if (form->kind == FORM_PAIR)
		return form_value(form)->kind == FORM_FUNCTION &&
		       words_contain("formatter render templateResult",
				     final_name(form_key(form)) ?: "");
	return form->kind == FORM_CALL && form->count == 2 &&
	       form_callee(form)->kind == FORM_NAME &&
	       words_contain("$ jQuery", form_callee(form)->name) && has_tag(form->kids[1]);
}

/* A name that is itself taken for HTML, as in `.html(user.name)`; or NULL. */
static const struct form *bare_name(const struct form *form)
{
	const struct form *value = form->kind != FORM_CALL ? form_value(form)
				   : form->count > 1       ? form->kids[form->count - 1]
							   : form_object(form_callee(form));
	const struct form *field =
		(value->kind == FORM_FIELD || value->kind == FORM_CALL) && takes_html(form) &&
				(!words_contain(ADDING_CALLS, final_name(form) ?: "") ||
				 is_element(form))
			? text_field(value)
			: NULL;
	return field && name_has_word(field->name,
				      "name username nickname email filename title subject")
		       ? field
		       : NULL;
}

static const char *written(const struct source *source, const struct form *form)
{
	return name_of_bytes(source->code + form->start, form->end - form->start);
}

static bool note_old(const struct form *form, void *context)
{
	struct search *search = context;
	const struct form *field = is_joined(form) ? text_field(form) : bare_name(form);
	if (field)
		map_put(&search->old, written(source_counterpart(search->source), field), search);
	return true;
}

static void report(struct search *search)
{
	struct source *source = search->source;
	const struct form *field = search->field;
	const char *text = written(source, field);
	const struct rule_entry *rule = catalogue_rule("security/xss");
	struct finding finding =
		remark(rule->name, SEVERITY_MEDIUM, source, field->line, field->line, text);
	finding.cwe = rule->cwe;
	finding.fix = xstrdup("Escape it, or set it as an element's text.");
	finding.message = xformat(
		"`%s` is built into HTML as it is. Whoever can set it can run a "
		"script in the reader's browser.",
		strlen(text) <= MAX_QUOTED_BYTES && !strpbrk(text, "`\n") ? text : field->name);
	remark_send(source->view->index, &finding);
	auto_free char *place = xformat("%s %u", source->path, field->line);
	map_put(search->reported, place, source);
}

static void check_function(struct search *search, const struct form *body);

static bool note_markup(const struct form *form, void *context)
{
	struct search *search = context;
	if (form->kind == FORM_FUNCTION && form->name) {
		check_function(search, form_body(form));
		return false;
	}
	search->has_sink |= takes_html(form) || makes_element(form);
	const struct form *field =
		is_joined(form) && has_tag(form) ? text_field(form) : bare_name(form);
	if (field && !search->field && !is_own_escaper(search->source, field->name) &&
	    !map_get(&search->old, written(search->source, field)) &&
	    change_adds(source_change(search->source), field->line, field->line))
		search->field = field;
	return !is_joined(form) || !field;
}

static bool has_finding(const struct search *search, const struct form *body)
{
	for (uint32_t line = search->field->line;
	     line <= MIN_OF(body->end_line, search->field->line + 30); line++) {
		auto_free char *place = xformat("%s %u", search->source->path, line);
		if (map_get(search->reported, place))
			return true;
	}
	return false;
}

/* One finding for each named function, with the callbacks inside it. */
static void check_function(struct search *outer, const struct form *body)
{
	struct search search = {
		.source = outer->source, .reported = outer->reported, .old = outer->old};
	form_walk(body, note_markup, &search);
	if (search.has_sink && search.field && !has_finding(&search, body))
		report(&search);
}

static void glance_at_line(const char *text, size_t len, uint32_t line, void *found)
{
	auto_free char *copy = *(bool *)found ? NULL : xmemdup(text, len);
	*(bool *)found = !copy || name_has_word(copy, TEXT_FIELDS);
}

static bool adds_markup(struct source *source)
{
	const char *text = source_text(source);
	bool adds_field = false;
	if (strstr(text, "</") ? text_has_word(text, HTML_FIELDS " " HTML_CALLS " " ADDING_CALLS
								 " formatter render jQuery") ||
					 strstr(text, "$(")
			       : strstr(text, ".html(") || strstr(text, ").append(") ||
					 text_has_word(text, HTML_FIELDS " html_safe mark_safe"))
		edits_each_line(source, glance_at_line, &adds_field);
	return adds_field;
}

void report_built_markup(struct index *index, struct map *reported)
{
	for (size_t i = 0; i < index->job->change_count; i++) {
		const struct change *change = &index->job->changes[i];
		struct source *source = change->new_file && !job_ignores(index->job, change->path)
						? view_find(&index->head, change->path)
						: NULL;
		if (!source || !source_code_language(source) || !adds_markup(source) ||
		    source_is_in_test_suite(source) || source_is_plainly_test(source) ||
		    source_is_built_bundle(source))
			continue;
		index_trim_for(index, source);
		struct source *before = source_counterpart(source);
		struct search search = {.source = source, .reported = reported};
		if (before && source_form(before))
			form_walk(before->form, note_old, &search);
		if (source_form(source) && source_role(source) == FILE_ROLE_PRODUCTION)
			check_function(&search, source->form);
		map_release(&search.old);
	}
}
