/* package.json and composer.json: scripts that run on install, and dependencies from a URL. */
#include <inttypes.h>

#include "agents/job/hash.h"
#include "agents/security/supply/regex.h"
#include "base/text.h"

#define FETCHES_OR_HIDES \
	"\\b(?:curl|wget|nc|base64|eval|powershell)\\b|https?://|/dev/tcp/|child_process"
/* A routine step, and nothing else. */
#define ROUTINE                                                                                    \
	"\\A(?:(?:npx |yarn |pnpm )?(?:husky(?: install)?|patch-package|prisma generate|node-gyp " \
	"rebuild|"                                                                                 \
	"only-allow \\w+|simple-git-hooks|lefthook install|nuxt prepare)(?: && |\\z))+\\z"
#define FROM_URL                                                                                  \
	"\\A(?:(?:git(?:\\+\\w+)?|https?)://|(?:github|gitlab|bitbucket|gist):|git@|\\w[\\w.-]*/" \
	"[\\w.-]+(?:#|\\z))"

static const struct supply_rule install_script = {"security/install-script", 829,
						  "Move it to a script that people run on purpose, "
						  "or check that it must run on every install."};
static const struct supply_rule url_dependency = {
	"security/url-dependency", 829,
	"Use a release from the registry, or pin a full commit id or a hash, over HTTPS."};

void note_url_dependency(struct side *side, uint32_t line, const char *spec)
{
	bool pinned = text_matches(spec, "(?<![0-9a-f])[0-9a-f]{40}");
	bool plain = text_matches(spec, "\\A(?:git\\+)?(?:http|git)://");
	enum severity severity = pinned ? SEVERITY_LOW : plain ? SEVERITY_HIGH : SEVERITY_MEDIUM;
	/* Moving to another revision of the same source is no news. */
	size_t len = strcspn(spec, "#\"' ");
	const char *slash = memrchr(spec, '/', len);
	const char *revision = slash ? memchr(slash, '@', len - (size_t)(slash - spec)) : NULL;
	auto_free char *tokens =
		xformat("%016" PRIx64,
			hash_add(HASH_START, spec, revision ? (size_t)(revision - spec) : len));
	bool is_for_developers =
		side_is_sample(side) ||
		side_is(side, "*test*.txt *test*.in *dev*.txt *dev*.in *doc*.txt *doc*.in");
	side_note(side, &url_dependency, is_for_developers && !plain ? SEVERITY_LOW : severity,
		  line, tokens, "This dependency comes from a URL rather than a registry%s.",
		  pinned  ? ""
		  : plain ? ", over a connection that anyone on the network path can alter"
			  : ", and whoever controls it can change the code at any time");
}

static uint32_t line_of_key(struct side *side, uint32_t from, const char *key)
{
	auto_free char *quoted = xformat("\"%s\"", key);
	return side_line_of(side, from, quoted);
}

static void check_script(struct side *side, const json_t *manifest, const char *name, bool always)
{
	const json_t *script = json_object_get(json_at(manifest, "scripts"), name);
	if (!script)
		return;
	auto_buf struct buf command = BUF_INIT(side->len * 2);
	if (json_is_string(script))
		buf_add_text(&command, json_string_value(script));
	else
		buf_add_json(&command, script);
	bool alarming = text_matches(buf_text(&command), FETCHES_OR_HIDES);
	if (!alarming && (!always || command.len == 0 || text_matches(buf_text(&command), ROUTINE)))
		return;
	enum severity severity = alarming ? SEVERITY_HIGH : SEVERITY_MEDIUM;
	auto_free char *tokens =
		xformat("%s %016" PRIx64, name, hash_add(HASH_START, command.data, command.len));
	side_note(side, &install_script, side_is_sample(side) ? SEVERITY_LOW : severity,
		  line_of_key(side, line_of_key(side, 1, "scripts"), name), tokens,
		  "This `%s` script runs on the machine of everyone who installs the project%s.",
		  name, alarming ? ", and it reaches the network or runs hidden code" : "");
}

static void check_sources(struct side *side, json_t *manifest, const char *section)
{
	json_t *dependencies = json_at(manifest, section);
	uint32_t line = dependencies ? line_of_key(side, 1, section) : 0;
	const char *name;
	json_t *spec;
	json_object_foreach (dependencies, name, spec) {
		if (!json_is_string(spec) || !text_matches(json_string_value(spec), FROM_URL))
			continue;
		if (side_is_full(side))
			return;
		line = line_of_key(side, line, name);
		note_url_dependency(side, line, json_string_value(spec));
	}
}

void check_manifest(struct side *side)
{
	static const char *const on_install[] = {"preinstall", "install", "postinstall"};
	/* These are usual, and run only in the project's own folder. */
	static const char *const in_project[] = {"prepare", "pre-install-cmd", "post-install-cmd",
						 "post-update-cmd", "post-autoload-dump"};
	static const char *const sections[] = {
		"dependencies",     "devDependencies", "optionalDependencies",
		"peerDependencies", "overrides",       "resolutions"};
	if (!side_is(side, "package.json composer.json"))
		return;
	/* As npm reads it: the last of a repeated key wins. */
	auto_free char *text = utf8_clean(side->text, side->len);
	auto_json json_t *manifest = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
	if (!manifest)
		side_skip(side, side_must_parse(side), "not valid JSON");
	for (size_t i = 0; i < COUNT_OF(on_install); i++)
		check_script(side, manifest, on_install[i], side_is(side, "package.json"));
	for (size_t i = 0; i < COUNT_OF(in_project); i++)
		check_script(side, manifest, in_project[i], false);
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		check_sources(side, manifest, sections[i]);
}
