#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "base/log.h"
#include "server/review/scrub.h"

static void assert_scrubbed(const char *text, const char *expected)
{
	auto_free char *scrubbed = scrub_secrets(text);
	assert_string_equal(scrubbed, expected);
}

static void what_may_be_a_secret_is_masked(void **state)
{
	log_hide("from the vault");
	assert_scrubbed("a from the vault b", "a ************** b");
	assert_scrubbed("use x9Qa7Lm2Zt5Rw8Yc now", "use **************** now");
	assert_scrubbed("id ABCDEFGHIJKLMNOPQRST", "id ********************");
	assert_scrubbed("db://me:p@ss@host/a:b@c", "db://me:****@host/a:b@c");
	assert_scrubbed("DB_PASSWORD = 'two words' # a", "DB_PASSWORD = '*********' # a");
	assert_scrubbed("{\"apiKey\": \"plain\"}", "{\"apiKey\": \"*****\"}");
	assert_scrubbed("TOKEN=plain make", "TOKEN=***** make");
	assert_scrubbed("+1 -----BEGIN PRIVATE KEY-----\n+2 abcd/efgh\n+3 -----END PRIVATE "
			"KEY-----\nafterwards",
			"+1 -----BEGIN PRIVATE KEY-----\n+2 *********\n+3 -----END PRIVATE "
			"KEY-----\nafterwards");
	assert_scrubbed("PRIVATE KEY\nabcdefgh", "PRIVATE KEY\n********");
}

static void ordinary_code_stays(void **state)
{
	static const char *const texts[] = {
		"",
		"password",
		"token = read_token(path)\nsorted(items, key=lambda item: item.cost)",
		"MAX_OPEN_CONNECTIONS_PER_HOST = AbstractSingletonFactory(sha256_digest_of_file)",
		"https://example.org:8080/a@b caf\u00e9",
	};
	for (size_t i = 0; i < COUNT_OF(texts); i++)
		assert_scrubbed(texts[i], texts[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_may_be_a_secret_is_masked),
		cmocka_unit_test(ordinary_code_stays),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
