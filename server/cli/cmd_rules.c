/* The built-in rules come from the catalogue. Files of data-flow rules are left to their agent,
 * since the host links no parser of source. */
#include <stdio.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/text.h"
#include "sandbox/sandbox.h"
#include "schema/catalogue.h"
#include "server/cli/command.h"

static const char usage[] =
	"Usage: bulkhead rules list [PATH...]\n"
	"       bulkhead rules explain NAME [PATH...]\n"
	"       bulkhead rules test [--built-in | PATH...]\n\n"
	"  list     names every agent's rules, and the files that describe frameworks\n"
	"  explain  describes a rule, such as bloat/duplicate, or prints a file, such as "
	"python/flask\n"
	"  test     runs the examples in files of rules; exits 1 if any fails\n\n"
	"A PATH is a file of your own rules or a folder of them, by default .bulkhead/rules.\n"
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

static void list_catalogue(void)
{
	for (const char *const *name = catalogue_rule_names(); *name; name++) {
		const struct rule_entry *rule = catalogue_rule(*name);
		auto_free char *cwe = rule->cwe ? xformat("CWE-%u", rule->cwe) : xstrdup("");
		printf("%-35s %-9s %-9s %s\n", rule->name, severity_name(rule->severity), cwe,
		       rule->title);
	}
}

/* The agent's part of the name may be left out. */
static const struct rule_entry *find_rule(const char *wanted)
{
	for (const char *const *name = catalogue_rule_names(); *name; name++)
		if (text_equal(*name, wanted) || text_equal(path_name(*name), wanted))
			return catalogue_rule(*name);
	return NULL;
}

static void explain(const struct rule_entry *rule)
{
	auto_free char *text = catalogue_explain(rule);
	fputs(text, stdout);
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

	const struct rule_entry *rule =
		text_equal(verb, "explain") ? find_rule(argv[optind + 1]) : NULL;
	if (rule) {
		explain(rule);
		return 0;
	}

	const struct agent_entry *agent = catalogue_security_agent();
	auto_free char *folder = NULL;
	if (sandbox_find_image_dir(&folder, NULL, err) < 0)
		return -1;
	auto_strings strings args = {0};
	vec_push(&args, xformat("%s/agent", folder));
	strings_add(&args, agent->name);
	strings_add(&args, verb);
	if (text_equal(verb, "explain"))
		strings_add(&args, argv[optind + 1]);
	if (first_path >= argc && !built_in && access(agent->own_rules, F_OK) == 0 &&
	    add_path(&args, agent->own_rules, err) < 0)
		return -1;
	for (int i = first_path; i < argc; i++)
		if (add_path(&args, argv[i], err) < 0)
			return -1;
	vec_push(&args, NULL);
	if (text_equal(verb, "list"))
		list_catalogue();
	fflush(stdout);
	execv(args.items[0], args.items);
	return error_errno(err, "running %s", args.items[0]);
}

const struct command command_rules = {
	.name = "rules",
	.summary = "list, explain and test the rules",
	.usage = usage,
	.run = run,
};
