#include "agents/behavior/failures.h"

#include "agents/behavior/pattern.h"
#include "agents/syntax/xml.h"
#include "base/alloc.h"
#include "base/text.h"

#define MAX_NAME_BYTES 200
#define MAX_DETAIL_BYTES 400

/* TODO and SKIP excuse a failure, unless their sign is escaped. */
#define TAP_FAILURE "not ok(?: \\d+)?(?: -)? (?!.*(?<!\\\\)# *(?i:todo|skip))(.+?)(?: #.*)?$"

/* Each gives the name, then perhaps a detail. */
static const char *const log_patterns[] = {
	"^(?:FAILED|ERROR) (\\S+\\.py(?:::.+?)?)(?: - (.*))?$",     /* pytest */
	"^(?:FAIL|ERROR): \\w+ \\(([\\w.]+)\\)",                    /* unittest */
	("^ *" TAP_FAILURE),                                        /* TAP */
	"^ *--- FAIL: (\\S+)(?:.*\\n +(\\S+_test\\.go:\\d+: .*))?", /* go test */
	"^  ● (?!Console$)(.+)(?:\\n\\n +(.+))?",                   /* Jest */
	"^ FAIL  (\\S+ > .+)(?:\\n(.+))?",                          /* Vitest */
	"^ *✖ (.+) \\([\\d.]+ms\\)$",                               /* node:test */
	"^    +\\d+\\) (.+)$",                                      /* Mocha */
	"^\\t *\\d+ - (\\S+) \\((?!Disabled|Skipped).+\\)$",        /* CTest */
	"^test (\\S+) \\.\\.\\. FAILED$",                           /* cargo test */
};

static void add_failure(json_t *failures, const char *name, const char *detail)
{
	auto_free char *key = xmemdup(name, utf8_prefix(name, strlen(name), MAX_NAME_BYTES));
	if (*key && json_object_size(failures) < FAILURES_MAX &&
	    !json_string_length(json_object_get(failures, key)))
		json_object_set_new(failures, key,
				    json_stringn(detail, utf8_prefix(detail, strlen(detail),
								     MAX_DETAIL_BYTES)));
}

static void add_matches(json_t *failures, const char *pattern, const struct buf *log)
{
	auto_json json_t *matches = pattern_find(pattern, buf_text(log), log->len, FAILURES_MAX);
	json_each (match, matches)
		add_failure(failures, pattern_group(match, 1), pattern_group(match, 2));
}

void failures_from_log(json_t *failures, const struct buf *log)
{
	for (size_t i = 0; i < COUNT_OF(log_patterns); i++)
		add_matches(failures, log_patterns[i], log);
}

void failures_from_tap(json_t *failures, const struct buf *log)
{
	add_matches(failures, "^" TAP_FAILURE, log);
	add_matches(failures, "^(not ok$|Bail out!) *(.*)", log);
}

static const char *attribute(const struct xml_element *element, const char *name)
{
	const char *value = xml_attribute(element, name);
	return value ? value : "";
}

/* Gives the number of tests that ran. */
// NOLINTNEXTLINE(misc-no-recursion)
static int64_t add_test_cases(json_t *failures, const struct xml_element *element)
{
	int64_t ran = 0;
	if (!text_equal(element->name, "testcase")) {
		xml_each (child, element)
			ran += add_test_cases(failures, child);
		return ran;
	}
	if (xml_child(element, "skipped"))
		return 0;
	const struct xml_element *failure = xml_child(element, "failure");
	if (failure || (failure = xml_child(element, "error"))) {
		const char *suite = attribute(element, "classname");
		auto_free char *name =
			xformat("%s%s%s", suite, *suite ? "." : "", attribute(element, "name"));
		add_failure(failures, name, attribute(failure, "message"));
	}
	return 1;
}

int64_t failures_from_junit(json_t *failures, const struct buf *xml)
{
	auto_arena struct arena arena = {0};
	auto_error struct error malformed = {0};
	const struct xml_element *root = NULL;
	if (xml_parse(&root, &arena, buf_text(xml), xml->len, &malformed) < 0)
		return -1;
	return add_test_cases(failures, root);
}
