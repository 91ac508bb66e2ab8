#include "tests/unit/store_fixture.h"

#include "base/file.h"
#include "server/store/transfer.h"

struct store *test_store;
char *test_dir;
struct error test_error;

int checked(int status)
{
	if (status < 0)
		fail_msg("%s", test_error.message);
	return status;
}

void execute(const char *sql)
{
	WRITE(db_script(db, sql, &test_error));
}

int64_t number_from(const char *sql)
{
	int64_t number = 0;
	READ(db_integer(&number, db, sql, NO_ARGS, &test_error));
	return number;
}

int store_setup_empty(void **state)
{
	test_dir = xstrdup("/tmp/bulkhead-store-XXXXXX");
	assert_non_null(mkdtemp(test_dir));
	auto_free char *file = xformat("%s/test.db", test_dir);
	const char *url = getenv("BULKHEAD_TEST_DATABASE");
	struct db_address address = {url ? DB_POSTGRES : DB_SQLITE, url ? url : file,
				     getenv("BULKHEAD_TEST_PASSWORD"), false};
	test_store = store_create(&address);
	if (url)
		execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public");
	return 0;
}

int store_setup(void **state)
{
	store_setup_empty(state);
	return checked(database_migrate(store_address(test_store), schema_migrations, test_dir,
					&test_error));
}

int store_teardown(void **state)
{
	store_free(test_store);
	error_clear(&test_error);
	int status = path_remove(test_dir, &test_error);
	free(test_dir);
	return status;
}
