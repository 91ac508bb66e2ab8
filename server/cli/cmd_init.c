#include <stddef.h>

#include "base/log.h"
#include "base/text.h"
#include "server/cli/command.h"
#include "server/cli/init/init.h"
#include "server/cli/operator.h"
#include "server/doctor/linters.h"
#include "server/settings/settings.h"

static const char usage[] =
	"Usage: bulkhead init [OPTIONS]\n\n"
	"Writes the settings and the vault's key, and connects a forge. At a terminal it asks\n"
	"for what is missing. Run it as the service's user. Running it again keeps what is\n"
	"there, and adds another forge or registers webhooks anew.\n\n"
	"  --config FILE           the settings (default: /etc/bulkhead/bulkhead.yml)\n"
	"  --data-dir DIR          for new settings: the database and the secrets\n"
	"  --listen HOST:PORT      for new settings: where webhooks are received\n"
	"  --forge KIND            github, gitlab or gitea (also for Forgejo)\n"
	"  --name NAME             the forge's name in the settings (default: main)\n"
	"  --url URL               the forge's address, unless github.com or gitlab.com\n"
	"  --public-url URL        the address at which the forge reaches Bulkhead\n"
	"  --owner NAME            an organisation, group or OWNER/REPOSITORY; may be repeated\n"
	"  --token-file FILE       the token of the account that posts; - is standard input\n"
	"  --hook-token-file FILE  an owner's token to register webhooks with; not stored\n"
	"  --signed-hooks          GitLab 19 or later: use a signing token\n"
	"  --ca-file FILE, --proxy URL\n"
	"  --firecracker-url URL --firecracker-sha256 DIGEST\n"
	"                          fetch and verify this release of Firecracker\n"
	"  --firecracker           fetch 1.16.1, which gets no more security fixes\n"
	"  --allow-registries      let projects' set-ups read the package registries\n"
	"  --unattended            never ask\n\n"
	"On GitHub, without a token, it creates an App through your browser:\n"
	"  --app-name NAME         the App's name\n"
	"  --app-listen HOST:PORT  where the browser comes back to (default: a loopback port)\n"
	"  --app-code CODE         finish with a code that GitHub has already given\n"
	"  --app-id ID --key-file FILE\n"
	"                          use an App that exists\n";

#define OPTION_OWNER 1
#define OPTION_SIGNED 2
#define OPTION_UNATTENDED 3
#define OPTION_FIRECRACKER 4
#define OPTION_REGISTRIES 5
#define FIRST_TEXT_OPTION 256
/* Its value says where in the choices its argument goes. */
#define TEXT_OPTION(name, field)                                                 \
	{                                                                        \
		name, required_argument, NULL,                                   \
			FIRST_TEXT_OPTION + offsetof(struct init_choices, field) \
	}

static const struct option options[] = {
	TEXT_OPTION("config", config),
	TEXT_OPTION("data-dir", data_dir),
	TEXT_OPTION("listen", listen),
	TEXT_OPTION("forge", kind),
	TEXT_OPTION("name", name),
	TEXT_OPTION("url", url),
	TEXT_OPTION("public-url", public_url),
	TEXT_OPTION("token-file", token_file),
	TEXT_OPTION("hook-token-file", hook_token_file),
	TEXT_OPTION("ca-file", ca_file),
	TEXT_OPTION("proxy", proxy),
	TEXT_OPTION("app-name", app_name),
	TEXT_OPTION("app-listen", app_listen),
	TEXT_OPTION("app-code", app_code),
	TEXT_OPTION("app-id", app_id),
	TEXT_OPTION("key-file", key_file),
	TEXT_OPTION("firecracker-url", firecracker_url),
	TEXT_OPTION("firecracker-sha256", firecracker_sha256),
	{"firecracker", no_argument, NULL, OPTION_FIRECRACKER},
	{"allow-registries", no_argument, NULL, OPTION_REGISTRIES},
	{"owner", required_argument, NULL, OPTION_OWNER},
	{"signed-hooks", no_argument, NULL, OPTION_SIGNED},
	{"unattended", no_argument, NULL, OPTION_UNATTENDED},
	{0},
};

