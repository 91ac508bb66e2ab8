/* What a repository's commands print: a test runner's log, JUnit XML, LCOV, SARIF and rdjson. */
#include "agents/behavior/coverage.h"
#include "agents/behavior/failures.h"
#include "agents/behavior/tally.h"
#include "agents/linter/diagnostics.h"
#include "base/text.h"
#include "tests/fuzz/fuzz.h"

static int take(void *context, const struct diagnostic *diagnostic, struct error *err)
{
	REQUIRE(!diagnostic->path || !text_starts_with(diagnostic->path, "./"));
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_buf struct buf output = BUF_INIT(size);
	buf_add(&output, data, size);
	auto_error struct error err = {0};
	if (diagnostics_read(&output, take, NULL, &err) == 0)
		return 0;
	REQUIRE(err.kind == ERR_INPUT);

	auto_json json_t *failures = json_object();
	json_decref(coverage_parse(buf_text(&output), output.len));
	struct tally tally = tally_from_log(&output);
	REQUIRE(!tally.none_ran || tally.ran <= 0);
	failures_from_log(failures, &output);
	failures_from_junit(failures, &output);
	REQUIRE(json_object_size(failures) <= FAILURES_MAX);
	const char *name;
	json_t *detail;
	json_object_foreach (failures, name, detail)
		REQUIRE(*name && json_is_string(detail));
	return 0;
}
