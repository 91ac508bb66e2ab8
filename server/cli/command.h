/* A subcommand. The file server/cli/cmd_NAME.c defines `const struct command command_NAME`. */
#pragma once
#include <getopt.h>

#include "base/error.h"
#include "base/process/launcher.h"

#define EXIT_ERROR 2

struct command {
	const char *name;
	const char *summary; /* one line for `bulkhead help` */
	const char *usage;   /* printed for --help */
	/* argv[0] is the command's name. Returns the exit status, or -1 with *err filled, which is
	 * printed and exits with EXIT_ERROR. */
	int (*run)(struct launcher *launcher, int argc, char **argv, struct error *err);
};

#define OPTIONS_END 0

/* Like getopt_long for long options whose `val` is positive. Gives the next option's `val`, with
 * its argument in optarg; OPTIONS_END, with the operands from argv[optind]; or -1 for a bad option.
 */
int command_next_option(int argc, char **argv, const struct option *options, struct error *err);
