/* Lockfiles, which few people read: entries that download from a new host. */
#include "agents/security/supply/regex.h"
#include "base/text.h"

#define SETTINGS_BYTES MIB
/* The scheme and the host, with or without JSON's escaped slashes, and past any user. */
#define URL "(?:\\w+\\+)?(\\w+):(?:\\\\?/){2}(?:[^\\s/\"'\\\\?#]{0,300}@)?([\\w.-]{1,255})"

static const struct supply_rule new_host = {
	"security/lockfile-host", 829,
	"Generate the lockfile again against the usual registry, unless this host is intended."};

/* clang-format off */
static const struct lockfile {
	const char *files, *pattern;
} lockfiles[] = {
	{"package-lock.json npm-shrinkwrap.json", "\"(?:resolved|version)\"\\s*:\\s*\"" URL},
	{"yarn.lock", "^\\s++\"?(?:resolved|resolution:)\"? \"?(?:@?[^\\s@:]{1,200}@)?" URL},
	{"pnpm-lock.yaml", "\\b(?:tarball|repo): ['\"]?" URL},
	{"Cargo.lock", "^source = \"(?!registry\\+https://github.com/rust-lang/crates.io-index\")" URL},
	{"poetry.lock uv.lock pdm.lock pylock.toml", "\\b(?:url|registry|git) = \"" URL},
	{"Pipfile.lock", "\"(?:url|file|git)\": \"" URL},
	{"Gemfile.lock", "^ +remote: " URL},
	{"composer.lock", "\"(?:dist|source)\": \\{\\s*\"type\": \"\\w+\",\\s*\"url\": \"(?!https://(?:api\\.)?github\\.com/)" URL},
};

static const char *const registries[] = {
	"registry.npmjs.org", "registry.yarnpkg.com", "npm.jsr.io", "pypi.org", "pypi.python.org",
	"files.pythonhosted.org", "index.crates.io", "rubygems.org",
};

/* Where a project names its own registry. */
static const char *const settings_files[] = {
	".npmrc", ".yarnrc", ".yarnrc.yml", "pyproject.toml", "Pipfile", "Gemfile", "composer.json",
	".cargo/config.toml",
};
/* clang-format on */

/* Only the target's settings vouch for a host: the change cannot vouch for its own. */
static bool is_configured(struct side *side, const char *host)
{
	auto_free char *url = xformat("://%s/", host);
	for (size_t i = 0; i < COUNT_OF(settings_files); i++) {
		auto_buf struct buf text = BUF_INIT(SETTINGS_BYTES);
		auto_error struct error absent = {0};
		if (changeset_read_text(side->job->set, TREE_TARGET, settings_files[i], &text,
					&absent) == 0 &&
		    strstr(buf_text(&text), url))
			return true;
	}
	return false;
}

struct hosts {
	struct map *seen;
};

static void note_host(struct side *side, uint32_t line, const char *const *groups,
		      const void *context)
{
	struct map *seen = ((const struct hosts *)context)->seen;
	const char *host = groups[2];
	bool plain = text_equal(groups[1], "http") || text_equal(groups[1], "git");
	auto_free char *tokens = xformat("%s%s", plain ? "plain " : "", host);
	if (map_find(seen, tokens, strlen(tokens)) ||
	    (!plain && text_index(host, registries, COUNT_OF(registries)) >= 0))
		return;
	map_put(seen, tokens, NULL);
	if (side->is_head && !plain && is_configured(side, host))
		return;
	/* GitHub is where most declared git dependencies live. */
	bool is_forge = text_equal(host, "github.com") || text_equal(host, "codeload.github.com");
	enum severity severity = is_forge && !plain ? SEVERITY_MEDIUM : SEVERITY_HIGH;
	side_note(side, &new_host, side_is_sample(side) ? SEVERITY_LOW : severity, line, tokens,
		  "The lockfile now downloads from `%s`%s.", host,
		  plain ? " without TLS" : ", which it did not use before");
}

void check_lockfile_hosts(struct side *side)
{
	auto_map struct map seen = {0};
	for (size_t i = 0; i < COUNT_OF(lockfiles); i++)
		if (side_is(side, lockfiles[i].files))
			each_match(side, lockfiles[i].pattern, note_host, &(struct hosts){&seen});
}
