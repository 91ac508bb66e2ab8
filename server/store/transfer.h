/* Whole databases: upgrading, backing up and restoring. A backup is an SQLite file, whichever
 * database it came from, so restoring one into PostgreSQL is also how data moves there. */
#pragma once
#include "server/store/schema.h"

/* Creates or upgrades the database, all or nothing. Before an upgrade it leaves a backup in
 * `backup_dir`. A database from a newer version is refused untouched. */
MUST_CHECK int database_migrate(const struct db_address *address,
				const struct embedded_file *migrations, const char *backup_dir,
				struct error *err);

/* Writes one consistent state to a new file, while the service runs. */
MUST_CHECK int database_backup(const struct db_address *address,
			       const struct embedded_file *migrations, const char *path,
			       struct error *err);

/* Fills an empty database from an SQLite file, all or nothing. */
MUST_CHECK int database_restore(const struct db_address *address,
				const struct embedded_file *migrations, const char *path,
				struct error *err);
