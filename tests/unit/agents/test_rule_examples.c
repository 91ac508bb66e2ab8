/* The built-in rules' examples under the sanitisers, as written and with pieces torn out. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "agents/security/dataflow/dataflow.h"
#include "base/text.h"

#define COPIES_OF_EACH 24

static void every_example_passes(void **state)
{
	assert_int_equal(dataflow_tool(1, (char *[]){"test"}), EXIT_SUCCESS);
}

/* The host fails an agent whose finding is malformed. */
static void check_record(const json_t *record, void *count)
{
	auto_error struct error err = {0};
	auto_finding struct finding finding = {0};
	if (!text_equal(json_text(record, "type"), "finding"))
		return;
	assert_int_equal(finding_from_json(&finding, record, &err), 0);
	++*(size_t *)count;
}

static char *torn(const char *code, unsigned *seed)
{
	char *copy = xstrdup(code);
	for (int tear = 0; tear < 3; tear++) {
		size_t len = strlen(copy), at = (size_t)rand_r(seed) % len,
		       gone = 1 + (size_t)rand_r(seed) % 6;
		if (at + gone < len)
			memmove(copy + at, copy + at + gone, len - at - gone + 1);
	}
	return copy;
}

static void review_torn_copies(struct rulebook *book, const char *extensions, const char *code,
			       size_t *count)
{
	static unsigned seed = 1;
	struct sample_file files[COPIES_OF_EACH];
	auto_strings strings owned = {0};
	for (size_t i = 0; i < COPIES_OF_EACH; i++) {
		const char *path = *vec_push(
			&owned, xformat("f%zu.%.*s", i, (int)strcspn(extensions, " "), extensions));
		files[i] = (struct sample_file){.path = path,
						.base = i % 4 ? NULL : code,
						.head = *vec_push(&owned, torn(code, &seed))};
	}
	auto_error struct error err = {0};
	auto_changeset struct changeset *set = NULL;
	auto_json json_t *request = json_object();
	assert_int_equal(changeset_from_samples(&set, files, COPIES_OF_EACH, &err), 0);
	auto_job struct job job = job_start(request, set, check_record, count);
	assert_int_equal(dataflow_review_with(&job, book, &err), 0);
}

static void broken_code_gives_only_valid_findings(void **state)
{
	auto_rulebook struct rulebook book = rulebook_new(true);
	size_t count = 0;
	vec_each (file, &book.files) {
		auto_error struct error err = {0};
		assert_int_equal(rulebook_parse(&book, file, &err), 0);
		const struct yaml_value *names = yaml_get(file->parsed, "languages"),
					*examples = yaml_get(file->parsed, "examples");
		for (size_t i = 0; names && i < yaml_item_count(examples); i++) {
			const char *extensions =
				language_named(yaml_item(names, 0)->text)->extensions;
			const char *code = yaml_text(yaml_item(examples, i), "failing");
			if (code)
				review_torn_copies(&book, extensions + (*extensions == '.'), code,
						   &count);
		}
	}
	assert_true(count > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_example_passes),
		cmocka_unit_test(broken_code_gives_only_valid_findings),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
