#include "server/review/run/token_ledger.h"

#include <fcntl.h>
#include <sys/file.h>

#include "base/file.h"

int64_t token_ledger_fit(int64_t ceiling, int64_t spent, int64_t *tokens)
{
	*tokens = MIN_OF(*tokens, MAX_OF(ceiling - spent, 0));
	return MAX_OF(spent + *tokens, 0);
}

static int charge_file(const void *cache_dir, int64_t day, int64_t ceiling, int64_t *tokens,
		       struct error *err)
{
	auto_free char *path = xformat("%s/model-tokens.json", (const char *)cache_dir);
	auto_free char *lock_path = xformat("%s.lock", path);
	auto_close int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (lock < 0 || TEMP_FAILURE_RETRY(flock(lock, LOCK_EX)) < 0)
		return error_errno(err, "locking %s", lock_path);

	auto_json json_t *count = json_load_file(path, 0, NULL);
	if (json_int(count, "day") > day)
		return 0;
	int64_t spent = json_int(count, "day") == day ? json_int(count, "tokens") : 0;
	auto_free char *text = xformat("{\"day\": %lld, \"tokens\": %lld}\n", (long long)day,
				       (long long)token_ledger_fit(ceiling, spent, tokens));
	return file_replace(path, text, strlen(text), 0600, err);
}

struct token_ledger token_ledger_in_file(const struct settings *settings)
{
	return (struct token_ledger){charge_file, settings->cache_dir};
}
