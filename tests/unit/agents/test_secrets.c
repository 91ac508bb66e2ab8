/* No key stands in this file: expand() assembles each from a template. */
#include "tests/unit/agents/listing.h"

#include "agents/security/secrets/secrets.h"
#include "base/secret/formats.h"
#include "base/secret/value.h"
#include "base/text.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define BEGIN "-----BEGIN "
#define KEY(kind) \
	BEGIN kind "PRIVATE KEY-----\n<a64>\n<a64>\n<a20>\n-----END " kind "PRIVATE KEY-----\n"

/* The same template always gives the same text. See struct secret_format for the syntax. */
static char *expand(const char *template, uint64_t seed)
{
	auto_buf struct buf text = BUF_INIT(MIB);
	size_t run = 0;
	for (const char *at = template; *at; at++) {
		if (at[0] != '<' || !strchr("audhc", at[1]) || !strchr("0123456789>", at[2])) {
			buf_add_char(&text, *at);
			continue;
		}
		const char *alphabet = at[1] == 'a' ? CAPITALS
					       "abcdefghijklmnopqrstuvwxyz0123456789"
				       : at[1] == 'u' ? CAPITALS "234567"
				       : at[1] == 'd' ? "0123456789"
						      : "0123456789abcdef";
		if (at[1] == 'c') {
			char checksum[SECRET_CHECKSUM_BYTES];
			secret_checksum(checksum, text.data + text.len - run, run);
			buf_add(&text, checksum, sizeof(checksum));
		}
		run = strtoul(at + 2, NULL, 10);
		for (size_t i = 0; i < run; i++) {
			seed = seed * 6364136223846793005U + 1442695040888963407U;
			buf_add_char(&text, alphabet[(seed >> 33) % strlen(alphabet)]);
		}
		at = strchr(at, '>');
	}
	return buf_detach(&text);
}

static void check(const char *path, const char *template, const char *expected)
{
	auto_free char *text = expand(template, 1);
	assert_reports(secrets_review, expected, ADDED(path, text));
}

static void every_format_finds_its_example_and_hides_it(void **state)
{
	for (size_t i = 0; i < secret_format_count; i++) {
		const struct secret_format *format = &secret_formats[i];
		auto_free char *body = expand(format->example, i);
		auto_free char *text = xformat("\nconnect(\"%s%s\")\n", format->prefix, body);
		auto_json json_t *records = listing_records(
			secrets_review, NULL, &(struct sample_file)ADDED("a.py", text), 1);
		const json_t *record = json_array_get(records, 0);
		if (json_array_size(records) != 1 ||
		    !strstr(json_text(record, "message"), format->name))
			fail_msg("%s was missed", format->name);
		assert_string_equal(json_text(record, "severity"), severity_name(format->severity));
		assert_int_equal(json_int(record, "mask_from"),
				 strlen("connect(\"") + strlen(format->prefix));
		auto_free char *printed = json_dumps(record, 0);
		assert_null(strstr(printed, body + strlen(body) - 8));
	}
}

static void checksums_decide(void **state)
{
	char checksum[SECRET_CHECKSUM_BYTES];
	/* CRC-32's check value, 0xcbf43926, in base 62. */
	secret_checksum(checksum, "123456789", 9);
	assert_memory_equal(checksum, "3jZRME", sizeof(checksum));
	check("a.py", "token = 'ghp_<a30><c>'", "secret:1:high");
	check("tests/a.py", "token = 'ghp_<a30><c>'", "secret:1:high");
	check("a.py", "token = 'ghp_<a36>'", "secret:1:low");
	check("tests/a.py", "token = 'ghp_<a36>'", "");
}

static void private_keys_need_a_body(void **state)
{
	check("deploy/id", "# key\n" KEY("OPENSSH "), "secret:2:high");
	check("a.json", "{\"key\": \"" BEGIN "PRIVATE KEY-----\\n<a64>\\n<a64>\\n\"}",
	      "secret:1:high");
	check("A.java", "s = \"" BEGIN "EC PRIVATE KEY-----\\n\" +\n  \"<a64>\\n\";",
	      "secret:1:high");
	check("tests/server.key", KEY("RSA "), "secret:1:low");
	check("a.pem", KEY("ENCRYPTED "), "secret:1:low");
	check("a.py", "HEADER = '" BEGIN "RSA PRIVATE KEY-----'\nreturn text.startswith(HEADER)",
	      "");
	check("a.pem", BEGIN "PUBLIC KEY-----\n<a64>\n<a64>\n", "");
}

