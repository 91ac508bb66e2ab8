#include "agents/security/dataflow/templates.h"

#include <ctype.h>

#include "agents/code/absence.h"
#include "agents/code/mentions.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/security/dataflow/built_markup.h"
#include "agents/security/dataflow/raw_text.h"
#include "agents/security/lost/escapes.h"
#include "agents/security/lost/marks.h"
#include "agents/security/lost/placements.h"
#include "schema/catalogue.h"

#define MAX_COMPARED 300
#define MAX_QUOTED_BYTES 60
#define RAW_WORDS "raw html_safe safe Safe safeHTML"
#define ESCAPING_WORDS                                                                           \
	"e h esc escape escaped sanitize sanitized purify encode htmlspecialchars htmlentities " \
	"urlencode rawurlencode intval int tojson json striptags strip-tags str2html"
/* What these give is the project's own markup. */
#define MARKUP_WORDS "include render yield partial csrf t tr trans translate gettext i18n icon svg"
/* Fields that hold no markup, and those of them that any user can mostly set. */
#define TYPED_FIELDS                                                                             \
	"username nickname first-name last-name full-name display-name email bio comment query " \
	"search keyword"
#define TEXT_FIELDS TYPED_FIELDS " name title subject url author description"
#define WRITTEN_FIELDS                                                                        \
	TEXT_FIELDS " text content body message msg note notes review feedback reply answer " \
		    "about nick"
#define CLEANERS                                                                                \
	"bleach nh3 sanitiz sanitis purif markdown mistune marked ckeditor tinymce clean_html " \
	"xss("
#define OWN_OBJECTS "form config settings site conf"
#define NO_PAGES "txt text subject md"

static struct source *changed_template(struct index *index, const struct change *change)
{
	struct source *source = change->new_file && !job_ignores(index->job, change->path)
					? view_find(&index->head, change->path)
					: NULL;
	return source_template(source) ? source : NULL;
}

static bool may_print_unsafely(const template_outputs *outputs, const struct change *change)
{
	vec_each (output, outputs)
		if (!output->is_escaped || (!text_equal(output->markup, "<p>") &&
					    change_adds(change, output->line, output->line)))
			return true;
	return false;
}

void templates_find_renderers(struct index *index, sources *out)
{
	struct job *job = index->job;
	auto_vec sources templates = {0};
	for (size_t i = 0; i < job->change_count; i++) {
		struct source *source = changed_template(index, &job->changes[i]);
		const struct template_reading *reading =
			source ? &source_template(source)->reading : NULL;
		if (reading && !changeset_info(job->set)->empty_base &&
		    (may_print_unsafely(&reading->in_code, &job->changes[i]) ||
		     may_print_unsafely(&reading->in_page, &job->changes[i]) ||
		     text_has_word(reading->text, "include html_safe raw")))
			vec_push(&templates, source);
	}
	if (templates.len && !find_renderers(&index->head, &templates, out))
		job_skip(
			job, templates.items[0]->path, false,
			"read, but too many files render the changed templates to follow them all");
}

static bool is_safe(const struct template_output *output)
{
	return name_has_word(output->expression, ESCAPING_WORDS) ||
	       (output->is_escaped && !text_has_word(output->expression, RAW_WORDS));
}

/* Without white space, or what marks it as raw. Interned. */
static const char *core_of(const struct template_output *output)
{
	auto_free char *core = xstrdup(output->expression);
	char *end = core;
	for (const char *at = output->expression; *at; at++)
		if (!isspace((unsigned char)*at) && *at != ';')
			*end++ = *at;
	*end = '\0';
	static const char *const marks[] = {"|safe", "|raw", "|Safe", "|safeHTML", ".html_safe"};
	for (size_t i = 0; i < COUNT_OF(marks); i++)
		if (text_ends_with(core, marks[i]))
			core[strlen(core) - strlen(marks[i])] = '\0';
	if (!output->is_escaped || !text_has_word(output->expression, "raw") ||
	    !text_starts_with(core, "raw"))
		return name_of(core);
	bool has_brackets = core[3] == '(' && text_ends_with(core, ")");
	return name_of_bytes(core + 3 + has_brackets, strlen(core) - 3 - 2 * (size_t)has_brackets);
}

typedef VEC(const struct template_output *) output_list;

/* Those of `side`, safe or not, that `other` has no equal of left. */
static void list_unmatched(const template_outputs *side, const template_outputs *other, bool safe,
			   output_list *out)
{
	auto_map struct map counts = {0};
	vec_each (output, other) {
		struct map_entry *entry =
			map_insert(&counts, core_of(output), strlen(core_of(output)));
		entry->value = (void *)((uintptr_t)entry->value + (is_safe(output) == safe));
	}
	vec_each (output, side) {
		struct map_entry *entry =
			map_insert(&counts, core_of(output), strlen(core_of(output)));
		if (is_safe(output) != safe)
			continue;
		if (entry->value)
			entry->value = (void *)((uintptr_t)entry->value - 1);
		else if (out->len < MAX_COMPARED)
			vec_push(out, output);
	}
}

