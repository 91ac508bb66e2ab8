/* Requirements files, and the lock files of Poetry, uv, PDM, Pipenv and PEP 751. */
#include <ctype.h>

#include "agents/ecosystem/lockfile.h"
#include "agents/ecosystem/version.h"

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"

/* Each tool has its own keys for a package that comes from no index. */
static enum pin_source source_of(const struct yaml_value *package)
{
	const struct yaml_value *holders[] = {package, yaml_get(package, "source")};
	for (size_t i = 0; i < COUNT_OF(holders); i++) {
		const char *type = yaml_text(holders[i], "type");
		if (type && !words_contain("directory file git url", type))
			return PIN_REGISTRY;
		if (type)
			return words_contain("git url", type) ? PIN_REMOTE : PIN_LOCAL;
		yaml_each (item, holders[i])
			if (item->key && words_contain("git vcs url archive file", item->key))
				return PIN_REMOTE;
		yaml_each (item, holders[i])
			if (item->key &&
			    words_contain("editable virtual directory path", item->key) &&
			    !text_equal(item->text, "false"))
				return PIN_LOCAL;
	}
	return PIN_REGISTRY;
}

static int read_toml_lock(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	const struct yaml_value *root = NULL;
	if (toml_tree_parse(&root, &lock->arena, text, len, err) < 0)
		return -1;
	const struct yaml_value *packages = yaml_get(root, "package");
	packages = packages ? packages : yaml_get(root, "packages");
	yaml_each (package, packages)
		lockfile_pin_entry(lock, yaml_text(package, "name"), package, source_of(package));
	lockfile_downloads_under(lock, root, "url registry git index");
	return 0;
}

static int read_pipfile_lock(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	const struct yaml_value *root = NULL;
	if (json_tree_parse(&root, &lock->arena, text, len, err) < 0)
		return -1;
	yaml_each (category, root)
		yaml_each (package, category) {
			const struct yaml_value *version = yaml_get(package, "version");
			if (version && version->text && text_starts_with(version->text, "=="))
				lockfile_pin(lock, package->key,
					     version->text + strspn(version->text, "= "),
					     version->line, source_of(package));
		}
	lockfile_downloads_under(lock, root, "url file git");
	return 0;
}

static void read_requirement(struct lockfile *lock, char *text, uint32_t line)
{
	text += strspn(text, " \t");
	text[strcspn(text, "#;@")] = '\0';
	char *pinned = strstr(text, "==");
	if (!pinned || !isalnum((unsigned char)*text))
		return;
	pinned += strspn(pinned, "= \t");
	pinned[strcspn(pinned, " \t,)")] = '\0';
	text[strspn(text, NAME_BYTES)] = '\0';
	if (!strchr(pinned, '*'))
		lockfile_pin(lock, text, pinned, line, PIN_REGISTRY);
}

static int read_requirements(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	auto_buf struct buf joined = BUF_INIT(len);
	uint32_t first = 1;
	for (struct lines line = lines_start(lock, text, len); lines_next(&line);) {
		bool continues = text_ends_with(line.text, "\\") &&
				 line.text[strspn(line.text, " \t")] != '#';
		buf_add(&joined, line.text, strlen(line.text) - continues);
		if (continues && line.rest)
			continue;
		if (joined.len)
			read_requirement(lock, joined.data, first);
		buf_truncate(&joined, 0);
		first = line.number + 1;
	}
	return 0;
}

static void normalise_name(char *name)
{
	char *out = name;
	for (const char *at = name; *at; at++) {
		if (!strchr("-_.", *at))
			*out++ = (char)tolower((unsigned char)*at);
		else if (out == name || out[-1] != '-')
			*out++ = '-';
	}
	*out = '\0';
}

static const struct lock_format formats[] = {
	{"poetry.lock uv.lock pdm.lock pylock.toml pylock.*.toml", read_toml_lock,
	 .names_downloads = true},
	{"Pipfile.lock", read_pipfile_lock, .names_downloads = true},
	{"*requirements*.txt *requirements*.in constraints*.txt **/requirements/*.txt",
	 .read = read_requirements},
	{0},
};

const struct registry registry_python = {"PyPI", version_compare_dotted, normalise_name, formats};
