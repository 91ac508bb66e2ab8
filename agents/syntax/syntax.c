#include "agents/syntax/syntax.h"

#include <time.h>

#include "agents/syntax/respelling.h"
#include "base/alloc.h"
#include "base/pack/changeset.h"

/* The parser reports progress every hundred steps. Real code takes under two steps a byte; error
 * recovery can take far longer for each step, which only a clock catches. */
#define STEPS_PER_REPORT 100
#define STEPS_PER_BYTE 20
#define STEPS_AT_LEAST 200000
#define MAX_CPU_SECONDS 45
#define REPORTS_PER_CLOCK_CHECK 64
/* Each costs as much as the longest list of siblings. */
#define MAX_EDITS_UNDONE 200

DEFINE_CLEANUP(TSTree *, ts_tree_delete)

static struct syntax_totals totals;

struct budget {
	uint64_t reports, max_reports;
	time_t deadline;
};

static time_t cpu_seconds(void)
{
	struct timespec now = {0};
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec;
}

static bool budget_is_spent(TSParseState *state)
{
	struct budget *budget = state->payload;
	if (++budget->reports > budget->max_reports)
		return true;
	if (budget->reports % REPORTS_PER_CLOCK_CHECK)
		return false;
	if (!budget->deadline)
		budget->deadline = cpu_seconds() + MAX_CPU_SECONDS;
	return cpu_seconds() > budget->deadline;
}

static const char *read_source(void *payload, uint32_t offset, TSPoint point, uint32_t *size)
{
	(void)point;
	const struct syntax *syntax = payload;
	*size = offset < syntax->len ? (uint32_t)syntax->len - offset : 0;
	return *size ? syntax->text + offset : "";
}

static TSTree *parse_within_budget(struct syntax *syntax, const TSTree *earlier)
{
	struct budget budget = {.max_reports = (STEPS_AT_LEAST + STEPS_PER_BYTE * syntax->len) /
					       STEPS_PER_REPORT};
	auto_respelling struct respelling respelled = {0};
	struct syntax read = *syntax;
	if (syntax->language->respell)
		syntax->language->respell(syntax->text, syntax->len, &respelled);
	if (respelled.text) {
		respelling_insert_all(&respelled);
		read = (struct syntax){.text = respelled.text, .len = respelled.len};
		/* An edit may change how distant text is respelled. */
		earlier = NULL;
	}
	TSInput input = {.payload = &read, .read = read_source, .encoding = TSInputEncodingUTF8};
	TSParseOptions options = {.payload = &budget, .progress_callback = budget_is_spent};

	TSParser *parser = ts_parser_new();
	ts_parser_set_language(parser, syntax->language->grammar());
	TSTree *tree = ts_parser_parse_with_options(parser, earlier, input, options);
	ts_parser_delete(parser);
	if (tree)
		respelling_restore(&respelled, tree);
	return tree;
}

/* Enters only subtrees with enough nodes to pass the limit, so ordinary files cost little. */
static bool is_too_deep(TSNode node, uint32_t depth)
{
	if (depth > SYNTAX_MAX_DEPTH)
		return true;
	if (depth + ts_node_descendant_count(node) <= SYNTAX_MAX_DEPTH)
		return false;
	node_each (child, node)
		if (is_too_deep(child.node, depth + 1))
			return true;
	return false;
}

/* The bytes of tokens that belong to no construct. */
static size_t count_loose_bytes(TSNode node)
{
	if (!ts_node_has_error(node))
		return 0;
	bool lost = ts_node_is_error(node);
	size_t loose = 0;
	TSTreeCursor cursor = ts_tree_cursor_new(node);
	bool more = ts_tree_cursor_goto_first_child(&cursor);
	if (!more && lost)
		loose = node_len(node);
	for (; more; more = ts_tree_cursor_goto_next_sibling(&cursor)) {
		TSNode child = ts_tree_cursor_current_node(&cursor);
		if (lost && ts_node_child_count(child) == 0 && !node_is_comment(child))
			loose += node_len(child);
		else
			loose += count_loose_bytes(child);
	}
	ts_tree_cursor_delete(&cursor);
	return loose;
}

static bool is_mostly_lost(const struct syntax *syntax)
{
	size_t loose = count_loose_bytes(syntax->root);
	return loose > syntax->language->unparsed_bytes && loose * 5 > syntax->len * 2;
}

static int parse(struct syntax **out, const struct language *language, const char *text, size_t len,
		 const TSTree *earlier, struct error *err)
{
	if (len > SYNTAX_MAX_BYTES)
		return error_set(err, ERR_LIMIT, "larger than the %zu MiB that are parsed",
				 SYNTAX_MAX_BYTES / MIB);

	auto_syntax struct syntax *syntax = xcalloc(1, sizeof(*syntax));
	*syntax = (struct syntax){.language = language, .text = text, .len = len};
	totals.files++;
	totals.bytes += len;
	syntax->tree = parse_within_budget(syntax, earlier);
	if (!syntax->tree)
		return error_set(err, ERR_LIMIT, "takes too long to parse as %s", language->name);
	syntax->root = ts_tree_root_node(syntax->tree);
	if (is_too_deep(syntax->root, 1))
		return error_set(err, ERR_LIMIT, "nested more than %d levels deep",
				 SYNTAX_MAX_DEPTH);
	if (is_mostly_lost(syntax))
		return error_set(err, ERR_INPUT, "does not parse as %s", language->name);

	*out = STEAL(syntax);
	return 0;
}

