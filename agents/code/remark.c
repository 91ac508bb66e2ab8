#include "agents/code/remark.h"

#include "agents/code/traits.h"

struct finding remark(const char *rule, enum severity severity, const struct source *source,
		      uint32_t line, uint32_t end_line, const char *subject)
{
	uint32_t last = MAX_OF(source->file->lines, 1);
	line = MIN_OF(MAX_OF(line, 1), last);
	return (struct finding){
		.rule = xstrdup(rule),
		.severity = severity,
		.path = xstrdup(source->path),
		.line = line,
		.end_line = MIN_OF(MAX_OF(line, end_line), last),
		.symbol = xstrdup(""),
		.tokens = xstrdup(subject),
	};
}

static bool is_first_of_its_kind(struct index *index, const struct finding *finding)
{
	auto_free char *key =
		xformat("remark:%s %d %s", finding->rule, finding->severity, finding->path);
	bool is_first = !map_get(&index->head.memo, key);
	map_put(&index->head.memo, key, index);
	return is_first;
}

void remark_send(struct index *index, struct finding *finding)
{
	struct source *source = view_find(&index->head, finding->path);
	bool believed = (source->traits & TRAIT_CLAIMS_GENERATED) && !source_counterpart(source) &&
			text_starts_with(finding->rule, "bloat/");
	if (believed)
		finding->waived = MARK_GENERATED;
	if (!believed || is_first_of_its_kind(index, finding))
		job_report(index->job, finding);
	finding_release(finding);
}

#define MAX_LABELS 5

struct cause {
	struct finding finding;
	struct buf labels;
	size_t others;
};

static bool shows(const struct finding *finding, const char *path, uint32_t line)
{
	vec_each (step, &finding->evidence)
		if (step->line == line && text_equal(step->path, path))
			return true;
	return false;
}

void causes_add(struct causes *causes, const char *name, struct finding *finding, const char *label)
{
	auto_free char *key = xformat("%s %d %s", finding->rule, finding->waived, name);
	struct cause *cause = map_get(&causes->by_name, key);
	if (!cause) {
		cause = xmalloc(sizeof(*cause));
		*cause = (struct cause){*finding, BUF_INIT(FINDING_MAX_NOTE_BYTES), 0};
		map_put(&causes->by_name, key, cause);
		return;
	}
	auto_free char *place = xformat("%s:%u", finding->path, finding->line);
	if (cause->others++ < MAX_LABELS)
		buf_printf(&cause->labels, "%s`%s`", cause->labels.len ? ", " : "",
			   label ? label : place);
	cause->finding.severity = MAX_OF(cause->finding.severity, finding->severity);
	if (label || !shows(&cause->finding, finding->path, finding->line))
		finding_add_evidence(&cause->finding, finding->path, finding->line,
				     finding->message);
	/* It would mend only the first. */
	free(STEAL(cause->finding.suggestion));
	finding_release(finding);
}

void causes_send(struct index *index, struct causes *causes)
{
	map_each (entry, &causes->by_name) {
		auto_free struct cause *cause = entry->value;
		if (cause->others > MAX_LABELS)
			buf_printf(&cause->labels, " and %zu more", cause->others - MAX_LABELS);
		if (cause->labels.len) {
			auto_free char *own = cause->finding.message;
			cause->finding.message =
				xformat("%s The same goes for %s.", own, buf_text(&cause->labels));
		}
		remark_send(index, &cause->finding);
		buf_release(&cause->labels);
	}
	map_release(&causes->by_name);
}
