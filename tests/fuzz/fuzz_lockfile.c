/* A lock file or a manifest: its path on the first line, then its text. */
#include "agents/ecosystem/lockfile.h"
#include "base/wire/advisory.h"
#include "tests/fuzz/fuzz.h"

static int sign(int order)
{
	return (order > 0) - (order < 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_free char *path = xmemdup(data, size);
	char *text = path;
	strsep(&text, "\n");
	auto_error struct error err = {0};
	auto_lockfile struct lockfile lock = {0};
	lockfile_open(&lock, path);
	if (!text || !lock.format || lockfile_read(&lock, text, strlen(text), &err) < 0)
		return 0;
	REQUIRE(advisory_ecosystem_named(lock.registry->name));
	vec_each (pin, &lock.pins) {
		const char *first = lock.pins.items[0].version;
		REQUIRE(*pin->name && pin->line >= 1);
		REQUIRE(sign(lock.registry->compare_versions(pin->version, first)) ==
			-sign(lock.registry->compare_versions(first, pin->version)));
	}
	return 0;
}
