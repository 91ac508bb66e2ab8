#include "agents/behavior/failures.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "base/alloc.h"
#include "base/text.h"

#define MAX_NAME_BYTES 200
#define MAX_DETAIL_BYTES 400

DEFINE_CLEANUP(pcre2_code *, pcre2_code_free)
DEFINE_CLEANUP(pcre2_match_data *, pcre2_match_data_free)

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

#define ATTRIBUTES "((?:[^>\"/]++|\"[^\"]*+\")*+)"
static const char junit_pattern[] =
	"(?s)<testcase\\b" ATTRIBUTES
	">(?:[^<]++|<(?!/testcase|failure|error|skipped))*+<(?:failure|error)\\b" ATTRIBUTES;

typedef void match_visitor(json_t *failures, const char *first, const char *second);

static void each_match(json_t *failures, const char *pattern, const struct buf *text,
		       match_visitor *visit)
{
	int code = 0;
	PCRE2_SIZE offset = 0;
	CLEANUP(pcre2_code_free)
	pcre2_code *regex = pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED,
					  PCRE2_MULTILINE, &code, &offset, NULL);
	CLEANUP(pcre2_match_data_free) pcre2_match_data *match = pcre2_match_data_create(3, NULL);
	if (!regex || !match)
		abort();
	const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(match);
	for (offset = 0; json_object_size(failures) < FAILURES_MAX; offset = spans[1]) {
		int groups = pcre2_match(regex, (PCRE2_SPTR)buf_text(text), text->len, offset, 0,
					 match, NULL);
		if (groups < 2)
			break;
		auto_free char *first = utf8_clean(text->data + spans[2], spans[3] - spans[2]);
		auto_free char *second =
			groups > 2 ? utf8_clean(text->data + spans[4], spans[5] - spans[4])
				   : xstrdup("");
		visit(failures, first, second);
	}
}

static void add_failure(json_t *failures, const char *name, const char *detail)
{
	auto_free char *key = xmemdup(name, utf8_prefix(name, strlen(name), MAX_NAME_BYTES));
	if (*key && !json_string_length(json_object_get(failures, key)))
		json_object_set_new(failures, key,
				    json_stringn(detail, utf8_prefix(detail, strlen(detail),
								     MAX_DETAIL_BYTES)));
}

void failures_from_log(json_t *failures, const struct buf *log)
{
	for (size_t i = 0; i < COUNT_OF(log_patterns); i++)
		each_match(failures, log_patterns[i], log, add_failure);
}

void failures_from_tap(json_t *failures, const struct buf *log)
{
	each_match(failures, "^" TAP_FAILURE, log, add_failure);
	each_match(failures, "^(not ok$|Bail out!) *(.*)", log, add_failure);
}

static char *attribute(const char *attributes, const char *name)
{
	static const char *const entities[][2] = {{"&lt;", "<"},   {"&gt;", ">"},
						  {"&amp;", "&"},  {"&quot;", "\""},
						  {"&apos;", "'"}, {"&#10;", " "}};
	auto_free char *start = xformat(" %s=\"", name);
	auto_buf struct buf value = BUF_INIT(strlen(attributes));
	const char *next = strstr(attributes, start);
	for (next = next ? next + strlen(start) : ""; *next && *next != '"';) {
		size_t i = 0;
		while (i < COUNT_OF(entities) && !text_starts_with(next, entities[i][0]))
			i++;
		buf_add(&value, i < COUNT_OF(entities) ? entities[i][1] : next, 1);
		next += i < COUNT_OF(entities) ? strlen(entities[i][0]) : 1;
	}
	return buf_detach(&value);
}

static void add_test_case(json_t *failures, const char *test_case, const char *failure)
{
	auto_free char *suite = attribute(test_case, "classname"),
		       *own = attribute(test_case, "name");
	auto_free char *name = xformat("%s%s%s", suite, *suite ? "." : "", own);
	auto_free char *message = attribute(failure, "message");
	add_failure(failures, name, message);
}

void failures_from_junit(json_t *failures, const struct buf *xml)
{
	each_match(failures, junit_pattern, xml, add_test_case);
}
