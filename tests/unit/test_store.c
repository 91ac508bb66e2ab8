#include <pthread.h>

#include "base/clock.h"
#include "base/file.h"
#include "server/store/audit_verify.h"
#include "server/store/transfer.h"
#include "tests/unit/store_fixture.h"
#include "vault/vault.h"

#define CREATE                                                              \
	{                                                                   \
		"1.sql", "CREATE TABLE notes (id SERIAL_KEY, body TEXT)", 0 \
	}
static const struct embedded_file first[] = {CREATE, {0}};
static const struct embedded_file second[] = {
	CREATE, {"2.sql", "ALTER TABLE notes ADD COLUMN stars BIGINT DEFAULT 3", 0}, {0}};
static const struct embedded_file broken[] = {
	CREATE, {"2.sql", "DELETE FROM notes; SELECT * FROM nowhere", 0}, {0}};

static int migrate(const struct embedded_file *migrations)
{
	auto_free char *backups = xformat("%s/backups", test_dir);
	error_clear(&test_error);
	return database_migrate(store_address(test_store), migrations, backups, &test_error);
}

static void values_come_back_as_they_went_in(void **state)
{
	checked(migrate(first));
	auto_json json_t *document = json_pack("{s[is]}", "a'$1", 1, "é");
	auto_json json_t *row = NULL;
	READ(db_row(&row, db,
		    "SELECT $2 AS big, CAST($1 AS TEXT) AS text, CAST($3 AS TEXT) AS "
		    "document_json, CAST($4 AS TEXT) AS absent",
		    ARGS("x'; --\xff", INT64_MAX, document, (char *)NULL), &test_error));
	assert_int_equal(json_int(row, "big"), INT64_MAX);
	assert_string_equal(json_text(row, "text"), "x'; --\xef\xbf\xbd");
	assert_true(json_equal(json_at(row, "document"), document));
	assert_true(json_is_null(json_object_get(row, "absent")));
}

static int note_then(struct db *db, void *statement, struct error *err)
{
	const char *next = statement;
	if (db_exec(db, "INSERT INTO notes (body) VALUES ($1)", ARGS(next), err) < 0)
		return -1;
	return db_script(db, next, err);
}

static void *write_notes(void *next)
{
	size_t succeeded = 0;
	for (int i = 0; i < 25; i++) {
		auto_error struct error err = {0};
		succeeded +=
			(i % 2 ? store_submit(test_store, note_then, next, &err)
			       : STORE_WRITE(test_store, &err, note_then(db, next, &err))) == 0;
	}
	return xmemdup(&succeeded, sizeof(succeeded));
}

static void a_failed_write_takes_no_other_with_it(void **state)
{
	checked(migrate(first));
	pthread_t threads[12];
	for (size_t i = 0; i < COUNT_OF(threads); i++)
		assert_int_equal(pthread_create(&threads[i], NULL, write_notes,
						i % 2 ? "SELECT 1" : "nonsense"),
				 0);
	for (size_t i = 0; i < COUNT_OF(threads); i++) {
		auto_free void *succeeded = NULL;
		pthread_join(threads[i], &succeeded);
		assert_int_equal(*(size_t *)succeeded, i % 2 ? 25 : 0);
	}
	assert_int_equal(number_from("SELECT COUNT(*) FROM notes WHERE body = 'SELECT 1'"), 150);
	assert_int_equal(number_from("SELECT COUNT(*) FROM notes"), 150);
}

static void a_migration_takes_a_backup_first(void **state)
{
	checked(migrate(first));
	execute("INSERT INTO notes (body) VALUES ('kept')");
	checked(migrate(second));
	checked(migrate(second));
	assert_int_equal(number_from("SELECT stars FROM notes WHERE body = 'kept'"), 3);

	auto_free char *dir = xformat("%s/backups", test_dir);
	auto_strings strings names = {0};
	checked(dir_list(&names, dir, &test_error));
	assert_int_equal(names.len, 1);
	auto_free char *path = xformat("%s/%s", dir, names.items[0]);
	CLEANUP(db_close) struct db *backup = NULL;
	int64_t version = 0, notes = 0;
	checked(db_open(&backup, &(struct db_address){.location = path}, &test_error));
	checked(schema_version(&version, backup, second, &test_error));
	checked(db_integer(&notes, backup, "SELECT COUNT(*) FROM notes", NO_ARGS, &test_error));
	assert_int_equal(version, 1);
	assert_int_equal(notes, 1);
}

static void a_broken_migration_or_a_newer_database_changes_nothing(void **state)
{
	checked(migrate(first));
	execute("INSERT INTO notes (body) VALUES ('kept')");
	assert_int_equal(migrate(broken), -1);
	assert_non_null(strstr(test_error.message, "migration 2.sql"));
	assert_int_equal(number_from("SELECT COUNT(*) FROM notes"), 1);
	assert_int_equal(number_from("SELECT MAX(version) FROM migrations"), 1);

	checked(migrate(second));
	assert_int_equal(migrate(first), -1);
	assert_int_equal(test_error.kind, ERR_CONFLICT);
	assert_int_equal(number_from("SELECT MAX(version) FROM migrations"), 2);
}

