#include <signal.h>
#include <stdio.h>

#include "base/log.h"
#include "base/text.h"
#include "git/git.h"
#include "sandbox/sandbox.h"
#include "server/cli/command.h"

#define COMMAND(name) extern const struct command command_##name;
#include "commands.inc"
#undef COMMAND

#define COMMAND(name) &command_##name,
static const struct command *const commands[] = {
#include "commands.inc"
	NULL,
};

static const struct role *const role_tables[] = {git_roles, sandbox_roles, NULL};

static void print_commands(FILE *stream)
{
	fputs("Bulkhead reviews pull requests, with each agent in a microVM of its own.\n\n"
	      "Usage: bulkhead COMMAND [OPTIONS]\n\n",
	      stream);
	for (const struct command *const *command = commands; *command; command++)
		fprintf(stream, "  %-10s %s\n", (*command)->name, (*command)->summary);
	fputs("\nRun `bulkhead COMMAND --help` for a command's options.\n", stream);
}

static const struct command *find_command(const char *name)
{
	for (const struct command *const *command = commands; *command; command++)
		if (text_equal((*command)->name, name))
			return *command;
	return NULL;
}

static bool asks_for_help(int argc, char **argv)
{
	for (int i = 1; i < argc; i++)
		if (text_equal(argv[i], "--help") || text_equal(argv[i], "-h"))
			return true;
	return text_equal(argv[1], "help");
}

static int run_command(const struct command *command, int argc, char **argv)
{
	auto_error struct error err = {0};
	CLEANUP(launcher_stop) struct launcher *launcher = NULL;
	int status = launcher_start(&launcher, role_tables, &err);
	if (status == 0)
		status = command->run(launcher, argc, argv, &err);
	if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
		status = error_errno(&err, "writing the output");
	if (status >= 0)
		return status;
	log_error("%s", err.message);
	return EXIT_ERROR;
}

int main(int argc, char **argv)
{
	launcher_enter_role(role_tables, argc, argv);
	signal(SIGPIPE, SIG_IGN);
	if (argc < 2) {
		print_commands(stderr);
		return EXIT_ERROR;
	}
	if (text_equal(argv[1], "--version") || text_equal(argv[1], "version")) {
		puts("bulkhead " BULKHEAD_VERSION);
		return 0;
	}
	const struct command *command = find_command(argv[text_equal(argv[1], "help") ? 2 : 1]);
	if (asks_for_help(argc, argv)) {
		if (command)
			fputs(command->usage, stdout);
		else
			print_commands(stdout);
		return 0;
	}
	if (!command) {
		log_error("unknown command '%s'; see `bulkhead help`", argv[1]);
		return EXIT_ERROR;
	}
	return run_command(command, argc - 1, argv + 1);
}
