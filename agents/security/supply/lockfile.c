/* Lockfiles, which few people read: entries that download from a new host. */
#include <ctype.h>

#include "agents/security/supply/check.h"

#define SETTINGS_BYTES MIB
#define MAX_HOST_BYTES 255

static const struct supply_rule new_host = {
	"security/lockfile-host", 829,
	"Generate the lockfile again against the usual registry, unless this host is intended."};

/* clang-format off */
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

/* Past any user, and without a port. The caller frees it. */
static char *host_of(const char *url)
{
	const char *start = strstr(url, "://") + strlen("://");
	const char *user_end = memrchr(start, '@', strcspn(start, "/\\?#"));
	start = user_end ? user_end + 1 : start;
	return xmemdup(start, MIN_OF(strcspn(start, ":/\\?#"), MAX_HOST_BYTES));
}

static bool lacks_tls(const char *url)
{
	const char *end = strstr(url, "://"), *scheme = end;
	while (scheme > url && isalpha((unsigned char)scheme[-1]))
		scheme--;
	return strncasecmp(scheme, "http:", 5) == 0 || strncasecmp(scheme, "git:", 4) == 0;
}

static void note_host(struct side *side, struct map *seen, const struct download *download)
{
	auto_free char *host = host_of(download->url);
	bool plain = lacks_tls(download->url);
	auto_free char *tokens = xformat("%s%s", plain ? "plain " : "", host);
	if (!*host || map_find(seen, tokens, strlen(tokens)) ||
	    (!plain && text_index(host, registries, COUNT_OF(registries)) >= 0))
		return;
	map_put(seen, tokens, NULL);
	if (side->is_head && !plain && is_configured(side, host))
		return;
	/* GitHub is where most declared git dependencies live. */
	bool is_forge = text_equal(host, "github.com") || text_equal(host, "codeload.github.com");
	enum severity severity = is_forge && !plain ? SEVERITY_MEDIUM : SEVERITY_HIGH;
	side_note(side, &new_host, side_is_sample(side) ? SEVERITY_LOW : severity, download->line,
		  tokens, "The lockfile now downloads from `%s`%s.", host,
		  plain ? " without TLS" : ", which it did not use before");
}

/* As far as the bare text shows, in which an escape could hide an address. */
static bool names_only_registries(const struct side *side)
{
	const char *at = strstr(side->text, "://");
	if (!at || strlen(side->text) < side->len || strchr(side->text, '\\'))
		return false;
	for (; at; at = strstr(at + 1, "://")) {
		auto_free char *host = host_of(at);
		if (at - side->text < 6 || !text_starts_with(at - 6, "\"https://") ||
		    text_index(host, registries, COUNT_OF(registries)) < 0)
			return false;
	}
	return true;
}

void check_lockfile_hosts(struct side *side)
{
	/* A lock file that a change writes must parse, whatever it names. */
	bool is_written = side->is_head && !changeset_info(side->job->set)->empty_base;
	if (!side->lock.format || !side->lock.format->names_downloads ||
	    (!is_written && names_only_registries(side)))
		return;
	auto_map struct map seen = {0};
	const struct lockfile *lock = side_lockfile(side);
	vec_each (download, &lock->downloads)
		if (!side_is_full(side))
			note_host(side, &seen, download);
}
