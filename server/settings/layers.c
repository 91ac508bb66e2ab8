#include "server/settings/layers.h"

#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "schema/catalogue.h"
#include "server/settings/checker.h"
#include "server/settings/settings.h"

#define RULES_PREFIX "rules."

static bool is_locked(const json_t *locked, const char *key)
{
	for (size_t i = 0; i < json_array_size(locked); i++) {
		const char *lock = json_string_value(json_array_get(locked, i));
		if (glob_matches(lock, key) ||
		    (text_starts_with(key, lock) && key[strlen(lock)] == '.'))
			return true;
	}
	return false;
}

struct overlay {
	const json_t *locked;
	strings *refused;
};

static void apply(json_t *below, const json_t *layer, const char *prefix,
		  const struct overlay *overlay)
{
	const char *key;
	json_t *value;
	json_object_foreach ((json_t *)layer, key, value) {
		auto_free char *name = xformat("%s%s", prefix, key);
		json_t *existing = json_object_get(below, key);
		if (json_is_object(value) && json_is_object(existing)) {
			auto_free char *inner = xformat("%s.", name);
			apply(existing, value, inner, overlay);
		} else if (is_locked(overlay->locked, name)) {
			if (overlay->refused && !json_equal(existing, value))
				strings_add(overlay->refused, name);
		} else if (text_equal(name, "paths") && existing) {
			auto_json json_t *copy = json_deep_copy(value);
			json_array_extend(existing, copy);
		} else {
			json_object_del(below, key); /* the later of two rule patterns wins */
			json_object_set_new(below, key, json_deep_copy(value));
		}
	}
}

static char *lower_case(const char *text)
{
	char *copy = xstrdup(text);
	for (char *at = copy; *at; at++)
		*at = (char)tolower((unsigned char)*at);
	return copy;
}

/* A pattern is "OWNER/NAME", or "FORGE:OWNER/NAME". Forges ignore letter case in names. */
static bool names_repository(const char *pattern, const char *forge, const char *repository)
{
	auto_free char *name = strchr(pattern, ':')
				       ? xformat("%s:%s", forge ? forge : "", repository)
				       : xstrdup(repository);
	auto_free char *lower_pattern = lower_case(pattern);
	auto_free char *lower_name = lower_case(name);
	return glob_matches(lower_pattern, lower_name);
}

json_t *layers_for_repository(const struct settings *settings, const char *forge,
			      const char *repository)
{
	const struct overlay freely = {0};
	auto_json json_t *schema = repository_schema();
	json_t *merged = json_object();
	checker_fill_defaults(&(struct checker){0}, schema, merged);
	apply(merged, settings->defaults.json, "", &freely);
	const char *pattern;
	json_t *layer;
	json_object_foreach (settings->repositories, pattern, layer)
		if (repository && names_repository(pattern, forge, repository))
			apply(merged, layer, "", &freely);
	checker_fill_defaults(&(struct checker){0}, schema, merged);
	return merged;
}

bool layers_set_key(const struct settings *settings, const char *forge, const char *repository,
		    const json_t *own, const char *key)
{
	const char *pattern;
	json_t *layer;
	json_object_foreach (settings->repositories, pattern, layer)
		if (repository && json_at(layer, key) &&
		    names_repository(pattern, forge, repository))
			return true;
	return json_at(settings->defaults.json, key) ||
	       (json_at(own, key) && !is_locked(settings->locked, key));
}

/* A mistake in `gate`, or in that word itself, must not leave a gate open that was meant. */
static bool gate_is_in_doubt(const json_t *own, const json_t *schema,
			     const struct yaml_value *document)
{
	for (size_t i = 0; i < document->count; i++) {
		const struct yaml_value *entry = &document->items[i];
		auto_free char *key = lower_case(entry->key);
		auto_error struct error mistake = {0};
		auto_json json_t *strictly = NULL;
		if (text_equal(entry->key, "gate")
			    ? checker_convert(&strictly, &(struct checker){.file = ""},
					      json_at(schema, "properties.gate"), entry,
					      &mistake) < 0
			    : text_starts_with(key, "gat") ||
				      (strlen(key) < 2 * strlen("gate") &&
				       text_distance(key, "gate") <= 1) ||
				      text_equal(key, "enabled"))
			return !json_at(own, "gate.enabled");
	}
	return false;
}

