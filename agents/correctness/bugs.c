#include "agents/correctness/bugs.h"

#include <ctype.h>
#include <stdarg.h>

#include "agents/code/remark.h"
#include "agents/code/role.h"
#include "schema/catalogue.h"

#define MAX_QUOTE_BYTES 80
#define MAX_LACKED_MEMBERS 2
/* No enclosing symbol has this name. */
#define WHOLE_FILE "*"
#define RULES_THAT_MOCKS_DEFEAT "correctness/missing-member correctness/wrong-arguments"

typedef VEC(struct finding *) kept_findings;

const char *quote(struct inspection *in, const struct form *form)
{
	auto_buf struct buf text = BUF_INIT(KIB);
	const char *code = in->source->code;
	uint32_t at = form->start;
	for (; at < form->end && text.len <= MAX_QUOTE_BYTES; at++) {
		if (!isspace((unsigned char)code[at]))
			buf_add_char(&text, (char)(code[at] == '`' ? '\'' : code[at]));
		else if (at > form->start && !isspace((unsigned char)code[at - 1]))
			buf_add_char(&text, ' ');
	}
	int len = (int)utf8_prefix(buf_text(&text), text.len, MAX_QUOTE_BYTES);
	return arena_format(in->arena, "%.*s%s", len, buf_text(&text),
			    (size_t)len < text.len ? "..." : "");
}

const struct form *function_around(const struct inspection *in, const struct form *form)
{
	const struct region *region =
		region_enclosing(scopes_around(in->scopes, form), REGION_FUNCTION);
	return region ? region->form : form_none();
}

static const char *symbol_around(struct inspection *in, const struct form *form)
{
	const char *symbol = "";
	for (const struct region *region = in->scopes ? scopes_around(in->scopes, form) : NULL;
	     region && strlen(symbol) < MAX_QUOTE_BYTES; region = region->parent)
		if ((region->kind == REGION_FUNCTION || region->kind == REGION_CLASS) &&
		    region->form->name && !(region->form->flags & FORM_LAMBDA))
			symbol = arena_format(in->arena, "%s%s%s", region->form->name,
					      *symbol ? "." : "", symbol);
	return symbol;
}

struct finding *bug(struct inspection *in, const char *rule, const struct form *at,
		    const char *subject, const char *format, ...)
{
	const struct rule_entry *entry = catalogue_rule(rule);
	auto_buf struct buf code = BUF_INIT(FINDING_MAX_ANCHOR_BYTES);
	if (!subject)
		buf_add_form(&code, at);
	struct finding finding = remark(rule, entry->severity, in->source, at->line, at->line,
					subject ? subject : buf_text(&code));
	finding.side = in->source->view->tree == TREE_BASE ? SIDE_BASE : SIDE_HEAD;
	finding.cwe = entry->cwe;
	finding.fix = xstrdup(entry->fix);
	free(finding.symbol);
	finding.symbol = xstrdup(symbol_around(in, at));
	va_list arguments;
	va_start(arguments, format);
	finding.message = xvformat(format, arguments);
	va_end(arguments);
	return vec_push(&in->bugs->found, finding);
}

void bugs_withdraw(struct bug_list *bugs, size_t kept)
{
	while (bugs->found.len > kept)
		finding_release(&bugs->found.items[--bugs->found.len]);
}

bool bugs_have(const struct bug_list *bugs, const char *rule, uint32_t line)
{
	vec_each (earlier, &bugs->found)
		if (earlier->line == line && text_equal(earlier->rule, rule))
			return true;
	return false;
}

void bug_has_one_cause(struct finding *bug)
{
	free(bug->symbol);
	bug->symbol = xstrdup(WHOLE_FILE);
}

void bug_show(struct finding *bug, const struct source *source, const struct form *form,
	      const char *format, ...)
{
	if (!source || !form || bug->side == SIDE_BASE)
		return;
	va_list arguments;
	va_start(arguments, format);
	auto_free char *note = xvformat(format, arguments);
	va_end(arguments);
	uint32_t line = MAX_OF(MIN_OF(form->line, source->file->lines), 1);
	finding_add_evidence(bug, source->path, line, note);
}

