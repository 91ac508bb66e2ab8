/* An analyser's report and then its model's, from their lines to every form of output. */
#include "base/text.h"
#include "server/review/consolidate/consolidate.h"
#include "server/review/format/format.h"
#include "server/review/publish/markdown.h"
#include "server/review/run/consult.h"
#include "server/review/run/intake.h"
#include "tests/fuzz/fuzz.h"

static const struct sample_file files[] = {
	{.path = "a", .base = "1\n2\n3\n", .head = "1\nx # bulkhead: ignore security/a\n3\ny\n"},
	{.path = "b", .base = "1\n", .head = "1\n", .old_path = "c"},
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct changeset *set;
	auto_error struct error err = {0};
	REQUIRE(set || changeset_from_samples(&set, files, COUNT_OF(files), &err) == 0);

	auto_intake struct intake intake = intake_begin("security");
	auto_free char *text = xmemdup(data, size);
	auto_intake struct intake model = intake_begin_model("security");
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (intake_line(intake.done ? &model : &intake, line, strlen(line), &err) < 0)
			break;
	json_set_text(intake.kept, "name", "security");
	json_set_text(intake.kept, "status", "ok");
	consult_merge(intake.kept, model.kept);
	auto_json json_t *plan = json_pack("{s[s]}", "agents", "security");
	auto_json json_t *results = json_pack("[O]", intake.kept);
	const struct plan planned = plan_view(plan);
	auto_report struct report *report =
		consolidate(set, &(struct settings){0}, &planned, results);

	auto_json json_t *stored = report_to_json(report);
	auto_json json_t *sarif = report_to_sarif(report);
	auto_report struct report *restored = NULL;
	REQUIRE(sarif && report_from_json(&restored, stored, &err) == 0);
	auto_buf struct buf page = BUF_INIT(16 * MIB);
	report_write_text(&page, report, false);
	report_write_markdown(&page, report);
	REQUIRE(utf8_is_valid(page.data, page.len) && !strchr(page.data, '\033'));
	return 0;
}
