/* The lock files of npm, Yarn and pnpm, and exact versions in package.json. */
#include <ctype.h>

#include "agents/ecosystem/npm/workspace.h"
#include "agents/ecosystem/version.h"

#define MODULES "node_modules/"
#define ALIAS "npm:"

/* A package's name, and what is asked of it: a version, a range, a path or a URL. */
struct locator {
	const char *name, *spec;
};

/* Splits "NAME@SPEC", where the name may start with a scope. */
static struct locator split(struct lockfile *lock, const char *text)
{
	size_t len = *text ? 1 + strcspn(text + 1, "@") : 0;
	return (struct locator){arena_copy(&lock->arena, text, len),
				text + len + (text[len] == '@')};
}

/* Sees through "npm:NAME@SPEC", and Yarn's "npm:SPEC". */
static struct locator follow_alias(struct lockfile *lock, struct locator locator)
{
	if (!text_starts_with(locator.spec, ALIAS))
		return locator;
	const char *target = locator.spec + strlen(ALIAS);
	bool has_name =
		*target && (strchr(target + 1, '@') || !strchr("0123456789^~<>=*", *target));
	return has_name ? split(lock, target) : (struct locator){locator.name, target};
}

/* A tarball's URL counts as the registry's, since mirrors have any host. */
static enum pin_source source_of(const char *spec)
{
	auto_free char *protocol = xmemdup(spec, strcspn(spec, ":"));
	if (*spec == '.' ||
	    (strchr(spec, ':') && words_contain("file link portal workspace", protocol)))
		return PIN_LOCAL;
	bool is_tarball = text_starts_with(protocol, "http") && !strstr(spec, ".git#") &&
			  !strstr(spec, "://codeload.github.com/");
	return !strchr(spec, ':') || is_tarball ? PIN_REGISTRY : PIN_REMOTE;
}

static void read_npm_entry(struct lockfile *lock, const char *name, const struct yaml_value *entry,
			   bool is_installed)
{
	const struct yaml_value *version = yaml_get(entry, "version");
	const char *resolved = yaml_text(entry, "resolved"), *real_name = yaml_text(entry, "name");
	if (!version || !version->text)
		return;
	struct locator locator =
		follow_alias(lock, (struct locator){real_name ? real_name : name, version->text});
	enum pin_source source = source_of(resolved ? resolved : locator.spec);
	if (source == PIN_REGISTRY && !isdigit((unsigned char)*locator.spec))
		source = PIN_REMOTE;
	lockfile_pin(lock, locator.name, locator.spec, version->line,
		     is_installed ? source : PIN_LOCAL);
}

/* The older layout, which npm 6 still goes by where a file has both. */
static void read_npm_tree(struct lockfile *lock, const struct yaml_value *parent)
{
	yaml_each (entry, yaml_get(parent, "dependencies")) {
		read_npm_entry(lock, entry->key, entry, true);
		read_npm_tree(lock, entry);
	}
}

static int read_npm_lock(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	const struct yaml_value *root = NULL;
	if (json_tree_parse(&root, &lock->arena, text, len, err) < 0)
		return -1;
	yaml_each (entry, yaml_get(root, "packages")) {
		const char *name = entry->key ? entry->key : "";
		for (const char *inner = NULL; (inner = strstr(name, MODULES));)
			name = inner + strlen(MODULES);
		read_npm_entry(lock, name, entry, name != entry->key);
	}
	read_npm_tree(lock, root);
	lockfile_downloads_under(lock, root, "resolved version");
	return 0;
}

/* Its keys are "/NAME/VERSION_PEERS", "/NAME@VERSION(PEERS)" or "NAME@VERSION", by its age. */
static void read_pnpm_entry(struct lockfile *lock, const struct yaml_value *entry)
{
	const char *key = entry->key + (*entry->key == '/');
	size_t len = *key == '@' ? strcspn(key, "/") : 0;
	len += key[len] == '/';
	len += strcspn(key + len, "@/");
	const char *spec = key + len + (key[len] != '\0');
	const char *name = yaml_text(entry, "name"), *version = yaml_text(entry, "version");
	const char *type = document_text(entry, "resolution.type");
	const char *tarball = document_text(entry, "resolution.tarball");
	enum pin_source source = source_of(tarball ? tarball : "");
	if (type)
		source = text_equal(type, "directory") ? PIN_LOCAL : PIN_REMOTE;
	if (!version && isdigit((unsigned char)*spec))
		version = arena_copy(&lock->arena, spec, strcspn(spec, "_("));
	lockfile_pin(lock, name ? name : arena_copy(&lock->arena, key, len), version,
		     entry->key_line, source);
}

static int parse_yaml(const struct yaml_value **documents, struct lockfile *lock, const char *text,
		      size_t len, struct error *err)
{
	return yaml_tree_parse_all(documents, &lock->arena, "line", text, len, err);
}

static int read_pnpm_lock(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	const struct yaml_value *documents = NULL;
	if (parse_yaml(&documents, lock, text, len, err) < 0)
		return -1;
	yaml_each (document, documents)
		yaml_each (entry, yaml_get(document, "packages"))
			if (entry->key)
				read_pnpm_entry(lock, entry);
	lockfile_downloads_under(lock, documents, "tarball repo");
	return 0;
}

