#include "base/text.h"
#include "server/cli/operator.h"
#include "server/store/location.h"
#include "server/store/nodes.h"

static int print_nodes(struct store *store, struct error *err)
{
	auto_json json_t *nodes = NULL;
	if (STORE_READ(store, err, nodes_list(&nodes, db, err)) < 0)
		return -1;
	printf("%-32s %-9s %7s  %s\n", "NODE", "STATE", "RUNNING", "LABELS");
	json_each (node, nodes) {
		printf("%-32s %-9s %7lld ", json_text(node, "name"), json_text(node, "state"),
		       (long long)json_int(node, "running"));
		json_each (label, json_at(node, "labels"))
			printf(" %s", json_string_value(label));
		putchar('\n');
	}
	return 0;
}

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	const char *config = NULL;
	if (operator_read_options(&config, argc, argv, err) < 0)
		return -1;
	const char *verb = argv[optind];
	bool draining = text_equal(verb, "drain");
	if (verb && (argc - optind != 2 || !(draining || text_equal(verb, "resume"))))
		return error_set(
			err, ERR_INPUT,
			"say drain NAME, resume NAME or nothing; see `bulkhead nodes --help`");
	auto_installation struct installation installation = {0};
	auto_free char *actor = operator_name();
	if (installation_open(&installation, config, err) < 0 ||
	    store_check_current(installation.store, err) < 0 ||
	    (verb && STORE_WRITE(installation.store, err,
				 node_set_drained(db, argv[optind + 1], draining, actor, err)) < 0))
		return -1;
	return print_nodes(installation.store, err);
}

const struct command command_nodes = {
	.name = "nodes",
	.summary = "list the service's nodes, or drain one",
	.usage = "Usage: bulkhead nodes [drain NAME | resume NAME] --config FILE\n\n"
		 "A drained node finishes its running steps and takes no more, until it is "
		 "resumed.\n"
		 "It still stores webhooks.\n",
	.run = run,
};
