/* Pinned versions that an advisory covers. The job's "advisories" are those of the operator's OSV
 * export that may matter: see server/review/run/advisories.h. */
#include <ctype.h>

#include "agents/security/supply/regex.h"
#include "agents/security/supply/version.h"
#include "base/text.h"

static const struct supply_rule vulnerable = {"security/vulnerable-dependency", 1395,
					      "Use a version that the advisory does not cover."};

/* Each pattern captures a package's name and its version. */
/* clang-format off */
static const struct pin_format {
	const char *files, *ecosystem, *pattern;
} formats[] = {
	{"package-lock.json npm-shrinkwrap.json", "npm",
	 "\"(?:[^\"\\n]{0,500}node_modules/)?([^\"\\n]{1,214})\": \\{\\s*\"version\": \"(\\d[^\"\\n]{0,99})\""},
	{"yarn.lock", "npm", "^\"?(@?[^\\s@\"]{1,214})@[^\\n]*+\\n +version:? \"?(\\d[^\"\\s]{0,99})"},
	{"pnpm-lock.yaml", "npm", "^  '?/?(@?[^\\s@']{1,214})[@/](\\d[\\w.+-]{0,99})'?:\\s+resolution"},
	{"package.json", "npm", "\"(?!(?:version|node|npm|yarn|pnpm)\")([^\"\\n]{1,214})\": *\"=?(\\d+\\.\\d+\\.\\d[\\w.+-]{0,80})\""},
	{"*requirements*.txt constraints*.txt **/requirements/*.txt", "PyPI",
	 "^([\\w.-]{1,200})(?:\\[[^\\]\\n]{0,200}\\])? *===? *(\\d[\\w.+]{0,99}+)(?!\\*)"},
	{"poetry.lock uv.lock pdm.lock", "PyPI", "^name = \"([^\"\\n]{1,200})\"\\s+version = \"([^\"\\n]{1,100})\""},
	{"Pipfile.lock", "PyPI", "\"([\\w.-]{1,200})\": \\{[^{}]*?\"version\": \"==([^\"\\n]{1,100})\""},
	{"Cargo.lock", "crates.io", "^name = \"([^\"\\n]{1,200})\"\\s+version = \"([^\"\\n]{1,100})\"\\s+source"},
	{"go.mod", "Go", "^(?:require |\\t)([\\w./~-]{1,300}) v(\\d[\\w.+-]{0,99}+)(?! =>)"},
	{"Gemfile.lock", "RubyGems", "^    ([\\w.-]{1,200}) \\((\\d[\\w.]{0,99})"},
	{"composer.lock", "Packagist", "\"name\": \"([^\"\\n]{1,200})\",\\s*\"version\": \"v?(\\d[^\"\\n]{0,99})\""},
	{"gradle.lockfile", "Maven", "^([\\w.-]{1,200}:[\\w.-]{1,200}):(\\d[\\w.-]{0,99})="},
	{"pom.xml", "Maven", "<groupId>([\\w.-]{1,200}</groupId>\\s*<artifactId>[\\w.-]{1,200})</artifactId>\\s*<version>(\\d[\\w.-]{0,99})<"},
};
/* clang-format on */

struct search {
	const char *ecosystem;
	bool semantic;
	struct map by_package; /* to a JSON array of advisories */
};

static void search_release(struct search *search)
{
	map_each (entry, &search->by_package)
		json_decref(entry->value);
	map_release(&search->by_package);
}

/* As the ecosystem compares names. A pom's two elements become "group:artifact". */
static char *package_key(const struct search *search, const char *name)
{
	const char *tag = strchr(name, '<');
	if (tag && strrchr(tag, '>'))
		return xformat("%.*s:%s", (int)(tag - name), name, strrchr(tag, '>') + 1);
	char *key = xstrdup(name);
	for (char *at = key; *at && text_equal(search->ecosystem, "PyPI"); at++)
		*at = (char)(*at == '_' || *at == '.' ? '-' : tolower((unsigned char)*at));
	return key;
}

