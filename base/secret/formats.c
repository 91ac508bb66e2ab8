#include "base/secret/formats.h"

#define ALNUM "[A-Za-z0-9]"
#define URLSAFE "[\\w-]"
#define HEX "[0-9a-f]"
#define HIGH .severity = SEVERITY_HIGH
#define MEDIUM .severity = SEVERITY_MEDIUM
#define CHECKSUMMED ALNUM "{36}", "<a30><c>", HIGH, .checksummed = true

/* clang-format off */
const struct secret_format secret_formats[] = {
	{"GitHub token", "ghp_", CHECKSUMMED},
	{"GitHub OAuth token", "gho_", CHECKSUMMED},
	{"GitHub App user token", "ghu_", CHECKSUMMED},
	{"GitHub App installation token", "ghs_", CHECKSUMMED},
	{"GitHub App installation token", "ghs_", "\\d{1,12}_eyJ[\\w.-]{100,2000}", "<d7>_eyJ<a40>.<a200>.<a80>", HIGH},
	{"GitHub refresh token", "ghr_", ALNUM "{36,76}", "<a76>", HIGH},
	{"GitHub fine-grained token", "github_pat_", "\\w{82}", "<a22>_<a59>", HIGH},
	{"GitLab access token", "glpat-", URLSAFE "{20,300}(\\.[0-9a-z]{2,9}){0,2}", "<a20>", HIGH},
	{"GitLab deploy token", "gldt-", URLSAFE "{20,300}", "<a20>", HIGH},
	{"GitLab runner token", "glrt-", URLSAFE "{20,300}", "<a20>", HIGH},
	{"GitLab trigger token", "glptt-", URLSAFE "{20,40}", "<h40>", HIGH},
	{"npm token", "npm_", CHECKSUMMED},
	{"PyPI token", "pypi-AgEI", URLSAFE "{50,1000}", "<a150>", HIGH},
	{"RubyGems key", "rubygems_", HEX "{48}", "<h48>", HIGH},
	{"Docker Hub token", "dckr_pat_", URLSAFE "{27}", "<a27>", HIGH},
	{"AWS access key id", "AKIA", "[A-Z0-9]{16}", "<u16>", HIGH},
	{"temporary AWS access key id", "ASIA", "(?=[A-Z]*\\d)[A-Z2-7]{16}", "<u8>5<u7>", MEDIUM, .common_in_samples = true},
	{"Google API key", "AIza", URLSAFE "{35}", "<a35>", MEDIUM},
	{"Google OAuth client secret", "GOCSPX-", URLSAFE "{28}", "<a28>", HIGH},
	{"Google OAuth token", "ya29.", "[\\w.-]{60,2000}", "<a160>", MEDIUM},
	{"Azure storage key", "AccountKey=", "(?!Eby8vdM02x)[A-Za-z0-9+/]{86}==", "<a86>==", HIGH},
	{"Azure shared access key", "SharedAccessKey=", "[A-Za-z0-9+/]{43}=", "<a43>=", HIGH},
	{"Alibaba Cloud access key id", "LTAI", ALNUM "{20}", "<a20>", HIGH},
	{"DigitalOcean token", "dop_v1_", HEX "{64}", "<h64>", HIGH},
	{"Vault token", "hvs.", URLSAFE "{24,300}", "<a95>", HIGH},
	{"Pulumi token", "pul-", HEX "{40}", "<h40>", HIGH},
	{"Doppler token", "dp.pt.", ALNUM "{40,44}", "<a43>", HIGH},
	{"Databricks token", "dapi", HEX "{32}", "<h32>", HIGH},
	{"PlanetScale credential", "pscale_", "(tkn|pw)_[\\w.=-]{32,64}", "pw_<a43>", HIGH},
	{"Supabase token", "sbp_", HEX "{40}", "<h40>", HIGH},
	{"Tailscale key", "tskey-", "[a-z]{3,8}-" ALNUM "{8,24}-" ALNUM "{24,64}", "auth-<a12>-<a32>", HIGH},
	{"age secret key", "AGE-SECRET-KEY-1", "[A-Z0-9]{58}", "<u58>", HIGH, .common_in_samples = true},
	{"Slack token", "xox", "[abeprs]-\\d{1,14}-[A-Za-z0-9-]{20,200}", "b-<d12>-<d13>-<a24>", HIGH},
	{"Slack app token", "xapp-", "\\d-[A-Z0-9]{9,13}-\\d{10,14}-" ALNUM "{64}", "1-<u11>-<d13>-<h64>", HIGH},
	{"Slack webhook", "hooks.slack.com/services/", "T[A-Z0-9]{8,12}/B[A-Z0-9]{8,12}/" ALNUM "{24}", "T<u10>/B<u10>/<a24>", HIGH},
	{"Discord webhook", "discord.com/api/webhooks/", "\\d{17,20}/" URLSAFE "{60,80}", "<d18>/<a68>", HIGH},
	{"Telegram bot token", "telegram.org/bot", "\\d{8,10}:" URLSAFE "{35}", "<d9>:<a35>", HIGH},
	{"Stripe secret key", "sk_live_", ALNUM "{20,250}", "<a99>", HIGH},
	{"Stripe restricted key", "rk_live_", ALNUM "{20,250}", "<a99>", HIGH},
	{"webhook signing secret", "whsec_", "[A-Za-z0-9+/]{32,64}", "<a32>", MEDIUM, .common_in_samples = true},
	{"Square credential", "sq0", "(atp|csp)-" URLSAFE "{22,43}", "csp-<a43>", HIGH},
	{"Shopify token", "shp", "(at|ca|pa|ss)_[0-9a-fA-F]{32}", "at_<h32>", HIGH},
	{"SendGrid key", "SG.", URLSAFE "{22}\\." URLSAFE "{43}", "<a22>.<a43>", HIGH},
	{"Brevo key", "xkeysib-", HEX "{64}-" ALNUM "{16}", "<h64>-<a16>", HIGH},
	{"Anthropic key", "sk-ant-", "[a-z]{3,5}\\d\\d-" URLSAFE "{80,120}", "api03-<a95>", HIGH},
	{"OpenAI key", "sk-", "(proj|svcacct|admin)-" URLSAFE "{40,250}", "proj-<a150>", HIGH},
	{"OpenAI key", "sk-", ALNUM "{20}T3BlbkFJ" ALNUM "{20}", "<a20>T3BlbkFJ<a20>", HIGH},
	{"OpenRouter key", "sk-or-v1-", HEX "{64}", "<h64>", HIGH},
	{"Hugging Face token", "hf_", ALNUM "{34}", "<a34>", HIGH},
	{"Groq key", "gsk_", ALNUM "{52}", "<a52>", HIGH},
	{"Atlassian token", "ATATT3", "[\\w=-]{150,250}", "<a186>", HIGH},
	{"Linear key", "lin_api_", ALNUM "{40}", "<a40>", HIGH},
	{"Postman key", "PMAK-", HEX "{24}-" HEX "{34}", "<h24>-<h34>", HIGH},
	{"Grafana token", "glsa_", ALNUM "{32}_" HEX "{8}", "<a32>_<h8>", HIGH},
	{"New Relic key", "NRAK-", "[A-Z0-9]{27}", "<u27>", HIGH},
	{"Sentry token", "sntryu_", HEX "{64}", "<h64>", HIGH},
	{"SonarQube token", "sq", "[apu]_" HEX "{40}", "p_<h40>", HIGH},
	{"signed JSON Web Token", "eyJ", URLSAFE "{10,500}\\.eyJ" URLSAFE "{10,2000}\\." URLSAFE "{40,700}", "<a30>.eyJ<a80>.<a43>", MEDIUM, .common_in_samples = true},
};
/* clang-format on */

const size_t secret_format_count = COUNT_OF(secret_formats);

void secret_checksum(char out[static SECRET_CHECKSUM_BYTES], const char *text, size_t len)
{
	static const char digits[] =
		"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
	uint32_t crc = UINT32_MAX;
	for (size_t at = 0; at < len; at++) {
		crc ^= (unsigned char)text[at];
		for (int bit = 0; bit < 8; bit++)
			crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
	}
	crc = ~crc;
	for (size_t at = SECRET_CHECKSUM_BYTES; at-- > 0; crc /= sizeof(digits) - 1)
		out[at] = digits[crc % (sizeof(digits) - 1)];
}
