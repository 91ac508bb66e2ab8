/* The report's public and stored form. */
#include "server/review/report.h"

static json_t *placement_to_json(const struct placement *placement)
{
	if (!placement->in_diff)
		return json_null();
	json_t *object = json_object();
	json_set_text(object, "path", placement->path);
	json_set_text(object, "old_path", placement->old_path);
	json_set_int(object, "first_line", placement->first_line);
	json_set_int(object, "last_line", placement->last_line);
	json_set_int(object, "old_first_line", placement->old_first_line);
	json_set_int(object, "old_last_line", placement->old_last_line);
	json_set_flag(object, "exact", placement->exact);
	return object;
}

static json_t *reported_to_json(const struct reported_finding *reported)
{
	json_t *object = json_object();
	json_set_text(object, "agent", reported->agent);
	json_object_update_new(object, finding_to_json(&reported->finding));
	json_object_del(object, "type");
	json_object_del(object, "tokens");
	json_object_del(object, "mask_from");
	json_object_del(object, "waived");
	json_each (step, json_at(object, "evidence"))
		if (step_index < reported->evidence_code.len)
			json_set_text(step, "code", reported->evidence_code.items[step_index]);
	json_set_text(object, "excerpt", reported->excerpt);
	if (reported->doubt)
		json_set_text(object, "doubt", reported->doubt);
	json_set_text(object, "fingerprint", reported->fingerprint);
	json_set_text(object, "identity", reported->identity);
	json_object_set_new(object, "placement", placement_to_json(&reported->placement));
	json_set_flag(object, "summary_only", reported->summary_only);
	json_set_flag(object, "suppressed", reported->suppressed);
	return object;
}

static json_t *agent_to_json(const struct agent_outcome *agent)
{
	json_t *object = json_object(), *sandbox = agent->backend ? json_object() : json_null();
	json_set_text(object, "name", agent->name);
	json_set_text(object, "status", agent_status_name(agent->status));
	json_set_int(object, "ms", agent->ms);
	json_set_text(object, "error", agent->error);
	if (agent->backend) {
		json_set_text(sandbox, "backend", agent->backend);
		json_set_text(sandbox, "accel", agent->accel);
		json_set_int(sandbox, "start_ms", agent->start_ms);
		json_set_text(sandbox, "nonce", agent->nonce);
		json_set_flag(sandbox, "resumed", agent->resumed);
	}
	json_object_set_new(object, "sandbox", sandbox);
	if (agent->notes)
		json_object_set_new(object, "notes", json_deep_copy(agent->notes));
	if (agent->packages)
		json_object_set_new(object, "packages", json_deep_copy(agent->packages));
	if (agent->model)
		json_object_set_new(object, "model", json_deep_copy(agent->model));
	json_object_set_new(object, "stats",
			    agent->stats ? json_deep_copy(agent->stats) : json_object());
	return object;
}

static json_t *add_array(json_t *object, const char *key)
{
	json_t *array = json_array();
	json_object_set_new(object, key, array);
	return array;
}

json_t *report_to_json(const struct report *report)
{
	json_t *object = json_object();
	json_set_text(object, "status", report_status_name(report->status));
	json_set_text(object, "target", report->target_id);
	json_set_text(object, "base", report->base_id);
	json_set_text(object, "head", report->head_id);
	json_set_int(object, "changed_files", (int64_t)report->changed_files);
	json_set_int(object, "unread_files", (int64_t)report->unread_files);

	json_t *list = add_array(object, "findings");
	vec_each (reported, &report->findings)
		json_array_append_new(list, reported_to_json(reported));
	list = add_array(object, "agents");
	vec_each (agent, &report->agents)
		json_array_append_new(list, agent_to_json(agent));
	list = add_array(object, "skipped");
	vec_each (item, &report->skipped)
		json_array_append_new(list, json_pack("{sssssb}", "path", item->path, "reason",
						      item->reason, "blocking", item->blocking));
	list = add_array(object, "dependencies");
	vec_each (item, &report->dependencies)
		json_array_append_new(list,
				      json_pack("{ssssss}", "from", item->from, "to", item->to,
						"change", dependency_change_name(item->change)));
	list = add_array(object, "suppressions");
	vec_each (item, &report->suppressions)
		json_array_append_new(list, json_pack("{sssIssss?}", "path", item->path, "line",
						      (json_int_t)item->line, "kind", item->kind,
						      "rule", item->rule));
	list = add_array(object, "settings_problems");
	vec_each (item, &report->problems)
		json_array_append_new(list, json_pack("{sssb}", "message", item->message,
						      "in_change", item->in_change));
	json_object_set_new(object, "settings",
			    report->settings ? json_deep_copy(report->settings) : json_object());
	return object;
}

static char *copy_text(const json_t *object, const char *path)
{
	return xstrdup(json_text_or(object, path, ""));
}

