/* GitHub Actions: an outsider's text in a script, and an outsider's code beside the secrets. */
#include <ctype.h>
#include <strings.h>

#include "agents/security/supply/check.h"
#include "base/text.h"

#define MAX_EXPRESSION_BYTES 2000
#define MAX_NESTING 32

static const struct supply_rule injection = {
	"security/ci-injection", 94,
	"Pass the value through `env:`, and use that variable in the script, quoted."};
static const struct supply_rule untrusted_checkout = {
	"security/untrusted-checkout", 829,
	"Build pull requests under `pull_request`, and hand the results to a privileged workflow "
	"as "
	"artifacts."};

/* Contexts that are free text chosen by whoever opens an issue or a pull request. */
static const char *const outsider_text[] = {"github.head_ref",
					    "github.event.*.title",
					    "github.event.*.body",
					    "github.event.*.head.ref",
					    "github.event.*.head.label",
					    "github.event.*.head.repo.default_branch",
					    "github.event.*.head.repo.description",
					    "github.event.*.head.repo.homepage",
					    "github.event.*.head_repository.description",
					    "github.event.*.head_branch",
					    "github.event.*.display_title",
					    "github.event.*commit*.message",
					    "github.event.*.author.name",
					    "github.event.*.author.email",
					    "github.event.*.committer.name",
					    "github.event.*.committer.email",
					    "github.event.pages.*.page_name",
					    "github.event.changes.*.from",
					    NULL};
/* Whole objects that hold such text, and print it under toJSON. */
static const char *const outsider_objects[] = {"github",
					       "github.event",
					       "github.event.issue",
					       "github.event.pull_request",
					       "github.event.comment",
					       "github.event.review",
					       "github.event.discussion",
					       NULL};
static const char *const outsider_revisions[] = {"pull_request.head.sha",
						 "pull_request.head.ref",
						 "pull_request.merge_commit_sha",
						 "github.head_ref",
						 "workflow_run.head_sha",
						 "workflow_run.head_branch",
						 "refs/pull/",
						 NULL};

/* The `env` maps in force, innermost first. */
struct scope {
	struct side *side;
	const struct yaml_value *env[3];
	bool privileged;
};

static bool has_trigger(const struct yaml_value *workflow, const char *name)
{
	const struct yaml_value *on = yaml_get(workflow, "on");
	yaml_each (trigger, on)
		if (text_equal(trigger->key ? trigger->key : trigger->text, name))
			return true;
	return on && text_equal(on->text, name);
}

bool workflow_is_privileged(const struct yaml_value *workflow)
{
	static const char *const triggers[] = {
		"pull_request_target", "issues",       "issue_comment", "discussion",
		"discussion_comment",  "workflow_run", "gollum"};
	for (size_t i = 0; i < COUNT_OF(triggers); i++)
		if (has_trigger(workflow, triggers[i]))
			return true;
	return false;
}

static bool matches_any(const char *text, const char *const *patterns)
{
	for (; *patterns; patterns++)
		if (glob_matches(*patterns, text))
			return true;
	return false;
}

static const char *env_value(const struct scope *scope, const char *name)
{
	for (size_t i = 0; i < COUNT_OF(scope->env); i++)
		yaml_each (variable, scope->env[i])
			if (variable->key && strcasecmp(variable->key, name) == 0)
				return variable->text;
	return NULL;
}

/* Reads a name such as `github.event['issue'].title`, in lower case and with dots only. */
static const char *read_reference(struct buf *name, const char *at, const char *end)
{
	for (bool in_brackets = false; at < end; at++) {
		if (*at == '[' || (*at == ']' && in_brackets))
			in_brackets = *at == '[';
		else if (!isalnum((unsigned char)*at) &&
			 !strchr(in_brackets ? "_-*' " : "_-*.", *at))
			break;
		if (!strchr("]' ", *at))
			buf_add_char(name, *at == '[' ? '.' : (char)tolower((unsigned char)*at));
	}
	return at;
}

static bool text_is_tainted(const struct scope *scope, const char *text);

static bool reference_is_tainted(const struct scope *scope, const char *name, bool in_json)
{
	/* A variable cannot refer to its neighbours, so one step is enough. */
	if (text_starts_with(name, "env."))
		return text_is_tainted(&(struct scope){0}, env_value(scope, name + strlen("env.")));
	if (text_starts_with(name, "github.event.inputs.") || strstr(name, ".milestone."))
		return false;
	return matches_any(name, outsider_text) || (in_json && matches_any(name, outsider_objects));
}

