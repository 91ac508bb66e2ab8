/* The built-in agents and their rules, from schema/catalogue/. Each entry is read on first use, by
 * any thread, and lasts as long as the process. */
#pragma once
#include "base/wire/finding.h"
#include "base/yaml_tree.h"

/* What the host must know about an agent. */
struct agent_entry {
	const char *name, *title;
	const char *own_rules; /* the folder in which a repository adds rules, or NULL */
	bool finds_vulnerabilities;
	bool takes_advisories;
	bool indexes_target; /* see base/pack/agent_index.h */
	/* It runs the change's code in a toolchain image. So it is slow, quotes logs, and its
	 * findings are about a whole project. */
	bool runs_tests;
	/* Unless model.agents says otherwise. The second holds only where a setting or a flag names
	 * the agent, so that no operator pays more for its being a default. */
	bool consults_model, consults_model_when_named;
	bool answers_questions;
};

struct rule_entry {
	const char *name; /* "AGENT/RULE" */
	const char *title, *finds, *why, *fix;
	const char *varies; /* when the severity differs, or NULL */
	const char *notes;  /* its exact bounds, as lines of Markdown, or NULL */
	enum severity severity;
	uint32_t cwe;                  /* or 0 */
	const struct yaml_value *yaml; /* all but the examples, for keys of the agent's own */
	const char *examples;          /* as YAML */
};

/* For a program that has the files parsed already. It comes before any other call. */
typedef const struct yaml_value *parsed_file_finder(struct arena *arena, const char *path);
void catalogue_use_parsed(parsed_file_finder *find);

/* Sorted, and ended by a NULL name. */
const struct agent_entry *catalogue_agents(void);
/* For any other name, such as a linter's, an entry in which nothing is set. */
const struct agent_entry *catalogue_agent(const char *name);
/* The same for the agent that a rule's name starts with. */
const struct agent_entry *catalogue_agent_of(const char *rule);
/* The agent that finds vulnerabilities, and takes the rules that a repository adds. */
const struct agent_entry *catalogue_security_agent(void);
/* The agent as which the model answers a question. */
const struct agent_entry *catalogue_answering_agent(void);

/* Sorted, and ended by NULL. */
const char *const *catalogue_rule_names(void);
/* NULL for a rule that is not built in. */
const struct rule_entry *catalogue_rule(const char *name);
/* All that is known of a rule, as plain text for a person. The caller frees it. */
char *catalogue_explain(const struct rule_entry *rule);
/* The built-in rule that `name` most likely misspells, or NULL when none is near. */
const char *catalogue_nearest_rule(const char *name);