static void urls_and_assignments(void **state)
{
	check("a.py", "db = 'postgres://app:<a14>@db.corp.net/app'", "secret:1:high");
	check("a.py", "db = 'mysql://app:Winter2024@10.1.2.3/app'", "secret:1:high");
	check("a.yml", "url: amqp://app:<a20>@queue", "secret:1:medium");
	static const char *const assignments[][2] = {
		{"a.py", "API_KEY = '<h32>'"},
		{"a.py", "client_secret: str = \"<a40>\""},
		{"a.go", "authToken := \"<a24>\""},
		{"a.php", "'db_password' => '<a16>!7',"},
		{"a.json", "{\"secretKey\": \"<a43>=\"}"},
		{".env", "AWS_SECRET_ACCESS_KEY=<a20>/<a19>"},
		{"a.js", "h['Authorization'] = 'Bearer <a40>'"},
		{"a.yml", "token: <h8>-<h4>-<h4>-<h4>-<h12>"},
		{"a.json", "{\"db\": \"Server=a;User Id=b;Password=<a20>;Encrypt=true\"}"},
		{"a.go", "const dsn = \"host=a password=<a20> dbname=b\""},
		{"A.java", "url = \"jdbc:mysql://a/b?user=c&password=<a20>&ssl=true\";"},
		{"a.js", "get('https://a/b?zoom=4&access_token=<a24>')"},
		{"a.py", "run('dump --password=<a20> shop')"},
		{"a.py", "run(['dump', '--api-key', '<a24>'])"},
		{"a.sh", "dump --token <a24> shop"},
		{"a.sh", "curl -H \"Authorization: Bearer <a24>\" host"},
		{"a.xml", "<db:password><a20></db:password>"},
		{"a.xml", "<apiKey kind=\"x\"><![CDATA[<a24>]]></apiKey>"},
		{"a.config", "<add key=\"CourierApiKey\" value=\"<a24>\" />"},
		{"a.config", "<add value=\"<a24>\" key=\"CourierApiKey\" />"},
		{"a.xml", "<string name=\"maps_api_key\"><a24></string>"},
		{"a.plist", "<key>ApiKey</key> <string><a24></string>"},
		{"A.java", "s = \"{\\\"client_secret\\\":\\\"<a24>\\\"}\";"},
		{"a.json", "[{\"name\": \"DB_PASSWORD\", \"value\": \"<a20>\"}]"},
		{"a.php", "define('DB_PASSWORD', '<a20>');"},
		{"a.py", "key = os.getenv('API_KEY', '<a24>')"},
		{"a.js", "const key = process.env.API_KEY || '<a24>'"},
		{"A.java", "source.setPassword(\"<a20>\");"},
		{"a.c", "#define API_KEY \"<a24>\""},
		{"Dockerfile", "ENV API_TOKEN <a24>"},
		{"a.sh", "curl -u admin:<a20> https://api.corp.net/"},
		{"a.sh", "mysql -u root -p<a20>"},
		{"a.ps1", "$p = ConvertTo-SecureString \"<a20>\" -AsPlainText"},
		{"a.properties", "url=jdbc:oracle:thin:scott/<a20>@db.corp.net:1521:x"},
		{"a.py", "requests.get(url, auth=('bob', '<a20>'))"},
		{"a.go", "var dsn = \"bob:<a20>@tcp(db.corp.net:3306)/x\""},
	};
	for (size_t i = 0; i < COUNT_OF(assignments); i++)
		check(assignments[i][0], assignments[i][1], "secret:1:medium");
	check("a.yml", "- name: DB_PASSWORD\n  value: <a20>\n", "secret:2:medium");
	check("a.yml", "password: >-\n  <a20>\n", "secret:2:medium");
	check("a.yml", "db:\n  password: |\n  <a20>: 1\n", "");
	check("a.tf", "variable \"db_password\" {\n  default = \"<a20>\"\n}", "secret:2:medium");
	check("a.yml", "- name: DB_PASSWORD\n  valueFrom: <a20>\n- name: B\n  value: <a20>", "");
}

