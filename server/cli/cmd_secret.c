#include <stdio.h>
#include <string.h>
#include <termios.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "server/cli/command.h"
#include "server/settings/settings.h"
#include "vault/vault.h"

static int read_hidden_line(struct buf *value, const char *name, struct error *err)
{
	struct termios usual;
	if (tcgetattr(STDIN_FILENO, &usual) < 0)
		return error_errno(err, "reading the terminal");
	struct termios hidden = usual;
	hidden.c_lflag = (hidden.c_lflag & ~(tcflag_t)ECHO) | ECHONL;
	tcsetattr(STDIN_FILENO, TCSANOW, &hidden);
	fprintf(stderr, "Value of %s (one line, not shown): ", name);
	for (char c; read(STDIN_FILENO, &c, 1) == 1 && c != '\n';)
		buf_add_char(value, c);
	/* Flushing keeps the rest of a pasted key from reaching the shell. */
	tcsetattr(STDIN_FILENO, TCSAFLUSH, &usual);
	if (text_starts_with(buf_text(value), "-----BEGIN"))
		return error_set(err, ERR_INPUT,
				 "a key has several lines; give its file with `< FILE`");
	return buf_check(value, err);
}

static int set_secret(struct vault *vault, const char *name, struct error *err)
{
	auto_secret_buf struct buf value = BUF_INIT(VAULT_MAX_SECRET_BYTES);
	if ((isatty(STDIN_FILENO) ? read_hidden_line(&value, name, err)
				  : buf_read_all(&value, STDIN_FILENO, err)) < 0)
		return error_wrap(err, "reading the value");
	if (strlen(buf_text(&value)) != value.len)
		return error_set(err, ERR_INPUT, "the value holds a NUL byte; a secret is text");
	while (value.len && strchr("\r\n", value.data[value.len - 1]))
		buf_truncate(&value, value.len - 1);
	if (!value.len)
		return error_set(err, ERR_INPUT, "the value is empty; give it on standard input");
	if (vault_set(vault, name, value.data, err) < 0)
		return -1;
	log_info("saved; settings refer to it as %s%s",
		 text_starts_with(name, VAULT_REFERENCE_PREFIX) ? "" : VAULT_REFERENCE_PREFIX,
		 name);
	return 0;
}

static int list_secrets(struct vault *vault, const char *name, struct error *err)
{
	auto_json json_t *secrets = NULL;
	if (vault_list(vault, &secrets, err) < 0)
		return -1;
	for (size_t i = 0; i < json_array_size(secrets); i++) {
		const json_t *secret = json_array_get(secrets, i);
		auto_free char *updated = clock_format(json_int(secret, "updated_ms"));
		printf("%s\t%s\n", json_text(secret, "name"), updated);
	}
	return 0;
}

static int rotate_key(struct vault *vault, const char *name, struct error *err)
{
	if (vault_rotate(vault, err) < 0)
		return -1;
	log_info("the vault has a new key; back it up, and keep the old one as long as older "
		 "backups");
	return 0;
}

static const struct {
	const char *word;
	bool takes_name;
	int (*run)(struct vault *vault, const char *name, struct error *err);
} actions[] = {
	{"set", true, set_secret},
	{"list", false, list_secrets},
	{"rm", true, vault_remove},
	{"rotate", false, rotate_key},
};

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	static const struct option options[] = {{"config", required_argument, NULL, 'c'}, {0}};
	const char *config = NULL;
	for (int option; (option = command_next_option(argc, argv, options, err)) != OPTIONS_END;
	     config = optarg)
		if (option < 0)
			return -1;

	size_t chosen = 0;
	while (chosen < COUNT_OF(actions) && !text_equal(argv[optind], actions[chosen].word))
		chosen++;
	if (chosen == COUNT_OF(actions))
		return error_set(err, ERR_INPUT,
				 "expected set, list, rm or rotate; see `bulkhead secret --help`");
	if (argc - optind != 1 + actions[chosen].takes_name)
		return error_set(err, ERR_INPUT, "`secret %s` takes %s", argv[optind],
				 actions[chosen].takes_name
					 ? "one name; a value is never an argument"
					 : "no name");
	if (!config)
		return error_set(err, ERR_INPUT,
				 "--config FILE is required: the settings say where the vault is");

	auto_settings struct settings *settings = NULL;
	if (settings_load(&settings, config, err) < 0)
		return -1;
	auto_vault struct vault *vault = vault_from_settings(settings->json);
	return actions[chosen].run(vault, argv[optind + 1], err);
}

const struct command command_secret = {
	.name = "secret",
	.summary = "Keep tokens and keys in the encrypted vault",
	.usage = "bulkhead secret set NAME --config FILE   save the value on standard input\n"
		 "bulkhead secret list --config FILE       show each name and when it was set\n"
		 "bulkhead secret rm NAME --config FILE    remove a secret\n"
		 "bulkhead secret rotate --config FILE     encrypt the vault under a new key\n"
		 "\n"
		 "A saved value is never shown again. A running service sees a change at once.\n",
	.run = run,
};