static void a_restore_needs_an_empty_database_and_reuses_no_id(void **state)
{
	auto_free char *path = xformat("%s/backup.db", test_dir);
	const struct db_address *address = store_address(test_store);
	checked(migrate(second));
	execute("INSERT INTO notes (body, stars) VALUES ('a', NULL), (NULL, 5), ('gone', 1); "
		"DELETE FROM notes WHERE id = 3");
	checked(database_backup(address, second, path, &test_error));
	assert_int_equal(database_restore(address, second, path, &test_error), -1);
	assert_int_equal(test_error.kind, ERR_CONFLICT);
	error_clear(&test_error);

	execute("DROP TABLE notes; DROP TABLE migrations");
	checked(database_restore(address, second, path, &test_error));
	execute("INSERT INTO notes (body) VALUES ('new')");
	assert_int_equal(number_from("SELECT id FROM notes WHERE body = 'new'"), 4);
	assert_int_equal(number_from("SELECT stars FROM notes WHERE body IS NULL"), 5);
}

static int verify(const struct audit_key *key, struct audit_summary *summary)
{
	error_clear(&test_error);
	CLEANUP(audit_verifier_free)
	struct audit_verifier *verifier = audit_verifier_create(key->public_key);
	if (STORE_READ(test_store, &test_error,
		       audit_export(db, key->public_key, audit_verifier_take, verifier,
				    &test_error)) < 0)
		return -1;
	return audit_verifier_finish(verifier, summary, &test_error);
}

/* Two checkpoints, the first signed before the time that is returned. */
static int64_t write_history(struct audit_key *key)
{
	auto_free char *key_file = xformat("%s/key", test_dir),
		       *vault_file = xformat("%s/vault", test_dir);
	auto_vault struct vault *vault = vault_new(key_file, vault_file);
	checked(audit_key_from_vault(key, vault, &test_error));
	WRITE(audit_append(db, 1, "ended", NULL, &test_error));
	WRITE(audit_append(db, 2, "old", json_pack("{sf}", "ratio", 0.1), &test_error));
	assert_int_equal(WRITE(audit_checkpoint(db, key, &test_error)), 2);
	usleep(2000);
	int64_t between = clock_wall_ms();
	WRITE(audit_append(db, 2, "new", NULL, &test_error));
	assert_int_equal(WRITE(audit_checkpoint(db, key, &test_error)), 1);
	return between;
}

static void retention_prunes_without_breaking_verification(void **state)
{
	struct audit_key key;
	struct audit_summary summary = {0};
	int64_t between = write_history(&key);
	assert_int_equal(WRITE(audit_prune(db, &key, &test_error)), 0);
	assert_int_equal(WRITE(audit_expire(db, &key, between, &test_error)), 1);
	checked(verify(&key, &summary));
	assert_int_equal(WRITE(audit_prune(db, &key, &test_error)), 1);
	assert_int_equal(WRITE(audit_prune(db, &key, &test_error)), 0);
	assert_int_equal(number_from("SELECT COUNT(*) FROM events WHERE type IN ('ended', 'old')"),
			 0);
	WRITE(audit_append(db, 2, "newer", NULL, &test_error));
	checked(verify(&key, &summary));
	assert_true(summary.pruned);
	assert_int_equal(summary.events, 3);

	execute("DELETE FROM events WHERE checkpoint = 2; DELETE FROM checkpoints WHERE number = "
		"2");
	assert_int_equal(verify(&key, &summary), -1);
	assert_non_null(strstr(test_error.message, "not by retention"));
}

static void retention_cannot_be_tricked_into_erasing_events(void **state)
{
	struct audit_key key;
	write_history(&key);
	execute("UPDATE checkpoints SET at = 1 WHERE number = 1");
	assert_int_equal(
		STORE_WRITE(test_store, &test_error, audit_expire(db, &key, 2, &test_error)), -1);
	error_clear(&test_error);
	execute("UPDATE checkpoints SET oldest = 2 WHERE number = 2");
	assert_int_equal(STORE_WRITE(test_store, &test_error, audit_prune(db, &key, &test_error)),
			 -1);
	assert_int_equal(number_from("SELECT COUNT(*) FROM events"), 3);
}

#define ON_EMPTY(name) cmocka_unit_test_setup_teardown(name, store_setup_empty, store_teardown)
#define ON_SCHEMA(name) cmocka_unit_test_setup_teardown(name, store_setup, store_teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_EMPTY(values_come_back_as_they_went_in),
		ON_EMPTY(a_failed_write_takes_no_other_with_it),
		ON_EMPTY(a_migration_takes_a_backup_first),
		ON_EMPTY(a_broken_migration_or_a_newer_database_changes_nothing),
		ON_EMPTY(a_restore_needs_an_empty_database_and_reuses_no_id),
		ON_SCHEMA(retention_prunes_without_breaking_verification),
		ON_SCHEMA(retention_cannot_be_tricked_into_erasing_events),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