static void made_up_values_stay_quiet(void **state)
{
	static const char *const quiet[] = {
		"id = 'AKIAIOSFODNN7EXAMPLE'",
		"t = 'ghp_<a6>xxxxxxxxxxxxxxxxxxxxxxxxxxxxxx'",
		"t = 'glpat-<a2>abcdefghij01234567'",
		"api_key = 'your-api-key-<h12>'",
		"api_key = 'sk_test_<a24>'",
		"token = '${<a20>}'",
		"secret = '{{ vault_<h12> }}'",
		"password = 'password123'",
		"password = 'Enter your password:'",
		"password = read('<a20>')",
		"token = 'X-Amz-Security-Token'",
		"TOKEN = 'OAuth2AccessTokenResponse'",
		"token = 'auth.oauth2.refresh_v2'",
		"secret = '/run/keys/<h20>'",
		"api_key = 'a1b2c3d4e5f6g7h8i9'",
		"password = '$2b$12$<a53>'",
		"next_page_token = '<a32>'",
		"token = '0x<h40>'",
		"commit = '<h40>'",
		"cache_key = '<h32>'",
		"token_url = '<a32>'",
		"login('bob', 'correct-horse')",
		"run('curl -u admin:$PASSWORD_2024 x')",
		"connect(host, '<a20>', port)",
		"run('docker run --name mongo -p 0.0.0.0:27017:27017/tcp mongo')",
		"run('docker login ghcr.io && docker compose -p <a20> up')",
		"run('zip -r a.zip .; mvn -P <a20>')",
		"passport.authenticate(req, 'AzureAdOAuth2')",
		"u = 'postgres://user:password@db.corp.net/app'",
		"u = 'redis://:${PW}@db.corp.net'",
		"u = 'mysql://app:hunter22@localhost/app'",
		"u = 'https://corp.net:8443/a@b'",
		"image = '<a60>/AKIA<u16>/<a60>'",
		"word = 'xAKIA<u16>'",
		"word = 'AKIA<u17>'",
	};
	for (size_t i = 0; i < COUNT_OF(quiet); i++)
		check("a.py", quiet[i], "");
	check("tests/test_a.py", "API_KEY = '<h32>'", "");
	check("a.yml", "token: SomeConfig.load(<a20>)", "");
}

static void random_values_are_rarely_taken_for_words(void **state)
{
	static const char *const templates[] = {"<a20>", "<a32>", "<h32>", "<u16>"};
	for (size_t i = 0; i < COUNT_OF(templates); i++) {
		int missed = 0;
		for (uint64_t seed = 0; seed < 1000; seed++) {
			auto_free char *text = expand(templates[i], seed);
			struct slice value = {text, strlen(text)};
			missed += value_is_placeholder(value) ||
				  (templates[i][1] != 'u' && !value_looks_random(value));
		}
		assert_in_range(missed, 0, 50);
	}
}

static void only_new_secrets_count(void **state)
{
	auto_free char *old = expand("a = 'AKIA<u16>'\n", 1);
	auto_free char *both = expand("\n\nb = f('AKIA<u16>',\n'AKIA<u16>')\n", 1);
	assert_reports(secrets_review, "secret:4:high", EDITED("a.py", old, both));
	assert_reports(secrets_review, "", EDITED("a.py", old, NULL), ADDED("moved.txt", old));
	auto_free char *twice = xformat("%s%s", old, old);
	assert_reports(secrets_review, "secret:1:high secret:2:low", ADDED("a.py", twice));
	auto_free char *key = expand(KEY(""), 1);
	auto_free char *replaced = expand(KEY(""), 2);
	assert_reports(secrets_review, "secret:1:high", EDITED("key.pem", key, replaced));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_format_finds_its_example_and_hides_it),
		cmocka_unit_test(checksums_decide),
		cmocka_unit_test(private_keys_need_a_body),
		cmocka_unit_test(urls_and_assignments),
		cmocka_unit_test(made_up_values_stay_quiet),
		cmocka_unit_test(random_values_are_rarely_taken_for_words),
		cmocka_unit_test(only_new_secrets_count),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
