#include "tests/unit/unit.h"

#include "base/log.h"
#include "base/secret/mask.h"
#include "base/text.h"

/* What stands between « and » is to be masked, and nothing else. */
static bool masks_as_marked(const char *marked)
{
	auto_buf struct buf text = BUF_INIT(MIB), expected = BUF_INIT(MIB);
	bool hidden = false;
	for (const char *at = marked; *at; at++) {
		if (text_starts_with(at, "«") || text_starts_with(at, "»")) {
			hidden = !hidden;
			at++;
			continue;
		}
		buf_add_char(&text, *at);
		buf_add_char(&expected, (char)(hidden && *at != ' ' ? '*' : *at));
	}
	auto_free char *masked = mask_secrets(buf_text(&text));
	bool right =
		text_equal(masked, buf_text(&expected)) && mask_matches(masked, buf_text(&text));
	if (!right)
		print_error("%s\n  gave %s\n", marked, masked);
	return right;
}

static void assert_all(const char *const *texts, size_t count)
{
	size_t wrong = 0;
	for (size_t i = 0; i < count; i++)
		wrong += !masks_as_marked(texts[i]);
	assert_int_equal(wrong, 0);
}

#define KEY_LINE "«MIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSjAgEAAoIBAQC7VJTUt9Us8cKj»"

static void what_may_be_a_secret_is_masked(void **state)
{
	log_hide("from-the-vault");
	static const char *const texts[] = {
		"a «from-the-vault» b",
		"use «x9Qa7Lm2Zt5Rw8Yc» now",
		"Client(\"k_«q7Lm2Xw9Rt4Zp8Nv3Bc6Hd»\")",
		"post('https://hooks.corp.net/in/«3f9a1c7be2d84f60a5c3»')",
		"db://me:«p@ss»@host/a:b@c",
		"DB_PASSWORD = '«two words»' # a",
		"password = \"«pa\\\"ss»\"; run(x)",
		"password = '«caf\u00e9»'",
		"{\"apiKey\": \"«plain»\"}",
		"\"{\\\"client_secret\\\":\\\"«plain»\\\"}\"",
		"TOKEN=«plain» make",
		"os.system('mysqldump --password=«Summer2024» ' + name)",
		"run(f\"dump --password=«letmein» {name}\")",
		"run(['dump', '--password', '«letmein»', name])",
		"dump --password «letmein» shop",
		"exec(`mysql -u root -p«Summer2024» ${name}`)",
		"sshpass -p '«letmein»' ssh host",
		"curl -s -u bob:«letmein» https://host/",
		"curl -H 'Authorization: Bearer «abc.def»' host",
		"\"Server=a;Password=«letmein»;Encrypt=true\"",
		"get('/a?access_token=«abc123»&b=' + c)",
		"connect(host=h, password=\"«letmein»\").execute(q + name)",
		"getConnection(url, \"root\", \"«Summer2024»\").query(q)",
		"new PDO($dsn, 'root', '«Summer2024»');",
		"requests.get(url, auth=('bob', '«Summer2024»'))",
		"jwt.sign({id: a, b}, \"«letmein»\");",
		"jwt.encode(claims(a, b), '«letmein»', algorithm='HS256')",
		"crypto.createHmac(\"sha256\", \"«letmein»\")",
		"hmac.new(b\"«letmein»\", body)",
		"hash_hmac('sha256', $body, '«letmein»')",
		"new Sequelize(\"shop\", \"root\", \"«letmein»\", {})",
		"mysqli_connect(\"host\", \"root\", \"«letmein»\", \"shop\")",
		"ldap_bind($link, \"cn=a\", \"«letmein»\");",
		"smtp.PlainAuth(\"\", \"bob\", \"«letmein»\", \"host\")",
		"server.login(\"bob@shop.net\", \"«letmein»\")",
		"ftp_login($link, \"bob\", \"«letmein»\");",
		"request.basic_auth \"«bob»\", \"«letmein»\"",
		"get(url, auth=('bob', '«letmein»'))",
		"store.load(in, \"«letmein»\".toCharArray());",
		"secret := []byte(\"«letmein»\")",
		"let password = String::from(\"«letmein»\");",
		"sql.Open(\"mysql\", \"root:«letmein»@tcp(db:3306)/shop\")",
		"\"jdbc:oracle:thin:scott/«letmein»@db:1521:x\"",
		"curl_setopt($c, CURLOPT_USERPWD, \"bob:«letmein»\");",
		"btoa(\"bob:«letmein»\")",
		"zip -r -P «letmein» a.zip",
		"ldapsearch -D cn=a -w «letmein»",
		"sqlplus -s scott/«letmein»@db",
		"smbclient -U bob%«letmein» //a/b",
		"keytool -storepass «letmein»",
		"echo «letmein» | sudo -S ls",
		"open_door(who, \"«Pa55word!»\", '«Winter2031»')",
		"define('DB_PASSWORD', '«letmein»');",
		"os.getenv(\"DB_PASS\", \"«letmein»\")",
		"process.env.DB_PASSWORD || '«letmein»'",
		"source.setPassword(\"«letmein»\");",
		"if (password === '«letmein»') {",
		"const password: &str = \"«letmein»\";",
		"char password[] = \"«letmein»\";",
		"#define PASSWORD \"«letmein»\"",
		"CREATE USER a IDENTIFIED BY '«letmein»';",
		"ENV DB_PASSWORD «Summer2024»",
		"password: «letmein»\nuser: bob",
		"password = «Summer2024!»\n",
		"${DB_PASSWORD:-«letmein»}",
		"<password>«let me in»</password>",
		"<add key=\"MailPassword\" value=\"«letmein»\"/>",
		"+7   - name: DB_PASSWORD\n+8     value: «letmein»\n",
		"PASSWORD = '«Summer2024»'\nopen_door(who, '«Summer2024»')",
		("+1 -----BEGIN PRIVATE KEY-----\n+2 " KEY_LINE
		 "\n+3 «abcd/efgh»\n+4 -----END PRIVATE KEY-----\nafterwards"),
	};
	assert_all(texts, COUNT_OF(texts));
}

