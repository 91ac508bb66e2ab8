#include "agents/behavior/script.h"

#include <ctype.h>

#include "agents/ecosystem/recipe.h"
#include "agents/job/pattern.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/wire/command_link.h"

#define MAX_SCRIPT_BYTES (48 * KIB)
#define EXCERPT_BYTES 440
#define TITLE_BYTES 100
#define TRANSCRIBED_BYTES (6 * KIB)
#define USUAL_TIMEOUT_SECONDS 300
#define EMULATION_SLOWS 4

/* What tools print after the news: advice, and tables of coverage. */
#define EPILOGUE                                                             \
	"^(?:\\[ERROR\\] -> \\[Help|\\* Try:|npm (?:ERR!|error) A complete " \
	"log|-{5,}\\|-{5}|[-=]{5,} (?:tests )?coverage)"

/* The pack has no history and no tags. So high a version satisfies whatever needs the project. */
#define MAKE_REPOSITORY                                                                            \
	"{ git init -q && git config user.name build && git config user.email build@localhost && " \
	"git add -A && git commit -qm build && git tag v999.0.0 -m build; } >/dev/null 2>&1\n"

/* Tests of a program's colours fail under NO_COLOR, so colours are removed from the log instead. */
#define AS_IN_CI "unset NO_COLOR\n"

int64_t script_budget_ms(const struct job *job, const char *setting, int64_t usual)
{
	const json_t *given = json_at(json_at(job->settings, "behavior"), setting);
	return 1000 * (given ? json_integer_value(given)
			     : usual * (json_flag(job->request, "emulated") ? EMULATION_SLOWS : 1));
}

int64_t script_timeout_ms(const struct job *job)
{
	return script_budget_ms(job, "timeout_seconds", USUAL_TIMEOUT_SECONDS);
}

int64_t script_time_left_ms(const struct job *job)
{
	return json_int(job->request, "time_limit_ms") - (clock_now_ms() - job->started_ms);
}

char *script_excerpt(const struct buf *log)
{
	const char *text = buf_text(log);
	auto_json json_t *epilogues = pattern_find(EPILOGUE, text, log->len, 1);
	const char *end = json_array_size(epilogues)
				  ? strstr(text, pattern_group(json_array_get(epilogues, 0), 0))
				  : NULL;
	end = end && end > text ? end : text + log->len;
	const char *start = end - MIN_OF(end - text, EXCERPT_BYTES),
		   *line = memchr(start, '\n', (size_t)(end - start));
	if (start > text && line && line + 1 < end)
		start = line + 1;
	auto_free char *tail = utf8_clean(start, (size_t)(end - start));
	auto_buf struct buf joined = BUF_INIT(16 * KIB);
	for (char *rest = tail, *part; (part = strsep(&rest, "\r\n"));) {
		part += strspn(part, " \t=_-");
		for (size_t len = strlen(part); len && strchr(" =_-", part[len - 1]);)
			part[--len] = '\0';
		if (*part)
			buf_printf(&joined, "%s%s", joined.len ? " | " : "", part);
	}
	return buf_detach(&joined);
}

char *script_title(const char *text)
{
	auto_free char *copy = xstrdup(text);
	for (size_t len = strlen(copy); len && isspace((unsigned char)copy[len - 1]);)
		copy[--len] = '\0';
	char *options = strstr(copy, " -- $COVERAGE_OPTIONS");
	if (options)
		*options = '\0';
	const char *last = strrchr(copy, '\n') ? strrchr(copy, '\n') + 1 : copy;
	return xmemdup(last, utf8_prefix(last, strlen(last), TITLE_BYTES));
}