int syntax_parse(struct syntax **out, const struct language *language, const char *text, size_t len,
		 struct error *err)
{
	return parse(out, language, text, len, NULL, err);
}

struct line_cursor {
	const char *text;
	uint32_t len, offset;
	TSPoint point;
};

static void skip_lines(struct line_cursor *at, uint32_t count)
{
	for (; count && at->offset < at->len; count--) {
		const char *end = memchr(at->text + at->offset, '\n', at->len - at->offset);
		at->point = end ? (TSPoint){at->point.row + 1, 0}
				: (TSPoint){at->point.row, at->len - at->offset};
		at->offset = end ? (uint32_t)(end + 1 - at->text) : at->len;
	}
}

/* Moves both on, and tells whether they passed the same text. A diff may ignore line endings. */
static bool skip_same_lines(struct line_cursor *a, struct line_cursor *b, uint32_t count)
{
	uint32_t from_a = a->offset, from_b = b->offset;
	skip_lines(a, count);
	skip_lines(b, count);
	return a->offset - from_a == b->offset - from_b &&
	       memcmp(a->text + from_a, b->text + from_b, a->offset - from_a) == 0;
}

int syntax_parse_older(struct syntax **out, const struct syntax *newer,
		       const struct line_span *edits, size_t edit_count, const char *text,
		       size_t len, struct error *err)
{
	struct line_cursor new = {.text = newer->text, .len = (uint32_t)newer->len},
			   old = {.text = text, .len = (uint32_t)len};
	CLEANUP(ts_tree_delete) TSTree *tree = ts_tree_copy(newer->tree);
	bool fits = edit_count <= MAX_EDITS_UNDONE && len <= SYNTAX_MAX_BYTES;
	/* Earlier edits are undone already, so the old text's offsets hold up to the next. */
	for (const struct line_span *edit = edits; fits && edit < edits + edit_count; edit++) {
		fits = skip_same_lines(&old, &new, edit->old_start - 1 - old.point.row);
		const struct line_cursor start = old, added = new;
		skip_lines(&old, edit->old_count);
		skip_lines(&new, edit->new_count);
		TSPoint added_end = {start.point.row + new.point.row - added.point.row,
				     new.point.column};
		ts_tree_edit(tree,
			     &(TSInputEdit){start.offset, start.offset + new.offset - added.offset,
					    old.offset, start.point, added_end, old.point});
	}
	fits = fits && skip_same_lines(&old, &new, UINT32_MAX);
	return parse(out, newer->language, text, len, fits ? tree : NULL, err);
}

static bool count_error(TSNode node, void *count)
{
	bool is_error = ts_node_is_error(node) || ts_node_is_missing(node) ||
			(ts_node_has_error(node) && !ts_node_child_count(node));
	size_t *errors = count;
	*errors += is_error;
	return !is_error && ts_node_has_error(node);
}

size_t syntax_count_errors(TSNode node)
{
	size_t count = 0;
	node_walk(node, count_error, &count);
	/* A missing token that the grammar hides has no node. */
	return MAX_OF(count, (size_t)ts_node_has_error(node));
}

static TSPoint point_at(const char *text, uint32_t offset)
{
	TSPoint point = {0};
	const char *line = text;
	for (const char *end; (end = memchr(line, '\n', (size_t)(text + offset - line)));
	     point.row++)
		line = end + 1;
	point.column = (uint32_t)(text + offset - line);
	return point;
}

size_t syntax_errors_after_edit(const struct syntax *syntax, uint32_t start, uint32_t end,
				const char *text)
{
	auto_free char *edited = xformat("%.*s%s%.*s", (int)start, syntax->text, text,
					 (int)(syntax->len - end), syntax->text + end);
	uint32_t new_end = start + (uint32_t)strlen(text);
	TSTree *earlier = ts_tree_copy(syntax->tree);
	ts_tree_edit(earlier,
		     &(TSInputEdit){start, end, new_end, point_at(edited, start),
				    point_at(syntax->text, end), point_at(edited, new_end)});
	struct syntax copy = {.language = syntax->language, .text = edited, .len = strlen(edited)};
	TSTree *tree = parse_within_budget(&copy, earlier);
	size_t count = tree ? syntax_count_errors(ts_tree_root_node(tree)) : SIZE_MAX;
	ts_tree_delete(tree);
	ts_tree_delete(earlier);
	return count;
}

void syntax_free(struct syntax *syntax)
{
	if (!syntax)
		return;
	ts_tree_delete(syntax->tree);
	free(syntax);
}

struct syntax_totals syntax_totals(void)
{
	return totals;
}
