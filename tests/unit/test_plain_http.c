#include "tests/unit/unit.h"

#include <sys/socket.h>

#include "base/text.h"
#include "git/worker/transport.h"
#include "server/forge/rest.h"

static unsigned attempts;

/* Stands in for the system call, so that no test here makes a connection. */
int connect(int fd, __CONST_SOCKADDR_ARG address, socklen_t len)
{
	attempts++;
	errno = ECONNREFUSED;
	return -1;
}

static const struct {
	const char *url, *proxy;
	bool refused;
} cases[] = {
	{"http://203.0.113.7/a", NULL, true},
	{"http://3405803783/a", NULL, true},
	{"http://[2001:db8::7]/a", NULL, true},
	{"http://203.0.113.7/a", "http://10.0.0.1:3128", true},
	{"https://203.0.113.7/a", NULL, false},
	{"http://10.0.0.7/a", NULL, false},
	{"http://127.0.0.1/a", NULL, false},
};

static void assert_outcome(bool refused, const struct error *err)
{
	assert_int_equal(attempts, !refused);
	assert_int_equal(err->kind, refused ? ERR_INPUT : ERR_UNAVAILABLE);
	assert_int_equal(strstr(err->message, "use https://") != NULL, refused);
	attempts = 0;
}

static void the_api_reaches_no_public_address_in_the_clear(void **state)
{
	struct rest_client *client = rest_client_create(NULL, 10000);
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct rest_request request = {.method = "GET",
						     .url = cases[i].url,
						     .authorization = "Bearer a",
						     .proxy = cases[i].proxy};
		auto_rest_response struct rest_response response = {0};
		auto_error struct error err = {0};
		assert_int_equal(rest_send(client, &request, &response, &err), -1);
		assert_outcome(cases[i].refused, &err);
	}
	rest_client_free(client);
}

static void fetch(const char *url, const char *proxy, const char *token, struct error *err)
{
	char folder[] = "/tmp/bulkhead-test-XXXXXX";
	auto_json json_t *settings = json_pack("{s:s, s:s*, s:s}", "url", url, "proxy", proxy,
					       "mirror", mkdtemp(folder));
	auto_transport struct transport transport = {0};
	assert_int_equal(transport_init(&transport, settings, token, MIB, err), 0);
	git_remote *remote = NULL;
	git_remote_callbacks callbacks = transport_callbacks(&transport);
	assert_int_equal(git_remote_create_detached(&remote, url), 0);
	assert_true(git_remote_connect(remote, GIT_DIRECTION_FETCH, &callbacks, NULL, NULL) < 0);
	transport_explain(&transport, err);
	git_remote_free(remote);
	assert_int_equal(rmdir(folder), 0);
}

static void a_fetch_takes_no_token_to_a_public_address_in_the_clear(void **state)
{
	git_libgit2_init();
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		auto_error struct error with_token = {0}, without = {0};
		fetch(cases[i].url, cases[i].proxy, "a", &with_token);
		assert_outcome(cases[i].refused, &with_token);
		fetch(cases[i].url, cases[i].proxy, "", &without);
		assert_outcome(false, &without);
	}
	git_libgit2_shutdown();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_api_reaches_no_public_address_in_the_clear),
		cmocka_unit_test(a_fetch_takes_no_token_to_a_public_address_in_the_clear),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