static int parse_options(struct init_choices *choices, int argc, char **argv, struct error *err)
{
	int option;
	while ((option = command_next_option(argc, argv, options, err)) > 0) {
		if (option == OPTION_OWNER)
			vec_push(&choices->owners, optarg);
		else if (option == OPTION_SIGNED)
			choices->signed_hooks = true;
		else if (option == OPTION_FIRECRACKER)
			choices->firecracker = true;
		else if (option == OPTION_REGISTRIES)
			choices->allow_registries = true;
		else if (option == OPTION_UNATTENDED)
			choices->interactive = false;
		else
			*(const char **)((char *)choices + option - FIRST_TEXT_OPTION) = optarg;
	}
	if (option == 0 && optind < argc)
		return error_set(err, ERR_INPUT, "unexpected argument; see `bulkhead init --help`");
	if (option == 0 && !text_is_name(choices->name))
		return error_set(err, ERR_INPUT,
				 "--name holds only letters, digits, '.', '_' and '-'");
	return option;
}

/* Storing a secret also makes the key. */
static int ensure_admin_token(const struct settings *settings, struct vault *vault,
			      struct error *err)
{
	const char *reference = settings->admin.token;
	auto_secret char *token = NULL;
	if (!reference || vault_get(vault, reference, &token, err) == 0)
		return 0;
	if (err->kind != ERR_NOT_FOUND)
		return -1;
	error_clear(err);
	token = random_hex(32);
	if (vault_set(vault, reference, token, err) < 0)
		return -1;
	log_info("The vault's key is %s. Back it up.", settings->vault.key_file);
	printf("The admin token, shown only now: %s\n", token);
	return 0;
}

static int offer_registries(struct init_choices *choices, const struct settings *settings,
			    struct error *err)
{
	const char *answer = choices->allow_registries ? "y" : NULL;
	if (settings->registries.allow)
		return 0;
	init_ask(choices, &answer,
		 "Let projects' set-ups read the package registries, so that their tests can run? "
		 "(y/n)",
		 "n");
	auto_json json_t *keys = json_pack("{sb}", "allow", true);
	return strchr("yY", *answer) ? init_add_keys(choices->config, "registries", keys, err) : 0;
}

/* From the file, which may have gained a forge. */
static void suggest_linters(const char *config, struct vault *vault)
{
	auto_error struct error err = {0}; /* `doctor` comes next, and tells of it */
	auto_settings struct settings *settings = NULL;
	CLEANUP(forge_set_free) struct forge_set *set = NULL;
	if (settings_load(&settings, config, &err) < 0 ||
	    forge_set_open(&set, settings->forges, forge_secrets_from_vault(vault), &err) < 0)
		return;
	vec_each (forge, &set->forges) {
		auto_free char *suggestion = linters_suggest(settings, *forge);
		if (suggestion)
			log_info("%s: %s", forge_name(*forge), suggestion);
	}
}

static void release_choices(struct init_choices *choices)
{
	vec_release(&choices->owners);
	arena_release(&choices->strings);
}

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	__attribute__((cleanup(release_choices))) struct init_choices choices = {
		.config = "/etc/bulkhead/bulkhead.yml",
		.name = "main",
		.interactive = isatty(STDIN_FILENO),
	};
	auto_settings struct settings *settings = NULL;
	if (parse_options(&choices, argc, argv, err) < 0 ||
	    init_settings(&choices, &settings, err) < 0 ||
	    operator_require_owner(settings, "init", err) < 0)
		return -1;
	auto_vault struct vault *vault = vault_from_settings(settings->json);
	if (ensure_admin_token(settings, vault, err) < 0 ||
	    init_connect(&choices, settings, vault, err) < 0 ||
	    init_firecracker(&choices, settings, err) < 0 ||
	    offer_registries(&choices, settings, err) < 0)
		return -1;
	suggest_linters(choices.config, vault);
	log_info("Next: `bulkhead doctor --config %s`, then start the service.", choices.config);
	return 0;
}

const struct command command_init = {"init", "write the settings and connect a forge", usage, run};
