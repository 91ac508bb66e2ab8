/* What the host lets a subverted guest do with the model. No connection is made. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/alloc.h"
#include "sandbox/broker/model.h"
#include "server/review/consolidate/consolidate.h"
#include "server/review/run/consult.h"
#include "server/review/run/intake.h"

static json_t *parse(const char *text)
{
	auto_free char *copy = xstrdup(text);
	for (char *quote = copy; (quote = strchr(quote, '\''));)
		*quote = '"';
	return json_loads(copy, 0, NULL);
}

static void assert_verdict(const char *endpoint_text, const char *request_text, const char *word)
{
	auto_json json_t *endpoint = parse(endpoint_text);
	auto_json json_t *request = parse(request_text);
	auto_json json_t *details = json_object();
	auto_buf struct buf body = BUF_INIT(MIB);
	buf_add_json(&body, request);
	struct usage usage = {0};
	struct session session = {
		.usage = &usage, .verdict.destination = endpoint, .details = details};
	int64_t reserved = 0;
	const char *refusal = model_admit(&session, &body, &reserved);
	if (word ? !refusal || !strstr(refusal, word) : refusal != NULL)
		fail_msg("%s: %s", request_text, refusal ? refusal : "allowed");
	assert_int_equal(usage.model_tokens, 0);
}

static void a_guest_chooses_no_model_limit_image_or_provider_tool(void **state)
{
	const char *model = "{'model': {'name': 'm', 'output_key': 'max_tokens', 'output_tokens': "
			    "9, 'budget': 9}}";
	assert_verdict(model, "{'messages': [{'role': 'user', 'content': 'hi'}]}", "budget");
	assert_verdict(model, "{'messages': [], 'model': 'dearer'}", "only messages");
	assert_verdict(model, "{'messages': [], 'max_tokens': 99999}", "only messages");
	assert_verdict(model, "[]", "only messages");
	assert_verdict(model, "{'messages': [{'content': [{'type': 'image_url'}]}]}", "only text");
	assert_verdict(model,
		       "{'messages': [{'content': [{'type': 'tool_result', 'content': [{'type': "
		       "'image'}]}]}]}",
		       "only text");
	assert_verdict(model, "{'tools': [{'type': 'web_search_20250305', 'name': 'w'}]}",
		       "own tools");
}

static void a_guest_calls_only_listed_mcp_tools(void **state)
{
	const char *mcp = "{'mcp': {'tools': ['read']}}";
	assert_verdict(mcp, "{'method': 'tools/call', 'params': {'name': 'read'}}", NULL);
	assert_verdict(mcp, "{'method': 'tools/call', 'params': {'name': 'drop'}}", "not allowed");
	assert_verdict(mcp, "{'method': 'tools/call', 'params': {'name': 'read', 'Name': 'drop'}}",
		       "not allowed");
	assert_verdict(mcp, "{'method': 'tools/list', 'Method': 'tools/call'}", "only an MCP");
	assert_verdict(mcp, "{'method': 'resources/read'}", "only an MCP");
	assert_verdict(mcp, "[{'method': 'tools/list'}]", "only an MCP");
}

static bool is_taken(struct intake *intake, const char *rule, const char *origin, const char *side)
{
	auto_error struct error err = {0};
	auto_free char *line =
		xformat("{\"evidence\": [], \"type\": \"finding\", \"rule\": \"%s\", \"origin\": "
			"\"%s\", \"side\": "
			"\"%s\", \"severity\": \"high\", \"path\": \"a\", \"line\": 1, "
			"\"end_line\": 1, \"message\": \"m\", \"symbol\": \"\", \"tokens\": \"t\"}",
			rule, origin, side);
	return intake_line(intake, line, strlen(line), &err) == 0;
}

static void a_model_cannot_cancel_or_pass_for_an_analyser(void **state)
{
	auto_intake struct intake analyser = intake_begin("security");
	assert_true(is_taken(&analyser, "security/secret", "analyser", "head"));
	assert_false(is_taken(&analyser, "security/model", "model", "head"));

	auto_intake struct intake model = intake_begin_model("security");
	assert_false(is_taken(&model, "security/secret", "analyser", "base"));
	assert_false(is_taken(&model, "security/secret", "analyser", "head"));
	assert_false(is_taken(&model, "security/secret", "model", "head"));
	assert_false(is_taken(&model, "security/model", "model", "base"));
	assert_true(is_taken(&model, "security/model", "model", "head"));
}

/* Commands have run in a model's VM, so all that it says may be the change's doing. */
static void a_models_vm_can_only_add_to_the_analysers_result(void **state)
{
	const struct sample_file file = {.path = "a", .head = "add = 2\n"};
	auto_error struct error err = {0};
	auto_changeset struct changeset *set = NULL;
	assert_int_equal(changeset_from_samples(&set, &file, 1, &err), 0);
	auto_intake struct intake analyser = intake_begin("security");
	auto_intake struct intake model = intake_begin_model("security");
	assert_true(is_taken(&analyser, "security/secret", "analyser", "head"));
	assert_true(is_taken(&model, "security/model", "model", "head"));

	auto_json json_t *results = parse("[{'name': 'security', 'status': 'ok'}]");
	json_object_update(json_array_get(results, 0), analyser.kept);
	json_object_update_new(model.kept,
			       parse("{'status': 'failed', 'error': 'killed', 'skipped': [{'path': "
				     "'a', 'reason': 'r', 'blocking': true}]}"));
	consult_merge(json_array_get(results, 0), model.kept);
	assert_non_null(strstr(json_text(json_array_get(results, 0), "model.missed"), "killed"));

	auto_json json_t *plan = parse("{'agents': ['security'], 'settings': {}}");
	auto_report struct report *report = consolidate(set, NULL, plan, results);
	assert_int_equal(report->status, REPORT_FINDINGS);
	/* The model's own quoted "t", which is not the code at its line. */
	assert_int_equal(report->findings.len, 1);
	assert_string_equal(report->findings.items[0].finding.rule, "security/secret");
	assert_int_equal(report->findings.items[0].finding.severity, SEVERITY_HIGH);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_guest_chooses_no_model_limit_image_or_provider_tool),
		cmocka_unit_test(a_guest_calls_only_listed_mcp_tools),
		cmocka_unit_test(a_model_cannot_cancel_or_pass_for_an_analyser),
		cmocka_unit_test(a_models_vm_can_only_add_to_the_analysers_result),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