static void transcribe(struct job *job, const json_t *project, const struct script *script,
		       const json_t *result, const struct buf *log)
{
	size_t dropped = log->len > TRANSCRIBED_BYTES ? log->len - TRANSCRIBED_BYTES : 0;
	/* Half of a secret would no longer be recognised. */
	dropped += dropped ? strcspn(buf_text(log) + dropped, " \n") : 0;
	auto_free char *end = utf8_clean(buf_text(log) + dropped, log->len - dropped);
	auto_free char *command = xformat("%.2000s", script->text);
	auto_free char *note =
		xformat("On the %s, in ./%.500s: %s with status %lld.%s", script->side,
			json_text(project, "path"),
			json_flag(result, "timed_out") ? "out of time, and killed" : "exited",
			(long long)json_int(result, "status"),
			dropped ? " Only the end of the output is kept." : "");
	auto_json json_t *record =
		json_pack("{ss so ss so}", "type", "command", "command", json_clean_string(command),
			  "output", end, "note", json_clean_string(note));
	job->sink(record, job->sink_context);
}

static void add_registries(struct buf *whole, const struct job *job)
{
	const char *kind;
	json_t *url;
	json_object_foreach (json_at(job->request, "registries"), kind, url) {
		buf_add_text(whole, "REGISTRY_");
		for (const char *c = kind; *c; c++)
			buf_add_char(whole, (char)(isalpha((unsigned char)*c) ? toupper(*c) : '_'));
		buf_add_char(whole, '=');
		command_add_word(whole, json_string_value(url));
		buf_add_char(whole, '\n');
	}
	auto_free char *settings =
		json_at(job->request, "registries") ? recipes_join("registry", "\n") : NULL;
	buf_add_text(whole, settings ? settings : "");
}

/* The script itself comes first, since the audit record keeps only a command's start. */
static void compose(struct buf *whole, const struct job *job, const json_t *project,
		    const struct script *script)
{
	buf_add_text(whole, "script=");
	command_add_word(whole, script->text);
	buf_add_text(whole, "\n" COMMAND_PRELUDE "\n" AS_IN_CI);
	if (script->checkout && !script->only && json_text(project, "setup"))
		buf_add_text(whole, MAKE_REPOSITORY);
	buf_add_text(whole, "cd ./");
	command_add_word(whole, json_text(project, "path"));
	buf_add_text(whole, " || exit\n");
	add_registries(whole, job);
	buf_printf(whole, "%s\n%s\nset -e; eval \"$script\"",
		   json_text_or(project, "environment", ""), script->before ? script->before : "");
}

/* Drops each of a terminal's control sequences: ESC, `[`, parameters and a final letter. */
static void remove_colours(struct buf *log)
{
	size_t kept = 0;
	for (size_t at = 0; at < log->len; at++) {
		if (log->data[at] == '\033' && log->data[at + 1] == '[')
			at += 2 + strspn(log->data + at + 2, "0123456789:;?");
		else
			log->data[kept++] = log->data[at];
	}
	buf_truncate(log, kept);
}

int script_run(json_t **result, struct buf *log, struct job *job, const json_t *project,
	       const struct script *script, struct error *err)
{
	auto_buf struct buf whole = BUF_INIT(MAX_SCRIPT_BYTES);
	compose(&whole, job, project, script);
	auto_json json_t *request = json_pack(
		"{so ss* sO* sb sI}", "script", json_clean_string(whole.data), "checkout",
		script->checkout, "only", script->only, "setup", script->is_setup, "timeout_ms",
		(json_int_t)(script->timeout_ms ? script->timeout_ms : script_timeout_ms(job)));
	auto_free char *title = script_title(script->text);
	if (buf_check(&whole, err) < 0 || command_run(result, log, request, err) < 0)
		return error_wrap(err, "cannot run `%s`", title);
	remove_colours(log);
	job_count(job, "commands", 1);
	transcribe(job, project, script, *result, log);
	return 0;
}

int script_try(bool *passed, struct job *job, const json_t *project, const struct script *script,
	       struct error *err)
{
	auto_buf struct buf log = BUF_INIT(SCRIPT_MAX_LOG_BYTES);
	auto_json json_t *result = NULL;
	if (script_run(&result, &log, job, project, script, err) < 0)
		return -1;
	*passed = !json_int(result, "status");
	return 0;
}
