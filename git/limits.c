#include <stddef.h>

#include "base/pack/changeset.h"
#include "git/protocol.h"

/* The defaults repeat those of schema/settings/limits.json; a test compares them. */
static const struct limit {
	const char *key;
	size_t offset;
	int64_t unit, fallback;
} known_limits[] = {
	{"file_kb", offsetof(struct git_limits, file_bytes), KIB, 8192},
	{"files", offsetof(struct git_limits, files), 1, 500000},
	{"changed_files", offsetof(struct git_limits, changed_files), 1, 50000},
	{"commits", offsetof(struct git_limits, commits), 1, 5000},
	{"pack_mb", offsetof(struct git_limits, pack_bytes), MIB, 4096},
	{"fetch_mb", offsetof(struct git_limits, fetch_bytes), MIB, 8192},
	{"git_memory_mb", offsetof(struct git_limits, memory_bytes), MIB, 4096},
	{"git_seconds", offsetof(struct git_limits, timeout_ms), 1000, 1800},
	{"cache_mb", offsetof(struct git_limits, cache_bytes), MIB, 20480},
};

struct git_limits git_limits_from_settings(const json_t *settings)
{
	struct git_limits limits = {0};
	for (size_t i = 0; i < COUNT_OF(known_limits); i++) {
		const struct limit *limit = &known_limits[i];
		int64_t value = MIN_OF(json_int(settings, limit->key), INT32_MAX);
		value = (value > 0 ? value : limit->fallback) * limit->unit;
		memcpy((char *)&limits + limit->offset, &value, sizeof(value));
	}
	limits.file_bytes = MIN_OF(limits.file_bytes, (int64_t)CHANGESET_MAX_FILE_BYTES);
	return limits;
}

json_t *git_limits_to_settings(const struct git_limits *limits)
{
	json_t *settings = json_object();
	for (size_t i = 0; i < COUNT_OF(known_limits); i++) {
		const struct limit *limit = &known_limits[i];
		int64_t value = 0;
		memcpy(&value, (const char *)limits + limit->offset, sizeof(value));
		json_set_int(settings, limit->key, (value + limit->unit - 1) / limit->unit);
	}
	return settings;
}
