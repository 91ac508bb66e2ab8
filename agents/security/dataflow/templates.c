#include "agents/security/dataflow/templates.h"

#include <ctype.h>

#include "agents/code/mentions.h"
#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "agents/security/dataflow/unescaped.h"
#include "schema/catalogue.h"

#define MAX_COMPARED 300
#define MAX_QUOTED_BYTES 60
#define RAW_WORDS "raw html_safe safe Safe safeHTML"
#define ESCAPING_WORDS                                                                           \
	"e h esc escape escaped sanitize sanitized purify encode htmlspecialchars htmlentities " \
	"urlencode rawurlencode intval int tojson json striptags strip-tags str2html"
/* What these give is the project's own markup. */
#define MARKUP_WORDS "include render yield partial csrf t tr trans translate gettext i18n icon svg"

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
		    const template_outputs *before, const struct map *reported)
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
			last_line = (*output)->line;
			*old = NULL;
			break;
		}
	}
}

void templates_report_unescaped(struct index *index, const struct map *reported)
{
	report_unescaped_text(index, reported);
	for (size_t i = 0; i < index->job->change_count; i++) {
		struct source *source = changed_template(index, &index->job->changes[i]);
		const struct template_file *before =
			source ? source_template(source_counterpart(source)) : NULL;
		if (!before)
			continue;
		const struct template_reading *now = &source_template(source)->reading;
		compare(source, &now->in_code, &before->reading.in_code, reported);
		compare(source, &now->in_page, &before->reading.in_page, reported);
	}
}
