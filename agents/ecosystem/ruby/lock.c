/* Gemfile.lock: a section for each source, with its gems four spaces in. */
#include "agents/ecosystem/lockfile.h"
#include "agents/ecosystem/version.h"

#define GEM_INDENT 4

static int read_lock(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	const char *section = "";
	for (struct lines line = lines_start(lock, text, len); lines_next(&line);) {
		size_t indent = strspn(line.text, " ");
		char *rest = line.text + indent;
		if (!indent && *rest)
			section = rest;
		if (text_starts_with(rest, "remote: "))
			lockfile_download(lock, rest + strlen("remote: "), line.number);
		if (indent != GEM_INDENT || !words_contain("GEM GIT PATH", section))
			continue;
		const char *name = strsep(&rest, " ");
		strsep(&rest, "(");
		/* A platform may follow the version. */
		lockfile_pin(lock, name, strsep(&rest, "-)"), line.number,
			     text_equal(section, "GEM")   ? PIN_REGISTRY
			     : text_equal(section, "GIT") ? PIN_REMOTE
							  : PIN_LOCAL);
	}
	return 0;
}

static const struct lock_format formats[] = {
	{"Gemfile.lock gems.locked", read_lock, .names_downloads = true},
	{0},
};

const struct registry registry_ruby = {"RubyGems", version_compare_dotted, .formats = formats};
