#include "agents/linter/diagnostics.h"

#include "base/text.h"
#include "base/wire/policy.h"

static const char *after(const char *text, const char *prefix)
{
	return text && text_starts_with(text, prefix) ? text + strlen(prefix) : text;
}

static const char *within_tree(const char *path)
{
	for (path = after(path, POLICY_WORK_DIR "/"); after(path, "./") != path;)
		path = after(path, "./");
	return path;
}

static char *decode_uri(const char *uri)
{
	auto_buf struct buf path = BUF_INIT(strlen(uri));
	for (const char *next = after(after(uri, "file:"), "//"); *next; next++) {
		char decoded = 0;
		auto_free char *digits = *next == '%' ? xformat("%.2s", next + 1) : NULL;
		bool escaped = digits && hex_decode(digits, &decoded, 1);
		buf_add(&path, escaped ? &decoded : next, 1);
		next += escaped ? 2 : 0;
	}
	return buf_detach(&path);
}

static const json_t *find_rule(const json_t *run, const json_t *result)
{
	const json_t *rules = json_at(run, "tool.driver.rules");
	json_each (rule, rules)
		if (json_equal(json_at(rule, "id"), json_at(result, "ruleId")))
			return rule;
	return json_at(result, "ruleIndex")
		       ? json_array_get(rules, (size_t)json_int(result, "ruleIndex"))
		       : NULL;
}

static int read_result(const json_t *run, const json_t *result, diagnostic_visitor *visit,
		       void *context, struct error *err)
{
	if (!text_equal(json_text_or(result, "kind", "fail"), "fail") ||
	    json_array_size(json_at(result, "suppressions")))
		return 0;
	const json_t *rule = find_rule(run, result);
	const json_t *place =
		json_at(json_array_get(json_at(result, "locations"), 0), "physicalLocation");
	const json_t *artifact = json_array_get(json_at(run, "artifacts"),
						(size_t)json_int(place, "artifactLocation.index"));
	const char *uri = json_text_or(place, "artifactLocation.uri",
				       place ? json_text(artifact, "location.uri") : NULL);
	const char *level = json_text_or(
		result, "level", json_text_or(rule, "defaultConfiguration.level", "warning"));
	auto_free char *path = uri ? decode_uri(uri) : NULL;
	const struct diagnostic diagnostic = {
		.rule = json_text_or(result, "ruleId", json_text(rule, "id")),
		.message = json_text_or(result, "message.text",
					json_text(rule, "shortDescription.text")),
		.path = within_tree(path),
		.line = json_int(place, "region.startLine"),
		.end_line = json_int(place, "region.endLine"),
		.level = text_equal(level, "error")     ? LEVEL_ERROR
			 : text_equal(level, "warning") ? LEVEL_WARNING
							: LEVEL_NOTE,
	};
	return visit(context, &diagnostic, err);
}

static int read_sarif(const json_t *root, diagnostic_visitor *visit, void *context,
		      struct error *err)
{
	if (!json_array_size(json_at(root, "runs")))
		return error_set(err, ERR_INPUT, "its report has no run");
	json_each (run, json_at(root, "runs")) {
		json_each (invocation, json_at(run, "invocations"))
			if (json_is_false(json_at(invocation, "executionSuccessful")))
				return error_set(err, ERR_INPUT, "its report says that it failed");
		/* A tool that looked and found nothing gives an empty list. */
		if (!json_is_array(json_at(run, "results")))
			return error_set(err, ERR_INPUT, "its report has no list of results");
		json_each (result, json_at(run, "results"))
			if (read_result(run, result, visit, context, err) < 0)
				return -1;
	}
	return 0;
}

static int read_rdjson(const json_t *root, diagnostic_visitor *visit, void *context,
		       struct error *err)
{
	json_each (item, json_at(root, "diagnostics")) {
		const char *level = json_text_or(item, "severity", json_text(root, "severity"));
		const struct diagnostic diagnostic = {
			.rule = json_text(item, "code.value"),
			.message = json_text(item, "message"),
			.path = within_tree(json_text(item, "location.path")),
			.line = json_int(item, "location.range.start.line"),
			.end_line = json_int(item, "location.range.end.line"),
			.level = text_equal(level, "ERROR")  ? LEVEL_ERROR
				 : text_equal(level, "INFO") ? LEVEL_NOTE
							     : LEVEL_WARNING,
		};
		if (visit(context, &diagnostic, err) < 0)
			return -1;
	}
	return 0;
}

int diagnostics_read(const struct buf *report, diagnostic_visitor *visit, void *context,
		     struct error *err)
{
	auto_json json_t *root = json_loadb(buf_text(report), report->len, 0, NULL);
	if (json_is_array(json_at(root, "runs")))
		return read_sarif(root, visit, context, err);
	/* Protocol buffers leave an empty list out. */
	if (json_is_array(json_at(root, "diagnostics")) || json_is_object(json_at(root, "source")))
		return read_rdjson(root, visit, context, err);
	return error_set(err, ERR_INPUT, "it wrote neither SARIF nor rdjson");
}
