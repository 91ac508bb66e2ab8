#include "sandbox/leftovers.h"

#include <signal.h>

#include "base/file.h"
#include "base/text.h"

#define PREFIX "vm-"

char *leftover_path(const char *dir)
{
	auto_free char *unique = random_hex(6);
	return xformat("%s/" PREFIX "%d-%s", dir, getpid(), unique);
}

void leftovers_sweep(const char *dir)
{
	auto_error struct error ignored = {0};
	auto_strings strings names = {0};
	if (dir_list(&names, dir, &ignored) < 0)
		return;
	vec_each (name, &names) {
		pid_t owner = text_starts_with(*name, PREFIX)
				      ? (pid_t)strtol(*name + strlen(PREFIX), NULL, 10)
				      : 0;
		auto_free char *path = xformat("%s/%s", dir, *name);
		/* We have made none yet, so our own number was an earlier process's. */
		if (owner > 0 && (owner == getpid() || (kill(owner, 0) < 0 && errno == ESRCH)))
			remove(path);
	}
}
