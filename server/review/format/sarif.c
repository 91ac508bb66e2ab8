/* The report as SARIF 2.1.0, with the properties that GitHub's code scanning reads. */
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "schema/catalogue.h"
#include "server/review/format/format.h"

static const char *const levels[] = {"note", "warning", "error", "error"};
static const char *const security_scores[] = {"3.0", "5.5", "8.0", "9.5"};

static json_t *artifact(const char *path)
{
	auto_buf struct buf uri = BUF_INIT(3 * strlen(path));
	buf_add_percent_encoded(&uri, path, "/-._~");
	return json_pack("{ssss}", "uri", buf_text(&uri), "uriBaseId", "%SRCROOT%");
}

/* In a SARIF message, brackets make links. */
static json_t *message(const char *text)
{
	auto_buf struct buf plain = BUF_INIT(2 * strlen(text));
	for (; *text; text++) {
		if (strchr("[]", *text))
			buf_add_char(&plain, '\\');
		buf_add_char(&plain, *text);
	}
	return json_pack("{ss}", "text", buf_text(&plain));
}

static json_t *region(uint32_t first, uint32_t last)
{
	return json_pack("{sIsI}", "startLine", (json_int_t)first, "endLine", (json_int_t)last);
}

static json_t *location(const char *path, json_t *lines)
{
	return json_pack("{s{soso*}}", "physicalLocation", "artifactLocation", artifact(path),
			 "region", lines);
}

/* GitHub takes a vulnerability's severity from its rule, so each severity but the usual one is a
 * rule of its own. The caller frees the id. */
static char *rule_id(const struct finding *finding)
{
	const struct rule_entry *entry = catalogue_rule(finding->rule);
	if (!catalogue_agent_of(finding->rule)->finds_vulnerabilities ||
	    finding->severity == (entry ? entry->severity : SEVERITY_HIGH))
		return xstrdup(finding->rule);
	return xformat("%s/%s", finding->rule, severity_name(finding->severity));
}

static json_t *describe_rule(const struct finding *finding, const char *id)
{
	const struct rule_entry *entry = catalogue_rule(finding->rule);
	auto_free char *agent = path_parent(finding->rule);
	json_t *tags = json_pack("[s]", agent), *properties = json_pack("{so}", "tags", tags);
	if (finding->cwe)
		json_array_append_new(tags, json_sprintf("external/cwe/cwe-%03u", finding->cwe));
	enum severity severity = entry ? entry->severity : finding->severity;
	if (catalogue_agent(agent)->finds_vulnerabilities) {
		severity = finding->severity;
		json_set_text(properties, "security-severity", security_scores[severity]);
	}
	json_t *rule = json_pack("{sssos{ss}so}", "id", id, "shortDescription",
				 message(entry ? entry->title : path_name(finding->rule)),
				 "defaultConfiguration", "level", levels[severity], "properties",
				 properties);
	if (entry) {
		auto_free char *help = xformat("%s\n%s", entry->why, entry->fix);
		json_object_set_new(rule, "fullDescription", message(entry->finds));
		json_object_set_new(rule, "help", message(help));
	}
	return rule;
}

static json_t *code_flows(const struct finding *finding)
{
	json_t *steps = json_array();
	vec_each (evidence, &finding->evidence) {
		json_t *place = location(evidence->path, region(evidence->line, evidence->line));
		json_object_set_new(place, "message", message(evidence->note));
		json_array_append_new(steps, json_pack("{so}", "location", place));
	}
	return json_pack("[{s[{so}]}]", "threadFlows", "locations", steps);
}

static json_t *fixes(const struct finding *finding)
{
	return json_pack("[{s[{sos[{sos{ss}}]}]}]", "artifactChanges", "artifactLocation",
			 artifact(finding->path), "replacements", "deletedRegion",
			 region(finding->line, finding->end_line), "insertedContent", "text",
			 finding->suggestion);
}

static json_t *describe_result(const struct reported_finding *reported, const char *id,
			       size_t rule_index)
{
	const struct finding *finding = &reported->finding;
	auto_free char *text = xformat("%s%s%s", finding->message, finding->fix ? "\n" : "",
				       finding->fix ? finding->fix : "");
	json_t *result = json_pack(
		"{sssIsssos[o]s{ssss}s{ssssss*ssss*}}", "ruleId", id, "ruleIndex",
		(json_int_t)rule_index, "level", levels[finding->severity], "message",
		message(text), "locations",
		location(finding->path, region(finding->line, finding->end_line)),
		"partialFingerprints", "bulkhead/v1", reported->fingerprint,
		"primaryLocationLineHash", reported->fingerprint, "properties", "agent",
		reported->agent, "severity", severity_name(finding->severity), "commit",
		finding->commit, "origin", finding->origin == ORIGIN_MODEL ? "model" : "analyser",
		"doubt", reported->doubt);
	if (finding->evidence.len)
		json_object_set_new(result, "codeFlows", code_flows(finding));
	if (finding->suggestion)
		json_object_set_new(result, "fixes", fixes(finding));
	return result;
}

static void notify(json_t *notifications, const char *level, const char *text, const char *path)
{
	json_t *notification = json_pack("{ssso}", "level", level, "message", message(text));
	if (*path)
		json_object_set_new(notification, "locations",
				    json_pack("[o]", location(path, NULL)));
	json_array_append_new(notifications, notification);
}

static json_t *describe_invocation(const struct report *report)
{
	json_t *notifications = json_array();
	vec_each (agent, &report->agents) {
		auto_free char *text =
			xformat("%s: %s", agent->name, agent->error ? agent->error : "");
		if (agent->status != AGENT_OK)
			notify(notifications, "error", text, "");
	}
	if (report->unread_files) {
		auto_buf struct buf verdict = BUF_INIT(KIB);
		buf_add_text(&verdict, report->findings.len ? "Findings" : "No findings");
		report_write_unread(&verdict, report->changed_files, report->unread_files);
		notify(notifications, "warning", buf_text(&verdict), "");
	}
	vec_each (skipped, &report->skipped)
		notify(notifications, skipped->blocking ? "error" : "note", skipped->reason,
		       skipped->path);
	vec_each (problem, &report->problems)
		notify(notifications, "warning", problem->message, "");
	return json_pack("{sbso}", "executionSuccessful", report->status != REPORT_INCOMPLETE,
			 "toolExecutionNotifications", notifications);
}

json_t *report_to_sarif(const struct report *report)
{
	json_t *rules = json_array(), *results = json_array();
	auto_map struct map seen = {0};
	vec_each (reported, &report->findings) {
		auto_free char *id = rule_id(&reported->finding);
		const struct map_entry *entry = map_insert(&seen, id, strlen(id));
		if (seen.entries.len > json_array_size(rules))
			json_array_append_new(rules, describe_rule(&reported->finding, id));
		json_array_append_new(
			results,
			describe_result(reported, id, (size_t)(entry - seen.entries.items)));
	}
	return json_pack("{sssss[{s{s{ssssso}}s[o]so}]}", "$schema",
			 "https://json.schemastore.org/sarif-2.1.0.json", "version", "2.1.0",
			 "runs", "tool", "driver", "name", "Bulkhead", "version", BULKHEAD_VERSION,
			 "rules", rules, "invocations", describe_invocation(report), "results",
			 results);
}