void bug_suggest(struct inspection *in, struct finding *bug, uint32_t start, uint32_t end,
		 const char *text)
{
	const char *code = source_text(in->source), *first = code + start;
	if (start > end || end > source_size(in->source) || memchr(first, '\n', end - start))
		return;
	while (first > code && first[-1] != '\n')
		first--;
	bug->end_line = bug->line =
		MIN_OF(line_of(code, first), MAX_OF(in->source->file->lines, 1));
	free(bug->suggestion);
	bug->suggestion = xformat("%.*s%s%.*s", (int)(code + start - first), first, text,
				  (int)strcspn(code + end, "\r\n"), code + end);
}

void bug_suggest_name(struct inspection *in, struct finding *bug, const struct form *form,
		      const char *name)
{
	size_t len = strlen(form->name);
	const char *code = in->source->code;
	/* A field's text may run on to its arguments, and an import's covers its statement. */
	uint32_t from = form->kind == FORM_FIELD && form_object(form)->end < form->end
				? form_object(form)->end
				: form->start;
	const char *at = find_word(code + from, form->end - from, form->name);
	if (at)
		bug_suggest(in, bug, (uint32_t)(at - code), (uint32_t)(at - code + len), name);
}

static bool is_on_changed_line(const struct finding *finding, const struct change *change)
{
	return change && (finding->side == SIDE_BASE ? change_removes : change_adds)(
				 change, finding->line, finding->end_line);
}

/* The one that stays is the first on a changed line, where a comment can stand. */
static void merge(struct finding *kept, struct finding *other, const struct change *change)
{
	if (!is_on_changed_line(kept, change) && is_on_changed_line(other, change)) {
		struct finding earlier = *kept;
		*kept = *other;
		*other = earlier;
	}
	bool is_listed = kept->evidence.len &&
			 kept->evidence.items[kept->evidence.len - 1].line == other->line;
	if (other->line != kept->line && !is_listed && kept->side == SIDE_HEAD)
		finding_add_evidence(kept, other->path, other->line, "also here");
}

/* For a member that is only likely to be missing, how much of the message names its class; or else
 * 0. */
static size_t lacking_class(const struct finding *finding)
{
	const char *end = text_equal(finding->rule, "correctness/missing-member") &&
					  finding->severity == SEVERITY_MEDIUM &&
					  !finding->suggestion
				  ? strstr(finding->message, "` has no ")
				  : NULL;
	return end ? (size_t)(end - finding->message) : 0;
}

/* If one class lacks so many, something out of sight gives it its members. */
static void doubt_many(const kept_findings *kept)
{
	auto_map struct map counts = {0};
	vec_each (finding, kept)
		if (lacking_class(*finding)) {
			struct map_entry *entry =
				map_insert(&counts, (*finding)->message, lacking_class(*finding));
			entry->value = (void *)((uintptr_t)entry->value + 1);
		}
	vec_each (finding, kept)
		if (lacking_class(*finding) &&
		    (uintptr_t)map_find(&counts, (*finding)->message, lacking_class(*finding))
				    ->value > MAX_LACKED_MEMBERS)
			(*finding)->severity = SEVERITY_LOW;
}

void bugs_send(struct bug_list *bugs, struct source *source)
{
	auto_map struct map causes = {0};
	auto_vec kept_findings kept = {0};
	vec_each (finding, &bugs->found) {
		auto_free char *key = xformat("%s %s", finding->rule, finding->tokens);
		bool has_one_cause = text_equal(finding->symbol, WHOLE_FILE);
		struct finding *first = has_one_cause ? map_get(&causes, key) : NULL;
		if (first)
			merge(first, finding, source_change(source));
		else
			vec_push(&kept, finding);
		if (has_one_cause && !first)
			map_put(&causes, key, finding);
	}
	doubt_many(&kept);
	vec_each (finding, &kept) {
		if (words_contain(RULES_THAT_MOCKS_DEFEAT, (*finding)->rule) &&
		    source_is_test(source))
			(*finding)->severity = SEVERITY_LOW;
		job_report(source->view->index->job, *finding);
	}
	vec_each (finding, &bugs->found)
		finding_release(finding);
	vec_release(&bugs->found);
	*bugs = (struct bug_list){0};
}
