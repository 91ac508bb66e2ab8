#include "server/review/report.h"

#include "base/text.h"

static const char *const report_status_names[] = {"clean", "findings", "incomplete"};
static const char *const agent_status_names[] = {"ok", "failed", "timeout", "skipped"};
static const char *const dependency_change_names[] = {"kept", "added", "removed"};

const char *report_status_name(enum report_status status)
{
	return report_status_names[status];
}

bool report_status_parse(const char *name, enum report_status *out)
{
	int index = text_index(name, report_status_names, COUNT_OF(report_status_names));
	if (index >= 0)
		*out = (enum report_status)index;
	return index >= 0;
}

const char *agent_status_name(enum agent_status status)
{
	return agent_status_names[status];
}

bool agent_status_parse(const char *name, enum agent_status *out)
{
	int index = text_index(name, agent_status_names, COUNT_OF(agent_status_names));
	if (index >= 0)
		*out = (enum agent_status)index;
	return index >= 0;
}

const char *dependency_change_name(enum dependency_change change)
{
	return dependency_change_names[change];
}

bool dependency_change_parse(const char *name, enum dependency_change *out)
{
	int index = text_index(name, dependency_change_names, COUNT_OF(dependency_change_names));
	if (index >= 0)
		*out = (enum dependency_change)index;
	return index >= 0;
}

void reported_finding_release(struct reported_finding *reported)
{
	finding_release(&reported->finding);
	free(reported->agent);
	free(reported->fingerprint);
	free(reported->identity);
	free(reported->placement.path);
	free(reported->placement.old_path);
	free(reported->excerpt);
	free(reported->doubt);
	strings_release(&reported->evidence_code);
	*reported = (struct reported_finding){0};
}

static void release_agent(struct agent_outcome *agent)
{
	free(agent->name);
	free(agent->error);
	free(agent->backend);
	free(agent->accel);
	free(agent->nonce);
	json_decref(agent->stats);
	json_decref(agent->notes);
	json_decref(agent->packages);
	json_decref(agent->model);
}

void report_free(struct report *report)
{
	if (!report)
		return;
	vec_each (reported, &report->findings)
		reported_finding_release(reported);
	vec_each (agent, &report->agents)
		release_agent(agent);
	vec_each (skipped, &report->skipped) {
		free(skipped->path);
		free(skipped->reason);
	}
	vec_each (dependency, &report->dependencies) {
		free(dependency->from);
		free(dependency->to);
	}
	vec_each (suppression, &report->suppressions) {
		free(suppression->path);
		free(suppression->kind);
		free(suppression->rule);
	}
	vec_each (problem, &report->problems)
		free(problem->message);
	vec_release(&report->findings);
	vec_release(&report->agents);
	vec_release(&report->skipped);
	vec_release(&report->dependencies);
	vec_release(&report->suppressions);
	vec_release(&report->problems);
	free(report->target_id);
	free(report->base_id);
	free(report->head_id);
	json_decref(report->settings);
	free(report);
}

const char *skipped_uncompared_folder(const char *path, const char *reason)
{
	if (!text_starts_with(reason, FINDING_NOT_COMPARED))
		return NULL;
	return text_equal(path, ".") ? "" : path;
}

void report_write_unread(struct buf *out, size_t changed_files, size_t unread_files)
{
	if (unread_files)
		buf_printf(out, " in %zu file%s; %zu not read", changed_files,
			   changed_files == 1 ? "" : "s", unread_files);
}