static void ordinary_code_stays(void **state)
{
	static const char *const texts[] = {
		"",
		"password",
		"token = read_token(path)\nsorted(items, key=lambda item: item.cost)",
		"MAX_OPEN_CONNECTIONS_PER_HOST = AbstractSingletonFactory(sha256_digest_of_file)",
		"https://example.org:8080/a@b caf\u00e9",
		"password = request.form.password\ntoken = $_GET['t'];",
		"def f(typed):\n    password = typed\n",
		"log_in(user=name, password=typed, token=token)",
		"{password: typed, token: null}",
		"password: string;",
		"q = \"SELECT 1 WHERE password = '\" + typed + \"'\"",
		"q = f\"SELECT 1 WHERE password = '{typed}' AND token = '%s' OR pwd = '$typed'\"",
		"url = '/a?token=' + typed + '&b'",
		"jwt.sign(user, key); login(request, user, \"/home\"); load(a, \"utf-8\")",
		"mysqli_query($link, \"select\", \"x\"); zip -r a.zip; echo hello | sudo tee a",
		"f(\"Windows1252\", \"react@18\", \"Item#size2\", \"bob@shop.net\", \"host:8080\")",
		"secret := []byte(os.Getenv(\"NAME\"))",
		"permit(['password', 'email'])",
		"token_type = 'bearer'; bypass = 'always'; max_tokens = 4000",
		"The token `reset` holds a secret: remove that line.",
		"# PRIVATE KEY\nsubprocess.check_output(arguments)",
		"password = '«b64decode»'\nb64decode(payload)",
		"uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683",
		"GHSA-9x4c-2m7p-3q8r in src/main/java/shop/v2/Base64UrlEncoderFactory2.java",
		"Cipher.getInstance(\"PBKDF2WithHmacSHA256\")",
		"isinstance(key, Ed25519PublicKey) or ChaCha20Poly1305",
	};
	assert_all(texts, COUNT_OF(texts));
}

static void a_secret_is_hidden_in_texts_that_follow(void **state)
{
	auto_map struct map known = {0};
	free(mask_secrets_with(&known, "password = 'Summer2024'"));
	auto_free char *masked = mask_secrets_with(&known, "It logs in with Summer2024.");
	assert_string_equal(masked, "It logs in with **********.");
	assert_false(mask_matches("a = **", "b = 12"));
	assert_false(mask_matches("a = **", "a = 123"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(what_may_be_a_secret_is_masked),
		cmocka_unit_test(ordinary_code_stays),
		cmocka_unit_test(a_secret_is_hidden_in_texts_that_follow),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
