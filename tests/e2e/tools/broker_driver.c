/* Runs a broker with no VM, so that tests reach the host's layer with the guest's out of the way.
 * Usage: broker_driver SETTINGS AGENT REPOSITORY URL trusted|untrusted
 * Standard input is a socket: each message asks for a stream, and is answered with its descriptor.
 * Standard output has the guest's policy, then the events, as JSON Lines. */
#include <poll.h>
#include <sys/socket.h>

#include "base/log.h"
#include "base/text.h"
#include "base/wire/egress.h"
#include "base/wire/packet.h"
#include "sandbox/broker/broker.h"
#include "schema/catalogue.h"
#include "server/review/run/egress_settings.h"
#include "server/settings/settings.h"
#include "vault/vault.h"

static void print_event(void *vault, const char *type, json_t *fields)
{
	json_set_text(fields, "type", type);
	json_dumpf(fields, stdout, JSON_COMPACT);
	puts("");
	fflush(stdout);
}

static int read_secret(void *vault, const char *reference, char **out, struct error *err)
{
	return vault_get(vault, reference, out, err);
}

static int hand_over_stream(struct broker *broker, const char *opening, struct error *err)
{
	auto_close int stream = broker_open_stream(broker, opening, err);
	if (stream < 0)
		return -1;
	return packet_send(STDIN_FILENO, "", 1, stream) < 0 ? error_errno(err, "answering") : 0;
}

static int serve(struct broker *broker, struct error *err)
{
	for (;;) {
		struct pollfd ready[] = {{.fd = STDIN_FILENO, .events = POLLIN},
					 {.fd = broker_fd(broker), .events = POLLIN}};
		poll(ready, COUNT_OF(ready), -1);
		if (broker_deliver(broker, err) < 0)
			return -1;
		if (!ready[0].revents)
			continue;
		auto_free char *opening = xcalloc(1, KIB);
		if (read(STDIN_FILENO, opening, KIB - 1) <= 0)
			return 0;
		if (hand_over_stream(broker, opening, err) < 0)
			return -1;
	}
}

static int run(struct launcher *launcher, char **argv, struct error *err)
{
	const struct egress_scope scope = {.agent = argv[2],
					   .forge = "main",
					   .installs = catalogue_agent(argv[2])->runs_tests,
					   .repository = argv[3],
					   .repository_url = argv[4],
					   .trusted = text_equal(argv[5], "trusted")};
	auto_settings struct settings *settings = NULL;
	auto_json json_t *policy = NULL;
	if (settings_load(&settings, argv[1], err) < 0 ||
	    egress_policy_from_settings(&policy, settings, &scope, err) < 0)
		return -1;
	auto_vault struct vault *vault = vault_from_settings(settings->json);
	CLEANUP(broker_stop) struct broker *broker = NULL;
	if (broker_start(&broker, launcher, policy,
			 &(struct broker_hooks){read_secret, print_event, vault}, err) < 0)
		return -1;
	auto_json json_t *visible = policy ? egress_for_guest(policy) : json_object();
	print_event(vault, "policy", visible);
	return serve(broker, err);
}

int main(int argc, char **argv)
{
	static const struct role roles[] = {{BROKER_ROLE, broker_main, true}, {0}};
	static const struct role *const tables[] = {roles, NULL};
	launcher_enter_role(tables, argc, argv);
	auto_error struct error err = {0};
	CLEANUP(launcher_stop) struct launcher *launcher = NULL;
	if (argc == 6 && launcher_start(&launcher, tables, &err) == 0 &&
	    run(launcher, argv, &err) == 0)
		return 0;
	log_error("%s", err.message ? err.message : "wrong arguments");
	return 2;
}