/* Whether `before` is the same expression, perhaps as the argument of an escaping call. */
static bool wraps(const char *before, const char *core)
{
	const char *at = strstr(before, core), *rest = at ? at + strlen(core) : NULL;
	return at && (at == before || at[-1] == '(' || (at == before + 1 && *before == 'h')) &&
	       (!*rest || (strchr("),|", *rest) && name_has_word(before, ESCAPING_WORDS)));
}

static void report(struct source *source, const struct template_output *output, bool is_sql)
{
	const char *core = core_of(output);
	const struct rule_entry *rule =
		catalogue_rule(is_sql ? "security/sql-injection" : "security/xss");
	struct finding finding =
		remark(rule->name, SEVERITY_MEDIUM, source, output->line, output->line, core);
	bool is_short = strlen(core) <= MAX_QUOTED_BYTES && !strchr(core, '`');
	finding.cwe = rule->cwe;
	finding.fix = xstrdup(is_sql ? "Bind it with `#{...}`."
				     : "Escape it, or sanitise it if it must hold markup.");
	finding.message =
		xformat("`%s` was %s before this change, and is now %s as it is. Whoever can set "
			"it can %s.",
			is_short ? core : "This value", is_sql ? "a bound parameter" : "escaped",
			is_sql ? "put in the statement" : "printed",
			is_sql ? "change the query" : "run a script in the reader's browser");
	remark_send(source->view->index, &finding);
}

static void compare(struct source *source, const template_outputs *now,
		    const template_outputs *before, struct map *reported)
{
	auto_vec output_list added = {0}, lost = {0};
	list_unmatched(now, before, false, &added);
	list_unmatched(before, now, true, &lost);
	uint32_t last_line = 0;
	vec_each (output, &added) {
		const char *core = core_of(*output);
		auto_free char *place = xformat("%s %u", source->path, (*output)->line);
		if (!*core || strchr("\"'_", *core) || name_has_word(core, MARKUP_WORDS) ||
		    map_get(reported, place) || (*output)->line == last_line)
			continue;
		vec_each (old, &lost) {
			if (!*old || !wraps(core_of(*old), core) || source_is_test(source))
				continue;
			report(source, *output, source_template(source)->reading.is_sql);
			map_put(reported, place, source);
			last_line = (*output)->line;
			*old = NULL;
			break;
		}
	}
}

static const char *last_field(const char *core)
{
	size_t end = strlen(core) - (text_ends_with(core, "]") ? 2 : 0), start = end;
	while (start && is_word_byte(core[start - 1]))
		start--;
	bool is_field = start && start < end && !strpbrk(core, "(|?+,") &&
			!name_has_word(core, OWN_OBJECTS);
	return is_field ? name_of_bytes(core + start, end - start) : NULL;
}

/* Why a field that is printed as it is must be plain text, or NULL. */
static const char *why_plain_text(const struct template_output *output, const struct map *escaped,
				  bool engine_escapes)
{
	const char *core = core_of(output), *field = last_field(core);
	/* No markup belongs in an attribute's value. */
	if (engine_escapes && !output->is_escaped && text_ends_with(output->markup, "=\"") &&
	    strpbrk(core, ".[") && !strpbrk(core, "(|?+,\"") &&
	    !name_has_word(core,
			   OWN_OBJECTS " url path id token nonce json time date size count key"))
		return "although it is an attribute's value";
	if (!field || !name_has_word(field, TEXT_FIELDS) ||
	    name_has_word(field, "html markup rendered id count"))
		return NULL;
	if (map_get(escaped, core))
		return "although this template escapes it elsewhere";
	return engine_escapes && name_has_word(field, TYPED_FIELDS)
		       ? "although such a field holds what a user typed"
		       : NULL;
}

/* Whether it is a record's text, or an item of a list, that the engine is told not to escape, in a
 * project that has nothing to clean markup with. */
static bool prints_uncleaned_item(struct source *source, const struct template_output *output)
{
	const struct template_reading *reading = &source_template(source)->reading;
	const char *core = core_of(output), *field = last_field(core);
	if (output->is_escaped || strpbrk(core, "(|?+,") ||
	    name_has_word(core, OWN_OBJECTS " html markup rendered json field help error errors") ||
	    !(text_has_word(output->expression, "safe") || text_ends_with(source->path, ".ejs")))
		return false;
	auto_free char *loop = xformat("for %.*s in ", (int)strcspn(core, ".["), core);
	bool is_column =
		text_ends_with(core, "]") && isdigit((unsigned char)core[strlen(core) - 2]);
	bool is_item = strstr(reading->text, loop) && (is_column || !strpbrk(core, ".["));
	if (!is_item && !name_has_word(field, WRITTEN_FIELDS))
		return false;
	const struct source *page = source_template(source)->page;
	enum family family = (page ? page->language : source_code_language(source))->family;
	/* A form that takes it shows as its name in quotes. */
	auto_free char *taken = is_item ? xstrdup("request.form request.post")
					: xformat("'%s' \"%s\" body.%s", field, field, field);
	return project_may_name(source->view, family, taken) &&
	       !project_may_name(source->view, family, CLEANERS);
}

