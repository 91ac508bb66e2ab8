/* Reports the flows that only the head has: each place and each cause once. */
#include "agents/code/absence.h"
#include "agents/security/dataflow/flows.h"
#include "agents/security/dataflow/shipped.h"
#include "agents/security/samples.h"

#define NEAR_LINES 3
#define MAX_SINKS_APART 3

/* Input that reaches a place says more than a parameter that does, or than the bare call. */
static int rank_of(const struct flow *flow)
{
	return flow->is_by_shape                ? 2
	       : flow->has_parameter            ? 1
	       : flow->finding.evidence.len < 2 ? 2
						: 0;
}

/* A parser or a pattern is mostly made just before the line that gives it input. */
static bool is_reached_below(const struct finding *finding, const struct map *reported)
{
	for (uint32_t line = finding->line; line <= finding->line + NEAR_LINES; line++) {
		auto_free char *key = xformat("%s %s %u", finding->rule, finding->path, line);
		const struct flow *other = map_get(reported, key);
		if (other && rank_of(other) < 2 &&
		    text_equal(other->finding.symbol, finding->symbol))
			return true;
	}
	return false;
}

/* As for a secret, a password in an example or a mock opens nothing. */
static bool only_illustrates(struct view *head, const struct finding *finding)
{
	struct samples samples = {.job = head->index->job, .index = head->index};
	return text_equal(finding->rule, "security/hardcoded-password") &&
	       samples_include(&samples, TREE_HEAD, finding->path);
}

static void report_flow(struct view *head, struct flow *flow, struct map *reported,
			struct map *lines)
{
	struct finding *finding = &flow->finding;
	auto_free char *line = xformat("%s %s %u", finding->rule, finding->path, finding->line);
	/* A line that input reaches needs no remark on a parameter, under any rule. */
	const char *any_rule = strchr(line, ' ');
	auto_free char *function =
		xformat("in %s %s %s", finding->rule, finding->path, finding->symbol);
	auto_free char *through = xformat("through %s", line);
	if (map_get(reported, flow->keys[KEY_PLACE]) ||
	    (flow->is_by_shape && (map_get(reported, through) || map_get(reported, function))) ||
	    (rank_of(flow) > 0 && map_get(reported, flow->has_parameter ? any_rule : line)) ||
	    (rank_of(flow) == 2 && is_reached_below(finding, reported)))
		return;
	/* A line holds one finding of a rule, and each string that reaches a helper needs its own
	 * fix. */
	if (flow->builder_path && map_get(reported, line) && !rank_of(flow)) {
		free(finding->path);
		free(STEAL(finding->suggestion));
		finding->path = xstrdup(flow->builder_path);
		finding->line = finding->end_line = flow->builder_line;
	}
	map_put(reported, flow->keys[KEY_PLACE], flow);
	map_put(reported, line, flow);
	map_put(reported, any_rule, flow);
	map_put(reported, function, flow);
	vec_each (step, &finding->evidence) {
		auto_free char *passed =
			xformat("through %s %s %u", finding->rule, step->path, step->line);
		map_put(reported, passed, flow);
	}
	/* Tests do unsafe things on purpose, but one that runs its input should show. */
	bool in_test = source_is_test(view_find(head, finding->path)) ||
		       source_is_test(view_find(head, flow->source_path));
	if ((in_test && finding->severity < SEVERITY_CRITICAL) || only_illustrates(head, finding))
		return;
	finding->severity = in_test ? SEVERITY_LOW : finding->severity;
	if (finding->severity >= SEVERITY_MEDIUM)
		map_put(lines, any_rule + 1, head);
	job_report(head->index->job, finding);
}

/* Nothing is reported in an ignored file, so its flaw stands at the import that brings it in. */
static void move_to_import(struct finding *finding, const struct shipment *shipment)
{
	auto_free char *message = finding->message;
	auto_free char *path = finding->path;
	auto_free char *suggestion = STEAL(finding->suggestion);
	finding->message =
		xformat("This import brings in `%s`, which is ignored. On its line %u: %s", path,
			finding->line, message);
	finding->path = xstrdup(shipment->importer->path);
	finding->line = finding->end_line = shipment->line;
}

/* New input that reaches the old sinks of other files is one cause. Past a few findings, the first
 * lists the rest. */
static void gather_old_sinks(struct job *job, struct flows *flows)
{
	auto_map struct map firsts = {0};
	vec_each (flow, &flows->items) {
		const struct finding *finding = &flow->finding;
		if (flow->old || flow->status != FLOW_OPEN || !flow->gravity ||
		    rank_of(flow) != 0 || changeset_change(job->set, finding->path))
			continue;
		const struct evidence *source = finding->evidence.items;
		if (!lines_changed(job, source->path, source->line, source->line))
			continue;
		auto_free char *key = xformat("%s %d %s %u", finding->rule, finding->severity,
					      source->path, source->line);
		struct flow *first = map_get(&firsts, key);
		if (!first)
			map_put(&firsts, key, flow);
		if (!first || first->other_sinks++ < MAX_SINKS_APART - 1)
			continue;
		flow->old = true;
		finding_add_evidence(&first->finding, finding->path, finding->line,
				     "It also reaches this");
	}
}

static bool is_told(const struct flow *flow)
{
	return !flow->old && flow->status == FLOW_OPEN && flow->gravity;
}

/* One finding for each cause that flows share. */
static void gather_causes(struct flows *flows)
{
	auto_map struct map firsts = {0};
	vec_each (flow, &flows->items) {
		if (!flow->cause || !is_told(flow) || flow->only_echoes)
			continue;
		const struct flow *first = map_get(&firsts, flow->cause);
		if (!first || flow->finding.severity > first->finding.severity ||
		    (flow->finding.severity == first->finding.severity &&
		     rank_of(flow) < rank_of(first)))
			map_put(&firsts, flow->cause, flow);
	}
	vec_each (flow, &flows->items) {
		struct flow *first = flow->cause ? map_get(&firsts, flow->cause) : NULL;
		if (!first || first == flow || !is_told(flow) ||
		    !(flow->joins_others || flow->only_echoes) ||
		    flow->finding.severity > first->finding.severity)
			continue;
		/* Only a finding of its own has its line masked. */
		if (flow->finding.masked) {
			flow->finding.severity = SEVERITY_LOW;
			continue;
		}
		flow->old = true;
		/* Evidence would change the rank of a finding that has none. By the message, the
		 * host knows that a thread on this place is not fixed. */
		if (flow->finding.line != first->finding.line &&
		    (rank_of(first) < 2 || !first->slow_pattern))
			finding_add_evidence(&first->finding, flow->finding.path,
					     flow->finding.line, flow->finding.message);
	}
}

void flows_report(struct view *head, struct flows *flows, struct map *lines)
{
	vec_each (flow, &flows->items) {
		const struct shipment *shipment = map_get(flows->shipped, flow->finding.path);
		if (shipment && job_ignores(head->index->job, flow->finding.path))
			move_to_import(&flow->finding, shipment);
		if (flow->nowhere && is_told(flow))
			flow->old = project_may_name(head, flows->project->family, flow->nowhere);
	}
	gather_causes(flows);
	gather_old_sinks(head->index->job, flows);
	auto_map struct map reported = {0};
	for (int rank = 0; rank <= 2; rank++)
		vec_each (flow, &flows->items)
			if (!flow->old && flow->status == FLOW_OPEN && rank_of(flow) == rank)
				report_flow(head, flow, &reported, lines);
}