/* Events need not be sorted: the last one at or below the version decides. */
static bool range_covers(const json_t *events, const char *version, bool semantic,
			 const char **fixed)
{
	const char *nearest = NULL;
	bool covered = false;
	*fixed = NULL;
	json_each (event, events) {
		const char *start = json_text(event, "introduced"),
			   *fix = json_text(event, "fixed");
		const char *last = json_text(event, "last_affected");
		const char *bound = start ? start : fix ? fix : last;
		if (!bound)
			continue;
		int order = text_equal(start, "0") ? -1 : version_compare(bound, version, semantic);
		if (order > 0 && fix && (!*fixed || version_compare(fix, *fixed, semantic) < 0))
			*fixed = fix;
		if (order > 0 || (order == 0 && last))
			continue;
		if (!nearest || text_equal(nearest, "0") ||
		    (!text_equal(start, "0") && version_compare(bound, nearest, semantic) >= 0)) {
			nearest = bound;
			covered = start;
		}
	}
	return covered;
}

static bool advisory_covers(const json_t *advisory, const char *version, bool semantic,
			    const char **fixed)
{
	json_each (events, json_at(advisory, "ranges"))
		if (range_covers(events, version, semantic, fixed))
			return true;
	*fixed = NULL;
	return json_contains_text(json_at(advisory, "versions"), version);
}

static void check_pin(struct side *side, uint32_t line, const char *const *groups,
		      const void *context)
{
	const struct search *search = context;
	auto_free char *name = package_key(search, groups[1]);
	auto_strings strings told = {0};
	json_each (advisory, (json_t *)map_get(&search->by_package, name)) {
		const char *id = json_text_or(advisory, "id", ""), *fixed = NULL;
		if (strings_contain(&told, id) ||
		    !advisory_covers(advisory, groups[2], search->semantic, &fixed))
			continue;
		/* Several databases describe one flaw. */
		strings_add(&told, id);
		json_each (alias, json_at(advisory, "aliases"))
			if (json_is_string(alias))
				strings_add(&told, json_string_value(alias));
		enum severity severity = SEVERITY_MEDIUM;
		severity_parse(json_text_or(advisory, "severity", "medium"), &severity);
		auto_free char *tokens = xformat("%s %s", name, id);
		const char *summary = json_text(advisory, "summary");
		struct finding *finding =
			side_note(side, &vulnerable, side_is_sample(side) ? SEVERITY_LOW : severity,
				  line, tokens, "`%s` %s has a known vulnerability, %s%s%s", name,
				  groups[2], id, summary ? ": " : ".", summary ? summary : "");
		if (fixed) {
			free(finding->fix);
			finding->fix = xformat("Upgrade to %s or later.", fixed);
		}
	}
}

static void check_format(struct side *side, const struct pin_format *format,
			 const json_t *advisories)
{
	static const char *const semantic[] = {"npm", "crates.io", "Go"};
	__attribute__((cleanup(search_release))) struct search search = {
		.ecosystem = format->ecosystem,
		.semantic = text_index(format->ecosystem, semantic, COUNT_OF(semantic)) >= 0};
	json_each (advisory, advisories) {
		if (!text_equal(json_text(advisory, "ecosystem"), format->ecosystem))
			continue;
		auto_free char *name = package_key(&search, json_text_or(advisory, "package", ""));
		struct map_entry *entry = map_insert(&search.by_package, name, strlen(name));
		entry->value = entry->value ? entry->value : json_array();
		json_array_append(entry->value, advisory);
	}
	if (search.by_package.entries.len > 0)
		each_match(side, format->pattern, check_pin, &search);
}

void check_advisories(struct side *side)
{
	const json_t *advisories = json_at(side->job->request, "advisories");
	for (size_t i = 0; i < COUNT_OF(formats) && json_array_size(advisories) > 0; i++)
		if (side_is(side, formats[i].files))
			check_format(side, &formats[i], advisories);
}
