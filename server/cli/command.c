#include "server/cli/command.h"

int command_next_option(int argc, char **argv, const struct option *options, struct error *err)
{
	opterr = 0;
	int option = getopt_long(argc, argv, ":", options, NULL);
	if (option == ':')
		return error_set(err, ERR_INPUT, "%s needs a value", argv[optind - 1]);
	if (option == '?')
		return error_set(err, ERR_INPUT, "unknown option %s; see `bulkhead %s --help`",
				 argv[optind - 1], argv[0]);
	return option < 0 ? OPTIONS_END : option;
}
