/* Runs the operator's command, the job's "linter", on the changed files of the base and of the
 * head. The host subtracts what the base already had. Where the change adds a comment that silences
 * the linter, a third pass runs with that comment spoilt. */
#include <ctype.h>

#include "agents/job/job.h"
#include "agents/linter/diagnostics.h"
#include "agents/linter/marks.h"
#include "base/text.h"
#include "base/wire/command_link.h"

#define MAX_SCRIPT_BYTES (30 * KIB)
#define BATCH_BYTES (12 * KIB)
#define MAX_REPORT_BYTES (32 * MIB)
#define MAX_RULE_BYTES 60
#define ERROR_LOG "\"$HOME/.linter.log\""

struct pass {
	struct job *job;
	const json_t *linter;
	enum tree tree;
	bool added_lines_only; /* the base could not be linted */
	bool unmarked;         /* the marks that the change adds are spoilt */
	struct map marked;     /* the paths that have such marks */
	struct map found;      /* on the head, by rule, line and path */
	const struct tree_file *cached;
	char *text;
};

static int run(const struct pass *pass, const struct buf *script, bool fresh, struct buf *output,
	       json_t **result, struct error *err)
{
	const char *side = pass->tree == TREE_BASE ? "base" : "head";
	auto_json json_t *request =
		json_pack("{so ss*}", "script", json_clean_string(buf_text(script)), "checkout",
			  fresh ? side : NULL);
	if (buf_check(script, err) < 0)
		return error_wrap(err, "the command, with its files");
	return command_run(result, output, request, err);
}

/* Removes each of the side's settings files, or with TREE_TARGET writes each of the target's. */
static int add_config_steps(struct buf *script, const struct pass *pass, enum tree tree,
			    struct error *err)
{
	const struct tree_file *files = NULL;
	size_t count = 0;
	if (json_at(pass->linter, "config") &&
	    changeset_list(pass->job->set, tree, &files, &count, err) < 0)
		return -1;
	for (size_t i = 0; i < count; i++) {
		const struct tree_file *other = NULL;
		auto_free char *text = NULL;
		if (!json_matches_path(json_at(pass->linter, "config"), files[i].path))
			continue;
		if (changeset_find(pass->job->set, tree == TREE_TARGET ? pass->tree : TREE_TARGET,
				   files[i].path, &other, err) < 0)
			return -1;
		if (other && other->flags == files[i].flags &&
		    memcmp(other->id, files[i].id, OBJECT_ID_BYTES) == 0)
			continue;
		if (tree == TREE_TARGET &&
		    changeset_read(pass->job->set, &files[i], &text, err) < 0)
			return -1;
		buf_add_text(script, "file=./");
		command_add_word(script, files[i].path);
		buf_add_text(script, "; rm -rf \"$file\"\n");
		if (!text)
			continue;
		bool is_link = files[i].flags & FILE_SYMLINK;
		buf_printf(script, "mkdir -p \"${file%%/*}\"; %s ",
			   is_link ? "ln -s --" : "printf %s");
		command_add_word(script, text);
		buf_printf(script, " %s\"$file\"\n", is_link ? "" : ">");
	}
	return 0;
}

static int check_out(const struct pass *pass, struct error *err)
{
	auto_buf struct buf script = BUF_INIT(MAX_SCRIPT_BYTES), output = BUF_INIT(KIB);
	auto_json json_t *result = NULL;
	buf_add_text(&script, "set -e\n");
	if (add_config_steps(&script, pass, pass->tree, err) < 0 ||
	    add_config_steps(&script, pass, TREE_TARGET, err) < 0 ||
	    run(pass, &script, true, &output, &result, err) < 0)
		return -1;
	if (json_int(result, "status"))
		return error_set(err, ERR_INPUT, "its settings cannot be put in place: %s",
				 buf_text(&output));
	return 0;
}

/* The file on this side, if the linter is for it. */
static const struct tree_file *candidate(const struct pass *pass, const struct change *change)
{
	if (!change || !change->new_file || job_ignores(pass->job, change->path) ||
	    !json_matches_path(json_at(pass->linter, "files"), change->path))
		return NULL;
	const struct tree_file *file =
		pass->tree == TREE_BASE ? change->old_file : change->new_file;
	return file_is_text(file) ? file : NULL;
}

/* The tree has the target's version of such a file, or none. */
static bool is_config(const struct pass *pass, const struct tree_file *file)
{
	return file && json_matches_path(json_at(pass->linter, "config"), file->path);
}

static const struct tree_file *subject(const struct pass *pass, const struct change *change)
{
	const struct tree_file *file = candidate(pass, change);
	return is_config(pass, file) ? NULL : file;
}

