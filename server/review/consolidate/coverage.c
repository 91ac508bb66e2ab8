#include "server/review/consolidate/coverage.h"

#include <string.h>

#include "base/text.h"
#include "server/review/consolidate/source.h"
#include "server/settings/layers.h"

static void skip(struct report *report, const char *path, const char *reason, bool blocking)
{
	vec_push(&report->skipped, (struct skipped_file){xstrdup(path), xstrdup(reason), blocking});
}

static bool is_ignored(const struct report *report, const char *path)
{
	return *path && layers_match_path(json_at(report->settings, "ignore"), path);
}

/* These languages also end a line, and so a comment, at a carriage return. Git does not. */
static bool ends_lines_at_returns(const char *path)
{
	static const char *const extensions[] = {".py",    ".pyi", ".pyw", ".java", ".php",
						 ".phtml", ".c",   ".h",   ".cc",   ".cpp",
						 ".cxx",   ".hh",  ".hpp", ".hxx"};
	const char *dot = strrchr(path, '.');
	return dot && text_index(dot, extensions, COUNT_OF(extensions)) >= 0;
}

/* The first added line that goes on after a carriage return, or 0. */
static uint32_t find_hidden_line(struct sources *sources, const struct change *change)
{
	for (size_t i = 0; i < change->edit_count; i++) {
		const struct line_span *edit = &change->edits[i];
		for (uint32_t at = edit->new_start; at < edit->new_start + edit->new_count; at++) {
			struct source_line line = sources_line(sources, change->new_file, at);
			if (line.text && memchr(line.text, '\r', line.len))
				return at;
		}
	}
	return 0;
}

static void list_hidden_line(struct report *report, struct sources *sources,
			     const struct change *change)
{
	uint32_t line = find_hidden_line(sources, change);
	auto_free char *reason =
		xformat("line %u goes on after a lone carriage return, which can hide code; "
			"end lines with LF or CRLF",
			line);
	if (line)
		skip(report, change->path, reason, true);
}

static void list_change(struct report *report, struct sources *sources, const struct change *change)
{
	const struct tree_file *file = change->new_file, *old = change->old_file;
	if (!file)
		return;
	bool only_moved = old && file_is_unread_source(old) &&
			  memcmp(old->id, file->id, sizeof(file->id)) == 0;
	if (is_ignored(report, file->path))
		skip(report, file->path, "ignored by the settings", false);
	else if (!file_is_text(file))
		skip(report, file->path, file_unread_reason(file),
		     file_is_unread_source(file) && !only_moved);
	else if (ends_lines_at_returns(file->path))
		list_hidden_line(report, sources, change);
}

static int compare_by_path(const void *left, const void *right)
{
	const struct skipped_file *a = left, *b = right;
	int order = strcmp(a->path, b->path);
	order = order ? order : b->blocking - a->blocking;
	return order ? order : strcmp(a->reason, b->reason);
}

static int compare_blocking_first(const void *left, const void *right)
{
	const struct skipped_file *a = left, *b = right;
	return a->blocking == b->blocking ? compare_by_path(a, b) : b->blocking - a->blocking;
}

static void keep_one_for_each_file(struct report *report)
{
	vec_sort(&report->skipped, compare_by_path);
	size_t kept = 0;
	vec_each (item, &report->skipped) {
		const struct skipped_file *last = kept ? &report->skipped.items[kept - 1] : NULL;
		if (last && text_equal(last->path, item->path) &&
		    (*item->path || text_equal(last->reason, item->reason))) {
			free(item->path);
			free(item->reason);
		} else {
			report->skipped.items[kept++] = *item;
		}
	}
	report->skipped.len = kept;
	vec_sort(&report->skipped, compare_blocking_first);
}

void coverage_list(struct report *report, struct changeset *set, const json_t *results)
{
	auto_sources struct sources sources = {.set = set};
	size_t count = 0;
	const struct change *changes = changeset_changes(set, &count);
	for (size_t i = 0; i < count; i++)
		list_change(report, &sources, &changes[i]);
	if (changeset_info(set)->commits_truncated)
		skip(report, "",
		     "some commits were not read, since there are more than the limits allow",
		     true);
	json_each (result, results)
		json_each (item, json_at(result, "skipped")) {
			const char *path = json_text_or(item, "path", "");
			if (!is_ignored(report, path) ||
			    skipped_uncompared_folder(path, json_text_or(item, "reason", "")))
				report_add_skipped(report, item);
		}
	keep_one_for_each_file(report);
}
