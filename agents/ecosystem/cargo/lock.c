/* Cargo.lock. */
#include "agents/ecosystem/lockfile.h"
#include "agents/ecosystem/version.h"

#define CRATES_IO \
	"registry+https://github.com/rust-lang/crates.io-index sparse+https://index.crates.io/"

static int read_lock(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	const struct yaml_value *root = NULL;
	if (toml_tree_parse(&root, &lock->arena, text, len, err) < 0)
		return -1;
	yaml_each (package, yaml_get(root, "package")) {
		const char *url = yaml_text(package, "source");
		enum pin_source source = !url                            ? PIN_LOCAL
					 : words_contain(CRATES_IO, url) ? PIN_REGISTRY
									 : PIN_REMOTE;
		lockfile_pin_entry(lock, yaml_text(package, "name"), package, source);
		if (source == PIN_REMOTE)
			lockfile_downloads_under(lock, package, "source");
	}
	return 0;
}

static const struct lock_format formats[] = {
	{"Cargo.lock", read_lock, .names_downloads = true},
	{0},
};

const struct registry registry_cargo = {"crates.io", version_compare_semantic, .formats = formats};
