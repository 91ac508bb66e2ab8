#include "schema/catalogue.h"

#include <pthread.h>

#include "base/embed.h"
#include "base/log.h"
#include "base/text.h"

#define FOLDER "schema/catalogue/"
#define EXTENSION ".yml"
#define EXAMPLES_START "\nfails:"
#define MAX_SLIPS 3

extern const struct embedded_file catalogue_files[];

struct rule_slot {
	const struct embedded_file *file;
	struct rule_entry entry; /* only its name until first use */
};

static struct {
	struct arena arena;
	parsed_file_finder *find_parsed;
	VEC(struct agent_entry) agents;
	VEC(struct rule_slot) rules;
	VEC(const char *) rule_names;
} catalogue;
static pthread_once_t listed = PTHREAD_ONCE_INIT;
static pthread_mutex_t parsing = PTHREAD_MUTEX_INITIALIZER;

/* The files are compiled in, so a bad one is a bug. */
static const struct yaml_value *parse(const struct embedded_file *file, size_t len)
{
	auto_error struct error err = {0};
	const struct yaml_value *yaml =
		catalogue.find_parsed ? catalogue.find_parsed(&catalogue.arena, file->path) : NULL;
	if (!yaml &&
	    yaml_tree_parse(&yaml, &catalogue.arena, file->path, file->data, len, &err) < 0) {
		log_error("%s", err.message);
		abort();
	}
	return yaml;
}

static bool flag(const struct yaml_value *yaml, const char *key)
{
	return text_equal(yaml_text(yaml, key), "true");
}

static struct agent_entry read_agent(const char *name, const struct embedded_file *file)
{
	const struct yaml_value *yaml = parse(file, file->size);
	return (struct agent_entry){
		.name = name,
		.title = yaml_text(yaml, "title"),
		.own_rules = yaml_text(yaml, "own_rules"),
		.finds_vulnerabilities = flag(yaml, "finds_vulnerabilities"),
		.takes_advisories = flag(yaml, "takes_advisories"),
		.indexes_target = flag(yaml, "indexes_target"),
		.runs_tests = flag(yaml, "runs_tests"),
		.consults_model = flag(yaml, "consults_model"),
		.consults_model_when_named = flag(yaml, "consults_model_when_named"),
		.answers_questions = flag(yaml, "answers_questions"),
	};
}

static void read_rule(struct rule_entry *rule, const struct embedded_file *file)
{
	const char *examples = strstr(file->data, EXAMPLES_START);
	rule->examples = examples ? examples + 1 : file->data + file->size;
	rule->yaml = parse(file, (size_t)(rule->examples - file->data));
	rule->title = yaml_text(rule->yaml, "title");
	rule->finds = yaml_text(rule->yaml, "finds");
	rule->why = yaml_text(rule->yaml, "why");
	rule->fix = yaml_text(rule->yaml, "fix");
	rule->varies = yaml_text(rule->yaml, "varies");
	rule->notes = yaml_text(rule->yaml, "notes");
	severity_parse(yaml_text(rule->yaml, "severity"), &rule->severity);
	const char *cwe = yaml_text(rule->yaml, "cwe");
	rule->cwe = cwe ? (uint32_t)strtoul(cwe, NULL, 10) : 0;
}

static void list_entries(void)
{
	for (const struct embedded_file *file = catalogue_files; file->path; file++) {
		const char *stem = file->path + strlen(FOLDER);
		const char *name =
			arena_copy(&catalogue.arena, stem, strlen(stem) - strlen(EXTENSION));
		if (strchr(name, '/')) {
			vec_push(&catalogue.rules, (struct rule_slot){file, {.name = name}});
			vec_push(&catalogue.rule_names, name);
		} else {
			vec_push(&catalogue.agents, read_agent(name, file));
		}
	}
	vec_push(&catalogue.agents, (struct agent_entry){0});
	vec_push(&catalogue.rule_names, NULL);
}

void catalogue_use_parsed(parsed_file_finder *find)
{
	catalogue.find_parsed = find;
}

const struct agent_entry *catalogue_agents(void)
{
	pthread_once(&listed, list_entries);
	return catalogue.agents.items;
}

const struct agent_entry *catalogue_agent(const char *name)
{
	const struct agent_entry *agent = catalogue_agents();
	while (agent->name && !text_equal(agent->name, name))
		agent++;
	return agent;
}

const struct agent_entry *catalogue_agent_of(const char *rule)
{
	auto_free char *agent = xmemdup(rule, strcspn(rule, "/"));
	return catalogue_agent(agent);
}

const struct agent_entry *catalogue_answering_agent(void)
{
	const struct agent_entry *agent = catalogue_agents();
	while (agent->name && !agent->answers_questions)
		agent++;
	return agent;
}

const struct agent_entry *catalogue_security_agent(void)
{
	const struct agent_entry *agent = catalogue_agents();
	while (agent->name && !agent->finds_vulnerabilities)
		agent++;
	return agent;
}

const char *const *catalogue_rule_names(void)
{
	pthread_once(&listed, list_entries);
	return catalogue.rule_names.items;
}

const struct rule_entry *catalogue_rule(const char *name)
{
	pthread_once(&listed, list_entries);
	vec_each (slot, &catalogue.rules) {
		if (!text_equal(slot->entry.name, name))
			continue;
		pthread_mutex_lock(&parsing);
		if (!slot->entry.yaml)
			read_rule(&slot->entry, slot->file);
		pthread_mutex_unlock(&parsing);
		return &slot->entry;
	}
	return NULL;
}

char *catalogue_explain(const struct rule_entry *rule)
{
	auto_free char *cwe = rule->cwe ? xformat("CWE-%u\n", rule->cwe) : xstrdup("");
	return xformat("%s: %s\nSeverity: %s%s%s\n%s\nFinds: %s\nWhy: %s\nFix: %s\n\n%s%s"
		       "A change that draws it, and one that does not:\n\n%s",
		       rule->name, rule->title, severity_name(rule->severity),
		       rule->varies ? ". " : "", rule->varies ? rule->varies : "", cwe, rule->finds,
		       rule->why, rule->fix, rule->notes ? rule->notes : "",
		       rule->notes ? "\n" : "", rule->examples);
}

const char *catalogue_nearest_rule(const char *name)
{
	const char *nearest = NULL;
	size_t fewest = MAX_SLIPS + 1;
	for (const char *const *rule = catalogue_rule_names(); *rule; rule++) {
		/* The agent may be left out or be the wrong one, which counts as one slip. */
		size_t slips = text_distance(name, *rule);
		size_t in_last_part = text_distance(path_name(name), path_name(*rule));
		if (in_last_part <= strlen(path_name(*rule)) / 4)
			slips = MIN_OF(slips, in_last_part + 1);
		if (slips < fewest) {
			fewest = slips;
			nearest = *rule;
		}
	}
	return nearest;
}
