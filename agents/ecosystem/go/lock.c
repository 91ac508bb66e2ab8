/* The versions that go.mod builds: its requirements, once replaced, and not those excluded. */
#include "agents/ecosystem/go/mod.h"
#include "agents/ecosystem/lockfile.h"
#include "agents/ecosystem/version.h"

/* `version` is NULL for a directive that covers every one. */
static char *key_of(const char *verb, const char *module, const char *version)
{
	return xformat("%s %s %s", verb, module,
		       text_equal(version, "=>") || !version ? "" : version);
}

static const struct directive *find(const struct map *directives, const char *verb,
				    const char *module, const char *version)
{
	auto_free char *key = key_of(verb, module, version);
	return map_get(directives, key);
}

static void pin_replacement(struct lockfile *lock, const struct directive *replace,
			    const char *required_version)
{
	const char *const *target = replace->words + (text_equal(replace->words[1], "=>") ? 2 : 3);
	if (target[1])
		lockfile_pin(lock, target[0], target[1], replace->line, PIN_REGISTRY);
	else
		lockfile_pin(lock, replace->words[0], required_version, replace->line, PIN_LOCAL);
}

static int read_mod(struct lockfile *lock, const char *text, size_t len, struct error *err)
{
	auto_vec directive_list all = {0};
	auto_map struct map directives = {0};
	go_mod_read(&all, &lock->arena, text);
	vec_each (directive, &all) {
		auto_free char *key =
			key_of(directive->verb, directive->words[0], directive->words[1]);
		map_put(&directives, key, directive);
	}
	vec_each (directive, &all) {
		const char *module = directive->words[0], *version = directive->words[1];
		/* It also replaces a module that only a dependency requires. */
		if (text_equal(directive->verb, "replace") && text_equal(version, "=>"))
			pin_replacement(lock, directive, NULL);
		if (!text_equal(directive->verb, "require") ||
		    find(&directives, "exclude", module, version))
			continue;
		const struct directive *replace = find(&directives, "replace", module, version);
		replace = replace ? replace : find(&directives, "replace", module, NULL);
		if (replace)
			pin_replacement(lock, replace, version);
		else
			lockfile_pin(lock, module, version, directive->line, PIN_REGISTRY);
	}
	return 0;
}

static const struct lock_format formats[] = {
	{"go.mod", .read = read_mod},
	{0},
};

const struct registry registry_go = {"Go", version_compare_semantic, .formats = formats};
