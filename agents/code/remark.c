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
