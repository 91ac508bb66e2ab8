#include "server/review/run/toolchains.h"

#include "base/log.h"
#include "sandbox/toolchain/on_demand.h"

static void show_progress(const char *message)
{
	log_info("%s", message);
}

int toolchains_open(char **about, const struct review_host *host, const json_t *wish,
		    const struct cancel *cancel, struct error *err)
{
	const json_t *own = host->settings->toolchains.json;
	const struct toolchain_source source = {
		host->launcher, host->settings->cache_dir,
		json_flag(own, "on_demand") ? json_text(own, "channel") : NULL, cancel,
		show_progress};
	return toolchain_obtain(about, &source, wish, err);
}
