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

#define AS_JSON "'content-type': 'application/json'"

static void assert_sent(const char *endpoint_text, char *query, const char *headers_text,
			const char *request_text, const char *word)
{
	auto_json json_t *headers = parse(headers_text);
	const struct request head = {.query = query, .headers = headers};
	auto_json json_t *endpoint = parse(endpoint_text);
	auto_json json_t *request = parse(request_text);
	auto_json json_t *details = json_object();
	auto_buf struct buf body = BUF_INIT(MIB);
	buf_add_json(&body, request);
	struct usage usage = {0};
	struct session session = {
		.usage = &usage, .verdict.destination = endpoint, .details = details};
	int64_t reserved = 0;
	const char *refusal = model_admit(&session, &head, &body, &reserved);
	if (word ? !refusal || !strstr(refusal, word) : refusal != NULL)
		fail_msg("%s: %s", request_text, refusal ? refusal : "allowed");
	assert_int_equal(usage.model.total, 0);
}

static void assert_verdict(const char *endpoint, const char *request, const char *word)
{
	assert_sent(endpoint, (char[]){""}, "{" AS_JSON "}", request, word);
}

static void a_guest_adds_no_query_and_chooses_no_other_reading_of_the_body(void **state)
{
	const char *model = "{'model': {'protocol': 'openai', 'output_tokens': 9, 'budget': 9}}";
	const char *request = "{'messages': [{'role': 'user', 'content': '&model=dearer&'}]}";
	assert_verdict(model, request, "budget");
	assert_sent(model, (char[]){"?model=dearer"}, "{" AS_JSON "}", request, "plain JSON");
	assert_sent(model, (char[]){""}, "{'content-type': 'application/x-www-form-urlencoded'}",
		    request, "plain JSON");
	assert_sent(model, (char[]){""}, "{" AS_JSON ", 'content-encoding': 'br'}", request,
		    "plain JSON");
	assert_sent("{'mcp': {'tools': []}}", (char[]){"?user=admin"}, "{" AS_JSON "}",
		    "{'jsonrpc': '2.0', 'method': 'tools/list', 'params': {}}", "plain JSON");
}

/* With no budget, a request that passes every other check is refused for that. */
static void assert_request(const char *protocol, const char *request, bool well_formed)
{
	auto_free char *model =
		xformat("{'model': {'protocol': '%s', 'output_tokens': 9, 'budget': 9}}", protocol);
	assert_verdict(model, request, well_formed ? "budget" : "only a conversation");
}

static void a_guest_chooses_no_model_limit_image_or_provider_tool(void **state)
{
	static const struct {
		const char *protocol, *start;
		const char *good, *bad[12];
	} cases[] = {
		{"openai",
		 "{'messages': [",
		 "{'role': 'user', 'content': 'hi'}]}",
		 {"], 'model': 'dearer'}", "], 'max_tokens': 99999}",
		  "{'role': 'user', 'content': [{'type': 'image_url'}]}]}",
		  "{'role': 'assistant', 'content': '', 'reasoning': {'url': 'u'}}]}",
		  ("{'role': 'assistant', 'content': '', 'extra_content': {'google': "
		   "{'thought_signature': 's', 'cached_content': 'c'}}}]}"),
		  "], 'tools': [{'type': 'web_search'}]}"}},
		{"anthropic",
		 "{'system': 's', 'messages': [",
		 "{'role': 'assistant', 'content': [{'type': 'redacted_thinking', 'data': 'd'}]}]}",
		 {"{'role': 'user', 'content': [{'type': 'tool_result', 'tool_use_id': 'i', "
		  "'content': [{'type': 'image'}]}]}]}",
		  "], 'thinking': {'type': 'adaptive'}}",
		  "], 'tools': [{'type': 'web_search_20250305', 'name': 'w', 'description': '', "
		  "'input_schema': {}}]}"}},
		{"responses",
		 "{'instructions': 's', 'input': [",
		 "{'type': 'reasoning', 'id': 'r', 'summary': [], 'encrypted_content': 'e'}]}",
		 {"], 'previous_response_id': 'r'}", "], 'conversation': 'c'}", "], 'store': true}",
		  "], 'prompt': {'id': 'p'}}", "], 'background': true}", "{'id': 'stored'}]}",
		  "{'type': 'item_reference', 'id': 'stored'}]}",
		  "{'type': 'reasoning', 'id': 'stored', 'summary': []}]}",
		  "{'role': 'user', 'content': [{'type': 'input_file', 'file_url': 'u'}]}]}",
		  ("], 'tools': [{'type': 'mcp', 'strict': false, 'name': 'n', 'description': '', "
		   "'parameters': {}}]}")}},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		auto_free char *good = xformat("%s%s", cases[i].start, cases[i].good);
		assert_request(cases[i].protocol, good, true);
		assert_request(cases[i].protocol, "[]", false);
		for (const char *const *end = cases[i].bad; *end; end++) {
			auto_free char *bad = xformat("%s%s", cases[i].start, *end);
			auto_json json_t *parsed = parse(bad);
			assert_non_null(parsed);
			assert_request(cases[i].protocol, bad, false);
		}
	}
}

static void assert_mcp(const char *method, const char *rest, const char *word)
{
	auto_free char *request =
		xformat("{'jsonrpc': '2.0', 'id': 1, 'method': '%s', 'params': %s}", method, rest);
	assert_verdict("{'mcp': {'tools': ['read']}}", request, word);
}

static void a_guest_calls_only_listed_mcp_tools(void **state)
{
	assert_mcp("tools/call", "{'name': 'read'}", NULL);
	assert_mcp("tools/call", "{'name': 'drop'}", "not allowed");
	assert_mcp("tools/call", "{'name': 'read', 'Name': 'drop'}", "only an MCP");
	assert_mcp("tools/call", "{'name': 'read', '_meta': {'user': 'admin'}}", "only an MCP");
	assert_mcp("tools/list", "{}, 'Method': 'tools/call'", "only an MCP");
	assert_mcp("resources/read", "{}", "only an MCP");
	assert_verdict("{'mcp': {'tools': []}}", "[{'method': 'tools/list'}]", "only an MCP");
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

static void an_analyser_cannot_claim_a_reproduction(void **state)
{
	const char *line =
		"{'evidence': [], 'type': 'finding', 'rule': 'security/secret', "
		"'origin': 'analyser', 'side': 'head', 'severity': 'high', 'path': 'a', "
		"'line': 1, 'end_line': 1, 'message': 'm', 'symbol': '', 'test': 'false'}";
	auto_json json_t *record = parse(line);
	auto_free char *text = json_dumps(record, JSON_COMPACT);
	auto_error struct error err = {0};
	auto_intake struct intake analyser = intake_begin("security");
	assert_int_equal(intake_line(&analyser, text, strlen(text), &err), -1);
	assert_non_null(strstr(err.message, "can have a test"));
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
	const struct plan planned = plan_view(plan);
	auto_report struct report *report =
		consolidate(set, &(struct settings){0}, &planned, results);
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
		cmocka_unit_test(a_guest_adds_no_query_and_chooses_no_other_reading_of_the_body),
		cmocka_unit_test(a_guest_calls_only_listed_mcp_tools),
		cmocka_unit_test(a_model_cannot_cancel_or_pass_for_an_analyser),
		cmocka_unit_test(an_analyser_cannot_claim_a_reproduction),
		cmocka_unit_test(a_models_vm_can_only_add_to_the_analysers_result),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