/* `request` is "NAME@SPEC". */
static void pin_yarn_entry(struct lockfile *lock, const char *request, const char *version,
			   uint32_t line, const char *resolved)
{
	struct locator locator = follow_alias(lock, split(lock, request));
	enum pin_source source = source_of(locator.spec);
	if (source == PIN_REGISTRY && resolved)
		source = source_of(resolved);
	lockfile_pin(lock, locator.name, version, line, source);
}

static int read_yarn_yaml(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	const struct yaml_value *documents = NULL;
	if (parse_yaml(&documents, lock, text, len, err) < 0)
		return -1;
	yaml_each (document, documents)
		yaml_each (entry, document) {
			const struct yaml_value *version = yaml_get(entry, "version");
			const struct yaml_value *resolution = yaml_get(entry, "resolution");
			if (!resolution || !resolution->text)
				continue;
			lockfile_download(lock, split(lock, resolution->text).spec,
					  resolution->line);
			if (version)
				pin_yarn_entry(lock, resolution->text, version->text, version->line,
					       NULL);
		}
	return 0;
}

static char *next_word(char **rest)
{
	if (!*rest)
		return NULL;
	*rest += strspn(*rest, " \t:");
	bool quoted = **rest == '"';
	*rest += quoted;
	return strsep(rest, quoted ? "\"" : " \t,:");
}

/* Yarn 1 has a format of its own: an entry's requests, then its fields two spaces in. */
static int read_yarn_lock(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	if (text_starts_with(text, "__metadata:") || strstr(text, "\n__metadata:"))
		return read_yarn_yaml(lock, text, len, err);
	const char *request = NULL, *version = NULL, *resolved = NULL;
	uint32_t version_line = 0;
	for (struct lines line = lines_start(lock, text, len); lines_next(&line);) {
		size_t indent = strspn(line.text, " ");
		if (!line.text[indent] || line.text[indent] == '#')
			continue;
		const char *key = next_word(&line.text);
		if (!indent) {
			if (request)
				pin_yarn_entry(lock, request, version, version_line, resolved);
			request = key;
			version = resolved = NULL;
		} else if (indent == 2 && text_equal(key, "version")) {
			version = next_word(&line.text);
			version_line = line.number;
		} else if (indent == 2 && text_equal(key, "resolved") && line.text) {
			line.text += strspn(line.text, " \t:\"");
			resolved = strsep(&line.text, "\"");
			lockfile_download(lock, resolved, line.number);
		}
	}
	if (request)
		pin_yarn_entry(lock, request, version, version_line, resolved);
	return 0;
}

static bool is_exact(const char *version)
{
	for (int part = 0; part < 3; part++) {
		size_t digits = strspn(version, "0123456789");
		if (!digits || (part < 2 && version[digits] != '.'))
			return false;
		version += digits + (part < 2);
	}
	return !strpbrk(version, " |");
}

/* An override's key may be a path to its package, as in "a>b@1" and "a/@scope/b". */
static const char *overridden_name(struct lockfile *lock, const char *key)
{
	const char *name = key;
	for (const char *at = key; *at; at++) {
		bool ends_scope =
			*name == '@' && *at == '/' && !memchr(name, '/', (size_t)(at - name));
		bool ends_parent = *at == '>' && at > key && !strchr("@ ", at[-1]);
		if (ends_parent || (*at == '/' && !ends_scope))
			name = at + 1;
	}
	return split(lock, name).name;
}

static void read_section(struct lockfile *lock, const struct yaml_value *section)
{
	yaml_each (entry, section) {
		read_section(lock, entry);
		const char *key = text_equal(entry->key, ".") ? section->key : entry->key;
		if (!key || !entry->text)
			continue;
		struct locator locator = follow_alias(
			lock, (struct locator){overridden_name(lock, key), entry->text});
		const char *version = locator.spec + strspn(locator.spec, "=v ");
		if (is_exact(version))
			lockfile_pin(lock, locator.name, version, entry->line, PIN_REGISTRY);
	}
}

static int read_manifest(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	static const char *const sections[] = {
		"dependencies", "devDependencies", "optionalDependencies", "peerDependencies",
		"overrides",    "resolutions",     "pnpm.overrides"};
	const struct yaml_value *root = NULL;
	if (json_tree_parse(&root, &lock->arena, text, len, err) < 0)
		return -1;
	for (size_t i = 0; i < COUNT_OF(sections); i++)
		read_section(lock, document_at(root, sections[i]));
	return 0;
}

static const struct lock_format formats[] = {
	{"package-lock.json npm-shrinkwrap.json", read_npm_lock, .names_downloads = true},
	{"pnpm-lock.yaml", read_pnpm_lock, .names_downloads = true},
	{"yarn.lock", read_yarn_lock, .names_downloads = true},
	{"package.json", read_manifest, .find_members = npm_find_members},
	{0},
};

const struct registry registry_npm = {"npm", version_compare_semantic, .formats = formats};