/* Whether an outsider's text can be the expression's value, rather than only be tested in it. */
static bool expression_is_tainted(const struct scope *scope, const char *at, const char *end)
{
	static const char *const tests[] = {"contains", "startswith", "endswith", "hashfiles",
					    NULL};
	int depth = 0, test_depth = MAX_NESTING;
	bool in_json = false;
	char before = '\0';
	while (at < end) {
		if (*at == '\'') {
			const char *close = memchr(at + 1, '\'', (size_t)(end - at - 1));
			at = close ? close + 1 : end;
			before = '\'';
		} else if (isalpha((unsigned char)*at)) {
			auto_buf struct buf name = BUF_INIT(MAX_EXPRESSION_BYTES);
			at = read_reference(&name, at, end);
			const char *after = at + strspn(at, " \t\r\n");
			if (*after == '(' && matches_any(buf_text(&name), tests))
				test_depth = MIN_OF(test_depth, depth);
			in_json |= text_equal(name.data, "tojson");
			bool tested = test_depth < MAX_NESTING ||
				      (before && strchr("=!<>", before)) || strchr("=!<>&", *after);
			if (!tested && reference_is_tainted(scope, buf_text(&name), in_json))
				return true;
			before = 'a';
		} else {
			depth += (*at == '(') - (*at == ')');
			test_depth = *at == ')' && depth <= test_depth ? MAX_NESTING : test_depth;
			before = isspace((unsigned char)*at) ? before : *at;
			at++;
		}
	}
	return false;
}

/* The next `${{ … }}` from `text` on that yields an outsider's text, and its end. */
static const char *next_tainted(const struct scope *scope, const char *text, const char **end)
{
	for (const char *at = text ? strstr(text, "${{") : NULL; at; at = strstr(*end, "${{")) {
		bool quoted = false;
		const char *close = at + strlen("${{");
		for (; *close && (quoted || close[0] != '}' || close[1] != '}'); close++)
			quoted ^= *close == '\'';
		if (!*close)
			return NULL;
		*end = close + strlen("}}");
		if (expression_is_tainted(scope, at + strlen("${{"), close))
			return at;
	}
	return NULL;
}

static bool text_is_tainted(const struct scope *scope, const char *text)
{
	const char *end = NULL;
	return next_tainted(scope, text, &end);
}

static char *without_blanks(struct arena *arena, const char *text)
{
	char *copy = arena_alloc(arena, strlen(text) + 1);
	for (char *out = copy; *text; text++)
		if (!isspace((unsigned char)*text))
			*out++ = *text;
	return copy;
}

static void check_script(const struct scope *scope, const struct yaml_value *script)
{
	struct side *side = scope->side;
	const char *end = NULL, *previous = script ? script->text : NULL;
	uint32_t line = script ? script->line : 0;
	for (const char *at = next_tainted(scope, previous, &end); at && !side_is_full(side);
	     at = next_tainted(scope, end, &end)) {
		char *expression = arena_copy(&side->arena, at, (size_t)(end - at));
		bool is_first = previous == script->text;
		if (!is_first && !memchr(previous, '\n', (size_t)(at - previous)))
			continue;
		line = side_line_of(side, line + !is_first, expression);
		previous = end;
		side_note(side, &injection, scope->privileged ? SEVERITY_HIGH : SEVERITY_MEDIUM,
			  line, without_blanks(&side->arena, expression),
			  "`%.200s` is pasted into this script before it runs, so whoever wrote "
			  "that text "
			  "can run commands%s.",
			  expression,
			  scope->privileged ? " with the repository's token and secrets" : "");
	}
}

static bool uses(const struct yaml_value *step, const char *prefix)
{
	const char *action = yaml_text(step, "uses");
	return action && strncasecmp(action, prefix, strlen(prefix)) == 0;
}

static bool names_outsider_revision(const struct scope *scope, const char *text)
{
	for (const char *const *revision = outsider_revisions; text && *revision; revision++)
		if (strcasestr(text, *revision))
			return true;
	const char *variable = text && scope ? strstr(text, "env.") : NULL;
	if (!variable)
		return false;
	auto_buf struct buf name = BUF_INIT(MAX_EXPRESSION_BYTES);
	read_reference(&name, variable + strlen("env."), text + strlen(text));
	return names_outsider_revision(NULL, env_value(scope, buf_text(&name)));
}

