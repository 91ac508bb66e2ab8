/* What the supervisor saw the change do, and not the base. */
#include <ctype.h>

#include "agents/behavior/checks.h"
#include "base/text.h"

#define MAX_REPORTED_WRITES 5
#define CWE_EMBEDDED_MALICIOUS_CODE 506

/* Names of logs and temporary files differ in each run, by a time, a process id or chance. */
static char *without_numbers(const char *path)
{
	char *steady = xstrdup(path), *end = steady;
	while (*path) {
		size_t len = 0;
		while (isalnum((unsigned char)path[len]))
			len++;
		bool varies = strcspn(path, "0123456789") < len;
		len = MAX_OF(len, 1);
		end = varies ? stpcpy(end, "#") : mempcpy(end, path, len);
		path += len;
	}
	*end = '\0';
	return steady;
}

/* What the line that caused it may hold. Code seldom joins a host to its port. */
static char *clue_for(enum sighting kind, const char *thing)
{
	if (kind != SEEN_NAME)
		return xstrdup(path_name(thing));
	thing += *thing == '[';
	return xmemdup(thing, strcspn(thing, strchr(thing, ']') ? "]" : ":"));
}

static const char *contrast_with(const json_t *base)
{
	if (json_flag(base, "tested"))
		return ", which the base does not";
	return json_at(base, "seen") ? ", which the base had not done when it failed" : "";
}

static int report_sighting(const struct comparison *sides, enum sighting kind, const char *thing,
			   const json_t *seen, struct error *err)
{
	const char *script = json_text(seen, "script");
	bool allowed = json_flag(seen, "allowed");
	auto_free char *steady = without_numbers(thing), *clue = clue_for(kind, thing);
	auto_finding struct finding finding = {0};
	if (kind == SEEN_NAME) {
		finding = comparison_draft(
			sides, "new-destination", allowed ? SEVERITY_LOW : SEVERITY_MEDIUM, thing,
			xformat("With this change, `%.100s` tries to reach `%s`, which the "
				"base does not. It was %s.",
				script, thing, allowed ? "allowed" : "refused"));
	} else if (kind == SEEN_DECOY) {
		finding = comparison_draft(
			sides, "credential-read", SEVERITY_CRITICAL, thing,
			xformat("With this change, `%.100s` opens `%s`%s. "
				"Here it was a decoy; on a developer's machine it is a credential.",
				script, thing, contrast_with(sides->base)));
		finding.cwe = CWE_EMBEDDED_MALICIOUS_CODE;
	} else {
		finding = comparison_draft(
			sides, "outside-write", kind == SEEN_LEFT ? SEVERITY_LOW : SEVERITY_MEDIUM,
			steady,
			xformat("With this change, `%.100s` writes `%s`, outside the work "
				"tree, which the base does not.",
				script, thing));
	}
	return comparison_report(sides, &finding, clue, script, json_text(seen, "excerpt"), err);
}

static bool is_among_paths(json_t *paths, const char *path)
{
	auto_free char *wanted = without_numbers(path);
	const char *other;
	json_t *seen;
	json_object_foreach (paths, other, seen) {
		auto_free char *steady = without_numbers(other);
		if (text_equal(steady, wanted))
			return true;
	}
	return false;
}

/* A folder says less than what was written in it. */
static bool holds_another(json_t *paths, const char *folder)
{
	const char *other;
	json_t *seen;
	json_object_foreach (paths, other, seen)
		if (text_starts_with(other, folder) && other[strlen(folder)] == '/')
			return true;
	return false;
}

int sightings_compare(const struct comparison *sides, enum sighting kind, struct error *err)
{
	json_t *usual = json_array_get(json_at(sides->base, "seen"), kind),
	       *all = sides->head->seen[kind], *seen;
	bool is_write = kind == SEEN_WRITE || kind == SEEN_LEFT;
	auto_json json_t *reported = json_object();
	const char *thing;
	json_object_foreach (all, thing, seen) {
		if (is_write ? json_object_size(reported) == MAX_REPORTED_WRITES ||
				       is_among_paths(usual, thing) ||
				       is_among_paths(reported, thing) || holds_another(all, thing)
			     : json_object_get(usual, thing) != NULL)
			continue;
		json_object_set(reported, thing, seen);
		if (report_sighting(sides, kind, thing, seen, err) < 0)
			return -1;
	}
	return 0;
}