/* New output of a record's text, whose source is not in sight. */
static void check_new_outputs(struct source *source, const template_outputs *now,
			      const template_outputs *before, struct map *reported)
{
	auto_vec output_list added = {0};
	auto_map struct map escaped = {0};
	bool engine_escapes = false;
	vec_each (output, now) {
		const char *core = core_of(output), *inner = strrchr(core, '(');
		engine_escapes |= output->is_escaped || text_has_word(output->expression, "safe");
		if (is_safe(output) && inner)
			map_put(&escaped, name_of_bytes(inner + 1, strcspn(inner + 1, ",)")),
				source);
	}
	list_unmatched(now, before, false, &added);
	vec_each (output, &added) {
		const char *why = why_plain_text(*output, &escaped, engine_escapes),
			   *core = core_of(*output);
		auto_free char *place = xformat("%s %u", source->path, (*output)->line);
		if (!why && !map_get(reported, place) && prints_uncleaned_item(source, *output))
			why = "and nothing in the project sanitises markup";
		if (!why || map_get(reported, place) || strlen(core) > MAX_QUOTED_BYTES ||
		    strchr(core, '`'))
			continue;
		map_put(reported, place, source);
		const struct rule_entry *rule = catalogue_rule("security/xss");
		struct finding finding = remark(rule->name, SEVERITY_MEDIUM, source,
						(*output)->line, (*output)->line, core);
		finding.cwe = rule->cwe;
		finding.fix = xstrdup("Escape it, or sanitise it if it must hold markup.");
		finding.message = xformat("`%s` is printed as it is, %s. Whoever can set it can "
					  "run a script in the reader's browser.",
					  core, why);
		remark_send(source->view->index, &finding);
	}
}

/* Whether a mapper pastes the expression where a value belongs, and so could have bound it. */
static bool stands_for_value(struct source *source, const struct template_output *output)
{
	const char *line = source_text(source);
	for (uint32_t number = 1; number < output->line && strchr(line, '\n'); number++)
		line = strchr(line, '\n') + 1;
	auto_free char *pasted = xformat("${%s}", output->expression);
	const char *at = memmem(line, strcspn(line, "\n"), pasted, strlen(pasted));
	while (at && at > line && strchr(" %", at[-1]))
		at--;
	auto_free char *before = at ? xmemdup(line, (size_t)(at - line)) : NULL;
	return at && *output->expression != '@' &&
	       (wildcard_matches("*'", before) || wildcard_matches("* in (", before) ||
		wildcard_matches("* in(", before));
}

static void check_new_statements(struct source *source, const template_outputs *now,
				 const template_outputs *before, struct map *reported)
{
	auto_vec output_list added = {0};
	list_unmatched(now, before, false, &added);
	vec_each (output, &added) {
		auto_free char *place = xformat("%s %u", source->path, (*output)->line);
		if (map_get(reported, place) || !stands_for_value(source, *output))
			continue;
		map_put(reported, place, source);
		const struct rule_entry *rule = catalogue_rule("security/sql-injection");
		struct finding finding = remark(rule->name, SEVERITY_MEDIUM, source,
						(*output)->line, (*output)->line, core_of(*output));
		finding.cwe = rule->cwe;
		finding.fix = xstrdup("Bind it with `#{...}`, in a `<foreach>` if it is a list.");
		finding.message = xstrdup("A value is put in the statement as it is. Whoever can "
					  "set it can change the query.");
		remark_send(source->view->index, &finding);
	}
}

void templates_report_unescaped(struct index *index, struct map *reported)
{
	report_built_markup(index, reported);
	for (size_t i = 0; i < index->job->change_count; i++) {
		struct source *source = changed_template(index, &index->job->changes[i]);
		if (!source)
			continue;
		const struct template_file *old = source_template(source_counterpart(source));
		const struct template_reading *now = &source_template(source)->reading,
					      *before = old ? &old->reading
							    : &(struct template_reading){0};
		compare(source, &now->in_code, &before->in_code, reported);
		compare(source, &now->in_page, &before->in_page, reported);
		if (now->is_sql && !source_is_test(source))
			check_new_statements(source, &now->in_page, &before->in_page, reported);
		if (now->is_sql || source_is_test(source) || name_has_word(source->path, NO_PAGES))
			continue;
		check_new_outputs(source, &now->in_code, &before->in_code, reported);
		check_new_outputs(source, &now->in_page, &before->in_page, reported);
	}
	report_new_placements(index, reported, report_unescaped_text(index, reported));
	report_lost_marks(index, reported);
	report_raw_text(index, reported);
}
