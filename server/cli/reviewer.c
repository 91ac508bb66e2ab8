#include "server/cli/reviewer.h"

#include <signal.h>

#include "base/log.h"
#include "base/text.h"
#include "server/cli/fix.h"
#include "server/cli/operator.h"
#include "server/forge/vault_secrets.h"
#include "server/review/plan/fetch.h"
#include "server/review/plan/linters.h"
#include "server/settings/settings.h"

#define EXIT_FINDINGS 1
#define EXIT_INCOMPLETE 3

static struct cancel *_Atomic interrupt;

static void on_interrupt(int signal)
{
	cancel_request(interrupt);
}

static int take_agents(struct reviewer *reviewer, const char *list, struct error *err)
{
	if (!reviewer->agents)
		reviewer->agents = json_array();
	auto_free char *names = xstrdup(list);
	char *rest = NULL;
	for (const char *name = strtok_r(names, ", ", &rest); name;
	     name = strtok_r(NULL, ", ", &rest))
		json_array_append_new(reviewer->agents, json_clean_string(name));
	return json_array_size(reviewer->agents)
		       ? 0
		       : error_set(err, ERR_INPUT, "--agents names no agent");
}

static int check_agents(const struct reviewer *reviewer, struct error *err)
{
	auto_json json_t *known = agent_names(reviewer->settings);
	auto_free char *choices = json_dumps(known, 0);
	json_each (name, reviewer->agents)
		if (!json_contains_text(known, json_string_value(name)))
			return error_set(err, ERR_INPUT, "unknown agent '%s'; the agents are %s",
					 json_string_value(name), choices);
	return 0;
}

int reviewer_take_option(struct reviewer *reviewer, int option, const char *value,
			 struct error *err)
{
	switch (option) {
	case 'c':
		reviewer->config = value;
		return 0;
	case 'R':
		reviewer->allow_registries = true;
		return 0;
	case 'a':
		return take_agents(reviewer, value, err);
	case 'f':
		if (!report_format_parse(value, &reviewer->format))
			return error_set(err, ERR_INPUT,
					 "unknown format '%s'; use text, json, sarif, markdown, "
					 "github or gitlab",
					 value);
		return 0;
	case 'F':
		reviewer->never_fail = text_equal(value, "never");
		if (!reviewer->never_fail && !severity_parse(value, &reviewer->fail_on))
			return error_set(
				err, ERR_INPUT,
				"unknown severity '%s'; use critical, high, medium, low or never",
				value);
		return 0;
	case 's':
		reviewer->backend_chosen = true;
		if (!sandbox_backend_parse(value, &reviewer->backend))
			return error_set(
				err, ERR_INPUT,
				"unknown sandbox '%s'; use auto, firecracker, qemu or local",
				value);
		return 0;
	default:
		reviewer->quiet = option == 'q';
		log_configure(reviewer->quiet ? LOG_LEVEL_ERROR : LOG_LEVEL_DEBUG,
			      LOG_FORMAT_PLAIN);
		return 0;
	}
}

static void log_event(void *vault, void *job, const char *kind, const json_t *detail)
{
	/* It may quote secrets in the code. */
	if (text_equal(kind, "transcript"))
		return;
	auto_free char *text = json_dumps(detail, JSON_COMPACT);
	log_debug("%s %s", kind, text ? text : "");
}

int reviewer_open(struct reviewer *reviewer, struct launcher *launcher, struct error *err)
{
	if (settings_load(&reviewer->settings, reviewer->config, err) < 0 ||
	    check_agents(reviewer, err) < 0 || cancel_create(&reviewer->interrupt, err) < 0)
		return -1;
	if (access(reviewer->settings->vault.key_file, R_OK) == 0 &&
	    operator_require_landlock(err) < 0)
		return -1;
	if (reviewer->allow_registries) {
		json_set_flag(reviewer->settings->registries.json, "allow", true);
		json_object_del(reviewer->settings->registries.json, "repositories");
		settings_fill(reviewer->settings, reviewer->settings->json);
	}
	interrupt = reviewer->interrupt;
	const struct sigaction action = {.sa_handler = on_interrupt,
					 .sa_flags = SA_RESETHAND | SA_RESTART};
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);

	sandbox_settings_load(&reviewer->sandbox, reviewer->settings,
			      reviewer->settings->cache_dir);
	struct sandbox_options *options = &reviewer->sandbox.options;
	reviewer->vault = vault_from_settings(reviewer->settings->json);
	options->callbacks = (struct sandbox_callbacks){
		reviewer->vault, log_event, forge_secrets_from_vault(reviewer->vault).read};
	options->launcher = launcher;
	options->allow_emulation = true;
	/* The settings alone never choose the local backend. */
	options->trust_code = reviewer->trust_code && reviewer->backend == SANDBOX_LOCAL;
	if (reviewer->backend_chosen)
		options->backend = reviewer->backend;
	reviewer->host = (struct review_host){.launcher = launcher,
					      .settings = reviewer->settings,
					      .trust_code = options->trust_code};
	return 0;
}

