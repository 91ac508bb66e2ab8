#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/file.h"
#include "base/log.h"
#include "vault/cipher.h"
#include "vault/files.h"

#define CRASHED 42

static char *folder;
static struct vault *vault;
static struct error err;
static int syncs_until_crash;

/* Every write syncs before and after its rename, so this reaches each state that a crash can leave.
 */
int fsync(int fd)
{
	if (syncs_until_crash && --syncs_until_crash == 0)
		_exit(CRASHED);
	return 0;
}

static int create_vault(void **state)
{
	folder = xstrdup("/tmp/bulkhead-vault-XXXXXX");
	assert_non_null(mkdtemp(folder));
	auto_free char *key = xformat("%s/etc/key", folder);
	auto_free char *store = xformat("%s/data/vault.json", folder);
	vault = vault_new(key, store);
	return vault_set(vault, "first", "value of the first", &err) ||
	       vault_set(vault, "second", "value of the second", &err);
}

static int remove_vault(void **state)
{
	int result = path_remove(folder, &err);
	vault_free(vault);
	free(folder);
	error_clear(&err);
	return result;
}

static void expect_text(const char *name, const char *expected)
{
	auto_secret char *value = NULL;
	assert_int_equal(vault_get(vault, name, &value, &err), 0);
	assert_string_equal(value, expected);
}

static void expect_refusal(const char *name, enum error_kind kind)
{
	char *value = NULL;
	assert_int_equal(vault_get(vault, name, &value, &err), -1);
	assert_int_equal(err.kind, kind);
	assert_null(value);
	error_clear(&err);
}

static void a_change_is_seen_at_once(void **state)
{
	auto_vault struct vault *other = vault_new(vault->key_file, vault->store_file);
	expect_text("vault:first", "value of the first");
	assert_int_equal(vault_set(other, "first", "changed elsewhere", &err), 0);
	expect_text("first", "changed elsewhere");
	assert_int_equal(vault_remove(other, "first", &err), 0);
	expect_refusal("first", ERR_NOT_FOUND);
	expect_refusal("#root", ERR_INPUT);
}

static void a_value_once_read_is_masked_in_the_log(void **state)
{
	expect_text("second", "value of the second");
	auto_free char *masked = log_mask("sent value of the second today");
	assert_null(strstr(masked, "value of the second"));
}

static void a_record_opens_only_under_its_own_name(void **state)
{
	auto_json json_t *records = NULL;
	assert_int_equal(records_read(&records, vault, &err), 0);
	json_object_set(records, "first", json_object_get(records, "second"));
	assert_int_equal(records_write(records, vault, &err), 0);
	expect_refusal("first", ERR_DENIED);
	expect_text("second", "value of the second");
}

static void a_lost_key_is_not_replaced(void **state)
{
	assert_int_equal(unlink(vault->key_file), 0);
	expect_refusal("first", ERR_DENIED);
	assert_int_equal(vault_set(vault, "third", "another value", &err), -1);
	assert_int_equal(access(vault->key_file, F_OK), -1);
}

static void a_key_open_to_all_is_refused(void **state)
{
	assert_int_equal(chmod(vault->key_file, 0644), 0);
	expect_refusal("first", ERR_DENIED);
}

static void sealed_data_is_bound_to_its_context_and_bytes(void **state)
{
	auto_buf struct buf sealed = BUF_INIT(KIB);
	auto_buf struct buf opened = BUF_INIT(KIB);
	const uint8_t key[VAULT_KEY_BYTES] = {1};
	assert_int_equal(cipher_seal(key, "row 1", "shared", 6, &sealed, &err), 0);
	assert_int_equal(cipher_open(key, "row 2", sealed.data, sealed.len, &opened, &err), -1);
	for (size_t i = 0; i < sealed.len; i++) {
		sealed.data[i] ^= 1;
		assert_int_equal(cipher_open(key, "row 1", sealed.data, sealed.len, &opened, &err),
				 -1);
		sealed.data[i] ^= 1;
		assert_int_equal(cipher_open(key, "row 1", sealed.data, i, &opened, &err), -1);
	}
	assert_int_equal(cipher_open(key, "row 1", sealed.data, sealed.len, &opened, &err), 0);
	assert_string_equal(opened.data, "shared");
}

static bool rotation_crashes_at(int sync_number)
{
	pid_t child = fork();
	if (child == 0) {
		syncs_until_crash = sync_number;
		_exit(vault_rotate(vault, &err) < 0);
	}
	int status;
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status) && WEXITSTATUS(status) != 1);
	return WEXITSTATUS(status) == CRASHED;
}

static void rotation_survives_a_crash_at_every_step(void **state)
{
	uint8_t before[VAULT_KEY_BYTES], after[VAULT_KEY_BYTES];
	struct keyring old, current;
	assert_int_equal(vault_key(vault, "audit", before, &err), 0);
	assert_int_equal(keyring_read(&old, vault, &err), 0);
	int step = 1;
	for (; rotation_crashes_at(step); step++) {
		expect_text("first", "value of the first");
		assert_int_equal(vault_set(vault, "third", "set after a crash", &err), 0);
		expect_text("second", "value of the second");
	}
	assert_int_equal(step, 7);
	expect_text("third", "set after a crash");
	assert_int_equal(vault_key(vault, "audit", after, &err), 0);
	assert_memory_equal(before, after, VAULT_KEY_BYTES);
	assert_int_equal(vault_key(vault, "snapshot", after, &err), 0);
	assert_memory_not_equal(before, after, VAULT_KEY_BYTES);

	assert_int_equal(keyring_read(&current, vault, &err), 0);
	assert_int_equal(current.count, 1);
	assert_int_equal(keyring_write(&old, vault, &err), 0);
	expect_refusal("first", ERR_DENIED);
}

#define WITH_VAULT(test) cmocka_unit_test_setup_teardown(test, create_vault, remove_vault)

int main(void)
{
	const struct CMUnitTest tests[] = {
		WITH_VAULT(a_change_is_seen_at_once),
		WITH_VAULT(a_value_once_read_is_masked_in_the_log),
		WITH_VAULT(a_record_opens_only_under_its_own_name),
		WITH_VAULT(a_lost_key_is_not_replaced),
		WITH_VAULT(a_key_open_to_all_is_refused),
		WITH_VAULT(sealed_data_is_bound_to_its_context_and_bytes),
		WITH_VAULT(rotation_survives_a_crash_at_every_step),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
