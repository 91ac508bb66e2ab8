/* A hit in words: the message, and the way from source to sink. */
#include "agents/lang/template/template.h"
#include "agents/security/dataflow/flows.h"
#include "base/text.h"

#define MAX_QUOTED_BYTES 60
#define MAX_QUOTED_TEXT 15
#define MAX_STEPS 128

static bool may_hold_secret(const struct form *form)
{
	for (uint32_t i = 0; i < form->count; i++)
		if (may_hold_secret(form->kids[i]))
			return true;
	return form->kind == FORM_TEXT && strlen(form->name) > MAX_QUOTED_TEXT;
}

/* The code as written, if it is short, else `fallback`. */
static char *quote(const struct source *file, const struct form *form, const char *fallback)
{
	size_t len = form->end - form->start;
	const char *text = file->code + form->start;
	if (!len || len > MAX_QUOTED_BYTES || memchr(text, '\n', len) || memchr(text, '`', len) ||
	    may_hold_secret(form))
		return xformat("`%s`", fallback ? fallback : "?");
	return xformat("`%.*s`", (int)len, text);
}

static char *describe_source(const struct step *step, enum origin origin)
{
	static const char *const kinds[FROM_COUNT] = {
		[FROM_REQUEST] = "Request data from",
		[FROM_ARCHIVE] = "An archive entry's name from",
		[FROM_LOCAL] = "Input from",
		[FROM_RANDOM] = "A predictable value from",
		[FROM_PARAMETER] = "The parameter",
	};
	if (text_starts_with(step->name, UNKNOWN_VALUE_MARK)) {
		auto_free char *value = quote(step->file, step->at, "...");
		return xformat("The value %s", value);
	}
	bool parameter = step->at->kind == FORM_PARAMETER;
	auto_free char *code =
		parameter ? xformat("`%s`", step->name) : quote(step->file, step->at, step->name);
	return xformat("%s %s%s",
		       origin == FROM_PARAMETER && !parameter ? "Stored data from" : kinds[origin],
		       parameter && origin != FROM_PARAMETER ? "the parameter " : "", code);
}

static char *describe_step(const struct step *step, enum origin origin)
{
	const char *name = step->name && *step->name && strlen(step->name) <= MAX_QUOTED_BYTES
				   ? step->name
				   : NULL;
	switch (step->kind) {
	case STEP_SOURCE:
		return describe_source(step, origin);
	case STEP_BUILD:
		return xstrdup("is built into a string");
	case STEP_CALL:
		return name ? xformat("is passed to `%s`", name) : xstrdup("is passed on");
	case STEP_PARAMETER:
		return xformat("arrives as `%s`", name ? name : "a parameter");
	case STEP_RETURN:
		return name ? xformat("is returned by `%s`", name) : xstrdup("is returned");
	default:
		return name ? xformat("is stored in `%s`", name) : xstrdup("is stored");
	}
}

static char *describe_sink(const struct hit *hit)
{
	if (hit->sink == NAME(TEMPLATE_SQL))
		return xstrdup("the mapper's statement");
	if (hit->sink == NAME("<quoted>"))
		return xstrdup("a quoted value in SQL");
	if (hit->sink == NAME(TEMPLATE_RAW))
		return xstrdup("the page unescaped");
	if (hit->sink == NAME(TEMPLATE_ESCAPED))
		return xstrdup("a link, a script or an attribute without quotes");
	if (hit->at->kind == FORM_RETURN && hit->rule)
		return xstrdup(hit->rule->role == ROLE_WATCHED ? "the returned markup"
							       : "the response");
	if (hit->at->kind == FORM_CALL && hit->at->kids[0]->end < hit->at->end)
		return quote(hit->file, hit->at->kids[0], hit->sink);
	return hit->sink == NAME("[][]") ? xstrdup("the keys of an assignment")
					 : xformat("`%s`", hit->sink);
}

/* The host knows a secret by its shape or its name, and one that is only passed has neither. */
static void mask_written(struct finding *finding, const struct hit *hit)
{
	const char *code = hit->file->code, *start = code + hit->at->start;
	const char *text =
		memmem(start, hit->at->end - hit->at->start, hit->text, strlen(hit->text));
	const char *before = memrchr(code, '\n', hit->at->start),
		   *line = before ? before + 1 : code;
	finding->masked = text;
	if (text)
		finding->mask_from = (uint32_t)(MIN_OF(text, strchrnul(start, '\n')) - line);
}

void describe_hit(struct finding *finding, const struct hit *hit)
{
	const struct step *steps[MAX_STEPS];
	size_t count = 0;
	for (const struct step *step = hit->taint.trace; step; step = step->previous)
		steps[count < FINDING_MAX_EVIDENCE - 1 ? count++ : count - 1] = step;
	uint32_t lines = MAX_OF(hit->file->file->lines, 1);
	*finding = (struct finding){
		.rule = xformat("security/%s", hit->flaw->name),
		.cwe = hit->rule && hit->rule->cwe ? hit->rule->cwe : hit->flaw->cwe,
		.path = xstrdup(hit->file->path),
		.line = MIN_OF(hit->at->line, lines),
		.end_line = MIN_OF(hit->at->end_line - hit->at->line < 12 ? hit->at->end_line
									  : hit->at->line,
				   lines),
		.fix = xstrdup(hit->rule && hit->rule->fix ? hit->rule->fix : hit->flaw->fix),
		.suggestion = hit->rule ? suggest_fix(hit) : NULL,
	};
	if (hit->text && text_starts_with(hit->flaw->name, "hardcoded-"))
		mask_written(finding, hit);
	auto_free char *sink = describe_sink(hit);
	if (!count) {
		/* However short, a password is not repeated. */
		auto_free char *code =
			hit->text && text_starts_with(hit->flaw->name, "hardcoded-") &&
					hit->sink != NAME("<password>")
				? xformat("`%s`", hit->sink)
				: quote(hit->file, hit->at, hit->sink);
		finding->message = xformat("%s %s", code,
					   hit->rule && hit->rule->message ? hit->rule->message
									   : hit->flaw->message);
		finding_add_evidence(finding, finding->path, finding->line, hit->flaw->title);
		return;
	}
	auto_free char *source = describe_source(steps[count - 1], hit->taint.origin);
	finding->message =
		xformat("%s reaches %s, %s", source, sink,
			hit->rule && hit->rule->message ? hit->rule->message : hit->flaw->message);
	while (count--) {
		auto_free char *note = describe_step(steps[count], hit->taint.origin);
		finding_add_evidence(finding, steps[count]->file->path,
				     MAX_OF(steps[count]->at->line, 1), note);
	}
	auto_free char *last = xformat("reaches %s", sink);
	finding_add_evidence(finding, finding->path, finding->line, last);
}