static void prune_cache(const struct reviewer *reviewer)
{
	const int64_t day_ms = (int64_t)24 * 60 * 60 * 1000;
	auto_error struct error err = {0};
	int64_t quota = git_limits_from_settings(reviewer->settings->limits.json).cache_bytes;
	if (git_prune(reviewer->settings->cache_dir, quota, day_ms, NULL, &err) < 0)
		log_warning("%s", err.message);
}

static int fix(const struct report *report, const struct git_local *local, const json_t *fetched,
	       struct error *err)
{
	auto_free char *root = NULL;
	auto_changeset struct changeset *set = NULL;
	if (git_find_root(&root, local->path, err) < 0 || fetched_open(&set, fetched, err) < 0)
		return -1;
	return fix_work_tree(root, report, set, err);
}

int reviewer_run(struct report **out, struct reviewer *reviewer, struct git_request request,
		 struct review_subject subject, struct error *err)
{
	auto_json json_t *fetched = NULL;
	request.cancel = reviewer->interrupt;
	subject.agents = reviewer->agents;
	subject.tries_settings = reviewer->tries_settings;
	request.binaries = agents_run_tests(reviewer->agents);
	auto_free char *folder = request.local ? realpath(request.local->path, NULL) : NULL;
	if (folder)
		subject.repository_url = folder;
	subject.fail_on = reviewer->never_fail ? NULL : severity_name(reviewer->fail_on);
	if (review_fetch(&fetched, &reviewer->host, request, err) < 0)
		return -1;
	if (request.local && request.local->pending)
		log_info("Reviewing what is %s",
			 request.local->pending == GIT_PENDING_STAGED ? "staged" : "not committed");
	else if (request.all)
		log_info("Reviewing all of %.10s", json_text(fetched, "head_id"));
	else
		log_info("Reviewing %.10s against %s (merge base %.10s)",
			 json_text(fetched, "head_id"),
			 json_text_or(fetched, "target_name", "the target"),
			 json_text(fetched, "base_id"));

	int result = reviewer->host.sandboxes
			     ? 0
			     : sandbox_settings_open(&reviewer->host.sandboxes, &reviewer->sandbox,
						     reviewer->settings, err);
	if (result == 0)
		result = review_whole(out, &reviewer->host, &subject, fetched, reviewer->interrupt,
				      err);
	if (result == 0 && reviewer->fix && request.local)
		result = fix(*out, request.local, fetched, err);
	review_discard(fetched);
	prune_cache(reviewer);
	return result;
}

int reviewer_exit_status(const struct reviewer *reviewer, const struct report *report)
{
	if (report->status == REPORT_INCOMPLETE)
		return EXIT_INCOMPLETE;
	bool models_gate = reviewer->settings->defaults.gate.model_findings;
	vec_each (reported, &report->findings)
		if (!reviewer->never_fail && reported->finding.severity >= reviewer->fail_on &&
		    (reported->finding.origin != ORIGIN_MODEL || models_gate))
			return EXIT_FINDINGS;
	return 0;
}

void reviewer_release(struct reviewer *reviewer)
{
	interrupt = NULL;
	sandbox_host_close(reviewer->host.sandboxes);
	sandbox_settings_release(&reviewer->sandbox);
	vault_free(reviewer->vault);
	cancel_free(reviewer->interrupt);
	settings_free(reviewer->settings);
	json_decref(reviewer->agents);
}
