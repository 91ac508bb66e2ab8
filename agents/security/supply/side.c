#include "agents/job/words.h"
#include "agents/security/samples.h"
#include "agents/security/supply/check.h"
#include "base/text.h"

/* How far below a value's first line its text is looked for. */
#define SEARCH_BYTES (256 * KIB)
#define MAX_FINDINGS 5000

struct finding *side_note(struct side *side, const struct supply_rule *rule, enum severity severity,
			  uint32_t line, const char *tokens, const char *format, ...)
{
	va_list args;
	va_start(args, format);
	char *message = xvformat(format, args);
	va_end(args);
	return vec_push(&side->findings, (struct finding){.rule = xstrdup(rule->name),
							  .severity = severity,
							  .cwe = rule->cwe,
							  .path = xstrdup(side->path),
							  .line = line,
							  .end_line = line,
							  .message = message,
							  .fix = xstrdup(rule->fix),
							  .tokens = xstrdup(tokens)});
}

void side_skip(struct side *side, bool blocking, const char *reason)
{
	if (side->is_head)
		job_skip(side->job, side->path, blocking, reason);
}

bool side_is_full(struct side *side)
{
	if (side->findings.len < MAX_FINDINGS)
		return false;
	side_skip(side, true, "too many supply-chain findings to read on");
	return true;
}

static void rewind_cursor(struct side *side)
{
	side->cursor = side->text;
	side->cursor_line = 1;
}

static bool next_line(struct side *side, const char *limit)
{
	const char *end = memchr(side->cursor, '\n', (size_t)(limit - side->cursor));
	if (!end)
		return false;
	side->cursor = end + 1;
	side->cursor_line++;
	return true;
}

uint32_t side_line_at(struct side *side, const char *place)
{
	if (!side->cursor || place < side->cursor)
		rewind_cursor(side);
	while (next_line(side, place))
		;
	return side->cursor_line;
}

uint32_t side_line_of(struct side *side, uint32_t from, const char *needle)
{
	const char *end = side->text + side->len;
	if (!side->cursor || from < side->cursor_line)
		rewind_cursor(side);
	while (side->cursor_line < from && next_line(side, end))
		;
	const char *found = memmem(side->cursor, MIN_OF((size_t)(end - side->cursor), SEARCH_BYTES),
				   needle, strlen(needle));
	return found ? side_line_at(side, found) : from;
}

const struct yaml_value *side_yaml(struct side *side, bool blocking)
{
	static const struct yaml_value none = {.kind = YAML_KIND_LIST};
	auto_error struct error err = {0};
	if (!side->documents && yaml_tree_parse_all(&side->documents, &side->arena, "line",
						    side->text, side->len, &err) < 0) {
		side_skip(side, blocking,
			  arena_format(&side->arena, "not valid YAML (%s)", err.message));
		side->documents = &none;
	}
	return side->documents->count ? &side->documents->items[side->documents->count - 1] : NULL;
}

bool side_must_parse(const struct side *side)
{
	return !side_is_sample(side) && !strstr(side->path, "template") &&
	       !strstr(side->path, "archetype-resources/");
}

struct lockfile *side_lockfile(struct side *side)
{
	auto_error struct error err = {0};
	if (!side->lock.format)
		return NULL;
	if (!side->lock_is_read && lockfile_read(&side->lock, side->text, side->len, &err) < 0)
		side_skip(side, side_must_parse(side), err.message);
	side->lock_is_read = true;
	return &side->lock;
}

bool side_is(const struct side *side, const char *patterns)
{
	return words_match_path(patterns, side->path);
}

bool side_is_sample(const struct side *side)
{
	return samples_include(side->samples, side->is_head ? TREE_HEAD : TREE_BASE, side->path);
}