static void list_changed_config(const struct pass *pass)
{
	auto_free char *reason =
		xformat("not linted by %s, which takes its settings from the target branch",
			json_text(pass->linter, "name"));
	for (size_t i = 0; i < pass->job->change_count; i++)
		if (is_config(pass, candidate(pass, &pass->job->changes[i])))
			job_skip(pass->job, pass->job->changes[i].path, false, reason);
}

static int read_text(struct pass *pass, const struct tree_file *file, struct error *err)
{
	if (pass->cached == file)
		return 0;
	free(STEAL(pass->text));
	pass->cached = NULL;
	if (changeset_read(pass->job->set, file, &pass->text, err) < 0)
		return -1;
	pass->cached = file;
	return 0;
}

/* The line without its white space or trailing comment, so that marking an old flaw is not new. */
static int anchor_tokens(char **out, struct pass *pass, const struct tree_file *file, uint32_t line,
			 struct error *err)
{
	if (read_text(pass, file, err) < 0)
		return -1;
	const char *next = pass->text;
	for (const char *end; line > 1 && (end = strchr(next, '\n')); line--)
		next = end + 1;
	auto_buf struct buf tokens = BUF_INIT(FINDING_MAX_ANCHOR_BYTES / 4);
	for (const char *end = code_end(next); next < end; next++)
		if (!isspace((unsigned char)*next))
			buf_add_char(&tokens, *next);
	*out = utf8_clean(buf_text(&tokens), tokens.len);
	return 0;
}

static char *rule_name(const char *agent, const char *id)
{
	char *rule = xformat("%s/%.*s", agent, MAX_RULE_BYTES, id && *id ? id : "finding");
	for (char *c = rule + strlen(agent) + 1; *c; c++)
		*c = isalnum((unsigned char)*c) ? (char)tolower(*c) : '-';
	return rule;
}

/* False for what the head showed before its marks were spoilt. */
static bool is_news(struct pass *pass, const struct finding *finding)
{
	auto_free char *key = xformat("%s %u %s", finding->rule, finding->line, finding->path);
	if (pass->unmarked)
		return map_get(&pass->marked, finding->path) && !map_get(&pass->found, key);
	if (pass->tree == TREE_HEAD)
		map_put(&pass->found, key, pass);
	return true;
}

static int report(void *context, const struct diagnostic *found, struct error *err)
{
	struct pass *pass = context;
	struct changeset *set = pass->job->set;
	if (!found->path)
		return 0;
	const struct change *change = pass->tree == TREE_BASE
					      ? changeset_change_from(set, found->path)
					      : changeset_change(set, found->path);
	const struct tree_file *file = subject(pass, change);
	if (!file)
		return 0;
	enum severity most = SEVERITY_MEDIUM;
	severity_parse(json_text_or(pass->linter, "severity", ""), &most);
	auto_finding struct finding finding = {
		.rule = rule_name(json_text(pass->linter, "name"), found->rule),
		.severity = found->level == LEVEL_ERROR     ? most
			    : found->level == LEVEL_WARNING ? MIN_OF(most, SEVERITY_MEDIUM)
							    : SEVERITY_LOW,
		.side = pass->tree == TREE_BASE ? SIDE_BASE : SIDE_HEAD,
		.path = xstrdup(file->path),
		.line = (uint32_t)MAX_OF(1, MIN_OF(found->line, file->lines)),
		.message =
			xstrdup(found->message && *found->message ? found->message
								  : "The linter gave no message."),
		.symbol = xstrdup(""),
		.waived = pass->unmarked ? MARK_COMMENT : MARK_NONE,
	};
	finding.end_line = (uint32_t)MAX_OF(finding.line, MIN_OF(found->end_line, file->lines));
	if (anchor_tokens(&finding.tokens, pass, file, finding.line, err) < 0)
		return -1;
	if (is_news(pass, &finding) &&
	    (!pass->added_lines_only || change_adds(change, finding.line, finding.end_line)))
		job_report(pass->job, &finding);
	return 0;
}

static int explain_failure(const struct pass *pass, int64_t status, struct error *err)
{
	auto_error struct error ignored = {0};
	auto_buf struct buf script = BUF_INIT(KIB), log = BUF_INIT(KIB);
	auto_json json_t *result = NULL;
	buf_add_text(&script, "tail -c 150 " ERROR_LOG " | tr '\\n' ' '");
	const char *words =
		run(pass, &script, false, &log, &result, &ignored) < 0 ? "" : buf_text(&log);
	error_record(err, ERR_INPUT, "%s, and exited with status %lld%s%s", err->message,
		     (long long)status, *words ? ": " : "", words);
	return -1;
}

