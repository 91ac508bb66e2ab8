/* Runs one VM on the probe image. Usage: vm_driver SETTINGS AGENT TOOLCHAIN
 * Each line of standard input is a job for the probe. Standard output has the events and the
 * probe's records as JSON Lines, and an "end" after the start and after each job. */
#include <fcntl.h>

#include "base/log.h"
#include "base/pack/changeset.h"
#include "server/review/run/agent_policy.h"
#include "server/review/run/sandbox_settings.h"
#include "server/settings/settings.h"
#include "vault/vault.h"

static const struct sample_file files[] = {
	{.path = "side", .base = "base\n", .head = "head\n"},
	{.path = "new/file", .head = "added\n"},
};

static void print_event(void *vault, void *job, const char *kind, const json_t *detail)
{
	auto_json json_t *event = json_deep_copy(detail);
	json_set_text(event, "type", kind);
	json_dumpf(event, stdout, JSON_COMPACT);
	puts("");
}

static void print_end(const struct error *err)
{
	auto_json json_t *detail = json_pack("{ss?}", "error", err->message);
	print_event(NULL, NULL, "end", detail);
}

static int print_line(void *context, const char *line, size_t len, struct error *err)
{
	return puts(line) < 0 ? error_errno(err, "printing") : 0;
}

static int read_secret(void *vault, const char *reference, char **out, struct error *err)
{
	return vault_get(vault, reference, out, err);
}

static void run_jobs(struct sandbox *sandbox)
{
	auto_free char *line = NULL;
	print_end(&(struct error){0});
	for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
		auto_error struct error err = {0};
		auto_json json_t *input = json_loads(line, 0, NULL);
		if (sandbox_run(sandbox,
				&(struct sandbox_job){.input = input, .on_line = print_line}, NULL,
				&err) == 0)
			error_clear(&err);
		print_end(&err);
	}
}

static int run(struct launcher *launcher, const struct settings *settings, char **argv,
	       struct error *err)
{
	auto_vault struct vault *vault = vault_from_settings(settings->json);
	auto_sandbox_settings struct sandbox_settings loaded = {0};
	sandbox_settings_load(&loaded, settings, settings->cache_dir);
	loaded.options.launcher = launcher;
	loaded.options.callbacks = (struct sandbox_callbacks){
		.context = vault, .event = print_event, .secret = read_secret};

	const struct plan plan = {.trusted = true};
	auto_policy struct policy policy = {0};
	auto_close int pack = -1, delta = -1, toolchain = open(argv[3], O_RDONLY | O_CLOEXEC);
	CLEANUP(sandbox_host_close) struct sandbox_host *host = NULL;
	if (agent_policy(&policy, settings, &plan, argv[2], err) < 0 ||
	    changeset_write_samples(&pack, &delta, files, COUNT_OF(files), err) < 0 ||
	    sandbox_host_open(&host, &loaded.options, &policy, err) < 0)
		return -1;
	const struct sandbox_spec spec = {
		.policy = &policy, .pack_fd = pack, .delta_fd = delta, .toolchain_fd = &toolchain};
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = NULL;
	if (sandbox_create(&sandbox, host, &spec, NULL, err) < 0)
		return -1;
	run_jobs(sandbox);
	return 0;
}

int main(int argc, char **argv)
{
	static const struct role *const tables[] = {sandbox_roles, NULL};
	launcher_enter_role(tables, argc, argv);
	setvbuf(stdout, NULL, _IOLBF, 0);
	auto_error struct error err = {0};
	auto_settings struct settings *settings = NULL;
	CLEANUP(launcher_stop) struct launcher *launcher = NULL;
	if (argc == 4 && launcher_start(&launcher, tables, &err) == 0 &&
	    settings_load(&settings, argv[1], &err) == 0 &&
	    run(launcher, settings, argv, &err) == 0)
		return 0;
	log_error("%s", err.message ? err.message : "wrong arguments");
	return 2;
}
