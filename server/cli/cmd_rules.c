/* The host links no parser, so the agent, which holds the rules, does the work in its place. */
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/sandbox.h"
#include "server/cli/command.h"

#define OWN_RULES ".bulkhead/rules"

static const char usage[] =
	"Usage: bulkhead rules list [PATH...]\n"
	"       bulkhead rules explain NAME [PATH...]\n"
	"       bulkhead rules test [--built-in | PATH...]\n\n"
	"  list     names the data-flow rules, and the files that describe frameworks\n"
	"  explain  describes a rule, such as sql-injection, or prints a file, such as "
	"python/flask\n"
	"  test     runs the examples in files of rules; exits 1 if any fails\n\n"
	"A PATH is a file of your own rules or a folder of them, by default " OWN_RULES ".\n"
	"With none, `test` runs the built-in examples. The files are read outside any sandbox.\n";

static const struct option options[] = {{"built-in", no_argument, NULL, 'b'}, {0}};

static int add_path(strings *args, const char *path, struct error *err)
{
	struct stat status;
	if (stat(path, &status) < 0)
		return error_errno(err, "%s", path);
	if (!S_ISDIR(status.st_mode)) {
		strings_add(args, path);
		return 0;
	}
	auto_strings strings names = {0};
	size_t before = args->len;
	if (dir_list(&names, path, err) < 0)
		return -1;
	vec_each (name, &names)
		if (text_ends_with(*name, ".yml") || text_ends_with(*name, ".yaml"))
			vec_push(args, xformat("%s/%s", path, *name));
	return args->len > before ? 0
				  : error_set(err, ERR_NOT_FOUND, "%s holds no .yml file", path);
}

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	bool built_in = false;
	for (int option; (option = command_next_option(argc, argv, options, err)) != OPTIONS_END;
	     built_in = true)
		if (option < 0)
			return -1;
	const char *verb = optind < argc ? argv[optind] : "list";
	int first_path = optind + (text_equal(verb, "explain") ? 2 : 1);
	if (!text_equal(verb, "list") && !text_equal(verb, "test") &&
	    (!text_equal(verb, "explain") || first_path > argc))
		return error_set(err, ERR_INPUT, "expected `list`, `explain NAME` or `test`");

	auto_free char *folder = NULL;
	if (sandbox_find_image_dir(&folder, NULL, err) < 0)
		return -1;
	auto_strings strings args = {0};
	vec_push(&args, xformat("%s/agent", folder));
	strings_add(&args, "security");
	strings_add(&args, verb);
	if (text_equal(verb, "explain"))
		strings_add(&args, argv[optind + 1]);
	if (first_path >= argc && !built_in && access(OWN_RULES, F_OK) == 0 &&
	    add_path(&args, OWN_RULES, err) < 0)
		return -1;
	for (int i = first_path; i < argc; i++)
		if (add_path(&args, argv[i], err) < 0)
			return -1;
	vec_push(&args, NULL);
	execv(args.items[0], args.items);
	return error_errno(err, "running %s", args.items[0]);
}

const struct command command_rules = {
	.name = "rules",
	.summary = "list, explain and test the security rules",
	.usage = usage,
	.run = run,
};