static struct placement placement_from_json(const json_t *stored)
{
	return (struct placement){
		.in_diff = json_is_object(stored),
		.path = xstrdup(json_text(stored, "path")),
		.old_path = xstrdup(json_text(stored, "old_path")),
		.first_line = (uint32_t)json_int(stored, "first_line"),
		.last_line = (uint32_t)json_int(stored, "last_line"),
		.old_first_line = (uint32_t)json_int(stored, "old_first_line"),
		.old_last_line = (uint32_t)json_int(stored, "old_last_line"),
		.exact = json_flag(stored, "exact"),
	};
}

static int add_finding(struct report *report, const json_t *stored, struct error *err)
{
	struct reported_finding reported = {0};
	if (finding_from_json(&reported.finding, stored, err) < 0)
		return -1;
	reported.agent = copy_text(stored, "agent");
	reported.fingerprint = copy_text(stored, "fingerprint");
	reported.identity = copy_text(stored, "identity");
	reported.placement = placement_from_json(json_at(stored, "placement"));
	reported.summary_only = json_flag(stored, "summary_only");
	reported.suppressed = json_flag(stored, "suppressed");
	reported.excerpt = xstrdup(json_text(stored, "excerpt"));
	reported.doubt = xstrdup(json_text(stored, "doubt"));
	json_each (step, json_at(stored, "evidence"))
		strings_add(&reported.evidence_code, json_text_or(step, "code", ""));
	vec_push(&report->findings, reported);
	return 0;
}

void report_add_agent(struct report *report, const json_t *stored)
{
	struct agent_outcome *agent =
		vec_push(&report->agents, (struct agent_outcome){.status = AGENT_FAILED});
	agent_status_parse(json_text(stored, "status"), &agent->status);
	agent->name = copy_text(stored, "name");
	agent->ms = json_int(stored, "ms");
	agent->error = xstrdup(json_text(stored, "error"));
	agent->backend = xstrdup(json_text(stored, "sandbox.backend"));
	agent->accel = xstrdup(json_text(stored, "sandbox.accel"));
	agent->nonce = xstrdup(json_text(stored, "sandbox.nonce"));
	agent->start_ms = json_int(stored, "sandbox.start_ms");
	agent->resumed = json_flag(stored, "sandbox.resumed");
	agent->notes = json_deep_copy(json_at(stored, "notes"));
	agent->packages = json_deep_copy(json_at(stored, "packages"));
	agent->model = json_deep_copy(json_at(stored, "model"));
	agent->stats = json_deep_copy(json_at(stored, "stats"));
}

void report_add_skipped(struct report *report, const json_t *stored)
{
	vec_push(&report->skipped,
		 (struct skipped_file){copy_text(stored, "path"), copy_text(stored, "reason"),
				       json_flag(stored, "blocking")});
}

void report_add_dependency(struct report *report, const json_t *stored)
{
	struct dependency dependency = {copy_text(stored, "from"), copy_text(stored, "to"),
					DEPENDENCY_KEPT};
	dependency_change_parse(json_text(stored, "change"), &dependency.change);
	vec_push(&report->dependencies, dependency);
}

void report_add_problem(struct report *report, const json_t *stored)
{
	vec_push(&report->problems, (struct settings_problem){copy_text(stored, "message"),
							      json_flag(stored, "in_change")});
}

int report_from_json(struct report **out, const json_t *stored, struct error *err)
{
	auto_report struct report *report = xcalloc(1, sizeof(*report));
	if (!report_status_parse(json_text(stored, "status"), &report->status))
		return error_set(err, ERR_INPUT, "the stored report has no status");
	report->target_id = copy_text(stored, "target");
	report->base_id = copy_text(stored, "base");
	report->head_id = copy_text(stored, "head");
	report->changed_files = (size_t)json_int(stored, "changed_files");
	report->unread_files = (size_t)json_int(stored, "unread_files");
	report->settings = json_deep_copy(json_at(stored, "settings"));
	json_each (item, json_at(stored, "findings"))
		if (add_finding(report, item, err) < 0)
			return error_wrap(err, "the stored report");
	json_each (item, json_at(stored, "agents"))
		report_add_agent(report, item);
	json_each (item, json_at(stored, "skipped"))
		report_add_skipped(report, item);
	json_each (item, json_at(stored, "dependencies"))
		report_add_dependency(report, item);
	json_each (item, json_at(stored, "suppressions"))
		vec_push(&report->suppressions,
			 (struct suppression){
				 copy_text(item, "path"), (uint32_t)json_int(item, "line"),
				 copy_text(item, "kind"), xstrdup(json_text(item, "rule"))});
	json_each (item, json_at(stored, "settings_problems"))
		report_add_problem(report, item);
	*out = STEAL(report);
	return 0;
}
