/* Passwords that have no name, and are known by their place in a command, a call or a string. */
#include <ctype.h>

#include "base/alloc.h"
#include "base/secret/shapes.h"
#include "base/text.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define LITERAL "(?=[^\\s\"'$%{-][^\\s\"']{2})"
#define OPTION(flag) "[\\w-]+(?: [^\\n]{0,200}?)? " flag "[\"']?" LITERAL
#define ARGUMENT "[^(){},\\n]{0,200}+(?:[({][^(){}\\n]{0,200}+[)}][^(){},\\n]{0,99}+)?, ?"
#define STRING "(?:\\w+: ?|\\[\\]byte\\()?b?[\"']" LITERAL
#define USER "[\\w.@-]{0,99}+"

/* Each pattern starts at one of its words, or else at a quote, and ends where the password starts.
 */
static const struct {
	const char *const *words;
	const char *before;
	const char *ends; /* besides blanks and quotes */
	bool only_masked; /* since it is a guess, or another rule's matter */
} places[] = {
	{WORDS("mysql", "mysqldump", "mysqladmin", "mariadb"), .before = OPTION("-p")},
	{WORDS("sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport",
	       "7z"),
	 .before = OPTION("-p ?")},
	{WORDS("zip", "unzip", "sqlcmd", "bcp", "ipmitool"), .before = OPTION("-P ?")},
	{WORDS("ldapsearch", "ldapadd", "ldapmodify", "ldapdelete"), .before = OPTION("-w ?")},
	{WORDS("redis"), .before = OPTION("-a ")},
	{WORDS("securestring"), .before = "\\w+ (?:-String )?[\"']" LITERAL},
	{WORDS("openssl"), .before = OPTION("-k ")},
	{WORDS("storepass", "keypass"), .before = "\\w+ [\"']?" LITERAL},
	{WORDS("curl", "lftp"), .before = OPTION("(?:-u ?|--user[ =])[\"']?" USER "[:,]")},
	{WORDS("smbclient", "rpcclient"), .before = OPTION("-U ?[\"']?" USER "%")},
	{WORDS("sqlplus", "expdp", "impdp"), .before = OPTION(USER "/"), .ends = "@"},
	{WORDS("oracle"), .before = "oracle:\\w+:" USER "/" LITERAL, .ends = "@"},
	{WORDS("echo"), .before = "echo [\"']?(?=\\S{3,99} ?\\| ?(?:sudo "
				  "-S|chpasswd|[^|\\n]{0,99}--password-stdin))" LITERAL},
	{WORDS("identified"), .before = "(?i)\\w+ (?:with \\w+ )?by [\"']" LITERAL},
	/* The last argument, after a user. */
	{WORDS("login", "authenticate", "auth", "basicauth", "httpbasicauth", "httpdigestauth",
	       "setbasicauth", "networkcredential", "usernamepasswordcredentials",
	       "passwordauthentication", "userpassword"),
	 .before = "\\w+(?: ?[=:]? ?[(\\[]| (?=[\"']))(?:" ARGUMENT "){1,2}" STRING
		   "(?![^\"'\\n]{0,99}[ /])"},
	/* The third, after an address and a user. */
	{WORDS("getconnection", "pdo", "mysqli", "mysql", "ldap", "sequelize", "plainauth"),
	 .before = "(?i)[a-z]+(?:_p?connect|_bind)?\\((?:" ARGUMENT "){2}" STRING},
	/* Any that has letters and digits. */
	{WORDS("connect", "login", "authenticate", "auth", "networkcredential"),
	 .only_masked = true,
	 .before = "\\w+ ?\\((?:" ARGUMENT
		   "){1,3}?[\"'](?=[^\\s\"']{0,99}\\d)(?=[^\\s\"']{0,99}[A-Za-z])"
		   "(?=[^\\s\"'$%{/][^\\s\"'/]{5,99}[\"'])"},
	/* Keys that sign. */
	{WORDS("jwt", "createhmac"), .only_masked = true,
	 .before = "\\w+(?:(?:\\.|::)(?:sign|verify|encode|decode))?\\(" ARGUMENT STRING},
	{WORDS("hmac"), .only_masked = true,
	 .before = "hmac(?:\\.new\\(|\\.New\\(" ARGUMENT "|\\((?:" ARGUMENT "){2})" STRING},
	{WORDS("fernet", "secretkeyspec", "signedstring", "hmac256", "hmac512"),
	 .only_masked = true, .before = "\\w+\\(" STRING},
	{WORDS("load", "init", "getkey"), .only_masked = true,
	 .before = "\\w+\\(" ARGUMENT "\"(?=[^\"\\n]{1,99}\"\\.toCharArray)"},
	/* A user and a password in one string. */
	{WORDS("userpwd"), .before = "\\w+(?:,| =>) ?[\"']" USER ":" LITERAL},
	{WORDS("btoa", "b64encode", "base64", "buffer"),
	 .before = "\\w+(?:\\.from|\\.\\w*encode64)?\\(b?[\"']" USER ":(?!/)" LITERAL},
	{NULL, .before = "." USER ":(?=[^\\s\"'@]{3,99}@(?:tcp|unix)\\()" LITERAL, .ends = "@"},
	/* A whole string that is made as people make passwords: `Pa55word!`, or a word and a year.
	 */
	{NULL, .only_masked = true,
	 .before = ".(?=[A-Za-z][\\w!@#$*]{7,63}+[\"'`])(?:(?=[A-Z][a-z]{3,}+(?:19|20)\\d\\d\\W)|"
		   "(?=[^\"'`]*[A-Z])(?=[^\"'`]*[a-z])(?=[^\"'`]*\\d)(?=\\w++[!@*]))"},
};

