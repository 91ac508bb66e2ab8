
#include "base/file.h"
#include "base/text.h"
#include "server/cli/operator.h"
#include "server/store/audit.h"
#include "server/store/location.h"
#include "server/store/transfer.h"

/* A database of another version is left as it is. */
static int record(const struct installation *installation, const char *type, const char *path,
		  struct error *err)
{
	auto_error struct error outdated = {0};
	if (store_check_current(installation->store, &outdated) < 0)
		return 0;
	auto_free char *actor = operator_name();
	return STORE_WRITE(installation->store, err,
			   audit_append(db, AUDIT_SERVICE_CHAIN, type,
					json_pack("{so so}", "actor", json_clean_string(actor),
						  "file", json_clean_string(path)),
					err));
}

static int lock_as_owner(const struct installation *installation, struct error *err)
{
	if (operator_require_owner(installation->settings, "database", err) < 0)
		return -1;
	return data_dir_lock(installation->settings, err);
}

static int back_up(const struct installation *installation, const char *path, struct error *err)
{
	if (database_backup(store_address(installation->store), schema_migrations, path, err) < 0)
		return -1;
	printf("Wrote %s. The vault and its key are not in it; keep copies of those too.\n", path);
	return record(installation, "admin.backup", path, err) < 0
		       ? error_wrap(err, "recording the backup")
		       : 0;
}

static int restore(const struct installation *installation, const char *path, struct error *err)
{
	auto_close int lock = lock_as_owner(installation, err);
	if (lock < 0 ||
	    database_restore(store_address(installation->store), schema_migrations, path, err) < 0)
		return -1;
	printf("Restored %s.\n", path);
	return record(installation, "admin.restore", path, err);
}

static int move(const struct installation *installation, struct error *err)
{
	if (store_address(installation->store)->dialect != DB_POSTGRES)
		return error_set(err, ERR_INPUT,
				 "first set `database: postgresql://...` in the settings");
	auto_free char *file = store_default_file(installation->settings);
	auto_free char *kept = xformat("%s.moved", file);
	auto_close int lock = lock_as_owner(installation, err);
	if (lock < 0 ||
	    database_restore(store_address(installation->store), schema_migrations, file, err) < 0)
		return -1;
	if (rename(file, kept) < 0)
		return error_errno(err, "the data is in PostgreSQL, but renaming %s", file);
	printf("Moved the data to PostgreSQL. The old file is kept as %s.\n", kept);
	return file_sync_parent(kept, err) < 0 ? -1 : record(installation, "admin.move", file, err);
}

static int run(struct launcher *launcher, int argc, char **argv, struct error *err)
{
	const char *config = NULL;
	if (operator_read_options(&config, argc, argv, err) < 0)
		return -1;
	const char *verb = argv[optind];
	bool moving = text_equal(verb, "move"), backing_up = text_equal(verb, "backup");
	if (argc - optind != (moving ? 1 : 2) ||
	    !(moving || backing_up || text_equal(verb, "restore")))
		return error_set(
			err, ERR_INPUT,
			"say backup FILE, restore FILE or move; see `bulkhead database --help`");
	auto_installation struct installation installation = {0};
	if (installation_open(&installation, config, err) < 0)
		return -1;
	if (moving)
		return move(&installation, err);
	return (backing_up ? back_up : restore)(&installation, argv[optind + 1], err);
}

const struct command command_database = {
	.name = "database",
	.summary = "back up, restore, or move from SQLite to PostgreSQL",
	.usage = "Usage: bulkhead database backup BACKUP --config FILE\n"
		 "       bulkhead database restore BACKUP --config FILE\n"
		 "       bulkhead database move --config FILE\n\n"
		 "  backup   writes a consistent copy to a new file, while the service runs\n"
		 "  restore  fills an empty database of either kind from a backup\n"
		 "  move     copies the data folder's SQLite file into the empty PostgreSQL "
		 "database\n"
		 "           that the settings name\n\n"
		 "Stop the service before restore and move.\n",
	.run = run,
};
