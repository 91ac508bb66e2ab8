#include "server/store/location.h"

#include <fcntl.h>
#include <libpq-fe.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/text.h"
#include "server/store/schema.h"
#include "vault/vault.h"

char *store_default_file(const struct settings *settings)
{
	return xformat("%s/bulkhead.db", settings->data_dir);
}

int store_check_settings(const struct settings *settings, struct error *err)
{
	const char *url = settings->database ? settings->database : "sqlite";
	if (text_equal(url, "sqlite"))
		return 0;
	/* libpq's own message would repeat the URL, and with it any password. */
	PQconninfoOption *options = PQconninfoParse(url, NULL);
	if (!options)
		return error_set(err, ERR_INPUT, "`database` is not a valid postgresql:// URL");
	bool has_password = false;
	for (const PQconninfoOption *option = options; option->keyword; option++)
		has_password |= option->val && text_ends_with(option->keyword, "password");
	PQconninfoFree(options);
	if (has_password)
		return error_set(err, ERR_INPUT,
				 "`database` holds a password; store it with `bulkhead secret set "
				 "NAME` and write `database_password: vault:NAME`");
	return 0;
}

int store_from_settings(struct store **out, const struct settings *settings, struct vault *vault,
			struct error *err)
{
	const char *url = settings->database ? settings->database : "sqlite";
	if (text_equal(url, "sqlite")) {
		auto_free char *file = store_default_file(settings);
		*out = store_create(&(struct db_address){.dialect = DB_SQLITE, .location = file});
		return 0;
	}
	const char *reference = settings->database_password;
	auto_secret char *password = NULL;
	if (store_check_settings(settings, err) < 0 ||
	    (reference && vault_get(vault, reference, &password, err) < 0))
		return -1;
	*out = store_create(&(struct db_address){
		.dialect = DB_POSTGRES, .location = url, .password = password});
	return 0;
}

int store_check_current(struct store *store, struct error *err)
{
	const struct db_address *address = store_address(store);
	bool exists = address->dialect != DB_SQLITE || access(address->location, F_OK) == 0 ||
		      errno != ENOENT;
	int64_t version = 0;
	if (exists &&
	    STORE_READ(store, err, schema_version(&version, db, schema_migrations, err)) < 0)
		return -1;
	if (!version)
		return error_set(err, ERR_NOT_FOUND,
				 "%s holds no Bulkhead data; `bulkhead serve` creates it",
				 address->location);
	if (version < schema_latest(schema_migrations))
		return error_set(err, ERR_CONFLICT,
				 "the database is from an older Bulkhead; start `bulkhead serve` "
				 "once to upgrade it");
	return 0;
}

int data_dir_lock(const struct settings *settings, struct error *err)
{
	const char *dir = settings->data_dir;
	if (dir_create(dir, 0700, err) < 0)
		return -1;
	auto_free char *path = xformat("%s/serve.lock", dir);
	auto_close int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0)
		return error_errno(err, "opening %s", path);
	if (flock(fd, LOCK_EX | LOCK_NB) == 0)
		return STEAL_FD(fd);
	if (errno == EWOULDBLOCK)
		return error_set(err, ERR_CONFLICT, "`bulkhead serve` is already running on %s",
				 dir);
	return error_errno(err, "locking %s", path);
}