json_t *layers_gate_on(void)
{
	return json_pack("{s{sb}}", "gate", "enabled", true);
}

int layers_parse(json_t **out, strings *problems, const char *name, const char *text, size_t len,
		 struct error *err)
{
	if (len > REPOSITORY_SETTINGS_MAX_BYTES)
		return error_set(err, ERR_INPUT, "%s:1: larger than %zu KiB", name,
				 REPOSITORY_SETTINGS_MAX_BYTES / KIB);
	auto_arena struct arena arena = {0};
	auto_json json_t *schema = repository_schema();
	const struct yaml_value *document = NULL;
	if (yaml_tree_parse(&document, &arena, name, text, len, err) < 0)
		return -1;
	if (checker_convert(out, &(struct checker){.file = name, .problems = problems}, schema,
			    document, err) < 0)
		return -1;
	if (gate_is_in_doubt(*out, schema, document)) {
		auto_json json_t *gate = layers_gate_on();
		json_object_update_recursive(*out, gate);
	}
	return 0;
}

json_t *layers_merge(const struct settings *settings, const json_t *operator_layers,
		     const json_t *own, strings *refused)
{
	auto_json json_t *schema = repository_schema();
	json_t *merged = json_deep_copy(operator_layers);
	apply(merged, own, "", &(struct overlay){settings->locked, refused});
	checker_fill_defaults(&(struct checker){0}, schema, merged);
	return merged;
}

static void apply_rule_word(struct rule_setting *setting, const char *word)
{
	setting->off = text_equal(word, "off");
	if (!severity_parse(word, &setting->severity))
		setting->summary_only = text_equal(word, "summary");
}

/* Patterns first, so that a rule's own name has the last word. */
static void apply_rules(struct rule_setting *setting, const json_t *rules, const char *rule)
{
	const char *pattern;
	json_t *word;
	json_object_foreach ((json_t *)rules, pattern, word)
		if (!text_equal(pattern, rule) &&
		    (glob_matches(pattern, rule) || text_equal(pattern, "*")))
			apply_rule_word(setting, json_string_value(word));
	word = json_object_get(rules, rule);
	if (word)
		apply_rule_word(setting, json_string_value(word));
}

static void apply_paths(struct rule_setting *setting, const json_t *paths,
			const struct finding *finding)
{
	/* These are about a whole project, and the change decides which file they land on. */
	if (catalogue_agent_of(finding->rule)->runs_tests)
		return;
	for (size_t i = 0; i < json_array_size(paths); i++) {
		const json_t *entry = json_array_get(paths, i);
		if (json_matches_path(json_at(entry, "match"), finding->path))
			apply_rules(setting, json_at(entry, "rules"), finding->rule);
	}
}

struct rule_setting layers_rule(const struct settings *settings, const json_t *operator_layers,
				const json_t *own, const struct finding *finding)
{
	const json_t *locked = settings->locked;
	auto_free char *key = xformat(RULES_PREFIX "%s", finding->rule);
	struct rule_setting setting = {.severity = finding->severity,
				       .locked = is_locked(locked, key)};
	apply_rules(&setting, json_at(operator_layers, "rules"), finding->rule);
	apply_paths(&setting, json_at(operator_layers, "paths"), finding);
	if (setting.locked)
		return setting;
	apply_rules(&setting, json_at(own, "rules"), finding->rule);
	if (!is_locked(locked, "paths"))
		apply_paths(&setting, json_at(own, "paths"), finding);
	return setting;
}
