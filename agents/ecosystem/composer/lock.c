/* composer.lock. */
#include <ctype.h>

#include "agents/ecosystem/lockfile.h"
#include "agents/ecosystem/version.h"

static void read_download(struct lockfile *lock, const struct yaml_value *url)
{
	/* Packagist hosts nothing itself. */
	if (url && url->text && !text_starts_with(url->text, "https://api.github.com/") &&
	    !text_starts_with(url->text, "https://github.com/"))
		lockfile_download(lock, url->text, url->line);
}

static void read_packages(struct lockfile *lock, const struct yaml_value *packages)
{
	yaml_each (package, packages) {
		const char *version = yaml_text(package, "version");
		enum pin_source source =
			version && text_starts_with(version, "dev-") ? PIN_REMOTE : PIN_REGISTRY;
		if (text_equal(document_text(package, "dist.type"), "path"))
			source = PIN_LOCAL;
		lockfile_pin_entry(lock, yaml_text(package, "name"), package, source);
		read_download(lock, document_at(package, "source.url"));
		read_download(lock, document_at(package, "dist.url"));
	}
}

static int read_lock(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	const struct yaml_value *root = NULL;
	if (json_tree_parse(&root, &lock->arena, text, len, err) < 0)
		return -1;
	read_packages(lock, yaml_get(root, "packages"));
	read_packages(lock, yaml_get(root, "packages-dev"));
	return 0;
}

static void normalise_name(char *name)
{
	for (; *name; name++)
		*name = (char)tolower((unsigned char)*name);
}

static const struct lock_format formats[] = {
	{"composer.lock", read_lock, .names_downloads = true},
	{0},
};

const struct registry registry_composer = {"Packagist", version_compare_dotted, normalise_name,
					   formats};
