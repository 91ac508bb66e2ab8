/* A command's whole path, in short, for each backend. tests/e2e/test_isolation.py has the detail.
 */
#include "tests/unit/sandbox_fixture.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>

#include "base/pack/changeset.h"

#define SECRET "marker-9e20c7d1"

/* Answers one request with the request itself. */
static void *echo_once(void *listener)
{
	auto_close int client = accept4(*(int *)listener, NULL, NULL, SOCK_CLOEXEC);
	char *request = xcalloc(1, 4 * KIB);
	if (read(client, request, 4 * KIB - 1) > 0)
		dprintf(client, "HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n%s", strlen(request),
			request);
	return request;
}

static int read_secret(void *context, const char *reference, char **value, struct error *err)
{
	*value = xstrdup(SECRET);
	return 0;
}

static json_t *grant_endpoint(int listener)
{
	struct sockaddr_in address = {.sin_family = AF_INET,
				      .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	socklen_t size = sizeof(address);
	assert_int_equal(bind(listener, (struct sockaddr *)&address, size) || listen(listener, 1) ||
				 getsockname(listener, (struct sockaddr *)&address, &size),
			 0);
	int port = ntohs(address.sin_port);
	auto_free char *text = xformat("{'max_connections': 9, 'max_sent_mib': 1, "
				       "'max_received_mib': 1, 'destinations': [{"
				       "'name': 'api.test', 'port': 80, 'kind': 'http', "
				       "'commands': true, 'methods': ['GET'],"
				       "'paths': ['/'], 'secret': 'vault:a', 'auth': 'bearer', "
				       "'allow_addresses': ['loopback'],"
				       "'url': 'http://127.0.0.1:%d', 'upstream_host': "
				       "'127.0.0.1', 'upstream_port': %d}]}",
				       port, port);
	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	return json_loads(text, 0, NULL);
}

static void a_command_has_its_tree_its_scratch_and_its_endpoint(void **state)
{
	struct sandbox_fixture *fixture = *state = fixture_prepare("probe");
	auto_error struct error err = {0};
	auto_close int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
	auto_free char *image = xformat("%s/toolchain.img", fixture->image_dir);
	auto_close int toolchain = open(image, O_RDONLY | O_CLOEXEC);
	close(fixture->spec.pack_fd);
	close(fixture->spec.delta_fd);
	assert_done(changeset_write_samples(
			    &fixture->spec.pack_fd, &fixture->spec.delta_fd,
			    &(struct sample_file){.path = "note", .head = "\ufefffrom the\rhead\n"},
			    1, &err),
		    &err);
	fixture->spec.toolchain_fd = &toolchain;
	fixture->options.callbacks.secret = read_secret;
	fixture->policy.egress = grant_endpoint(listener);
	fixture->policy.limits.scratch_mib = 16;
	policy_allow_commands(&fixture->policy, NULL);
	fixture_open(fixture);

	pthread_t server;
	assert_int_equal(pthread_create(&server, NULL, echo_once, &listener), 0);
	CLEANUP(sandbox_destroy) struct sandbox *sandbox = fixture_create(fixture);
	auto_outcome struct outcome outcome = {0};
	assert_done(fixture_run(&outcome, sandbox,
				"{'commands': [{'checkout': 'head', 'script': 'busybox cat note "
				"/proc/swaps; "
				"busybox touch /bin/a; busybox unshare -U true; busybox wget -qO- "
				"http://other.test/; "
				"busybox wget -qO- http://api.test/'}]}"),
		    &outcome.err);
	assert_int_equal(outcome.lines.len, 1);
	static const char *const expected[] = {"\ufefffrom the\\rhead", "/dev/dm-0",
					       "Read-only file system", "Operation not permitted",
					       "\"other.test\":false",  "Bearer ***"};
	for (size_t i = 0; i < COUNT_OF(expected); i++)
		assert_contains(outcome.lines.items[0], expected[i]);
	auto_free void *request = NULL;
	pthread_join(server, &request);
	assert_contains((char *)request, "Bearer " SECRET);

	static const uint8_t key[SANDBOX_KEY_BYTES];
	auto_free char *path = xformat("%s/snapshot", fixture->dir);
	assert_int_equal(
		sandbox_pause(sandbox,
			      &(struct sandbox_snapshot){.path = path, .key = key, .owner = "test"},
			      NULL, &err),
		-1);
	assert_int_equal(access(path, F_OK), -1);
}

int main(int argc, char **argv)
{
	fixture_start_launcher(argc, argv);
	const struct CMUnitTest tests[] = {cmocka_unit_test_teardown(
		a_command_has_its_tree_its_scratch_and_its_endpoint, fixture_tear_down)};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
