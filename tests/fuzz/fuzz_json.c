/* Whatever the quick reader accepts, jansson reads alike. */
#include "base/json_quick.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_json json_t *quick = json_quick_load((const char *)data, size);
	if (!quick)
		return 0;
	auto_error struct error err = {0};
	auto_json json_t *slow = NULL;
	REQUIRE(json_parse(&slow, (const char *)data, size, &err) == 0 && json_equal(quick, slow));
	return 0;
}