/* The value by which a step puts an outsider's code in the workspace, or NULL. */
static const struct yaml_value *find_checkout(const struct scope *scope,
					      const struct yaml_value *step)
{
	const struct yaml_value *ref = yaml_get(yaml_get(step, "with"), "ref");
	if (uses(step, "actions/checkout@") && ref && names_outsider_revision(scope, ref->text))
		return ref;
	const char *run = yaml_text(step, "run");
	if (run && (strstr(run, "gh pr checkout") ||
		    ((strstr(run, "git checkout") || strstr(run, "git switch")) &&
		     names_outsider_revision(scope, run))))
		return yaml_get(step, "run");
	return NULL;
}

/* A person's approval or label, or a test of where the code comes from. */
static bool is_gated(const struct yaml_value *job, const struct yaml_value *workflow)
{
	static const char *const gates[] = {"*head.repo*",
					    "*head_repository*",
					    "*label*",
					    "*.merged*",
					    "*author_association*",
					    "*.login*",
					    "*github.actor*",
					    "*workflow_run.event*",
					    "*needs.*",
					    NULL};
	const char *condition = yaml_text(job, "if");
	/* After a push, a workflow_run's head is the repository's own. */
	bool follows_branches =
		yaml_get(yaml_get(yaml_get(workflow, "on"), "workflow_run"), "branches");
	return yaml_get(job, "environment") || follows_branches ||
	       (condition && matches_any(condition, gates));
}

/* Returns whether the step is such a checkout. */
static bool check_checkout(const struct scope *scope, const struct yaml_value *steps,
			   const struct yaml_value *step, bool gated)
{
	const struct yaml_value *checkout = scope->privileged ? find_checkout(scope, step) : NULL;
	if (!checkout)
		return false;
	const struct yaml_value *runner = NULL;
	for (const struct yaml_value *later = step + 1;
	     later < steps->items + steps->count && !runner; later++)
		runner = yaml_get(later, "run") || uses(later, "./") || uses(later, "docker/build")
				 ? later
				 : NULL;
	enum severity severity = runner && !gated ? SEVERITY_CRITICAL : SEVERITY_LOW;
	struct finding *finding =
		side_note(scope->side, &untrusted_checkout, severity, checkout->line, "checkout",
			  "This checks out a pull request's code in a workflow that has the "
			  "repository's token and "
			  "secrets%s.",
			  !runner ? "; make sure that no later step runs it"
			  : gated ? "; only the job's condition or environment keeps outsiders "
				    "from running it"
				  : ", and a later step runs commands there");
	if (runner)
		finding_add_evidence(finding, scope->side->path, runner->line,
				     "runs with that code in place");
	return true;
}

static void check_steps(struct scope scope, const struct yaml_value *steps, bool gated)
{
	bool checked_out = false;
	yaml_each (step, steps) {
		scope.env[0] = yaml_get(step, "env");
		const struct yaml_value *inputs = yaml_get(step, "with");
		check_script(&scope, yaml_get(step, "run"));
		if (uses(step, "actions/github-script@") || uses(step, "appleboy/ssh-action@"))
			check_script(&scope, yaml_get(inputs, "script"));
		if (uses(step, "azure/"))
			check_script(&scope, yaml_get(inputs, "inlineScript"));
		checked_out = checked_out || check_checkout(&scope, steps, step, gated);
	}
}

void check_actions(struct side *side)
{
	bool is_workflow = side_is(side, WORKFLOW_FILES);
	if (!is_workflow && !side_is(side, ACTION_FILES))
		return;
	const struct yaml_value *root = side_yaml(side, is_workflow);
	struct scope scope = {side, {[2] = yaml_get(root, "env")}, workflow_is_privileged(root)};
	check_steps(scope, yaml_get(yaml_get(root, "runs"), "steps"), false);
	const struct yaml_value *jobs = yaml_get(root, "jobs");
	yaml_each (job, jobs) {
		scope.env[1] = yaml_get(job, "env");
		check_steps(scope, yaml_get(job, "steps"), is_gated(job, root));
	}
}
