/* packs SETTINGS REPOSITORY HEAD [BASE]: writes one change's packs, and prints where they are and
 * the settings that its agents would get. With no base, the change is the whole repository. */
#include "server/review/review.h"
#include "server/settings/settings.h"

static int run(struct launcher *launcher, char **argv, struct error *err)
{
	auto_settings struct settings *settings = NULL;
	auto_json json_t *fetched = NULL;
	auto_json json_t *plan = NULL;
	if (settings_load(&settings, argv[1], err) < 0)
		return -1;
	struct review_host host = {.launcher = launcher, .settings = settings};
	struct git_request request = {
		.local = &(struct git_local){.path = argv[2], .base = argv[4], .head = argv[3]},
		.all = !argv[4]};
	if (review_fetch(&fetched, &host, request, err) < 0 ||
	    review_plan(&plan, &host, &(struct review_subject){0}, fetched, err) < 0)
		return -1;
	json_object_set(fetched, "settings", json_at(plan, "settings"));
	return json_dumpf(fetched, stdout, 0) < 0 ? error_errno(err, "printing") : 0;
}

int main(int argc, char **argv)
{
	static const struct role *const tables[] = {git_roles, NULL};
	launcher_enter_role(tables, argc, argv);
	auto_error struct error err = {0};
	CLEANUP(launcher_stop) struct launcher *launcher = NULL;
	if ((argc == 4 || argc == 5) && launcher_start(&launcher, tables, &err) == 0 &&
	    run(launcher, argv, &err) == 0)
		return EXIT_SUCCESS;
	fprintf(stderr, "%s\n",
		err.message ? err.message : "usage: packs SETTINGS REPOSITORY HEAD [BASE]");
	return EXIT_FAILURE;
}
