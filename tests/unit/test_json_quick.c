#include "base/alloc.h"
#include "base/json_quick.h"
#include "tests/unit/unit.h"

static const char sample[] =
	"{\"numbers\": [0, 10, -3, 1.5e3, 999999999999999999, 9223372036854775807],\r\n"
	"\t\"words\": [true, false, null, {}, []], \"\": \"\",\n"
	" \"a\": {\"a\": \"plain text of some length\", \"b\": \"é \\\" \\\\\"},"
	" \"b\": \"\\n\\u0000\\ud83d\\ude00\"} ";

/* In a block of its exact size, so that a read past its end is caught. */
static bool is_accepted(const char *text, size_t len)
{
	auto_free char *exact = memcpy(xmalloc(len + !len), text, len);
	auto_json json_t *quick = json_quick_load(exact, len);
	auto_json json_t *slow = NULL;
	auto_error struct error err = {0};
	if (quick && (json_parse(&slow, exact, len, &err) < 0 || !json_equal(quick, slow)))
		fail_msg("jansson disagrees on %.*s", (int)len, text);
	return quick;
}

static void it_reads_every_kind_of_value(void **state)
{
	assert_true(is_accepted(sample, strlen(sample)));
}

static void it_agrees_with_jansson_on_every_cut_and_changed_byte(void **state)
{
	size_t len = strlen(sample);
	for (size_t at = 0; at < len; at++) {
		assert_int_equal(is_accepted(sample, at), at == len - 1);
		auto_free char *changed = xstrdup(sample);
		for (int byte = 0; byte < 256; byte++) {
			changed[at] = (char)byte;
			is_accepted(changed, len);
		}
	}
}

static void it_declines_deep_nesting(void **state)
{
	auto_buf struct buf text = BUF_INIT(MIB);
	buf_add_text(&text, "{\"a\":");
	memset(buf_extend(&text, 500000), '[', 500000);
	assert_false(is_accepted(text.data, text.len));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(it_reads_every_kind_of_value),
		cmocka_unit_test(it_agrees_with_jansson_on_every_cut_and_changed_byte),
		cmocka_unit_test(it_declines_deep_nesting),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