/* A linter's status says little, as most fail when they find something; its report decides. */
static int lint_batch(struct pass *pass, const struct buf *arguments, struct error *err)
{
	auto_buf struct buf script = BUF_INIT(MAX_SCRIPT_BYTES),
			    output = BUF_INIT(MAX_REPORT_BYTES);
	auto_json json_t *result = NULL;
	buf_printf(&script, COMMAND_PRELUDE "exec 2>" ERROR_LOG "; set --%s\n%s", arguments->data,
		   json_text(pass->linter, "command"));
	if (run(pass, &script, false, &output, &result, err) < 0)
		return -1;
	if (diagnostics_read(&output, report, pass, err) < 0)
		return explain_failure(pass, json_int(result, "status"), err);
	return 0;
}

static int lint(struct pass *pass, struct error *err)
{
	auto_buf struct buf arguments = BUF_INIT(MAX_SCRIPT_BYTES);
	bool checked_out = pass->unmarked;
	for (size_t i = 0; i < pass->job->change_count; i++) {
		const struct tree_file *file = subject(pass, &pass->job->changes[i]);
		if (file) {
			buf_add_text(&arguments, " ./");
			command_add_word(&arguments, file->path);
		}
		if (!arguments.len ||
		    (arguments.len < BATCH_BYTES && i + 1 < pass->job->change_count))
			continue;
		if ((!checked_out && check_out(pass, err) < 0) || buf_check(&arguments, err) < 0 ||
		    lint_batch(pass, &arguments, err) < 0)
			return -1;
		checked_out = true;
		buf_truncate(&arguments, 0);
	}
	return 0;
}

static int run_edits(const struct pass *pass, struct buf *script, struct error *err)
{
	auto_buf struct buf output = BUF_INIT(KIB);
	auto_json json_t *result = NULL;
	if (script->len && run(pass, script, false, &output, &result, err) < 0)
		return -1;
	if (json_int(result, "status"))
		return error_set(err, ERR_INPUT,
				 "the comments that silence it cannot be set aside");
	buf_truncate(script, 0);
	return 0;
}

/* Overwrites each mark's first letter, which moves no line or column. */
static int spoil_marks(struct pass *pass, const struct change *change, struct buf *script,
		       struct error *err)
{
	if (read_text(pass, change->new_file, err) < 0)
		return -1;
	const json_t *marks = json_at(pass->linter, "marks");
	uint32_t number = 1;
	for (const char *line = pass->text; *line; number++) {
		for (const char *mark = mark_find(marks, line, NULL);
		     mark && change_adds(change, number, number);
		     mark = mark_find(marks, line, mark)) {
			map_put(&pass->marked, change->path, pass);
			buf_printf(script, "printf %c | dd bs=1 seek=%td conv=notrunc of=./",
				   tolower((unsigned char)*mark) == 'x' ? 'y' : 'x',
				   mark - pass->text);
			command_add_word(script, change->path);
			buf_add_text(script, " 2>/dev/null || exit\n");
			if (script->len >= BATCH_BYTES && run_edits(pass, script, err) < 0)
				return -1;
		}
		line = strchrnul(line, '\n');
		line += *line == '\n';
	}
	return 0;
}

static int lint_unmarked(struct pass *pass, struct error *err)
{
	auto_buf struct buf script = BUF_INIT(MAX_SCRIPT_BYTES);
	if (changeset_info(pass->job->set)->empty_base)
		return 0;
	for (size_t i = 0; i < pass->job->change_count; i++) {
		const struct change *change = &pass->job->changes[i];
		if (subject(pass, change) && spoil_marks(pass, change, &script, err) < 0)
			return -1;
	}
	if (!pass->marked.entries.len)
		return 0;
	/* All the files again, as a linter may read one in the light of another. */
	pass->unmarked = true;
	return run_edits(pass, &script, err) < 0 ? -1 : lint(pass, err);
}

static int review(struct job *job, struct error *err)
{
	auto_error struct error on_base = {0};
	struct pass pass = {
		.job = job, .linter = json_at(job->request, "linter"), .tree = TREE_BASE};
	pass.added_lines_only = lint(&pass, &on_base) < 0;
	pass.tree = TREE_HEAD;
	list_changed_config(&pass);
	int result = lint(&pass, err) < 0 ? -1 : lint_unmarked(&pass, err);
	free(pass.text);
	map_release(&pass.marked);
	map_release(&pass.found);
	return result;
}

const struct agent agent_linter = {.name = "linter", .review = review};
