#include "server/review/format/format.h"

#include "base/file.h"
#include "base/text.h"
#include "server/review/publish/markdown.h"

#define PAGE_MAX_BYTES (1024 * MIB)

bool report_format_parse(const char *name, enum report_format *out)
{
	static const char *const names[] = {"text",     "json",   "sarif",
					    "markdown", "github", "gitlab"};
	int index = text_index(name, names, COUNT_OF(names));
	if (index >= 0)
		*out = (enum report_format)index;
	return index >= 0;
}

static bool wants_colour(void)
{
	const char *refusal = getenv("NO_COLOR");
	return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
	       !text_equal(getenv("TERM"), "dumb");
}

int report_print(const struct report *report, enum report_format format, struct error *err)
{
	auto_buf struct buf page = BUF_INIT(PAGE_MAX_BYTES);
	if (format == FORMAT_TEXT) {
		report_write_text(&page, report, wants_colour());
	} else if (format == FORMAT_MARKDOWN) {
		report_write_markdown(&page, report);
	} else if (format == FORMAT_GITHUB) {
		report_write_annotations(&page, report);
	} else {
		auto_json json_t *document = format == FORMAT_JSON ? report_to_json(report)
					     : format == FORMAT_GITLAB
						     ? report_to_code_quality(report)
						     : report_to_sarif(report);
		/* Escapes keep control and bidirectional characters away from a terminal. */
		auto_free char *text = json_dumps(document, JSON_INDENT(2) | JSON_ENSURE_ASCII);
		buf_printf(&page, "%s\n", text);
	}
	if (buf_check(&page, err) < 0 || fd_write_all(STDOUT_FILENO, page.data, page.len, err) < 0)
		return error_wrap(err, "printing the report");
	return 0;
}
