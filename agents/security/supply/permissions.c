/* GitHub Actions: a token that may write more than it could in the base. */
#include "agents/security/supply/check.h"
#include "base/text.h"

static const struct supply_rule widened = {
	"security/ci-permissions", 250,
	"Grant only the scopes that are used, to the one job that uses them."};

static const struct yaml_value *permissions_of(const struct yaml_value *job,
					       const struct yaml_value *workflow)
{
	const struct yaml_value *own = yaml_get(job, "permissions");
	return own ? own : yaml_get(workflow, "permissions");
}

/* Whether some job may write `scope`; for NULL, everything, as the default token may. */
static bool may_write(const struct yaml_value *workflow, const char *scope)
{
	const struct yaml_value *jobs = yaml_get(workflow, "jobs");
	yaml_each (job, jobs) {
		const struct yaml_value *granted = permissions_of(job, workflow);
		if (!granted || text_equal(granted->text, "write-all") ||
		    (scope && text_equal(yaml_text(granted, scope), "write")))
			return true;
	}
	return false;
}

/* These let a job change the code, or what is published. */
static bool is_potent(const char *scope)
{
	static const char *const scopes[] = {"contents", "actions", "packages"};
	return text_index(scope, scopes, COUNT_OF(scopes)) >= 0;
}

static void check_grant(struct side *side, const struct yaml_value *granted,
			const struct yaml_value *before, bool privileged)
{
	if (granted && text_equal(granted->text, "write-all"))
		side_note(side, &widened, privileged ? SEVERITY_HIGH : SEVERITY_MEDIUM,
			  granted->line, "write-all",
			  "`write-all` lets every step here change the code, releases and "
			  "workflows.");
	yaml_each (scope, granted) {
		if (!before || !scope->key || !text_equal(scope->text, "write") ||
		    may_write(before, scope->key))
			continue;
		side_note(side, &widened, is_potent(scope->key) ? SEVERITY_MEDIUM : SEVERITY_LOW,
			  scope->line, scope->key,
			  "The workflow's token gains write access to `%.64s`.", scope->key);
	}
}

void check_permissions(struct side *side)
{
	if (!side_is(side, WORKFLOW_FILES))
		return;
	const struct yaml_value *workflow = side_yaml(side, true);
	const struct yaml_value *old = side->base ? side->base->documents : NULL;
	const struct yaml_value *before = old && old->count ? &old->items[old->count - 1] : NULL;
	const struct yaml_value *jobs = yaml_get(workflow, "jobs");
	bool privileged = workflow_is_privileged(workflow);
	check_grant(side, yaml_get(workflow, "permissions"), before, privileged);
	yaml_each (job, jobs) {
		check_grant(side, yaml_get(job, "permissions"), before, privileged);
		const struct yaml_value *old_job =
			job->key ? yaml_get(yaml_get(before, "jobs"), job->key) : NULL;
		const struct yaml_value *had = old_job ? permissions_of(old_job, before) : NULL;
		if (had && !text_equal(had->text, "write-all") && !permissions_of(job, workflow))
			side_note(side, &widened, SEVERITY_MEDIUM, job->key_line, job->key,
				  "The job `%.64s` loses its `permissions` and gets the "
				  "repository's default "
				  "token, which may write everything.",
				  job->key);
	}
}