static struct slice password_in_place(struct secret_scanner *scanner, struct slice text, size_t at,
				      size_t len, size_t place)
{
	const struct slice word = {text.data + at, len};
	size_t before =
		(places[place].words ? len && slice_is_one_of(word, places[place].words) : !len)
			? scanner_match(scanner, places[place].before, text, at)
			: 0;
	if (!before)
		return (struct slice){0};
	auto_free char *ends = xformat(" \t\r\n\"'`%s", places[place].ends ?: "");
	return (struct slice){word.data + before, span_until(word.data + before, ends)};
}

void find_placed_passwords(secret_list *found, struct secret_scanner *scanner, struct slice text,
			   size_t at, size_t len)
{
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		struct slice password = password_in_place(scanner, text, at, len, i);
		size_t start = password.data ? (size_t)(password.data - text.data) : 0;
		if (password.data)
			vec_push(found,
				 (struct secret){.start = start, .end = start + password.len});
	}
}

/* By its length and its first and last letters. Every word of a text comes here. */
static bool may_open_a_place(const char *word, size_t len)
{
	static _Thread_local uint32_t lengths[32][32];
	static _Thread_local bool filled;
	for (size_t i = 0; !filled && i < COUNT_OF(places); i++)
		for (const char *const *one = places[i].words;
		     one && *one && !places[i].only_masked; one++)
			lengths[**one & 31][(*one)[strlen(*one) - 1] & 31] |= UINT32_C(1)
									      << strlen(*one);
	filled = true;
	return len < 32 && lengths[*word & 31][word[len - 1] & 31] >> len & 1;
}

/* Masking may take an option of the next command for a password, but a report may not. */
static bool starts_another_command(const char *from, const char *to)
{
	static const char *const separators[] = {"&&", "||", " | ", "; "};
	for (size_t i = 0; i < COUNT_OF(separators); i++)
		if (memmem(from, (size_t)(to - from), separators[i], strlen(separators[i])))
			return true;
	return false;
}

/* Such as a container's `-p 0.0.0.0:80:80/tcp`, or a strategy's name with its version. */
static bool is_port_or_name(struct slice value)
{
	size_t address = strspn(value.data, "0123456789.:-"), name = 0;
	while (name < value.len && (isalpha((unsigned char)value.data[name]) ||
				    value.data[name] == '-' || value.data[name] == '_'))
		name++;
	return (address + strlen("/tcp") == value.len && value.data[address] == '/') ||
	       (name + 1 == value.len && isdigit((unsigned char)value.data[name]));
}

bool find_random_placed(struct secret *out, struct secret_scanner *scanner, struct slice text,
			size_t at, size_t len)
{
	/* The place of `"user:password@tcp(host)"` opens at its quote. */
	if (at && text.data[at - 1] == '@' && text.data[at + len] == '(') {
		size_t least = at - MIN_OF(at, MAX_VALUE_BYTES);
		while (at > least && !strchr("\"'`= \n", text.data[at]))
			at--;
		len = 0;
	} else if (!len || !may_open_a_place(text.data + at, len)) {
		return false;
	}
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		struct slice password = places[i].only_masked
						? (struct slice){0}
						: password_in_place(scanner, text, at, len, i);
		if (password.len < PASSWORD_LEAST_BYTES || value_classes(password) < 3 ||
		    value_is_reference(password) || value_is_placeholder(password) ||
		    !value_looks_random(password) || is_port_or_name(password) ||
		    starts_another_command(text.data + at, password.data))
			continue;
		size_t start = (size_t)(password.data - text.data);
		*out = (struct secret){.kind = "password",
				       .severity = SEVERITY_MEDIUM,
				       .start = start,
				       .end = start + password.len};
		return true;
	}
	return false;
}
