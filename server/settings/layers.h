/* A repository's settings come in layers: the built-in defaults, the operator's `defaults`, each
 * matching entry of the operator's `repositories`, then the repository's own file. Maps merge key
 * by key, `paths` accumulates, and any other list replaces. The caller owns each new object. */
#pragma once
#include "base/wire/finding.h"
#include "server/settings/settings.h"

#define REPOSITORY_SETTINGS_MAX_BYTES (256 * KIB)

/* The operator's layers. `repository` is "OWNER/NAME" and may be NULL, as may `forge`. */
json_t *layers_for_repository(const struct settings *settings, const char *forge,
			      const char *repository);

/* Checks a repository's file, and gives just what it sets. Errors start with "NAME:LINE: ". With
 * `problems`, a wrong key is left out and its error appended there; if it concerned the gate, that
 * is switched on. */
MUST_CHECK int layers_parse(json_t **out, strings *problems, const char *name, const char *text,
			    size_t len, struct error *err);

/* `own` (which may be NULL) on top of the operator's layers, but for the operator's `locked` keys.
 * Appends to `refused`, unless it is NULL, each locked key that `own` tried to change. */
json_t *layers_merge(const struct settings *settings, const json_t *operator_layers,
		     const json_t *own, strings *refused);

/* A layer that does nothing but switch the gate on. */
json_t *layers_gate_on(void);

/* Whether any layer gives `key` its value, so that it is not the built-in default. */
bool layers_set_key(const struct settings *settings, const char *forge, const char *repository,
		    const json_t *own, const char *key);

struct rule_setting {
	bool off, summary_only;
	bool locked; /* by the operator, so no comment in the code can silence it */
	enum severity severity;
};

/* How a finding is treated, by the `rules` and `paths` of every layer. */
struct rule_setting layers_rule(const struct settings *settings, const json_t *operator_layers,
				const json_t *own, const struct finding *finding);
