/* The guest's init: it boots, then serves the host each time that it is woken. */
#include <signal.h>
#include <sys/reboot.h>

#include "sandbox/guest/boot.h"
#include "sandbox/guest/supervisor.h"
#include "sandbox/guest/transport.h"

static int run(struct error *err)
{
	struct transport transport;
	struct supervisor *supervisor = NULL;
	if (boot(err) < 0 || transport_open(&transport, err) < 0 ||
	    supervisor_create(&supervisor, err) < 0)
		return -1;
	for (;;)
		if (transport_await_host(&transport, err) < 0 ||
		    supervisor_serve(supervisor, transport.connection, err) < 0)
			return -1;
}

int main(void)
{
	if (getpid() != 1) {
		dprintf(STDERR_FILENO,
			"This is the init of Bulkhead's guests, and runs nowhere else.\n");
		return EXIT_FAILURE;
	}
	signal(SIGPIPE, SIG_IGN);
	auto_error struct error err = {0};
	if (run(&err) < 0)
		dprintf(STDERR_FILENO, "init: %s\n", err.message);
	/* Both VMMs exit on a restart; Firecracker would outlive a power-off. */
	reboot(RB_AUTOBOOT);
	return EXIT_FAILURE;
}
