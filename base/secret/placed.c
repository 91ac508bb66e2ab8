/* Passwords that have no name, and are known by their place in a command, a call or a string. */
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
} places[] = {
	{WORDS("mysql", "mysqldump", "mysqladmin", "mariadb"), .before = OPTION("-p")},
	{WORDS("sshpass", "login", "mongo", "mongosh", "mongodump", "mongorestore", "mongoexport",
	       "7z"),
	 .before = OPTION("-p ?")},
	{WORDS("zip", "unzip", "sqlcmd", "bcp", "ipmitool"), .before = OPTION("-P ?")},
	{WORDS("ldapsearch", "ldapadd", "ldapmodify", "ldapdelete"), .before = OPTION("-w ?")},
	{WORDS("redis"), .before = OPTION("-a ")},
	{WORDS("openssl"), .before = OPTION("-k ")},
	{WORDS("storepass", "keypass"), .before = "\\w+ [\"']?" LITERAL},
	{WORDS("curl", "lftp"), .before = OPTION("(?:-u ?|--user[ =])[\"']?" USER "[:,]")},
	{WORDS("smbclient", "rpcclient"), .before = OPTION("-U ?[\"']?" USER "%")},
	{WORDS("sqlplus", "expdp", "impdp"), OPTION(USER "/"), "@"},
	{WORDS("oracle"), "oracle:\\w+:" USER "/" LITERAL, "@"},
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
	 .before = "\\w+ ?\\((?:" ARGUMENT
		   "){1,3}?[\"'](?=[^\\s\"']{0,99}\\d)(?=[^\\s\"']{0,99}[A-Za-z])"
		   "(?=[^\\s\"'$%{/][^\\s\"'/]{5,99}[\"'])"},
	/* Keys that sign. */
	{WORDS("jwt", "createhmac"),
	 .before = "\\w+(?:(?:\\.|::)(?:sign|verify|encode|decode))?\\(" ARGUMENT STRING},
	{WORDS("hmac"),
	 .before = "hmac(?:\\.new\\(|\\.New\\(" ARGUMENT "|\\((?:" ARGUMENT "){2})" STRING},
	{WORDS("fernet", "secretkeyspec", "signedstring", "hmac256", "hmac512"),
	 .before = "\\w+\\(" STRING},
	{WORDS("load", "init", "getkey"),
	 .before = "\\w+\\(" ARGUMENT "\"(?=[^\"\\n]{1,99}\"\\.toCharArray)"},
	/* A user and a password in one string. */
	{WORDS("userpwd"), .before = "\\w+(?:,| =>) ?[\"']" USER ":" LITERAL},
	{WORDS("btoa", "b64encode", "base64", "buffer"),
	 .before = "\\w+(?:\\.from|\\.\\w*encode64)?\\(b?[\"']" USER ":(?!/)" LITERAL},
	{NULL, "." USER ":(?=[^\\s\"'@]{3,99}@(?:tcp|unix)\\()" LITERAL, "@"},
	/* A whole string that is made as people make passwords: `Pa55word!`, or a word and a year.
	 */
	{NULL,
	 .before = ".(?=[A-Za-z][\\w!@#$*]{7,63}+[\"'`])(?:(?=[A-Z][a-z]{3,}+(?:19|20)\\d\\d\\W)|"
		   "(?=[^\"'`]*[A-Z])(?=[^\"'`]*[a-z])(?=[^\"'`]*\\d)(?=\\w++[!@*]))"},
};

void find_placed_passwords(secret_list *found, struct secret_scanner *scanner, struct slice text,
			   size_t at, size_t len)
{
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		const struct slice word = {text.data + at, len};
		if (places[i].words ? !len || !slice_is_one_of(word, places[i].words) : len > 0)
			continue;
		size_t start = at + scanner_match(scanner, places[i].before, text, at);
		if (start == at)
			continue;
		auto_free char *ends =
			xformat(" \t\r\n\"'`%s", places[i].ends ? places[i].ends : "");
		vec_push(found,
			 (struct secret){.start = start,
					 .end = start + span_until(text.data + start, ends)});
	}
}
